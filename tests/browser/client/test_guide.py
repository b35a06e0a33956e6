"""The examples of docs/guide/page-api.md run as they are printed, and the docs agree with the client and the vendor."""

import re
from pathlib import Path

from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from ago_asgi.testing import FunctionCall, Pause
from tests.support.recipes import code_blocks

from .test_api import HELPERS, METHODS

ROOT = Path(__file__).parents[3]
REFERENCE = (ROOT / "docs/reference/page-api.md").read_text()
TYPINGS = (ROOT / "node_modules/ago-sdk-1.9.0/dist/index.d.ts").read_text()
SOURCE = "".join(path.read_text() for path in (ROOT / "static/src").rglob("*.js"))
EMITTED = set(re.findall(r'emit\(\s*"([\w:-]+)"', SOURCE))
NUDGE_REPORTS = {f"nudge:{name}" for name in ("shown", "dismissed", "accepted", "converted")}
EVENTS = EMITTED | NUDGE_REPORTS
TYPED_EVENTS = set(re.findall(r'"([\w:-]+)":', (ROOT / "static/src/api/events.js").read_text()))

# What the examples take from the page around them.
SURROUNDINGS = """
    Object.assign(window, {
        output: document.body, rows: [], loading: false, filter: { value: "all" }, toasts: [],
        showOrders: (status) => { filter.value = status; rows = [`a ${status} order`]; },
        cart: { add: (sku) => `added ${sku}` },
        toaster: { show: (message) => void toasts.push(message) },
        auth: { token: async () => "t" },
    });
"""


def first_column(heading):
    table = re.search(rf"^#+ {heading}\n(.*?)(?=^#+ |\Z)", REFERENCE, re.S | re.M)[1]
    return {name for cell in re.findall(r"^\|(.+?)\|", table, re.M) for name in re.findall(r"`(.+?)`", cell)}


def declared(start, name):
    return set(re.findall(rf"^    {name}", re.search(rf"{start} .*?^}}", TYPINGS, re.S | re.M)[0], re.M))


def test_the_reference_names_every_method_event_and_helper():
    assert [name for name in METHODS.split() if not re.search(rf"[`.]{name}[`(]", REFERENCE)] == []
    assert first_column("Events") == EVENTS == TYPED_EVENTS
    assert first_column("Helpers") == set(HELPERS.split()) - {"withHandler"}


def test_the_reference_names_every_storage_key():
    keys = {*re.findall(r'"(ago:v1:[\w-]+)"', SOURCE)}
    keys |= {f"ago:v1:{name}" for name in re.findall(r'ledger\("\w+", "(\w+)"\)', SOURCE)}

    assert set(re.findall(r"`(ago:v1:[\w-]+)`", REFERENCE)) == keys


def test_of_the_vendors_methods_and_events_only_the_documented_ones_are_missing():
    methods = declared("declare class AgoClient", r"(\w+)[(<]") - {"constructor"}
    events = declared("interface AgoClientEvents", r'"(.+?)"')

    assert methods - set(METHODS.split()) == {"destroy"}
    assert events - EVENTS == set()


def test_every_example_runs(open_tab, fake):
    examples, quotes = [*code_blocks("guide/page-api.md", "js"), *code_blocks("guide/forms.md", "js")], []

    async def example(request):
        return Response(examples[request.path_params["index"]], media_type="text/javascript")

    async def quote(request):
        quotes.append(await request.json())
        return JSONResponse({})

    tab = open_tab(SURROUNDINGS, routes=[Route("/{index:int}.js", example), Route("/quotes", quote, methods=["POST"])])
    for index in range(len(examples)):
        tab("async (path) => { await import(path); }", f"/{index}.js")
    assert tab("output.textContent").endswith("You said: Hello")

    calls = {
        "addToCart": {"sku": "mug"},
        "setPageState": {"status": "late"},
        "update_quote": {"seats": 2},
        "showToast": {"message": "Hi"},
    }
    fake.script(Pause(*(FunctionCall(*call) for call in calls.items())), "Done")
    tab("ago.on('function:awaiting-approval', ({ invocationId }) => ago.approveFunction(invocationId))")
    with tab.page.expect_request("**/continue?*") as continued:
        assert tab("ago.sendMessage('Go')")["content"] == "Done"

    results = [event["result"] for event in tab.events("function:result")]
    assert "added mug" in results
    assert {
        "success": True,
        "applied": ["status"],
        "unchanged": [],
        "rejected": None,
        "data": ["a late order"],
    } in results
    assert (quotes, tab("toasts")) == ([{"seats": 2}], ["Hi"])
    assert continued.value.headers["authorization"] == "Bearer t"
