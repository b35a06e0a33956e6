"""How arguments become a request, and a response an outcome."""

import asyncio
from typing import Annotated, Literal

import pytest
from fastapi import APIRouter, BackgroundTasks, Body, Cookie, FastAPI, Header, Query, Request
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse, Response, StreamingResponse
from pydantic import BaseModel, Field

from ago_asgi import Call, Timeouts


class Address(BaseModel):
    street: str
    floor: int | None = 0


class Change(BaseModel):
    due: str | None
    note: str | None = Field("none", alias="theNote", description="For the driver.")
    stops: list[Address] = []


@pytest.fixture
def orders(site):
    @site.app.patch("/orders/{number}")
    async def change_order(
        number: int,
        change: Change,
        request: Request,
        speed: Literal["fast", "slow"] = "slow",
        labels: Annotated[list[str], Query()] = (),
        notify: bool = True,
        organisation: Annotated[str, Header()] = "",
        theme: Annotated[str, Cookie()] = "",
    ):
        """Change an order.\fNot for the model."""
        return [number, request.url.query, await request.json()]

    site.endpoint = change_order
    return site


async def test_path_query_and_body_are_one_flat_list_without_headers_or_cookies(orders):
    orders.include(orders.endpoint)

    declared = (await orders.offered())["change_order"]

    properties = declared["parameters"]["properties"]
    assert declared["description"] == "Change an order."
    assert list(properties) == ["number", "speed", "labels", "notify", "due", "theNote", "stops"]
    assert declared["parameters"]["required"] == ["number"]
    assert properties["theNote"] == {"type": "string", "description": "For the driver.", "default": "none"}
    assert list(properties["stops"]["items"]["properties"]) == ["street", "floor"]


@pytest.mark.parametrize(
    ("arguments", "query", "body"),
    [
        ({}, "", {"due": None}),
        ({"due": "May", "theNote": None, "speed": None}, "", {"due": "May"}),
        ({"stops": [{"street": "A", "floor": None}]}, "", {"due": None, "stops": [{"street": "A"}]}),
        (
            {"labels": ["a&notify=1", "é"], "notify": False},
            "labels=a%26notify%3D1&labels=%C3%A9&notify=false",
            {"due": None},
        ),
        (
            {"number": "7", "labels": '["a"]', "due": 2030, "theNote": "null"},
            "labels=a",
            {"due": "2030", "theNote": "null"},
        ),
    ],
)
async def test_only_what_the_model_gave_is_sent(orders, arguments, query, body):
    orders.include(orders.endpoint)

    assert await orders.call("change_order", {"number": 7, **arguments}) == {"result": [7, query, body]}


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ({"number": None}, "number: Field required"),
        ({"number": "seven"}, "number: Input should be integer"),
        ({"organisation": "other"}, "organisation: There is no such field"),
        ({"speed": "now"}, 'speed: Input should be ["fast", "slow"]'),
        ({"stops": [{}]}, "stops.0.street: Field required"),
        ({"due": "\ud800"}, "arguments: They hold a number or a character that cannot be sent"),
    ],
)
async def test_arguments_that_cannot_fit_go_back_to_the_agent_before_any_question(orders, arguments, problem):
    orders.include(orders.endpoint)

    told = await orders.call("change_order", {"number": 7, **arguments})

    assert told["error"].endswith(problem)
    assert (orders.questions, orders.records[0].outcome) == ([], "invalid")


def question(number: int, speed: str, due: str | None, call: Call):
    return f"{call.identity.id}: {number}, {speed}, {due}?"


@pytest.mark.parametrize(
    ("confirm", "asked"),
    [
        (None, ["Change order?\nnumber: 7\ndue: null"]),
        ("Send {number} {speed}?", ["Send 7 slow?"]),
        (question, ["ann: 7, slow, None?"]),
        (False, []),
    ],
)
async def test_a_method_that_changes_things_asks_first_unless_confirm_says_otherwise(orders, confirm, asked):
    orders.include(orders.endpoint, confirm=confirm)

    await orders.call("change_order", {"number": 7}, approve=False)

    assert (orders.questions, orders.records[0].outcome) == (asked, "rejected" if asked else "done")


async def test_bodies_that_are_a_list_or_optional_or_embedded_or_a_union(site):
    @site.app.post("/list", tags=["all"])
    def listed(numbers: list[int]):
        return numbers

    @site.app.post("/optional", tags=["all"])
    def optional(address: Address | None = None):
        return address

    @site.app.post("/embedded", tags=["all"])
    def embedded(count: Annotated[int, Body()] = 1, size: Annotated[int, Body()] = 2):
        return [count, size]

    @site.app.post("/either", tags=["all"])
    async def either(given: Address | Change, request: Request):
        return await request.json()

    site.include(tags="all")

    assert await site.call("listed", {"body": [1, "2"]}) == {"result": [1, 2]}
    assert await site.call("optional") == {"result": None}
    assert await site.call("optional", {"street": "A"}) == {"result": {"street": "A", "floor": 0}}
    assert (await site.call("optional", {"floor": 1}))["error"].endswith("street: Field required")
    assert await site.call("embedded", {"size": 5}) == {"result": [1, 5]}
    assert await site.call("either", {"body": {"due": None, "theNote": None}}) == {"result": {"due": None}}


async def test_an_argument_cannot_lead_to_another_route(site):
    reached, first, second = [], APIRouter(prefix="/users"), APIRouter(prefix="/users")
    for path in ("/", "/me", "/{name}/everything"):
        first.delete(path)(lambda: reached.append(True))

    @second.delete("/{name}", tags=["offered"])
    def remove(name: str):
        return name

    @site.app.get("/files/{path:path}", tags=["offered"])
    def file(path: str):
        return path

    @site.app.get("/pairs/{a}-{b}", tags=["offered"])
    def pair(a: str, b: str):
        reached.append(True)

    site.app.include_router(first)
    site.app.include_router(second)
    site.include(tags=["offered"])
    steering = [("remove", {"name": name}) for name in ("me", "..", ".", "", "ann/everything", "../users/me")]

    for function, arguments in [*steering, ("file", {"path": "a/../../b"}), ("pair", {"a": "x", "b": "y-z"})]:
        await site.call(function, arguments)
        assert (site.records[-1].outcome, site.questions) == ("invalid", []), arguments
    for name in ("Zoë Ann", "a%2Fb", "who?x=1#y", "a..b"):
        assert await site.call("remove", {"name": name}) == {"result": name}
    assert await site.call("file", {"path": "a/b.txt"}) == {"result": "a/b.txt"}
    # Older Starlette takes this for "me", and newer does not.
    await site.call("remove", {"name": "me\n"})
    assert reached == []


@pytest.mark.parametrize("wrapped", [False, True], ids=["mounted", "wrapped"])
async def test_the_chats_own_mount_is_never_the_target(make_site, wrapped):
    site = make_site(mount=None if wrapped else "/ago")

    @site.app.get("/{shop}/session")
    def session(shop: str):
        return shop

    site.include(session)
    served = site.ago.wrap(site.app) if wrapped else site.app

    assert await site.call("session", {"shop": "agora"}, served=served) == {"result": "agora"}
    assert "error" in await site.call("session", {"shop": "ago"}, served=served)


async def test_routes_of_a_mounted_app_and_of_a_host_name(site):
    inner, by_host = FastAPI(), FastAPI()

    @inner.get("/orders/{number}")
    def order(number: int, request: Request):
        return [request.path_params["shop"], number]

    @by_host.get("/stock/{sku}")
    def stock(sku: str):
        return sku

    site.app.mount("/shops/{shop}", inner)
    site.app.host("{name}.example.com", by_host)
    site.include(order, stock)

    assert await site.call("order", {"shop": "north", "number": 7}) == {"result": ["north", 7]}
    assert await site.call("stock", {"sku": "a"}, headers={"Host": "api.example.com"}) == {"result": "a"}
    assert "error" in await site.call("stock", {"sku": "a"})


def broken_off():
    yield b"["
    raise OSError("a private reason")


def crash():
    raise OSError("a private reason")


MAYBE = "The call may have taken effect, so do not repeat it."


@pytest.mark.parametrize(
    ("method", "respond", "told"),
    [
        (
            "GET",
            lambda: Response(status_code=204),
            "The call succeeded. The site answered 204 No Content, with no data.",
        ),
        (
            "GET",
            lambda: HTMLResponse("<p>a private page"),
            "The call succeeded. The site answered 200 OK, with no data.",
        ),
        ("GET", lambda: Response("{", media_type="application/json"), "The call succeeded, but"),
        ("GET", lambda: StreamingResponse([b'{"note":', b'"Whole"}'], media_type="application/ld+json"), "Whole"),
        ("GET", lambda: JSONResponse({"detail": "Gone", "why": "private"}, 410), "The site answered 410 Gone: Gone"),
        ("GET", lambda: RedirectResponse("/private"), "The call failed: the site answered 307 Temporary Redirect."),
        ("GET", crash, "The call failed: the site answered 500 Internal Server Error."),
        ("POST", lambda: RedirectResponse("/private", 303), f"The site answered 303 See Other. {MAYBE}"),
        (
            "POST",
            lambda: JSONResponse({"detail": "private"}, 503),
            f"The site answered 503 Service Unavailable. {MAYBE}",
        ),
        ("POST", lambda: StreamingResponse(broken_off()), f"The site did not finish its response. {MAYBE}"),
    ],
)
async def test_the_response_decides_the_outcome(site, method, respond, told):
    site.app.add_api_route("/act", respond, methods=[method])
    site.include(respond, name="act")

    outcome = await site.call("act")

    assert (outcome["error"] if "The site" in told[:8] or "failed" in told else outcome["result"]["note"]).startswith(
        told
    )
    assert "private" not in str(outcome)
    assert (site.statuses[-1] == "in_doubt") == (MAYBE in told)


async def test_a_large_result_is_cut(site):
    @site.app.get("/all")
    def everything():
        return StreamingResponse([b'"', *[b"x" * 10_000] * 100, b'"'], media_type="application/json")

    site.include(everything, max_result_bytes=60)

    assert await site.call("everything") == {"result": {"truncated": True, "bytes": 1_000_002, "start": '"' + "x" * 13}}


async def test_a_route_is_found_by_its_endpoint_and_its_response_can_be_streamed_on_without_its_cookie(site):
    first_part_arrived = asyncio.Event()

    async def parts():
        yield b"a,"
        await first_part_arrived.wait()
        yield b"b"

    @site.app.get("/export")
    def export():
        return StreamingResponse(parts(), headers={"Content-Disposition": "attachment", "Set-Cookie": "a=b"})

    async def download(response):
        received = []
        async for chunk in response.body_iterator:
            received.append(chunk)
            first_part_arrived.set()
        return [dict(response.headers), b"".join(received).decode()]

    @site.ago.function
    async def pass_on(call: Call):
        return await site.ago._registry.function_for(export).handler.run({}, call, download)

    site.include(export)

    assert await site.call("pass_on") == {"result": [{"content-disposition": "attachment"}, "a,b"]}


async def test_background_tasks_run_on_after_the_outcome_and_cannot_change_it(site, caplog):
    answered, sent = asyncio.Event(), []

    @site.ago.on_reply
    async def note_reply(identity, reply):
        answered.set()

    async def send_receipt():
        await answered.wait()
        await asyncio.sleep(0.05)
        sent.append(True)
        raise OSError("No mail server")

    @site.app.post("/pay")
    def pay(tasks: BackgroundTasks):
        tasks.add_task(send_receipt)
        return "Paid"

    site.include(pay)

    assert await site.call("pay") == {"result": "Paid"}
    assert sent == [True]
    assert "No mail server" in caplog.text


async def test_a_route_that_outlasts_the_timeout_sees_a_disconnect_and_is_not_cut(make_site):
    site, steps = make_site(timeouts=Timeouts(function=0.5)), []

    @site.app.post("/refund")
    async def refund(request: Request):
        steps.append("paid")
        while (await request.receive())["type"] != "http.disconnect":
            pass
        steps.append("booked")

    site.include(refund)

    assert "took too long" in (await site.call("refund"))["error"]
    assert steps == ["paid", "booked"]
