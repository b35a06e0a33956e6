import re

import pytest

from ago_asgi.testing import FunctionCall
from example_app.contact import INBOX, MAX_LENGTH
from tests.support.visitor import API


def write(visitor, message):
    return visitor.post("/contact", data={"message": message}, follow_redirects=True)


def labels(page):
    return re.findall(r'<span class="status[^"]*">([^<]*)</span>', page.text)


def test_the_agent_sorts_a_message_outside_the_customers_chat_history(alice, bob):
    page = write(alice, "The dripper from order 1036 is cracked, and I need it tomorrow.")

    assert labels(page) == ["repairs team", "order 1036", "urgent"]
    assert alice.get(f"{API}/conversations").json()["data"] == []
    assert labels(bob.get("/contact")) == []


def test_another_customers_order_in_the_output_is_dropped(bob):
    assert labels(write(bob, "I want to return order 1036")) == ["returns team"]


def test_output_of_the_wrong_shape_goes_back_to_the_agent(shop, alice):
    shop.fake.script(
        FunctionCall("host__submit_result", {"team": "legal", "order_id": None, "urgent": False}),
        FunctionCall("host__submit_result", {"team": "general", "order_id": None, "urgent": False}),
    )

    assert labels(write(alice, "Hello")) == ["general team"]


def test_a_message_is_kept_as_text_when_ago_fails(shop, alice):
    shop.fake.reply_next(502, "Bad gateway")

    page = write(alice, "My <b>kettle</b> whistles")

    assert labels(page) == ["received"]
    assert "My &lt;b&gt;kettle&lt;/b&gt; whistles" in page.text


@pytest.mark.parametrize("message", ["  ", "x" * (MAX_LENGTH + 1)], ids=["blank", "too long"])
def test_an_unusable_message_is_refused_before_ago_is_asked(shop, alice, message):
    assert write(alice, message).status_code == 422
    assert (INBOX, shop.fake.requests) == ([], [])
