"""How much one visitor, one address of guests, and this process may use.

A check costs the same however many visitors there are.
"""

import ipaddress
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from hashlib import blake2s
from typing import Literal, NamedTuple

from ...config.limits import Limits, Timeouts, Window, ceiling, parse_rate
from ...config.visitors import Visitor
from ...errors import ConfigurationError, Failure
from ...identity import Identity
from ...runtime.callbacks import call_guard
from ...runtime.telemetry import Telemetry
from ...state import Leases, RateLimits
from ...state.slot import Slot

_RETRY_SECONDS = "5"
# AGO's client continues a turn before the stream that paused it has closed.
_CONTINUES_AT_ONCE = 2
_TOO_MANY_STREAMS = "Too many answers are open at once. Please wait for one to finish."
Rate = Literal["messages", "requests"]


class Payer(NamedTuple):
    """Whom a request is counted against. Guests can invent ids, so their address is counted too."""

    viewer: str
    # The keys that it is counted under, each with how many times one visitor's limit applies there.
    shares: Mapping[str, int]
    # For a rate that depends on who the visitor is.
    identity: Identity | None = None


class Budgets:
    """Counts requests, messages and open streams, and refuses what is past a limit.

    It also holds the counts of request bodies, which each request's `BodyAccount` checks and changes.
    """

    def __init__(
        self,
        limits: Limits,
        rates: RateLimits,
        leases: Leases,
        telemetry: Telemetry,
        key: bytes,
        rate_timeout: float = Timeouts.function,
    ) -> None:
        self.limits = limits
        self.open_bodies: Counter[str] = Counter()
        self.body_memory: Counter[str] = Counter()
        self._rates = rates
        self._leases = leases
        self._rate_timeout = rate_timeout
        self._telemetry = telemetry
        self._key = key
        self._open = 0
        self._open_by_key: Counter[str] = Counter()

    def payer(self, visitor: Visitor, client_host: str | None) -> Payer:
        shares = {visitor.viewer: 1}
        if self.limits.guests_per_address and not visitor.identity.signed_in:
            # Hashed, so that Redis holds no address.
            digest = blake2s(_network_of(client_host or "").encode(errors="replace"), key=self._key, digest_size=16)
            shares[f"address-{digest.hexdigest()}"] = self.limits.guests_per_address
        return Payer(visitor.viewer, shares, visitor.identity)

    async def spend(self, payer: Payer, rate: Rate) -> None:
        """Count one request or one message, against the visitor and then a guest's address."""
        windows = await self._windows(payer, rate)
        for key, people in payer.shares.items():
            for window in windows:
                # A count for each window, so that a visitor whose rate changes starts afresh under the new one.
                name = f"{rate}:{key}:{window.limit}/{window.seconds}"
                if wait := await self._rates.spend(name, window.times(people)):
                    raise Failure("rate_limited", retry_after=str(math.ceil(wait)))

    async def _windows(self, payer: Payer, rate: Rate) -> tuple[Window, ...]:
        text = getattr(self.limits, rate)
        if callable(text):
            text = await call_guard(f"Limits.{rate}", text, payer.identity, within=self._rate_timeout)
        try:
            return () if text is None else parse_rate(rate, text)
        except ConfigurationError as error:
            raise Failure("identity_error", cause=f"The function in Limits.{rate} returned no rate. {error}") from None

    async def open_stream(
        self, payer: Payer, kind: Literal["streams", "replays"] = "streams", *, continues: str | None = None
    ) -> Slot:
        """Count a stream until its slot is released.

        Replays are counted apart, so that a visitor at the cap can still come back to their own answers. `continues`
        is the id of a paused turn of the visitor's own. Its stream is counted, but passes the usual caps.
        """
        limits = self.limits
        caps = {f"{kind}:{key}": ceiling(limits.streams_per_visitor) * people for key, people in payer.shares.items()}
        if continues:
            caps = {**dict.fromkeys(caps, math.inf), f"continues:{payer.viewer}:{continues}": _CONTINUES_AT_ONCE}
        room = [(key, cap - self._open_by_key[key]) for key, cap in caps.items()]
        if any(left < 1 for _, left in room):
            raise visitor_is_full(_TOO_MANY_STREAMS)
        if not continues and self._open >= ceiling(limits.streams):
            raise process_is_full("streams")

        keys = tuple(caps)
        self._count(keys, 1)
        try:
            release = await self._leases.take(room) if limits.streams_per_visitor else lambda: None
            if release is None:
                raise visitor_is_full(_TOO_MANY_STREAMS)
        except BaseException:
            self._count(keys, -1)
            raise

        def free() -> None:
            self._count(keys, -1)
            release()

        return Slot(free)

    def _count(self, keys: tuple[str, ...], change: int) -> None:
        self._open += change
        self._telemetry.streams_changed(change)
        add_to(self._open_by_key, keys, change)


def add_to(counts: Counter[str], keys: Iterable[str], change: int) -> None:
    """Change the count under each key. One that reaches zero is dropped, so that past visitors take no memory."""
    for key in keys:
        counts[key] += change
        if not counts[key]:
            del counts[key]


def process_is_full(limit: str) -> Failure:
    cause = f"This process is at Limits.{limit}. Add workers, or raise the limit."
    return Failure("overloaded", cause=cause, retry_after=_RETRY_SECONDS)


def visitor_is_full(message: str) -> Failure:
    return Failure("rate_limited", message, retry_after=_RETRY_SECONDS)


def _network_of(host: str) -> str:
    """An IPv4 address, or the /64 of an IPv6 one, since a household usually has all of that."""
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or address.packed[:8].hex())
