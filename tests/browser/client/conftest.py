import pytest

from .pages import Tab, pages


@pytest.fixture
def open_tab(start_site, page):
    """Start a site whose pages run `script`, and open one. Other arguments are `Ago`'s."""

    def open_page(script="", *, user="alice", body="", routes=(), **options):
        address = start_site(routes=[*routes, *pages(script, body=body)], **options)
        return Tab(page, address).sign_in(user).go()

    return open_page


@pytest.fixture
def tab(open_tab):
    return open_tab()
