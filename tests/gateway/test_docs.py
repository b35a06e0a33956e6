"""The docs' examples run as they are printed, and their tables name everything that the code has."""

import asyncio
import dataclasses
import inspect
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated

import jwt
import pytest
from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.security import OAuth2PasswordBearer
from starlette.authentication import AuthCredentials
from starlette.middleware.sessions import SessionMiddleware
from starlette.responses import JSONResponse

from ago_asgi import Ago, Identity, Limits, Timeouts, errors, from_session
from ago_asgi.gateway import routes
from ago_asgi.testing import FakeAgo, FunctionCall
from tests.support.servers import wait_until
from tests.support.site import SECRET, host_app, make_ago
from tests.support.visitor import API, error_of, text_of

DOCS = Path(__file__).parents[2] / "docs"
CHAT_KEY, API_KEY = "c" * 32, "a" * 32
ANN = SimpleNamespace(id=42, email="ann@example.com", is_authenticated=True)


def section(page, heading):
    return re.search(rf"^#+ {re.escape(heading)}\n(.*?)(?=^## |\Z)", (DOCS / page).read_text(), re.S | re.M)[1]


def run_example(page, heading, **names):
    exec(re.search(r"```python\n(.*?)```", section(page, heading), re.S)[1], names)
    return names


@pytest.fixture
def app(fake, monkeypatch):
    settings = {"AGO_BASE_URL": fake.base_url, "AGO_SECRET": SECRET, "SESSION_SECRET": SECRET}
    for name, value in {**settings, "CHAT_JWT_KEY": CHAT_KEY, "API_JWT_KEY": API_KEY}.items():
        monkeypatch.setenv(name, value)
    app = FastAPI()

    @app.post("/sign-in")
    async def sign_in(request: Request):
        request.session.update(await request.json())

    return app


@pytest.fixture
def follow(app, host, visit):
    """Follow a recipe, and return a visitor who has just been refused for not being signed in."""

    def follow_recipe(heading, **names):
        mint_token = run_example("guide/identity.md", "Minting a JWT")["mint_token"]
        run_example("guide/identity.md", heading, app=app, mint_token=mint_token, **names)
        visitor = visit(host(app))
        assert error_of(visitor.get(f"{API}/config")) == (401, "sign_in_required")
        return visitor

    return follow_recipe


def assert_chats_as_ann(visitor, fake):
    visitor.ask()
    headers = fake.last_request.headers
    claims = jwt.decode(headers["authorization"].removeprefix("Bearer "), CHAT_KEY, algorithms=["HS256"])
    assert (claims["sub"], claims["email"], headers["x-user-email"]) == ("42", ANN.email, ANN.email)
    assert claims["exp"] <= time.time() + 300


def test_the_session_recipe_sends_a_minted_jwt(follow, fake):
    visitor = follow("Identity")

    visitor.post("/sign-in", json={"user": {"id": 42, "email": ANN.email}})

    assert_chats_as_ann(visitor, fake)


def test_the_authentication_middleware_recipe_works(follow, fake):
    async def authenticate(connection):
        return (AuthCredentials(), ANN) if connection.cookies.get("login") else None

    visitor = follow("Starlette's AuthenticationMiddleware", backend=SimpleNamespace(authenticate=authenticate))
    visitor.cookies["login"] = "ann"

    assert_chats_as_ann(visitor, fake)


def test_the_dependency_recipe_works(follow, fake):
    def current_user(request: Request):
        if "login" not in request.cookies:
            raise LookupError
        return ANN

    visitor = follow("A FastAPI dependency", User=SimpleNamespace, current_user=current_user, NotSignedIn=LookupError)
    visitor.cookies["login"] = "ann"

    assert_chats_as_ann(visitor, fake)


def test_the_recipe_for_an_api_that_answers_403_makes_a_bad_token_a_sign_in(follow, fake):
    def current_user(token: Annotated[str, Depends(OAuth2PasswordBearer("token"))]):
        if token != "good":
            raise HTTPException({"expired": 403, "deleted": 404, "inactive": 400}[token])
        return ANN

    visitor = follow("A FastAPI dependency", User=SimpleNamespace, current_user=current_user, NotSignedIn=HTTPException)

    for token in ("expired", "deleted", "inactive"):
        refused = visitor.get(f"{API}/config", headers={"Authorization": f"Bearer {token}"})
        assert error_of(refused) == (401, "sign_in_required")
    visitor.headers["Authorization"] = "Bearer good"

    assert_chats_as_ann(visitor, fake)


def test_the_bearer_recipe_accepts_only_a_valid_token(follow, fake):
    visitor = follow("A bearer token")
    claims = {"sub": "42", "email": ANN.email, "exp": time.time() + 600}

    for token in (jwt.encode({**claims, "exp": 1}, API_KEY), jwt.encode(claims, "w" * 32), "nonsense"):
        refused = visitor.get(f"{API}/config", headers={"Authorization": f"Bearer {token}"})
        assert error_of(refused) == (401, "sign_in_required")
    visitor.headers["Authorization"] = f"Bearer {jwt.encode(claims, API_KEY)}"

    assert_chats_as_ann(visitor, fake)


def test_the_oidc_recipe_refreshes_once_and_signs_out_when_the_grant_is_revoked(app, follow, fake, monkeypatch):
    stored = {"id": "l1", "subject": "42", "email": ANN.email, "refresh_token": "first", "expires_at": 0}
    unused_grants, lock = {"first"}, asyncio.Lock()

    async def get(login_id):
        return SimpleNamespace(**stored) if login_id == "l1" else None

    async def save(login):
        stored.update(vars(login))

    @app.post("/token")
    async def provider(request: Request):
        grant = (await request.form())["refresh_token"]
        if grant not in unused_grants:
            return JSONResponse({"error": "invalid_grant"}, 400)
        unused_grants.remove(grant)
        return {"access_token": "fresh", "refresh_token": "second", "expires_in": 3600}

    app.add_middleware(SessionMiddleware, secret_key=SECRET)
    visitor = follow("An OIDC session with refresh", logins=SimpleNamespace(get=get, save=save, lock=lambda _: lock))
    provider_settings = {"TOKEN_URL": str(visitor.base_url.join("/token")), "CLIENT_ID": "shop", "CLIENT_SECRET": "s"}
    for name, value in provider_settings.items():
        monkeypatch.setenv(f"OIDC_{name}", value)
    monkeypatch.setenv("no_proxy", "*")
    visitor.post("/sign-in", json={"login_id": "l1"})

    with ThreadPoolExecutor() as pool:
        list(pool.map(visitor.get, [f"{API}/config"] * 3))

    assert [request.headers["authorization"] for request in fake.requests] == ["Bearer fresh"] * 3
    assert stored["refresh_token"] == "second"
    stored["expires_at"] = 0
    assert error_of(visitor.get(f"{API}/config")) == (401, "sign_in_required")


@pytest.mark.parametrize("name", ["test_ago_learns_who_is_signed_in", "test_an_outage_is_reported"])
def test_the_testing_pages_tests_pass(monkeypatch, name):
    monkeypatch.setenv("AGO_ENABLED", "false")
    ago = Ago(identify=from_session())
    monkeypatch.setitem(sys.modules, "myshop", SimpleNamespace(ago=ago, app=host_app(ago)))

    with FakeAgo(strict=True).serving(ago) as fake:
        run_example("guide/testing.md", "A first test")[name](fake)

    assert len(fake.requests) == 1


def test_the_ownership_recipe_keeps_a_stranger_out_when_ago_would_not(app, start_site, visit, fake):
    known = {}

    async def get(conversation_id):
        return known.get(conversation_id)

    async def remember(conversation_id, owner):
        known[conversation_id] = owner

    fake.checks_ownership = False
    owners = SimpleNamespace(get=get, set=remember)
    site = start_site(
        run_example("reference/security.md", "Keeping visitors apart", identify=from_session(), owners=owners)["ago"]
    )
    alice = visit(site, "alice")
    history = f"{API}/conversations/{alice.ask()[0].data['thread']['id']}"
    wait_until(lambda: known)

    assert alice.get(history).status_code == 200
    assert error_of(visit(site, "bob").get(history)) == (403, "forbidden")


def test_the_configuration_example_works(app, host, visit, fake):
    app.add_middleware(SessionMiddleware, secret_key=SECRET)
    run_example("reference/configuration.md", "Configuration", app=app)
    visitor = visit(host(app))
    visitor.post("/sign-in", json={"user_id": 1})

    visitor.ask(agent_id="sales")

    assert fake.last_request.body["agent_id"] == "ag-17"


def table(page, heading):
    """A section's rows by their first cell, where that is one name."""
    return dict(re.findall(r"^\| `(\w+)` \| (.*?) \|", section(page, heading), re.M))


def test_every_argument_and_identity_field_is_documented():
    assert set(table("reference/configuration.md", "Arguments")) == set(inspect.signature(Ago).parameters) - {"unknown"}
    assert list(table("reference/configuration.md", "Identity")) == [
        field.name for field in dataclasses.fields(Identity)
    ]


@pytest.mark.parametrize("kind", [Limits, Timeouts])
def test_every_limit_and_timeout_is_documented_with_its_default(kind):
    def spelled(name, value):
        if isinstance(value, str):
            return f'`"{value}"`'
        return f"{value / 2**20:g} MiB" if name.endswith("_bytes") else f"{value:,}"

    defaults = {name: spelled(name, value) for name, value in dataclasses.asdict(kind()).items()}

    assert table("reference/configuration.md", kind.__name__) == defaults


def test_every_error_code_is_documented_with_its_status():
    documented = re.findall(r"^\| (\d+) \| `(\w+)`", section("reference/http.md", "Errors"), re.M)

    assert {code: int(status) for status, code in documented} == {code: row[0] for code, row in errors._CODES.items()}


def test_every_route_is_documented_with_its_action():
    documented = re.findall(r"^\| `(\w+) (\S+)`[^|]* \| `(\w+)` \|", section("reference/http.md", "Routes"), re.M)

    assert set(documented) == {(route.method, route.template, route.name) for route in routes._ROUTES}


def test_the_scripted_server_function_example_works(start_site, visit, fake):
    ago = make_ago(fake.base_url)

    @ago.function
    def order_status(order_id: int) -> str:
        """Say where an order is."""
        return f"Order {order_id} has shipped."

    run_example("guide/testing.md", "Scripting an answer", fake=fake, FunctionCall=FunctionCall)

    assert text_of(visit(start_site(ago), "alice").ask()) == "Order 7 has shipped."
