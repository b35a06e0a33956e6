"""What stops when the widget leaves the document, and what a page swap brings back."""

import pytest
from playwright.sync_api import expect

from ago_asgi.testing import Gate
from tests.browser.panel.test_loader import SWAPPERS, link
from tests.browser.panel.widget import PHONE

from .test_nudges import DAY_MS, reported, static


@pytest.fixture(params=SWAPPERS)
def site(request, start_pages, load_any_page):
    """Two pages that are swapped for each other. `/legal` has no tag."""

    def load_site(browser=None, **options):
        pages = start_pages()
        pages.add("/", head=SWAPPERS[request.param], body=link("/legal") + "{widget}", **options)
        pages.add("/legal", head=SWAPPERS[request.param], body=link("/"))
        return load_any_page(pages=pages, browser=browser)

    return load_site


def go(widget, path):
    widget.page.get_by_role("link", name=f"Go to {path}", exact=True).click()
    expect(widget.page.get_by_role("heading", name=f"Page {path}", exact=True)).to_be_visible()


def test_back_from_the_open_chat_on_a_phone_leaves_the_page_free_to_scroll(site):
    widget = site(PHONE)
    page = widget.page
    page.goto("/legal")
    go(widget, "/")
    widget.open().ask()
    expect(page.locator("body")).to_have_css("overflow", "hidden")

    page.go_back()
    expect(page.get_by_role("heading", name="Page /legal")).to_be_visible()
    expect(page.locator("body")).to_have_css("overflow", "visible")

    page.go_forward()
    expect(widget.answer).to_contain_text("You said: Hello")
    expect(widget.input).to_be_visible()


def test_a_page_without_the_tag_has_no_nudge_and_spends_no_cooldown(site, fake):
    widget = site(nudges=[static({"dwellMs": 5000}, cooldownMs=DAY_MS)])
    page = widget.page
    page.clock.install()
    page.reload()
    widget.with_client("await ago.proactive.setEngaged(false); await ago.getCurrentConversation()")
    go(widget, "/legal")

    page.clock.run_for(20_000)
    assert widget.with_client("return [ago.proactive, ago.getContextSnapshot()]") == [None, None]
    assert reported(fake) == []

    go(widget, "/")
    widget.with_client("await ago.proactive.setEngaged(false)")
    page.clock.run_for(6000)
    expect(page.locator("#ago-nudge")).to_be_visible()


@pytest.mark.parametrize(("site", "placement"), [("turbo", "bubble"), ("htmx", "inline")], indirect=["site"])
def test_a_persons_message_is_not_reported_as_read_from_a_page_without_the_tag(site, fake, placement):
    widget = site(placement=placement)
    if placement == "bubble":
        widget.open()
    widget.ask()
    [conversation] = fake.conversation_ids
    fake.take_over(conversation, "Sam")
    widget.send("Anyone there?")
    expect(widget.part("notice")).to_have_text("Sam has this conversation.")
    go(widget, "/legal")

    widget.with_client("window.arrived = ago.waitFor('message:staff')")
    fake.staff_says(conversation, "Here I am.")
    assert widget.page.evaluate("arrived.then(() => window[Symbol.for('ago.chat')].unread)") == 1

    with widget.page.expect_response("**/read"):
        go(widget, "/")
    expect(widget.part("staff")).to_contain_text("Here I am.")


def test_under_turbo_each_page_has_the_options_of_the_tag_in_its_own_head(start_pages, load_any_page, fake):
    pages = start_pages()
    links = link("/") + link("/b") + link("/legal")
    for path, name in {"/": "A", "/b": "B"}.items():
        pages.add(path, head=SWAPPERS["turbo"] + str(pages.ago.widget(title=name, metadata={"on": name})), body=links)
    pages.add("/legal", head=SWAPPERS["turbo"], body=links)
    widget = load_any_page(pages=pages).open()
    page = widget.page

    for path, title in [("/b", "B"), ("/", "A"), ("/b", "B")]:
        go(widget, path)
        expect(widget.part("title")).to_have_text(title)
    page.go_back()
    expect(widget.part("title")).to_have_text("A")
    widget.ask()
    assert fake.requests_to("/messages")[0].body["metadata"] == {"on": "A"}

    go(widget, "/legal")
    expect(widget.launcher).to_have_count(0)


@pytest.mark.parametrize("head", [SWAPPERS["turbo"], ""], ids=["turbo", "page loads"])
def test_each_agents_conversation_and_running_answer_come_back_with_its_page(start_pages, load_any_page, fake, head):
    pages = start_pages(agents=["sales"])
    pages.add("/", head=head, body=link("/sales") + "{widget}")
    pages.add("/sales", head=head, body=link("/") + "{widget}", agent="sales")
    widget = load_any_page(pages=pages).open()
    gate = Gate()
    fake.script("One, ", gate, "two.")
    widget.send()
    expect(widget.answer).to_contain_text("One,")

    go(widget, "/sales")
    expect(widget.part("empty")).to_be_visible()
    fake.script("Ten euros.")
    widget.ask("A quote")
    go(widget, "/")
    expect(widget.answers.locator(".text")).to_have_text(["One,"])
    gate.open()
    expect(widget.answers.locator(".text")).to_have_text(["One, two."])

    go(widget, "/sales")
    expect(widget.answers.locator(".text")).to_have_text(["Ten euros."])
