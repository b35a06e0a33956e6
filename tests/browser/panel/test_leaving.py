"""The page is left, or a reply is lost, before AGO has begun. `tests/core/leaving.test.js` tries every moment."""

import pytest
from playwright.sync_api import expect

from ago_asgi.testing import FakeAgo, FunctionCall, Gate, Tool
from tests.support.servers import wait_until

from .test_files import pick

# With a listener of its own for this event, a page's requests fail before the widget hears that it is being left.
PAGE = {"head": "<script>addEventListener('pagehide', () => {})</script>", "body": '<a href="/next">Next</a>{widget}'}
LATENCY = {"offline": False, "latency": 300, "downloadThroughput": -1, "uploadThroughput": -1}
TWO_LINES = "First line\nSecond line"


def ids(prompt):
    return {"message_id": prompt.message_id, "thread": {"id": prompt.conversation_id}}


@pytest.fixture
def late_headers(monkeypatch):
    """The stand-in sends nothing, not even its headers, until it has a body to send."""
    respond = FakeAgo.__call__

    async def respond_late(self, scope, receive, send):
        held = []

        async def send_with_body(message):
            held.append(message)
            while held and message["type"] != "http.response.start":
                await send(held.pop(0))

        await respond(self, scope, receive, send_with_body)

    monkeypatch.setattr(FakeAgo, "__call__", respond_late)


@pytest.fixture
def pages(start_pages, late_headers):
    pages = start_pages()
    pages.add(**PAGE)
    pages.add("/next", **PAGE)
    return pages


def send_to_a_slow_agent(widget, fake, text, *steps):
    """Returns the gate that holds the answer's first byte. From then on the network is slow."""
    first_byte = Gate()
    fake.script(first_byte, ids, *steps, {"status": "DONE"}, raw=True)
    widget.send(text)
    first_byte.wait_until_reached()
    widget.page.context.new_cdp_session(widget.page).send("Network.emulateNetworkConditions", LATENCY)
    return first_byte


def test_a_first_message_with_two_lines_and_a_file_waits_on_the_next_page(load, pages, fake):
    widget = load(pages=pages).open()
    pick(widget, {"receipt.txt": 5})
    first_byte = send_to_a_slow_agent(widget, fake, TWO_LINES, "Got it")

    widget.page.reload()

    expect(widget.part("user")).to_contain_text(["Second linereceipt.txt"])
    expect(widget.button("Stop")).to_be_visible()
    first_byte.open()
    expect(widget.answers).to_contain_text(["Got it"])
    expect(widget.part("user")).to_have_count(1)
    assert (widget.input.input_value(), widget.alert.count(), len(fake.requests_to("/messages"))) == ("", 0, 1)


def test_a_question_that_came_between_two_pages_has_its_buttons(load, pages, fake):
    @pages.ago.function(confirm="Cancel order {number}?")
    def cancel(number: int) -> str:
        """Cancel an order."""
        return "cancelled"

    widget = load(pages=pages).open()
    first_byte = send_to_a_slow_agent(widget, fake, "Cancel it", FunctionCall("host__cancel", {"number": 1042}), "Gone")

    widget.page.get_by_role("link", name="Next").click()
    first_byte.open()

    expect(widget.log).to_contain_text("Cancel order 1042?")
    widget.button("Confirm").click()
    expect(widget.answer).to_contain_text("Gone")


def test_a_stop_reaches_ago_from_the_next_page_though_its_panel_is_closed(load, pages, fake):
    widget = load(pages=pages).open()
    first_byte = send_to_a_slow_agent(widget, fake, "Hello", Gate())
    widget.button("Stop").click()
    widget.button("Close chat").click()

    widget.page.reload()
    first_byte.open()

    wait_until(lambda: fake.requests_to("/stop"))


def test_two_lines_and_a_file_whose_reply_was_lost_go_once_and_show_once(widget, fake):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    fake.script(Tool("confirmation_input", id="sure", status="waiting_input"), "Sure?")
    widget.page.route("**/messages?*", lose_the_reply, times=1)
    pick(widget, {"receipt.txt": 5})

    widget.send(TWO_LINES)

    expect(widget.answers).to_contain_text(["Sure?"])
    expect(widget.part("file")).to_have_count(0)
    assert (widget.part("user").count(), widget.input.input_value(), len(fake.requests_to("/messages"))) == (1, "", 1)


def test_two_lines_and_a_file_show_once_when_history_is_read_after_a_confirmation(widget, fake):
    fake.script(Tool("confirmation_input", id="sure", status="waiting_input"), "Sure?")
    pick(widget, {"receipt.txt": 5})
    widget.ask(TWO_LINES)
    fake.staff_says(*fake.conversation_ids, "Noted")

    widget.button("Confirm").click()

    expect(widget.log).to_contain_text("Noted")
    expect(widget.part("user")).to_have_count(1)


def test_a_message_that_the_server_has_no_record_of_may_have_been_sent(widget, fake):
    widget.page.route("**/messages?*", lambda route: route.abort(), times=1)

    widget.send("Hello")

    expect(widget.alert).to_contain_text("Your message may have been sent.")
    assert (widget.input.input_value(), fake.requests_to("/messages")) == ("Hello", [])
    widget.ask("Hello")
    expect(widget.part("user")).to_have_count(1)
