"""The log says what the agent was offered, and what became of each call."""

import logging
import re

import pytest
from fastapi import FastAPI
from pydantic import BaseModel, field_validator
from starlette.routing import Route

from ago_asgi import FunctionError
from ago_asgi.testing import FunctionCall
from tests.cards.support import press, shown, with_button
from tests.support.servers import serve
from tests.support.site import make_ago


class Line(BaseModel):
    code: str
    quantity: int

    @field_validator("code")
    @classmethod
    def exists(cls, code):
        raise ValueError(f"There is no {code}")


@pytest.fixture
def lines(caplog):
    caplog.set_level(logging.INFO, "ago_asgi")
    return lambda kind: [record.message for record in caplog.records if record.message.startswith(f"{kind} ")]


@pytest.fixture
def ago(fake):
    return make_ago(fake.base_url, allow_anonymous=True)


@pytest.fixture
def alice(ago, start_site, visit):
    return visit(start_site(ago), "alice").like_our_widget()


@pytest.mark.parametrize(
    ("arguments", "outcome", "reason"),
    [
        ({"number": 7, "note": "private"}, "done", ""),
        ({"number": 13}, "failed", " error=FunctionError"),
        ({"number": "private"}, "invalid", " invalid='number: int_parsing'"),
        ({"number": 7, "notes": "private"}, "invalid", " invalid='notes: extra_forbidden'"),
        (
            {"number": 7, "lines": {"private@example.com": {"code": "private"}}},
            "invalid",
            " invalid='lines.*.*.code: value_error; lines.*.*.quantity: missing'",
        ),
    ],
)
def test_each_call_has_one_line_without_its_values(ago, alice, fake, lines, caplog, arguments, outcome, reason):
    @ago.function
    def order(number: int, note: str = "", lines: dict[str, Line] = {}):  # noqa: B006
        if number == 13:
            raise FunctionError("private")
        return "private"

    fake.script(FunctionCall("host__order", arguments))

    ids = alice.ask()[0].data

    (line,) = lines("call")
    where = f"conversation_id='{ids['thread']['id']}' message_id='{ids['message_id']}'"
    expected = f"call function='order' outcome={outcome} seconds=0 by=agent {where}{reason}"
    assert re.sub(r"seconds=\d+\.\d{3}", "seconds=0", line) == expected
    assert "private" not in caplog.text


def test_an_invalid_call_of_a_route_names_the_parameter(fake, cleanup, visit, lines):
    app, ago = FastAPI(), make_ago(fake.base_url, identify=None, allow_anonymous=True)
    app.mount("/ago", ago)
    ago.include_routes(app, app.get("/orders/{number}")(read_order), available=lambda identity: True)
    fake.script(FunctionCall("host__read_order", {"number": "private"}))

    visit(cleanup.enter_context(serve(app))).ask()

    assert lines("call")[0].endswith(" invalid='number: Input should be integer'")


def read_order(number: int):
    return number


def test_a_press_has_one_line_however_many_questions_it_takes(ago, alice, fake, lines):
    with_button(read_order, {"number": 7}, confirm=True)(ago)
    card = shown(alice, fake)

    press(alice, card, {"digest": press(alice, card).json()["question"]["id"]})

    _, line = lines("call")
    where = f"conversation_id='{fake.conversation_ids[0]}' message_id=none"
    assert re.fullmatch(rf"call function='read_order' outcome=done seconds=\S+ by=button {where}", line)


def test_the_turns_line_says_what_was_offered_and_why_the_rest_was_not(ago, start_site, visit, lines):
    def page(number: int): ...

    ago.function(page)
    ago.function(name="mine")(lambda: None)
    ago.function(name="admin", available=lambda identity: None)(lambda: None)
    ago.function(name="broken", available=lambda identity: 1 / 0)(lambda: None)
    ago.function(name="button", for_agent=False)(lambda: None)
    for number in range(31):
        ago.function(name=f"f{number}", available=lambda identity: True)(lambda: None)

    visit(start_site(ago, routes=[Route("/page", page)])).ask()

    offered, withheld = re.search(r" offered=(\S+) withheld=(\S+)$", lines("turn")[0]).groups()
    assert offered.split(",") == [f"f{number}" for number in range(30)]
    assert dict(each.split(":") for each in withheld.split(",")) == {
        "page": "is_an_endpoint",
        "mine": "not_signed_in",
        "admin": "not_available",
        "broken": "available_failed",
        "button": "not_for_agent",
        "f30": "too_many",
    }
