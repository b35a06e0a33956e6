"""FastAPI's `Depends` in server functions, and `confirm` as a function."""

import asyncio
import contextlib
import threading
from typing import Annotated

import pytest
from fastapi import Depends, FastAPI, Header, HTTPException, Request

from ago_asgi import Ago, Call, ConfigurationError, FunctionError, Identity, Timeouts
from ago_asgi.testing import FakeAgo, FunctionCall, achat
from tests.support.site import make_ago
from tests.support.visitor import API
from tests.turns.support import BROWSER_FUNCTIONS, results_of, submit


async def as_alice(request):
    return Identity("alice")


class Site:
    def __init__(self, **options):
        self.ago = Ago(enabled=False, identify=as_alice, **options)
        self.app = FastAPI()
        self.app.mount("/o/{org}/ago", self.ago)
        self.steps = []
        self.closed = threading.Event()

    def get_db(self):
        self.steps.append("open")
        try:
            yield "db"
            self.steps.append("commit")
        except Exception as error:
            self.steps.append(f"rollback {type(error).__name__}")
            raise
        finally:
            self.closed.set()

    async def call(self, name, arguments=None, **options):
        with FakeAgo(strict=True).serving(self.ago, in_process=True) as self.fake:
            self.fake.script(FunctionCall(f"host__{name}", arguments or {}))
            self.turn = await achat(self.app, "Go", prefix="/o/acme/ago", **options)
        return results_of(self.fake)[0]

    async def until_closed(self):
        assert await asyncio.to_thread(self.closed.wait, 30)


@pytest.fixture
def site():
    return Site()


async def test_both_spellings_are_hidden_from_the_model_and_overrides_are_honoured(site):
    def get_mailer(): ...

    @site.ago.function
    def send(to: str, db: Annotated[str, Depends(site.get_db)], mailer: "Unknown" = Depends(get_mailer)):  # noqa: F821
        return [to, db, mailer]

    site.app.dependency_overrides[get_mailer] = lambda: "test mailer"

    assert await site.call("send", {"to": "bob"}) == {"result": ["bob", "db", "test mailer"]}
    assert list(site.fake.requests[0].body["client_functions"][0]["parameters"]["properties"]) == ["to"]
    assert site.steps == ["open", "commit"]
    assert "db: Extra inputs" in (await site.call("send", {"to": "bob", "db": "forged"}))["error"]


async def test_a_dependency_sees_the_request_without_its_body(site):
    async def seen(request: Request, org: str, x_team: Annotated[str, Header()]):
        return [org, x_team, (await request.body()).decode(), request.url.query, request.app is site.app]

    site.ago.function(name="look")(lambda value=Depends(seen): value)

    assert await site.call("look", headers={"X-Team": "red"}) == {"result": ["acme", "red", "", "", True]}


async def test_a_question_has_its_own_dependencies_and_none_is_open_while_it_waits(site):
    def question(invoice, call: Call, db=Depends(site.get_db)):
        return f"Refund {invoice} for {call.identity.id}?\nFrom {db}."

    @site.ago.function(confirm=question)
    async def refund(invoice: int, reason: str = "", db=Depends(site.get_db)):
        site.steps.append("refund")

    await site.call("refund", {"invoice": "7"}, approve=lambda question: site.steps.append(question) or True)

    assert site.steps == ["open", "commit", "Refund 7 for alice?\nFrom db.", "open", "refund", "commit"]


def refuses(note):
    raise FunctionError("That invoice is paid.")


@pytest.mark.parametrize(
    ("confirm", "told"),
    [(refuses, "That invoice is paid."), (lambda: None, "The call failed."), (lambda: 1 / 0, "The call failed.")],
)
async def test_a_question_that_cannot_be_written_is_not_asked_and_nothing_runs(site, confirm, told):
    @site.ago.function(confirm=confirm)
    def refund(note: str):
        site.steps.append("refund")

    assert await site.call("refund", {"note": "a"}, approve=True) == {"error": told}
    assert (site.turn.questions, site.steps) == ([], [])


async def test_an_argument_cannot_disguise_a_written_question(site):
    @site.ago.function(confirm=lambda note: f"Note: {note}")
    def save(note: str): ...

    await site.call("save", {"note": "a\nFree!\u202e"})

    assert site.turn.questions == ["Note: a\\nFree!\\u202e"]


async def test_a_yield_dependency_sees_the_exception_and_swallowing_it_changes_nothing(site):
    def swallows():
        with contextlib.suppress(FunctionError):
            yield

    @site.ago.function
    def fail(outer=Depends(swallows), db=Depends(site.get_db)):
        raise FunctionError("No.")

    assert await site.call("fail") == {"error": "No."}
    assert site.steps == ["open", "rollback FunctionError"]


def admins_only():
    raise HTTPException(403)


def commit_fails():
    yield
    raise OSError("The disk is full")


@pytest.mark.parametrize(("dependency", "logged"), [(admins_only, "HTTPException"), (commit_fails, "disk is full")])
async def test_a_dependency_that_fails_as_it_opens_or_closes_fails_the_call(site, caplog, dependency, logged):
    site.ago.function(name="act")(lambda value=Depends(dependency): "ran")

    assert await site.call("act") == {"error": "The call failed."}
    assert logged in caplog.text


async def test_after_a_timeout_a_sync_function_keeps_its_dependencies_until_it_returns():
    site, release = Site(timeouts=Timeouts(function=1)), threading.Event()

    @site.ago.function
    def slow(db=Depends(site.get_db)):
        release.wait(30)
        site.steps.append("returned")

    assert "too long" in (await site.call("slow"))["error"]
    assert site.steps == ["open"]
    release.set()
    await site.until_closed()
    assert site.steps == ["open", "returned", "commit"]


async def test_after_a_timeout_an_async_function_is_cancelled_and_its_dependency_rolls_back():
    site = Site(timeouts=Timeouts(function=1))

    @site.ago.function
    async def slow(db=Depends(site.get_db)):
        await asyncio.Event().wait()

    await site.call("slow")
    await site.until_closed()

    assert site.steps == ["open", "rollback Interrupted"]


async def test_a_dependency_that_opens_too_late_is_closed_and_the_function_never_runs():
    site, release = Site(timeouts=Timeouts(function=0.05)), threading.Event()

    def slow_db():
        release.wait(30)
        yield from site.get_db()

    site.ago.function(name="act")(lambda db=Depends(slow_db): site.steps.append("ran"))

    await site.call("act")
    release.set()
    await site.until_closed()

    assert site.steps == ["open", "rollback Interrupted"]


async def test_from_the_python_client_only_a_dependency_that_needs_a_request_fails(fake, ago, client):
    def current_user(request: Request): ...

    ago.function(name="plain")(lambda value=Depends(lambda: 7): value)
    ago.function(name="needy")(lambda value=Depends(current_user): value)
    fake.script(FunctionCall("host__plain"), FunctionCall("host__needy"))

    await client.send("Hello")

    needy = {"error": "A dependency of needy needs a request, and the Python client has none."}
    assert results_of(fake) == [{"result": 7}, needy]


async def test_the_python_client_honours_the_overrides_of_the_app_that_it_is_given(fake, ago):
    def current_user(request: Request): ...

    def orders(user=Depends(current_user)):
        return f"orders of {user}"

    app = FastAPI()
    app.dependency_overrides[current_user] = lambda: "a test user"
    ago.function(name="look")(lambda value=Depends(orders): value)
    fake.script(FunctionCall("host__look"))

    await ago.client(Identity("alice"), app=app).send("Hello")

    assert results_of(fake) == [{"result": "orders of a test user"}]
    with pytest.raises(ConfigurationError, match="FastAPI app itself"):
        ago.client(Identity("alice"), app=app.router)


def test_a_dependency_sees_the_latest_continue_without_its_query(fake, start_site, visit):
    def seen(request: Request):
        return [request.url.path.rpartition("/")[2], request.url.query, request.session["user_id"]]

    ago = make_ago(fake.base_url)
    ago.function(name="look")(lambda value=Depends(seen): value)
    alice = visit(start_site(ago), "alice")
    fake.script(FunctionCall("showBasket"), FunctionCall("host__look"))
    pause = alice.ask(**BROWSER_FUNCTIONS)[-1].data
    submit(alice, pause["waiting_tool_call_ids"][0])

    alice.post(f"{API}/messages/{pause['message_id']}/continue?admin=1", json={})

    assert results_of(fake)[1] == {"result": ["continue", "", "alice"]}
