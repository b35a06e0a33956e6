"""An answer that AGO finishes in the background reaches a front end whole, since it cannot follow one itself."""

from ago_asgi.testing import End, Gate, Tool
from tests.support.servers import wait_until


def test_a_front_end_gets_the_rest_of_a_background_answer_screened(chat, fake):
    gate = Gate()
    hidden = Tool("reasoning", message="Private")
    fake.script("Working. ", End(background=True), gate, hidden, "Finished with secret-token-of-alice.")

    finish = chat.start_sending()
    wait_until(lambda: fake.requests_to("/events"))
    gate.open()
    finish()

    assert ("".join(chat.texts), chat.thoughts, chat.status) == ("Working. Finished with [hidden].", [], "done")


def test_a_background_answer_that_fails_is_a_failure_in_the_front_end(chat, fake):
    gate = Gate()
    fake.script("Working. ", End(background=True), gate, {"status": "ERROR"})

    finish = chat.start_sending()
    wait_until(lambda: fake.requests_to("/events"))
    gate.open()
    finish()

    assert (chat.texts, chat.status) == (["Working. "], "failed")
