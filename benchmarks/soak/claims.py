"""Judge what the visitors got, and what the workers logged."""

from collections.abc import Iterator, Sequence

from .visits import VISITS, Tally

_EXAMPLES = 5


def judge_visits(tally: Tally, logs: Sequence[str]) -> Iterator[tuple[str, bool]]:
    yield _none_of("nothing reached the wrong visitor", tally.misdelivered)
    yield _none_of("every answer was whole, or ended visibly at an injected fault", tally.faults)
    untried = {visit.__name__ for visit in VISITS} - {name for name, _ in tally.outcomes}
    yield _none_of("every kind of visit was made", sorted(untried))
    yield "cuts showed in streams that had begun", tally.outcomes["cut_upstream", "failed visibly"] > 0
    recovered = tally.outcomes["resume_on_other_worker", "whole after a restart of Redis"]
    yield "the workers shared turns again after Redis restarted", recovered > 0
    warnings = [log.count("Redis cannot be used") for log in logs]
    yield f"each worker warned of Redis once: {warnings}", set(warnings) == {1}
    crashes = ["".join(log.partition("Traceback")[1:]) for log in logs]
    yield _none_of("no worker logged a traceback", [crash for crash in crashes if crash])


def _none_of(claim: str, found: Sequence[str]) -> tuple[str, bool]:
    return claim + "".join(f"\n{'':9}{example[:2000]}" for example in found[:_EXAMPLES]), not found
