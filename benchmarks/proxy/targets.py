"""Judge a run: each target is a ratio of two medians, and each check says whether the rig kept up."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import median
from typing import NamedTuple, TypeAlias

from .trial import Pace

# By figure and then by contender, one value for each round.
Samples: TypeAlias = Mapping[str, Mapping[str, Sequence[float]]]


class Verdict(NamedTuple):
    name: str
    value: float
    limit: float | None
    # None for a comparison, which cannot fail the run.
    met: bool | None


class Target(NamedTuple):
    name: str
    over: tuple[str, str]
    under: tuple[str, str]
    # None for a ratio that is only reported.
    limit: float | None


def _against(peer: str, figure: str, name: str, limit: float | None) -> Target:
    return Target(f"{name}, ours / {peer}", (figure, "ours"), (figure, peer), limit)


def _growth(name: str, large: str, small: str, limit: float | None, contender: str = "ours") -> Target:
    return Target(name, (large, contender), (small, contender), limit)


TARGETS = [
    _against("textbook", "frame", "CPU per frame", 0.7),
    _against("proxy-lib", "frame", "CPU per frame", 0.9),
    *(_against(peer, "call", "CPU per JSON call", 0.7) for peer in ("textbook", "proxy-lib")),
    *(_against("textbook", f"memory_{count}", f"Memory per stream at {count:,}", 1.05) for count in (500, 5000)),
    _growth("CPU per frame, with an id: line / plain", "frame_numbered", "frame_plain", 1.25),
    _growth("CPU per JSON call, with tenant= / without", "read_tenant", "read", 1.15),
    _growth("CPU per JSON call, with verify_ownership / without", "read", "read_unchecked", 1.15),
    _growth("CPU per JSON call, 1,000 streams open / none", "call_1000", "call", 1.3),
    _growth("CPU for a call through a route / a function and a request", "route_turn", "function_and_request", 1.5),
    _growth("CPU per frame, 5,000-frame answer / 500", "frame_5000", "frame_500", 1.3),
    _growth("The same with Redis", "frame_5000", "frame_500", 1.3, "ours-redis"),
    Target("CPU per frame, with Redis / without", ("frame", "ours-redis"), ("frame", "ours"), 1.5),
    _growth(
        "Redis bytes per frame, 5,000-frame answer / 500", "redis_bytes_5000", "redis_bytes_500", 1.1, "ours-redis"
    ),
    _growth("Memory, 20,000th turn / 10,000th", "resident_20000", "resident_10000", 1.05),
    # The steps are the same, but 50,000 visitors do not fit in the processor's cache.
    _growth("Budget check, 50,000 visitors / 10", "budget_50000", "budget_10", 1.5),
    _against("floor", "frame", "CPU per frame", None),
    _against("floor", "call", "CPU per JSON call", None),
    _against("floor", "open_500", "CPU to open a stream", None),
    _against("floor", "memory_500", "Memory per stream at 500", None),
    _growth("CPU per frame, parsed / plain", "frame_changing", "frame_plain", None),
    *(_against(peer, "page_p99", "Host's page at p99", None) for peer in ("nginx", "floor", "textbook", "proxy-lib")),
]


def judge_targets(samples: Samples) -> Iterator[Verdict]:
    """Leaves out the targets whose figures were not measured."""
    for name, over, under, limit in TARGETS:
        above, below = (samples.get(figure, {}).get(contender) for figure, contender in (over, under))
        if above and below:
            ratio = median(above) / median(below)
            yield Verdict(name, ratio, limit, ratio <= limit if limit else None)
    for contender, arrived in samples.get("crowd_arrived", {}).items():
        yield Verdict(f"Frames lost on 5,000 streams, {contender}, %", 100 - min(arrived), 0, min(arrived) == 100)


def judge_rig(samples: Samples, paces: Sequence[Pace], faults: Sequence[str]) -> Iterator[Verdict]:
    checks: list[tuple[str, float, float]] = [("Trials with a lost frame or another fault", len(faults), 0)]
    if paces:
        checks += [
            ("Load's share of a core, at most", max(pace.usage.load / pace.usage.wall for pace in paces), 0.5),
            ("Upstream's share of a core, at most", max(pace.usage.upstream / pace.usage.wall for pace in paces), 0.5),
            ("Upstream behind its schedule, median p99, ms", median(pace.lateness for pace in paces) * 1000, 10),
        ]
    if batches := samples.get("frames_per_write"):
        # A proxy that falls behind writes several frames at once, and so seems cheaper than it is.
        checks.append(("Frames per write, highest median", max(map(median, batches.values())), 1.1))
    if long := samples.get("frames_per_write_5000"):
        # At this rate some frames do share a write. The two lengths compare only if they share alike.
        ratios = [median(long[name]) / median(samples["frames_per_write_500"][name]) for name in long]
        checks.append(("Frames per write, 5,000-frame answer / 500", max(ratios), 1.1))
    for name, value, limit in checks:
        yield Verdict(name, value, limit, value <= limit)
