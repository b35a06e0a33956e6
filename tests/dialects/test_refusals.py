"""The real clients hand a host's `Refusal` to the front end, and are not refused for the size of their own chat."""

from ago_asgi import Limits, Refusal
from ago_asgi.testing import FunctionCall


def test_a_refusals_message_reaches_the_front_end(open_chat, fake):
    def authorize(request, identity, action):
        raise Refusal("Your monthly quota is used up.", status=402)

    chat = open_chat(authorize=authorize)

    assert chat.send().status == "failed"
    assert '"code":"refused","message":"Your monthly quota is used up."' in chat.error
    assert fake.requests == []


def test_a_chat_that_fills_the_visitors_memory_allowance_can_still_answer_its_approval(open_chat, fake, cancelled):
    chat = open_chat(limits=Limits(visitor_body_bytes=100_000))
    fake.script("A long answer. " * 2000)
    fake.script(FunctionCall("host__cancel_order", {"order_id": 7}), "Done.")

    assert chat.send().send().status == "waiting"
    assert (chat.answer(True).status, cancelled) == ("done", [(7, "alice")])
