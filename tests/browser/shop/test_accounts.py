"""The example shop on a shared computer, in several tabs and on a phone."""

import pytest
from playwright.sync_api import expect

from ago_asgi.testing import FunctionCall, Gate
from example_app.contact import INBOX
from example_app.order_book import orders_of
from tests.shop.running import ALICE

from .customer import ask, sign_in, transcript


def open_tab(page, path):
    tab = page.context.new_page()
    tab.goto(path)
    return tab


def test_signing_out_takes_the_orders_and_the_chat_from_every_tab(page):
    sign_in(page, "Alice")
    orders, reading = open_tab(page, "/orders"), open_tab(page, "/help")
    ask(reading, "Who am I?")
    expect(transcript(reading)).to_contain_text("You are Alice Martin")

    page.get_by_role("button", name="Sign out").click()

    expect(orders.get_by_role("heading", name="Sign in")).to_be_visible()
    expect(reading.get_by_role("banner").get_by_role("link", name="Sign in")).to_be_visible()
    expect(transcript(reading)).to_have_attribute("aria-busy", "false")
    expect(transcript(reading)).not_to_contain_text("Alice")


def test_an_open_contact_form_becomes_the_next_customers_and_empty(page):
    sign_in(page, "Alice")
    contact = open_tab(page, "/contact")
    contact.get_by_label("Your message").fill("For the shop's eyes only")

    page.goto("/sign-in")
    page.get_by_role("button", name="Bob").click()

    expect(contact.get_by_role("banner")).to_contain_text("Bob Okafor")
    contact.wait_for_load_state()
    expect(contact.get_by_label("Your message")).to_be_empty()
    assert "eyes only" not in contact.evaluate("JSON.stringify(sessionStorage)")


def test_a_message_outlasts_the_end_of_the_session_and_leaves_the_form_once_sent(page):
    sign_in(page, "Alice")
    page.goto("/contact")
    page.get_by_label("Your message").fill("The lid\nis missing")
    page.context.clear_cookies()

    page.get_by_role("button", name="Send to the shop").click()
    expect(page.get_by_role("alert")).to_contain_text("Your session has ended, so nothing was sent.")
    page.get_by_role("button", name="Alice").click()
    expect(page.get_by_label("Your message")).to_have_value("The lid\nis missing")
    page.get_by_role("button", name="Send to the shop").click()

    expect(page.locator(".enquiry p")).to_have_text(["The lid\nis missing"])
    page.wait_for_load_state()
    expect(page.get_by_label("Your message")).to_be_empty()


def test_back_to_a_refused_message_shows_the_form_and_sends_nothing_again(page):
    sign_in(page, "Alice")
    page.goto("/contact")
    page.get_by_label("Your message").fill("   ")
    page.get_by_role("button", name="Send to the shop").click()
    expect(page.get_by_role("alert")).to_have_text("Please write a message first.")
    page.wait_for_load_state()

    page.goto("/help")
    page.go_back()

    expect(page.get_by_label("Your message")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_second_click_while_the_agent_sorts_a_message_files_nothing_more(shop, page):
    gate = Gate()
    shop.fake.script(gate)
    sign_in(page, "Alice")
    page.goto("/contact")
    page.get_by_label("Your message").fill("Hello")

    page.get_by_role("button", name="Send to the shop").evaluate(
        "button => { button.click(); setTimeout(() => button.click(), 300) }"
    )

    expect(page.locator(".enquiry")).to_have_count(1)
    gate.open()
    assert len(INBOX) == 1


def test_a_double_click_places_one_order(page):
    sign_in(page, "Alice")
    page.goto("/products/mug")
    before = len(orders_of(ALICE))

    page.evaluate("form = document.querySelector('main form'), fetch('', { method: 'POST', body: new FormData(form) })")
    page.get_by_role("button", name="Order now").click()

    expect(page.locator("[data-order]")).to_have_count(before + 1)


def test_the_orders_page_shows_a_cancellation_while_the_answer_is_still_being_written(shop, page):
    gate = Gate()
    shop.fake.script(FunctionCall("host__cancel_order", {"order_id": 1042}), "It is cancelled.", gate)
    sign_in(page, "Alice")
    other_tab = open_tab(page, "/orders")
    page.goto("/orders")

    ask(page, "Cancel order 1042")
    transcript(page).get_by_role("button", name="Confirm").click()

    expect(transcript(page)).to_contain_text("It is cancelled.")
    expect(page.locator("[data-order='1042'] .status")).to_have_text("cancelled")
    other_tab.evaluate("dispatchEvent(new Event('focus'))")
    expect(other_tab.locator("[data-order='1042'] .status")).to_have_text("cancelled")


@pytest.mark.parametrize("width", [320, 390])
def test_on_a_phone_the_customer_is_named_links_fit_a_finger_and_the_launcher_covers_no_footer_text(page, width):
    sign_in(page, "Alice")
    page.set_viewport_size({"width": width, "height": 640})
    for path in ["/", "/products/mug", "/help", "/help/delivery", "/orders", "/contact"]:
        page.goto(path)
        expect(page.get_by_role("banner").get_by_text("Alice Martin")).to_be_visible()
        small = page.locator(":is(header, main, footer) :is(a, button, [type=radio])").evaluate_all(
            "all => all.filter(one => Math.min(one.offsetWidth, one.offsetHeight) < 44).map(one => one.outerHTML)"
        )
        assert small == [], path
        assert page.evaluate("document.documentElement.scrollWidth") == width, path

    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    last_link = page.get_by_role("contentinfo").get_by_role("link").last.bounding_box()
    assert last_link["y"] + last_link["height"] <= page.locator("#ago-chat-button").bounding_box()["y"]
