"""The forms that types and choices give, what they accept, and the step that a press takes."""

import json
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from types import SimpleNamespace
from typing import Annotated, Literal

import pytest
from fastapi import FastAPI
from pydantic import AfterValidator, BaseModel, Field, SecretStr

from ago_asgi import Ask, Call, ConfigurationError, Identity, Question
from ago_asgi.errors import InvalidAnswer
from ago_asgi.functions.definition import define
from ago_asgi.functions.questions import Answer
from ago_asgi.functions.runner import Result, next_step
from ago_asgi.testing import FunctionCall
from tests.turns.support import results_of

BIG = 2**60 + 1


class Size(Enum):
    SMALL = "S"


@dataclass
class Line:
    text: str
    count: int = 1


class Login(BaseModel):
    user: str = Field(validation_alias="userName")
    password: SecretStr = "factory-setting"


class Claim(BaseModel):
    """A note for developers."""

    lines: list[Line]
    login: Login | None = None
    due: date | int = 0


async def step(function, answers=(), **arguments):
    result = Result(function.name, arguments)
    return await next_step(function, result, Call(Identity("alice")), answers, uploads=None, timeout=5)


async def form_for(kind, **question):
    """The schema that asks for this type, and a function from `formData` to the parameter's value."""

    def asking(value: Annotated[kind, Ask(lambda: Question("Which?", **question))]): ...

    asked = await step(define(asking, {}))
    return json.loads(json.dumps(asked.frame("id")["form_schema"])), lambda form_data: asked.read(form_data)["value"]


def refusal(read, form_data):
    with pytest.raises(InvalidAnswer) as refused:
        read(form_data)
    return refused.value.fields


async def test_a_model_gives_its_fields_and_a_refusal_names_each_by_its_path():
    schema, read = await form_for(Claim)

    assert ([*schema["properties"]], schema["required"]) == (["lines", "login", "due"], ["lines"])
    assert "A note for developers" not in str(schema)
    assert read({"lines": [{"text": "Cup"}], "due": "2030-01-02"}) == Claim(lines=[Line("Cup")], due=date(2030, 1, 2))
    wrong = {"lines": [{"text": "Cup"}, {"count": "x"}], "login": {}, "due": "soon"}
    assert [*refusal(read, wrong)] == ["lines.1.text", "lines.1.count", "login.userName", "due"]
    assert [*refusal(read, {"lines": [{"text": "\ud800"}]})] == [*refusal(read, None)] == [""]


@pytest.mark.parametrize(
    ("kind", "sent", "value", "wrong"),
    [
        (Annotated[int, Field(gt=0)], "3", 3, 0),
        (float, 1.5, 1.5, "NaN"),
        (Literal["a", "b"], "b", "b", "c"),
        (Size, "S", Size.SMALL, "SMALL"),
        (Line | None, None, None, 5),
        (Annotated[str, AfterValidator(lambda text: text.split("-")[1])], "a-b", "b", "no dash"),
    ],
)
async def test_any_other_type_is_one_field(kind, sent, value, wrong):
    schema, read = await form_for(kind)

    assert ([*schema["properties"]], read({"value": sent})) == (["value"], value)
    assert len(refusal(read, {"value": wrong})) == 1


@pytest.mark.parametrize(
    ("kind", "value"),
    [(int, 1), (int, BIG), (float, 2.0), (Decimal, Decimal("1.50")), (date, date(2030, 1, 2)), (Line, Line("Cup"))],
)
async def test_a_choice_comes_back_from_a_browser_as_it_was_and_nothing_else_does(kind, value):
    schema, read = await form_for(kind, choices={"<b>": value}.values(), initial=value)
    field = schema["properties"]["value"]
    # JavaScript has only floats.
    sent = json.loads(json.dumps(field["oneOf"][0]["const"]), parse_int=float)

    assert (read({"value": sent}), field["default"]) == (value, sent)
    for other in (True, 3, BIG - 1, "2030-01-03", [sent], {}, ["\ud800"], None):
        assert [*refusal(read, {"value": other})] == ["value"]


@pytest.mark.parametrize(
    ("kind", "default", "is_taken"),
    [
        (str, "2B", True),
        (str | None, None, True),
        (list[str], [], True),
        (list[str], ["2B"], True),
        (str, "1A", False),
        (str, Field("1A"), False),
        (str, Field(default_factory=lambda: "1A"), False),
        (list[str], ["1A", "2B"], False),
    ],
)
async def test_an_empty_answer_gives_the_default_only_if_that_is_among_the_choices(kind, default, is_taken):
    def asking(seat: Annotated[kind, Ask(lambda: Question("Which?", choices=["2B", "3C"]))] = default): ...

    asked = await step(define(asking, {}))
    schema = asked.frame("id")["form_schema"]

    if is_taken:
        assert (asked.read({}), schema["required"]) == ({"seat": default}, [])
    else:
        assert refusal(asked.read, {}) == {"seat": "Choose from the options given."}
        assert (schema["required"], "1A" in str(schema)) == (["seat"], False)


async def test_a_list_takes_several_choices_each_once():
    schema, read = await form_for(list[str], choices={"a": "Apple", "b": "Banana"})

    assert schema["properties"]["value"]["items"]["oneOf"][1] == {"const": "b", "title": "Banana"}
    assert read({"value": ["b", "a"]}) == ["b", "a"]
    assert all(refusal(read, {"value": wrong}) for wrong in (["a", "c"], ["a", "a"], "a"))


@pytest.mark.parametrize(
    "login",
    [
        Login(userName="al", password="hunter2"),
        {"userName": "al", "password": "hunter2", "hash": "hunter2"},
        SimpleNamespace(userName="al", password="hunter2", hash="hunter2"),
    ],
)
async def test_initial_fills_the_form_without_secrets_or_fields_that_it_lacks(login):
    schema, _ = await form_for(Claim, initial={"login": login, "lines": [Line("Cup")], "cost": "hunter2"})

    assert schema["properties"]["login"]["default"] == {"userName": "al"}
    assert schema["properties"]["lines"]["default"] == [{"text": "Cup", "count": 1}]
    assert not any(secret in str(schema) for secret in ("hunter2", "factory-setting", "***"))


async def test_a_step_takes_the_answers_so_far_and_asks_again_what_has_changed():
    shop = SimpleNamespace(price=10, drawn=0)

    def how_many(number: int):
        shop.drawn += 1
        return Question(f"How many of order {number}, at {shop.price}?", initial=shop.drawn)

    def refund(number: int, count: Annotated[int, Ask(how_many)]): ...

    function = define(refund, {"confirm": "Refund {count}?"})
    answers = [Answer((await step(function, number=7)).digest, {"count": 2})]
    confirm = await step(function, answers, number=7)
    answers.append(Answer(confirm.digest))

    assert (confirm.text, await step(function, answers, number=7)) == ("Refund 2?", {"number": 7, "count": 2})
    assert await step(function, [*answers, Answer(confirm.digest, declined=True)], number=7) is None
    shop.price = 15
    changed = await step(function, answers, number=7)
    assert changed.text == "How many of order 7, at 15?"
    assert (await step(function, [*answers, Answer(changed.digest, {"count": 2})], number=7)).text == "Refund 2?"


async def test_the_model_neither_sees_nor_sets_what_is_asked_and_the_python_client_answers(ago, client, fake, caplog):
    got = []

    @ago.function
    def sign_in(site: str, login: Annotated[Login, Ask("Your login at {site}?")]):
        got.append(login.password.get_secret_value())

    @ago.function
    def pick(seat: Annotated[str, Ask(lambda: Question("Which?", choices=[]))]): ...

    login = Login(userName="al", password="hunter2")
    for name, arguments, answer in [
        ("sign_in", {"site": "a", "login": {"userName": "x"}}, lambda question: login),
        ("sign_in", {"site": "a"}, lambda question: login if question == Question("Your login at a?") else None),
        ("sign_in", {"site": "a"}, None),
        ("sign_in", {"site": "a"}, lambda question: {"password": "hunter2"}),
        ("pick", {}, lambda question: "1A"),
    ]:
        fake.script(FunctionCall(f"host__{name}", arguments), "Done.")
        await client.send("Go", answer=answer)

    forged, answered, declined, refused, empty = results_of(fake)
    assert [*fake.requests[0].body["client_functions"][0]["parameters"]["properties"]] == ["site"]
    assert ("Invalid arguments" in forged["error"], answered, got) == (True, {"result": None}, ["hunter2"])
    assert (declined["result"]["reason"], refused) == ("user_rejected", {"error": "The call failed."})
    assert "nothing for the user to choose" in empty["error"]
    assert ("login.userName" in caplog.text, "hunter2" in caplog.text) == (True, False)


class Nested(BaseModel):
    pin: Annotated[str, Ask("PIN?")]


def as_default(pin: str = Ask("PIN?")): ...
def inside_a_union(pin: Annotated[str, Ask("PIN?")] | None): ...
def inside_a_model(card: Nested): ...
def not_called(pin: Annotated[str, Ask]): ...
def without_text(pin: Annotated[str, Ask(" ")]): ...
def too_early(first: Annotated[str, Ask("{second}?")], second: Annotated[str, Ask("Second?")]): ...
def no_form(pin: Annotated[SimpleNamespace, Ask("PIN?")]): ...


@pytest.mark.parametrize(
    ("function", "told"),
    [
        *((function, "around the whole type") for function in (as_default, inside_a_union, not_called, without_text)),
        (inside_a_model, "whole parameter"),
        (too_early, "names {second}"),
        (no_form, "No form can ask for pin"),
    ],
)
async def test_a_misplaced_ask_is_refused_at_start_up(ago, function, told):
    with pytest.raises(ConfigurationError, match=told):
        ago.function(function)


async def test_an_ask_in_a_route_is_refused_and_not_left_to_the_model(ago):
    app = FastAPI()

    @app.post("/unlock")
    def unlock(pin: Annotated[str, Ask("PIN?")]): ...

    with pytest.raises(ConfigurationError, match="whole parameter"):
        ago.include_routes(app, unlock)
