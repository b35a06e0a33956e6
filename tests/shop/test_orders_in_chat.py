"""Cards, forms and photos, tested as a site would test its own: with `chat` and `press`."""

from datetime import timedelta

import pytest
from starlette.testclient import TestClient

from ago_asgi import Refused
from ago_asgi.testing import chat, press
from example_app.app import app
from example_app.order_book import Claim, find_order
from example_app.order_chat import day_name
from tests.shop.running import ALICE, BOB

NEW_ADDRESS = {"street": " 3 quai du Moulin ", "postcode": "38 000", "city": "Grenoble"}
PHOTO = ("crack.png", b"a photo of a crack", "image/png")


def signed_in(customer_id):
    client = TestClient(app)
    client.post("/sign-in", data={"customer_id": customer_id})
    return client


@pytest.fixture
def alice(shop):
    return signed_in(ALICE)


@pytest.fixture
def bob(shop):
    return signed_in(BOB)


def labels(card):
    return [button.label for button in card.buttons]


def card_of(client, order_id):
    [card] = chat(client, f"Show order {order_id}").cards
    return card


def suggestions(turn):
    return [frame["follow_up_replies"] for frame in turn.frames if "follow_up_replies" in frame][-1]


def test_each_customer_sees_their_own_orders_as_cards_with_what_can_be_done_now(alice, bob):
    assert {card.title: labels(card) for card in chat(alice, "Where are my orders?").cards} == {
        "Order 1042": ["Cancel", "Change address", "Choose day", "Invoice"],
        "Order 1040": ["Choose day", "Invoice"],
        "Order 1039": ["Invoice"],
        "Order 1038": ["Invoice"],
        "Order 1036": ["Invoice"],
    }
    assert [card.title for card in chat(bob, "Where are my orders?").cards] == ["Order 1037", "Order 1041"]


@pytest.mark.parametrize("content", ["Where are my orders?", "I have moved", "Another day please", "It arrived broken"])
def test_the_stand_in_leads_from_words_without_a_number_to_each_thing_to_try(alice, content):
    assert suggestions(chat(alice, content)) == [
        "Change the address of order 1042",
        "Choose a delivery day for order 1042",
        "Make a claim for order 1036",
    ]


def test_a_cards_cancel_asks_first_and_leaves_no_button(alice):
    card = press(alice, card_of(alice, 1042), "Cancel", approve=False)
    assert (card.questions, card.badge) == (["Cancel order 1042?"], "Preparing")

    card = press(alice, card, "Cancel", approve=True)
    assert (card.badge, labels(card)) == ("Cancelled", [])


def test_the_invoice_button_downloads_what_the_route_gives_its_customer_alone(shop, alice, bob):
    download = press(alice, card_of(alice, 1036), "Invoice").download

    assert download.headers["content-disposition"] == 'attachment; filename="invoice-1036.txt"'
    assert "Dripper and carafe: €42" in download.text
    assert download.text == alice.get("/orders/1036/invoice").text
    assert bob.get("/orders/1036/invoice").status_code == 404
    assert "download_invoice" not in str(shop.fake.requests_to("/messages")[-1].body)


def test_an_address_is_changed_by_a_form_and_never_reaches_ago(shop, alice):
    turn = chat(alice, "Change the address of order 1042", answers=[NEW_ADDRESS])

    assert turn.questions == ["Where should order 1042 go?"]
    assert turn.cards[0].fields["To"] == "3 quai du Moulin, 38000 Grenoble"
    assert "Moulin" not in str([request.body for request in shop.fake.requests])


def test_a_wrong_postcode_changes_nothing(alice):
    with pytest.raises(Refused) as refused:
        press(alice, card_of(alice, 1042), "Change address", answers=[{**NEW_ADDRESS, "postcode": "abc"}])

    assert (refused.value.code, find_order(ALICE, 1042).address.city) == ("invalid_answer", "Lyon")


@pytest.mark.parametrize(
    ("content", "answer"),
    [("Change the address of order 1042", NEW_ADDRESS), ("Choose a delivery day for order 1042", None)],
)
def test_an_order_that_is_cancelled_while_its_question_is_open_stays_as_it_was(alice, content, answer):
    order = find_order(ALICE, 1042)
    before, last_day = (order.address, order.due), order.free_days()[-1]

    def answers():
        order.status = "cancelled"
        yield answer or last_day

    assert chat(alice, content, answers=answers()).text.startswith("I could not do that.")
    assert (order.address, order.due) == before


def test_a_delivery_day_is_chosen_from_that_orders_own_free_days(alice):
    day = find_order(ALICE, 1042).free_days()[-1]

    [card] = chat(alice, "Choose a delivery day for order 1042", answers=[day]).cards
    assert card.fields["Due"] == day_name(day)

    with pytest.raises(Refused) as refused:
        press(alice, card, "Choose day", answers=[day + timedelta(30)])
    assert refused.value.code == "invalid_answer"


def test_a_claim_waits_for_a_photo_keeps_it_and_is_made_once(alice):
    asked = chat(alice, "Make a claim for order 1036")
    assert "attach a photo" in asked.text

    turn = chat(alice, "Here", files=[PHOTO], answers=["refund"], conversation_id=asked.conversation_id)
    assert "crack.png" in turn.questions[0]
    assert turn.cards[0].fields["Claim"] == "Refund requested"
    assert find_order(ALICE, 1036).claim == Claim("refund", PHOTO[1])

    assert "already has a claim" in chat(alice, "A claim for order 1036", files=[PHOTO]).text


def test_a_photo_that_comes_before_the_number_serves_the_claim(alice):
    first = chat(alice, "Look at this", files=[PHOTO])

    chat(alice, suggestions(first)[-1], answers=["replacement"], conversation_id=first.conversation_id)

    assert find_order(ALICE, 1036).claim == Claim("replacement", PHOTO[1])


def test_a_claim_takes_only_a_photo(alice):
    turn = chat(alice, "A claim for order 1036", files=[("a.txt", b"Words", "text/plain")], answers=["refund"])

    assert "not a photo" in turn.text
    assert find_order(ALICE, 1036).claim is None


@pytest.mark.parametrize(
    ("content", "files"),
    [("Show", []), ("Change the address of", []), ("Choose a day for", []), ("Make a claim for", [PHOTO])],
)
def test_nobody_is_shown_or_asked_anything_about_another_customers_order(bob, content, files):
    turn = chat(bob, f"{content} order 1042", files=files)

    assert "There is no order 1042 on this account." in turn.text
    assert (turn.cards, turn.questions) == ([], [])
