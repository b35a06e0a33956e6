"""How much one visitor, one address of guests, and this process may use. A check costs the same for any crowd."""

import ipaddress
import math
import secrets
from collections import Counter
from collections.abc import Callable
from hashlib import blake2s
from typing import Literal, NamedTuple

from throttled import MemoryStore, Quota, RateLimiterType, Throttled, per_duration

from .errors import Failure
from .limits import Limits, ceiling, quota_of
from .telemetry import Telemetry
from .turns.peers import Peers
from .visitors import Visitor

# The counters of the visitors who were seen longest ago make way beyond this.
_REMEMBERED = 200_000
_STREAM_RETRY_SECONDS = "5"
Rate = Literal["messages", "requests"]


class Payer(NamedTuple):
    """Guests can invent ids, so their address pays too."""

    viewer: str
    address: str | None


class Slot:
    """One counted stream. It is free again when everybody who holds it has let go."""

    __slots__ = ("_free", "_holders")

    def __init__(self, free: Callable[[], None]) -> None:
        self._free = free
        self._holders = 1

    def hold(self) -> None:
        self._holders += 1

    def release(self) -> None:
        self._holders -= 1
        if self._holders == 0:
            self._free()


class _Allowance:
    def __init__(self, name: str, quota: Quota) -> None:
        self._name = name
        self._quota = quota
        store = MemoryStore(options={"MAX_SIZE": _REMEMBERED})
        self._here = Throttled(using=RateLimiterType.GCRA.value, quota=quota, store=store).limiter

    async def spend(self, peers: Peers, key: str) -> None:
        wait = await peers.spend(f"{self._name}:{key}", self._quota)
        if wait is None:
            result = self._here.limit(key)
            wait = max(result.state.retry_after, 0.001) if result.limited else 0
        if wait:
            raise Failure("rate_limited", retry_after=str(math.ceil(wait)))


class Budgets:
    def __init__(self, limits: Limits, telemetry: Telemetry, key: bytes) -> None:
        self._limits = limits
        self._telemetry = telemetry
        self._key = key
        self._open = 0
        self._open_by_key: Counter[str] = Counter()
        self._of_visitor: dict[str, _Allowance] = {}
        self._of_address: dict[str, _Allowance] = {}
        for name, rate in (("messages", limits.messages), ("requests", limits.requests)):
            if rate is not None:
                quota = quota_of(name, rate)
                self._of_visitor[name] = _Allowance(name, quota)
                if guests := limits.guests_per_address:
                    crowd = per_duration(quota.rate.period, quota.rate.limit * guests, quota.burst * guests)
                    self._of_address[name] = _Allowance(name, crowd)

    def payer(self, visitor: Visitor, client_host: str | None) -> Payer:
        if visitor.identity.signed_in or self._limits.guests_per_address is None:
            return Payer(visitor.viewer, None)
        # Hashed, so that Redis holds no address.
        digest = blake2s(_network_of(client_host or "").encode(errors="replace"), key=self._key, digest_size=16)
        return Payer(visitor.viewer, f"address-{digest.hexdigest()}")

    async def spend(self, peers: Peers, payer: Payer, rate: Rate) -> None:
        if rate in self._of_visitor:
            await self._of_visitor[rate].spend(peers, payer.viewer)
            if payer.address:
                await self._of_address[rate].spend(peers, payer.address)

    async def open_stream(
        self, peers: Peers, payer: Payer, kind: Literal["streams", "replays"] = "streams", *, refusable: bool = True
    ) -> Slot:
        """Replays are counted apart, so that a visitor at the cap can still come back to their own answers."""
        limits = self._limits
        caps = {f"{kind}:{payer.viewer}": ceiling(limits.streams_per_visitor)}
        if payer.address:
            caps[f"{kind}:{payer.address}"] = ceiling(limits.streams_per_visitor) * ceiling(limits.guests_per_address)
        room = [(key, cap - self._open_by_key[key] if refusable else math.inf) for key, cap in caps.items()]
        if any(left < 1 for _, left in room):
            raise _too_many_streams()
        if refusable and self._open >= ceiling(limits.streams):
            cause = "This process has Limits.streams open. Add workers, or raise the limit."
            raise Failure("overloaded", cause=cause, retry_after=_STREAM_RETRY_SECONDS)
        name, keys = secrets.token_hex(8), tuple(caps)

        def free() -> None:
            self._count(keys, -1)
            peers.release(name)

        self._count(keys, 1)
        try:
            if limits.streams_per_visitor is not None and not await peers.lease(name, room):
                raise _too_many_streams()
        except BaseException:
            free()
            raise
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
