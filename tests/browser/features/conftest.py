import pytest

from tests.browser.panel.conftest import load as load_any_page
from tests.browser.panel.conftest import start_pages

__all__ = ["load_any_page", "start_pages"]

STRICT = {"Content-Security-Policy": "default-src 'self'; require-trusted-types-for 'script'"}


@pytest.fixture
def load(load_any_page):
    """Load a page with the widget under a strict CSP. A breach of it fails the test."""
    widgets = []

    def load_page(**options):
        widgets.append(load_any_page(headers=STRICT, **options))
        return widgets[-1]

    yield load_page
    assert [line for widget in widgets for line in widget.console if "Content Security Policy" in line] == []
