from playwright.sync_api import expect

from ago_asgi.testing import Gate, Tool

from .samples import RETURN_FORM, RICH_ANSWER


def tour(widget, fake):
    """Put the widget in each of its states, and name it."""
    expect(widget.page.locator("#ago-prompt")).to_be_visible()
    yield "closed"
    widget.open()
    yield "empty"
    gate = Gate()
    fake.script(
        Tool("progress_indicator", status="running", message="Looking"), Tool("status_message"), gate, RICH_ANSWER
    )
    widget.send()
    expect(widget.part("typing")).to_be_visible()
    yield "working"
    gate.open()
    expect(widget.button("Talk to a person")).to_be_visible()
    widget.log.get_by_text("Reasoning").click()
    widget.log.evaluate("log => log.scrollTop = 0")
    expect(widget.button("Go to the latest message")).to_be_visible()
    yield "answer"
    widget.button("Not helpful").click()
    expect(widget.button("Skip")).to_be_visible()
    yield "feedback"
    widget.button("New chat").click()
    fake.script(Tool("form", form_schema=RETURN_FORM))
    widget.ask()
    widget.button("Submit").click()
    yield "form"
    widget.button("New chat").click()
    fake.script(
        Tool("confirmation_input"), Tool("hologram"), Tool("status_message", status="failed"), {"status": "ERROR"}
    )
    widget.ask()
    expect(widget.button("Confirm")).to_be_visible()
    yield "cards and an error"
    widget.button("History").click()
    expect(widget.part("conversation")).to_have_count(3)
    yield "history"
