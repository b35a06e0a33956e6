"""Nobody is left waiting unseen: not the visitor, the agent or a member of staff."""

import pytest
from playwright.sync_api import expect

from ago_asgi.testing import FunctionCall, Gate, Tool
from tests.browser.client.test_viewers import BLOCK_STORAGE

from .test_attention import handed_to_sam
from .widget import Widget

COUNT = """<script type="module">
    import { ago } from "/ago/client.js";
    window.runs = 0;
    const parameters = { type: "object", properties: {} };
    ago.register({ name: "count", description: "Count", parameters, handler: () => ++window.runs, ...window.more });
</script>"""
HIDE = """() => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


def dot(widget):
    return widget.page.locator("#ago-notification-dot")


def another_tab(widget):
    other = Widget(widget.page.context.new_page(), widget.pages)
    other.page.goto("/")
    return other


@pytest.fixture
def shop(start_pages, load):
    pages = start_pages()

    @pages.ago.function(confirm="Cancel order {number}?")
    def cancel_order(number: int) -> str:
        """Cancel an order."""
        return "cancelled"

    pages.add()
    return load(pages=pages).open()


def test_a_question_hints_at_its_buttons_and_keeps_its_wording_and_ending_through_a_reload(shop, fake):
    for number, press in [(1, "Confirm"), (2, "Decline"), (3, "Stop")]:
        fake.script(FunctionCall("host__cancel_order", {"number": number}), "Noted.")
        shop.send()
        expect(shop.answer).to_contain_text(f"Cancel order {number}?")
        shop.send("yes")
        expect(shop.part("attention")).to_have_text("Please answer the question above first, or press Stop.")
        shop.button(press).click()
        expect(shop.answer).to_have_attribute("aria-busy", "false")
        expect(shop.part("attention")).to_have_text("")
    endings = ["Cancel order 1?Confirmed", "Cancel orderDone", "Cancel order 2?Declined", "Cancel order 3?Not done"]
    expect(shop.part("tool")).to_have_text(endings)

    shop.page.reload()

    expect(shop.part("tool")).to_have_text(endings)


def test_a_page_function_that_is_stopped_before_it_is_allowed_is_not_done(load, fake):
    widget = load(head=f"<script>more = {{ requiresApproval: true }}</script>{COUNT}").open()
    fake.script(FunctionCall("count"))
    widget.send()
    expect(widget.button("Allow")).to_be_visible()

    widget.button("Stop").click()

    expect(widget.part("tool")).to_have_text("CountNot done")


def test_a_question_marks_the_launcher_of_pages_on_which_the_panel_was_never_opened(load, fake):
    widget = load()
    fake.script(Tool("confirmation_input", message="Cancel order 7?"))

    widget.with_client("await ago.sendMessage('Hello')")
    expect(dot(widget)).to_have_text("!")
    widget.page.reload()
    expect(dot(widget)).to_have_text("!")
    other = another_tab(widget)
    expect(dot(other)).to_have_text("!")

    other.open().button("Confirm").click()
    expect(dot(widget)).to_have_count(0)


def test_a_staff_message_in_the_conversation_before_a_new_chat_is_signalled(load, fake):
    widget = load()
    conversation = handed_to_sam(widget, fake)
    widget.button("New chat").click()
    widget.button("Close chat").click()
    fake.staff_says(conversation, "Still there?")

    widget.page.reload()
    expect(widget.launcher).to_have_accessible_name("Chat. New messages: 1")
    expect(widget.open().part("attention")).to_contain_text("New messages in another conversation: 1")
    assert widget.violations() == []

    widget.button("Show").click()
    expect(widget.part("staff")).to_have_text("SamStill there?")
    expect(widget.part("attention")).to_have_text("")


@pytest.mark.parametrize("carries", [True, False])
def test_a_guest_whom_signing_in_took_from_a_person_is_told_and_offered_the_way_back(load, fake, carries):
    widget = load(user=None, settings={"allow_anonymous": True, "carry_guest_chat": carries})
    conversation = handed_to_sam(widget, fake)
    fake.staff_says(conversation, "Please sign in.")
    expect(widget.part("staff")).to_be_visible()
    widget.button("Close chat").click()
    widget.page.goto("/sign-in/alice")

    for _ in range(2):
        widget.page.goto("/")
        expect(dot(widget)).to_have_text("!")
    expect(widget.open().part("attention")).to_contain_text("the team no longer sees what you write here")
    widget.button("Ask for a person").click()
    expect(widget.answer).to_contain_text("You said: I would like to talk to a person.")
    assert ("Anyone there?" in str(fake.requests_to("/messages")[-1].body)) is carries

    fake.take_over(fake.conversation_ids[-1], "Kim")
    widget.send("Hello?")
    expect(widget.part("notice")).to_have_text("Kim has this conversation.")
    expect(widget.part("attention")).to_have_text("")


def test_a_page_of_the_site_in_a_frame_leaves_the_tabs_answer_alone(start_pages, load, fake):
    pages = start_pages()
    pages.add(head=COUNT, body='{widget}<iframe src="/framed"></iframe>')
    pages.add("/framed", head=COUNT, placement="inline")
    widget, gate = load(pages=pages).open(), Gate()
    fake.script("Half", gate, FunctionCall("count"), " and half")
    widget.send()
    expect(widget.answer).to_contain_text("Half")
    widget.page.frames[1].goto(f"{pages.address}/framed")
    framed = widget.page.frame_locator("iframe").get_by_role("log")
    expect(framed).to_have_attribute("aria-busy", "false")

    widget.page.reload()
    expect(framed).to_have_attribute("aria-busy", "false")
    expect(widget.answer).to_contain_text("Half")
    gate.open()

    expect(widget.answer).to_contain_text("and half")
    assert [frame.evaluate("runs") for frame in widget.page.frames] == [1, 0]


def test_with_storage_blocked_only_the_page_that_sent_the_message_runs_functions(load, fake):
    widget, gate = load(head=f"<script>{BLOCK_STORAGE}</script>{COUNT}").open(), Gate()
    fake.script("Half", gate, FunctionCall("count"), " and half")
    widget.send()
    other = another_tab(widget).open()
    expect(other.answer).to_contain_text("Half")

    gate.open()

    expect(other.answer).to_contain_text("and half")
    assert [tab.page.evaluate("runs") for tab in (widget, other)] == [1, 0]


def test_hidden_tabs_that_follow_a_question_leave_the_site_its_connections(shop, fake):
    fake.script(FunctionCall("host__cancel_order", {"number": 1}), "Noted.")
    shop.send()
    for _ in range(5):
        follower = another_tab(shop)
        expect(dot(follower)).to_have_text("!")
        follower.page.evaluate(HIDE)

    another_tab(shop).open().button("Confirm").click()

    expect(shop.answer).to_contain_text("Noted.")
