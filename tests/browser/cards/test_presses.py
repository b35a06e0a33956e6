"""Pressing a card's buttons, as a visitor would break it."""

import json
import threading

import pytest
from playwright.sync_api import expect

from ago_asgi import Timeouts

from .shop import order, orders


def card(widget, number):
    return widget.log.get_by_role("group", name=f"Order {number}", exact=True)


def events_sent(fake):
    entries = (fake.requests_to("/messages")[-1].body.get("client_context") or {}).get("entries", {})
    return entries.get("activity:recent", {}).get("data", {}).get("events", [])


def test_a_double_click_runs_once_and_is_busy_meanwhile_and_a_later_click_runs_again(show, shop):
    widget = show(order(7))
    add = widget.button("Add one")
    place = add.bounding_box()
    shop.may_finish.clear()
    add.dblclick()

    expect(add).to_have_attribute("aria-busy", "true")
    expect(widget.part("busy").locator(".spinner")).to_be_visible()
    expect(widget.button("Cancel")).to_be_disabled()
    assert add.bounding_box() == place
    shop.may_finish.set()
    expect(widget.part("card-status")).to_have_text("Done")
    expect(add).to_be_focused()
    # The second half of a double click that comes after a quick press has ended.
    add.dispatch_event("click", {"detail": 2})
    expect(add).to_have_attribute("aria-busy", "false")
    assert shop.done == [("add", 7)]

    add.click()
    expect(widget.part("card-value").last).to_have_text("3")


def test_questions_are_answered_in_the_card_by_keyboard_and_what_was_typed_goes_nowhere_else(show, shop, fake):
    widget = show(order(7))
    keyboard = widget.page.keyboard
    widget.button("Move").press("Enter")
    expect(card(widget, 7).get_by_label("Street")).to_be_focused()
    for text, key in [("1 High St", "Tab"), ("N1", "Tab"), ("hush", "Enter")]:
        keyboard.type(text)
        keyboard.press(key)
    expect(widget.log.get_by_label("Postcode")).to_be_focused()
    expect(card(widget, 7)).to_contain_text("We only deliver in Leeds.")
    widget.log.get_by_label("Postcode").fill("LS1")
    keyboard.down("Enter")

    expect(widget.log.get_by_role("group", name="Move order 7?")).to_be_focused()
    keyboard.down("Enter")
    keyboard.up("Enter")
    keyboard.press("Tab")
    expect(widget.button("Confirm")).to_be_focused()
    assert shop.done == []
    keyboard.press("Enter")
    expect(widget.part("card-status")).to_have_text("Done")
    assert card(widget, 7).evaluate("card => card.contains(card.getRootNode().activeElement)")
    assert shop.done == [("move", "1 High St", "LS1")]

    stored = widget.page.evaluate("JSON.stringify([sessionStorage, localStorage])")
    widget.ask("Thanks")
    assert [event["summary"] for event in events_sent(fake)] == [
        'The visitor pressed "Move" on the card "Order 7". It was done'
    ]
    for text in (stored, json.dumps(fake.requests_to("/messages")[-1].body)):
        assert "High St" not in text
        assert "hush" not in text


def test_a_question_that_has_changed_is_asked_again_and_a_no_or_a_reload_does_nothing(show, shop):
    widget = show(order(7))
    widget.button("Cancel").click()
    expect(card(widget, 7)).to_contain_text("for €100?")
    shop.refund = 50
    widget.button("Confirm").click()
    expect(card(widget, 7)).to_contain_text("for €50?")
    widget.button("Decline").click()
    expect(widget.part("card-status")).to_have_text("Not done")

    widget.button("Cancel").click()
    expect(widget.button("Confirm")).to_be_visible()
    widget.page.reload()
    expect(widget.button("Cancel")).to_be_enabled()
    assert shop.done == []


def test_the_agent_hears_of_a_press_after_a_page_load_and_so_does_the_page(show, fake):
    widget = show(order(13))
    widget.button("Add one").click()
    expect(widget.alert).to_have_text("<b>Sold out.</b>")
    widget.page.reload()
    expect(card(widget, 13)).to_be_visible()
    widget.with_client("ago.recordActivity({ name: 'sorted', summary: 'Sorted by price' })")
    widget.ask("Why?")
    assert [(event["name"], event.get("data")) for event in events_sent(fake)] == [
        ("card.press", {"function": "add_one", "outcome": "failed"}),
        ("sorted", None),
    ]

    widget.page.reload()
    expect(card(widget, 13)).to_be_visible()
    widget.ask("And?")
    assert events_sent(fake) == []


def test_a_card_that_has_changed_says_so_and_shows_its_new_state(show, shop):
    widget = show(order(7))
    shop.statuses[7] = "Shipped"
    widget.button("Cancel").press("Enter")

    expect(widget.part("card-status")).to_have_text("This has changed in the meantime, so nothing was done.")
    expect(widget.part("card-badge")).to_have_text("Shipped")
    expect(widget.button("Cancel")).to_have_count(0)
    expect(card(widget, 7)).to_be_focused()
    assert shop.done == []


def test_a_press_redraws_the_other_cards_and_a_card_that_leaves_its_list_leaves_its_outcome(show):
    widget = show(order(8), orders(7, 8), browser={"viewport": {"width": 1000, "height": 1300}}, placement="right")
    alone, listed = widget.part("cards").all()
    listed.get_by_role("button", name="Move").first.click()
    widget.log.get_by_label("Street").fill("Half typed")
    listed.get_by_role("button", name="Cancel").last.click()
    widget.button("Confirm").click()

    expect(listed.locator("[part~=card]")).to_have_count(1)
    expect(listed.locator("[part~=card-status]")).to_have_text("Done")
    expect(alone.locator("[part~=card-badge]")).to_have_text("Cancelled")
    expect(alone.locator("[part~=card-status]")).to_have_text("Updated")
    expect(widget.log.get_by_label("Street")).to_have_value("Half typed")


def test_two_tabs_at_once_run_it_once_and_both_see_the_result(show, shop):
    widget = show(order(7))
    other = widget.page.context.new_page()
    other.goto("/")
    other.locator("#ago-chat-button").click()
    shop.may_finish.clear()
    widget.button("Add one").click()
    assert shop.has_begun.wait(20)
    other.get_by_role("button", name="Add one").click()

    expect(other.locator("[part~=card-status]")).to_have_text("This is already under way.")
    shop.may_finish.set()
    for page in (widget.page, other):
        expect(page.locator("[part~=card-value]").last).to_have_text("2")
    assert shop.done == [("add", 7)]


def test_a_reload_while_it_runs_still_brings_the_new_card_and_tells_the_agent(show, shop, fake):
    widget = show(order(7))
    shop.may_finish.clear()
    widget.button("Add one").click()
    assert shop.has_begun.wait(20)
    widget.page.reload()
    expect(widget.part("card-value").last).to_have_text("1")
    shop.may_finish.set()

    expect(widget.part("card-value").last).to_have_text("2")
    widget.ask("Thanks")
    assert [event["data"] for event in events_sent(fake)] == [{"function": "add_one", "outcome": "done"}]


def test_a_press_reaches_a_worker_that_never_showed_the_card(show, shop, start_shop):
    widget = show(order(7))
    ports = [pages.address.rpartition(":")[2] for pages in (widget.pages, start_shop())]

    def to_the_other_worker(route):
        url = route.request.url.replace(*ports)
        headers = {**route.request.headers, "origin": url.partition("/ago/")[0]}
        route.fulfill(response=route.fetch(url=url, headers=headers))

    widget.button("Cancel").click()
    expect(widget.button("Confirm")).to_be_visible()
    widget.page.route("**/cards/*", to_the_other_worker)
    widget.button("Confirm").click()

    expect(widget.part("card-badge")).to_have_text("Cancelled")


def test_a_lost_reply_is_asked_about_and_a_lost_request_goes_again_under_its_key(show, shop):
    widget = show(order(7))
    keys = []

    def lose(route):
        keys.append(route.request.url)
        if len(keys) > 1:
            route.fetch()
        route.abort()

    widget.page.route("**/cards/press*", lose)
    widget.button("Add one").click()
    expect(widget.alert).to_contain_text("cannot be reached")
    widget.button("Try again").click()

    expect(widget.part("card-value").last).to_have_text("2")
    expect(widget.part("card-status")).to_have_text("Done")
    assert (len(keys), len(set(keys)), shop.done) == (2, 1, [("add", 7)])


def test_a_function_that_hangs_may_have_been_done_and_is_not_offered_again(show, shop):
    widget = show(order(7), settings={"timeouts": Timeouts(function=1)})
    shop.may_finish.clear()
    widget.button("Add one").click()

    expect(widget.alert).to_contain_text("may have been done")
    expect(widget.button("Try again")).to_have_count(0)


def test_a_right_that_was_lost_refuses_the_press_and_takes_the_card_away(show, shop):
    banned = threading.Event()
    widget = show(order(7), settings={"authorize": lambda request, identity, action: not banned.is_set()})
    banned.set()
    widget.button("Add one").click()

    expect(widget.part("cards")).to_contain_text("This is no longer available.")
    expect(widget.alert).to_have_text("You are not allowed to do this.")
    expect(card(widget, 7)).to_have_count(0)
    assert shop.done == []


@pytest.mark.parametrize("path", ["/sign-in/bob", "/sign-out"])
def test_a_press_after_the_visitor_has_changed_does_nothing_and_empties_the_chat(show, shop, path):
    widget = show(order(7))
    widget.button("Cancel").click()
    expect(widget.button("Confirm")).to_be_visible()
    widget.page.request.get(path)
    widget.button("Confirm").click()

    expect(widget.part("cards")).to_have_count(0)
    assert shop.done == []


def test_a_download_is_saved_under_its_name_even_if_it_is_json(show):
    widget = show(order(7), headers={"content-security-policy": "default-src 'self'"})
    with widget.page.expect_download() as download:
        widget.button("Invoice").click()

    assert download.value.suggested_filename == "reçu 7.json"
    assert download.value.path().read_text() == '{"total": 12}'
    expect(widget.part("card-status")).to_have_text("Downloaded reçu 7.json")
