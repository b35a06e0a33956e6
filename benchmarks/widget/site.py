"""A site with one page for each widget, and the stand-in behind its mount."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from starlette.applications import Starlette
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from ago_asgi import Ago
from ago_asgi.testing import FakeAgo
from tests.support.servers import serve

_ROOT = Path(__file__).parents[2]
_PAGES = {
    "ours": '<script src="/ago/widget.js" defer></script>',
    "vendor": """<script type="module">
        import { mountChatWidget } from "/vendor/widget.js";
        mountChatWidget(document.body, { config: { baseUrl: "/ago" }, placement: "right" });
    </script>""",
    "markdown": """<script type="module">
        import * as extensions from "/static/markdown/extensions.js";
        import { MarkdownView } from "/static/markdown/index.js";
        window.draw = () => {
            const view = new MarkdownView(document.createElement("div"), { extensions });
            for (const piece of pieces) view.append(piece);
            view.finish();
        };
    </script>""",
}


async def _page(request: Request) -> HTMLResponse:
    head = '<!doctype html><html lang="en"><title>Shop</title><link rel="icon" href="data:,">'
    return HTMLResponse(f"{head}<body><h1>Shop</h1>{_PAGES[request.path_params['name']]}")


@contextmanager
def running_site() -> Iterator[tuple[str, FakeAgo]]:
    fake = FakeAgo(strict=True)
    with fake.running() as tenant:
        ago = Ago(base_url=tenant, secret="secret of the benchmark", allow_anonymous=True, enabled=True)
        routes = [
            Route("/pages/{name}", _page),
            Mount("/ago", ago),
            Mount("/static", StaticFiles(directory=_ROOT / "static/src")),
            Mount("/vendor", GZipMiddleware(StaticFiles(directory=_ROOT / "node_modules/ago-sdk-1.9.0/dist"))),
        ]
        with serve(Starlette(routes=routes)) as address:
            yield address, fake
