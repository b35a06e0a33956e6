"""Functions as hosts really write them: with partials, enums, odd results and odd exceptions."""

import asyncio
import sys
from enum import Enum
from functools import partial
from typing import Annotated

import pytest
from pydantic import BaseModel

from ago_asgi import Call, ConfigurationError, Identity
from ago_asgi.testing import FunctionCall
from tests.turns.support import results_of


async def test_the_model_cannot_replace_what_a_partial_has_bound(fake, ago, client):
    def search(query: str, org_id: int, call: Annotated[Call, "noted"]):
        """Search the catalogue."""
        return [query, org_id, call.identity.id]

    ago.function(name="search")(partial(search, org_id=3))
    fake.script(*(FunctionCall("host__search", {"query": "mug", **more}) for more in ({"org_id": 9}, {})))

    await client.send("Hello")

    (offered,) = fake.requests_to("/messages")[0].body["client_functions"]
    assert (offered["description"], list(offered["parameters"]["properties"])) == ("Search the catalogue.", ["query"])
    refused, answered = results_of(fake)
    assert "org_id" in refused["error"]
    assert answered == {"result": ["mug", 3, "alice"]}


async def test_an_identity_inside_an_argument_or_a_second_call_is_refused(ago):
    class Transfer(BaseModel):
        who: list[Identity]

    def transfer(order: Transfer): ...

    def twice(one: Call, other: Call): ...

    with pytest.raises(ConfigurationError, match="holds an Identity"):
        ago.function(transfer)
    with pytest.raises(ConfigurationError, match="two Call parameters"):
        ago.function(twice)


def exits():
    sys.exit("the cause")


async def exits_on_the_loop():
    sys.exit("the cause")


def finds_nothing():
    raise StopIteration("the cause")


async def fails_in_a_group():
    async def step():
        raise ValueError("the cause")

    async with asyncio.TaskGroup() as group:
        group.create_task(step())


@pytest.mark.parametrize("function", [exits, exits_on_the_loop, finds_nothing, fails_in_a_group])
async def test_any_exception_fails_only_the_call_and_its_cause_is_logged(fake, ago, client, caplog, function):
    ago.function(name="odd")(function)
    fake.script(FunctionCall("host__odd"), "Still here.")

    assert (await client.send("Hello")).text == "Still here."
    assert results_of(fake) == [{"error": "The call failed."}]
    assert ": 'the cause'" in caplog.text


async def test_a_hook_that_exits_is_only_logged(ago, client, caplog):
    ago.context("account")(lambda identity: exits())
    ago.on_reply(lambda identity, reply: exits())

    assert (await client.send("Hello")).status == "DONE"
    assert caplog.text.count("SystemExit: 'the cause'") == 2


@pytest.mark.parametrize("result", [object(), {"file": b"\xff"}])
async def test_a_result_with_no_json_form_does_not_turn_a_success_into_a_failure(fake, ago, client, caplog, result):
    ago.function(name="refund")(lambda: result)
    fake.script(FunctionCall("host__refund"))

    reply = await client.send("Hello")

    assert "succeeded" in results_of(fake)[0]["result"]["note"]
    assert reply.parts[0].status == "done"
    assert "refund ran, but its result has no JSON form" in caplog.text


class Speed(Enum):
    FAST = "next day"


async def test_a_question_shows_an_enums_value_and_copes_with_none(fake, ago, client):
    @ago.function(confirm="Ship {speed} for {price:.2f}?")
    def ship(speed: Speed, price: float | None = None): ...

    asked = []
    fake.script(*(FunctionCall("host__ship", {"speed": "next day", "price": price}) for price in (2, None)))

    await client.send("Hello", approve=lambda approval: asked.append(approval.text))

    assert asked == ["Ship next day for 2.00?", "Ship next day for None?"]
