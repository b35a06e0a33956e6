"""Runs the examples of docs/guide/questions.md as they are printed."""

import sys
from types import SimpleNamespace
from typing import Annotated

import pytest
from fastapi import Depends
from starlette.testclient import TestClient

from ago_asgi import Ago, Identity, Refused, from_session
from ago_asgi.testing import FakeAgo, FunctionCall, chat
from tests.support.recipes import code_blocks
from tests.support.site import host_app

SEAT = FunctionCall("host__choose_seat", {"flight": "AF1"}), lambda prompt: str(prompt.results[0]["result"])


class Database:
    def __init__(self):
        self.changes = []

    async def set_address(self, number, address, owner):
        self.changes.append((owner, number, address.postcode))

    async def free_seats(self, flight):
        return [SimpleNamespace(code=code, label=f"Seat {code}") for code in ("1A", "2B")]

    async def take_seat(self, flight, seat, owner):
        self.changes.append((owner, flight, seat))


@pytest.fixture
def shop(monkeypatch):
    ago, db, page = Ago(enabled=False, identify=from_session()), Database(), {}
    monkeypatch.setitem(sys.modules, "myshop", SimpleNamespace(ago=ago, Db=Annotated[Database, Depends(lambda: db)]))
    exec("\n".join(code_blocks("guide/questions.md", "python")), page)
    client = TestClient(host_app(ago))
    client.get("/sign-in/alice")
    with FakeAgo().serving(ago, in_process=True) as fake:
        yield SimpleNamespace(page=page, changes=db.changes, client=client, fake=fake)


def test_the_pages_test_passes(shop):
    shop.page["test_an_address_is_changed"](shop.fake, shop.client)

    assert shop.changes == [("alice", 7, "12345")]


async def test_the_python_client_picks_a_seat(shop):
    shop.fake.script(SEAT)

    reply = await shop.page["book_the_first_seat"](Identity("bob"))

    assert (reply.text, shop.changes) == ("Seat 1A is booked.", [("bob", "AF1", "1A")])


def test_chat_takes_a_bare_value_or_a_model_declines_without_one_and_names_what_was_refused(shop):
    for _ in range(3):
        shop.fake.script(SEAT)
    shop.fake.script(FunctionCall("host__change_address", {"number": 7}), "Done.")

    assert chat(shop.client, "A seat", answers=["2B"]).text == "Seat 2B is booked."
    assert "user_rejected" in chat(shop.client, "A seat").text
    with pytest.raises(Refused, match=r"seat.*Choose from the options") as refused:
        chat(shop.client, "A seat", answers=["9Z"])
    chat(shop.client, "Move", answers=[shop.page["Address"](street="1 Main St", postcode="54321")], approve=True)

    assert (refused.value.status, refused.value.code) == (422, "invalid_answer")
    assert shop.changes == [("alice", "AF1", "2B"), ("alice", 7, "54321")]
