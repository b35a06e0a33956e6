"""The sizes, rates and waits that a host can tune."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from datetime import timedelta
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from throttled import Quota, Throttled, per_duration
from throttled.exceptions import DataError

from ..errors import ConfigurationError
from ..identity import Identity
from ..runtime.callbacks import MaybeAwaitable, require_parameters

MIB = 1024 * 1024
_RATES = ("messages", "requests")
RateFunction: TypeAlias = Callable[[Identity], MaybeAwaitable[str | None]]


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What a visitor, or AGO, may cost. `None` lifts a limit.

    Args:
        json_bytes: The size of a JSON body, or of all the text fields of an upload.
        json_values: The number of values in those.
        upload_bytes: The size of a whole upload.
        bodies: Large bodies that are arriving, or waiting for AGO's reply, in one process.
        bodies_per_visitor: One visitor's bodies that are arriving, and their uploads that wait for AGO's reply.
        body_bytes: The memory for parsed bodies that await a response, in one process.
        visitor_body_bytes: The memory for the parsed bodies of one visitor, or of all the guests at one address.
        frame_bytes: The size of one frame from AGO.
        turn_bytes: The size of one answer, or of one JSON reply, from AGO.
        replay_bytes: The memory for finished and paused turns in one process.
        streams: Open streams in one process.
        streams_per_visitor: Open streams of one visitor.
        messages: A visitor's rate of messages, such as `"30/minute"` or `"10/minute; 200/day"`, or a function from
            the identity to such a rate.
        requests: A visitor's rate of API requests, in the same forms.
        guests_per_address: The guests at one address together get this many times each limit per visitor.
    """

    json_bytes: int | None = MIB
    json_values: int | None = 50_000
    upload_bytes: int | None = 55 * MIB
    bodies: int | None = 400
    bodies_per_visitor: int | None = 16
    body_bytes: int | None = 256 * MIB
    visitor_body_bytes: int | None = 32 * MIB
    frame_bytes: int | None = 4 * MIB
    turn_bytes: int | None = 16 * MIB
    replay_bytes: int | None = 64 * MIB
    streams: int | None = 10_000
    streams_per_visitor: int | None = 8
    messages: str | RateFunction | None = "30/minute"
    requests: str | RateFunction | None = "600/minute"
    guests_per_address: int | None = 10

    def __post_init__(self) -> None:
        for limit in fields(self):
            value = getattr(self, limit.name)
            least = 0 if limit.name == "replay_bytes" else 1
            if value is None:
                continue
            if limit.name in _RATES and callable(value):
                require_parameters(f"Limits.{limit.name}", value, "identity")
            elif limit.name in _RATES:
                parse_rate(limit.name, value)
            elif type(value) is not int or value < least:
                raise ConfigurationError(f"Limits.{limit.name} must be a whole number from {least} up, or None.")


@dataclass(frozen=True, kw_only=True)
class Timeouts:
    """How long each kind of wait may take, in seconds.

    Args:
        connect: Connecting to AGO.
        body: The wait for the next kilobyte of a request's body.
        idle: Silence from AGO, or a reader that accepts nothing.
        heartbeat: The time between the comments that keep a browser's stream open.
        replay: How long a finished turn can be replayed, and a paused one is kept.
        function: One run of a server function, or of another callback such as `identify` or `authorize`.
        approval: The wait for a visitor to answer one question of a server function.
        abandoned: How long a request that AGO has not replied to, or a dialect's answer, outlives its reader.
        shutdown: How long running answers may take to finish when the server stops.
    """

    connect: float = 10
    body: float = 30
    idle: float = 300
    heartbeat: float = 15
    replay: float = 300
    function: float = 60
    approval: float = 600
    abandoned: float = 30
    shutdown: float = 20

    def __post_init__(self) -> None:
        for wait in fields(self):
            value = getattr(self, wait.name)
            if type(value) not in (int, float) or not 0 < value < math.inf:
                raise ConfigurationError(f"Timeouts.{wait.name} must be a number of seconds above zero.")


def ceiling(limit: int | None) -> float:
    """A limit as a number to compare with."""
    return math.inf if limit is None else limit


class Window(NamedTuple):
    """One part of a rate: `limit` uses in `seconds`, of which `burst` may come at once."""

    limit: int
    seconds: int
    burst: int

    def times(self, factor: int) -> "Window":
        return Window(self.limit * factor, self.seconds, self.burst * factor)

    def quota(self) -> Quota:
        return per_duration(timedelta(seconds=self.seconds), self.limit, self.burst)


def parse_rate(name: str, rate: object) -> tuple[Window, ...]:
    """Read a rate such as "10/minute; 200/day", shortest window first. `name` is the field of `Limits`."""
    try:
        windows = _windows_of(rate) if isinstance(rate, str) else ()
    except (DataError, ValueError):
        windows = ()
    if not windows:
        raise ConfigurationError(f'Limits.{name} must be a rate, such as "30/minute" or "10/minute; 200/day", or None.')
    return windows


@lru_cache
def _windows_of(rate: str) -> tuple[Window, ...]:
    quotas = [Throttled(quota=part).limiter.quota for part in rate.split(";") if part.strip()]
    # By limit and period, so that a part which is given twice counts once.
    bursts = {(quota.get_limit(), quota.get_period_sec()): quota.burst for quota in quotas}
    windows = [Window(limit, seconds, burst) for (limit, seconds), burst in bursts.items()]
    return tuple(sorted(windows, key=lambda window: window.seconds))
