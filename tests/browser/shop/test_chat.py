"""The example shop in Chromium, used as a customer would. Any breach of its CSP fails the test."""

import base64
import json
from pathlib import Path

from playwright.sync_api import expect

from ago_asgi.testing import Gate

from .customer import ask, sign_in, transcript

AXE = Path(__file__).parents[3] / "node_modules/axe-core/axe.min.js"
SHOW_LATE = "Open my orders and show only the late ones"


def shown_orders(page):
    return page.locator("[data-order]:visible th")


def test_a_customer_watches_an_answer_grow_and_the_browser_gets_neither_token_nor_tenant(shop, page, sent):
    gate = Gate()
    shop.fake.script("Your kettle ", "leaves ", gate, "on Monday.")
    sign_in(page, "Alice")

    ask(page, "When does my kettle leave?")
    expect(transcript(page)).to_contain_text("Your kettle leaves")
    expect(transcript(page)).not_to_contain_text("Monday")
    gate.open()
    expect(transcript(page)).to_contain_text("Your kettle leaves on Monday.")
    page.reload()
    expect(transcript(page)).to_contain_text("Your kettle leaves on Monday.")

    assert {request.headers["x-user-email"] for request in shop.fake.requests} == {"alice@example.com"}
    tokens = {request.headers["authorization"].removeprefix("Bearer ") for request in shop.fake.requests}
    [cookie] = page.context.cookies()
    session = base64.b64decode(cookie["value"].strip('"').split(".")[0]).decode()
    assert json.loads(session) == {"user_id": 1, "email": "alice@example.com"}
    assert b"on Monday." in sent
    places = {
        "responses": sent.decode(errors="replace"),
        "page": page.content() + page.locator("ago-chat").evaluate("panel => panel.shadowRoot.getHTML()"),
        "storage": json.dumps(page.context.storage_state(indexed_db=True))
        + page.evaluate("JSON.stringify(sessionStorage)"),
    }
    for secret in [*tokens, shop.fake.base_url.removeprefix("http://")]:
        assert [place for place, held in places.items() if secret in held] == []


def test_a_guest_gets_an_answer_from_the_help_pages_with_a_source_and_follow_ups(page):
    ask(page, "How long does delivery take?")
    expect(transcript(page).get_by_role("cell", name="€9.90")).to_be_visible()
    expect(transcript(page)).to_contain_text("Scripted by a stand-in, not AGO.")
    expect(transcript(page).get_by_role("link", name="Delivery")).to_have_attribute("href", f"{page.url}help/delivery")

    page.get_by_role("button", name="Can I return something?").click()

    expect(transcript(page)).to_contain_text("You have 30 days")


def test_one_turn_opens_the_orders_page_and_sets_its_filter(shop, page):
    sign_in(page, "Alice")

    ask(page, SHOW_LATE)

    expect(transcript(page)).to_contain_text("The page now shows only your late orders.")
    expect(page).to_have_url("/orders?status=late")
    expect(page.get_by_role("radio", name="Late")).to_be_checked()
    expect(shown_orders(page)).to_have_text(["1039", "1038"])
    assert len(shop.fake.requests_to("/messages")) == 1
    assert len(shop.fake.requests_to("/continue")) == 2


def test_a_guest_who_asks_for_orders_is_taken_to_sign_in(page):
    ask(page, SHOW_LATE)

    expect(transcript(page)).to_contain_text("Please sign in first")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_an_approved_cancellation_shows_on_the_open_orders_page(page):
    sign_in(page, "Alice")
    page.goto("/orders")
    status = page.locator("[data-order='1042'] .status")

    ask(page, "Cancel order 1042")
    expect(transcript(page)).to_contain_text("Cancel order 1042?")
    expect(status).to_have_text("preparing")
    transcript(page).get_by_role("button", name="Confirm").click()

    expect(transcript(page)).to_contain_text("Order 1042 (Gooseneck kettle) is cancelled")
    expect(status).to_have_text("cancelled")


def test_a_customer_filters_by_hand_and_a_reload_keeps_the_filter(page):
    sign_in(page, "Bob")
    page.goto("/orders")

    page.get_by_role("radio", name="Late").check()
    expect(page.get_by_text("No order has this status.")).to_be_visible()
    page.get_by_role("radio", name="Delivered").check()
    page.reload()

    expect(shown_orders(page)).to_have_text(["1037"])


def test_each_kind_of_page_passes_axe_and_fits_a_phone(page):
    sign_in(page, "Alice")
    page.set_viewport_size({"width": 360, "height": 720})
    for path in ["/", "/products/mug", "/help", "/help/delivery", "/sign-in", "/orders", "/contact"]:
        page.goto(path)
        page.evaluate(AXE.read_text())

        assert page.evaluate("axe.run().then(result => result.violations.map(rule => rule.id))") == [], path
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
