from pathlib import Path

import pytest
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from ago_asgi import Display
from tests.support.site import make_ago

from .widget import Widget

NODE_MODULES = Path(__file__).parents[3] / "node_modules"


class Pages:
    """A host site whose pages a test writes."""

    def __init__(self, start_site, ago):
        self.ago = ago
        self.responses = {"/favicon.ico": Response(status_code=204)}
        routes = [Mount("/npm", StaticFiles(directory=NODE_MODULES)), Route("/{path:path}", self._serve)]
        self.address = start_site(ago, routes=routes)

    async def _serve(self, request):
        return self.responses.get(request.url.path) or Response(status_code=404)

    def add(self, path="/", *, head="", body=None, html='lang="en"', headers=None, **options):
        """`body` has `{widget}` where the tag goes."""
        content = (body or "{widget}").replace("{widget}", self.ago.widget(**options))
        self.responses[path] = HTMLResponse(
            f'<!doctype html><html {html}><head><meta name="viewport" content="width=device-width">'
            f"<title>Shop</title>{head}</head><body><main><h1>Page {path}</h1></main>{content}</body></html>",
            headers=headers,
        )


@pytest.fixture
def start_pages(start_site, fake):
    everything = Display(default="full", reasoning="full")
    return lambda **settings: Pages(start_site, make_ago(fake.base_url, display=everything, **settings))


@pytest.fixture
def load(start_pages, new_context):
    """Load a page with the widget as Alice. `settings` go to `Ago`, `browser` to Chromium, the rest to `Pages.add`."""

    def load_page(*, pages=None, settings=None, browser=None, user="alice", **page):
        if pages is None:
            pages = start_pages(**(settings or {}))
            pages.add(**page)
        context = new_context(base_url=pages.address, reduced_motion="reduce", **(browser or {}))
        if user:
            context.request.get(f"/sign-in/{user}")
        widget = Widget(context.new_page(), pages)
        widget.page.goto("/")
        return widget

    return load_page


@pytest.fixture
def widget(load):
    """An open chat with no options."""
    return load().open()
