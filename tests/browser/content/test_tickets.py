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


def lose_the_reply(route):
    route.fetch()
    route.abort()


def test_a_ticket_whose_reply_was_lost_is_found_with_its_link(widget, fake):
    offer(widget, fake)
    widget.page.route("**/tickets?*", lose_the_reply)
    widget.button("Create ticket").click()

    expect(widget.log.get_by_role("link", name="View ticket")).to_be_visible()
    assert len(fake.tickets) == 1


def test_a_changed_retry_of_a_ticket_that_was_made_says_that_the_changes_were_not_sent(widget, fake):
    offer(widget, fake)
    widget.page.route("**/tickets?*", lose_the_reply, times=1)
    widget.page.route("**/once/ticket/*", lambda route: route.abort())
    widget.button("Create ticket").click()
    expect(widget.log.get_by_role("alert")).to_be_visible()
    widget.log.get_by_label("Subject").fill("Changed")
    widget.button("Create ticket").click()

    expect_created(widget)
    expect(widget.page.get_by_text("any changes since then were not sent")).to_be_visible()
    assert len(fake.tickets) == 1


def test_after_a_reload_during_create_the_link_is_shown_and_the_agent_is_told(widget, fake):
    offer(widget, fake, id="offer")
    gate, url = Gate(), "https://support.example.com/7"
    fake.reply_next(200, {"id": "7", "url": url}, after=gate, to="/tickets")
    widget.button("Create ticket").click()
    wait_until(lambda: fake.requests_to("/tickets"))
    widget.page.reload()
    expect(widget.part("card")).to_contain_text("Creating your ticket…")
    with widget.page.expect_response("**/submit?*"):
        gate.open()

    expect(widget.log.get_by_role("link", name="View ticket")).to_have_attribute("href", url)
    [told] = [request.body["formData"] for request in fake.requests_to("/offer/submit")]
    assert (told["ticket_id"], told["ticket_url"], told["subject"]) == ("7", url, "Late parcel")


def test_a_ticket_that_ago_may_have_made_is_not_sent_again(widget, fake):
    offer(widget, fake)
    fake.refuse_next(500, "Down", to="/tickets")
    for words in ("Down", "Your ticket may have been created"):
        widget.button("Create ticket").click()
        expect(widget.log.get_by_text(words)).to_be_visible()
    offer(widget, fake)

    expect(widget.part("tool").first).to_have_text("An earlier ticket form. Its ticket may have been created.")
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
    expect(tab.get_by_text("Creating your ticket…")).to_be_visible()
    gate.open()
    expect(tab.get_by_text("Your ticket has been created.")).to_be_visible()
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


def test_a_second_offer_takes_over_what_was_typed_and_attached_until_a_ticket_is_made(widget, fake):
    fake.configure(ticket_form={}, file_attachments_enabled=True)
    field = widget.log.get_by_label
    offer(widget, fake, {"subject": "First"})
    field("Description").fill("My own words")
    attach(widget, "photo.txt", 5)
    offer(widget, fake, {"subject": "Second", "body": "The agent's words"})

    expect(widget.part("tool").first).to_have_text("An earlier ticket form")
    expect(field("Subject")).to_have_value("Second")
    widget.button("Create ticket").click()
    expect_created(widget)
    [ticket] = fake.tickets
    assert (ticket.body["body"], [file.name for file in ticket.files]) == ("My own words", ["photo.txt"])

    offer(widget, fake, {"subject": "Third"})
    expect(field("Description")).to_have_value("")
    expect(widget.part("file")).to_have_count(0)


def test_a_file_dropped_on_the_form_is_the_tickets_and_is_asked_for_after_each_page_load(widget, fake):
    fake.configure(ticket_form={}, file_attachments_enabled=True)
    offer(widget, fake)
    files = widget.page.evaluate_handle("new DataTransfer()")
    files.evaluate("files => files.items.add(new File(['x'], 'photo.txt'))")
    widget.log.get_by_label("Description").dispatch_event("drop", {"dataTransfer": files})
    expect(widget.part("ticket").locator("[part~=file]")).to_contain_text("photo.txt")
    expect(widget.part("file")).to_have_count(1)

    reminder = widget.log.get_by_text("Please add your files again: photo.txt.")
    for words in ("One", "Two"):
        widget.log.get_by_label("Subject").fill(words)
        widget.page.reload()
        expect(reminder).to_be_visible()
    attach(widget, "photo.txt", 1)
    expect(reminder).to_be_hidden()


def test_typed_fields_take_only_their_type_and_a_refusal_comes_into_view(load, fake):
    parts = [{"name": "Lid"}, {"name": "Cord"}, {"name": "Base"}]
    fields = [
        {"id": "note", "title": "Note"},
        {"id": "bought", "title": "Bought", "type": "date"},
        {"id": "broke", "title": "Broke", "type": "date"},
        {"id": "count", "title": "Count", "type": "integer"},
        {"id": "parts", "title": "Parts", "type": "multiselect", "options": parts},
    ]
    fake.configure(ticket_form={"fields": fields})
    widget = load(browser={"viewport": {"width": 375, "height": 560}}).open()
    offer(widget, fake, {**PREFILL, "custom_fields": {"broke": "last Tuesday", "count": "a few", "parts": ["lid"]}})
    field = widget.log.get_by_label
    expect(field("Bought")).to_have_attribute("type", "date")
    widget.button("Create ticket").click()
    expect(field("Broke")).to_have_accessible_description("Enter a date, such as 2030-12-31.")
    expect(field("Count")).to_have_accessible_description("Enter a whole number.")
    assert widget.violations() == []

    for label, text in [("Bought", "2030-01-02"), ("Broke", "2030-02-03"), ("Count", "1 000")]:
        field(label).fill(text)
    field("Base").check()
    fake.refuse_next(422, "Too vague", to="/tickets")
    field("Subject").press("Enter")
    expect(widget.log.get_by_text("Too vague")).to_be_in_viewport(ratio=0.9)
    widget.button("Create ticket").click()

    expect_created(widget)
    sent = [field["value"] for field in fake.tickets[0].body["custom_fields"]]
    assert sent == ["2030-01-02", "2030-02-03", "1000", "Lid,Base"]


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
