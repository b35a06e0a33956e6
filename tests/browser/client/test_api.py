import gzip

from ago_asgi.testing import FunctionCall, Tool

METHODS = """
    addDynamicContext approveFunction close confirmToolCall continueMessage enableAutoPageContext
    executeClientFunction getContextSnapshot getConversation getConversations getCurrentConversation getFormCollector
    getMessages getRegisteredFunctions isGenerating notifyContextChanged off on once open register registerFunction
    registerNavigationFunction registerPageStateFunction registerRenderer registerResumeGate rejectFunction
    rejectToolCall removeContext removeDynamicContext reset resumePendingClientFunctions sendMessage setContext stop
    stopMessage submitConversationFeedback submitFeedback submitFormCollector submitToolCallForm unregisterFunction
    unregisterNavigationFunction unregisterPageStateFunction updateConfig waitFor
    clearActivity getRecentActivity proactive recordActivity hide show updateWidget
"""
HELPERS = """
    copyToClipboard getLocalStorage getUserLocation highlightElement openUrl scrollToElement setLocalStorage setTheme
    showConfirmDialog showNotification showToast submitForm trackEvent withHandler
"""
WITH_HELPERS = """
    import * as helpers from "/ago/helpers.js";
    ago.register(Object.values(helpers).filter((helper) => helper.handler));
"""


def run(tab, name, **values):
    call = "([name, values]) => ago.executeClientFunction(name, values).catch((error) => error.message)"
    return tab(call, [name, values])


def test_the_public_names_are_pinned(tab):
    exports = "(path) => import(path).then(Object.keys)"

    assert tab(exports, "/ago/client.js") == [
        "ago",
        "createAgoProactive",
        "createFormCollector",
        "createMessageStream",
        "loadFormCollector",
    ]
    assert tab(exports, "/ago/helpers.js") == HELPERS.split()
    assert tab("Object.getOwnPropertyNames(Object.getPrototypeOf(ago)).sort()") == sorted(
        ["constructor", *METHODS.split()]
    )
    assert tab("[Object.keys(ago), ago.getRegisteredFunctions()]") == [[], []]


def test_importing_calls_no_api_and_a_first_answer_fetches_no_more_code(tab, fake):
    requests = []
    tab.page.on("request", lambda request: requests.append(request))
    tab.go()
    assert [request.url for request in requests if request.resource_type == "fetch"] == []
    assert [request.url for request in requests if "helpers" in request.url] == []
    [core] = [request for request in requests if request.url.endswith("/core.js")]

    requests.clear()
    tab.ask()

    assert len(fake.requests_to("/messages")) == 1
    assert [request.url for request in requests if request.resource_type == "script"] == []
    assert 0 < len(gzip.compress(core.response().body())) <= 16_000


def test_events_can_be_heard_once_dropped_and_awaited(tab):
    heard = tab("""async () => {
        const heard = [];
        const dropped = () => heard.push("dropped");
        addEventListener("error", (event) => event.preventDefault());
        ago.on("context:changed", () => { throw new Error("The page's own fault"); });
        ago.on("context:changed", (context) => heard.push(context && Object.keys(context.entries)));
        ago.once("context:changed", () => heard.push("once"));
        ago.once("context:changed", dropped);
        ago.off("context:changed", dropped);
        ago.setContext("a", { name: "A" });
        ago.removeContext("a");
        return heard;
    }""")

    assert heard == [["a"], "once", None]
    assert tab.failure("ago.waitFor('message:complete', { timeout: 1 })") == "timeout"


def test_context_is_read_at_each_message_and_a_broken_provider_is_left_out(tab, fake):
    tab("""() => {
        let reads = 0;
        addEventListener("error", (event) => event.preventDefault());
        ago.addDynamicContext("reads", () => ({ data: { count: ++reads } }));
        ago.addDynamicContext("broken", () => ({ data: { window } }));
        ago.addDynamicContext("nothing", () => null);
        ago.enableAutoPageContext();
    }""")
    tab.ask()
    tab.ask()

    entries = fake.last_request.body["client_context"]["entries"]
    assert (sorted(entries), entries["reads"]) == (["browser-page", "reads"], {"data": {"count": 2}})


def test_mistakes_are_refused_with_the_vendors_codes(tab):
    for mistake in [
        "ago.registerFunction('half')",
        "define('host__refund', () => {})",
        "ago.registerRenderer({}, () => {})",
        "createFormCollector({ name: 'a b', schema: { properties: {} } })",
    ]:
        assert tab.failure(mistake) == "function_invalid_registration", mistake
    assert tab.failure("ago.executeClientFunction('missing')") == "function_error"
    assert tab.failure("ago.sendMessage('  ')") == "invalid_request"
    with tab.page.expect_console_message() as note:
        tab("ago.updateConfig({ userJwt: 'secret' })")
    assert note.value.text == 'ago: "userJwt" is ignored. Identity comes from the server\'s identify.'


def test_a_renderer_for_a_tool_wins_over_one_for_its_type(tab, fake):
    fake.script(Tool("mcp_ui_resource", tool_name="map"), Tool("mcp_ui_resource", tool_name="chart"), Tool("form"))
    tab.ask()

    tab("""() => {
        ago.registerRenderer({ type: "mcp_ui_resource" }, () => new Text("by type"));
        window.unregister = ago.registerRenderer("map", (call) => new Text(call.toolName));
    }""")

    drawn = "calls().map((call) => chat.render(call)?.data ?? null)"
    assert tab(drawn) == ["map", "by type", None]
    assert tab(f"unregister() ?? {drawn}") == ["by type", "by type", None]


def test_helpers_cannot_reach_the_chats_storage_or_run_script(open_tab):
    tab = open_tab(WITH_HELPERS)
    tab("chat.start()")
    guest = tab("localStorage['ago:v1:guest']")

    for key in ["ago:v1:guest", ["ago:v1:guest"], "ago:v2:chat", "ago_widget_id"]:
        assert run(tab, "getLocalStorage", key=key) == "That key belongs to the chat."
        assert run(tab, "setLocalStorage", key=key, value="x") == "That key belongs to the chat."
    assert tab("localStorage['ago:v1:guest']") == guest
    assert run(tab, "openUrl", url=" JavaScript:alert(1)") == "Only http and https addresses can be opened."
    assert run(tab, "showToast") == "Give message."


def test_each_helper_does_its_job_under_a_strict_policy(open_tab, page):
    page.context.grant_permissions(["geolocation", "clipboard-read", "clipboard-write"])
    page.context.set_geolocation({"latitude": 48, "longitude": 2})
    page.on("dialog", lambda dialog: dialog.accept())
    tab = open_tab(WITH_HELPERS, body="<br>" * 200 + "<p id=far>Far</p>")

    run(tab, "showToast", message="<b>Saved</b>")
    assert page.get_by_role("status").inner_text() == "<b>Saved</b>"
    run(tab, "setLocalStorage", key="size", value="L")
    assert run(tab, "getLocalStorage", key="size") == {"key": "size", "value": "L", "found": True}
    run(tab, "setTheme", theme="Dark")
    assert page.locator("html.dark[data-theme=dark]").count() == 1
    run(tab, "copyToClipboard", text="Code")
    assert tab("navigator.clipboard.readText()") == "Code"
    assert run(tab, "showConfirmDialog", message="Sure?") == {"confirmed": True}
    assert run(tab, "getUserLocation")["latitude"] == 48
    assert run(tab, "showNotification", title="Hi")["shown"] is False
    run(tab, "scrollToElement", selector="#far", behavior="instant")
    assert tab("scrollY") > 1000
    outline = (
        "ago.executeClientFunction('highlightElement', { selector: '#far' }).then(() => getComputedStyle(far).outline)"
    )
    assert "solid 3px" in tab(outline)
    tab("document.addEventListener('ago:track', ({ detail }) => { window.tracked = detail; })")
    run(tab, "trackEvent", event="seen", properties='{"a": 1}')
    assert tab("tracked") == {"event": "seen", "properties": {"a": 1}}
    with page.context.expect_page() as opened:
        run(tab, "openUrl", url="/pages/other")
    opened.value.wait_for_url("**/pages/other")
    assert opened.value.evaluate("opener") is None


def test_a_form_that_the_agent_submits_leaves_the_page_without_losing_the_turn(open_tab, fake):
    form = '<form action="/pages/sent"><input name=q required><input type=hidden name=token value=t></form>'
    tab = open_tab(WITH_HELPERS, body=form)
    assert "no field" in run(tab, "submitForm", selector="form", values='{"token": "forged"}')
    assert run(tab, "submitForm", selector="form")["submitted"] is False
    fake.script(FunctionCall("submitForm", {"selector": "form", "values": '{"q": "bikes"}'}), "Sent.")

    with tab.page.expect_navigation(url="**/pages/sent?q=bikes&token=t"):
        tab.send()

    assert tab.finished()[-1][1] == "Sent."
    assert len(fake.requests_to("/submit")) == 1
