"""`Identity`, `from_session`, guests, and what happens when the host's login code fails."""

import dataclasses
import itertools
from uuid import UUID

import pytest
from starlette.exceptions import HTTPException
from starlette.routing import Mount, Router

from ago_asgi import AgoError, Identity, from_session
from tests.gateway.support import our_log
from tests.support.site import make_ago
from tests.support.visitor import API, error_of


@pytest.fixture
def sent_for(start_site, visit, fake):
    """The headers that AGO gets for an identity."""

    def send(identity):
        visit(start_site(identify=lambda request: identity)).get(f"{API}/config").raise_for_status()
        return fake.last_request.headers

    return send


@pytest.mark.parametrize("user_id", [42, "42", " 42 "])
def test_a_users_visitor_id_is_a_stored_format(sent_for, user_id):
    assert sent_for(Identity(user_id))["x-user-anon-id"] == "24c38d7f-3f36-467d-950c-e10767a9a7b5"


def test_a_guests_visitor_id_is_a_stored_format(start_site, visit, fake):
    visit(start_site(identify=None, allow_anonymous=True), guest_id="guest-0123456789abcdef").ask()

    assert fake.last_request.headers["x-user-anon-id"] == "cc8db1ce-f19c-47e8-ba03-9f2ba6c6b438"
    assert not {"authorization", "x-user-email"} & set(fake.last_request.headers)


def test_a_host_may_supply_the_visitor_id(sent_for):
    assert sent_for(Identity(42, anon_id="from-before"))["x-user-anon-id"] == "from-before"


@pytest.mark.parametrize("guest_id", ["", "x" * 15, "x" * 129, "user:4242424242424242"])
def test_a_guest_needs_a_usable_id(start_site, visit, fake, guest_id):
    guest = visit(start_site(allow_anonymous=True), guest_id=guest_id)

    assert error_of(guest.get(f"{API}/config")) == (400, "visitor_id_required")
    assert fake.requests == []


def test_signing_out_ends_the_chat_at_the_next_request(alice):
    alice.ask()
    alice.get("/sign-out")

    assert error_of(alice.get(f"{API}/config")) == (401, "sign_in_required")


@pytest.mark.parametrize("user_id", ["ann", 0, UUID(int=7)])
def test_an_id_keeps_its_type(user_id):
    identity = Identity(user_id)

    assert (identity.id, type(identity.id), identity.signed_in) == (user_id, type(user_id), True)


def test_an_identity_is_frozen_and_its_repr_hides_secrets():
    identity = Identity(1, "a@example.com", "hidden", headers={"X-Key": "hidden"}, anon_id="hidden", data="hidden")

    assert "hidden" not in repr(identity)
    with pytest.raises(dataclasses.FrozenInstanceError):
        identity.id = 2


@pytest.mark.parametrize("jwt", [" Bearer  a.b.c\n", "bearer a.b.c", lambda identity: "Bearer a.b.c "])
def test_spaces_and_a_bearer_prefix_are_tolerated(sent_for, jwt):
    headers = sent_for(Identity(1, " ann@example.com\n", jwt))

    assert (headers["authorization"], headers["x-user-email"]) == ("Bearer a.b.c", "ann@example.com")


def test_blank_values_are_left_out(sent_for):
    assert not {"authorization", "x-user-email", "x-widget-permission"} & set(sent_for(Identity(1, " ", "", "")))


def test_an_email_travels_in_its_ascii_form_or_not_at_all(sent_for, caplog):
    assert sent_for(Identity(1, "ann@Bücher.example"))["x-user-email"] == "ann@xn--bcher-kva.example"
    assert "x-user-email" not in sent_for(Identity(1, "zoé@example.com"))
    assert "no ASCII form" in our_log(caplog)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("id", value) for value in ("", " ", True, 1.5, b"1", "a\x00b")),
        ("email", "a@example.com\r\nX-Admin: secret-token"),
        ("jwt", "secret-token\nX: y"),
        ("jwt", "secret-token-é"),
        ("jwt", b"secret-token"),
        ("permission", 7),
        pytest.param("metadata", {"user": object()}, id="metadata"),
        ("headers", {"X-Key": "secret-token\r\nX: y"}),
        ("headers", {"X_User_Email": "secret-token"}),
        ("headers", {"Cookie": "secret-token"}),
    ],
    ids=repr,
)
def test_an_unusable_value_is_an_error_that_names_the_field_but_not_the_value(field, value):
    with pytest.raises(AgoError, match=field) as raised:
        Identity(**{"id": 1, field: value})

    assert raised.value.code == "identity_error"
    assert "secret-token" not in str(raised.value)


def test_the_jwt_function_is_asked_for_each_request_to_ago(start_site, visit, fake):
    serial = itertools.count(1)

    async def mint(identity):
        return f"{identity.id}-{next(serial)}"

    alice = visit(start_site(identify=from_session(jwt=mint)), "alice")
    for path in (f"{API}/config", "/ago/session", f"{API}/config"):
        alice.get(path)

    assert [request.headers["authorization"] for request in fake.requests] == ["Bearer alice-1", "Bearer alice-2"]


def raising(error):
    def callback(*arguments):
        raise error

    return callback


@pytest.mark.parametrize(
    ("identify", "refusal", "logged"),
    [
        (raising(HTTPException(401)), (401, "sign_in_required"), ""),
        (raising(HTTPException(303, headers={"Location": "/login"})), (401, "sign_in_required"), ""),
        (raising(HTTPException(404)), (403, "forbidden"), ""),
        (raising(HTTPException(503)), (500, "identity_error"), "identify raised HTTPException"),
        (raising(ValueError("secret-token")), (500, "identity_error"), "identify raised ValueError in"),
        (lambda request: {"id": 1}, (500, "identity_error"), "identify returned a dict"),
        (lambda request: False, (500, "identity_error"), "identify returned a bool"),
        (lambda request: Identity(None), (500, "identity_error"), "an Identity with no id"),
        (lambda request: Identity(1, "a\nb@example.com"), (500, "identity_error"), "control character"),
        (lambda request: Identity(1, jwt=raising(HTTPException(401))), (401, "sign_in_required"), ""),
        (lambda request: Identity(1, jwt=raising(KeyError("secret-token"))), (500, "identity_error"), "jwt function"),
        (lambda request: Identity(1, jwt=lambda identity: None), (500, "identity_error"), "must be a string"),
        (lambda request: Identity(1, jwt=lambda identity: ""), (500, "identity_error"), "empty token"),
    ],
)
def test_a_failing_login_never_becomes_an_anonymous_chat(start_site, visit, fake, caplog, identify, refusal, logged):
    response = visit(start_site(identify=identify, allow_anonymous=True)).get(f"{API}/config")

    assert error_of(response) == refusal
    assert "location" not in response.headers
    assert "secret-token" not in response.text
    assert logged in our_log(caplog)
    assert fake.requests == []


def test_a_blocking_identify_does_not_hold_up_the_site(start_site, visit):
    def identify(request):
        visit(site).get("/sign-out").raise_for_status()
        return Identity(1)

    site = start_site(identify=identify)

    assert visit(site).get(f"{API}/config").status_code == 200


@pytest.fixture
def with_session(host, visit, fake):
    def get_config(session, identify):
        ago = make_ago(fake.base_url, identify=identify)

        async def app(scope, receive, send):
            await Router([Mount("/ago", ago)])({**scope, **session}, receive, send)

        return visit(host(app)).get(f"{API}/config")

    return get_config


def test_from_session_reaches_into_a_mapping(with_session, fake):
    session = {"user": {"id": 42, "email": "ann@example.com"}, "tokens.ago": "a.b.c"}

    with_session({"session": session}, from_session(id="user.id", email="user.email", jwt="tokens.ago"))

    sent = [fake.last_request.headers[name][:15] for name in ("x-user-anon-id", "x-user-email", "authorization")]
    assert sent == ["24c38d7f-3f36-4", "ann@example.com", "Bearer a.b.c"]


@pytest.mark.parametrize("session", [{}, {"email": "ann@example.com"}, {"user": None}, {"user": "ann"}], ids=str)
def test_a_session_with_no_id_is_nobody(with_session, session):
    assert error_of(with_session({"session": session}, from_session(id="user.id"))) == (401, "sign_in_required")


def test_a_host_with_no_session_is_told_what_to_add(with_session, caplog):
    assert error_of(with_session({}, from_session())) == (500, "identity_error")
    assert "Add SessionMiddleware" in our_log(caplog)
