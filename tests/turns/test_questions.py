"""A server function's forms, as a visitor meets them on one worker and on two."""

import logging
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

import pytest
import redis
from fastapi import Depends
from pydantic import BaseModel, SecretStr, field_validator
from sqlalchemy import QueuePool, create_engine, text

from ago_asgi import Ask, Question, Timeouts
from ago_asgi.testing import FunctionCall, Pause
from tests.support.servers import redis_server, reserved_port, wait_until
from tests.support.site import make_ago
from tests.support.visitor import API, error_of

from .support import decide, following, having, read_until, replayed, results_of, stop, when_known

MOVE = FunctionCall("host__move", {"number": 7})
HOME = {"street": "Quince Lane", "door_code": "tangerine"}
REJECTED = {"result": {"approved": False, "reason": "user_rejected"}}


class Address(BaseModel):
    street: str
    door_code: SecretStr

    @field_validator("street")
    @classmethod
    def is_served(cls, street):
        if street == "Nowhere":
            raise ValueError("We do not deliver there.")
        return street


@pytest.fixture
def moved():
    return []


@pytest.fixture
def prepare(moved):
    def register(ago, **options):
        @ago.function(**options)
        async def move(number: int, address: Annotated[Address, Ask("Where should order {number} go?")]):
            moved.append((number, address.street, address.door_code.get_secret_value()))
            return "Moved"

    return register


def answer(visitor, question, form_data, **params):
    return visitor.post(f"{API}/tool-calls/{question['id']}/submit", json={"formData": form_data}, params=params)


def until_asked(visitor, fake, call=MOVE):
    """Ask, and leave when the form shows. Returns the answer's id and the question."""
    fake.script(call, "Done.")
    with visitor.asking() as frames:
        seen = read_until(frames, type="form")
    return seen[0].data["message_id"], seen[-1].data


def test_a_form_survives_a_reload_and_a_refusal_and_of_many_answers_one_is_used(fake, visit_both, prepare, moved):
    here, there = visit_both(prepare)
    message_id, question = until_asked(here, fake)
    assert (question["message"], question["form_schema"]["required"]) == ("Where should order 7 go?", [*HOME])
    when_known(there, message_id)

    refused = answer(there, question, {"street": "Nowhere"})
    assert error_of(refused) == (422, "invalid_answer")
    assert refused.json()["error"]["fields"] == {"street": "We do not deliver there.", "door_code": "Field required"}

    with following(there, message_id) as frames:
        assert read_until(frames, type="form")[-1].data == question
        with ThreadPoolExecutor(8) as tabs:
            replies = tabs.map(lambda n: answer([here, there][n % 2], question, {**HOME, "street": f"{n}"}), range(8))
        rest = list(frames)

    statuses = [reply.status_code for reply in replies]
    assert sorted(statuses) == [200, *[404] * 7]
    assert (moved, results_of(fake)) == ([(7, str(statuses.index(200)), "tangerine")], [{"result": "Moved"}])
    assert [frame["status"] for frame in having(rest, id=question["id"])] == ["confirmed"]
    assert there.get(f"/ago/decisions/{question['id']}").json() == {"taken": "submit", "under_way": False}
    assert error_of(answer(there, question, HOME, once=question["id"])) == (409, "already_sent")


def test_an_answer_reaches_the_function_and_its_hook_and_nothing_else(fake, visit_both, redis_url, caplog):
    caplog.set_level(logging.DEBUG)
    records = []

    def prepare(ago):
        @ago.function(confirm=True, display="full")
        async def move(number: int, address: Annotated[Address, Ask("Where?")]):
            raise LookupError(f"No row for {address.street}")

        @ago.on_call
        def audit(identity, record):
            records.append(record)
            raise OSError(f"Cannot write {record.arguments}")

    here, there = visit_both(prepare)
    message_id, question = until_asked(here, fake)
    assert answer(there, question, {"street": ["Quince"]}).status_code == 422
    assert answer(there, question, HOME).status_code == 200
    with following(here, message_id) as frames:
        approval = read_until(frames, type="confirmation_input")[-1].data
        assert error_of(answer(there, approval, {})) == (404, "not_found")
        decide(there, approval["id"])
    frames = replayed(here, message_id)
    wait_until(lambda: "OSError" in caplog.text)

    assert approval["message"] == "Move?\nnumber: 7"
    assert (records[0].arguments, records[0].outcome) == ({"number": 7, "address": Address(**HOME)}, "failed")
    assert "LookupError" in caplog.text
    with redis.Redis.from_url(redis_url) as store:
        store.config_set("rdbcompression", "no")
        stored = [store.dump(key) for key in store.scan_iter()]
    sent = [(request.path, request.body) for request in fake.requests]
    everywhere = repr([frames, sent, stored, caplog.text, records])
    assert "Quince" not in everywhere
    assert "tangerine" not in everywhere


def test_only_its_visitor_answers_a_form_and_confirm_is_no_answer(fake, start_workers, visit, prepare, moved):
    first, second = start_workers(prepare)
    alice = visit(first, "alice")
    message_id, question = until_asked(alice, fake)

    assert error_of(answer(visit(second, "bob"), question, HOME)) == (404, "not_found")
    assert error_of(decide(visit(second, "alice"), question["id"])) == (404, "not_found")
    assert decide(visit(second, "alice"), question["id"], "reject").status_code == 200

    assert error_of(answer(alice, question, HOME)) == (404, "not_found")
    assert having(replayed(alice, message_id), id=question["id"])[-1]["status"] == "rejected"
    assert (moved, results_of(fake)) == ([], [REJECTED])


def test_authorize_sees_the_function_and_a_lost_right_ends_the_question(fake, visit_both, prepare, moved):
    actions, rights = [], ["move"]
    here, there = visit_both(
        lambda ago: prepare(ago, available=lambda identity: bool(rights)),
        authorize=lambda request, identity, action: actions.append((action.name, action.function)) is None,
    )
    message_id, question = until_asked(here, fake)
    rights.clear()

    assert error_of(answer(there, question, HOME)) == (403, "forbidden")
    assert having(replayed(here, message_id), id=question["id"])[-1]["status"] == "canceled"
    assert (moved, [action for action in actions if action[1]]) == ([], [("submit", "move")])


@pytest.mark.parametrize("status", ["canceled", "expired"])
def test_an_answer_after_a_stop_or_the_timeout_runs_nothing(fake, visit_both, prepare, moved, status):
    here, there = visit_both(prepare, timeouts=Timeouts(approval=0.2 if status == "expired" else 60))
    message_id, question = until_asked(here, fake)
    if status == "canceled":
        stop(here, message_id)

    assert having(replayed(here, message_id), id=question["id"])[-1]["status"] == status
    assert (error_of(answer(there, question, HOME)), moved) == ((404, "not_found"), [])


def test_without_redis_another_worker_refuses_an_answer_and_the_asking_one_takes_it(
    fake, start_site, visit, prepare, moved
):
    with redis_server(reserved_port()) as (url, _):
        agos = [make_ago(fake.base_url, redis_url=url) for _ in range(2)]
        for ago in agos:
            prepare(ago)
        here, there = (visit(start_site(ago), "alice") for ago in agos)
        _, question = until_asked(here, fake)

    assert error_of(answer(there, question, {**HOME, "street": "Lost Lane"})) == (503, "overloaded")
    assert answer(here, question, HOME).status_code == 200
    assert wait_until(lambda: moved) == [(7, *HOME.values())]


def test_fifty_open_questions_hold_no_connection_of_a_pool_of_five(fake, start_site, visit, tmp_path):
    engine = create_engine(
        f"sqlite:///{tmp_path}/seats.db", poolclass=QueuePool, pool_size=5, max_overflow=0, pool_timeout=20
    )
    ago, booked = make_ago(fake.base_url), []

    def connect():
        with engine.connect() as connection:
            yield connection

    def free_seats(db: Annotated[object, Depends(connect)]):
        return Question("Which seat?", choices=db.scalars(text("select '1A' union select '2B'")))

    @ago.function
    def book(seat: Annotated[str, Ask(free_seats)], db: Annotated[object, Depends(connect)]):
        booked.append(db.scalar(text("select :seat"), {"seat": seat}))

    site = start_site(ago)
    asked = []
    for visitor in [visit(site, f"passenger{number}") for number in range(10)]:
        fake.script(Pause(*[FunctionCall("host__book")] * 5), "Done.")
        with visitor.asking() as frames:
            asked += [(visitor, read_until(frames, type="form")[-1].data) for _ in range(5)]

    assert (len(asked), engine.pool.checkedout()) == (50, 0)
    assert error_of(answer(*asked[0], {"seat": "9Z"})) == (422, "invalid_answer")
    assert {answer(visitor, question, {"seat": "2B"}).status_code for visitor, question in asked} == {200}
    wait_until(lambda: len(results_of(fake)) == 50)
    assert booked == ["2B"] * 50
    engine.dispose()
