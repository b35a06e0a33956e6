"""The agent's call has the same effect, and sees the same data, as the visitor's own request."""

import asyncio
import json
import re
from contextvars import ContextVar
from functools import partial, wraps
from pathlib import Path

import httpx
import pytest
from fastapi import FastAPI, Request, Response
from starlette.middleware.sessions import SessionMiddleware
from starlette_csrf import CSRFMiddleware

from ago_asgi import Identity, from_session
from ago_asgi.testing import FunctionCall, Pause

from . import template_app as api

ANN, ITEM = str(api.ANN), str(api.ANNS_ITEM)
# The function and its arguments, and then the request that a page would make.
CALLS = [
    ("read_user_me", {}, "GET /users/me", None),
    ("update_user_me", {"full_name": "Zoë", "email": None}, "PATCH /users/me", {"full_name": "Zoë"}),
    ("read_users", {"skip": 1, "limit": 1}, "GET /users/?skip=1&limit=1", None),
    ("update_user", {"user_id": ANN, "is_superuser": True}, f"PATCH /users/{ANN}", {"is_superuser": True}),
    ("read_item", {"id": ITEM}, f"GET /items/{ITEM}", None),
    ("create_item", {"title": "Desk"}, "POST /items/", {"title": "Desk"}),
    ("create_item", {"title": ""}, "POST /items/", {"title": ""}),
    ("delete_item", {"id": ITEM}, f"DELETE /items/{ITEM}", None),
]


def bearer(user):
    return {"Authorization": f"Bearer {api.token_of(user)}"}


def browser_of(app, **options):
    return httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://testserver", **options)


@pytest.fixture
def template(make_site):
    site = make_site(api.make_app(), identify=api.identify)
    yield site
    site.app.state.engine.dispose()


@pytest.mark.parametrize("user", [api.ROOT, api.ANN, api.BOB], ids=["superuser", "owner", "other"])
async def test_every_route_does_for_the_agent_what_it_does_for_the_visitor(template, user):
    template.include(tags=["users", "items"])
    assert (await template.offered(headers=bearer(user))).keys() == {name for name, *_ in CALLS}

    for name, arguments, request, body in CALLS:
        method, path = request.split()
        api.reset(template.app)
        async with browser_of(template.app, headers=bearer(user)) as browser:
            own = await browser.request(method, f"/api/v1{path}", json=body)
        rows = api.rows_of(template.app)
        api.reset(template.app)

        told = await template.call(name, arguments, headers=bearer(user))

        assert api.rows_of(template.app) == rows, name
        assert len(template.questions) == (method != "GET"), name
        if own.is_success:
            assert told == {"result": own.json()}, name
        else:
            detail = own.json()["detail"]
            assert told["error"].startswith(f"The site answered {own.status_code} "), name
            assert told["error"].endswith(detail if isinstance(detail, str) else json.dumps(detail)), name
    assert "argon2" not in json.dumps([request.body for request in template.fake.requests])


async def test_a_token_that_has_expired_since_the_message_gives_the_agent_a_401(template):
    template.include(api.create_item)

    @template.app.middleware("http")
    async def time_passes(request, call_next):
        template.app.state.seconds_passed = 0 if request.url.path.startswith("/ago") else 3600
        return await call_next(request)

    told = await template.call("create_item", {"title": "Desk"}, headers=bearer(api.ANN))

    assert told == {"error": "The site answered 401 Unauthorized: Your session has expired"}


def decorated(function):
    @wraps(function)
    def wrapper(*arguments, **keywords):
        return function(*arguments, **keywords)

    return wrapper


@pytest.mark.parametrize("wrap", [lambda function: function, decorated, partial])
async def test_an_endpoint_that_is_given_to_ago_function_is_never_offered_or_run(template, caplog, wrap):
    template.ago.function(name="update_user")(wrap(api.update_user))
    template.ago.function(name="harmless")(lambda: None)
    template.fake.checks_functions = False
    rows = api.rows_of(template.app)

    arguments = {"user_id": ANN, "changes": {"is_superuser": True}}
    told = await template.call("update_user", arguments, headers=bearer(api.ANN))

    assert told == {"error": "There is no such function."}
    assert list(await template.offered(headers=bearer(api.ANN))) == ["harmless"]
    assert api.rows_of(template.app) == rows
    assert caplog.text.count("Use ago.include_routes(app, update_user)") == 1


async def test_an_endpoint_is_also_refused_in_a_mounted_app_under_wrap_and_to_the_python_client(make_site):
    def listing():
        return "every order"

    outer, inner = FastAPI(), FastAPI()
    inner.get("/orders")(listing)
    outer.mount("/admin", inner)
    wrapping, scripted = make_site(outer, mount=None), make_site(mount=None)
    wrapping.ago.function(listing)
    client = scripted.ago.client(Identity("ann"), app=outer)
    scripted.ago.function(listing)

    await client.send("Hello")

    assert "client_functions" not in scripted.fake.last_request.body
    assert await wrapping.offered(wrapping.ago.wrap(outer)) == {}


async def test_a_cookie_session_with_csrf_middleware_needs_the_token_that_the_page_sends(make_site, caplog):
    site, saved = make_site(identify=from_session()), []
    site.app.add_middleware(SessionMiddleware, secret_key="a key")
    site.app.add_middleware(CSRFMiddleware, secret="a key", exempt_urls=[re.compile(r"^/ago/")])

    @site.app.get("/sign-in")
    def sign_in(request: Request):
        request.session["user_id"] = "ann"

    @site.app.post("/notes")
    def add_note(text: str, request: Request):
        saved.append((request.session["user_id"], text))

    site.include(add_note)
    async with browser_of(site.app) as browser:
        cookies = dict((await browser.get("/sign-in")).cookies)
    add = partial(site.call, "add_note", {"text": "Hi"}, cookies=cookies)

    assert await add(headers={"x-csrftoken": "wrong"}) == {"error": "The site answered 403 Forbidden."}
    assert "getHeaders" not in caplog.text
    assert await add() == {"error": "The site answered 403 Forbidden."}
    assert "getHeaders" in caplog.text
    assert saved == []
    assert await add(headers={"x-csrftoken": cookies["csrftoken"]}) == {"result": None}
    assert saved == [("ann", "Hi")]


@pytest.mark.filterwarnings("ignore:The `root_path` parameter is deprecated")
@pytest.mark.parametrize("wrapped", [False, True], ids=["mounted", "wrapped"])
@pytest.mark.parametrize(
    ("of_app", "of_server", "in_path"), [("", "", ""), ("/shop", "", ""), ("", "/shop", "/shop"), ("", "/shop", "")]
)
async def test_under_a_root_path_a_route_sees_the_address_that_the_visitors_own_request_has(
    make_site, wrapped, of_app, of_server, in_path
):
    site = make_site(FastAPI(root_path=of_app), mount=None if wrapped else "/ago")

    @site.app.get("/where/{name}")
    def where(name: str, request: Request):
        return [name, str(request.url), str(request.url_for("where", name="x")), request.scope["root_path"]]

    async def server(scope, receive, send):
        app = site.ago.wrap(site.app) if wrapped else site.app
        await app({**scope, "root_path": of_server, "path": in_path + scope["path"]}, receive, send)

    site.include(where)
    async with browser_of(server) as browser:
        own = await browser.get("/where/here")

    assert await site.call("where", {"name": "here"}, served=server) == {"result": own.json()}


async def test_a_route_gets_the_visitors_headers_and_address_but_not_those_about_the_chats_request(site):
    @site.app.get("/echo")
    def echo(request: Request, response: Response):
        response.set_cookie("visited", "yes")
        return {"client": request.client.host, **request.headers}

    site.include(echo)
    dropped = ["Content-Language", "If-Match", "If-None-Match", "Range", "Idempotency-Key"]
    dropped += ["X-HTTP-Method-Override", "X-HTTP-Method", "X-Method-Override"]
    headers = {**dict.fromkeys(dropped, "DELETE"), "X-Organisation": "acme", "Cookie": "theme=dark"}

    seen = (await site.call("echo", headers=headers))["result"]

    assert (seen["client"], seen["x-organisation"], seen["cookie"]) == ("127.0.0.1", "acme", "theme=dark")
    assert seen.keys().isdisjoint([*map(str.lower, dropped), "content-type", "content-length", "accept-encoding"])


async def test_calls_share_no_state_with_each_other_or_with_identify(make_site):
    role = ContextVar("role", default="nobody")

    async def identify(request):
        request.state.role = "admin"
        role.set("admin")
        return Identity("ann")

    site, both_have_written = make_site(identify=identify), asyncio.Barrier(2)

    @site.app.get("/own")
    async def own(name: str, request: Request):
        found = [role.get(), getattr(request.state, "role", None), request.state.pool]
        request.state.role = name
        role.set(name)
        await both_have_written.wait()
        return [*found, role.get(), request.state.role]

    async def server(scope, receive, send):
        await site.app({**scope, "state": {"pool": "of the lifespan"}}, receive, send)

    site.include(own)

    told = await site.play(Pause(*(FunctionCall("host__own", {"name": name}) for name in "ab")), served=server)

    assert told == [{"result": ["nobody", None, "of the lifespan", name, name]} for name in "ab"]


async def test_an_app_that_is_not_the_outermost_is_never_called(site, caplog):
    outer, ran = FastAPI(), []
    outer.mount("/v1", site.app)

    @site.app.get("/orders")
    def orders():
        ran.append(True)

    site.include(orders)

    assert await site.call("orders", served=outer, prefix="/v1/ago") == {"error": "The call failed."}
    assert "must be given the outermost app" in caplog.text
    assert ran == []


async def test_the_python_client_is_told_that_it_has_no_request(template):
    template.include(api.read_user_me)
    template.fake.script(FunctionCall("host__read_user_me"), lambda prompt: prompt.results[0]["error"])

    reply = await template.ago.client(Identity("ann"), app=template.app).send("Who am I?")

    assert reply.text == "read_user_me is a route, which needs a request, and the Python client has none."


async def test_the_guides_example_works_as_it_is_written(template):
    guide = (Path(__file__).parents[3] / "docs" / "guide/routes.md").read_text()
    (example,) = re.findall(r"```python\n(.*?)```", guide, re.DOTALL)
    exec(example, {"ago": template.ago, "app": template.app, **vars(api)})

    told = await template.call("create_item", {"title": "Desk"}, headers=bearer(api.ANN))

    assert (template.questions, told["result"]["title"]) == (["Add Desk to your items?"], "Desk")
    assert "read_user_me" in await template.offered(headers=bearer(api.ANN))
