"""The sizes, rates and waits that a host can tune."""

import math
from dataclasses import dataclass, fields

from throttled import Quota
from throttled.exceptions import DataError
from throttled.rate_limiter.quota_parser import parse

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
                quota_of(limit.name, value)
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


def quota_of(name: str, rate: str) -> Quota:
    try:
        (quota,) = parse(rate)
    except (DataError, ValueError):
        raise ConfigurationError(f'Limits.{name} must be one rate, such as "30/minute", or None.') from None
    return quota
