"""Each check of the benchmark and the soak can fail. Nothing here is timed."""

import asyncio
from collections import Counter

import pytest

from benchmarks.proxy.targets import TARGETS, judge_rig, judge_targets
from benchmarks.proxy.trial import Pace, Usage
from benchmarks.rig.answers import Answer, WrongVisitor
from benchmarks.rig.processes import Servers
from benchmarks.rig.script import Script
from benchmarks.rig.visitors import email_of, headers_of
from benchmarks.rig.wire import Connection, Fault
from benchmarks.soak.claims import judge_visits
from benchmarks.soak.visits import VISITS, Tally
from benchmarks.soak.vitals import Vitals, compare

SCRIPT = Script("mark", frames=3, signed=True)
WARNING = "Redis cannot be used"


@pytest.fixture(scope="module")
def read():
    """Read one answer from the benchmark's upstream through its host, as visitor 1."""

    async def read_whole(script, email, frames):
        with await Connection.to(host.port) as connection:
            answer = Answer(script, email)
            answer.ask(connection, headers_of(1))
            await answer.whole(frames)
            return answer

    with Servers() as servers:
        host = servers.host("ours", servers.upstream())
        yield lambda script, visitor=1, frames=3: asyncio.run(read_whole(script, email_of(visitor), frames))


def test_a_whole_answer_passes(read):
    answer = read(SCRIPT)

    assert (answer.frames, answer.status) == (3, "DONE")


@pytest.mark.parametrize("change", [{"cut_at": 2}, {"unfinished": True}, {"frames": 2}, {"frames": 4}])
def test_an_answer_that_is_not_whole_is_a_fault(read, change):
    with pytest.raises(Fault, match="Expected 3 frames and DONE"):
        read(SCRIPT._replace(**change))


def test_another_visitors_answer_is_a_fault(read):
    with pytest.raises(WrongVisitor):
        read(SCRIPT, visitor=2)


@pytest.mark.parametrize("numbers", [(0, 2, 1), (0, 0, 1), (1, 2, 3)])
def test_a_frame_out_of_place_is_a_fault(numbers):
    answer = Answer(Script("mark"))
    answer.read(b"".join(b'data: {"content":"mark %d 0 "}\n\n' % number for number in numbers))

    with pytest.raises(Fault, match="in the place of"):
        answer.check()


@pytest.mark.parametrize("target", [target for target in TARGETS if target.limit])
@pytest.mark.parametrize(("factor", "met"), [(0.99, True), (1.01, False)])
def test_a_target_is_judged_by_the_ratio_of_medians(target, factor, met):
    samples = {target.over[0]: {}, target.under[0]: {}}
    samples[target.over[0]][target.over[1]] = [0, 10 * target.limit * factor, 1000]
    samples[target.under[0]][target.under[1]] = [10]

    judged = [verdict for verdict in judge_targets(samples) if verdict.met is not None]

    assert [(verdict.name, verdict.met) for verdict in judged] == [(target.name, met)]


@pytest.mark.parametrize(
    ("change", "failed"),
    [
        ({}, []),
        ({"faults": ["lost"]}, ["Trials with a lost frame or another fault"]),
        ({"paces": [Pace(1, 1, Usage(wall=1, load=0.6), 0)]}, ["Load's share of a core, at most"]),
        ({"paces": [Pace(1, 1, Usage(wall=1, upstream=0.6), 0)]}, ["Upstream's share of a core, at most"]),
        ({"paces": [Pace(1, 1, Usage(wall=1), 0.02)]}, ["Upstream behind its schedule, median p99, ms"]),
        ({"samples": {"frames_per_write": {"ours": [1.2]}}}, ["Frames per write, highest median"]),
        (
            {"samples": {"frames_per_write_500": {"ours": [1]}, "frames_per_write_5000": {"ours": [1.2]}}},
            ["Frames per write, 5,000-frame answer / 500"],
        ),
    ],
)
def test_a_rig_that_did_not_keep_up_fails_the_run(change, failed):
    sound = {"samples": {"frames_per_write": {"ours": [1]}}, "paces": [Pace(1, 1, Usage(wall=1), 0)], "faults": []}

    assert [verdict.name for verdict in judge_rig(**sound | change) if not verdict.met] == failed


EVERY_VISIT = Counter({(visit.__name__, "whole"): 1 for visit in VISITS})
CUT = Counter({("cut_upstream", "failed visibly"): 1})
RECOVERED = Counter({("resume_on_other_worker", "whole after a restart of Redis"): 1})


@pytest.mark.parametrize(
    ("change", "log", "failed"),
    [
        ({}, WARNING, []),
        ({"misdelivered": ["one"]}, WARNING, ["nothing reached"]),
        ({"faults": ["one"]}, WARNING, ["every answer"]),
        ({"outcomes": CUT + RECOVERED}, WARNING, ["every kind"]),
        ({"outcomes": EVERY_VISIT + RECOVERED}, WARNING, ["cuts showed"]),
        ({"outcomes": EVERY_VISIT + CUT}, WARNING, ["the workers"]),
        ({}, WARNING * 2, ["each worker"]),
        ({}, f"{WARNING}\nTraceback", ["no worker"]),
    ],
)
def test_each_claim_of_the_soak_can_fail(change, log, failed):
    tally = Tally(**{"outcomes": EVERY_VISIT + CUT + RECOVERED} | change)

    claims = judge_visits(tally, [WARNING, log])

    assert [" ".join(claim.split()[:2]) for claim, held in claims if not held] == failed


@pytest.mark.parametrize("vital", Vitals._fields)
def test_a_worker_that_keeps_more_than_it_started_with_fails_the_soak(vital):
    before = Vitals(resident_mb=100, blocks=1000, tasks=5, sockets=8, redis_sockets=16)
    after = before._replace(**{vital: getattr(before, vital) * 1.2})

    assert [held for _, held in compare(before, after)] == [name != vital for name in Vitals._fields]
