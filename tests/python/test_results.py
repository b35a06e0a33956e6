"""A return annotation that holds a model filters what the agent gets."""

import threading
from collections.abc import Awaitable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import NewType

import pytest
from pydantic import BaseModel, Field
from starlette.responses import Response
from typing_extensions import TypeAliasType, TypedDict

from ago_asgi.testing import FunctionCall
from tests.turns.support import results_of

HASH = "argon2-0123456789"
ROW = {"name": "Ann", "password_hash": HASH}
ANN = {"name": "Ann"}


class Customer(BaseModel):
    name: str


class StoredCustomer(Customer):
    password_hash: str


class Order(BaseModel):
    customer: Customer = Field(alias="orderedBy")


@dataclass
class Person:
    name: str


@dataclass
class StoredPerson(Person):
    password_hash: str


class Named(TypedDict):
    name: str


@pytest.fixture
def result_of(fake, ago, client):
    async def call(annotation, value):
        async def function():
            return value

        function.__annotations__ = {"return": annotation}
        ago.function(function)
        fake.script(FunctionCall("host__function"), "Done.")
        await client.send("Hello")
        return results_of(fake)[0]["result"]

    return call


@pytest.mark.parametrize(
    ("annotation", "value", "result"),
    [
        (Customer, StoredCustomer(**ROW), ANN),
        (Customer, ROW, ANN),
        (Customer, SimpleNamespace(**ROW), ANN),
        ("Customer | None", StoredCustomer(**ROW), ANN),
        (Customer | None, None, None),
        (Order | Customer | str, StoredCustomer(**ROW), ANN),
        (Customer | Response, ROW, ANN),
        (dict[str, list[Customer]], {"all": [ROW, StoredCustomer(**ROW)]}, {"all": [ANN, ANN]}),
        (Order, {"customer": ROW}, {"orderedBy": ANN}),
        (TypeAliasType("Found", Customer), ROW, ANN),
        (NewType("Buyer", Customer), StoredCustomer(**ROW), ANN),
        (Awaitable[Customer], ROW, ANN),
        (Person, StoredPerson(**ROW), ANN),
        (Named, ROW, ANN),
        (dict, ROW, ROW),
        (str, 7, 7),
    ],
)
async def test_the_agent_gets_only_what_a_model_in_the_annotation_declares(result_of, annotation, value, result):
    assert await result_of(annotation, value) == result


@pytest.mark.parametrize("value", [{"password_hash": HASH}, Customer.model_construct(name=ROW)])
async def test_a_result_that_does_not_fit_is_logged_without_its_values_and_the_call_succeeds(result_of, caplog, value):
    assert await result_of(Customer, value) == {
        "note": "The call succeeded, but its result is not available. Do not repeat it."
    }
    assert "function ran, but its result does not fit its return annotation" in caplog.text
    assert HASH not in caplog.text


async def test_an_annotation_that_cannot_be_resolved_warns_at_start_up(result_of, caplog):
    assert await result_of("Missing", ANN) == ANN
    assert "The return annotation of function cannot be resolved" in caplog.text
    assert "Missing" in caplog.text


async def test_the_lazy_attributes_of_a_sync_functions_row_are_not_read_on_the_event_loop(fake, ago, client):
    class Row:
        @property
        def name(self):
            return threading.current_thread().name

    @ago.function
    def find() -> Customer:
        return Row()

    fake.script(FunctionCall("host__find"), "Done.")
    await client.send("Hello")

    assert results_of(fake)[0]["result"]["name"] != threading.current_thread().name
