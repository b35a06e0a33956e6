"""How cards are drawn, and when."""

import re

import pytest
from playwright.sync_api import expect

from ago_asgi import Button, Card, Link
from ago_asgi.testing import FunctionCall, Gate
from tests.browser.panel.test_access import POLICIES
from tests.browser.panel.test_guide import REFERENCE, ROOT
from tests.browser.panel.widget import PHONE

from .shop import order, orders

MARKUP = "<img src=x onerror=alert(1)>"


def test_a_card_keeps_its_place_and_its_open_question_while_the_answer_goes_on(load, start_shop, fake):
    widget = load(pages=start_shop()).open()
    gate = Gate()
    fake.script("Let me look.", order(7), "It is ", gate, "packed.")
    widget.send()
    widget.button("Move").click()
    widget.log.get_by_label("Street").fill("1 High")
    with widget.page.expect_response("**/cards/read"):
        gate.open()

    expect(widget.answer).to_contain_text(re.compile("Let me look.*Order 7.*It is packed", re.S))
    expect(widget.log.get_by_label("Street")).to_have_value("1 High")
    expect(widget.log.get_by_label("Street")).to_be_focused()


def test_a_card_is_drawn_afresh_after_an_answer_on_return_to_the_tab_and_after_a_reload(show, shop, fake):
    widget = show(order(7), browser={"viewport": {"width": 1000, "height": 1000}}, placement="right")
    fake.script(FunctionCall("host__cancel", {"number": 7}), "Cancelled.")
    widget.send("Cancel it")
    widget.button("Confirm").click()
    expect(widget.part("card-badge")).to_have_text("Cancelled")

    shop.statuses[7] = "Refunded"
    widget.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(widget.part("card-badge")).to_have_text("Refunded")

    shop.statuses[7] = "Closed"
    widget.page.reload()
    expect(widget.part("card-badge")).to_have_text("Closed")


def test_a_history_of_200_cards_costs_only_those_that_come_into_view(load, start_shop, shop, fake):
    widget = load(pages=start_shop()).open()
    for first in range(0, 200, 20):
        fake.script(*map(order, range(first, first + 20)), "Here you are.")
        conversation = {"conversation_id": fake.conversation_ids[0]} if first else {}
        widget.page.request.post("/ago/api/sdk/v1/messages", data={"content": "Twenty more", **conversation})
    shop.drawn.clear()
    widget.button("History").click()
    widget.part("conversation").click()

    expect(widget.part("cards")).to_have_count(200)
    expect(widget.log.get_by_role("group", name="Order 199")).to_be_in_viewport()
    widget.log.evaluate("log => log.scrollTop = 0")
    expect(widget.log.get_by_role("group", name="Order 0")).to_be_in_viewport()
    assert len(shop.drawn) <= 12


def test_a_card_that_cannot_be_drawn_says_so_and_can_be_tried_again(show, shop):
    widget = show(order(7))
    shop.before_drawing = lambda: 1 / 0
    widget.page.reload()
    expect(widget.alert).to_have_text("This could not be loaded.")

    shop.before_drawing = lambda: None
    widget.button("Try again").click()
    expect(widget.part("card-title")).to_have_text("Order 7")
    expect(widget.alert).to_have_count(0)


def test_a_forged_reference_draws_nothing(show):
    widget = show(order(7))

    def forge(route):
        route.continue_(post_data={"reference": route.request.post_data_json["reference"][:-4]})

    widget.page.route("**/cards/read", forge)
    widget.page.reload()

    expect(widget.part("cards")).to_have_text("This is no longer available.")


def test_markup_stays_text_and_no_unsafe_link_or_unlisted_image_is_drawn(show, start_shop):
    pages = start_shop()
    act = pages.ago.function(name="act", for_agent=False, confirm=MARKUP)(lambda: None)
    card = Card(
        MARKUP,
        text=f"{MARKUP} [here](javascript:alert(1))",
        image="http://plain.test/pixel.png",
        badge=MARKUP,
        fields={MARKUP: MARKUP},
        buttons=[Button(MARKUP, act), Link(MARKUP, "https://plain.test/")],
    )
    pages.ago.function(name="look", card=lambda: card)(lambda: None)
    widget = show(FunctionCall("host__look"), pages=pages)
    expect(widget.part("card-link")).to_have_attribute("rel", "noopener noreferrer")

    def with_script_link(route):
        route.fulfill(body=route.fetch().text().replace("https://plain.test/", "javascript:alert(1)"))

    widget.page.route("**/cards/*", with_script_link)
    widget.button(MARKUP).click()
    expect(widget.button("Confirm")).to_be_visible()
    assert widget.part("card").text_content().count(MARKUP) == 7
    expect(widget.part("card").locator("img, a")).to_have_count(0)


def states(widget, shop):
    yield "shown"
    shop.may_finish.clear()
    widget.button("Add one").first.click()
    yield "busy"
    shop.may_finish.set()
    expect(widget.part("card-status")).to_be_visible()
    widget.button("Add one").nth(1).click()
    expect(widget.alert).to_be_visible()
    widget.button("Move").last.click()
    widget.button("Submit").click()
    yield "done, failed and asking"


def test_axe_finds_nothing_and_every_listed_part_exists(show, shop):
    widget = show(order(7), orders(13, 14))
    missing = set(re.findall(r"`(.+?)`", re.search(r"^\| Cards \| `cards` holds.*", REFERENCE, re.M)[0]))
    assert "card-title" in missing

    for state in states(widget, shop):
        assert widget.violations() == [], state
        missing -= set(widget.page.locator("[part]").evaluate_all("all => all.flatMap(({ part }) => [...part])"))
    assert missing == set()


def test_ten_cards_with_pictures_fit_a_phone_from_right_to_left_under_a_strict_policy(show, shop):
    policy = f"{POLICIES['nonce']}; img-src 'self'; {POLICIES['trusted-types']}"
    page = {"html": 'lang="ar" dir="rtl"', "headers": {"content-security-policy": policy}, "nonce": "abc123"}
    widget = show(orders(*range(12, 22)), browser=PHONE, **page)

    for state in states(widget, shop):
        assert widget.log.evaluate("log => log.scrollWidth <= log.clientWidth"), state
    picture, title = (widget.part(name).last.bounding_box() for name in ("card-image", "card-titles"))
    assert picture["x"] > title["x"]
    assert widget.part("card-image").last.evaluate("image => image.decode().then(() => image.naturalWidth)")
    assert widget.button("Invoice").first.bounding_box()["height"] >= 44
    assert [line for line in widget.console if "Content Security Policy" in line] == []


@pytest.fixture
def renderer_example():
    return re.search(
        r"## Your own view of a card\n.*?```js\n(.*?)```", (ROOT / "docs/guide/page-api.md").read_text(), re.S
    )[1]


def test_the_pages_own_view_gets_each_drawing_and_can_press(show, shop, renderer_example):
    widget = show(order(7))
    widget.with_client(renderer_example)
    expect(widget.part("order")).to_contain_text("Order 7: Packed")
    expect(widget.part("card")).to_have_count(0)

    widget.button("Cancel").click()
    widget.button("Confirm").click()
    expect(widget.part("order")).to_contain_text("Order 7: Cancelled")
    expect(widget.part("card-status")).to_have_text("Done")
    assert shop.done == [("cancel", 7)]
