"""Every way an answer can end is visible, and costs the visitor neither the text so far nor the draft."""

import pytest
from playwright.sync_api import expect

from ago_asgi import Limits
from ago_asgi.testing import Cut, End, Gate

PROXY_PAGE = "<html>Refused</html>"


def test_stop_keeps_the_text_and_a_double_click_on_send_is_no_stop(widget, fake):
    fake.script("So far", Gate())
    widget.input.fill("Hello")
    widget.button("Send").dblclick()
    expect(widget.answer).to_contain_text("So far")
    widget.send("Too early")
    expect(widget.input).to_have_value("Too early")

    with widget.page.expect_response("**/stop?*"):
        widget.button("Stop").click()
    expect(widget.answer).to_contain_text("So farStopped")
    expect(widget.button("Send")).to_be_focused()
    assert (len(fake.requests_to("/messages")), len(fake.requests_to("/stop"))) == (1, 1)


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        ({"status": "ERROR"}, "The assistant could not finish this answer."),
        ([Cut(), Gate()], "The assistant ran into a problem."),
        (End(), "This answer ended before it was complete."),
    ],
    ids=["error", "cut", "unfinished"],
)
def test_a_broken_answer_says_so_and_only_the_visitor_sends_again(widget, fake, ending, words):
    gate = Gate()
    fake.script("So far", gate, ending)
    widget.send("My question")
    expect(widget.answer).to_contain_text("So far")
    widget.input.fill("My draft")
    gate.open()

    expect(widget.alert).to_have_text(words)
    expect(widget.answer).to_contain_text("So far")
    assert len(fake.requests_to("/messages")) == 1

    widget.button("Try again").click()
    expect(widget.answer).to_contain_text("You said: My question")
    expect(widget.button("Try again")).to_be_hidden()
    expect(widget.input).to_have_value("My draft")


def test_an_empty_reply_is_an_error(widget, fake):
    fake.reply_next(200, b"", {"content-type": "text/event-stream"})
    widget.send()

    expect(widget.alert).to_have_text("The assistant sent no answer.")


def test_a_refused_message_goes_back_to_the_draft_with_the_reason(widget):
    for status, headers, words in [
        (413, {}, "This is too large to send."),
        (429, {"retry-after": "30"}, "You are going too fast. You can try again in 30 seconds."),
        (503, {"retry-after": "7200"}, "The assistant is busy. You can try again in 2 hours."),
        (500, {}, "Something went wrong."),
    ]:
        answer = {"status": status, "headers": headers, "body": PROXY_PAGE}
        widget.page.route("**/messages?*", lambda route, _, answer=answer: route.fulfill(**answer), times=1)
        widget.send("My question")

        expect(widget.alert).to_have_text(words)
        expect(widget.input).to_have_value("My question")
        expect(widget.part("user")).to_have_count(0)


def test_the_servers_own_budget_says_when_to_try_again_and_when_that_time_has_come(load):
    widget = load(settings={"limits": Limits(messages="1/hour")}).open()
    widget.ask()
    widget.page.clock.install()
    widget.send("Again")
    expect(widget.alert).to_contain_text("You are going too fast. You can try again in ")

    widget.page.clock.fast_forward("02:00:00")
    expect(widget.alert).to_have_text("You can try again now.")
    expect(widget.input).to_have_value("Again")


def test_going_offline_is_told_before_a_send_and_during_an_answer(widget, fake):
    context = widget.page.context
    context.set_offline(True)
    widget.send("My question")
    expect(widget.alert).to_have_text("The chat cannot be reached. Check your connection.")

    context.set_offline(False)
    gate = Gate()
    fake.script("One, ", gate, "two.")
    widget.input.press("Enter")
    expect(widget.answer).to_contain_text("One,")
    context.set_offline(True)
    expect(widget.part("notice")).to_have_text("Reconnecting…")
    gate.open()
    context.set_offline(False)

    expect(widget.answer.locator(".text")).to_have_text("One, two.")
    expect(widget.part("notice")).to_be_empty()
    assert [request.body["content"] for request in fake.requests_to("/messages")] == ["My question"]


def test_a_visitor_whose_session_ended_is_asked_to_sign_in_and_keeps_the_draft(widget):
    widget.page.request.get("/sign-out")
    widget.send("My question")
    expect(widget.alert).to_have_text("Please sign in to chat.")
    expect(widget.input).to_have_value("My question")
    assert widget.violations() == []

    widget.page.request.get("/sign-in/alice")
    widget.button("Try again").click()
    expect(widget.alert).to_have_count(0)
    widget.input.press("Enter")
    expect(widget.answer).to_contain_text("You said: My question")


def test_where_guests_may_chat_a_session_that_ended_is_not_taken_for_another_person(load):
    widget = load(settings={"allow_anonymous": True}).open()
    widget.page.request.get("/sign-out")
    widget.send()
    expect(widget.alert).to_have_text("You were signed out, so the chat has started afresh.")

    widget.page.request.get("/sign-in/bob")
    widget.send()
    expect(widget.alert).to_have_text("Someone else is signed in now, so the chat has started afresh.")


def test_a_takeover_says_that_a_person_has_the_conversation_and_shows_their_messages(widget, fake):
    widget.ask()
    conversation = widget.page.request.get("/ago/api/sdk/v1/conversations").json()["data"][0]["id"]
    fake.take_over(conversation, "Sam")
    widget.send("Anyone there?")
    expect(widget.part("notice")).to_have_text("Sam has this conversation.")

    fake.staff_says(conversation, "Yes, I am.")
    expect(widget.part("staff")).to_have_text("SamYes, I am.")
    expect(widget.panel.get_by_role("status").last).to_contain_text("Sam: Yes, I am.")
    expect(widget.alert).to_have_count(0)
    expect(widget.answers).to_have_count(1)
    assert widget.violations() == []

    fake.take_over(conversation, None)
    expect(widget.part("system").last).to_have_text("The assistant is back")
    expect(widget.part("notice")).to_be_empty()
