"""The agent's offer of a ticket is a form with a real schema, and answering it creates the ticket, once."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from ago_asgi import Identity
from ago_asgi.testing import Gate, Tool
from tests.dialects.clients import AgUi, events_in, only
from tests.support.visitor import error_of
from tests.turns.support import results_of

FORM = {
    "priority_typologies": ["Incident"],
    "fields": [
        {
            "id": 4,
            "title": "Serial",
            "required": True,
            "position": 3,
            "conditional_field_id": 2,
            "conditional_field_value": "kettle, press",
        },
        {"id": 1, "external_id": "order", "title": "Order no.", "position": 1, "regexp_for_validation": r"^\d+$"},
        {
            "id": 2,
            "title": "Item",
            "position": 2,
            "options": [{"name": "Mug", "value": "mug", "default": True}, {"name": "kettle"}],
        },
        {"id": 5, "title": "Queue", "type": "tagger", "hidden": True, "position": 4},
        {"id": 6, "title": "Call me", "type": "checkbox", "position": 5},
        {"id": 7, "title": "Retired", "required": True, "active": False},
        {"id": 8, "title": "Loop", "required": True, "conditional_field_id": 8, "conditional_field_values": ["a"]},
    ],
}
OFFER = Tool.ticket({"subject": "Late parcel", "tag": "delivery", "custom_fields": {"order_no_": 1042}}, id="t1")
VALUES = {"body": "It never came."}
TICKET = {"id": "1001", "url": "https://support.example.com/tickets/1001"}


@pytest.fixture(autouse=True)
def offer(fake):
    fake.configure(ticket_form=FORM)
    fake.script("Let us open a ticket.", OFFER)


def announced(chat):
    if isinstance(chat, AgUi):
        return chat.custom("ago.ticket")
    return [part["data"] for part in chat.parts("data-ago-ticket")]


def test_the_form_has_the_tenants_fields_and_its_answer_creates_and_settles_a_ticket(chat, fake):
    (form,) = chat.send().calls
    fields = form.about["properties"]

    assert list(fields) == [
        "subject",
        "body",
        "typology",
        "priority",
        "custom_order",
        "custom_2",
        "custom_4",
        "custom_6",
    ]
    assert [fields[name]["default"] for name in ("subject", "custom_order", "custom_2")] == [
        "Late parcel",
        "1042",
        "mug",
    ]
    assert form.about["required"] == ["subject", "body", "typology"]
    assert form.about["allOf"][1] == {
        "if": {"properties": {"custom_2": {"enum": ["kettle", "press"]}}, "required": ["custom_2"]},
        "then": {"required": ["custom_4"]},
    }

    chat.answer(
        {**VALUES, "custom_4": "does not apply", "custom_5": "forged", "custom_6": True, "email": "bob@example.com"}
    )

    assert (chat.status, announced(chat)) == ("done", [TICKET])
    assert [ticket.body for ticket in fake.tickets] == [
        {
            "subject": "Late parcel",
            "body": "It never came.",
            "typology": "Question",
            "custom_fields": [
                {"id": "order", "value": "1042"},
                {"id": "2", "value": "mug"},
                {"id": "5", "value": "delivery"},
                {"id": "6", "value": "true"},
            ],
            "conversation_id": fake.conversation_ids[0],
            "ticket_form_id": "stand-in-form",
            "email": "alice@example.com",
        }
    ]
    (settled,) = results_of(fake)
    assert (settled["success"], settled["ticket_id"], settled["tag"]) == (True, "1001", "delivery")
    assert fake.requests_to("/continue") == []


@only("ai-7")
def test_a_dismissed_form_creates_nothing(chat, fake):
    assert (chat.send().answer(RuntimeError("Closed")).status, fake.requests_to("/tickets")) == ("done", [])


@only("ai-7")
def test_refused_values_do_not_block_the_next_message(chat, fake):
    assert "Description is required" in chat.send().answer({}).error

    assert (chat.send("Never mind").status, fake.tickets) == ("done", [])


@only("ag-ui")
def test_a_restored_thread_asks_again_until_the_ticket_is_made(chat, fake):
    restored = chat.send().start_resuming()()
    assert "custom_order" in restored.calls[0].about["properties"]

    assert restored.answer(VALUES).start_resuming()().calls == []


@pytest.fixture
def ask(start_shop, visit):
    """Get the offer over AG-UI's wire. Returns its interrupts, and a function that answers the first."""

    def get_offer(site=None, **options):
        visitor = visit(site or start_shop(**options), "alice")
        run = {"threadId": "t", "runId": "r", "messages": [{"id": "u", "role": "user", "content": "Help"}]}
        sent = events_in(visitor.post("/ago/ag-ui", json=run).text)
        state = {"ago": [event for event in sent if event["type"] == "STATE_DELTA"][-1]["delta"][0]["value"]}

        def answer(values=VALUES, site=None):
            resume = [{"interruptId": "t1", "status": "resolved", "payload": values}]
            sender = visit(site, "alice") if site else visitor
            return sender.post("/ago/ag-ui", json={**run, "messages": [], "state": state, "resume": resume})

        return sent[-1].get("outcome", {}).get("interrupts", []), answer

    return get_offer


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"subject": " "}, "Subject is required"),
        ({"body": "x" * 65_536}, "at most 65,535"),
        ({"typology": "Rant"}, "one of its choices"),
        ({"custom_order": "12a"}, "expected form"),
        ({"custom_2": " KETTLE "}, "Serial is required"),
        ({"subject": ["a"]}, "single value"),
    ],
)
def test_invalid_values_are_refused_by_name_and_can_be_corrected(ask, fake, values, words):
    _, answer = ask()

    refused = answer({**VALUES, **values})

    assert (refused.status_code, fake.tickets) == (400, [])
    assert words in refused.json()["error"]["message"]
    assert (answer().status_code, len(fake.tickets)) == (200, 1)


def test_a_typed_field_takes_only_its_type_and_a_multiselect_takes_several(ask, fake):
    parts = [{"name": "Lid"}, {"name": "Cord"}, {"name": "Base"}]
    fields = [
        {"id": "day", "title": "Day", "type": "date"},
        {"id": "count", "title": "Count", "type": "integer"},
        {"id": "parts", "title": "Parts", "type": "multiselect", "options": parts},
        {"id": "length", "type": "decimal", "conditional_field_id": "parts", "conditional_field_values": ["Cord"]},
    ]
    fake.configure(ticket_form={"fields": fields})
    [form], answer = ask(identify=lambda request: Identity("alice"))
    shown = form["responseSchema"]["properties"]
    assert (shown["custom_day"]["format"], shown["custom_parts"]["items"]["enum"]) == ("date", ["Lid", "Cord", "Base"])
    right = {**VALUES, "email": "anna@gmail.com", "custom_day": "2030-02-28", "custom_count": 3, "custom_length": 1.5}
    right["custom_parts"] = ["lid", "Cord"]

    for name, wrong in [
        ("custom_day", "2030-02-30"),
        ("custom_count", "three"),
        ("custom_length", "1,5"),
        ("custom_parts", ["Lid", "Spout"]),
        ("email", "anna@gmailcom"),
    ]:
        refused = answer({**right, name: wrong})
        assert (refused.status_code, name in refused.text) == (400, True)
    answer(right)

    assert [field["value"] for field in fake.tickets[0].body["custom_fields"]] == ["2030-02-28", "3", "Lid,Cord", "1.5"]


def test_agos_refusal_keeps_its_message_and_allows_another_try(ask, fake):
    _, answer = ask()
    fake.refuse_next(422, "That order is unknown.", to="/tickets")

    assert answer().json()["error"]["message"] == "That order is unknown."
    assert (answer().status_code, len(fake.tickets)) == (200, 1)


def test_a_ticket_that_may_have_arrived_is_not_sent_again(ask, fake):
    _, answer = ask()
    fake.refuse_next(500, "Oops", to="/tickets")

    assert answer().status_code >= 500
    assert (error_of(answer())[0], len(fake.requests_to("/tickets"))) == (409, 1)


def test_a_retry_makes_no_second_ticket_even_if_the_history_was_not_told(ask, fake):
    _, answer = ask()
    fake.refuse_next(500, "Oops", to="/submit")

    assert [answer(values).status_code for values in (VALUES, {"body": "Reworded"})] == [200, 200]
    assert len(fake.tickets) == 1


def test_a_retry_after_a_restart_finds_the_ticket_in_the_history(ask, fake, start_shop):
    _, answer = ask()
    answer()

    assert TICKET["url"] in answer(site=start_shop()).text
    assert len(fake.tickets) == 1


def test_a_double_click_on_two_workers_sends_one_ticket(ask, fake, start_workers):
    here, there = start_workers()
    _, answer = ask(here)
    gate = Gate()
    fake.reply_next(200, TICKET, after=gate, to="/tickets")

    with ThreadPoolExecutor() as pool:
        first = pool.submit(answer)
        gate.wait_until_reached()
        second = answer(site=there)
        gate.open()

    assert (first.result().status_code, second.status_code, len(fake.requests_to("/tickets"))) == (200, 409, 1)


def test_authorize_can_refuse_the_ticket(ask, fake):
    _, answer = ask(authorize=lambda request, identity, action: action.name != "create_ticket")

    assert (error_of(answer()), fake.tickets) == ((403, "forbidden"), [])


def test_an_embedded_form_has_the_standard_fields_and_asks_a_visitor_with_no_email_for_one(ask, fake):
    fake.configure(ticket_form={**FORM, "mode": "embed", "embed_description": "Write to us"})

    (form,), answer = ask(identify=lambda request: Identity("alice"))
    answer({**VALUES, "email": "typed@example.com"})

    assert form["responseSchema"]["required"] == ["subject", "body", "typology", "priority", "email"]
    assert form["responseSchema"]["description"] == "Write to us\n\nFiles cannot be attached to this form."
    assert fake.tickets[0].body["email"] == "typed@example.com"


@pytest.mark.parametrize(
    ("later", "asked"),
    [
        (Tool.ticket(id="t1", allowed_to_create_ticket=False), []),
        (Tool.ticket(id="t1", display_mode="collapsible"), []),
        (Tool.ticket(id="t2"), ["t2"]),
    ],
)
def test_only_the_last_offer_is_asked_and_only_if_it_may_be_answered(ask, fake, later, asked):
    ask()
    fake.script(OFFER, later)

    interrupts, _ = ask()

    assert [interrupt["id"] for interrupt in interrupts] == asked


@only("ag-ui", "ai-7")
def test_the_schema_says_that_it_takes_no_files_and_none_is_dropped_in_silence(open_client, alice, fake):
    chat = open_client(alice, headers={"Accept-Language": "fr-CA"}).send()

    assert chat.calls[0].about["description"] == "Aucun fichier ne peut être joint à ce formulaire."
    assert "Files cannot be attached" in chat.answer({**VALUES, "files": ["data:,photo"]}).error
    assert fake.requests_to("/tickets") == []
