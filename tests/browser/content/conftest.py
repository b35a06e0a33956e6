import pytest

from tests.browser.panel.conftest import load, start_pages, widget

__all__ = ["load", "start_pages", "widget"]

STRICT = "default-src 'none'; script-src 'self'; connect-src 'self'; require-trusted-types-for 'script'"


@pytest.fixture
def load_strictly(load):
    """An open chat under a strict content security policy. The test fails if the policy refuses anything."""
    widgets = []

    def open_chat(*, images="'self'", **page):
        widgets.append(load(headers={"content-security-policy": f"{STRICT}; img-src {images}"}, **page))
        return widgets[-1].open()

    yield open_chat
    assert [line for opened in widgets for line in opened.console if "Content Security Policy" in line] == []
