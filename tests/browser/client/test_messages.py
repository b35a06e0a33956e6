import pytest

from ago_asgi import Limits
from ago_asgi.testing import Cut, End, Gate, Tool

SOURCE = {"knowledge_document": {"id": "d", "title": "Returns", "use_external_link": True, "external_link_url": "/r"}}


def test_an_answer_streams_into_ordered_parts_under_the_vendors_events(tab, fake):
    fake.script(
        "Let me ",
        "look. ",
        Tool("status_message", id="t", status="running", message="Looking"),
        {"content": None},
        "Found ",
        Tool("status_message", id="t", message="Looked"),
        "it 🎉",
        {"knowledge_sources": [SOURCE]},
        {"status": "DONE"},
        {"follow_up_replies": ["More"]},
    )

    reply = tab("ago.sendMessage('Hello')")

    assert [part.get("text") or part["call"]["message"] for part in reply["parts"]] == [
        "Let me look. ",
        "Looked",
        "Found it 🎉",
    ]
    assert (reply["content"], reply["status"]) == ("Let me look. Found it 🎉", "DONE")
    assert reply["sources"] == [{"id": "d", "title": "Returns", "url": "/r"}]
    assert reply["followUpReplies"] == ["More"]
    assert list(dict.fromkeys(tab("events.map(([name]) => name)"))) == [
        "conversation:changed",
        "stream:message",
        "message:start",
        "message:chunk",
        "toolCall:received",
        "message:answer-complete",
        "conversation:title",
        "message:complete",
    ]
    assert tab("chat.title") == "Hello"
    tab.ask("Again")
    assert fake.last_request.body["conversation_id"] == reply["conversationId"]


def test_a_token_makes_one_change_and_touches_no_storage(tab, fake):
    before, after = Gate(), Gate()
    fake.script("a", before, ["b"] * 100, after)
    tab.send()
    tab.shows("a")
    tab("() => { changes.length = 0; Storage.prototype.setItem = () => changes.push('stored'); }")

    before.open()
    tab.shows("a" + "b" * 100)

    assert tab("changes") == ["text"] * 100


def test_full_content_replaces_the_text_and_keeps_the_activity(tab, fake):
    fake.script("One. ", Tool("status_message"), "Twoo", {"full_content": "One. Two"}, {"full_content": "One. Two."})

    tab.ask()

    assert tab("last().parts.map((part) => part.text ?? part.type)") == ["One. ", "tool", "Two."]


def test_a_reply_can_be_iterated_and_ends_with_complete_or_error(tab, fake):
    collect = """async () => {
        const seen = [];
        for await (const { type, data } of createMessageStream(ago, "Hi")) seen.push([type, data.content ?? data.code]);
        return seen;
    }"""
    fake.script("a", Tool("status_message"), "b")
    fake.script({"status": "ERROR"})

    assert tab(collect) == [["start", None], ["chunk", "a"], ["toolCall", None], ["chunk", "b"], ["complete", "ab"]]
    assert tab(collect) == [["start", None], ["error", "answer_failed"]]


def test_every_bad_ending_is_named_and_keeps_the_text_so_far(tab, fake):
    for ending, code in [
        ({"status": "ERROR"}, "answer_failed"),
        (End(), "answer_unfinished"),
        (Cut(), "upstream_error"),
    ]:
        gate = Gate()
        fake.script("So far", Tool("status_message", status="running"), gate, ending)
        tab.send()
        tab.until("calls().length")
        gate.open()

        assert tab.finished()[-1] == ["assistant", "So far"]
        assert tab.ending == ["ERROR", code]
        assert tab.events("message:error")[-1]["code"] == code
        assert tab("calls()[0].status") == "canceled"
    assert len(fake.requests_to("/messages")) == 3


def test_an_empty_reply_is_an_error_that_retry_sends_again(tab, fake):
    fake.reply_next(200, headers={"content-type": "text/event-stream"})

    tab("async () => { await ago.sendMessage('Hi'); await ago.waitFor('message:empty', { timeout: 20000 }); }")
    assert tab.ending == ["ERROR", "empty_reply"]

    assert tab("chat.retry()")
    assert tab.finished()[-1][1].endswith("You said: Hi")


@pytest.mark.parametrize(("status", "code"), [(413, "too_large"), (429, "rate_limited")])
def test_a_refused_message_goes_back_to_the_draft_with_the_time_to_retry(tab, fake, status, code):
    tab.ask("First")
    fake.reply_next(status, {"error": {"code": code, "message": "No."}}, {"retry-after": "7"})

    assert tab("() => { chat.setDraft(' Second '); return chat.send('Second'); }") is False

    assert tab("[chat.draft, chat.error.code, chat.error.retryAfter, chat.busy]") == [" Second ", code, 7, False]
    assert len(tab.transcript) == 2
    assert len(fake.requests_to("/messages")) == 2


def test_a_message_sent_offline_is_kept_and_never_sent_by_itself(tab, fake):
    tab("chat.start()")
    tab.page.context.set_offline(True)

    assert tab.send("Anyone?") is False
    assert tab("[chat.draft, chat.error.code]") == ["Anyone?", "network_error"]
    assert tab.failure("ago.getConversations()") == "network_error"

    tab.page.context.set_offline(False)
    assert tab("ago.getConversations()")["total"] == 0
    assert fake.requests_to("/messages") == []


def test_stop_ends_the_answer_here_and_at_ago(tab, fake):
    fake.script("Partly", Gate())
    tab("() => { window.reply = ago.sendMessage('Hi'); }")
    tab.shows("Partly")
    assert tab.failure("ago.sendMessage('Too soon')") == "turn_running"

    assert tab("ago.stop()") == {"status": "stopping", "messageStatus": "CANCELED"}

    assert tab("reply.then(({ status, content }) => [status, content])") == ["CANCELED", "Partly"]
    assert tab("events.slice(-2).map(([name]) => name)") == ["message:complete", "message:stopped"]
    assert tab("[ago.isGenerating(), ago.stop()].at(0)") is False
    assert len(fake.requests_to("/stop")) == 1


def test_a_stop_before_the_answer_has_an_id_still_reaches_ago(tab, fake):
    gate = Gate()
    fake.script(gate, lambda prompt: {"message_id": prompt.message_id}, Gate(), raw=True)
    tab("() => { chat.send('Hi'); }")
    gate.wait_until_reached()

    tab("ago.stop()")
    assert tab.ending == ["CANCELED", None]

    with tab.page.expect_response("**/stop*"):
        gate.open()
    assert len(fake.requests_to("/stop")) == 1


def test_files_go_up_with_progress_and_the_limit_is_checked_first(open_tab, fake):
    tab = open_tab("ago.setContext('cart', { data: { items: 2 } });", limits=Limits(upload_bytes=500_000))
    send = "(size) => chat.send('See é', [new File([new Uint8Array(size)], 'é.png', { type: 'image/png' })])"
    tab("() => { window.progress = []; chat.subscribe(() => progress.push(chat.uploaded)); }")
    gate = Gate()
    fake.script("Got é", gate, " it")

    assert tab(send, 600_000) is False
    assert (tab("chat.error.code"), fake.requests) == ("too_large", [])
    assert tab(send, 300_000)
    tab.shows("Got é")
    gate.open()

    assert tab.finished()[-1][1] == "Got é it"
    assert [(file.name, file.size) for file in fake.last_request.files] == [("é.png", 300_000)]
    assert fake.last_request.body["client_context"] == {"entries": {"cart": {"data": {"items": 2}}}}
    assert {0, 1} <= set(tab("progress"))
    assert tab("[chat.uploaded, chat.messages[0].attachments[0].name]") == [None, "é.png"]

    fake.reply_next(429, {"error": {"code": "rate_limited", "message": "No."}}, {"retry-after": "3"})
    assert tab("chat.retry()") is False
    assert tab("[chat.error.code, chat.error.retryAfter]") == ["rate_limited", 3]


def test_conversations_are_listed_read_reopened_and_rated(tab, fake):
    first = tab("ago.sendMessage('First')")
    tab("chat.newChat()")
    fake.strict = False
    tab("ago.sendMessage('Secret', { hidden: true })")
    assert [role for role, _ in tab.transcript] == ["assistant"]

    listed = tab("ago.getConversations({ page: 2, pageSize: 1 })")
    assert ([item["title"] for item in listed["data"]], listed["hasMore"], listed["total"]) == (["First"], False, 2)
    assert tab("(id) => ago.getMessages(id)", first["conversationId"])[1]["content"] == first["content"]

    rate = "(id) => ago.submitConversationFeedback(id, 'negative', { reasons: ['incomplete'], comment: ' Hm ' })"
    assert tab(rate, first["conversationId"]) == first["id"]
    assert fake.last_request.body == {"rating": "negative", "reasons": ["incomplete"], "comment": "Hm"}

    tab("(conversationId) => ago.sendMessage('More', { conversationId })", first["conversationId"])
    assert [text for role, text in tab.transcript if role == "user"] == ["First", "More"]


def test_forms_and_confirmations_are_answered_and_show_it(tab, fake):
    fake.script(Tool("form", id="f"), Tool("confirmation_input", id="yes"), Tool("confirmation_input", id="no"))
    tab.ask()

    tab("Promise.all([ago.submitToolCallForm('f', { a: 1 }), ago.confirmToolCall('yes'), ago.rejectToolCall('no')])")

    assert tab("calls().map((call) => call.status)") == ["done", "confirmed", "rejected"]
    assert fake.requests_to("/f/submit")[0].body == {"formData": {"a": 1}}
    assert fake.requests_to("/yes/confirm/")
    assert fake.requests_to("/no/reject/")
    assert [call["id"] for call in tab.events("toolCall:form")] == ["f"]


def test_a_takeover_is_no_empty_reply_and_staff_messages_arrive_live(tab, fake):
    conversation = tab("ago.sendMessage('Hi')")["conversationId"]
    fake.take_over(conversation, "Sam")

    tab("ago.sendMessage('Anyone?')")
    assert tab("chat.handoff") == {"state": "human", "agentName": "Sam"}
    tab.until("chat.messages.at(-2).event === 'handoff_accepted'")
    fake.staff_says(conversation, "Sam here")
    tab.shows("Sam here")
    assert [role for role, _ in tab.transcript] == ["user", "assistant", "system", "user", "staff"]
    assert tab.events("message:error") == []
    assert [message["content"] for message in tab.events("message:staff")] == ["Sam here"]
    assert tab.events("handoff:changed") == [{"state": "human", "agentName": "Sam"}]

    assert tab.go()("ago.getCurrentConversation()")["messages"][-1]["content"] == "Sam here"
    fake.staff_says(conversation, "Still here")
    tab.shows("Still here")
    fake.take_over(conversation, None)
    tab.until("chat.handoff === null && last().event === 'handoff_ended'")


def test_a_stop_before_the_viewer_is_known_keeps_the_message_from_going(tab, fake):
    states = tab("""async () => {
        const reply = ago.sendMessage("Hi");
        const before = ago.isGenerating();
        ago.stop();
        return [before, ago.isGenerating(), (await reply).status];
    }""")

    assert (states, fake.requests) == ([True, False, "CANCELED"], [])


def test_a_stop_made_offline_reaches_ago_when_the_network_is_back(tab, fake):
    fake.script("Partly", Gate())
    tab.send()
    tab.shows("Partly")
    tab.page.context.set_offline(True)
    tab("ago.stop()")

    with tab.page.expect_response("**/stop*"):
        tab.page.context.set_offline(False)

    assert (len(fake.requests_to("/stop")), tab("chat.error")) == (1, None)


def test_a_send_to_another_conversation_is_refused_during_an_answer(tab, fake):
    other = tab("ago.sendMessage('First')")["conversationId"]
    fake.script("Partly", Gate())
    tab("() => { chat.newChat(); chat.send('Second'); }")
    tab.shows("Partly")

    assert tab.failure(f"ago.sendMessage('More', {{ conversationId: {other!r} }})") == "turn_running"
    assert tab.ending == ["IN_PROGRESS", None]


@pytest.mark.parametrize("loads", [True, False])
def test_a_send_waits_for_the_conversation_that_was_picked(tab, fake, loads):
    picked = tab("ago.sendMessage('First')")["conversationId"]
    tab("chat.newChat()")
    tab.ask("Second")
    held = []
    tab.page.route(f"**/conversations/{picked}?*", lambda route: held.append(route))
    with tab.page.expect_request(f"**/conversations/{picked}?*"):
        tab("(id) => { chat.openConversation(id); }", picked)
    tab("() => { window.sent = chat.send('More'); }")
    assert tab("[chat.phase, chat.messages]") == ["loading", []]

    held[0].continue_() if loads else held[0].abort()

    assert tab("sent.then((sent) => [sent, chat.draft])") == [loads, "" if loads else "More"]
    assert [request.body["conversation_id"] for request in fake.requests_to("/messages")[2:]] == [picked] * loads
    tab.page.unroute(f"**/conversations/{picked}?*")
    assert tab("chat.start().then(() => transcript()[0][1])") == "First"


def test_after_a_page_load_an_empty_reply_still_shows_and_retry_asks_for_the_files(tab, fake):
    fake.script()
    tab("chat.send('Read this', [new File(['x'], 'x.txt')])")
    tab.finished()

    tab.go()("chat.start()")
    assert tab.ending == ["ERROR", "empty_reply"]

    assert tab("chat.retry()") is False
    assert tab("[chat.draft, chat.error.code]") == ["Read this", "files_needed"]
    assert len(fake.requests_to("/messages")) == 1
