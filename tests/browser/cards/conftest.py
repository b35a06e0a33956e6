from pathlib import Path

import pytest
from starlette.responses import FileResponse

from tests.browser.panel.conftest import load, start_pages

from .shop import Shop

__all__ = ["load", "start_pages"]

KETTLE = Path(__file__).parents[3] / "example_app/static/products/kettle.svg"


@pytest.fixture
def shop():
    shop = Shop()
    yield shop
    shop.may_finish.set()


@pytest.fixture
def start_shop(start_pages, shop):
    def start(settings=None, **page):
        pages = start_pages(**(settings or {}))
        shop.prepare(pages.ago)
        pages.responses["/kettle.svg"] = FileResponse(KETTLE)
        pages.add(**{"image_hosts": ["127.0.0.1"], **page})
        return pages

    return start


@pytest.fixture
def show(load, start_shop, fake):
    """Opens a chat in which the agent has made these calls, and waits until its cards have been read again."""

    def show_cards(*calls, pages=None, browser=None, **page):
        widget = load(pages=pages or start_shop(**page), browser=browser).open()
        fake.script(*calls, "Here you are.")
        with widget.page.expect_response("**/cards/read") as read:
            widget.ask()
        read.value.finished()
        return widget

    return show_cards
