"""What sites, networks and visitors do to a chat, with the real server and a real browser."""

import pytest
from starlette.middleware import Middleware
from starlette.responses import Response
from starlette.routing import Route
from starlette_csrf import CSRFMiddleware

from ago_asgi.testing import End, FunctionCall, Gate, Tool
from tests.support.servers import wait_until
from tests.support.site import make_ago

from .pages import Tab

STATUSES = "calls().map((call) => call.status)"
CACHE_EVERYTHING = """
    addEventListener("activate", (event) => event.waitUntil(clients.claim()));
    addEventListener("fetch", (event) => {
        if (event.request.method !== "GET") return;
        event.respondWith(caches.open("all").then(async (cache) => {
            const fresh = fetch(event.request).then((response) => {
                cache.put(event.request, response.clone()).catch(() => {});
                return response;
            });
            return (await cache.match(event.request)) ?? fresh;
        }));
    });
"""


def test_a_service_worker_that_caches_every_read_shows_the_next_user_nothing(open_tab):
    async def worker(request):
        return Response(CACHE_EVERYTHING, media_type="text/javascript")

    tab = open_tab(routes=[Route("/worker.js", worker)])
    tab("""async () => {
        const policy = trustedTypes.createPolicy("test", { createScriptURL: (url) => url });
        await navigator.serviceWorker.register(policy.createScriptURL("/worker.js"));
    }""")
    tab.until("navigator.serviceWorker.controller")
    tab.ask("Private")
    assert tab.go()("ago.getConversations()")["total"] == 1

    tab.sign_in("bob").go()

    assert (tab("ago.getConversations()")["total"], tab.transcript) == (0, [])


def test_the_console_names_csrf_when_the_sites_middleware_refuses_a_message(open_tab):
    tab = open_tab(middleware=[Middleware(CSRFMiddleware, secret="s")])

    with tab.page.expect_console_message(lambda message: "likely cause is CSRF" in message.text):
        assert tab.send("Hello") is False

    assert tab("chat.draft") == "Hello"


def test_any_page_with_the_widget_that_loads_after_a_sign_out_empties_the_other_tabs(open_tab):
    tab = open_tab(body='<script src="/ago/widget.js" defer></script>', allow_anonymous=True)
    other = Tab(tab.page.context.new_page(), tab.address).go()
    tab.ask("Private")
    tab("addEventListener('focus', (event) => event.stopImmediatePropagation(), true)")

    other.sign_in(None).go()

    tab.until("chat.phase === 'ready' && !chat.signedIn")
    assert (tab.transcript, other("chat.phase")) == ([], "loading")


def test_a_file_that_was_saved_again_is_named_and_stays_in_the_box(open_tab, fake, tmp_path):
    tab = open_tab(body="<input type=file>")
    path = tmp_path / "notes.txt"
    path.write_text("First")
    tab.page.set_input_files("input", path)
    tab("chat.start().then(() => chat.setFiles([...document.querySelector('input').files]))")
    assert tab("chat.files[0].text()") == "First"
    path.write_text("Saved again")

    assert tab("chat.send('Read it', chat.files)") is False

    assert tab("[chat.error.code, chat.error.fileName]") == ["file_unreadable", "notes.txt"]
    assert (tab("[chat.draft, chat.files.length]"), fake.requests) == (["Read it", 1], [])


@pytest.mark.parametrize("arrives", [True, False])
def test_an_upload_outlives_a_new_chat_or_comes_back(tab, fake, arrives):
    held = []
    tab.page.route("**/messages?*", lambda route: held.append(route))
    with tab.page.expect_request("**/messages?*"):
        tab("() => { window.sent = chat.send('Slow', [new File(['x'], 'x.txt')]); }")
    tab("chat.newChat()")

    held[0].continue_() if arrives else held[0].abort()

    box = tab("sent.then(() => [chat.draft, chat.files.length, chat.error?.code ?? null, chat.messages])")
    assert box == (["", 0, None, []] if arrives else ["Slow", 1, "network_error", []])
    assert [request.files[0].name for request in fake.requests_to("/messages")] == ["x.txt"] * arrives


@pytest.mark.parametrize("background", [True, False])
def test_an_answer_that_goes_on_after_its_stream_is_followed_to_its_end(tab, fake, background):
    gate = Gate()
    fake.script("Half", End(background=background), gate, " and half")
    tab.send()
    tab.until("chat.turn?.source === 'history'")

    gate.open()

    assert (tab.finished()[-1][1], tab.ending) == ("Half and half", ["DONE", None])


def test_decisions_made_during_an_answer_stay_after_a_reload(tab, fake):
    asks = [Tool(kind, id=kind, status="waiting_input") for kind in ("confirmation_input", "form")]
    fake.script(asks, "More", Gate())
    tab.send()
    tab.shows("More")
    tab("Promise.all([ago.confirmToolCall('confirmation_input'), ago.submitToolCallForm('form', {})])")

    tab.go().shows("More")

    assert tab(STATUSES) == ["confirmed", "done"]
    assert tab.failure("ago.rejectToolCall('confirmation_input')") == "already_decided"
    assert fake.requests_to("/reject/") == []


def test_an_approved_and_a_declined_server_function_both_show_after_a_reload(open_tab, fake):
    ago = make_ago(fake.base_url)

    @ago.function(confirm="Cancel order {order_id}?")
    def cancel(order_id: int) -> str:
        """Cancel an order."""
        return "cancelled"

    tab = open_tab(ago=ago)
    fake.script([FunctionCall("host__cancel", {"order_id": number}) for number in (1, 2)], "Over")
    tab.send()
    for number, approved in [(1, "true"), (2, "false")]:
        tab.until(f"chat.question?.message === 'Cancel order {number}?'")
        tab(f"chat.decide(chat.question.id, {approved})")
    tab.finished()

    assert tab.go()(f"chat.start().then(() => {STATUSES})") == ["confirmed", "done", "rejected"]


def test_a_reload_while_the_next_page_is_loading_says_that_the_page_did_not_change(open_tab, fake):
    tab = open_tab("setOptions({ routes: [{ name: 'slow', path: '/pages/slow' }] });")
    tab.page.route("**/pages/slow", lambda route: None)
    fake.script(FunctionCall("navigateToPage", {"page": "slow"}), "There.")
    with tab.page.expect_request("**/pages/slow"):
        tab.send()

    tab.go().finished()

    assert tab(STATUSES) == ["failed"]


def test_staff_messages_go_on_after_a_500_and_are_marked_read(tab, fake):
    fake.configure(live_handoff=True)
    tab("ago.open()")
    tab.ask()
    [conversation] = fake.conversation_ids
    fake.take_over(conversation, "Sam")
    fake.reply_next(500, to="/live")

    tab("document.dispatchEvent(new Event('visibilitychange'))")
    tab.until("chat.handoff?.agentName === 'Sam'")
    wait_until(lambda: fake.live_streams(conversation))
    fake.staff_says(conversation, "Hello from Sam")

    tab.shows("Hello from Sam")
    assert (tab("[last().author, chat.unread, chat.error]"), len(fake.requests_to("/live"))) == (["Sam", 0, None], 2)
    wait_until(lambda: fake.unread(conversation) == 0)


def test_a_guests_chat_is_shown_after_sign_in_and_reaches_the_agent(open_tab, fake):
    tab = open_tab(user=None, allow_anonymous=True, carry_guest_chat=True)
    tab.ask("Cancel my order")
    earlier = "ago.getCurrentConversation().then(({ earlier }) => earlier.map(({ content }) => content))"

    assert tab.sign_in("alice").go()(earlier)[0] == "Cancel my order"
    tab.ask("done")

    body = fake.requests_to("/messages")[-1].body
    assert "conversation_id" not in body
    assert "Cancel my order" in str(body["client_context"]["entries"]["server:earlier_conversation"])
    assert (tab.sign_in(None).go()(earlier), tab.transcript) == ([], [])
