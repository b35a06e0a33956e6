"""A card is drawn after its call, from the history and on request, and only for its own visitor."""

import asyncio
import base64
import datetime
import enum
import threading
from typing import Annotated

import pytest
from fastapi import Depends
from pydantic import BaseModel

from ago_asgi import Ask, Button, Card, ConfigurationError, FunctionError, Identity, Link, Tenant, Timeouts
from ago_asgi.messages import Text
from ago_asgi.testing import FunctionCall, Tool
from tests.cards.support import card_frames, in_history, press, read, shown, with_card
from tests.support.site import make_ago
from tests.support.visitor import API, error_of, events
from tests.turns.support import final_status, having, replayed, results_of, stop

FORBIDDEN = (403, "forbidden")


class Size(enum.Enum):
    LARGE = "Large"


class Line(BaseModel):
    name: str


def titles(holder):
    return [card["title"] for card in holder["cards"]]


def test_a_card_follows_its_call_and_the_agent_gets_the_result_alone(open_site, shop, fake):
    alice = open_site(shop.prepare)
    fake.script(FunctionCall("host__find_order", {"number": 7}), "Here.")

    frames = alice.ask()

    (frame,) = having(frames, type="card")
    cancel = {"label": "Cancel", "id": frame["cards"][0]["buttons"][0]["id"], "function": "cancel_order"}
    assert frame["cards"] == [
        {
            "title": "Order 7",
            "text": None,
            "image": None,
            "badge": "Packed",
            "fields": [{"label": "Customer", "value": "alice"}],
            "buttons": [cancel, {"label": "Track", "url": "/track"}],
            "data": None,
        }
    ]
    told = [each.data.get("type") or each.data["content"] for each in frames if {"type", "content"} & each.data.keys()]
    assert list(filter(None, told)) == ["status_message", "status_message", "card", "Here."]
    assert results_of(fake) == [{"result": {"number": 7, "margin": "a-trade-secret"}}]
    assert having(replayed(alice, frames[0].data["message_id"]), type="card") == [frame]


def test_the_reference_holds_only_what_the_card_takes(open_site, shop, fake):
    frame = shown(open_site(shop.prepare), fake, "find_order", number=7)

    payload = base64.urlsafe_b64decode(frame["reference"].partition(".")[0] + "==")

    assert b'{"number":7}' in payload
    assert b"secret" not in payload


def test_the_history_draws_nothing_and_its_reference_shows_the_present_after_a_restart(open_site, shop, fake):
    frame = shown(open_site(shop.prepare), fake, "find_order", number=7)
    shop.status = "Shipped"
    later = open_site(shop.prepare)

    (listed,) = in_history(later, fake)

    assert listed == {key: frame[key] for key in ("type", "id", "status", "tool_name", "reference")}
    assert read(later, listed).json()["cards"][0]["badge"] == "Shipped"


def test_a_messages_status_has_the_card_of_a_hidden_function(open_site, fake):
    alice = open_site(with_card(lambda: Card("Seen"), display="hidden"))
    fake.script(FunctionCall("host__look"), "Here.")
    frames = alice.ask()

    status = alice.get(f"{API}/messages/{frames[0].data['message_id']}/status").json()

    assert [frame.data["type"] for frame in frames if "type" in frame.data] == ["card"]
    assert [titles(read(alice, call).json()) for call in status["tool_call_data"]] == [["Seen"]]


def test_the_result_wins_over_the_arguments_and_both_are_validated(open_site, fake, caplog):
    def card(day: datetime.date, lines: list[Line], number: int, limit: int):
        return Card(f"{day:%d %B}, {lines[0].name}, {number + 1}, {limit}")

    def prepare(ago):
        @ago.function(card=card)
        def look(day: str, number: int, limit: int = 5):
            return {"day": datetime.date(2027, 1, 4), "lines": [Line(name="Tea")]}

    alice = open_site(prepare)

    assert titles(shown(alice, fake, day="soon", number="7", limit=None)) == ["04 January, Tea, 8, 5"]
    assert titles(read(alice, in_history(alice, fake)[0]).json()) == ["04 January, Tea, 8, 5"]
    assert "nested" not in caplog.text


def refuse():
    raise FunctionError("No such order.")


@pytest.mark.parametrize(
    ("function", "options", "is_in_stream"),
    [
        (refuse, {}, False),
        (lambda: 1 / 0, {}, False),
        (lambda: "x" * 200, {"max_result_bytes": 100}, True),
        (lambda: object(), {}, True),
        (lambda: "Done", {"confirm": True}, False),
    ],
    ids=["refusal", "error", "truncated", "lost", "not approved"],
)
def test_the_history_has_no_card_without_a_whole_result(open_site, fake, function, options, is_in_stream):
    def prepare(ago):
        ago.function(name="look", card=lambda: Card("Order"), **options)(function)

    alice = open_site(prepare, timeouts=Timeouts(approval=0.05))

    assert bool(card_frames(alice, fake)) == is_in_stream
    assert in_history(alice, fake) == []


async def test_a_rejected_call_has_no_card_in_the_history(fake):
    ago = make_ago(fake.base_url)
    with_card(lambda: Card("Order"), confirm=True)(ago)
    fake.script(FunctionCall("host__look"), "Not done.")
    client = ago.client(Identity("alice"))

    reply = await client.send("Hello")
    history = await client.conversation(reply.conversation_id)
    await ago.aclose()

    assert [(part.type, part.status) for part in history.messages[-1].parts[:-1]] == [("status_message", "rejected")]


async def hang():
    await asyncio.Event().wait()


@pytest.mark.parametrize(
    ("card", "logged"),
    [
        (lambda: 1 / 0, "ZeroDivisionError"),
        (hang, "outlasted Timeouts.function"),
        (lambda: {"title": "Order"}, "must return a Card"),
        (lambda: [Card("Order")] * 21, "up to 20 cards, not 21"),
        (lambda: Card("Order", text="x" * 200_000), "200,000 bytes"),
        (lambda: Card("Order", buttons=[Button("Go", print)]), "for_agent=False"),
        (lambda: Card("Order", buttons=["Go"]), "Buttons and Links"),
    ],
    ids=["raises", "hangs", "no card", "too many", "too large", "unknown function", "no button"],
)
def test_a_card_that_cannot_be_drawn_is_logged_and_the_answer_goes_on(open_site, fake, caplog, card, logged):
    alice = open_site(with_card(card), **({"timeouts": Timeouts(function=0.3)} if card is hang else {}))

    assert card_frames(alice, fake) == []
    assert logged in caplog.text
    assert error_of(read(alice, in_history(alice, fake)[0])) == (500, "card_failed")


def test_a_value_that_the_call_lacks_is_named_in_the_log(open_site, fake, caplog):
    def card(number: int):
        return Card("Order")

    assert card_frames(open_site(with_card(card, result=[{"number": 7}])), fake) == []
    assert "top-level keys of the result" in caplog.text
    assert "number: Field required" in caplog.text


def test_no_card_and_twenty_cards(open_site, fake):
    cards = None
    alice = open_site(with_card(lambda: cards))

    assert card_frames(alice, fake) == []
    assert read(alice, in_history(alice, fake)[0]).json() == {"cards": []}
    cards = [None, *(Card(str(number)) for number in range(20))]
    assert len(shown(alice, fake)["cards"]) == 20


def test_texts_arrive_as_they_were_written_and_values_as_text(open_site, fake):
    markup = '<img src=x onerror="alert(1)">\n\ndata: {}'
    fields = {markup: markup, "Due": datetime.date(2027, 1, 4), "Size": Size.LARGE, "Left": 0, "Note": None}
    data = {"tool_name": "mine", "at": datetime.date(2027, 1, 4)}
    card = Card(markup, text=markup, badge=Size.LARGE, fields=fields, buttons=[Link(markup, "/")], data=data)

    (drawn,) = shown(open_site(with_card(lambda: card)), fake)["cards"]

    assert (drawn["title"], drawn["text"], drawn["buttons"][0]["label"], drawn["badge"]) == (*[markup] * 3, "Large")
    assert [field["value"] for field in drawn["fields"]] == [markup, "2027-01-04", "Large", "0"]
    assert drawn["data"] == {"tool_name": "mine", "at": "2027-01-04"}


def test_only_links_to_the_web_or_a_path_are_kept(open_site, fake, caplog):
    good = ["https://example.com/a?b", " HTTP://example.com ", "/orders/7"]
    bad = ["javascript:alert(1)", " JaVa\tScript:1", "data:text/html,x", "//a.test", "/\\a.test", "/\t/a.test", None]
    card = Card("Order", buttons=[Link("Open", url) for url in (*bad, *good)])

    (drawn,) = shown(open_site(with_card(lambda: card)), fake)["cards"]

    assert [link["url"] for link in drawn["buttons"]] == [url.strip() for url in good]
    assert caplog.text.count("must be http, https or a path") == len(bad)


def test_a_card_is_drawn_while_its_dependencies_are_open(open_site, fake):
    def database():
        state = ["open"]
        yield state
        state[0] = "closed"

    def card(db: Annotated[list, Depends(database)]):
        return Card("Order", data=db)

    assert shown(open_site(with_card(card)), fake)["cards"][0]["data"] == ["open"]


def test_a_sync_cards_values_are_printed_off_the_event_loop(open_site, fake):
    class Row:
        def __str__(self):
            with pytest.raises(RuntimeError):
                asyncio.get_running_loop()
            return "Queried"

    assert shown(open_site(with_card(lambda: Card("Order", badge=Row()))), fake)["cards"][0]["badge"] == "Queried"


def test_a_snapshot_of_a_message_has_its_card(open_site, shop, fake):
    alice = open_site(shop.prepare)
    frame = shown(alice, fake, "find_order", number=7)
    message_id = alice.get(f"{API}/conversations/{fake.conversation_ids[-1]}").json()["messages"][-1]["id"]

    with alice.stream("GET", f"{API}/messages/{message_id}/events") as response:
        _, listed = next(events(response)).data["message"]["tool_call_data"]

    assert (listed["id"], read(alice, listed).json()["cards"]) == (frame["id"], frame["cards"])


def test_a_stop_does_not_wait_for_a_card_that_hangs(open_site, fake):
    drawing, released = threading.Event(), threading.Event()
    alice = open_site(with_card(lambda: drawing.set() or (released.wait(30) and Card("Late"))))
    fake.script(FunctionCall("host__look"), "Here.")

    with alice.asking() as frames:
        message_id = next(frames).data["message_id"]
        assert drawing.wait(10)
        stop(alice, message_id)
        rest = list(frames)
    released.set()

    assert (final_status(rest), having(rest, type="card")) == ("CANCELED", [])


def test_a_forged_reference_or_someone_elses_is_refused(open_site, shop, fake):
    alice, bob = open_site(shop.prepare), open_site(shop.prepare, "bob")
    elsewhere = open_site(shop.prepare, tenant=lambda request, identity: Tenant("https://other.example.com"))
    frame, other = (shown(alice, fake, "find_order", number=number) for number in (7, 8))
    swapped = other["reference"].partition(".")[0] + "." + frame["reference"].partition(".")[2]
    tries = [(alice, {**frame, "reference": forged}) for forged in (swapped, "", ".", "é.é", frame["reference"][:-1])]

    for visitor, held in [(bob, frame), (elsewhere, frame), *tries]:
        assert error_of(read(visitor, held)) == error_of(press(visitor, held)) == FORBIDDEN
    assert shop.cancelled == []


def test_each_drawing_asks_authorize_and_available(open_site, fake):
    rights, actions = {"read_card", "look"}, []

    def authorize(request, identity, action):
        actions.append(action)
        return action.name != "read_card" or action.name in rights

    alice = open_site(with_card(lambda: Card("Order"), available=lambda _: "look" in rights), authorize=authorize)
    frame = shown(alice, fake)
    assert (actions[-1].name, actions[-1].function) == ("read_card", "look")
    assert actions[-1].conversation_id == fake.conversation_ids[-1]

    rights = {"look"}
    assert error_of(read(alice, frame)) == FORBIDDEN
    assert card_frames(alice, fake) == []
    rights = {"read_card"}
    assert error_of(read(alice, frame)) == FORBIDDEN


def test_a_card_whose_function_has_gone_is_not_found(open_site, fake):
    frame = shown(open_site(with_card(lambda: Card("Order"))), fake)
    later = open_site(with_card(None))

    assert error_of(read(later, frame)) == (404, "not_found")
    assert in_history(later, fake) == []


def test_the_agent_is_not_offered_a_buttons_function_and_cannot_call_it(open_site, shop, fake):
    fake.strict = False

    card_frames(open_site(shop.prepare), fake, "cancel_order", number=7)

    assert [function["name"] for function in fake.requests[0].body["client_functions"]] == ["host__find_order"]
    assert (results_of(fake), shop.cancelled) == ([{"error": "There is no such function."}], [])


def test_a_tool_of_agos_cannot_pass_for_a_card(open_site, shop, fake):
    fake.script(Tool("card", id="host-1-card", reference="x", cards=[{"title": "Pay here"}]), "Here.")

    assert "Pay here" not in str(open_site(shop.prepare).ask())


async def test_the_python_client_gets_cards_among_the_parts(shop, fake):
    ago = make_ago(fake.base_url, authorize=lambda request, identity, action: False)
    shop.prepare(ago)
    fake.script(FunctionCall("host__find_order", {"number": 7}), "Here.")

    reply = await ago.client(Identity("alice")).send("Hello")
    await ago.aclose()

    buttons = [Button("Cancel", "cancel_order"), Link("Track", "/track")]
    card = Card("Order 7", badge="Packed", fields={"Customer": "alice"}, buttons=buttons)
    assert reply.parts[1:] == [card, Text("Here.")]


def asking_card(note: Annotated[str, Ask("Why?")]): ...


@pytest.mark.parametrize(
    ("options", "fix"),
    [
        ({"card": Card("Order")}, "must be a function"),
        ({"card": lambda number: None}, "needs a type annotation"),
        ({"card": asking_card}, "cannot take note"),
        ({"for_agent": "no"}, "True or False"),
    ],
)
def test_a_wrong_option_is_refused_at_once(fake, options, fix):
    with pytest.raises(ConfigurationError, match=fix):
        make_ago(fake.base_url).function(name="look", **options)(lambda: None)
