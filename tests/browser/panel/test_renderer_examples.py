"""The renderers of docs/guide/page-api.md, as they are printed, with real server functions."""

from typing import Annotated, Literal

import pytest
from playwright.sync_api import expect

from ago_asgi import Ask
from ago_asgi.testing import FunctionCall
from tests.support.recipes import code_blocks
from tests.support.site import make_ago

from .conftest import Pages


@pytest.fixture
def pages(start_site, fake):
    """A site with the default `Display`, and the guide's renderers on its page."""
    renderers = "".join(block for block in code_blocks("guide/page-api.md", "js") if "registerRenderer" in block)
    pages = Pages(start_site, make_ago(fake.base_url))
    pages.add(
        head=f'<script type="module">import {{ ago }} from "/ago/client.js"; {renderers}</script>'
        "<style>ago-chat::part(parcel) { color: rgb(1, 2, 3) }</style>"
    )
    return pages


@pytest.mark.parametrize(("display", "views"), [("full", 1), ("name", 0)])
def test_a_result_is_drawn_if_it_is_sent_and_the_question_is_left_to_the_widget(pages, load, fake, display, views):
    @pages.ago.function(display=display, confirm="Look it up?")
    def track_parcel():
        """Find the parcel."""
        return {"city": "Lyon"}

    fake.script(FunctionCall("host__track_parcel"), "That is all.")
    widget = load(pages=pages).open()
    widget.send()
    widget.button("Confirm").click()

    for look in (lambda: None, widget.page.reload):
        look()
        expect(widget.log).to_contain_text("That is all.")
        expect(widget.part("parcel")).to_have_text(["Your parcel is in Lyon."] * views)
        if views:
            expect(widget.part("parcel")).to_have_css("color", "rgb(1, 2, 3)")


def test_submit_answers_a_form_but_neither_a_confirmation_nor_the_call_itself(pages, load, fake):
    booked = []

    @pages.ago.function(confirm="Book it?")
    def book_delivery(day: Annotated[Literal["today", "tomorrow"], Ask("Which day?")]):
        """Book a delivery."""
        booked.append(day)

    def submit_to(call_type):
        return widget.with_client(f"""
            let submit;
            const undo = ago.registerRenderer({{ tool: "book_delivery" }}, (call, actions) => {{
              if (call.type === "{call_type}") submit = actions.submit;
            }});
            while (!submit) await new Promise(requestAnimationFrame);
            undo();
            return submit({{ day: "today" }}).then(() => "taken", (error) => error.code);
        """)

    fake.script(FunctionCall("host__book_delivery"), "That is all.")
    widget = load(pages=pages).open()
    widget.send()
    widget.button("Deliver tomorrow").click()
    expect(widget.button("Confirm")).to_be_visible()
    assert (submit_to("confirmation_input"), booked) == ("not_found", [])

    widget.button("Confirm").click()
    expect(widget.log).to_contain_text("That is all.")
    assert (submit_to("status_message"), booked) == ("not_found", ["tomorrow"])
