"""The shop's own forms, sent as a browser sends them."""

import re
from html import unescape

import pytest

from example_app.contact import INBOX, MAX_LENGTH
from example_app.order_book import orders_of
from tests.shop.running import ALICE, BOB


def hidden_fields(visitor, path):
    return dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)">', visitor.get(path).text))


def test_one_form_places_one_order_and_a_new_form_another(alice):
    before = len(orders_of(ALICE))
    form = hidden_fields(alice, "/products/mug")

    assert [alice.post("/products/mug", data=form).status_code for _ in range(2)] == [303, 303]
    assert len(orders_of(ALICE)) == before + 1

    alice.post("/products/mug", data=hidden_fields(alice, "/products/mug"))
    assert len(orders_of(ALICE)) == before + 2


def test_one_form_files_a_message_once_but_a_changed_text_is_not_lost(shop, alice):
    form = hidden_fields(alice, "/contact")

    for text in ["Hello", "Hello", "Hello, and thanks"]:
        alice.post("/contact", data={**form, "message": text})

    assert [enquiry.text for enquiry in INBOX] == ["Hello", "Hello, and thanks"]
    assert len(shop.fake.requests_to("/messages")) == 2


@pytest.mark.parametrize("path", ["/contact", "/products/mug"])
def test_a_form_that_was_drawn_for_another_customer_is_refused_and_not_shown(alice, bob, path):
    before = len(orders_of(BOB))

    response = bob.post(path, data={**hidden_fields(alice, path), "message": "From Alice"})

    assert response.status_code == 409
    assert "someone else has signed in" in response.text
    assert "From Alice" not in response.text
    assert (INBOX, len(orders_of(BOB))) == ([], before)


def test_a_line_break_counts_as_one_character(alice):
    lines = ["x" * 99] * 19 + ["x" * 100]

    assert alice.post("/contact", data={"message": "\r\n".join(lines)}).status_code == 303
    assert [len(enquiry.text) for enquiry in INBOX] == [MAX_LENGTH]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "Please write a message first."),
        ("<b>" * 700, "Your message has 2,100 characters. Please shorten it to 2,000."),
    ],
    ids=["empty", "too long"],
)
def test_a_refused_message_comes_back_in_the_form_with_a_plain_reason(alice, text, problem):
    page = alice.post("/contact", data={"message": text}).text

    assert f'role="alert">{problem}</p>' in page
    assert unescape(re.search(r">([^<>]*)</textarea>", page)[1]) == text
