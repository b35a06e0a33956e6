"""The example of docs/guide/forms.md runs as it is printed."""

import re
from pathlib import Path

from playwright.sync_api import expect

GUIDE = (Path(__file__).parents[3] / "docs/guide/forms.md").read_text()


def test_the_first_example_shows_a_form_and_then_a_ticket(load_strictly, fake):
    exec(re.search(r"```python\n(.*?)```", GUIDE, re.S)[1], {"fake": fake})
    widget = load_strictly()
    field = widget.log.get_by_label

    widget.ask()
    field("Order").fill("1042")
    field("Order").press("Enter")
    expect(widget.part("details")).to_contain_text("1042")
    widget.ask("It is late")

    expect(field("Subject")).to_have_value("Late parcel")
    field("Description").fill("It has not come.")
    widget.button("Create ticket").click()
    expect(widget.log).to_contain_text("Your ticket has been created.")
    assert [ticket.body["subject"] for ticket in fake.tickets] == ["Late parcel"]
