"""Nudges and recorded activity through the page API, with the examples of docs/guide/nudges.md as they are printed."""

from playwright.sync_api import expect
from starlette.responses import Response

from ago_asgi.testing import FunctionCall
from tests.support.recipes import code_blocks

PAGE = "guide/nudges.md"


def run_module(widget, source):
    widget.pages.responses["/example.js"] = Response(source, media_type="text/javascript")
    widget.page.evaluate("import('/example.js').then(() => {})")


def last_context(fake):
    return fake.requests_to("/messages")[-1].body.get("client_context", {}).get("entries", {})


def test_the_guides_first_example_nudges_on_a_product_page(load):
    widget = load()
    ago = type("Ago", (), {"widget": lambda **options: widget.pages.add("/products/hat", **options)})
    exec(code_blocks(PAGE, "python")[0], {"ago": ago})
    widget.page.clock.install()
    widget.page.goto("/products/hat")
    widget.with_client("await ago.proactive.setEngaged(false)")

    widget.page.clock.fast_forward(20_000)

    expect(widget.page.locator("#ago-nudge")).to_have_text("Not sure which size you need?")


def test_a_page_draws_its_own_nudge_as_the_guide_shows(load, fake):
    fake.nudge_next("Try SPRING10")
    widget = load()
    run_module(widget, code_blocks(PAGE, "js")[0])

    widget.with_client("ago.proactive.signalFieldError('promo'); ago.proactive.signalFieldError('promo')")
    widget.page.get_by_role("button", name="Try SPRING10").click()

    expect(widget.answer).to_contain_text("You said: Yes, I would like some help.")
    assert widget.with_client("return ago.proactive.getActiveNudge()") is None
    assert fake.requests_to("/evaluate")[0].body["signals"]["fieldErrors"] == {"promo": 2}


def test_the_caps_count_across_page_loads_and_the_days_cap_across_tabs(load):
    count_nudges = """async (frequencyCap) => {
      const { ago, createAgoProactive } = await import("/ago/client.js");
      const triggers = [{ id: "always", when: {}, cooldownMs: 0, intervene: { message: "Hello" } }];
      const proactive = createAgoProactive(ago, { triggers, frequencyCap, enabledOverride: true });
      await Promise.all([proactive.setEngaged(false), ago.getCurrentConversation()]);
      window.count = 0;
      ago.on("nudge:ready", (nudge) => {
        count++;
        proactive.shown(nudge);
        proactive.withdraw();
      });
    }"""
    first = load().page
    first.clock.install(time=0)
    first.clock.pause_at(1_800_000_000)

    def nudges_on(page):
        page.goto("/")
        page.evaluate(count_nudges, {"perSession": 2, "perDay": 3})
        for _ in range(4):
            page.clock.fast_forward(1000)
        return page.evaluate("count")

    assert [nudges_on(first), nudges_on(first), nudges_on(first.context.new_page())] == [2, 0, 1]
    first.clock.fast_forward(24 * 3_600_000)
    assert nudges_on(first.context.new_page()) == 2


def test_the_agent_is_told_how_each_of_its_calls_ended(load, fake):
    widget = load().open()
    widget.with_client("""
      ago.registerFunction("pay", () => "Paid", { parameters: {}, requiresApproval: true });
      ago.registerFunction("find", () => "Found", { parameters: {} });
    """)
    fake.script(FunctionCall("find", {}), FunctionCall("missing", {}), FunctionCall("pay", {}), "Over.")
    widget.send()
    widget.button("Decline").click()
    expect(widget.answer).to_contain_text("Over.")

    activity = fake.requests_to("/continue")[-1].body["client_context"]["entries"]["activity:recent"]
    assert [event["summary"] for event in activity["data"]["events"]] == [
        "The agent called find",
        "The agent called missing, which failed",
        "The agent asked to call pay. The visitor declined, so it did not run",
    ]


def test_the_next_visitors_agent_hears_nothing_of_the_last_ones_activity_or_pages(load, fake):
    widget = load(nudges=[]).open()
    widget.with_client(next(block for block in code_blocks("guide/page-api.md", "js") if "recordActivity" in block))
    widget.with_client("await ago.proactive.setEngaged(false); history.pushState(null, '', '/cart')")
    widget.ask()
    assert last_context(fake)["activity:recent"]["data"]["events"][0]["data"] == {"product": "kettle"}
    assert last_context(fake)["friction_signals"]["data"]["recentRoutes"] == ["/", "/cart"]

    widget.page.request.get("/sign-in/bob")
    widget.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(widget.answers).to_have_count(0)
    widget.ask()

    assert "activity:recent" not in last_context(fake)
    assert last_context(fake)["friction_signals"]["data"]["recentRoutes"] == ["/cart"]
