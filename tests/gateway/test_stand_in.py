"""`FakeAgo` as a host's tests use it. The vendor's SDK checks its wire format in tests/vendor."""

import gc
import json

import httpx
import pytest
from starlette.testclient import TestClient

import ago_asgi.testing
from ago_asgi import Ago, ConfigurationError, Limits, from_session
from ago_asgi.testing import Cut, End, FakeAgo, FunctionCall, Gate, Pause, Tool
from tests.support.site import host_app, make_ago
from tests.support.visitor import API, error_of, events, text_of

PAUSING = {"client_functions": [{"name": "a"}, {"name": "b"}], "client_functions_mode": "pause"}


@pytest.fixture
def direct(fake, visit):
    """A visitor who talks to the stand-in with nothing in between."""

    def open_visitor(guest_id="ann"):
        visitor = visit(fake.base_url, guest_id=guest_id)
        visitor.event_hooks["request"] = [drop_the_mount]
        return visitor

    def drop_the_mount(request):
        request.url = request.url.copy_with(path=request.url.path.removeprefix("/ago"))

    return open_visitor


def history(visitor, frames):
    return visitor.get(f"{API}/conversations/{frames[0].data['thread']['id']}").json()["messages"]


def test_its_exported_names_are_pinned():
    names = "ChatResult Cut End FakeAgo FunctionCall Gate Pause Prompt Received ShownCard Tool achat apress chat press"

    assert sorted(ago_asgi.testing.__all__) == names.split()


def test_it_always_says_that_it_is_a_stand_in(caplog, visit):
    with FakeAgo(strict=True).running() as address:
        response = visit(address).post("/api/sdk/v1/messages", json={"content": "Hi"})
        refusal = visit(address).get("/elsewhere")

    assert text_of(events(response)) == "This is a stand-in, not AGO. You said: Hi"
    assert response.headers["x-ago-stand-in"] == refusal.headers["x-ago-stand-in"] == "true"
    assert "A stand-in is answering in place of AGO" in caplog.text


def test_it_never_stands_in_for_a_missing_address(fake):
    with pytest.raises(ConfigurationError, match="AGO_BASE_URL"):
        make_ago(None)


def test_it_is_an_asgi_app_that_needs_no_port(start_site, visit):
    fake = FakeAgo(respond=lambda prompt: prompt.content.upper(), strict=True)
    site = start_site(make_ago("https://tenant.invalid", transport=lambda: httpx.ASGITransport(fake)))

    assert text_of(visit(site, "alice").ask("quiet")) == "QUIET"


def test_serving_enables_a_disabled_ago_for_one_block():
    ago = Ago(identify=from_session(), enabled=False)
    client = TestClient(host_app(ago))
    client.get("/sign-in/alice")

    with FakeAgo(strict=True).serving(ago) as fake:
        fake.script("Scripted")
        assert text_of(events(client.post(f"{API}/messages", json={"content": "Hi"}))) == "Scripted"
        assert "widget.js" in ago.widget()

    assert error_of(client.get("/ago/session")) == (404, "not_found")
    assert ago.widget() == ""


def test_serving_starts_empty_and_restores_the_tenant_even_after_an_error(start_site, visit, fake):
    ago = make_ago(fake.base_url)
    alice = visit(start_site(ago), "alice")
    fake.script(FunctionCall("a"))
    alice.ask(**PAUSING)
    inner = FakeAgo(strict=True)

    def failing_test():
        with inner.serving(ago):
            assert alice.get("/ago/session").json()["open_turns"] == []
            alice.ask()
            raise LookupError

    with pytest.raises(LookupError):
        failing_test()

    assert len(alice.get("/ago/session").json()["open_turns"]) == 1
    assert alice.get(f"{API}/config").status_code == 200
    assert (len(fake.requests), len(inner.requests)) == (2, 1)


def test_serving_brings_fresh_limits_and_needs_no_redis(start_site, visit, tmp_path, caplog):
    ago = make_ago(None, enabled=False, limits=Limits(messages="1/hour"), redis_url=f"unix://{tmp_path}/absent.sock")
    alice = visit(start_site(ago), "alice")

    for _ in range(2):
        with FakeAgo(strict=True).serving(ago):
            assert [alice.post(f"{API}/messages", json={"content": "Hi"}).status_code for _ in range(2)] == [200, 429]
    assert "Redis" not in caplog.text


def test_serving_under_a_long_lived_client_leaves_nothing_unclosed(caplog):
    ago = Ago(identify=from_session(), enabled=False)

    with TestClient(host_app(ago)) as client:
        client.get("/sign-in/alice")
        for _ in range(2):
            with FakeAgo(strict=True).serving(ago):
                client.post(f"{API}/messages", json={"content": "Hi"}).raise_for_status()
            gc.collect()

    assert "Unclosed" not in caplog.text


def test_history_is_per_visitor_newest_first_and_paged(direct, fake):
    ann, bob = direct("ann"), direct("bob")
    first, *_ = (ann.ask(title) for title in ("One", "Two", "Three"))

    pages = [ann.get(f"{API}/conversations", params={"page": page, "page_size": 2}).json() for page in (1, 2)]

    assert [([row["title"] for row in page["data"]], page["has_more"]) for page in pages] == [
        (["Three", "Two"], True),
        (["One"], False),
    ]
    assert bob.get(f"{API}/conversations").json()["total"] == 0
    assert error_of(bob.get(f"{API}/conversations/{first[0].data['thread']['id']}")) == (403, "insufficient_scope")
    fake.checks_ownership = False
    assert history(bob, first)[0]["content"] == "One"


def test_a_script_takes_lists_functions_and_async_generators(direct, fake):
    async def slowly(prompt):
        yield prompt.context["page"]["data"]

    fake.script(["a", ("b",)], slowly, Tool("status_message", id="t", status="running"), Tool("status_message", id="t"))

    answer = history(direct(), direct().ask(client_context={"entries": {"page": {"data": "c"}}}))[-1]

    assert (answer["content"], [call["status"] for call in answer["tool_call_data"]]) == ("abc", ["done"])


@pytest.mark.parametrize("step", [lambda prompt: 1 / 0, 7, Cut], ids=["raises", "no step", "a class"])
def test_a_script_that_fails_ends_the_turn_with_an_error_and_is_logged(direct, fake, caplog, step):
    fake.script(step)

    assert direct().ask()[1].data["status"] == "ERROR"
    assert "The stand-in's script failed" in caplog.text


def test_an_answer_runs_on_into_history_after_its_stream_ends(direct, fake):
    fake.script("Heard. ", End(), "Unheard.")

    frames = direct().ask()

    assert (text_of(frames), history(direct(), frames)[-1]["content"]) == ("Heard. ", "Heard. Unheard.")


def test_stop_cancels_a_running_turn_and_is_harmless_afterwards(direct, fake):
    ann = direct()
    fake.script(Gate(), "Never")

    with ann.asking() as frames:
        stop = f"{API}/messages/{next(frames).data['message_id']}/stop"
        assert [ann.post(stop).json()["status"] for _ in range(2)] == ["stopping", "not_running"]
        assert [frame.data["status"] for frame in frames] == ["CANCELED"]


def test_a_pause_continues_once_and_only_when_every_result_is_in(direct, fake):
    ann = direct()
    fake.script(Pause(FunctionCall("a"), FunctionCall("b")), lambda prompt: json.dumps(prompt.results))
    pause = ann.ask(**PAUSING)[-1].data
    resume = f"{API}/messages/{pause['message_id']}/continue"
    seen = []

    for number, call_id in enumerate(pause["waiting_tool_call_ids"]):
        seen.append(ann.post(resume, json={}).status_code)
        seen.append(
            ann.post(f"{API}/tool-calls/{call_id}/submit", json={"formData": {"result": number}}).json()["resume"][
                "ready"
            ]
        )

    assert seen == [409, False, 409, True]
    assert text_of(events(ann.post(resume, json={}))) == '[{"result": 0}, {"result": 1}]'
    assert ann.post(resume, json={}).status_code == 409


def test_a_function_call_does_not_pause_without_pause_mode(direct, fake):
    fake.script(FunctionCall("a"), "Went on")

    assert text_of(direct().ask(client_functions=[{"name": "a"}])) == "Went on"


def test_a_person_can_take_a_conversation_over(direct, fake):
    ann = direct()
    frames = ann.ask()
    conversation_id = frames[0].data["thread"]["id"]

    fake.take_over(conversation_id, "Sam")
    (paused,) = ann.ask("Hello?", conversation_id=conversation_id)
    fake.staff_says(conversation_id, "Sam here")

    assert (paused.data["handoff_paused"], paused.data["handoff"]["agent_name"]) == (True, "Sam")
    assert [message["role"] for message in history(ann, frames)[2:]] == ["system", "user", "staff"]


def test_a_gate_says_when_it_was_never_reached():
    with pytest.raises(TimeoutError, match="reached 0 times"):
        Gate().wait_until_reached(timeout=0)


@pytest.mark.parametrize(
    ("method", "path", "options"),
    [
        ("POST", "messages", {"content": "{"}),
        ("POST", "messages", {"json": []}),
        ("POST", "messages", {"json": {}}),
        ("POST", "messages", {"content": "x", "headers": {"Content-Type": "multipart/form-data"}}),
        ("GET", "conversations?page=x", {}),
    ],
)
def test_a_bad_request_gets_an_envelope(direct, method, path, options):
    assert error_of(direct().request(method, f"{API}/{path}", **options))[0] in (400, 422)
