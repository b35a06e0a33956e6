"""A newcomer follows the demo's suggestions through cards, a form, a choice and a photo."""

from pathlib import Path

from playwright.sync_api import expect

from example_app.order_book import find_order
from example_app.order_chat import day_name
from tests.shop.running import ALICE

from .customer import sign_in, transcript

PHOTO = Path(__file__).parents[3] / "docs/images/shop.png"


def test_a_customer_changes_cancels_and_claims_with_little_more_than_the_suggestions(page):
    def button(name):
        return transcript(page).get_by_role("button", name=name, exact=True).last

    sign_in(page, "Alice")
    page.goto("/orders")
    row = page.locator("[data-order='1042']")
    card = transcript(page).locator("[part~=card]").filter(has_text="Gooseneck kettle").last
    page.locator("#ago-chat-button").click()
    page.get_by_role("button", name="Where are my orders?").click()

    button("Change the address of order 1042").click()
    expect(page.get_by_label("City")).to_have_value("Lyon")
    page.get_by_label("Postcode").fill("abc")
    page.keyboard.press("Enter")
    expect(transcript(page)).to_contain_text("A postcode has four or five digits.")
    page.get_by_label("Postcode").fill("69 001")
    page.keyboard.press("Enter")
    expect(transcript(page)).to_contain_text("The address is changed.")
    expect(card).to_contain_text("69001 Lyon")
    expect(card.locator("img")).not_to_have_js_property("naturalWidth", 0)

    day = find_order(ALICE, 1042).free_days()[-1]
    button("Choose day").click()
    button(day_name(day)).click()
    expect(row.locator(".due")).to_have_text(f"{day.day} {day:%b}")

    with page.expect_download() as download:
        card.get_by_role("button", name="Invoice").click()
    assert download.value.suggested_filename == "invoice-1042.txt"
    assert "69001 Lyon" in download.value.path().read_text()

    card.get_by_role("button", name="Cancel").click()
    button("Confirm").click()
    expect(card).to_contain_text("Cancelled")
    expect(row.locator(".status")).to_have_text("cancelled")

    button("Where are my orders?").click()
    button("Make a claim for order 1036").click()
    expect(transcript(page)).to_contain_text("Any picture will do.")
    page.locator("ago-chat [part~=composer] input[type=file]").set_input_files(PHOTO)
    page.get_by_role("button", name="Send", exact=True).click()
    button("A refund of €42").click()
    expect(transcript(page)).to_contain_text("Refund requested")
    assert find_order(ALICE, 1036).claim.photo == PHOTO.read_bytes()
