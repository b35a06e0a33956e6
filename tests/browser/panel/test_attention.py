"""What the visitor is shown of a takeover, and of anything else that waits in a closed panel."""

import pytest
from playwright.sync_api import expect

from ago_asgi.testing import Gate, Tool


def handed_to_sam(widget, fake):
    widget.open().ask()
    [conversation] = fake.conversation_ids
    fake.take_over(conversation, "Sam")
    widget.send("Anyone there?")
    expect(widget.part("notice")).to_have_text("Sam has this conversation.")
    return conversation


def test_a_question_that_arrives_with_the_panel_closed_shows_on_the_launcher(widget, fake):
    gate = Gate()
    fake.script("One moment.", gate, Tool("confirmation_input", message="Cancel order 7?"))
    widget.send()
    expect(widget.answer).to_contain_text("One moment.")
    widget.button("Close chat").click()
    gate.open()

    dot = widget.page.locator("#ago-notification-dot")
    expect(dot).to_be_visible()
    expect(widget.launcher).to_have_accessible_name("Chat. The assistant is waiting for your answer.")
    expect(widget.page.get_by_role("status")).to_have_text("The assistant is waiting for your answer.")
    assert widget.violations() == []

    widget.open().button("Confirm").click()
    expect(widget.part("card")).to_contain_text("Confirmed")
    widget.button("Close chat").click()
    expect(dot).to_have_count(0)
    expect(widget.launcher).to_have_accessible_name("Chat")


def test_each_staff_message_keeps_its_author(load, fake):
    widget = load()
    conversation = handed_to_sam(widget, fake)
    fake.staff_says(conversation, "One.")
    fake.take_over(conversation, "<b>Kim</b>")
    fake.staff_says(conversation, "Two.")

    expect(widget.part("staff")).to_have_text(["SamOne.", "<b>Kim</b>Two."])
    expect(widget.part("system")).to_have_text(["Sam joined", "<b>Kim</b> took over"])


def test_an_offline_team_is_said_to_be_offline(widget, fake):
    widget.ask()
    fake.ask_for_staff(fake.conversation_ids[0], available=False)
    widget.page.reload()

    expect(widget.part("notice")).to_have_text("The team is offline. Leave a message, and they will reply here.")
    expect(widget.part("system")).to_have_text("The team is offline at the moment")


def test_the_launcher_counts_unread_messages_on_this_page_and_the_next(load, fake):
    widget = load()
    conversation = handed_to_sam(widget, fake)
    widget.button("Close chat").click()
    dot = widget.page.locator("#ago-notification-dot")
    fake.staff_says(conversation, "One.")
    expect(dot).to_have_text("1")

    widget.page.reload()
    fake.staff_says(conversation, "Two.")
    expect(dot).to_have_text("2")
    expect(widget.launcher).to_have_accessible_name("Chat. New messages: 2")
    expect(widget.page.locator("#ago-prompt")).to_have_count(0)

    widget.open().button("Close chat").click()
    expect(dot).to_have_count(0)


@pytest.mark.parametrize(
    "page",
    [
        {"head": "<script>window.AGO = { notifications: true, notificationMessage: '<i>{{count}} new' }</script>"},
        {"notifications": True, "notification_message": "<i>{{count}} new"},
    ],
    ids=["vendor", "snippet"],
)
def test_a_dismissed_notification_returns_only_for_a_later_message(load, fake, page):
    widget = load(**page)
    conversation = handed_to_sam(widget, fake)
    widget.button("Close chat").click()
    teaser = widget.page.locator("#ago-prompt")
    fake.staff_says(conversation, "One.")
    expect(teaser).to_contain_text("<i>1 new")

    widget.page.get_by_role("button", name="Dismiss").click()
    widget.page.reload()
    expect(widget.page.locator("#ago-notification-dot")).to_have_text("1")
    expect(teaser).to_have_count(0)

    fake.staff_says(conversation, "Two.")
    widget.page.get_by_role("button", name="<i>2 new").click()
    expect(widget.part("staff").last).to_be_visible()
    expect(teaser).to_have_count(0)
