"""A host turns a visitor down in its own words, and gives each plan its own rate."""

from datetime import timedelta

import pytest
from fastapi import FastAPI

from ago_asgi import ConfigurationError, Identity, Limits, Refusal
from ago_asgi.fastapi import from_dependency
from tests.dialects.wire import AG_UI, AI_SDK
from tests.gateway.support import message_of, our_log
from tests.support.site import make_ago
from tests.support.visitor import API, error_of

WORDS = 'Monthly quota used: <b>500</b> "messages" é'
REQUESTS = {
    "ago": (f"{API}/messages", {"content": "Hi"}),
    "ag-ui": (AG_UI.path, AG_UI.body(AG_UI.message("user", "Hi"))),
    "ai-sdk": (AI_SDK.path, AI_SDK.body(AI_SDK.message("user", "Hi"))),
}


def refuse(*arguments):
    raise Refusal(WORDS, status=402, retry_after=timedelta(seconds=89.5))


def send(visitor):
    return visitor.post(f"{API}/messages", json={"content": "Hi"})


@pytest.mark.parametrize("callback", ["identify", "tenant", "authorize"])
def test_a_refusal_reaches_every_kind_of_client_word_for_word(start_site, visit, fake, caplog, callback):
    alice = visit(start_site(**{callback: refuse}), "alice")

    for path, body in REQUESTS.values():
        response = alice.post(path, json=body)
        assert (error_of(response), message_of(response)) == ((402, "refused"), WORDS)
        assert response.headers["retry-after"] == "90"
    assert (fake.requests, our_log(caplog)) == ([], "")


def test_a_refusal_from_a_dependency_is_a_403_by_default(host, visit, fake):
    def suspended():
        raise Refusal(" Your account is suspended. ")

    app = FastAPI()
    app.mount("/ago", make_ago(fake.base_url, identify=from_dependency(suspended)))

    response = send(visit(host(app)))

    assert (error_of(response), message_of(response)) == ((403, "refused"), "Your account is suspended.")
    assert "retry-after" not in response.headers


@pytest.mark.parametrize(
    ("arguments", "fix"),
    [((" ",), "message"), (("No", 500), "402, 403 or 429"), (("No", 429, "1\r\nX: y"), "seconds")],
)
def test_a_wrong_refusal_says_what_is_wrong(arguments, fix):
    with pytest.raises(ConfigurationError, match=fix):
        Refusal(*arguments)


def test_every_window_of_a_rate_holds(start_site, visit):
    alice = visit(start_site(limits=Limits(messages=" 100/minute ;2/DAY; ")), "alice")

    responses = [send(alice) for _ in range(3)]

    assert [response.status_code for response in responses] == [200, 200, 429]
    assert int(responses[2].headers["retry-after"]) > 40_000


@pytest.mark.parametrize("limit", ["messages", "requests"])
def test_each_plan_has_its_own_rate_and_an_upgrade_works_at_once(start_site, visit, limit):
    plans = {"alice": "1/day", "bob": "3/day", "root": None}
    site = start_site(limits=Limits(**{limit: lambda identity: plans[identity.id]}))
    visitors = {name: visit(site, name) for name in plans}

    def accepted(name):
        return [send(visitors[name]).status_code for _ in range(4)].count(200)

    assert [accepted(name) for name in plans] == [1, 3, 4]
    plans["alice"] = "2/day"
    assert accepted("alice") == 2


def test_a_rate_function_is_asked_about_guests_too_and_their_address_gets_a_multiple(start_site, visit):
    async def rate(identity):
        return "9/day" if identity.signed_in else "1/day"

    site = start_site(allow_anonymous=True, limits=Limits(messages=rate, guests_per_address=2))

    statuses = [send(visit(site, guest_id=f"guest-{guest:016}")).status_code for guest in (0, 0, 1, 2)]

    assert statuses == [200, 429, 200, 429]


@pytest.mark.parametrize("rate", [lambda identity: "often", lambda identity: 5, lambda identity: identity.data.paid])
def test_a_rate_function_that_fails_lets_nothing_through(start_site, visit, fake, caplog, rate):
    visitor = visit(start_site(identify=lambda request: Identity(1), limits=Limits(messages=rate)))

    assert (error_of(send(visitor)), fake.requests) == ((500, "identity_error"), [])
    assert "Limits.messages" in our_log(caplog)


def test_a_rate_function_with_the_wrong_parameters_is_refused_at_start_up():
    with pytest.raises(ConfigurationError, match=r"Limits.requests must be a function that takes \(identity\)"):
        Limits(requests=lambda: "1/day")


@pytest.mark.parametrize("body", ["<h1>Blocked by the firewall</h1>", ""], ids=["a page", "nothing"])
@pytest.mark.parametrize(
    ("status", "code"), [(403, "forbidden"), (404, "not_found"), (413, "too_large"), (429, "rate_limited")]
)
def test_a_refusal_of_agos_that_is_not_json_keeps_its_status(alice, fake, caplog, status, code, body):
    for path, fields in [*REQUESTS.values(), (f"{API}/tickets", {})]:
        fake.reply_next(status, body, {"Content-Type": "text/html", "Retry-After": "7"})

        response = alice.post(path, json=fields)

        assert (error_of(response), response.headers["retry-after"]) == ((status, code), "7")
        assert "firewall" not in response.text
    assert f"status {status}" in our_log(caplog)


def test_agos_refusal_of_our_token_is_not_a_request_to_sign_in(site, alice, visit, fake):
    fake.refuse_next(401, "Bad token")

    assert error_of(send(alice)) == (401, "refused_by_script")
    assert error_of(send(visit(site))) == (401, "sign_in_required")
