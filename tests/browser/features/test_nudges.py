"""Nudges from the `nudges` option, as a visitor meets them. The browser's clock is turned by hand."""

import pytest
from playwright.sync_api import expect

from ago_asgi.testing import Gate
from tests.support.servers import wait_until

from .conftest import STRICT

OFFER = "Need a hand?"
DAY_MS = 24 * 3_600_000


def static(when=None, **keys):
    return {"id": "help", "when": when or {}, "intervene": {"type": "static", "message": OFFER}, **keys}


def by_agent(**keys):
    return {"id": "stuck", "when": {}, "intervene": "agent", **keys}


class Visit:
    """A page with nudges, on which time passes only when the test says so."""

    def __init__(self, widget):
        self.widget, self.page = widget, widget.page
        self.bubble = self.page.locator("#ago-nudge")

    def goto(self, path):
        self.page.goto(path)
        # With the chat started and the tenant's settings read, a tick has nothing to wait for.
        self.widget.with_client("""
          await ago.proactive.setEngaged(false);
          await window[Symbol.for("ago.chat")].config().catch(() => {});
        """)
        expect(self.page.locator("#ago-nudge-status")).to_be_attached()
        return self

    def wait(self, milliseconds=1000):
        self.page.clock.fast_forward(milliseconds)

    def is_nudged_after(self, milliseconds=1000):
        self.wait(milliseconds)
        return self.bubble.is_visible()


@pytest.fixture
def visit(load):
    def start(*triggers, paths=("/a",), **options):
        widget = load()
        for path in paths:
            widget.pages.add(path, nudges=list(triggers), headers=STRICT, **options)
        widget.page.clock.install(time=0)
        widget.page.clock.pause_at(1_800_000_000)
        return Visit(widget).goto(paths[0])

    return start


def reported(fake):
    return [event["type"] for event in fake.nudge_events]


def test_an_idle_visitor_is_nudged_without_losing_focus_and_accepting_starts_the_chat(visit, fake):
    here = visit(static({"idleMs": 20_000}, goal="Choose a size", kickoff="Which size do I need?"))
    assert not here.is_nudged_after(15_000)
    here.page.mouse.move(50, 50)
    assert not here.is_nudged_after(15_000)

    assert here.is_nudged_after(5000)
    expect(here.page.get_by_role("status")).to_have_text(OFFER)
    assert here.page.evaluate("document.activeElement === document.body")
    here.page.clock.resume()
    assert here.widget.violations() == []
    here.page.keyboard.press("Tab")
    here.page.keyboard.press("Enter")

    expect(here.widget.answer).to_contain_text("You said: Which size do I need?")
    expect(here.bubble).to_be_hidden()
    assert (
        fake.requests_to("/messages")[0].body["client_context"]["entries"]["friction_signals"]["data"]["route"] == "/a"
    )
    here.wait(5000)
    wait_until(lambda: reported(fake) == ["shown", "accepted"])


def test_a_dismissal_is_reported_as_the_page_is_left_and_holds_for_a_day(visit, fake):
    here = visit(static())
    assert here.is_nudged_after()

    here.bubble.press("Escape")
    expect(here.widget.launcher).to_be_focused()
    here.goto("/a")

    wait_until(lambda: reported(fake) == ["shown", "dismissed"])
    assert not here.is_nudged_after(DAY_MS - 5000)
    assert here.is_nudged_after(10_000)


def test_escape_dismisses_a_nudge_and_leaves_the_focus_where_it_is(visit):
    here = visit(static(), body='<input aria-label="Search">{widget}')
    here.page.get_by_label("Search").focus()
    assert here.is_nudged_after()

    here.page.keyboard.press("Escape")

    expect(here.page.get_by_label("Search")).to_be_focused()
    assert not here.is_nudged_after(120_000)


@pytest.mark.parametrize(
    ("keys", "language", "said"),
    [
        ({"goal": "Sell a hat"}, "en", "Yes, I would like some help."),
        ({"goal": "Sell a hat"}, "fr-CA", "Oui, je veux bien de l\u2019aide."),
        ({"kickoff": "Which size?"}, "en", "Which size?"),
    ],
)
def test_accepting_begins_a_conversation_in_which_the_agent_knows_the_offer(visit, fake, keys, language, said):
    here = visit(static(**keys), language=language)
    assert here.is_nudged_after()
    here.page.clock.resume()

    here.bubble.click()

    expect(here.widget.answer).to_contain_text(f"You said: {said}")
    expect(here.widget.input).to_be_focused()
    offer = fake.requests_to("/messages")[0].body["client_context"]["entries"]["nudge:accepted"]["data"]
    assert (offer["message"], offer.get("goal")) == (OFFER, keys.get("goal"))
    assert "nudge:accepted" not in here.widget.with_client("return ago.getContextSnapshot().entries")


def test_a_button_whose_function_is_missing_opens_the_chat(visit):
    action = {"label": "Show me", "functionName": "openGuide"}
    here = visit({"id": "help", "when": {}, "intervene": {"message": OFFER, "action": action}})
    assert here.is_nudged_after()
    here.page.clock.resume()

    here.page.get_by_role("button", name="Show me").click()

    expect(here.widget.input).to_be_focused()


def test_a_nudge_goes_when_a_router_leaves_the_pages_that_it_is_for(visit):
    here = visit(static({"route": "/products/:name"}), paths=("/products/hat",))
    assert here.is_nudged_after()

    here.page.evaluate("history.pushState(null, '', '/products/cap')")
    assert here.is_nudged_after()
    here.page.evaluate("history.pushState(null, '', '/checkout')")
    assert not here.is_nudged_after()


def test_a_nudge_that_comes_too_late_to_be_drawn_spends_no_cooldown(visit, fake):
    gate = Gate()
    fake.reply_next(200, {"intervene": True, "message": "Too late"}, after=gate, to="/proactive/evaluate")
    fake.nudge_next("Stuck?")
    here = visit(by_agent(cooldownMs=DAY_MS))
    here.wait()
    wait_until(lambda: fake.requests_to("/evaluate"))

    here.widget.with_client("ago.hide()")
    with here.page.expect_event("requestfinished", lambda request: request.url.endswith("/evaluate")):
        gate.open()
    here.goto("/a").wait()

    expect(here.bubble).to_have_text("Stuck?")
    here.wait(5000)
    wait_until(lambda: [event.get("message") for event in fake.nudge_events] == ["Stuck?"])


def test_going_back_and_forth_between_whole_pages_is_a_bounce(visit):
    here = visit(static({"routeBounces": 1, "route": "/products/:name/"}), paths=("/cart", "/products/café"))
    assert not here.goto("/products/café").is_nudged_after()
    assert not here.goto("/cart").is_nudged_after()
    assert here.goto("/products/café").is_nudged_after()


def test_three_quick_clicks_on_one_spot_are_rage_and_scattered_ones_are_not(visit):
    here = visit(static({"rageClicks": 1}))
    for x in (100, 200, 300):
        here.page.mouse.click(x, 200)
    assert not here.is_nudged_after(2000)

    for x in (100, 110, 120):
        here.page.mouse.click(x, 200)
    assert here.is_nudged_after()


def test_an_open_panel_takes_the_nudge_away_and_holds_back_the_next(visit):
    here = visit(static(cooldownMs=0))
    assert here.is_nudged_after()

    here.page.clock.resume()
    here.widget.open()
    assert not here.is_nudged_after(120_000)

    here.widget.button("Close chat").click()
    expect(here.bubble).to_be_visible()


def test_an_opt_out_lasts_and_the_vendors_is_honoured(visit):
    here = visit(static(cooldownMs=0))
    assert here.is_nudged_after()
    here.widget.with_client("ago.proactive.optOut()")
    expect(here.bubble).to_be_hidden()
    assert not here.goto("/a").is_nudged_after()

    here.page.evaluate("localStorage.ago_proactive = JSON.stringify({ optOut: false })")
    assert here.is_nudged_after()


@pytest.mark.parametrize("config", [{"proactive": {"enabled": "true"}}, {}], ids=["not exactly true", "absent"])
def test_a_tenant_that_has_not_switched_nudges_on_gets_none(visit, fake, config):
    fake.reply_next(200, config, to="/config")
    here = visit(static(), by_agent())

    assert not here.is_nudged_after()
    assert not here.is_nudged_after(120_000)
    assert [request.path for request in fake.requests if "proactive" in request.path] == []


def test_a_misspelt_condition_is_named_and_nudges_nobody(visit):
    here = visit(static({"idle_ms": 60_000}))

    assert not here.is_nudged_after()
    assert not here.is_nudged_after()
    assert len([line for line in here.widget.console if "idle_ms is not one of the conditions" in line]) == 1


@pytest.mark.parametrize("requires_approval", [False, True])
def test_the_agents_nudge_is_text_and_its_button_never_stands_in_for_an_approval(visit, fake, requires_approval):
    fake.nudge_next("<b>Stuck?</b>", {"label": "Empty it", "function_name": "emptyCart", "arguments": {"all": True}})
    here = visit(by_agent())
    here.widget.with_client(f"""
      window.ran = [];
      const handler = (values) => ran.push(values);
      ago.registerFunction({{ name: "emptyCart", description: "Empty the cart", handler,
        parameters: {{ type: "object", properties: {{}} }}, requiresApproval: {str(requires_approval).lower()} }});
    """)
    here.wait()
    expect(here.bubble).to_contain_text("<b>Stuck?</b>")
    here.page.clock.resume()

    if requires_approval:
        expect(here.bubble).to_have_text("<b>Stuck?</b>")
        here.bubble.click()
        expect(here.widget.input).to_be_visible()
        assert here.page.evaluate("ran") == []
    else:
        assert here.widget.violations() == []
        here.page.get_by_role("button", name="Empty it").click()
        wait_until(lambda: here.page.evaluate("ran") == [{"all": True}])


def test_a_failed_evaluation_is_silent_and_the_next_waits_a_minute(visit, fake):
    fake.reply_next(500, to="/proactive/evaluate")
    fake.nudge_next("Stuck?")
    here = visit(by_agent())

    with here.page.expect_event("requestfinished", lambda request: request.url.endswith("/evaluate")):
        here.wait()
    assert not here.is_nudged_after(50_000)
    assert len(fake.requests_to("/evaluate")) == 1

    here.page.clock.resume()
    here.wait(10_000)
    expect(here.bubble).to_have_text("Stuck?")


def test_nothing_is_asked_until_a_trigger_matches_and_a_page_without_nudges_fetches_none_of_their_code(load):
    waiting = load(nudges=[static({"route": "/checkout"})])
    waiting.with_client("await ago.proactive.setEngaged(false)")
    assert [url for url in waiting.requests if "/api/" in url or "/session" in url] == []

    plain = load().open()
    plain.ask()
    assert [url for url in plain.requests if "nudges" in url] == []
