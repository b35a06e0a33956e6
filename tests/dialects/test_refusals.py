"""The real clients hand a host's `Refusal` to the front end."""

from ago_asgi import Refusal


def test_a_refusals_message_reaches_the_front_end(open_chat, fake):
    def authorize(request, identity, action):
        raise Refusal("Your monthly quota is used up.", status=402)

    chat = open_chat(authorize=authorize)

    assert chat.send().status == "failed"
    assert '"code":"refused","message":"Your monthly quota is used up."' in chat.error
    assert fake.requests == []
