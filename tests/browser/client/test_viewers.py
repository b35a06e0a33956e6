from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import RedirectResponse
from starlette.routing import Route

from ago_asgi import Identity
from ago_asgi.testing import Gate

from .pages import Tab, pages

BLOCK_STORAGE = """
    for (const area of ["localStorage", "sessionStorage"]) {
        Object.defineProperty(window, area, { get() { throw new DOMException("Blocked", "SecurityError"); } });
    }
"""
STORAGE = """() => [sessionStorage, localStorage].map((area) =>
    Object.fromEntries(Object.entries(area).map(([key, value]) => [key, JSON.parse(value)])))"""


def test_the_stored_format_is_pinned_and_holds_no_transcript(open_tab, fake):
    tab = open_tab("setOptions({ agent: 'sales' });", agent="sales")
    fake.script("Private", Gate())
    tab.send()
    tab.shows("Private")
    tab("() => { chat.setDraft('Unsent'); ago.open(); }")

    session, local = tab(STORAGE)

    shared = {"viewer": tab("chat.session.viewer"), "agent": "sales", "conversationId": tab("chat.conversationId")}
    assert session == {"ago:v1:chat": {**shared, "turn": tab("last().id"), "draft": "Unsent", "open": True}}
    assert len(local.pop("ago:v1:guest")) == 32
    assert local == {"ago:v1:chat": shared}
    assert tab.go("/sign-in/alice")(STORAGE)[0] == {"ago:v1:chat": {**session["ago:v1:chat"], "left": True}}


def test_the_stored_format_is_read_back_in_the_same_tab_and_in_a_new_one(open_tab, page):
    tab = open_tab(user=None, allow_anonymous=True)
    guest = "0123456789abcdef" * 2
    headers = {"x-user-anon-id": guest}
    page.request.post(f"{tab.address}/ago/api/sdk/v1/messages", headers=headers, data={"content": "Earlier"})
    viewer = page.request.get(f"{tab.address}/ago/session", headers=headers).json()["viewer"]
    [listed] = page.request.get(f"{tab.address}/ago/api/sdk/v1/conversations", headers=headers).json()["data"]
    shared = {"viewer": viewer, "conversationId": listed["id"]}
    write = "([area, key, value]) => window[area].setItem(key, JSON.stringify(value))"
    shown = "chat.start().then(() => [transcript()[0][1], chat.draft, chat.open])"

    tab(write, ["localStorage", "ago:v1:guest", guest])
    tab(write, ["localStorage", "ago:v1:chat", shared])
    assert tab.go()(shown) == ["Earlier", "", False]

    tab("localStorage.removeItem('ago:v1:chat')")
    tab(write, ["sessionStorage", "ago:v1:chat", {**shared, "draft": "Unsent", "open": True}])
    assert tab.go()(shown) == ["Earlier", "Unsent", True]


def test_the_same_viewer_gets_the_chat_back_and_the_next_one_nothing(tab):
    answer = tab.ask("Private")
    tab("chat.setDraft('Unsent')")

    tab.sign_in(None).go()("chat.start()")
    assert tab("[chat.phase, chat.error.code, chat.draft, chat.messages]") == [
        "unavailable",
        "sign_in_required",
        "",
        [],
    ]

    assert tab.sign_in("alice").go()("[chat.draft, chat.messages]") == ["", []]
    tab("chat.start()")
    assert (tab("chat.draft"), tab.transcript) == ("Unsent", [["user", "Private"], ["assistant", answer]])

    tab.sign_in("bob").go()("chat.start()")
    assert tab("[chat.phase, chat.draft, chat.messages]") == ["ready", "", []]
    assert [list(area["ago:v1:chat"]) for area in tab(STORAGE)] == [["viewer"], ["viewer"]]


def test_an_old_tab_cannot_post_as_the_new_user(tab, fake):
    tab.ask("Private")
    tab.sign_in("bob")

    assert tab.send("From Alice") is False

    tab.until("chat.phase === 'ready' && chat.error?.code === 'viewer_changed'")
    assert tab("[chat.draft, chat.messages]") == ["", []]
    assert len(fake.requests_to("/messages")) == 1
    assert tab.ask("From Bob").endswith("From Bob")


def test_an_expired_session_keeps_the_draft_for_its_owner_alone(tab, fake):
    tab.ask("Private")

    tab.sign_in(None)
    assert tab.send("Long text") is False
    assert tab("[chat.error.code, chat.draft, chat.messages]") == ["sign_in_required", "Long text", []]
    tab.sign_in("alice").go()("chat.start()")
    assert (tab("chat.draft"), len(tab.transcript)) == ("Long text", 2)

    tab.sign_in(None).send("Long text")
    assert tab.sign_in("bob").send("Long text") is False
    assert tab("[chat.error.code, chat.draft]") == ["viewer_changed", ""]
    assert len(fake.requests_to("/messages")) == 1


def test_a_page_swap_a_return_to_the_tab_and_another_tab_each_reveal_a_new_viewer(tab):
    other = Tab(tab.page.context.new_page(), tab.address)
    for name, notice in [
        ("bob", lambda: tab("setOptions({})")),
        ("carol", lambda: tab("document.dispatchEvent(new Event('visibilitychange'))")),
        ("erin", lambda: tab("dispatchEvent(new Event('focus'))")),
        ("dave", lambda: other.go()("chat.start()")),
    ]:
        tab.ask("Private")
        tab.sign_in(name)
        notice()
        tab.until("chat.phase === 'ready' && !chat.messages.length")

    tab.ask("Private")
    other.sign_in(None).go()("chat.start()")
    tab.until("chat.phase === 'unavailable' && !chat.messages.length")


def test_a_question_typed_before_signing_in_is_there_afterwards(open_tab):
    tab = open_tab(user=None)
    tab("chat.start().then(() => chat.setDraft('Long text'))")
    assert tab(STORAGE)[0] == {"ago:v1:unsent": {"draft": "Long text"}}

    assert tab.sign_in("alice").go()("chat.start().then(() => chat.draft)") == "Long text"
    assert list(tab(STORAGE)[0]) == ["ago:v1:chat"]


def test_a_user_who_has_become_a_guest_gets_the_message_back_on_signing_in(open_tab):
    tab = open_tab(allow_anonymous=True)
    tab.ask()
    draft = "chat.start().then(() => chat.draft)"

    assert tab.sign_in(None).send("Long text") is False

    assert [tab(draft), tab.go()(draft), tab.sign_in("alice").go()(draft)] == ["", "", "Long text"]


def test_another_agent_has_another_conversation(open_tab, fake):
    tab = open_tab(
        "setOptions({ agent: location.pathname.slice(7), metadata: { plan: 1 } });", agents=["home", "sales"]
    )
    tab.ask()
    tab.go("/pages/sales").ask()
    tab("setOptions({ agent: 'home' })")
    tab.until("chat.agent === 'home' && chat.messages.length")
    tab.ask()

    bodies = [request.body for request in fake.requests_to("/messages")]
    assert [body["agent_id"] for body in bodies] == ["home", "sales", "home"]
    assert [body.get("conversation_id") for body in bodies] == [None, None, fake.conversation_ids[0]]
    assert bodies[0]["metadata"] == {"plan": 1}


def test_reset_empties_the_chat_and_can_forget_the_guest(open_tab):
    tab = open_tab(user=None, allow_anonymous=True)
    tab.ask()
    tab("() => { chat.setDraft('Unsent'); return ago.reset(); }")
    assert tab("[chat.draft, chat.messages]") == ["", []]
    assert tab.go()("ago.getConversations()")["total"] == 1
    assert tab.transcript == []

    tab("ago.reset({ forgetGuest: true })")
    assert tab("ago.getConversations()")["total"] == 0


def test_with_storage_blocked_a_guest_chats_and_a_user_finds_a_running_answer(open_tab, page, fake):
    page.add_init_script(BLOCK_STORAGE)
    tab = open_tab(user=None, allow_anonymous=True)
    tab.ask("One")
    assert tab.ask("Two").endswith("Two")
    assert len({request.headers["x-user-anon-id"] for request in fake.requests}) == 1

    gate = Gate()
    fake.script("Half", gate, " and half")
    tab.sign_in("alice").go().send()
    tab.shows("Half")
    tab.go()("chat.start()")
    gate.open()
    assert tab.finished()[-1][1] == "Half and half"


def test_a_guest_chats_on_plain_http_whatever_storage_holds(open_tab):
    tab = open_tab(user=None, allow_anonymous=True)
    tab.address = tab.address.replace("127.0.0.1", "plain.test")
    assert tab.go()("[isSecureContext, 'randomUUID' in crypto]") == [False, False]
    tab("""() => {
        localStorage["ago:v1:guest"] = '"é"';
        localStorage["ago:v1:chat"] = sessionStorage["ago:v1:chat"] = "{";
    }""")

    answer = tab.go().ask()

    tab.go()("chat.start()")
    assert tab.transcript[-1] == ["assistant", answer]


def test_a_bearer_token_from_a_trusted_origin_names_the_visitor_and_never_reaches_ago(start_site, page, fake):
    def identify(request):
        token = request.headers.get("authorization")
        return Identity(id=token.removeprefix("Bearer token-")) if token else None

    routes = []

    async def late(request):
        return await next(route for route in routes if route.path_regex.match(request.url.path)).endpoint(request)

    front = start_site(routes=[Route("/{path:path}", late)])
    cors = Middleware(CORSMiddleware, [front], allow_methods=["*"], allow_headers=["*"], allow_credentials=True)
    api = start_site(identify=identify, trusted_origins=[front], middleware=[cors])
    script = "ago.updateConfig({ getHeaders: async () => ({ Authorization: 'Bearer token-alice' }) });"
    routes += pages(script, mount_origin=api)
    gate = Gate()
    fake.script("Half", gate, " and half")
    tab = Tab(page, front).go()

    tab("chat.send('Hi', [new File(['x'], 'x.txt')])")
    tab.shows("Half")
    tab.go().shows("Half")
    gate.open()

    assert tab.finished()[-1][1] == "Half and half"
    assert not any("authorization" in request.headers for request in fake.requests)
    tab("() => { ago.updateConfig({ getHeaders: () => ({ Authorization: 'Bearer token-bob' }) }); }")
    assert tab("ago.sendMessage('Bob').then(() => chat.messages.length)") == 2
    tab("ago.updateConfig({ getHeaders() { throw new Error('token-bob'); } })")
    assert tab.failure("ago.getConversations()") == "headers_error"


def test_a_redirect_to_the_sites_sign_in_page_asks_for_sign_in(start_site, page):
    def guard(app):
        async def guarded(scope, receive, send):
            await (RedirectResponse("/pages/login") if scope.get("path") == "/ago/session" else app)(
                scope, receive, send
            )

        return guarded

    tab = Tab(page, start_site(routes=pages(), middleware=[Middleware(guard)])).go()

    assert tab.failure("ago.sendMessage('Hi')") == "sign_in_required"
