import pytest

from tests.support.visitor import text_of


def status_of(visitor, order_id):
    return visitor.get("/orders/states").json()[str(order_id)]["status"]


def ask_and_decide(visitor, content, decision, on_question=lambda question: None):
    with visitor.asking(content) as frames:
        question = next(frame.data for frame in frames if frame.data.get("type") == "confirmation_input")
        on_question(question)
        visitor.post(f"/ago/api/tool-calls/{question['id']}/{decision}/").raise_for_status()
        return text_of(frames)


def test_an_order_is_cancelled_only_once_its_customer_approves(alice):
    def check(question):
        assert question["message"] == "Cancel order 1042?"
        assert status_of(alice, 1042) == "preparing"

    assert "**€68** is on its way back" in ask_and_decide(alice, "Please cancel order #1042", "confirm", check)
    assert status_of(alice, 1042) == "cancelled"


def test_a_rejected_cancellation_leaves_the_order(alice):
    assert "I have left order 1042 as it is." in ask_and_decide(alice, "Cancel order 1042", "reject")
    assert status_of(alice, 1042) == "preparing"


def test_a_shipped_order_is_not_cancelled_and_the_agent_learns_why(alice):
    assert "Order 1040 is shipped" in ask_and_decide(alice, "Cancel order 1040", "confirm")
    assert status_of(alice, 1040) == "shipped"


def test_nobody_cancels_another_customers_order(alice, bob):
    assert "There is no order 1042 on this account." in ask_and_decide(bob, "Cancel order 1042", "confirm")
    assert status_of(alice, 1042) == "preparing"


def test_the_agent_knows_the_account_from_server_context(bob):
    assert text_of(bob.ask("Who am I?")).startswith("You are Bob Okafor, and we deliver to you in Ghent.")


@pytest.mark.parametrize("content", ["Where are my orders?", "Cancel order 1042", "Make a claim", "Who am I?"])
def test_a_guest_is_offered_no_function_and_is_asked_to_sign_in(shop, guest, content):
    assert text_of(guest.ask(content)).startswith("Please [sign in]")
    assert not shop.fake.last_request.body.get("client_functions")
