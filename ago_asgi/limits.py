"""The sizes, rates and waits that a host can tune."""

import math
from dataclasses import dataclass, fields
from datetime import timedelta
from functools import lru_cache
from typing import NamedTuple

from throttled import Quota, Throttled, per_duration
from throttled.exceptions import DataError

from .errors import ConfigurationError

MIB = 1024 * 1024
_RATES = ("messages", "requests")


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What a visitor, or AGO, may cost. `None` lifts a limit."""

    json_bytes: int | None = MIB
    upload_bytes: int | None = 55 * MIB
    frame_bytes: int | None = 4 * MIB
    turn_bytes: int | None = 16 * MIB
    replay_bytes: int | None = 64 * MIB
    streams: int | None = 10_000
    streams_per_visitor: int | None = 8
    messages: str | None = "30/minute"
    requests: str | None = "600/minute"
    guests_per_address: int | None = 10

    def __post_init__(self) -> None:
        for limit in fields(self):
            value = getattr(self, limit.name)
            least = 0 if limit.name == "replay_bytes" else 1
            if value is None:
                continue
            if limit.name in _RATES:
                parse_rate(limit.name, value)
            elif type(value) is not int or value < least:
                raise ConfigurationError(f"Limits.{limit.name} must be a whole number from {least} up, or None.")


@dataclass(frozen=True, kw_only=True)
class Timeouts:
    """Waits, in seconds."""

    connect: float = 10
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
    windows = [Window(quota.get_limit(), quota.get_period_sec(), quota.burst) for quota in quotas]
    return tuple(sorted(windows, key=lambda window: window.seconds))
