"""`from_dependency`, and why a mount needs it."""

from typing import Annotated

import pytest
from fastapi import Depends, FastAPI, Header, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.security import OAuth2PasswordBearer

from ago_asgi import ConfigurationError, Identity
from ago_asgi.fastapi import from_dependency
from tests.gateway.support import our_log
from tests.support.site import make_ago
from tests.support.visitor import API, error_of


class NotSignedIn(Exception):
    pass


@pytest.fixture
def app():
    app = FastAPI()
    app.add_exception_handler(NotSignedIn, lambda request, error: RedirectResponse("/login"))
    return app


@pytest.fixture
def visitor_of(app, host, visit, fake):
    def mount(dependency, **options):
        app.mount("/ago", make_ago(fake.base_url, identify=from_dependency(dependency, **options)))
        return visit(host(app))

    return mount


def test_the_hosts_own_dependencies_do_not_guard_a_mount_so_it_refuses_by_itself(host, visit, fake):
    def signed_in():
        raise HTTPException(418)

    app = FastAPI(dependencies=[Depends(signed_in)])
    app.get("/page")(lambda: "A page")
    app.mount("/ago", make_ago(fake.base_url, identify=lambda request: None))
    stranger = visit(host(app))

    assert stranger.get("/page").status_code == 418
    assert stranger.get("/ago/widget.js").status_code == 200
    assert error_of(stranger.post(f"{API}/messages", json={"content": "Hi"})) == (401, "sign_in_required")
    assert fake.requests == []


def test_a_security_scheme_identifies_the_visitor_and_its_token_stays_here(visitor_of, fake):
    def current(token: Annotated[str, Depends(OAuth2PasswordBearer("/token"))]):
        return Identity(token, f"{token}@example.com")

    visitor = visitor_of(current)
    assert error_of(visitor.get(f"{API}/config")) == (401, "sign_in_required")

    visitor.headers["Authorization"] = "Bearer ann"
    visitor.ask("The body is still there")

    assert fake.last_request.headers["x-user-email"] == "ann@example.com"
    assert fake.last_request.body["content"] == "The body is still there"
    assert "authorization" not in fake.last_request.headers


def test_overrides_are_honoured_even_when_set_after_the_first_request(app, visitor_of):
    def nobody():
        return None

    visitor = visitor_of(nobody)
    assert error_of(visitor.get(f"{API}/config")) == (401, "sign_in_required")

    app.dependency_overrides[nobody] = lambda: Identity(1)

    assert visitor.get(f"{API}/config").status_code == 200


def test_a_yield_dependency_is_closed_before_ago_is_called(visitor_of, fake):
    requests_at_close = []

    async def database():
        yield "ann"
        requests_at_close.append(len(fake.requests))

    visitor_of(lambda name=Depends(database): Identity(name)).ask()

    assert requests_at_close == [0]


def test_a_dependency_sees_the_hosts_app_and_shares_its_state_with_authorize(app, host, visit, fake):
    def current(request: Request, response: Response):
        response.set_cookie("refreshed", "yes")
        request.state.role = request.app.state.role
        return Identity(1)

    app.state.role = "staff"
    options = {"identify": from_dependency(current), "authorize": lambda request, *_: request.state.role == "staff"}
    app.mount("/ago", make_ago(fake.base_url, **options))

    response = visit(host(app)).get(f"{API}/config")

    assert response.status_code == 200
    assert "set-cookie" not in response.headers


@pytest.mark.parametrize(
    ("error", "signed_out", "refusal"),
    [
        (NotSignedIn(), (NotSignedIn,), (401, "sign_in_required")),
        (NotSignedIn(), NotSignedIn, (401, "sign_in_required")),
        (NotSignedIn(), (), (500, "identity_error")),
        (HTTPException(307, headers={"Location": "/login"}), (), (401, "sign_in_required")),
        (HTTPException(403), (), (403, "forbidden")),
    ],
)
def test_a_dependency_that_raises_refuses_and_never_redirects(visitor_of, fake, error, signed_out, refusal):
    def failing():
        raise error

    assert error_of(visitor_of(failing, signed_out=signed_out).get(f"{API}/config")) == refusal
    assert fake.requests == []


def test_a_missing_required_header_is_refused_and_named_in_the_log(visitor_of, caplog):
    def current(x_api_key: Annotated[str, Header()]):
        return Identity(x_api_key)

    assert error_of(visitor_of(current).get(f"{API}/config")) == (403, "forbidden")
    assert "header.x-api-key" in our_log(caplog)


def test_a_dependency_can_read_the_parameters_of_its_mount(app, host, visit, fake):
    app.mount("/{shop}/ago", make_ago(fake.base_url, identify=from_dependency(lambda shop: Identity(1, f"a@{shop}"))))

    visit(host(app)).get(f"/bikes{API}/config?shop=forged")

    assert fake.last_request.headers["x-user-email"] == "a@bikes"


def test_wrong_arguments_are_refused_at_once():
    with pytest.raises(ConfigurationError, match="the function itself"):
        from_dependency(Depends(lambda: None))
    with pytest.raises(ConfigurationError, match="exception classes"):
        from_dependency(lambda: None, signed_out=[NotSignedIn()])
