"""Cards in the real clients."""

import pytest

from ago_asgi.testing import FunctionCall
from tests.cards.support import Shop, outcome_of, press, read
from tests.dialects.clients import AgUi, only


@pytest.fixture
def add_functions():
    return lambda ago: Shop().prepare(ago) or ago


def cards_in(chat):
    if isinstance(chat, AgUi):
        return [message["content"] for message in chat.having(activityType="ago.card")]
    return [part["data"] for part in chat.parts("data-ago-card")]


def test_a_card_comes_between_the_texts_and_can_be_pressed(chat, fake):
    fake.script("Looking. ", FunctionCall("host__find_order", {"number": 7}), "Here.")

    (card,) = cards_in(chat.send())

    assert (card["name"], card["cards"][0]["title"], chat.texts) == ("find_order", "Order 7", ["Looking. ", "Here."])
    assert [activity["type"] for activity in chat.activities] == ["status_message"]
    assert outcome_of(press(chat.visitor, card)) == "done"


@only("ag-ui")
def test_a_restored_thread_has_the_reference(chat, fake):
    fake.script(FunctionCall("host__find_order", {"number": 7}), "Here.")

    (card,) = cards_in(chat.send().start_resuming()())

    assert card.keys() == {"name", "reference"}
    assert read(chat.visitor, card).json()["cards"][0]["title"] == "Order 7"
