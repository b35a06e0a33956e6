"""How much one visitor, one address of guests, and this process may use. A check costs the same for any crowd."""

import ipaddress
import math
from collections import Counter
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

_STREAM_RETRY_SECONDS = "5"
# AGO's client continues a turn before the stream that paused it has closed.
_CONTINUES_AT_ONCE = 2
Rate = Literal["messages", "requests"]


class Payer(NamedTuple):
    """Whom a request is counted against. Guests can invent ids, so their address pays too."""

    viewer: str
    address: str | None
    # For a rate that depends on who the visitor is.
    identity: Identity | None = None


class Budgets:
    """Counts requests, messages and open streams, and refuses what is past a limit."""

    def __init__(
        self,
        limits: Limits,
        rates: RateLimits,
        leases: Leases,
        telemetry: Telemetry,
        key: bytes,
        rate_timeout: float = Timeouts.function,
    ) -> None:
        self._rates = rates
        self._leases = leases
        self._limits = limits
        self._rate_timeout = rate_timeout
        self._telemetry = telemetry
        self._key = key
        self._open = 0
        self._open_by_key: Counter[str] = Counter()

    def payer(self, visitor: Visitor, client_host: str | None) -> Payer:
        if visitor.identity.signed_in or self._limits.guests_per_address is None:
            return Payer(visitor.viewer, None, visitor.identity)
        # Hashed, so that Redis holds no address.
        digest = blake2s(_network_of(client_host or "").encode(errors="replace"), key=self._key, digest_size=16)
        return Payer(visitor.viewer, f"address-{digest.hexdigest()}", visitor.identity)

    async def spend(self, payer: Payer, rate: Rate) -> None:
        """Count one request or one message, against the visitor and then a guest's address."""
        windows = await self._windows(payer, rate)
        for suffix, window in windows.items():
            await self._spend(f"{rate}:{payer.viewer}{suffix}", window)
        if payer.address:
            guests = self._limits.guests_per_address or 1
            for suffix, window in windows.items():
                await self._spend(f"{rate}:{payer.address}{suffix}", window.times(guests))

    async def _windows(self, payer: Payer, rate: Rate) -> dict[str, Window]:
        """The windows that apply, by the ending of their keys."""
        given = getattr(self._limits, rate)
        text = given
        if callable(given):
            text = await call_guard(f"Limits.{rate}", given, payer.identity, within=self._rate_timeout)
        try:
            windows = () if text is None else parse_rate(rate, text)
        except ConfigurationError as error:
            raise Failure("identity_error", cause=f"The function in Limits.{rate} returned no rate. {error}") from None
        # A count for each window, so that a visitor who changes plan does not carry the old plan's debt.
        return {f":{window.limit}/{window.seconds}": window for window in windows}

    async def _spend(self, key: str, window: Window) -> None:
        wait = await self._rates.spend(key, window)
        if wait:
            raise Failure("rate_limited", retry_after=str(math.ceil(wait)))

    async def open_stream(
        self, payer: Payer, kind: Literal["streams", "replays"] = "streams", *, continues: str | None = None
    ) -> Slot:
        """Count a stream until its slot is released.

        Replays are counted apart, so that a visitor at the cap can still come back to their own answers. `continues`
        is the id of a paused turn of the visitor's own. Its stream is counted, but passes the usual caps.
        """
        limits = self._limits
        caps = {f"{kind}:{payer.viewer}": ceiling(limits.streams_per_visitor)}
        if payer.address:
            caps[f"{kind}:{payer.address}"] = ceiling(limits.streams_per_visitor) * ceiling(limits.guests_per_address)
        if continues:
            caps = {**dict.fromkeys(caps, math.inf), f"continues:{payer.viewer}:{continues}": _CONTINUES_AT_ONCE}
        room = [(key, cap - self._open_by_key[key]) for key, cap in caps.items()]
        if any(left < 1 for _, left in room):
            raise _too_many_streams()
        if not continues and self._open >= ceiling(limits.streams):
            cause = "This process has Limits.streams open. Add workers, or raise the limit."
            raise Failure("overloaded", cause=cause, retry_after=_STREAM_RETRY_SECONDS)
        keys = tuple(caps)
        self._count(keys, 1)
        try:
            release = await self._leases.take(room) if limits.streams_per_visitor else lambda: None
            if release is None:
                raise _too_many_streams()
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
        for key in keys:
            self._open_by_key[key] += change
            if not self._open_by_key[key]:
                del self._open_by_key[key]


def _too_many_streams() -> Failure:
    message = "Too many answers are open at once. Please wait for one to finish."
    return Failure("rate_limited", message, retry_after=_STREAM_RETRY_SECONDS)


def _network_of(host: str) -> str:
    """One subscriber usually has a whole IPv6 /64."""
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or address.packed[:8].hex())
