"""Starters, from the option and from AGO's dashboard."""

import pytest
from playwright.sync_api import expect

HOME = {
    "title": "<b>Welcome</b>",
    "subtitle": "We answer at once.",
    "home_starters": [
        {"id": "1", "title": "Orders", "description": "Track an order", "initial_message": "Where is it?"},
        {"id": "2", "title": "Ask sales", "agent_id": "sales"},
        {"id": "3", "initial_message": "No label"},
    ],
}


def sent(fake):
    return [(request.body["content"], request.body.get("agent_id")) for request in fake.requests_to("/messages")]


def test_a_starter_sends_its_message_to_its_agent_and_shows_only_in_an_empty_chat(load, fake):
    starters = ["Track my order", {"label": "<b>Sales</b>", "message": "I want a quote", "agent": "sales"}]
    widget = load(starters=starters, welcome="Hello", settings={"agents": ["sales"]}).open()
    expect(widget.part("starter")).to_have_text(["Track my order", "<b>Sales</b>"])
    assert widget.violations() == []

    widget.button("<b>Sales</b>").click()
    expect(widget.button("Copy answer")).to_be_visible()
    expect(widget.input).to_be_focused()
    expect(widget.part("starters")).to_be_hidden()
    widget.ask("For ten")
    widget.button("New chat").click()
    widget.button("Track my order").click()

    expect(widget.answer).to_contain_text("You said: Track my order")
    assert sent(fake) == [("I want a quote", "sales"), ("For ten", "sales"), ("Track my order", None)]


def test_the_dashboards_home_replaces_the_pages_own(load, fake):
    fake.configure(home_page=HOME)
    widget = load(home=True, starters=["Ours"], welcome="Hello", settings={"starter_agents": True}).open()

    expect(widget.part("starter")).to_have_text(["Track an order", "Ask sales"])
    expect(widget.part("empty")).to_have_text("<b>Welcome</b>We answer at once.")
    assert widget.violations() == []
    widget.button("Ask sales").click()
    expect(widget.answer).to_contain_text("You said: Ask sales")
    assert sent(fake) == [("Ask sales", "sales")]


def test_a_starter_for_an_agent_that_is_not_allowed_is_not_shown(load, fake):
    fake.configure(home_page=HOME)
    widget = load(home=True).open()

    expect(widget.part("starter")).to_have_text(["Track an order"])


def test_the_pages_own_starter_for_an_agent_that_is_not_allowed_is_not_shown_and_the_log_says_why(load, fake, caplog):
    fake.configure(home_page=HOME)
    starters = ["Anyone", *({"label": agent, "agent": agent} for agent in ("billing", "admin", "sales"))]
    widget = load(starters=starters, settings={"agents": ["billing"], "starter_agents": True}).open()

    expect(widget.part("starter")).to_have_text(["Anyone", "billing", "sales"])
    expect(widget.alert).to_have_count(0)
    assert "the agent 'admin'. Add it to agents" in caplog.text


@pytest.mark.parametrize(("status", "shown"), [(429, []), (404, ["Sales"])])
def test_a_starter_for_an_agent_is_shown_only_once_the_mount_has_let_that_agent_through(load, fake, status, shown):
    fake.configure(home_page={"subtitle": "We answer at once."})
    widget = load(home=True, starters=[{"label": "Sales", "agent": "sales"}])
    widget.page.route("**/config?agent_id=*", lambda route: route.fulfill(status=status))
    widget.open()

    expect(widget.part("empty")).to_have_text("How can we help?We answer at once.")
    expect(widget.part("starter")).to_have_text(shown)


def test_the_pages_own_starters_stand_if_the_dashboard_cannot_be_read(load, fake):
    fake.refuse_next(500, "Down", to="/config")
    widget = load(home=True, starters=["Ours"])
    with widget.page.expect_response("**/config*"):
        widget.open()

    widget.button("Ours").click()
    expect(widget.answer).to_contain_text("You said: Ours")
    expect(widget.alert).to_have_count(0)


def test_the_dashboards_opening_message_is_sent_once_into_an_untouched_chat(load, fake):
    fake.configure(home_page={"title": "Welcome", "widget_starter": {"id": "w", "initial_message": "Show me around"}})
    widget = load(home=True).open()
    expect(widget.answer).to_contain_text("You said: Show me around")

    widget.page.reload()
    expect(widget.part("home-title")).to_be_attached()
    widget.button("New chat").click()
    widget.page.reload()
    expect(widget.part("home-title")).to_be_visible()
    widget.with_client("await ago.reset()")
    expect(widget.part("home-title")).to_be_visible()
    widget.ask("My own")
    assert sent(fake) == [("Show me around", None), ("My own", None)]
