"""`ago-asgi functions` prints what the model reads, with no tenant and no secret."""

import json
import subprocess

import pytest
from starlette.testclient import TestClient

from ago_asgi.testing import FakeAgo, chat
from tests.ops.command import COMMAND, environment

SHOP = '''
from typing import Annotated, Literal

from fastapi import FastAPI, UploadFile
from pydantic import BaseModel, Field

from ago_asgi import Ago, Ask, Card, Identity

print("Noise from the site")
app = FastAPI()
ago = Ago(identify=lambda request: Identity("alice"), base_url="https://acme.invalid", secret="s" * 16)
app.mount("/ago", ago)

class Address(BaseModel):
    street: str

def order_card(number: int):
    return Card("Order")

def which_day():
    return "Which day?"

@ago.function(card=order_card)
def find_order(number: Annotated[int, Field(description="On the receipt.")], view: Literal["short", "long"] = "short"):
    """Find an order."""

@ago.function(confirm="Move {number}?", available=lambda identity: True)
def move(number: int, to: Annotated[Address, Ask("Where to?")], day: Annotated[str, Ask(which_day)]):
    """Move an order."""

@ago.function
def ship(address: Address, label: UploadFile): ...

@ago.function(for_agent=False)
def cancel(number: int): ...

@app.post("/items/{id}", tags=["items"])
def add_item(id: int):
    """Add an item."""

@app.post("/photos", tags=["items"])
def add_photo(photo: UploadFile): ...

ago.include_routes(app, tags=["items"])
'''
MANY = """
import os
from ago_asgi import Ago
ago = Ago(secret=os.environ["AGO_SECRET"])
for number in range({}):
    ago.function(name=f"f{{number}}", description="Does it.")(lambda: None)
"""


@pytest.fixture
def functions(tmp_path):
    def run(source, *arguments):
        (tmp_path / "shop.py").write_text(source)
        command = [COMMAND[0], "functions", *arguments]
        return subprocess.run(command, cwd=tmp_path, env=environment(), capture_output=True, text=True)

    return run


def test_the_json_holds_exactly_what_ago_is_sent(functions):
    report = json.loads(functions(SHOP, "shop:app", "--json").stdout)
    exec(SHOP, shop := {})
    with FakeAgo().serving(shop["ago"], in_process=True) as fake:
        chat(TestClient(shop["app"]), "Hello")

    sent = fake.requests_to("/messages")[0].body["client_functions"]
    for_agent = [function for function in report["functions"] if function["offered_to"] != "buttons"]
    assert [{key: function[key] for key in sent[0]} for function in for_agent] == sent
    assert report["bytes"] == sum(len(json.dumps(function, separators=(",", ":"))) for function in sent)


def test_each_function_is_printed_with_its_questions_its_card_and_what_is_wrong_with_it(functions):
    result = functions(SHOP, " shop.py:ago ")

    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert result.returncode == 0
    assert {
        "takes number: integer, required. On the receipt.",
        "card order_card",
        "files label: what the visitor attached",
        'asks to: "Where to?"',
        "asks day: written by which_day",
        'confirms "Move {number}?"',
        "confirms a list of its arguments",
        "for card buttons only: the model never reads it",
    } <= set(lines)
    nested, left_out, undescribed = [line for line in lines if line.startswith("Warning")]
    assert "ship takes nested objects in address" in nested
    assert "add_photo" in left_out
    assert "ship has no description" in undescribed
    assert "Noise" not in result.stdout


@pytest.mark.parametrize(("count", "words"), [(11, "chooses worse"), (31, "goes without f30.")])
def test_too_many_functions_are_warned_of(functions, count, words):
    (warning,) = json.loads(functions(MANY.format(count), "shop:ago", "--json").stdout)["warnings"]

    assert words in warning


@pytest.mark.parametrize(
    ("source", "name", "words"), [("", "shop", "as in shop.chat:ago"), ("1 / 0", "shop:ago", 'shop.py", line 1')]
)
def test_a_site_that_cannot_be_loaded_ends_it_with_the_reason(functions, source, name, words):
    result = functions(source, name)

    assert (result.returncode, result.stdout) == (2, "")
    assert words in result.stderr
