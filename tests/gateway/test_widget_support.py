"""What the widget relies on: starters that work, the facts in /session, and replies that no cache keeps."""

from dataclasses import replace

import pytest

from ago_asgi import Identity
from tests.gateway.support import message_of, our_log
from tests.support.visitor import API, error_of


def starter(agent):
    return {"id": f"for-{agent}", "title": "Ask", "agent_id": agent}


@pytest.fixture
def starters(fake):
    """Starters for no agent, the default one, a listed one, and two that only AGO's dashboard knows."""
    agents = (None, "support", "ag-17", "ag-unlisted")
    fake.configure(home_page={"home_starters": list(map(starter, agents)), "widget_starter": starter("ag-greeter")})


def offered_to(visitor):
    page = visitor.get(f"{API}/config").json()["permissions"][0]["home_page"]
    return [each["agent_id"] for each in (*page["home_starters"], page["widget_starter"]) if each]


def send_to(visitor, agent):
    return visitor.post(f"{API}/messages", json={"content": "Hi", "agent_id": agent})


def test_a_starter_whose_agent_is_not_allowed_is_left_out_and_the_log_says_why_once(
    start_site, visit, fake, caplog, starters
):
    alice = visit(start_site(agent="support", agents=["ag-17"]), "alice")

    assert offered_to(alice) == offered_to(alice) == [None, "support", "ag-17"]
    assert [send_to(alice, agent).status_code for agent in offered_to(alice)] == [200] * 3
    assert error_of(send_to(alice, "ag-unlisted")) == (403, "agent_not_allowed")
    assert our_log(caplog).count("'ag-unlisted'. Add that to agents, or pass starter_agents=True") == 1


def test_a_starter_for_an_agent_that_has_an_alias_is_offered_under_that_alias(start_site, visit, fake, starters):
    alice = visit(start_site(agents={"sales": "ag-17"}), "alice")

    assert offered_to(alice) == [None, "sales"]
    assert send_to(alice, "sales").status_code == 200
    assert fake.last_request.body["agent_id"] == "ag-17"


def test_with_starter_agents_every_starter_works_and_no_other_agent_does(start_site, visit, fake, starters):
    alice = visit(start_site(starter_agents=True), "alice")

    # Before any read of the config, as on a worker that has not served this visitor yet.
    for agent in ("ag-unlisted", "ag-unlisted", "ag-greeter"):
        assert send_to(alice, agent).status_code == 200
        assert fake.last_request.body["agent_id"] == agent
    assert len(fake.requests_to("/config")) == 2
    assert offered_to(alice) == [None, "support", "ag-17", "ag-unlisted", "ag-greeter"]
    assert error_of(send_to(alice, "staff")) == (403, "agent_not_allowed")


def test_a_starters_agent_is_allowed_only_for_the_visitor_and_permission_that_were_offered_it(
    start_site, visit, fake, starters
):
    who = [Identity("ann", permission="staff")]
    visitor = visit(start_site(starter_agents=True, identify=lambda request: who[-1]))
    assert send_to(visitor, "ag-unlisted").status_code == 200
    fake.configure(home_page={})

    for other in (replace(who[0], id="bob"), replace(who[0], permission="public")):
        who.append(other)
        assert error_of(send_to(visitor, "ag-unlisted")) == (403, "agent_not_allowed")


def test_a_starter_whose_agent_authorize_refuses_is_left_out(start_site, visit, starters):
    site = start_site(starter_agents=True, authorize=lambda request, identity, action: action.agent != "ag-greeter")

    assert offered_to(visit(site, "alice")) == [None, "support", "ag-17", "ag-unlisted"]


def test_the_session_says_when_a_ticket_must_ask_for_an_email_and_only_then_is_the_typed_one_used(
    start_site, visit, fake
):
    site = start_site(allow_anonymous=True)

    for visitor, needs_email, sent in [
        (visit(site, "alice"), None, "alice@example.com"),
        (visit(site), True, "typed@example.com"),
    ]:
        visitor.post(f"{API}/tickets", json={"subject": "Help", "body": "Please", "email": "typed@example.com"})
        assert fake.last_request.body["email"] == sent
        assert visitor.get("/ago/session").json().get("needs_email") is needs_email


def test_the_ticket_forms_query_and_the_widgets_language_reach_ago_but_its_cache_buster_does_not(alice, fake):
    response = alice.get(f"{API}/config?ticket_form_i18n=1&language=fr&_=x1", headers={"Accept-Language": "fr"})

    assert fake.last_request.query == {"ticket_form_i18n": "1", "language": "fr"}
    assert fake.last_request.headers["accept-language"] == "fr"
    assert response.headers["cache-control"] == alice.get("/ago/session?_=x2").headers["cache-control"] == "no-store"


def test_a_comment_of_five_thousand_characters_passes_and_a_longer_one_is_named(alice, fake):
    path = f"{API}/messages/{alice.ask()[0].data['message_id']}/feedback"

    assert alice.post(path, json={"rating": "negative", "comment": "é" * 5000}).is_success
    refused = alice.post(path, json={"rating": "negative", "comment": "é" * 5001})
    assert (error_of(refused), len(fake.requests_to("/feedback"))) == ((400, "invalid_request"), 1)
    assert "at most 5000 characters" in message_of(refused)
