import json

from ago_asgi import Limits
from ago_asgi.testing import FunctionCall, Gate

WORDS = [f"w{index} " for index in range(200)]


def forget_turns(tab):
    tab.page.route("**/turns/*", lambda route: route.fulfill(status=404, json={"error": {"code": "not_found"}}))


def test_a_200_frame_answer_arrives_whole_and_once_across_reloads_and_links(tab, fake):
    cuts = [1, 57, 58, 143]
    gates = {cut: Gate() for cut in cuts}
    fake.script([[gates.get(index, []), word] for index, word in enumerate(WORDS)])
    tab.send()

    for cut in cuts:
        tab.shows("".join(WORDS[:cut]))
        with tab.page.expect_response("**/turns/*") as replay:
            tab.page.reload() if cut % 2 else tab.go(f"/pages/{cut}")
        assert replay.value.status == 200
        gates[cut].open()

    assert tab.finished() == [["user", "Hello"], ["assistant", "".join(WORDS)]]
    assert "".join(chunk["content"] for chunk in tab.events("message:chunk")) == "".join(WORDS)
    assert len(fake.requests_to("/messages")) == 1


def test_history_completes_the_first_answer_when_the_turn_is_gone(tab, fake):
    gate = Gate()
    fake.script("Half", gate, " and half", {"follow_up_replies": ["More"]})
    tab.send()
    tab.shows("Half")
    forget_turns(tab)

    tab.go("/pages/next").until("chat.busy && chat.turn?.source === 'history'")
    gate.open()

    assert tab.finished() == [["user", "Hello"], ["assistant", "Half and half"]]
    assert tab("[last().status, last().followUpReplies]") == ["DONE", ["More"]]
    assert len(fake.requests_to("/messages")) == 1


def test_a_reload_before_the_first_frame_finds_the_answer(tab, fake):
    gate = Gate()
    ids = lambda prompt: {"message_id": prompt.message_id, "thread": {"id": prompt.conversation_id}}  # noqa: E731
    fake.script(gate, ids, "Late", {"status": "DONE"}, raw=True)
    tab("() => { chat.send('Hello'); }")
    gate.wait_until_reached()

    tab.go()
    gate.open()

    assert tab.finished() == [["user", "Hello"], ["assistant", "Late"]]
    assert len(fake.requests_to("/messages")) == 1


def test_a_reload_before_the_server_has_the_message_gives_it_back(tab, fake):
    tab.ask("First topic")
    tab.page.route("**/messages?*", lambda route: None)
    with tab.page.expect_request("**/messages?*"):
        tab("() => { chat.newChat(); chat.send('Second topic'); }")

    tab.go()("chat.start()")

    assert tab("[chat.messages, chat.draft, chat.error.code]") == [[], "Second topic", "unconfirmed"]


def test_a_lost_network_shows_and_the_answer_resumes_where_it_broke(tab, fake):
    gate, end = Gate(), Gate()
    fake.script(WORDS[:50], gate, WORDS[50:], end)
    tab.send()
    tab.shows("".join(WORDS[:50]))

    tab.page.context.set_offline(True)
    tab.until("!chat.connected")
    gate.open()
    end.wait_until_reached()
    assert tab("chat.busy")
    tab.page.context.set_offline(False)
    tab.until("chat.connected")
    end.open()

    assert tab.finished()[-1][1] == "".join(WORDS)
    assert "parts" not in tab("changes")
    assert tab.events("connection:status") == [{"connected": False}, {"connected": True}]
    assert len(fake.requests_to("/messages")) == 1


def test_a_tab_that_slept_drops_its_silent_stream_and_reattaches(tab, fake):
    gate = Gate()
    fake.script("Before", gate, " and after")
    tab.send()
    tab.shows("Before")

    with tab.page.expect_request("**/turns/*") as replay:
        tab("() => { const now = Date.now; Date.now = () => now() + 3600_000; }")
    gate.open()

    assert replay.value.headers["last-event-id"]
    assert tab.finished()[-1][1] == "Before and after"


def test_reattaching_waits_as_long_as_the_server_asks(tab, fake):
    fake.script("Before", Gate())
    tab.send()
    tab.shows("Before")
    tab.page.route("**/turns/*", lambda route: route.fulfill(status=429, headers={"retry-after": "77"}))
    tab("""() => {
        const wait = setTimeout;
        window.waits = [];
        window.setTimeout = (then, delay) => { waits.push(delay); return wait(then, delay); };
        dispatchEvent(new Event("offline"));
    }""")

    tab.until("waits.includes(77_000) && !chat.connected")


def test_a_server_that_stays_away_ends_the_answer_visibly_until_it_is_back(tab, fake):
    gate, end = Gate(), Gate()
    fake.script("Before", gate, " and after", end)
    tab.send()
    tab.shows("Before")
    tab("""() => {
        const wait = setTimeout;
        Object.assign(window, { realFetch: fetch, fetch: () => Promise.reject(new TypeError("Refused")) });
        window.setTimeout = (then) => wait(then);
        dispatchEvent(new Event("offline"));
    }""")

    assert tab.finished()[-1][1] == "Before"
    assert tab.ending == ["ERROR", "stream_error"]

    gate.open()
    tab("() => { window.fetch = realFetch; dispatchEvent(new Event('online')); }")
    tab.shows("Before and after")


# Breaks each event stream after as many bytes as `allowance()` says, and shortens the client's waits.
BREAK_STREAMS = """
    const [realFetch, wait] = [fetch, setTimeout];
    window.breaks = 0;
    window.setTimeout = (then, delay) => wait(then, Math.min(delay, 10));
    window.fetch = async (url, init) => {
        const response = await realFetch(url, init);
        if (!response.headers.get("content-type").includes("event-stream")) return response;
        const reader = response.body.getReader();
        let left = allowance();
        async function pull(stream) {
            if (left <= 0) {
                breaks++;
                reader.cancel();
                // Some proxies turn a break into a clean end.
                return left % 2 ? stream.close() : stream.error();
            }
            const { done, value } = await reader.read();
            if (done) return stream.close();
            stream.enqueue(value.slice(0, left));
            left -= value.length;
        }
        return new Response(new ReadableStream({ pull }, { highWaterMark: 0 }));
    };
"""


def test_a_stream_that_breaks_before_its_first_frame_is_found_again(open_tab, fake):
    tab = open_tab(BREAK_STREAMS + "window.allowance = () => (breaks ? Infinity : 0);")
    fake.script("One ", "two")

    assert tab.ask() == "One two"
    assert len(fake.requests_to("/messages")) == 1


def test_streams_cut_at_random_bytes_across_pauses_give_the_text_and_each_call_once(open_tab, fake):
    seeded = "let seed = 7; window.allowance = () => 1 + ((seed = (seed * 48271) % 2147483647) % 1500);"
    tab = open_tab(BREAK_STREAMS + seeded + "window.ran = 0; define('count', () => ++ran);")
    words = [f"é{word}" for word in WORDS]
    fake.script(words[:70], FunctionCall("count"), words[70:71], FunctionCall("count"), words[71:])

    assert tab.ask() == "".join(words)

    assert (tab.ending, tab("ran")) == (["DONE", None], 2)
    assert tab("breaks") > 20
    assert [len(fake.requests_to(ending)) for ending in ("/messages", "/submit", "/continue")] == [1, 2, 2]


def test_a_spent_budget_says_when_to_try_again(open_tab):
    tab = open_tab(limits=Limits(messages="1/minute"))
    tab.ask()

    assert tab.send("Again") is False

    error = json.loads(tab("JSON.stringify(chat.error)"))
    assert error["code"] == "rate_limited"
    assert 0 < error["retryAfter"] <= 120
