"""`ago-asgi dev` runs an unchanged site against the stand-in."""

import json
import socket
import subprocess

import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from tests.ops.command import COMMAND, environment
from tests.support.dev import dev
from tests.support.recipes import printed
from tests.support.servers import serve
from tests.support.visitor import API, Visitor, text_of

SHOP = '''
import os
from typing import Annotated

from fastapi import FastAPI, Request

from ago_asgi import Ago, Ask, Button, Call, Card, Identity

site = FastAPI()
ago = Ago(
    base_url="https://acme.invalid",
    secret=os.environ["AGO_SECRET"],
    identify=lambda request: Identity(request.headers["x-name"]) if "x-name" in request.headers else None,
    allow_anonymous=True,
)
ago.context("account")(lambda identity: {"plan": "gold"})

@ago.function(for_agent=False)
def cancel(number: int): ...

def order_card(number: int):
    return Card(f"Order {number}", buttons=[Button("Cancel", cancel, number=number)])

@ago.function(card=order_card)
def find_order(number: int, call: Call):
    """Find an order."""
    return {"owner": call.identity.id}

@ago.function
def unlock(pin: Annotated[str, Ask("Your PIN?")]):
    return len(pin)

@site.get("/whoami")
def who_am_i(request: Request):
    return {"name": request.headers["x-name"]}

@ago.function
@site.get("/export")
def export(): ...

ago.include_routes(site, who_am_i)
wrapped = ago.wrap(site)

async def app(scope, receive, send):
    await wrapped(scope, receive, send)
'''


@pytest.fixture(scope="module")
def model():
    """A scripted server in a model's place. It makes two calls when asked to, and otherwise says what it heard."""
    bodies = []

    async def complete(request):
        bodies.append(await request.json())
        last = bodies[-1]["messages"][-1]["content"]
        message = {"role": "assistant", "content": f"Heard {last}"}
        if last == "Find both":
            functions = [
                {"name": "host__find_order", "arguments": '{"number": 7}'},
                {"name": "host__made_up", "arguments": ""},
            ]
            calls = [{"id": each["name"], "type": "function", "function": each} for each in functions]
            message = {"role": "assistant", "content": None, "tool_calls": calls}
        return JSONResponse({"choices": [{"message": message}]})

    with serve(Starlette(routes=[Route("/v1/chat/completions", complete, methods=["POST"])])) as address:
        yield f"{address}/v1", bodies


@pytest.fixture(scope="module")
def shop(tmp_path_factory, model):
    folder = tmp_path_factory.mktemp("shop")
    (folder / "shop.py").write_text(SHOP)
    (folder / "agent.py").write_text(printed("guide/developing.md", "agent.py"))
    variables = {"MODEL_URL": model[0], "MODEL": "scripted", "AGO_ENABLED": "false", "AGO_REDIS_URL": "nonsense"}
    with dev(folder, "shop:app", "--respond", "agent:respond", **variables) as running:
        yield running


@pytest.fixture
def customer(shop, request):
    with Visitor(shop.address) as visitor:
        # Each has a rate limit of their own.
        visitor.headers["x-name"] = request.node.originalname[5:20]
        yield visitor


def conversation_of(frames):
    return next(frame.data["thread"]["id"] for frame in frames if "thread" in frame.data)


def test_a_slash_lists_what_this_visitor_is_offered_and_why_not_the_rest(shop, customer):
    listing = text_of(customer.ask(" / "))
    del customer.headers["x-name"]

    assert '`/find_order {"number": 1}` Find an order.' in listing
    assert "`cancel`: it is for card buttons only" in listing
    assert "`export`: it is an endpoint of your app" in listing
    assert text_of(customer.ask("/")).startswith("No function is on offer")
    assert text_of(customer.ask("/find_order")).endswith("not on offer to this visitor: it is for signed-in visitors.")
    assert "This is not AGO." in shop.terminal


def test_a_call_takes_the_real_path_and_the_terminal_shows_it(shop, customer):
    name = customer.headers["x-name"]
    frames = customer.ask("/Find_Order  {“number”: 7}")

    assert f'"owner": "{name}"' in text_of(frames)
    (drawn,) = [frame.data for frame in frames if frame.data.get("cards")]
    press = {"reference": drawn["reference"], "button": drawn["cards"][0]["buttons"][0]["id"], "answers": []}
    assert customer.post("/ago/cards/press?once=a-key", json=press).json()["outcome"] == "done"
    shop.shows(f"""Visitor {name} pressed a card's button\n  call      cancel {{"number": 7}}\n  done""")
    assert f'"name": "{name}"' in text_of(customer.ask("/who_am_i"))
    shop.shows(
        f"Visitor {name}: /Find_Order  {{“number”: 7}}\n"
        '  context   server:account {"plan": "gold"}\n'
        "  offered   find_order, unlock, who_am_i\n"
        "  withheld  cancel: it is for card buttons only\n"
        "  withheld  export: it is an endpoint of your app, so offer it with ago.include_routes\n"
        '  call      find_order {"number": 7}\n'
        f'  done      {{"owner": "{name}"}}'
    )


def test_wrong_arguments_are_explained(shop, customer):
    assert "must be a JSON object" in text_of(customer.ask("/find_order 7\x1b[2J"))
    assert '"error"' in text_of(customer.ask('/find_order {"number": "seven"}'))

    shop.shows('  call      find_order {"number": "seven"}\n  invalid ')
    assert "\x1b" not in shop.terminal


def test_the_terminal_never_shows_an_answer(shop, customer):
    with customer.asking("/unlock") as frames:
        question = next(frame.data for frame in frames if frame.data.get("type") == "form")
        customer.post(f"{API}/tool-calls/{question['id']}/submit", json={"formData": {"pin": "open-sesame"}})
        assert '"result": 11' in text_of(frames)

    shop.shows("""call      unlock {"pin": "(the visitor's answer)"}""")
    assert "sesame" not in shop.terminal


def test_the_recipe_lets_a_model_play_the_agent(customer, model):
    first = customer.ask("Hello")
    second = customer.ask("Find both", conversation_id=conversation_of(first))

    assert text_of(first) == "Heard Hello"
    assert "There is no such function." in text_of(second)
    system, *said, asked, found, _ = (body := model[1][-1])["messages"]
    assert '"plan": "gold"' in system["content"]
    assert [tuple(each.values()) for each in said] == [
        ("user", "Hello"),
        ("assistant", "Heard Hello"),
        ("user", "Find both"),
    ]
    assert found["tool_call_id"] == asked["tool_calls"][0]["id"]
    assert json.loads(found["content"])["result"] == {"owner": customer.headers["x-name"]}
    assert body["tools"][0]["function"]["parameters"]["required"] == ["number"]


def test_a_conversation_goes_on_after_a_broken_edit_and_a_good_one(shop, customer):
    conversation = conversation_of(customer.ask("/"))

    shop.edit("shop.py", f"{SHOP}\nnot python!", then="Waiting for the next change.")
    shop.edit("shop.py", SHOP.replace("Find an order.", "Look an order up."))

    assert "SyntaxError" in shop.terminal
    assert "Look an order up." in text_of(customer.ask("/", conversation_id=conversation))
    assert len(customer.get(f"{API}/conversations/{conversation}").json()["messages"]) == 4


def refusal_of(folder, *arguments):
    command = [COMMAND[0], "dev", *arguments]
    result = subprocess.run(command, cwd=folder, env=environment(), capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout) == (2, "")
    assert "Traceback" not in result.stderr
    return result.stderr


def test_a_site_with_no_ago_ends_the_command(tmp_path):
    (tmp_path / "shop.py").write_text("def create_app(): return lambda scope, receive, send: None")

    assert "made no Ago" in refusal_of(tmp_path, "shop:create_app", "--port", "0")


def test_a_port_that_is_taken_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another with --port" in refusal_of(tmp_path, "shop:app", "--port", str(taken.getsockname()[1]))
