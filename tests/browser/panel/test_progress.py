"""Long work is one row with a bar."""

from queue import Queue

from playwright.sync_api import expect

from ago_asgi import Call
from ago_asgi.testing import FunctionCall


def test_a_bar_moves_in_one_row_and_goes_when_the_work_is_done(load, fake):
    widget, rows = load(), Queue()

    @widget.pages.ago.function
    def import_orders(call: Call):
        while done := rows.get(timeout=30):
            call.progress(f"Imported {done} of 200 orders", fraction=done / 200)

    fake.script(FunctionCall("host__import_orders"), "All imported.")
    widget.open().send()
    for done in (20, 130):
        rows.put(done)
        bar = widget.log.get_by_role("progressbar", name=f"Imported {done} of 200 orders")
        expect(bar).to_have_js_property("value", done / 200)
    assert widget.violations() == []

    rows.put(None)

    expect(widget.part("tool")).to_have_text(["Import ordersDone", "Imported 130 of 200 ordersDone"])
    expect(widget.log.get_by_role("progressbar")).to_have_count(0)
