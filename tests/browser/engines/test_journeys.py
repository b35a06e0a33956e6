"""The main journeys through the example shop, each in Chromium, Firefox and WebKit, under the shop's strict CSP."""

import hashlib
from contextlib import suppress

from ago_asgi.testing import Gate, Tool

from .drivers import DriverError
from .tab import BOX

RETURN_FORM = {
    "type": "object",
    "required": ["email", "quantity"],
    "properties": {
        "email": {"type": "string", "format": "email", "title": "Email"},
        "quantity": {"type": "integer", "minimum": 1, "title": "Quantity"},
    },
}


def test_the_readmes_demo_opens_and_filters_the_orders_and_reads_the_same_after_a_reload(tab):
    tab.say("Open my orders and show only the late ones")
    tab.reads("Scripted by a stand-in")
    assert tab.texts("[data-order] th") == ["1039", "1038"]
    tab.settle()

    tab.reload()

    transcript = tab.reads("The page now shows only your late orders.")
    assert transcript.count("The page now shows") == 1
    assert "Failed" not in transcript
    assert tab.texts("[role=alert]") == []


def test_an_answer_goes_on_through_a_reload_and_is_drawn_once_on_a_solid_panel(shop, tab):
    gate = Gate()
    shop.fake.script("Your **kettle** leaves ", gate, "on Monday.")
    tab.say("When?")
    tab.reads("Your kettle leaves")
    tab.type("Thanks")

    tab.reload()
    tab.reads("Your kettle leaves")
    gate.open()

    assert tab.reads("Your kettle leaves on Monday.").count("Your kettle") == 1
    assert tab.texts("[role=log] strong") == ["kettle"]
    assert tab.driver.evaluate(f"{tab.find(BOX)}.value") == "Thanks"
    assert tab.driver.evaluate(f"getComputedStyle({tab.find('[part~=panel]')}).backgroundColor").startswith("rgb(")


def test_an_approval_waits_through_a_reload_and_then_cancels_the_order(tab):
    tab.goto("/orders")
    tab.say("Cancel order 1042")
    tab.find("button", "Confirm")

    tab.reload()
    assert tab.texts("[data-order='1042'] .status") == ["preparing"]
    tab.press("Confirm")

    tab.reads("Order 1042 (Gooseneck kettle) is cancelled")
    tab.find("[data-order='1042'] .status", "cancelled")


def test_a_form_is_sent_with_its_types_and_does_not_ask_again(shop, tab):
    shop.fake.script("Please fill this in.", Tool("form", form_schema=RETURN_FORM))
    tab.say("A return")
    tab.fill("Email", "alice@example.com")
    tab.fill("Quantity", "2")

    tab.press("Submit")
    tab.reads("Sent")
    tab.reload()

    tab.reads("Sent")
    [submitted] = shop.fake.requests_to("/submit")
    assert submitted.body["formData"] == {"email": "alice@example.com", "quantity": 2}
    assert "Submit" not in tab.texts("button")


def test_a_file_arrives_whole(shop, tab, tmp_path):
    content = "Reçu n° 1036\n".encode() * 20_000
    receipt = tmp_path / "receipt.txt"
    receipt.write_bytes(content)
    shop.fake.script("I have your receipt.")

    tab.attach(receipt)
    tab.say("Here it is")

    assert "receipt.txt" in tab.reads("I have your receipt.")
    [file] = shop.fake.requests_to("/messages")[0].files
    assert (file.name, file.sha256) == ("receipt.txt", hashlib.sha256(content).hexdigest())


def test_a_nudge_from_the_agent_leads_to_a_ticket(shop, tab):
    shop.fake.configure(ticket_form={"show_priority": False, "show_typology": False})
    shop.fake.nudge_next("Is something wrong?")
    tab.press("Close chat")
    tab.goto("/products/mug")
    trigger = {"id": "help", "when": {}, "intervene": "agent", "kickoff": "I need a ticket"}
    tab.driver.evaluate(
        f"import('/ago/client.js').then(({{ ago }}) => ago.updateConfig({{ proactive: {{ triggers: [{trigger}] }} }}))"
    )

    tab.press("Is something wrong?")
    tab.fill("Description", "The handle came off.")
    tab.press("Create ticket")

    tab.reads("Your ticket has been created.")
    assert [ticket.body["body"] for ticket in shop.fake.tickets] == ["The handle came off."]


def test_back_shows_the_next_customer_neither_the_last_ones_message_nor_their_chat(tab):
    tab.say("Who am I?")
    tab.reads("You are Alice Martin")
    tab.goto("/contact")
    tab.fill("Your message", "For the shop's eyes only")
    tab.sign_in("Bob")

    # The page may be gone before the driver has its reply.
    with suppress(DriverError):
        tab.driver.evaluate("history.go(-2)")

    tab.wait_for("location.pathname === '/contact' && document.body.dataset.customer === '2'")
    tab.find("[role=log][aria-busy=false]")
    assert tab.driver.evaluate(f"{tab.find('#message')}.value") == ""
    assert "Alice" not in tab.reads("")


def test_a_breach_of_the_policy_would_be_noticed(tab):
    tab.driver.evaluate("void document.body.append(Object.assign(new Image(), { src: 'data:image/gif,' }))")

    tab.wait_for("sessionStorage.problems")
    assert tab.problems()[0].startswith("img-src")
