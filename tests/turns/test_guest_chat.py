"""`carry_guest_chat`: what a guest said reaches the agent after sign-in, and nothing goes the other way."""

import pytest

from ago_asgi import ConfigurationError, Timeouts
from ago_asgi.testing import FunctionCall, Gate
from tests.support.site import make_ago
from tests.support.visitor import API, error_of, text_of
from tests.turns.support import BROWSER_FUNCTIONS, continued, final_status, submit

ON = {"allow_anonymous": True, "carry_guest_chat": True}
KEY = "server:earlier_conversation"
SAID = [{"role": "user", "text": "Where is my order?"}, {"role": "assistant", "text": "Please sign in first."}]


@pytest.fixture
def signed_in_after_chatting(start_site, visit, fake):
    """Returns a browser, and the id of the conversation that it had as a guest."""

    def start(ago=None, **options):
        browser = visit(start_site(ago, **{**ON, **options}))
        fake.script(SAID[1]["text"])
        earlier = browser.ask(SAID[0]["text"])[0].data["thread"]["id"]
        browser.get("/sign-in/alice")
        return browser, earlier

    return start


def earlier_in(request):
    return (request.body.get("client_context") or {"entries": {}})["entries"].get(KEY)


def test_it_needs_guests():
    with pytest.raises(ConfigurationError, match="allow_anonymous"):
        make_ago("https://acme.example", carry_guest_chat=True)


@pytest.mark.parametrize("verify_ownership", [False, True])
def test_the_tab_and_the_agent_get_what_the_guest_said(signed_in_after_chatting, fake, verify_ownership):
    browser, earlier = signed_in_after_chatting(verify_ownership=verify_ownership)
    as_guest = fake.last_request.headers["x-user-anon-id"]

    assert browser.get("/ago/session").json()["carry_guest_chat"] is True
    shown = browser.get(f"/ago/guest-conversations/{earlier}").json()["messages"]
    own = browser.ask("done", guest_conversation_id=earlier)[0].data["thread"]["id"]

    reading, sent = fake.requests[-2:]
    assert [message["content"] for message in shown] == [message["text"] for message in SAID]
    assert own != earlier
    assert earlier_in(sent)["data"] == SAID
    assert "unverified" in earlier_in(sent)["description"]
    assert "guest_conversation_id" not in sent.body
    assert reading.headers["x-user-anon-id"] == as_guest != sent.headers["x-user-anon-id"]
    assert not {"authorization", "x-user-email"} & set(reading.headers)


def test_every_continue_repeats_it(signed_in_after_chatting, fake):
    ago = make_ago(fake.base_url, **ON)
    ago.function(name="orders", description="List orders.")(lambda: "None")
    browser, earlier = signed_in_after_chatting(ago)
    fake.script(FunctionCall("host__orders"), "So. ", FunctionCall("showBasket"), "There.")

    paused = browser.ask("done", guest_conversation_id=earlier, **BROWSER_FUNCTIONS)
    submit(browser, paused[-1].data["waiting_tool_call_ids"][0])

    assert text_of(continued(browser, paused[0].data["message_id"], guest_conversation_id=earlier)) == "There."
    assert [earlier_in(request)["data"] for request in fake.requests_to("/continue")] == [SAID, SAID]


def test_after_signing_out_nothing_of_the_users_can_be_read(signed_in_after_chatting, fake):
    fake.checks_ownership = False
    browser, earlier = signed_in_after_chatting(verify_ownership=True)
    own = browser.ask("my secret", guest_conversation_id=earlier)[0].data["thread"]["id"]
    into_the_guests = {"content": "my secret", "conversation_id": earlier, "guest_conversation_id": earlier}
    assert browser.post(f"{API}/messages", json=into_the_guests).is_client_error

    browser.get("/sign-out")

    assert [each["id"] for each in browser.get(f"{API}/conversations").json()["data"]] == [earlier]
    assert "my secret" not in browser.get(f"{API}/conversations/{earlier}").text
    for path in (f"{API}/conversations/{own}", f"/ago/guest-conversations/{own}"):
        assert error_of(browser.get(path)) == (404, "not_found")


@pytest.mark.parametrize(("verifies", "refusal"), [(True, (404, "not_found")), (False, (400, "invalid_request"))])
def test_the_guests_conversation_cannot_go_on(signed_in_after_chatting, verifies, refusal):
    browser, earlier = signed_in_after_chatting(verify_ownership=verifies)
    fields = {"content": "done", "conversation_id": earlier, "guest_conversation_id": earlier}

    assert error_of(browser.post(f"{API}/messages", json=fields)) == refusal


def refuse_guests_history(request, identity, action):
    return identity.signed_in or action.name != "read_conversation"


@pytest.mark.parametrize(
    ("options", "guest_id", "status"),
    [
        ({"verify_ownership": False}, "another-guest-0123456789", 403),
        ({"verify_ownership": True}, "another-guest-0123456789", 404),
        ({}, "", 400),
        ({"authorize": refuse_guests_history}, None, 403),
        ({"carry_guest_chat": False}, None, 404),
    ],
    ids=["another guest's", "another guest's at a careless AGO", "no guest", "refused by authorize", "switched off"],
)
def test_what_the_guest_could_not_read_is_left_out_and_the_message_goes(
    signed_in_after_chatting, fake, options, guest_id, status
):
    fake.checks_ownership = not options.get("verify_ownership")
    browser, earlier = signed_in_after_chatting(**options)
    if guest_id is not None:
        browser.headers["x-user-anon-id"] = guest_id

    assert browser.get(f"/ago/guest-conversations/{earlier}").status_code == status
    assert final_status(browser.ask("done", guest_conversation_id=earlier)) == "DONE"
    assert earlier_in(fake.last_request) is None


def test_a_read_that_hangs_does_not_hold_the_message(signed_in_after_chatting, fake):
    browser, earlier = signed_in_after_chatting(timeouts=Timeouts(connect=1))
    fake.reply_next(200, after=Gate(), to=earlier)

    assert final_status(browser.ask("done", guest_conversation_id=earlier)) == "DONE"
    assert earlier_in(fake.last_request) is None


def test_only_the_newest_20000_visible_characters_are_given(signed_in_after_chatting, fake):
    browser, earlier = signed_in_after_chatting()
    messages = [
        {"role": "user", "content": "too old"},
        {"role": "assistant", "content": "a" * 10 + "b" * 19_997},
        {"role": "user", "content": "hidden", "hidden": True},
        {"role": "system", "content": '{"event": "handoff_requested"}'},
        {"role": "user", "content": "new", "tool_call_data": [{"type": "reasoning", "message": "A thought"}]},
    ]
    fake.reply_next(200, {"id": earlier, "messages": messages}, to=earlier)

    browser.ask("done", guest_conversation_id=earlier)

    expected = [{"role": "assistant", "text": "b" * 19_997}, {"role": "user", "text": "new"}]
    assert earlier_in(fake.last_request)["data"] == expected


@pytest.mark.parametrize("carries", [True, False])
def test_a_guests_message_is_found_by_its_key_after_sign_in_and_only_with_that_guest_id(start_site, visit, carries):
    browser = visit(start_site(allow_anonymous=True, carry_guest_chat=carries))
    browser.post(f"{API}/messages?once=k1", json={"content": "Hello"})
    as_guest = browser.get("/ago/once/message/k1").json()
    assert error_of(browser.get("/ago/once/guest_message/k1")) == (404, "not_found")

    browser.get("/sign-in/alice")
    found = browser.get("/ago/once/guest_message/k1")
    with_another_id = browser.get("/ago/once/guest_message/k1", headers={"x-user-anon-id": "x" * 32})

    if carries:
        assert (found.json(), as_guest["state"], with_another_id.json()["state"]) == (as_guest, "done", "unknown")
    else:
        assert error_of(found) == (404, "not_found")
