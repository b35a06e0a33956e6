import re

import pytest

from tests.shop.running import ALICE


def shown_orders(page):
    return re.findall(r'<tr data-order="(\d+)" data-status="\w+">', page.text)


def test_every_link_and_file_exists_and_every_page_has_the_widget_under_a_strict_policy(alice):
    waiting, seen = {"/", "/sign-in"}, set()
    while waiting:
        seen.add(path := waiting.pop())
        response = alice.get(path)
        assert response.status_code == 200, path
        if response.headers["content-type"].startswith("text/html"):
            assert response.headers["content-security-policy"].startswith("default-src 'self';")
            assert "unsafe" not in response.headers["content-security-policy"]
            assert response.text.count('src="/ago/widget.js"') == 1
            waiting |= set(re.findall(r'(?:href|src)="([^"]+)"', response.text)) - seen

    assert {"/orders", "/help/brewing", "/products/mug", "/static/products/mug.svg", "/static/orders.js"} <= seen


def test_signing_in_leads_back_to_the_page_that_asked_for_it(guest):
    form = guest.get("/orders?status=late", follow_redirects=True)
    wanted = re.search(r'name="next" value="([^"]*)"', form.text)[1]

    page = guest.post("/sign-in", data={"customer_id": ALICE, "next": wanted}, follow_redirects=True)

    assert shown_orders(page) == ["1039", "1038"]


def test_signing_in_never_leads_to_another_site(guest):
    for wanted in ["https://other.example", "//other.example", "/\\other.example", "/\t/other.example", "/a\n"]:
        assert guest.post("/sign-in", data={"customer_id": ALICE, "next": wanted}).headers["location"] == "/"


def test_a_form_from_another_site_signs_nobody_in(guest):
    response = guest.post("/sign-in", data={"customer_id": ALICE}, headers={"Sec-Fetch-Site": "cross-site"})

    assert response.status_code == 403
    assert not guest.cookies


def test_signing_out_closes_the_orders_page_and_makes_the_chat_a_guests(alice):
    assert alice.get("/ago/session").json()["signed_in"]

    alice.post("/sign-out")

    assert alice.get("/orders").headers["location"] == "/sign-in?next=%2Forders"
    assert not alice.get("/ago/session").json()["signed_in"]


def test_a_new_order_shows_for_its_customer_alone(alice, bob):
    assert shown_orders(bob.post("/products/mug", follow_redirects=True)) == ["1043", "1041", "1037"]
    assert shown_orders(alice.get("/orders")) == ["1042", "1040", "1039", "1038", "1036"]


@pytest.mark.parametrize(
    ("path", "status", "reason"),
    [
        ("/products/teapot", 404, "We do not sell that"),
        ("/help/nothing", 404, "There is no such help page"),
        ("/orders?status=lost", 422, "status: Input should be"),
        ("/sign-in?unsent=maybe", 422, "The value of “unsent” is missing or wrong"),
    ],
)
def test_a_wrong_address_gets_a_page_that_says_why(alice, path, status, reason):
    response = alice.get(path)

    assert response.status_code == status
    assert f"<h1>{reason}" in response.text
