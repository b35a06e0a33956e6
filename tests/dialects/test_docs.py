"""The snippets of both pages run as they are printed."""

import re
from pathlib import Path

import pytest

from ago_asgi.testing import FunctionCall, Tool
from tests.support.site import SECRET
from tests.turns.support import results_of

DOCS = Path(__file__).parents[2] / "docs"


def snippet(page, language):
    return re.search(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.S)[1]


@pytest.mark.parametrize(
    ("page", "version"), [("guide/ag-ui.md", None), ("guide/ai-sdk.md", "6"), ("guide/ai-sdk.md", "7")]
)
def test_the_front_end_snippet_holds_a_whole_conversation(
    node, start_site, add_functions, visit, fake, cancelled, monkeypatch, page, version
):
    monkeypatch.setenv("AGO_BASE_URL", fake.base_url)
    monkeypatch.setenv("AGO_SECRET", SECRET)
    exec(snippet("guide/ai-sdk.md", "python"), host := {})
    site = start_site(add_functions(host["ago"]))
    fake.script(FunctionCall("showBasket"), FunctionCall("host__cancel_order", {"order_id": 7}), "Cancelled.")
    fake.script("Draft", {"full_content": "Why?"}, Tool("form", form_schema={"properties": {"reason": {}}}))

    texts = node.connect(site, visit(site, "alice")).call("snippet", snippet(page, "js"), ["Cancel", "Thanks"], version)

    assert (texts, cancelled) == (["Cancelled.", "Why?"], [(7, "alice")])
    assert results_of(fake) == [
        {"result": {"ran": "showBasket", "input": {}}},
        {"result": "Cancelled"},
        {"reason": "filled"},
    ]
    assert fake.requests[0].body["client_functions"][0]["name"] == "showBasket"
    assert "conversation_id" in fake.requests_to("/messages")[1].body
