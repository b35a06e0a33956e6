"""A page before the chat is opened, its options, the vendor's embed, and page swaps."""

import pytest
from playwright.sync_api import expect

from ago_asgi.testing import Gate, Tool

from .samples import RETURN_FORM

BARE_TAG = '<script src="/ago/widget.js" defer></script>'
SWAPPERS = {
    "turbo": '<script src="/npm/@hotwired/turbo/dist/turbo.es2017-umd.js"></script>',
    "htmx": '<script src="/npm/htmx.org/dist/htmx.min.js"></script>',
}


def link(path):
    return f'<nav><a href="{path}" hx-boost="true">Go to {path}</a></nav>'


def test_a_closed_page_view_fetches_only_the_loader_and_stores_nothing(load):
    widget = load(prompt="Need help?")

    expect(widget.page.get_by_role("button", name="Need help?")).to_be_visible()
    assert [url for url in widget.requests if "/ago/" in url] == [f"{widget.pages.address}/ago/widget.js"]
    assert widget.page.evaluate("localStorage.length + sessionStorage.length") == 0


def test_a_closed_page_asks_who_is_here_for_a_guests_chat_that_the_first_release_stored(load):
    page = load().page
    page.evaluate("""sessionStorage["ago:v1:chat"] = '{"viewer": "a-guest", "conversationId": "c1", "guest": true}'""")

    with page.expect_response("**/ago/session*") as session:
        page.reload()

    assert session.value.ok


def test_a_first_answer_needs_three_scripts_which_stay_small(widget):
    widget.ask()

    entries = widget.page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.toJSON())")
    sizes = {entry["name"].rpartition("/")[2]: entry["encodedBodySize"] for entry in entries if ".js" in entry["name"]}
    assert sorted(sizes) == ["core.js", "panel.js", "widget.js"]
    # This guards against growth. The target, which counts headers and the stream too, is in benchmarks/widget.
    assert 20_000 < sum(sizes.values()) <= 29_950


def test_the_teaser_opens_the_chat_and_stays_away_once_dismissed(load):
    widget = load(prompt="<b>Need help?</b>")
    page = widget.page
    page.get_by_role("button", name="Dismiss").click()
    expect(widget.launcher).to_be_focused()

    page.clock.install()
    page.reload()
    page.clock.run_for(2000)
    expect(page.locator("#ago-prompt")).to_have_count(0)

    page.evaluate("sessionStorage.clear()")
    page.reload()
    page.get_by_role("button", name="<b>Need help?</b>").click()
    expect(widget.input).to_be_focused()


def test_an_open_chat_comes_back_after_a_reload_without_taking_the_focus(widget):
    widget.ask("Where is my order?")
    widget.input.fill("And the")
    widget.page.reload()

    expect(widget.answer).to_contain_text("You said: Where is my order?")
    expect(widget.input).to_have_value("And the")
    assert widget.page.evaluate("document.activeElement === document.body")


def test_the_pages_own_code_opens_and_closes_the_panel(load):
    widget = load()
    widget.with_client("ago.open()")
    expect(widget.input).to_be_focused()

    widget.with_client("ago.close()")
    expect(widget.panel).to_be_hidden()


def test_a_sites_own_button_stands_in_for_the_launcher_and_gets_the_focus_back(load):
    widget = load(
        head="<style>#ago-chat-button { display: none !important }</style>", body="<button>Ask</button>{widget}"
    )
    widget.with_client("document.querySelector('button').onclick = () => ago.open()")
    own = widget.page.get_by_role("button", name="Ask")
    own.click()
    expect(widget.input).to_be_focused()

    widget.input.press("Escape")
    expect(own).to_be_focused()


def test_a_panel_that_cannot_be_fetched_says_so_and_loads_on_the_next_click(load):
    widget = load()
    widget.page.context.set_offline(True)
    widget.launcher.click()
    expect(widget.page.get_by_role("alert")).to_have_text("The chat could not load. Please try again.")

    widget.page.context.set_offline(False)
    widget.open().ask()
    expect(widget.page.get_by_role("alert")).to_have_count(0)


def test_a_handwritten_tag_in_the_head_tolerates_sloppy_options(load):
    tag = '<script src="/ago/widget.js" data-placement=" Left " data-colors="{oops" data-language="fr_CA"></script>'
    widget = load(head=tag, body=" ").open()

    assert widget.panel.bounding_box()["x"] == 0
    expect(widget.button("Envoyer")).to_be_visible()
    assert "AGO: the option colors is not JSON, and is ignored." in widget.console


def test_the_tag_may_be_a_module(load):
    other = '<script type="text/plain" src="/other/widget.js"></script>'
    widget = load(body=f'<script type="module" src="/ago/widget.js" data-title="Help"></script>{other}').open()

    expect(widget.part("title")).to_have_text("Help")


def test_the_vendors_embed_works_with_only_its_address_changed(load, fake):
    settings = """<script>window.AGO = {
        basepath: "https://tenant.example/", widgetApiKey: "key", email: "mallory@example.com", jwt: "forged",
        title: "Help desk", prompt: "Questions?", icon: "/favicon.ico",
        defaultAgent: "sales", metadata: { plan: "free" },
        colors: { button: "rgb(1, 2, 3)", userMessage: "rgb(4, 5, 6)" },
    }</script><style>#ago-chat-button { bottom: 100px !important }</style>"""
    widget = load(head=settings, body=BARE_TAG, settings={"agents": ["sales"]})
    page = widget.page
    expect(page.locator("#ago-prompt")).to_contain_text("Questions?")
    expect(widget.launcher).to_have_class("closed")
    expect(widget.launcher).to_have_css("background-color", "rgb(1, 2, 3)")
    expect(widget.launcher).to_have_css("bottom", "100px")
    expect(widget.launcher.locator("img")).to_have_attribute("src", "/favicon.ico")

    page.evaluate("document.getElementById('ago-chat-button').click()")
    expect(page.get_by_role("dialog", name="Help desk")).to_be_visible()
    widget.ask()
    page.evaluate("sendMetadataToAGO({ plan: 'pro' }); sendJwtToAGO('forged')")
    widget.ask()

    first, second = fake.requests_to("/messages")
    assert (first.body["agent_id"], first.body["metadata"]) == ("sales", {"plan": "free"})
    assert (second.body["metadata"], "conversation_id" in second.body) == ({"plan": "pro"}, True)
    assert second.headers["x-user-email"] == "alice@example.com"
    assert second.headers["authorization"] == "Bearer secret-token-of-alice"
    assert len([line for line in widget.console if "Ago(identify=...)" in line]) == 2
    expect(widget.part("user").first.locator(".text")).to_have_css("background-color", "rgb(4, 5, 6)")
    widget.launcher.click()
    expect(page.locator("#ago-chatbot")).to_have_class("closed")


def test_a_script_included_twice_makes_one_widget_with_the_newer_options(load, fake):
    widget = load(head=BARE_TAG, title="Second").open()
    widget.ask()

    expect(widget.page.locator("#ago-chat-button, ago-chat")).to_have_count(2)
    expect(widget.part("title")).to_have_text("Second")
    assert len(fake.requests_to("/messages")) == 1


@pytest.mark.parametrize("swapper", SWAPPERS)
def test_one_widget_carries_an_answer_across_page_swaps(start_pages, load, fake, swapper):
    pages = start_pages(agents=["sales"])
    head = SWAPPERS[swapper]
    pages.add("/", head=head, body=link("/orders") + "{widget}", title="Home")
    pages.add("/orders", head=head, body=link("/sales") + "{widget}", title="Orders")
    pages.add("/sales", head=head, body=link("/legal") + "{widget}", title="Sales", agent="sales")
    pages.add("/legal", head=head, body=link("/"))
    widget = load(pages=pages).open()
    page = widget.page
    page.evaluate("window.neverReloaded = true")

    def go(path, title):
        page.get_by_role("link", name=f"Go to {path}", exact=True).click()
        expect(page.get_by_role("heading", name=f"Page {path}", exact=True)).to_be_visible()
        expect(widget.part("title")).to_have_text([title] if title else [])

    gate = Gate()
    fake.script("One, ", gate, "two.")
    widget.send()
    expect(widget.answer).to_contain_text("One,")
    go("/orders", "Orders")
    gate.open()
    expect(widget.answer.locator(".text")).to_have_text("One, two.")

    page.go_back()
    expect(widget.part("title")).to_have_text("Home")
    expect(page.locator("#ago-wrapper, #ago-chat-button, ago-chat")).to_have_count(3)
    expect(widget.answer.locator(".text")).to_have_text("One, two.")

    go("/orders", "Orders")
    go("/sales", "Sales")
    expect(widget.answers).to_have_count(0)
    widget.ask()
    go("/legal", None)
    expect(widget.launcher).to_have_count(0)
    go("/", "Home")

    first, second = fake.requests_to("/messages")
    assert (first.body.get("agent_id"), second.body["agent_id"]) == (None, "sales")
    assert "conversation_id" not in second.body
    assert page.evaluate("window.neverReloaded")


def test_a_page_swap_keeps_the_readers_place_and_drops_what_the_last_user_left(start_pages, load, fake):
    pages = start_pages()
    pages.add("/", head=SWAPPERS["turbo"] + BARE_TAG, body=link("/next"))
    pages.add("/next", head=SWAPPERS["turbo"] + BARE_TAG, body=link("/"))
    widget = load(pages=pages).open()
    fake.script("A paragraph.\n\n" * 60)
    widget.ask("Alice's question")
    widget.log.evaluate("log => log.scrollTop = 200")
    expect(widget.button("Go to the latest message")).to_be_visible()

    widget.page.get_by_role("link", name="Go to /next").click()
    expect(widget.page.get_by_role("heading", name="Page /next")).to_be_visible()
    expect(widget.log).to_have_js_property("scrollTop", 200)

    widget.panel.locator("input[type=file]").set_input_files({"name": "Alice.txt", "mimeType": "a/b", "buffer": b"1"})
    widget.input.fill("Alice's draft")
    widget.button("History").click()
    expect(widget.part("conversation")).to_contain_text("Alice's question")
    widget.page.request.get("/sign-in/bob")
    widget.page.get_by_role("link", name="Go to /", exact=True).click()
    expect(widget.panel).not_to_contain_text("Alice")
    expect(widget.input).to_have_value("")


def test_a_page_swap_that_changes_nothing_inside_the_panel_keeps_forms_and_files(start_pages, load, fake):
    pages = start_pages()
    pages.add("/", head=SWAPPERS["turbo"], body=link("/next") + "{widget}", prompt="Need help?")
    pages.add("/next", head=SWAPPERS["turbo"], theme="dark", colors={"button": "red"}, page_context=True)
    widget = load(pages=pages).open()
    fake.script(Tool("form", form_schema=RETURN_FORM))
    widget.ask()
    widget.log.get_by_label("Email").fill("alice@")
    widget.panel.locator("input[type=file]").set_input_files({"name": "a.txt", "mimeType": "a/b", "buffer": b"1"})
    expect(widget.part("file")).to_be_visible()

    widget.page.get_by_role("link", name="Go to /next").click()
    expect(widget.panel).to_have_css("color-scheme", "dark")
    expect(widget.log.get_by_label("Email")).to_have_value("alice@")
    expect(widget.part("file")).to_be_visible()
