from dataclasses import dataclass
from datetime import date

import pytest
from pydantic import BaseModel

from ago_asgi import InvalidOutput
from ago_asgi.testing import FunctionCall
from tests.turns.support import NEVER_BEGAN, results_of


class Order(BaseModel):
    number: int
    due: date


@dataclass
class Point:
    x: int


ORDER = {"number": 7, "due": "2030-01-02"}


def hand_in(arguments):
    return FunctionCall("host__submit_result", arguments)


@pytest.mark.parametrize(
    ("output_type", "arguments", "output"),
    [
        (Order, ORDER, Order(number=7, due=date(2030, 1, 2))),
        (Point, {"x": "1"}, Point(1)),
        (list[Order], {"value": [ORDER]}, [Order(**ORDER)]),
        (bool, {"value": False}, False),
    ],
)
async def test_the_output_has_the_callers_type(fake, client, output_type, arguments, output):
    fake.script(hand_in(arguments))

    reply = await client.send("Read this", output_type=output_type)

    assert (reply.output, type(reply.output)) == (output, type(output))
    (declared,) = fake.requests[0].body["client_functions"]
    assert (declared["name"], list(declared["parameters"]["properties"])) == ("host__submit_result", list(arguments))


async def test_errors_go_back_until_the_agent_gets_it_right(fake, client):
    fake.script(hand_in({"number": "seven"}), hand_in({"number": 7}), hand_in(ORDER), "Done.")

    reply = await client.send("Read this", output_type=Order)

    assert reply.output.number == 7
    first, second, _ = results_of(fake)
    assert "number: Input should be a valid integer" in first["error"]
    assert second["error"].endswith("due: Field required")


async def test_the_tries_are_bounded_and_the_agent_is_then_stopped(fake, client):
    fake.script(hand_in({}) for _ in range(10))

    with pytest.raises(InvalidOutput, match="3 tries"):
        await client.send("Read this", output_type=Order)

    assert (results_of(fake)[2:], len(fake.requests_to("/stop"))) == ([NEVER_BEGAN], 1)


async def test_an_answer_with_no_result_is_an_error_that_keeps_the_text(fake, client):
    fake.script("I would rather chat.")

    with pytest.raises(InvalidOutput) as raised:
        await client.send("Read this", output_type=Order)

    assert (raised.value.code, raised.value.reply.text) == ("invalid_output", "I would rather chat.")


@pytest.mark.parametrize("output_type", [Order | None, list[Order]])
async def test_a_result_without_its_wrapper_is_sent_back_and_not_taken_for_none(fake, client, output_type):
    fake.script(hand_in(ORDER))

    with pytest.raises(InvalidOutput):
        await client.send("Hello", output_type=output_type)

    assert "value: Field required" in results_of(fake)[0]["error"]


async def test_an_accepted_result_outlasts_invalid_ones(fake, client):
    fake.script(hand_in({"x": 1}), *[hand_in({})] * 3)

    assert (await client.send("Hello", output_type=Point)).output == Point(1)
