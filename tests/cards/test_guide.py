"""Runs each example of docs/guide/cards.md as it is written, and the helpers that it shows."""

from types import SimpleNamespace
from typing import Annotated

import pytest
from fastapi import FastAPI
from starlette.testclient import TestClient

from ago_asgi import Ago, Ask, Button, Card, ConfigurationError, FunctionError, Identity, Refused
from ago_asgi.testing import FakeAgo, FunctionCall, chat, press
from tests.support.recipes import code_blocks


class Orders:
    def __init__(self):
        self.order = SimpleNamespace(status="Packed", due="Monday", url="/track/7", can_be_cancelled=True)

    async def find(self, number, owner):
        return self.order if (number, owner) == (7, "ann") else None

    async def cancel(self, number, owner):
        vars(await self.find(number, owner)).update(status="Cancelled", can_be_cancelled=False)

    async def invoice(self, number, owner):
        return b"%PDF"


@pytest.fixture
def host():
    ago, app = Ago(enabled=False, identify=lambda request: Identity("ann")), FastAPI()
    app.mount("/ago", ago)
    with FakeAgo().serving(ago, in_process=True) as fake:
        yield SimpleNamespace(ago=ago, fake=fake, client=TestClient(app), orders=Orders())


def cards_of(host, name, **arguments):
    host.fake.script(FunctionCall(f"host__{name}", arguments), "Here.")
    return chat(host.client, "Show me").cards


def test_the_examples(host):
    for block in code_blocks("guide/cards.md", "python"):
        exec(block, vars(host))

    assert (host.card.questions, host.card.fields) == (["Cancel order 7?"], {"Due": "Monday"})
    assert cards_of(host, "find_order", number=8) == []
    download = press(host.client, *cards_of(host, "offer_invoice", number=7), "Download").download
    assert (download.content, download.headers["content-disposition"]) == (b"%PDF", 'attachment; filename="7.pdf"')


def test_press_answers_questions_and_finds_its_card_in_a_list(host):
    basket = {"Tea": 1, "Jam": 1, "Oats": 1}

    @host.ago.function(for_agent=False)
    def change(name: str, count: Annotated[int, Ask("How many?")]):
        if count > 9:
            raise FunctionError("We have only nine.")
        basket[name] = count

    def lines():
        wanted = [(name, count) for name, count in basket.items() if count]
        return [Card(name, badge=count, buttons=[Button("Change", change, name=name)]) for name, count in wanted]

    host.ago.function(name="look", card=lines)(lambda: None)
    tea, jam, _ = cards_of(host, "look")

    assert press(host.client, tea, "Change", answers=[0]) is None
    jam = press(host.client, jam, "Change", answers=[3])
    assert (jam.title, jam.badge, jam.questions) == ("Jam", "3", ["How many?"])
    assert press(host.client, jam, "Change").outcome == "rejected"
    assert press(host.client, jam, "Change", answers=[10]).message == "We have only nine."
    with pytest.raises(Refused, match="count"):
        press(host.client, jam, "Change", answers=["lots"])
    with pytest.raises(ConfigurationError, match=r"no button 'Buy'. It has \['Change'\]"):
        press(host.client, jam, "Buy")
