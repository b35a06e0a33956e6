"""The form with which a visitor opens a support ticket."""

import pytest
from playwright.sync_api import expect

from ago_asgi import Limits
from ago_asgi.testing import Gate, Tool
from tests.support.servers import wait_until

PREFILL = {"subject": "Late parcel", "body": "Order 1042 has not come."}
FORM = {
    "id": "form-1",
    "priority_typologies": ["Incident"],
    "success_message_text": "We will write to you.",
    "success_message_url_label": "Follow it",
    "fields": [
        {
            "id": "topic",
            "title": "Topic",
            "required": True,
            "options": [
                {"name": "Delivery", "value": "delivery", "group": "Orders"},
                {"name": "Battery", "value": "battery", "message": "Stop charging it.", "message_type": "danger"},
                {"name": "Internal", "no_display": True},
            ],
        },
        {
            "id": "serial",
            "title": "Serial number",
            "required": True,
            "regexp_for_validation": r"\A\d{4}\z",
            "conditional_field_id": "topic",
            "conditional_field_values": ["battery"],
        },
        {"id": "callback", "title": "Call me back", "type": "checkbox"},
        {"id": "channel", "title": "Channel", "hidden": True},
    ],
}


def offer(widget, fake, prefill=PREFILL, **keys):
    fake.script("Let us open a ticket.", Tool.ticket(prefill, **keys))
    widget.ask()


def attach(widget, name, size):
    with widget.page.expect_file_chooser() as chooser:
        widget.button("Add files").click()
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": b"x" * size})


def expect_created(widget):
    expect(widget.part("card")).to_contain_text("Your ticket has been created.")


def test_the_tenants_form_is_prefilled_checked_sent_and_still_sent_after_a_reload(load_strictly, fake):
    fake.configure(ticket_form=FORM, file_attachments_enabled=True)
    widget = load_strictly()
    offer(widget, fake, {**PREFILL, "custom_fields": {"channel": "chat"}}, id="offer", message="Tell us more")
    field = widget.log.get_by_label
    expect(field("Subject")).to_have_value("Late parcel")
    for absent in ("Your email", "Priority", "Serial number", "Call me back", "Channel"):
        expect(field(absent)).to_be_hidden()
    expect(field("Topic").get_by_role("option")).to_have_text(["Choose…", "Delivery", "Battery"])

    field("Type").select_option("Incident")
    field("Priority").select_option("High")
    field("Topic").select_option("Battery")
    expect(widget.log.get_by_role("status")).to_have_text("Stop charging it.")
    field("Serial number").fill("12")
    attach(widget, "photo.txt", 5)
    widget.button("Create ticket").click()
    expect(field("Serial number")).to_be_focused()
    expect(field("Serial number")).to_have_accessible_description("This is not in the expected format.")
    assert widget.violations() == []
    field("Call me back").check()
    field("Serial number").fill("1234")
    with widget.page.expect_response("**/submit?*"):
        field("Serial number").press("Enter")

    expect(widget.part("card")).to_have_text("Tell us moreWe will write to you.Follow it")
    expect(widget.part("card")).to_be_focused()
    custom = {"topic": "battery", "serial": "1234", "callback": "true", "channel": "chat"}
    written = {**PREFILL, "typology": "Incident", "priority": "High"}
    written["custom_fields"] = [{"id": id, "value": value} for id, value in custom.items()]
    [ticket] = fake.tickets
    ids = {"conversation_id": fake.conversation_ids[0], "ticket_form_id": "form-1", "email": "alice@example.com"}
    assert (ticket.body, [file.name for file in ticket.files]) == (written | ids, ["photo.txt"])
    url = "https://support.example.com/tickets/1001"
    told = fake.requests_to("/offer/submit")[0].body["formData"]
    assert told.pop("created_at").endswith("Z")
    assert told == {**written, "success": True, "ticket_id": "1001", "ticket_url": url}
    assert fake.requests_to("/continue") == []

    tab = widget.page.context.new_page()
    tab.goto("/")
    tab.locator("#ago-chat-button").click()
    expect(tab.get_by_role("link", name="Follow it")).to_have_attribute("href", url)


def test_a_guest_is_asked_for_an_email_on_a_tenant_without_a_form(load, fake):
    widget = load(user=None, settings={"allow_anonymous": True}).open()
    offer(widget, fake)
    expect(widget.button("Add files")).to_be_hidden()
    widget.button("Create ticket").click()
    expect(widget.log.get_by_label("Your email")).to_be_focused()
    widget.page.keyboard.type(" anna@müller.de \n")

    expect_created(widget)
    assert fake.tickets[0].body["email"] == "anna@müller.de"


def test_the_first_wrong_field_comes_into_view_with_its_label(load, fake):
    browser = {"viewport": {"width": 375, "height": 560}}
    widget = load(user=None, settings={"allow_anonymous": True}, browser=browser).open()
    offer(widget, fake)
    email, label = widget.log.get_by_label("Your email"), widget.log.locator("label", has_text="Your email")
    email.evaluate("control => control.scrollIntoView()")
    expect(label).not_to_be_in_viewport(ratio=0.9)

    widget.log.get_by_label("Subject").press("Enter")

    expect(email).to_be_focused()
    expect(label).to_be_in_viewport(ratio=0.9)


def test_a_double_click_makes_one_ticket_even_if_the_agent_cannot_be_told(widget, fake):
    offer(widget, fake)
    fake.refuse_next(500, "Down", to="/submit")
    with widget.page.expect_response("**/submit?*"):
        widget.button("Create ticket").dblclick()
    widget.page.reload()

    expect(widget.log.get_by_role("link", name="View ticket")).to_be_visible()
    assert len(fake.tickets) == 1


def test_a_refusal_says_why_and_keeps_what_was_typed(load, fake):
    fake.configure(ticket_form={}, file_attachments_enabled=True)
    widget = load(settings={"limits": Limits(upload_bytes=100_000)}).open()
    offer(widget, fake)
    widget.log.get_by_label("Subject").fill("My own words")
    attach(widget, "huge.txt", 100_000)
    expect(widget.log.get_by_text("huge.txt does not fit")).to_be_visible()
    attach(widget, "note.txt", 1)

    for status, words in [(422, "<b>Too vague</b>"), (413, "The files are too large."), (403, "You cannot open")]:
        fake.refuse_next(status, "<b>Too vague</b>", to="/tickets")
        widget.button("Create ticket").click()
        expect(widget.log.get_by_text(words)).to_be_visible()
    expect(widget.part("file")).to_contain_text("note.txt")
    widget.page.reload()
    expect(widget.log.get_by_text("Please add your files again: note.txt.")).to_be_visible()
    widget.button("Create ticket").click()

    expect_created(widget)
    assert [ticket.body["subject"] for ticket in fake.tickets] == ["My own words"]


def test_a_retry_after_a_lost_reply_finds_the_ticket_made(widget, fake):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    offer(widget, fake)
    widget.page.route("**/tickets?*", lose_the_reply, times=1)
    widget.button("Create ticket").click()
    expect(widget.log.get_by_role("alert")).to_be_visible()
    widget.page.reload()
    widget.button("Create ticket").click()

    expect(widget.log.get_by_text("Your ticket has been created.")).to_be_visible()
    expect(widget.page.get_by_text("any changes since then were not sent")).to_be_visible()
    assert len(fake.tickets) == 1


def test_a_ticket_that_ago_may_have_made_is_not_sent_again(widget, fake):
    offer(widget, fake)
    fake.refuse_next(500, "Down", to="/tickets")
    for words in ("Down", "Your ticket may have been created"):
        widget.button("Create ticket").click()
        expect(widget.log.get_by_text(words)).to_be_visible()

    assert len(fake.requests_to("/tickets")) == 1


def test_a_second_tab_does_not_send_a_ticket_that_the_first_is_sending(widget, fake):
    offer(widget, fake)
    tab = widget.page.context.new_page()
    tab.goto("/")
    tab.locator("#ago-chat-button").click()
    expect(tab.get_by_role("button", name="Create ticket")).to_be_visible()
    gate = Gate()
    fake.reply_next(200, {"id": "7"}, after=gate, to="/tickets")
    widget.button("Create ticket").click()
    wait_until(lambda: fake.requests_to("/tickets"))

    tab.get_by_role("button", name="Create ticket").click()
    expect(tab.get_by_text("Your ticket may have been created")).to_be_visible()
    gate.open()
    expect_created(widget)
    assert len(fake.requests_to("/tickets")) == 1


def test_embed_mode_shows_the_description_and_the_standard_fields_and_runs_nothing(widget, fake):
    fake.configure(ticket_form=FORM)
    offer(widget, fake, mode="embed", embed_description="Write to us.", embed_html="<iframe src=/x></iframe>")

    expect(widget.log.get_by_text("Write to us.")).to_be_visible()
    expect(widget.part("card").locator("label")).to_have_text(["Subject *", "Type *", "Priority *", "Description *"])
    expect(widget.log.locator("iframe")).to_have_count(0)


def test_an_offer_replaces_its_progress_line_and_is_live_whatever_ago_calls_its_status(widget, fake):
    progress = Tool("progress_indicator", id="offer", status="running", message="Preparing")
    fake.script(progress, Tool.ticket(PREFILL, id="offer", status="completed"))
    widget.ask()
    widget.button("Create ticket").click()

    expect_created(widget)
    expect(widget.log.get_by_text("Preparing")).to_have_count(0)


def test_only_the_last_offer_is_live(widget, fake):
    offer(widget, fake, {"subject": "First"})
    expect(widget.log.get_by_label("Subject")).to_have_value("First")
    offer(widget, fake, {"subject": "Second"})

    expect(widget.answers.first).to_contain_text("An earlier ticket form, not sent")
    expect(widget.log.get_by_label("Subject")).to_have_value("Second")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"allowed_to_create_ticket": False}, "TicketYou cannot open a ticket here."),
        ({"display_mode": "collapsible"}, "Ticket"),
    ],
)
def test_an_offer_that_the_visitor_cannot_take_has_no_form(widget, fake, keys, words):
    offer(widget, fake, message="Ticket", **keys)

    expect(widget.part("tool")).to_have_text(words)


def test_a_definition_that_could_not_be_read_is_asked_for_again_on_reconnection(load, fake):
    fake.configure(ticket_form=FORM)
    widget = load(language="fr")
    widget.page.route("**/config?*", lambda route: route.abort())
    widget.open()
    offer(widget, fake)
    expect(widget.part("card").get_by_role("alert")).to_be_visible()
    widget.page.unroute("**/config?*")
    widget.page.evaluate("dispatchEvent(new Event('online'))")

    expect(widget.log.get_by_label("Topic")).to_be_visible()
    assert dict(fake.requests_to("/config")[-1].query) == {"ticket_form_i18n": "1", "language": "fr"}
