import json

import pytest

from ago_asgi.testing import FunctionCall, Gate, Pause, Tool


def results(prompt):
    return json.dumps([{key: value for key, value in result.items() if key != "_type"} for result in prompt.results])


def outcomes(tab, fake, *calls):
    """What the agent gets back from each call, made one after the other."""
    fake.script(*calls, results)
    return json.loads(tab.ask())


@pytest.mark.parametrize("bare", ["before", "after"])
def test_a_turn_with_pauses_is_one_answer_and_each_call_runs_once(open_tab, fake, bare):
    tab = open_tab("window.ran = []; define('add', async ({ n }) => { ran.push(n); return n + 1; });")
    pause = Pause(FunctionCall("add", {"n": 1}), FunctionCall("add", {"n": 1}), bare=bare)
    fake.script("A ", pause, "B ", FunctionCall("add", {"n": 5}), results)

    reply = tab("ago.sendMessage('Add')")

    assert reply["content"] == 'A B [{"result": 2}, {"result": 2}, {"result": 6}]'
    assert tab("ran") == [1, 1, 5]
    assert [call["status"] for call in reply["toolCalls"]] == ["done"] * 3
    assert [len(tab.events(f"message:{name}")) for name in ("start", "waiting-client", "complete")] == [1, 2, 1]


def test_failures_and_results_over_the_cap_go_back_to_the_agent(open_tab, fake):
    tab = open_tab("""
        define("fails", () => { throw new Error("Out of stock"); });
        define("text", ({ length }) => "x".repeat(length));
        define("emoji", () => "🎉".repeat(500), { maxResultBytes: 300 });
        define("circular", () => window);
    """)
    calls = [FunctionCall(name) for name in ("fails", "missing", "circular", "emoji")]
    calls += [FunctionCall("text", {"length": length}) for length in (49_998, 49_999)]

    fails, missing, circular, emoji, fits, too_large = outcomes(tab, fake, Pause(*calls))

    assert (fails, missing) == ({"error": "Out of stock"}, {"error": 'This page has no function "missing".'})
    assert "circular" in circular["error"]
    assert len(json.dumps(emoji["result"], ensure_ascii=False, separators=(",", ":")).encode()) <= 300
    assert fits == {"result": "x" * 49_998}
    assert (too_large["result"]["truncated"], too_large["result"]["originalBytes"]) == (True, 50_001)


def test_a_tenant_that_cannot_pause_gets_the_result_and_no_continue(open_tab, fake):
    tab = open_tab("define('now', () => 12);")
    fake.supports_pause = False
    fake.script(FunctionCall("now"), "Asked.")

    with tab.page.expect_response("**/submit?*"):
        assert tab.ask() == "Asked."

    assert fake.requests_to("/submit")[0].body == {"formData": {"_type": "client_function_result", "result": 12}}
    assert fake.requests_to("/continue") == []
    tab("ago.sendMessage('Again', { clientFunctionsMode: 'placeholder' })")
    assert "client_functions_mode" not in fake.last_request.body


def test_agos_races_around_a_pause_complete_or_fail_visibly(open_tab, fake):
    tab = open_tab("define('now', () => 12);")
    fake.omits_resume, fake.early_continues = True, 2
    assert outcomes(tab, fake, FunctionCall("now")) == [{"result": 12}]

    tab.page.route("**/continue?*", lambda route: route.fulfill(status=409, json={"error": {"code": "not_resumable"}}))
    tab("() => { const wait = setTimeout; window.setTimeout = (then, delay) => wait(then, Math.min(delay, 25)); }")
    fake.script("Wait", FunctionCall("now"))
    assert tab.ask() == "Wait"
    assert tab.ending == ["ERROR", "not_resumable"]


def test_a_function_that_needs_consent_runs_only_with_it_even_after_a_reload(open_tab, fake):
    tab = open_tab("""
        window.ran = 0;
        define("pay", () => ++ran, { requiresApproval: true });
        define("ship", () => ++ran);
        ago.updateConfig({ approvalPolicy: ({ functionName }) => functionName === "ship" });
    """)
    waiting = "calls().find((call) => call.status === 'waiting_approval')"
    fake.script(FunctionCall("pay"), FunctionCall("ship"), results)
    fake.script(FunctionCall("pay"))

    tab.send()
    tab.until(waiting)
    tab.go().until(waiting)
    tab(f"() => {{ const {{ id }} = {waiting}; ago.approveFunction(id); ago.approveFunction(id); }}")
    tab.until(f"{waiting}?.functionName === 'ship'")
    tab(f"chat.decide({waiting}.id, false)")
    refusal = {"result": {"approved": False, "reason": "user_rejected"}}
    assert json.loads(tab.finished()[-1][1]) == [{"result": 1}, refusal]

    tab.send()
    tab.until(waiting)
    tab(f"async () => {{ const {{ id }} = {waiting}; await ago.stop(); await ago.approveFunction(id); }}")
    assert tab("[ran, calls()[0].status]") == [1, "canceled"]


def test_a_conversation_left_in_a_pause_is_resumed_or_stopped_by_its_id(open_tab, fake):
    tab = open_tab("define('pay', () => 'paid', { requiresApproval: true });")

    def leave_paused():
        fake.script("A ", FunctionCall("pay", {"sum": 3}), results)
        asked = tab("Promise.all([ago.waitFor('function:awaiting-approval'), chat.send('Pay')])")[0]
        tab.until("chat.turn?.phase === 'paused'")
        return asked, tab("() => { const { id } = last(); chat.newChat(); return id; }")

    asked, message_id = leave_paused()
    assert (asked["functionName"], asked["arguments"]) == ("pay", {"sum": 3})
    replies = tab(
        """async ([{ conversationId, invocationId }, messageId]) => {
            const resumed = ago.resumePendingClientFunctions({ id: conversationId });
            await ago.waitFor("function:awaiting-approval");
            return Promise.all([resumed, ago.continueMessage(messageId), ago.rejectFunction(invocationId)]);
        }""",
        [asked, message_id],
    )
    refused = 'A [{"result": {"approved": false, "reason": "user_rejected"}}]'
    assert [reply["content"] for reply in replies[:2]] == [refused] * 2
    assert tab("(id) => ago.resumePendingClientFunctions({ id })", asked["conversationId"]) is None

    _, message_id = leave_paused()
    assert tab.failure(f"ago.continueMessage({message_id!r})") == "not_found"
    assert tab("(id) => ago.stopMessage(id)", message_id)["messageStatus"] == "CANCELED"
    assert len(fake.requests_to(f"/{message_id}/stop")) == 1


ROUTES = """
    setOptions({ pageContext: true, routes: [
        { name: "orders", path: "/pages/orders", description: "All orders" },
        { name: "order", path: "/pages/orders/:id", description: "One order" },
    ] });
"""
FILTER = """
    window.status_ = "all";
    window.addFilter = () => ago.registerPageStateFunction([{
        name: "status", description: "Which orders", schema: { type: "string", enum: ["all", "late"] },
        get: () => status_, set: (value) => { status_ = value; },
    }]);
"""


@pytest.mark.parametrize("turn_is_gone", [False, True])
def test_the_agent_goes_to_another_page_and_sets_its_state_in_one_turn(open_tab, fake, turn_is_gone):
    tab = open_tab(ROUTES + FILTER + "if (location.pathname === '/pages/orders') addFilter();")
    if turn_is_gone:
        tab.page.route("**/turns/*", lambda route: route.fulfill(status=404))
    fake.script(
        "Going. ",
        FunctionCall("navigateToPage", {"page": "orders"}),
        lambda prompt: f"On {prompt.context['current-page']['data']['page']} with {sorted(prompt.functions)}. ",
        FunctionCall("setPageState", {"status": "late"}),
        "Done.",
    )

    with tab.page.expect_navigation(url="**/pages/orders"):
        tab.send("Late orders")

    assert tab.finished() == [
        ["user", "Late orders"],
        ["assistant", "Going. On orders with ['navigateToPage', 'setPageState']. Done."],
    ]
    assert tab("status_") == "late"
    assert [len(fake.requests_to(ending)) for ending in ("/messages", "/submit", "/continue")] == [1, 2, 2]
    assert fake.requests_to("/messages")[0].body["client_context"]["entries"]["browser-page"]["data"] == {
        "url": tab.address + "/pages/home",
        "title": "A page",
    }


def test_the_page_stays_until_ago_has_the_result(open_tab, fake):
    tab = open_tab(ROUTES)
    held = []
    tab.page.route("**/submit?*", lambda route: held.append(route))
    fake.script(FunctionCall("navigateToPage", {"page": "order", "id": "a/b?c"}), "There.")

    with tab.page.expect_request("**/submit?*"):
        tab.send()
    assert tab("location.pathname") == "/pages/home"
    with tab.page.expect_navigation(url="**/pages/orders/a%2Fb%3Fc"):
        held[0].continue_()

    assert tab.finished()[-1][1] == "There."


def test_a_router_navigates_in_place_and_bad_destinations_are_refused(open_tab, fake):
    tab = open_tab(
        FILTER
        + """
        ago.registerNavigationFunction(
            (path) => { history.pushState(null, "", path); addFilter(); },
            [{ name: "order", path: "/pages/orders/:id?page=:page", description: "One order" }],
        );
        ago.registerResumeGate(async () => ago.setContext("gate", { name: location.pathname }));
    """
    )
    right = {"page": "order", "id": 7, "page_value": 2}
    wrong = [{**right, "page": "admin"}, {"page": "order"}, {**right, "id": ".."}]

    *refused, went = outcomes(tab, fake, Pause(*(FunctionCall("navigateToPage", values) for values in [*wrong, right])))

    assert [outcome["result"]["success"] for outcome in refused] == [False] * 3
    assert tab("calls().map((call) => call.status)") == ["failed"] * 3 + ["done"]
    assert tab("changes").count("depart") == 1
    assert went == {"result": {"success": True, "navigatedTo": "/pages/orders/7?page=2"}}
    context = fake.requests_to("/continue")[0].body["client_context"]["entries"]
    assert (context["gate"], context["current-page"]["data"]["page"]) == ({"name": "/pages/orders/7"}, "order")
    assert context["page-state:setPageState"]["data"] == {"status": "all"}
    tab("ago.unregisterNavigationFunction()")
    assert tab("ago.getRegisteredFunctions().map(({ name }) => name)") == ["setPageState"]
    assert "current-page" not in tab("ago.getContextSnapshot().entries")


def test_another_tab_follows_a_turn_but_runs_none_of_its_functions(open_tab, fake):
    tab = open_tab("window.ran = 0; define('count', () => ++ran);")
    gate = Gate()
    fake.script("A", gate, FunctionCall("count"), "B")
    tab.send()
    tab.shows("A")
    other = type(tab)(tab.page.context.new_page(), tab.address).go()
    other("chat.start()")
    other.shows("A")

    gate.open()

    assert other.finished() == tab.finished() == [["user", "Hello"], ["assistant", "AB"]]
    assert (tab("ran"), other("ran"), len(fake.requests_to("/continue"))) == (1, 0, 1)


def test_a_copy_of_the_tab_runs_none_of_its_functions(open_tab, fake):
    tab = open_tab("window.ran = 0; define('count', () => ++ran);")
    gate = Gate()
    fake.script("A", gate, FunctionCall("count"), "B")
    tab.send()
    tab.shows("A")
    tab.go().shows("A")
    with tab.page.expect_popup() as opened:
        tab("void open('/pages/copy')")
    opened.value.wait_for_url("**/pages/copy")
    copy = type(tab)(opened.value, tab.address)
    copy.shows("A")

    gate.open()

    assert copy.finished() == tab.finished()
    assert (tab("ran"), copy("ran"), len(fake.requests_to("/submit"))) == (1, 0, 1)


def test_picking_a_conversation_runs_nothing_that_it_was_left_waiting_for(open_tab, fake):
    tab = open_tab("define('empty', () => {}, { requiresApproval: true });")
    fake.script("A", FunctionCall("empty"))
    tab.send()
    tab.until("chat.turn?.phase === 'paused'")

    tab("() => { const id = chat.conversationId; chat.newChat(); return chat.openConversation(id); }")

    assert tab("[chat.busy, last().status, calls()[0].status]") == [False, "CANCELED", "canceled"]


def test_picking_a_streaming_answer_runs_its_functions_only_in_the_page_that_asked(open_tab, fake):
    tab = open_tab("window.ran = 0; define('count', () => ++ran);")
    other = type(tab)(tab.page.context.new_page(), tab.address).go()
    other("chat.start()")
    gate = Gate()
    fake.script("A", gate, FunctionCall("count"), "B")
    tab.send()
    tab.shows("A")
    conversation = tab("chat.conversationId")
    for each in (tab, other):
        each("(id) => { chat.newChat(); return chat.openConversation(id); }", conversation)

    gate.open()

    assert other.finished() == tab.finished() == [["user", "Hello"], ["assistant", "AB"]]
    assert (tab("ran"), other("ran")) == (1, 0)


def test_each_call_keeps_its_outcome_across_a_page_load(open_tab, fake):
    tab = open_tab("""
        define("works", () => 1);
        define("throws", () => { throw new Error("No"); });
        define("refuses", () => ({ success: false }));
        define("asks", () => 1, { requiresApproval: true });
        ago.on("function:awaiting-approval", ({ invocationId }) => ago.rejectFunction(invocationId));
        define("gone", () => 1);
    """)
    assert tab("[ago.unregisterFunction('gone'), ago.unregisterFunction('gone')]") == [True, False]
    calls = map(FunctionCall, ["works", "throws", "refuses", "asks", "gone"])
    fake.script(Pause(*calls), Tool("progress_indicator", status="running"), "Over")
    statuses = "chat.start().then(() => calls().map((call) => call.status))"

    tab.ask()

    assert tab(statuses) == tab.go()(statuses) == ["done", "failed", "failed", "rejected", "failed", "done"]


@pytest.mark.parametrize("path", ["/pages/no-{id}", "/pages/no-{id:int}"])
def test_a_route_may_be_written_as_in_starlette(tab, path):
    tab("(path) => ago.registerNavigationFunction((to) => history.pushState(0, '', to), [{ name: 'o', path }])", path)
    current = "ago.getContextSnapshot().entries['current-page'].data.page"
    assert tab(current) is None

    tab("ago.executeClientFunction('navigateToPage', { page: 'o', id: 7 })")

    assert tab(f"[location.pathname, {current}]") == ["/pages/no-7", "o"]


def test_page_state_checks_each_value_and_returns_what_the_page_then_shows(tab):
    tab("""() => {
        const state = (window.state = { sort: "new", limit: 5, search: "x", tags: [] });
        const control = (name, schema, more) => ({
            name, description: name, schema, get: () => state[name], ...more,
            set(value) { state[name] = value; window.loading = true; setTimeout(() => (loading = false), 150); },
        });
        ago.registerPageStateFunction(
            [
                control("sort", { type: "string", enum: ["new", "old"] }),
                control("limit", { type: "number" }),
                control("search", { type: "string" }, { clearable: true }),
                control("tags", { type: "array", items: { type: "string", enum: ["a"] } }),
            ],
            { data: {
                description: "Rows", isLoading: () => window.loading, maxResultBytes: 400,
                get: () => (window.loading ? "stale" : "r".repeat(state.limit)),
            } },
        );
    }""")

    def call(name, values):
        return tab("async ([name, v]) => JSON.stringify(await ago.executeClientFunction(name, v))", [name, values])

    assert json.loads(call("setPageState", {"sort": " OLD", "limit": 5, "search": "", "tags": ["b"], "x": 1})) == {
        "success": False,
        "applied": ["sort", "search"],
        "unchanged": ["limit"],
        "rejected": {"tags": "Give one of: a.", "x": "This page has no such control."},
        "data": "rrrrr",
    }
    assert tab("state") == {"sort": "old", "limit": 5, "search": "", "tags": []}
    large = json.loads(call("setPageState", {"limit": "900"}))
    assert (large["applied"], large["data"]["truncated"]) == (["limit"], True)
    assert json.loads(call("readPageData", {}))["data"]["originalBytes"] == 902
    tab("ago.unregisterPageStateFunction()")
    assert tab("[ago.getRegisteredFunctions(), ago.getContextSnapshot()]") == [[], None]


FORM = """
    window.sent = [];
    window.form = createFormCollector({
        name: "quote", description: "A quote", submit: { via: "client", handler: (values) => sent.push(values) },
        schema: { type: "object", required: ["seats"], properties: {
            seats: { type: "number" },
            company: { type: "string", requiredWhen: { property: "seats", op: ">", value: 5 } },
        } },
    });
    form.install(ago);
"""


def test_a_conversational_form_fills_up_across_pages_submits_once_and_goes_with_its_viewer(open_tab, fake):
    tab = open_tab(FORM)
    wrong, partial = outcomes(
        tab, fake, FunctionCall("update_quote", {"seats": "many"}), FunctionCall("update_quote", {"seats": "9", "x": 1})
    )
    assert wrong["result"]["invalid"] == ["seats"]
    assert partial["result"] == {"ok": True, "values": {"seats": 9}, "missing": ["company"], "submitted": False}

    tab.go()("chat.start()")
    outcomes(tab, fake, *[FunctionCall("update_quote", {"company": "Acme"})] * 2)
    assert tab("sent") == [{"seats": 9, "company": "Acme"}]
    assert len(tab.events("form:submitted")) == 1

    tab.sign_in("bob")("chat.parts.viewer.check()")
    assert tab("form.store.get()") == {"values": {}, "submitted": False}


def test_a_form_is_not_sent_again_by_a_reload_during_its_delivery(open_tab, fake):
    tab = open_tab(FORM.replace("sent.push(values)", "new Promise(() => sent.push(values))"))
    fake.script(FunctionCall("update_quote", {"seats": 1}), results)
    tab.send()
    tab.until("sent.length")

    [outcome] = json.loads(tab.go().finished()[-1][1])

    assert (outcome["result"]["submitted"], tab("sent")) == (True, [])
    assert tab("JSON.parse(localStorage['ago:v1:forms'])") == [tab("chat.conversationId") + "/quote"]


def test_a_form_that_the_page_completed_stays_submitted_until_it_is_reset(open_tab, fake):
    tab = open_tab(FORM)
    tab("chat.start().then(() => form.setValues({ seats: 1 }))")
    tab.ask()

    outcomes(tab.go(), fake, FunctionCall("update_quote", {"seats": 1}))
    assert tab("sent") == []

    tab("() => { form.reset(); form.setValues({ seats: 2 }); }")
    assert tab("sent") == [{"seats": 2}]


def test_a_form_defined_at_ago_is_loaded_by_name_and_submitted_through_it(tab, fake):
    fake.forms["call-back"] = {"type": "object", "properties": {"phone": {"type": "string"}}, "required": ["phone"]}
    tab("""async () => {
        const form = await loadFormCollector(ago, { name: "call-back", submit: { via: "backend" }, autoSubmit: false });
        form.install(ago);
    }""")

    calls = [FunctionCall("submit_call-back"), FunctionCall("update_call-back", {"phone": "1"})]
    early, _, sent = outcomes(tab, fake, *calls, calls[0])

    assert (early["result"], sent["result"]["ok"]) == ({"ok": False, "missing": ["phone"]}, True)
    assert [request.body["values"] for request in fake.requests_to("/forms/submit")] == [{"phone": "1"}]


def test_a_form_that_its_destination_refuses_keeps_its_values_and_tells_the_agent(open_tab, fake):
    tab = open_tab("""
        const schema = { type: "object", required: ["phone"], properties: { phone: { type: "string" } } };
        createFormCollector({ name: "call", description: "A call", schema, submit: "/nowhere" }).install(ago);
    """)

    [outcome] = outcomes(tab, fake, FunctionCall("update_call", {"phone": "1"}))

    error = "The form was refused, with status 404."
    assert (outcome["result"]["submitted"], outcome["result"]["submitError"]) == (False, error)
    assert tab.events("form:error") == [{"name": "call", "values": {"phone": "1"}, "error": error}]
