"""How the widget's files arrive: few and at once, again after a failure, and never from two builds."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from ago_asgi.testing import Tool

from .samples import RETURN_FORM

ROOT = Path(__file__).parents[3]
BUILT_FILES = re.compile(r"/ago/static/")
EXTENSIONS = "**/panel-extensions-index.js*"
TABLE = "Costs | Price\n-|-\nPost | [free][1]\n\n[1]: /prices"


@pytest.mark.parametrize(("language", "more"), [("en", []), ("fr", ["languages-fr.js"])])
def test_a_tap_asks_for_every_file_of_a_usable_box_before_any_has_come(load, language, more):
    widget = load(language=language)
    held = {}
    widget.page.route(BUILT_FILES, lambda route: held.update({route.request.url.rpartition("/")[2]: route}))
    widget.page.route("**/session*", lambda route: None)
    widget.launcher.dispatch_event("click")
    while len(held) < 2 + len(more):
        widget.page.evaluate("new Promise(requestAnimationFrame)")
    assert sorted(held) == ["core.js", *more, "panel.js"]

    for route in list(held.values()):
        route.continue_()
    expect(widget.input).to_be_focused()
    widget.page.keyboard.type("Hello")
    expect(widget.input).to_have_value("Hello")


@pytest.mark.parametrize("name", ["core.js", "panel.js"])
def test_the_panel_loads_on_the_next_click_whichever_file_failed(load, name):
    widget = load()
    widget.page.route(f"**/{name}", lambda route: route.abort())
    widget.launcher.dispatch_event("click")
    expect(widget.page.get_by_role("alert")).to_have_text("The chat could not load. Please try again.")

    widget.page.unroute(f"**/{name}")
    widget.open().ask()
    widget.button("History").click()
    expect(widget.part("conversation")).to_have_count(1)


@pytest.mark.parametrize("name", ["panel-calls-holder.js", "forms-question.js"])
def test_try_again_recovers_a_card_whose_file_failed(widget, fake, name):
    widget.page.route(f"**/{name}", lambda route: route.abort(), times=1)
    fake.script(Tool("form", form_schema=RETURN_FORM))
    widget.ask()
    expect(widget.alert).to_have_text("The chat cannot be reached. Check your connection.")

    widget.button("Try again").click()
    expect(widget.log.get_by_label("Email")).to_be_visible()
    expect(widget.part("card")).to_have_css("padding", "14px")


def test_a_table_waits_for_its_code_and_is_read_out_whole(widget, fake):
    held = []
    widget.page.route(EXTENSIONS, lambda route: held.append(route))
    widget.page.evaluate("performance.now = () => 1")
    fake.script(TABLE)
    widget.send()
    while not held:
        widget.page.evaluate("new Promise(requestAnimationFrame)")
    expect(widget.button("Send")).to_be_visible()
    expect(widget.answer).not_to_contain_text("|")

    held[0].continue_()
    expect(widget.answer.get_by_role("cell").get_by_role("link", name="free")).to_be_visible()
    expect(widget.answer.get_by_role("cell").first).to_have_css("padding", "6px 10px")
    expect(widget.panel.get_by_role("status").last).to_have_text("AGO stand-in: Costs Price Post free")


def test_a_table_shows_as_text_while_its_code_cannot_be_fetched_and_is_drawn_once_it_can(widget, fake):
    widget.page.clock.install()
    widget.page.route(EXTENSIONS, lambda route: route.abort())
    fake.script(TABLE)
    with widget.page.expect_request(EXTENSIONS):
        widget.send()
    widget.page.clock.fast_forward(2000)
    expect(widget.answer).to_contain_text("Post | [free][1]")

    widget.page.unroute(EXTENSIONS)
    widget.page.clock.fast_forward(2000)
    expect(widget.answer.get_by_role("cell").get_by_role("link", name="free")).to_be_visible()
    expect(widget.answer).not_to_contain_text("|")


@pytest.mark.parametrize(
    ("written", "shown", "links"),
    [
        ("Fish &amp; chips, &#8364;4 at the caf&eacute;", "Fish & chips, €4 at the café", []),
        (
            "See [prices](/prices) or write to a@b.example.",
            "See prices or write to a@b.example.",
            ["prices", "a@b.example"],
        ),
    ],
)
def test_entities_and_links_bring_the_code_that_draws_them(widget, fake, written, shown, links):
    fake.script(*written)
    widget.ask()

    expect(widget.answer.get_by_role("paragraph")).to_have_text(shown)
    expect(widget.answer.get_by_role("link")).to_have_text(links)


def test_a_list_that_the_page_draws_looks_like_one_of_ours(widget):
    widget.with_client("ago.registerRenderer({ role: 'assistant' }, () => document.createElement('ul'))")
    widget.ask()

    expect(widget.answer.locator("ul")).to_have_css("margin-top", "0px")


def test_a_table_is_drawn_in_the_welcome(load):
    expect(load(welcome=TABLE).open().part("welcome").get_by_role("cell")).to_have_text(["Post", "free"])


def test_a_table_is_drawn_after_a_reload_and_in_what_a_guest_was_told(load, fake):
    widget = load(user=None, settings={"allow_anonymous": True, "carry_guest_chat": True}).open()
    fake.script(TABLE)
    widget.ask()
    widget.page.reload()
    expect(widget.part("messages").get_by_role("cell")).to_have_text(["Post", "free"])

    widget.page.request.get("/sign-in/alice")
    widget.page.reload()
    expect(widget.part("earlier").get_by_role("cell")).to_have_text(["Post", "free"])


def deploy(widget):
    """From now on the page's files belong to a build that the server no longer has."""

    def ask_for_an_old_build(route):
        route.fulfill(response=route.fetch(url=re.sub(r"/static/\w+", "/static/0", route.request.url)))

    widget.page.route(BUILT_FILES, ask_for_an_old_build)


def test_a_closed_chat_asks_for_a_reload_after_a_deploy(load):
    widget = load()
    deploy(widget)
    widget.launcher.click()

    expect(widget.page.get_by_role("alert")).to_have_text("The chat was updated. Reload the page.")


def test_an_open_chat_goes_on_after_a_deploy_and_offers_a_reload_for_what_it_lacks(widget, fake):
    deploy(widget)
    fake.script("Still here.", Tool("confirmation_input"))
    widget.ask()
    widget.input.fill("My draft")
    expect(widget.answer).to_contain_text("Still here.")
    expect(widget.alert).to_have_text("The chat was updated. Reload the page.")

    widget.page.unroute_all(behavior="wait")
    widget.button("Reload").click()
    expect(widget.button("Confirm")).to_be_visible()
    expect(widget.input).to_have_value("My draft")


def test_a_first_table_after_a_deploy_offers_a_reload(widget, fake):
    deploy(widget)
    fake.script(TABLE)
    widget.send()

    expect(widget.alert).to_have_text("The chat was updated. Reload the page.")
    expect(widget.answer).to_contain_text("Post | [free][1]")


def test_the_page_api_of_another_build_refuses_to_join_the_panel(widget):
    [folder] = {url.rpartition("/")[0] for url in widget.requests if BUILT_FILES.search(url)}

    def serve_as_newer(route):
        route.fulfill(response=route.fetch(url=f"{folder}/{route.request.url.rpartition('/')[2]}"))

    widget.page.route("**/static/0/*", serve_as_newer)
    outcome = widget.page.evaluate("import('/ago/static/0/client.js').catch((error) => error.message)")

    assert outcome == "The chat was updated. Reload the page."
    widget.ask()


@pytest.mark.parametrize("missing", ["Document.prototype.adoptedStyleSheets", "Array.prototype.toSorted"])
def test_an_older_browser_is_told_so_and_fetches_no_panel(load, missing):
    widget = load(head=f"<script>delete {missing}</script>")
    widget.page.locator("#ago-wrapper").click()

    expect(widget.page.locator("#ago-wrapper[open]")).to_contain_text("The chat needs a newer browser.")
    assert [url.rpartition("/")[2] for url in widget.requests if BUILT_FILES.search(url)] == ["old-browser.js"]


def test_the_build_is_the_same_in_another_folder_and_its_check_notices_a_stale_file(tmp_path):
    checkout = tmp_path / "another folder"
    for folder in ("static", "scripts"):
        shutil.copytree(ROOT / folder, checkout / folder)
    for name in ("package.json", "tsconfig.json"):
        shutil.copy(ROOT / name, checkout)
    (checkout / "node_modules").symlink_to(ROOT / "node_modules")

    def check():
        return subprocess.run([checkout / "scripts/build", "--check"], capture_output=True, text=True, check=False)

    assert check().returncode == 0
    strings = checkout / "static/src/panel/history/strings.js"
    strings.write_text(strings.read_text().replace("Show more", "More"))
    stale = check()
    assert (stale.returncode, "panel-history-index.js" in stale.stderr) == (1, True)
