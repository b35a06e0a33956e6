import itertools
import queue

import pytest

from ago_asgi.messages import Text
from ago_asgi.testing import Cut, FunctionCall, Gate
from tests.support.servers import wait_until
from tests.support.site import make_ago
from tests.support.visitor import text_of

from .support import BROWSER_FUNCTIONS, continued, final_status, having, read_until, replayed, stop, submit


def test_context_is_read_afresh_for_the_message_and_every_continue(fake, start_site, visit):
    ago, count = make_ago(fake.base_url), itertools.count()
    ago.function(name="look")(lambda: 1)

    @ago.context("account")
    async def account(identity):
        return {"name": identity.id, "read": next(count)}

    alice = visit(start_site(ago), "alice")
    fake.script(FunctionCall("host__look"), FunctionCall("showBasket"))
    first = alice.ask(**BROWSER_FUNCTIONS, client_context={"entries": {"page": {"data": {"path": "/"}}}})
    submit(alice, having(first, type="client_function")[0]["id"])
    continued(alice, first[0].data["message_id"])

    sent = [request.body["client_context"]["entries"] for request in fake.requests if "client_context" in request.body]
    assert [entries["server:account"]["data"] for entries in sent] == [{"name": "alice", "read": n} for n in range(3)]
    assert ["page" in entries for entries in sent] == [True, True, False]


def test_a_provider_that_fails_or_has_nothing_is_left_out(fake, start_site, visit, caplog):
    ago = make_ago(fake.base_url, allow_anonymous=True)
    ago.context("broken")(lambda identity: 1 / 0)
    ago.context("account")(lambda identity: {"id": identity.id} if identity.signed_in else None)
    ago.context("hours")(lambda identity: "9 to 5")

    assert final_status(visit(start_site(ago)).ask()) == "DONE"
    entries = fake.last_request.body["client_context"]["entries"]
    assert entries == {"server:hours": {"name": "hours", "data": {"hours": "9 to 5"}}}
    assert "The context broken failed" in caplog.text


@pytest.fixture
def replies():
    return queue.Queue()


@pytest.fixture
def workers(visit_both, replies):
    def prepare(ago):
        ago.function(name="look", display="hidden")(lambda: 1)
        ago.on_reply(lambda identity, reply: 1 / 0)
        ago.on_reply(lambda identity, reply: replies.put((identity.id, reply)))

    return visit_both(prepare)


def only_reply(replies, visitor):
    """Hooks run in the order in which turns end, so the next turn's reply shows that no other is coming."""
    who, reply = replies.get(timeout=20)
    visitor.ask("Next")
    assert (who, "Next" in replies.get(timeout=20)[1].text) == ("alice", True)
    return reply


def test_on_reply_runs_once_although_the_browser_has_gone_and_another_hook_fails(fake, workers, replies):
    gate = Gate()
    fake.script("One. ", gate, FunctionCall("host__look"), "Two.", {"follow_up_replies": ["More"]})
    with workers[0].asking() as frames:
        ids = next(frames).data
    gate.open()

    reply = only_reply(replies, workers[0])

    assert (reply.parts, reply.status, reply.follow_ups) == ([Text("One. Two.")], "DONE", ["More"])
    assert (reply.message_id, reply.conversation_id) == (ids["message_id"], ids["thread"]["id"])
    assert final_status(replayed(workers[0], reply.message_id)) == "DONE"


@pytest.mark.parametrize(
    ("ending", "text", "status"), [("continue", "One. Two!", "DONE"), ("stop", "One. ", "CANCELED")]
)
def test_on_reply_waits_for_a_paused_turn_and_gets_all_of_it(fake, workers, replies, ending, text, status):
    here, there = workers
    fake.script("One. ", FunctionCall("showBasket"), "Two.", {"full_content": "Two!"})
    first = here.ask(**BROWSER_FUNCTIONS)
    message_id = first[0].data["message_id"]
    wait_until(lambda: having(replayed(there, message_id), status="WAITING_CLIENT"))

    if ending == "stop":
        stop(there, message_id)
        stop(here, message_id)
    else:
        submit(there, having(first, type="client_function")[0]["id"])
        continued(there, message_id)

    reply = only_reply(replies, here)
    assert (reply.text, reply.status) == (text, status)


def test_on_reply_hears_of_a_failed_turn_too(fake, workers, replies):
    gate = Gate()
    fake.script("One. ", gate, Cut())
    with workers[0].asking() as frames:
        assert text_of(read_until(frames, content="One. ")) == "One. "
    gate.open()

    reply = only_reply(replies, workers[0])

    assert (reply.text, reply.status) == ("One. ", "ERROR")
