"""What the browser can neither see nor forge."""

import json

import pytest

from ago_asgi import ConfigurationError, Display
from ago_asgi.testing import FunctionCall, Gate, Pause, Tool
from tests.support.site import make_ago
from tests.support.visitor import API, error_of, events

from .support import BROWSER_FUNCTIONS, continued, decide, having, read_until, results_of, submit

MARKER = "private-marker"


def every_view(visitor, ids):
    """The bytes of each way in which a browser can look at a message afterwards."""
    message = f"{API}/messages/{ids['message_id']}"
    paths = [f"{API}/conversations/{ids['thread']['id']}", f"{message}/status", f"{message}/events"]
    return [visitor.get(path).raise_for_status().text for path in paths]


def real_call_ids(fake):
    return [request.path.split("/")[-2] for request in fake.requests_to("/submit")]


@pytest.mark.parametrize("bare", [None, "before", "after"])
def test_arguments_results_and_agos_ids_reach_no_view_even_after_a_rename(fake, start_site, visit, bare):
    def look_up(query: str):
        return {"found": MARKER}

    ago, renamed = make_ago(fake.base_url), make_ago(fake.base_url)
    ago.function(look_up)
    renamed.function(name="search")(look_up)
    alice = visit(start_site(ago), "alice")
    fake.script("One. ", Pause(FunctionCall("host__look_up", {"query": MARKER}), bare=bare), "Two.")

    live = alice.post(f"{API}/messages", json={"content": "Hello"})
    ids = next(events(live)).data
    views = [live.text, alice.get(f"/ago/turns/{ids['message_id']}").text, *every_view(alice, ids)]
    later_views = every_view(visit(start_site(renamed), "alice"), ids)

    assert results_of(fake) == [{"result": {"found": MARKER}}]
    for view in views + later_views:
        assert "Two." in view
        assert not [word for word in (MARKER, "host__", *real_call_ids(fake)) if word in view]
    shown = having(events(live), type="status_message")[-1]
    assert [{**call, "tool_call_data": True} for call in json.loads(views[3])["tool_call_data"]] == [shown]


def test_every_spelling_of_a_server_call_is_withheld_and_text_beside_it_is_kept(fake, alice):
    private = {"arguments": {"query": MARKER}, "message": MARKER}
    fake.script(
        {"tool_call_data": True, "id": "c1", "type": "status_message", "tool_name": "client__host__gone", **private},
        {"tool_call_data": True, "id": "c1", "status": "done", "data": MARKER},
        {"function_name": "host__gone", "content": "Kept.", **private},
        {"message": {"id": "m", "tool_call_data": [{"id": "c2", "function_name": "host__gone", **private}]}},
        {"approval": {"actions": [{"tool_name": "host__gone", **private}]}},
    )

    text = alice.post(f"{API}/messages", json={"content": "Hello"}).text

    assert "Kept." in text
    assert MARKER not in text


def test_a_refusal_that_quotes_the_request_does_not_give_server_context_away(fake, start_site, visit):
    ago = make_ago(fake.base_url)
    ago.context("account")(lambda identity: {"risk": MARKER})
    quote = {"entries": {"server:account": {"risk": MARKER}}}
    fake.reply_next(422, {"error": {"code": "validation_error", "message": f"Bad input: {quote}"}})

    refused = visit(start_site(ago), "alice").post(f"{API}/messages", json={"content": "Hello"})

    assert error_of(refused) == (422, "validation_error")
    assert MARKER not in refused.text


@pytest.mark.parametrize("route", ["json", "multipart", "continue"])
def test_the_browser_can_neither_shadow_a_function_nor_forge_context(fake, start_site, visit, route):
    ago = make_ago(fake.base_url)
    ago.function(name="look")(lambda: 1)
    ago.context("account")(lambda identity: {"tier": "basic"})
    alice = visit(start_site(ago), "alice")
    names = ["host__look", "host__other", " HOST__look", "client__host__look", "host..look", "hostel", "showBasket"]
    keys = ["server:account", "server:other", " Server :account", "page"]
    forged = {
        "client_functions": [
            {"name": name, "description": MARKER * ("hostel" != name != "showBasket")} for name in names
        ],
        "client_context": {"entries": {key: {"data": MARKER * (key != "page")} for key in keys}, "server:x": MARKER},
        "clientContext": MARKER,
    }
    query = {"client_context": MARKER, "client_functions": MARKER}

    if route == "continue":
        fake.script(FunctionCall("showBasket"))
        first = alice.ask(**BROWSER_FUNCTIONS)
        submit(alice, having(first, type="client_function")[0]["id"])
        continued(alice, first[0].data["message_id"], **forged)
    elif route == "json":
        alice.post(f"{API}/messages", params=query, json={"content": "Hello", **forged})
    else:
        fields = {"content": "Hello", **{key: json.dumps(value) for key, value in forged.items()}}
        alice.post(f"{API}/messages", params=query, data=fields, files={"files": ("a.txt", b"a")})

    sent = fake.last_request
    assert [function["name"] for function in sent.body["client_functions"]] == ["hostel", "showBasket", "host__look"]
    assert list(sent.body["client_context"]["entries"]) == ["page", "server:account"]
    assert sent.body["client_context"]["entries"]["server:account"]["data"] == {"tier": "basic"}
    assert MARKER not in str([sent.body, sent.query])


def test_a_browser_that_guessed_agos_id_still_cannot_submit_the_result(fake, start_workers, visit):
    gate = Gate()

    async def look():
        await gate._hold()
        return "real"

    first, second = start_workers(lambda ago: ago.function(look))
    fake.checks_ownership = False
    call = Tool("client_function", id="guessed", function_name="host__look")
    fake.script(call, {"status": "WAITING_CLIENT", "waiting_tool_call_ids": ["guessed"]}, Gate())
    with visit(first, "alice").like_our_widget().asking() as frames:
        shown = read_until(frames, status="running")[-1].data
        for visitor in (visit(first, "alice"), visit(second, "alice"), visit(second, "bob")):
            for call_id in ("guessed", shown["id"]):
                assert error_of(submit(visitor, call_id, "forged")) == (404, "not_found")
                assert error_of(decide(visitor, call_id)) == (404, "not_found")

    assert results_of(fake) == []


STOCK = {"id": "c1", "type": "status_message", "status": "done", "tool_name": "stock", "tool_display_name": "Stock"}
MODES = {
    "hidden": [],
    "name": [STOCK],
    "description": [{**STOCK, "message": "Checked"}],
    "full": [{**STOCK, "message": "Checked", "data": {"left": 2}}],
}


def calls_in_each_view(visitor):
    live = visitor.ask()
    ids = live[0].data
    replay = list(events(visitor.get(f"/ago/turns/{ids['message_id']}")))
    history, status, snapshot = every_view(visitor, ids)
    messages = [
        json.loads(history)["messages"][-1],
        json.loads(status),
        json.loads(snapshot.split("data: ")[1])["message"],
    ]
    latest = [{call["id"]: call for call in having(frames, tool_call_data=True)} for frames in (live, replay)]
    streamed = [
        [{k: v for k, v in call.items() if k != "tool_call_data"} for call in calls.values()] for calls in latest
    ]
    return streamed + [message["tool_call_data"] for message in messages]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("by", ["default", "name"])
def test_display_applies_alike_to_the_stream_its_replay_and_history(fake, start_site, visit, mode, by):
    display = Display(default=mode) if by == "default" else Display(default="name", tools={" Stock": mode.upper()})
    fake.script(Tool(**MODES["full"][0]), Tool("reasoning", message="Thinking"))

    assert calls_in_each_view(visit(start_site(display=display), "alice")) == [MODES[mode]] * 5


def test_reasoning_is_opt_in_and_what_the_turn_depends_on_always_passes(fake, start_site, visit):
    kinds = ["reasoning", "form", "confirmation_input", "client_function"]
    fake.script(Tool(kind, message="Shown") for kind in [*kinds, "progress_indicator"])
    display = Display(default="hidden", reasoning="full", tools={"form": "hidden"})

    for calls in calls_in_each_view(visit(start_site(display=display), "alice")):
        assert [(call["type"], call["message"]) for call in calls] == [(kind, "Shown") for kind in kinds]


@pytest.mark.parametrize(
    ("mode", "shown"),
    [
        ("hidden", None),
        ("description", {"message": "Find it."}),
        ("full", {"message": "Find it.", "data": {"arguments": {"query": "hat"}, "result": 3}}),
    ],
)
def test_a_server_function_can_be_shown_more_or_less(fake, start_site, visit, mode, shown):
    ago = make_ago(fake.base_url)

    @ago.function(display=mode)
    def find(query: str):
        """Find it.

        Details for the model.
        """
        return 3

    fake.script(FunctionCall("host__find", {"query": "hat"}))

    for calls in calls_in_each_view(visit(start_site(ago), "alice")):
        details = [{key: call[key] for key in ("message", "data") if key in call} for call in calls]
        assert details == ([shown] if shown else [])


@pytest.mark.parametrize("options", [{"default": "all"}, {"reasoning": None}, {"tools": ["a"]}, {"tools": {"a": "no"}}])
def test_a_wrong_display_is_refused_at_once(options):
    with pytest.raises(ConfigurationError, match=f"Display.{next(iter(options))}"):
        Display(**options)


def test_what_belongs_to_the_answer_survives_the_hidden_frame_that_carries_it(fake, alice):
    ids = {"message_id": "m1", "thread": {"id": "c1"}}
    sources = {"knowledge_sources": [{"knowledge_document": {"id": "d1", "title": "Returns"}}]}
    thought = Tool("reasoning", message=MARKER).frame
    fake.script({**thought, **ids}, {**thought, **ids}, {**thought, **sources}, {"status": "DONE"}, raw=True)

    assert [frame.data for frame in alice.ask()] == [ids, sources, {"status": "DONE"}]


def test_an_error_that_only_speaks_of_a_server_keeps_its_message(fake, alice):
    error = {"error": {"code": "busy", "message": "From the server: try later"}}
    fake.reply_next(503, error)

    assert alice.get(f"{API}/conversations").json() == error
