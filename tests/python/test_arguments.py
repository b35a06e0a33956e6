"""Functions as AGO wants them declared, and arguments as models really send them."""

import json
import math
from enum import Enum
from typing import TYPE_CHECKING, Annotated, Any, Literal

import pytest
from pydantic import BaseModel, ConfigDict, Field, create_model

from ago_asgi.testing import FunctionCall
from tests.turns.support import results_of

if TYPE_CHECKING:
    from decimal import Decimal


class Speed(Enum):
    FAST = "fast"
    SLOW = "slow"


class Line(BaseModel):
    sku: str
    note: str | None
    count: int = 1


class Tree(BaseModel):
    children: list["Tree"] = []


def taking(annotation, *default):
    def function(value):
        return value

    function.__annotations__ = {"value": annotation}
    function.__defaults__ = default
    return function


async def declared(fake, client):
    await client.send("Hello")
    return fake.requests_to("/messages")[-1].body["client_functions"][0]["parameters"]


@pytest.mark.parametrize(
    ("annotation", "schema"),
    [
        (int | None, {"type": "integer"}),
        (Speed | None, {"type": "string", "enum": ["fast", "slow"]}),
        (list[Speed], {"type": "array", "items": {"type": "string", "enum": ["fast", "slow"]}}),
        (Literal["only"], {"type": "string", "enum": ["only"]}),
        (Literal["a", None], {"type": "string", "enum": ["a"]}),
        (Speed | Literal["any"], {"type": "string", "enum": ["fast", "slow", "any"]}),
        (int | Literal["all"], {"type": "string", "description": '(integer or ["all"])'}),
        (Any, {"type": "string"}),
    ],
)
async def test_each_parameter_has_one_type_and_no_reference(fake, ago, client, caplog, annotation, schema):
    ago.function(taking(annotation, None))

    parameters = await declared(fake, client)

    assert (parameters["properties"]["value"], parameters["required"]) == (schema, [])
    assert "$" not in json.dumps(parameters)
    assert "nested" not in caplog.text


async def test_a_function_without_parameters_still_has_required(fake, ago, client):
    ago.function(name="ping")(lambda: None)

    assert (await declared(fake, client))["required"] == []


@pytest.mark.parametrize(("annotation", "required"), [(list[Line], ["sku"]), (list[Tree], [])])
async def test_a_nested_model_is_inlined_with_a_warning(fake, ago, client, caplog, annotation, required):
    ago.function(taking(annotation))
    assert "function takes nested objects in value" in caplog.text

    parameters = await declared(fake, client)

    assert parameters["properties"]["value"]["items"]["required"] == required
    assert "$" not in json.dumps(parameters)


@pytest.mark.parametrize(
    ("function", "arguments", "result"),
    [
        (taking(list[int]), {"value": "[1, 2]"}, [1, 2]),
        (taking(list[int] | None), '{"value": "[1]"}', [1]),
        (taking(int, 5), {"value": None}, 5),
        (taking(int, 5), "", 5),
        (taking(int | None, 5), {"value": None}, None),
        (taking(int | None, 5), {"value": "null"}, None),
        (taking(int | None), {}, None),
        (taking(int | Literal["all"]), {"value": "7"}, 7),
        (taking(list[Line]), {"value": ['{"sku": 12, "count": null}']}, [{"sku": "12", "note": None, "count": 1}]),
        (taking(str), {"value": "[1, 2]"}, "[1, 2]"),
        (taking(str | None), {"value": "null"}, "null"),
        (taking(list[int] | str), {"value": "[1]"}, "[1]"),
        (taking(list[str]), {"value": '["[1]"]'}, ["[1]"]),
    ],
)
async def test_arguments_run_as_they_were_meant_and_text_stays_text(fake, ago, client, function, arguments, result):
    ago.function(function)
    fake.script(FunctionCall("host__function", arguments))

    await client.send("Hello")

    assert results_of(fake) == [{"result": result}]


@pytest.mark.parametrize(
    ("annotation", "arguments", "problem"),
    [
        (int, {"value": None}, "value: Field required"),
        (int, {}, "value: Field required"),
        (list[int], {"value": '[1, "x"]'}, "value.1: Input should be a valid integer"),
        (list[int], {"value": "[1,"}, "value: Input should be a valid array"),
        (Annotated[str, Field(max_length=2)], {"value": '"a"'}, "at most 2 characters"),
        (str, {"value": "a", "other": None}, "other: Extra inputs"),
    ],
)
async def test_what_cannot_be_repaired_goes_back_to_the_agent(fake, ago, client, annotation, arguments, problem):
    ago.function(taking(annotation))
    fake.script(FunctionCall("host__function", arguments))

    await client.send("Hello")

    assert problem in results_of(fake)[0]["error"]


async def test_a_typed_result_is_declared_and_read_in_the_same_way(fake, client):
    fake.script(FunctionCall("host__submit_result", {"sku": "a", "count": None}))

    reply = await client.send("Hello", output_type=Line)

    assert reply.output == Line(sku="a", note=None)
    assert fake.requests[0].body["client_functions"][0]["parameters"]["properties"]["note"]["type"] == "string"


async def test_a_return_type_that_exists_only_for_type_checkers_is_no_obstacle(fake, ago, client):
    @ago.function
    def price(speed: "Speed") -> "Decimal":
        return speed

    fake.script(FunctionCall("host__price", {"speed": "fast"}))
    await client.send("Hello")

    assert results_of(fake) == [{"result": "fast"}]


class Statistics(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")
    mean: float


async def test_nan_in_a_result_or_in_context_is_sent_as_null(fake, ago, client):
    ago.function(name="mean")(lambda: [Statistics(mean=math.nan), math.inf])
    ago.context("sales")(lambda identity: Statistics(mean=-math.inf))
    fake.script(FunctionCall("host__mean"))

    await client.send("Hello")

    assert results_of(fake) == [{"result": [{"mean": None}, None]}]
    assert fake.requests[0].body["client_context"]["entries"]["server:sales"]["data"] == {"mean": None}


async def test_a_default_with_no_json_form_is_left_out_of_the_schema(fake, ago, client):
    ago.function(taking(float, math.inf))

    assert (await declared(fake, client))["properties"]["value"] == {"type": "number"}


def models_that_all_refer_to_each_other(count):
    names = [f"Model{number}" for number in range(count)]
    links = {name.lower(): (f"{name} | None", None) for name in names}
    models = {name: create_model(name, **{f"own_{name}": (int, ...)}, **links) for name in names}
    for model in models.values():
        model.model_rebuild(_types_namespace=models)
    return models["Model0"]


def models_that_each_hold_the_next_twice(count):
    model = int
    for number in range(count):
        model = create_model(f"Model{number}", **{f"own_Model{number}": (int, ...)}, a=(model, ...), b=(model, ...))
    return model


@pytest.mark.parametrize("make", [models_that_all_refer_to_each_other, models_that_each_hold_the_next_twice])
async def test_a_schema_grows_with_its_models_and_still_has_every_one_of_them(fake, ago, client, make):
    model = make(12)
    ago.function(taking(model))

    text = json.dumps(await declared(fake, client))

    assert len(text) < 8_000 + 4 * len(json.dumps(model.model_json_schema()))
    assert [number for number in range(12) if f'"own_Model{number}"' not in text] == []


async def test_a_model_that_is_used_many_times_is_written_out_each_time(fake, ago, client):
    ago.function(taking(create_model("Lines", **{f"line{number}": (Line, ...) for number in range(20)})))

    lines = (await declared(fake, client))["properties"]["value"]["properties"]

    assert [list(line["properties"]) for line in lines.values()] == [["sku", "note", "count"]] * 20
