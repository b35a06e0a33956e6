"""The fixes that docs/guide/troubleshooting.md prints work as they stand."""

import re
from pathlib import Path

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.responses import Response
from starlette.routing import Route
from starlette_csrf import CSRFMiddleware

from .test_hazards import CACHE_EVERYTHING

DOCS = Path(__file__).parents[3] / "docs"
GUIDE = (DOCS / "guide/troubleshooting.md").read_text()
CACHED_PATHS = """async () => {
    const requests = await (await caches.open("all")).keys();
    return requests.map(({ url }) => new URL(url).pathname);
}"""


def example_under(heading, guide=GUIDE):
    return re.search(rf"^## {heading}\n.*?^```\w+\n(.*?)^```", guide, re.S | re.M)[1]


def test_the_csrf_exemption_lets_messages_through_and_leaves_the_site_guarded(open_tab):
    app = Starlette()
    exec(example_under("CSRF middleware refuses every message"), {"app": app, "CSRF_SECRET": "s"})
    tab = open_tab(middleware=app.user_middleware)

    assert "You said: Hello" in tab.ask("Hello")
    assert tab("fetch('/pages/home', { method: 'POST' }).then(({ status }) => status)") == 403


def test_a_csrf_token_from_get_headers_lets_messages_through(open_tab):
    recipe = example_under("The request", (DOCS / "guide/routes.md").read_text())
    # In a module of its own, where nothing is imported for it.
    module = Route("/csrf.js", lambda request: Response(recipe, media_type="text/javascript"))
    tab = open_tab('import "/csrf.js";', routes=[module], middleware=[Middleware(CSRFMiddleware, secret="s")])

    assert "You said: Hello" in tab.ask("Hello")


def test_a_service_worker_with_the_printed_line_keeps_nothing_of_the_chat(open_tab):
    listener = 'addEventListener("fetch", (event) => {'
    source = CACHE_EVERYTHING.replace(listener, listener + example_under("A service worker breaks the chat"))
    tab = open_tab(routes=[Route("/worker.js", lambda request: Response(source, media_type="text/javascript"))])
    tab("""async () => {
        const policy = trustedTypes.createPolicy("test", { createScriptURL: (url) => url });
        await navigator.serviceWorker.register(policy.createScriptURL("/worker.js"));
    }""")
    tab.until("navigator.serviceWorker.controller")

    tab.ask("Private")
    assert tab.go()("ago.getConversations()")["total"] == 1

    cached = tab(CACHED_PATHS)
    assert "/page.js" in cached
    assert [path for path in cached if path.startswith("/ago/")] == []
