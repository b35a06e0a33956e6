import subprocess
from pathlib import Path
from typing import Annotated, Literal

import pytest
from fastapi import Header, Request
from pydantic import Field

import ago_asgi
import ago_asgi.messages
from ago_asgi import Ago, Call, ConfigurationError, Identity
from ago_asgi.testing import FunctionCall
from tests.turns.support import results_of


async def test_the_schema_comes_from_the_signature_and_the_docstring(fake, ago, client):
    @ago.function
    def search(
        query: str,
        call: Call,
        schema: Literal["new", "used"] = "new",
        *,
        limit: Annotated[int, Field(le=9, description="How many")] = 3,
        _page: int = Field(1, ge=1),
    ):
        """Search the catalogue.

        Args:
            query: Words to look for.
        """
        return [query, schema, limit, _page]

    fake.script(FunctionCall("host__search", {"query": "hat", "schema": "used"}))
    await client.send("Hats?")

    (declared,) = fake.requests[0].body["client_functions"]
    assert declared["description"].startswith("Search the catalogue.")
    assert declared["parameters"] == {
        "type": "object",
        "additionalProperties": False,
        "required": ["query"],
        "properties": {
            "query": {"type": "string", "description": "Words to look for."},
            "schema": {"type": "string", "enum": ["new", "used"], "default": "new"},
            "limit": {"type": "integer", "maximum": 9, "default": 3, "description": "How many"},
            "_page": {"type": "integer", "minimum": 1, "default": 1},
        },
    }
    assert results_of(fake) == [{"result": ["hat", "used", 3, 1]}]


def header(token: Annotated[str, Header()]): ...
def takes_request(request: Request): ...
def takes_identity(who: Identity | None = None): ...
def unannotated(call): ...
def variadic(**options: str): ...
def opaque(thing: Ago): ...
def misspelt(thing: "Unknown"): ...  # noqa: F821
def plain(number: int): ...
def yields():
    yield


@pytest.mark.parametrize(
    ("function", "options", "named"),
    [
        *((f, {}, "the model chooses") for f in (header, takes_request, takes_identity)),
        (unannotated, {}, "annotation"),
        (variadic, {}, "by name"),
        (opaque, {}, "no JSON form"),
        (misspelt, {}, "Unknown"),
        (yields, {}, "not yield"),
        (lambda: 1, {}, "Pass a name"),
        ("find_order", {}, "name="),
        (plain, {"name": "submit_result"}, "taken"),
        (plain, {"confirm": "Cancel {order}?"}, "not one of its arguments"),
        (plain, {"confirm": "Cancel {number?"}, "format string"),
        (plain, {"confirm": ""}, "question"),
        (plain, {"confirm": lambda order: "Sure?"}, "not one of its arguments"),
        (plain, {"display": "loud"}, "one of"),
        (plain, {"available": True}, "identity"),
        (plain, {"max_result_bytes": 0}, "whole number"),
        (plain, {"confim": True}, "no option confim"),
    ],
)
def test_a_function_that_could_not_work_safely_is_refused_even_while_chat_is_disabled(function, options, named):
    with pytest.raises(ConfigurationError, match=named):
        Ago(enabled=False).function(function, **options)


def test_names_are_unique_and_hooks_must_take_their_arguments():
    ago = Ago(enabled=False)
    ago.function(plain)
    ago.context("account")(lambda identity: None)
    for mistake in (
        lambda: ago.function(plain),
        lambda: ago.context(" account ")(lambda identity: None),
        lambda: ago.context(plain),
        lambda: ago.context("other")(lambda: None),
        lambda: ago.on_reply(lambda reply: None),
        lambda: ago.on_call(lambda record: None),
    ):
        with pytest.raises(ConfigurationError):
            mistake()


async def test_a_decorated_function_stays_callable():
    @Ago(enabled=False).function(confirm=True)
    async def whoami(call: Call):
        await call.progress("Looking")
        return call.identity.id

    assert await whoami(Call(Identity(42))) == 42


def test_a_type_checker_sees_through_the_decorators_and_the_output_type(tmp_path):
    program = tmp_path / "host.py"
    program.write_text("""
from typing import assert_type
from ago_asgi import Ago, Identity, Reply

ago = Ago()

@ago.function
def bare(number: int) -> str: return ""

@ago.function(confirm=True)
async def with_options(number: int) -> float: return 0

@ago.on_reply
def record(identity: Identity, reply: Reply) -> None: ...

async def main() -> None:
    assert_type(bare(1), str)
    assert_type(await with_options(1), float)
    assert_type((await ago.client(Identity(1)).send("", output_type=list[int])).output, list[int])
    assert_type((await ago.client(Identity(1)).send("")).output, None)
""")

    # The linters' own mypy, whose cache is warm.
    mypy = Path(__file__).parents[2] / ".venv/bin/mypy"
    checked = subprocess.run([mypy, "--strict", program], capture_output=True, text=True)

    assert checked.returncode == 0, checked.stdout


def test_the_exported_names_are_the_promised_ones():
    root = """Action Ago AgoError Approval Ask Button Call CallRecord Card Client ConfigurationError CutReply Display
        EmptyReply FailedReply Failure FunctionError Identity InvalidOutput Limits Link Question Refusal Refused Reply
        ReplyError Tenant Timeouts from_session"""
    messages = """Conversation Event File Finished Message NewFile NewMessage Part Reasoning Reply Source Started
        Text TextDelta TextReplaced ToolCall"""
    methods = "aclose client context forget function include_routes install on_call on_message on_reply widget wrap"

    assert ago_asgi.__all__ == root.split()
    assert ago_asgi.messages.__all__ == messages.split()
    assert [name for name in dir(Ago) if not name.startswith("_")] == methods.split()
