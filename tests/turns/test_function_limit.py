"""AGO refuses a message with more than 30 functions."""

import pytest

from ago_asgi.testing import FunctionCall
from tests.support.site import make_ago
from tests.support.visitor import text_of
from tests.turns.support import results_of


@pytest.mark.parametrize(
    ("on_server", "in_page", "dropped"),
    [(0, 31, ["page30"]), (29, 3, ["page1", "page2"]), (31, 1, ["server30", "page0"]), (10, 20, [])],
)
def test_the_surplus_is_dropped_from_the_page_first_and_logged(
    fake, start_site, visit, caplog, on_server, in_page, dropped
):
    ago = make_ago(fake.base_url)
    for number in range(on_server):
        ago.function(name=f"server{number}")(lambda: "ran")
    fake.script(*([FunctionCall("host__server0")] if on_server else []), "Answered")

    frames = visit(start_site(ago), "alice").ask(client_functions=[{"name": f"page{n}"} for n in range(in_page)])

    assert text_of(frames) == "Answered"
    assert results_of(fake) == ([{"result": "ran"}] if on_server else [])
    for request in fake.requests_to("/messages") + fake.requests_to("/continue"):
        names = {function["name"].removeprefix("host__") for function in request.body["client_functions"]}
        assert (len(names), names & set(dropped)) == (30, set())
    assert all(f"'{name}'" in caplog.text for name in dropped)
    assert ("at most 30 functions" in caplog.text) == bool(dropped)
