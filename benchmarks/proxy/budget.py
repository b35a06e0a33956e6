"""The cost of one budget check, timed alone: inside a request it would be lost in the rest."""

import itertools
import time

from ago_asgi import Limits, Timeouts
from ago_asgi.gateway.access.budgets import Budgets, Payer
from ago_asgi.runtime.telemetry import Telemetry
from ago_asgi.state import open_backend

from ..rig.host import HIGH_LIMITS

_CHECKS = 20_000


async def check_cost(visitors: int) -> float:
    """Microseconds for all that one message is checked for, when each visitor has spent and has a stream open."""
    limits = Limits(**HIGH_LIMITS, streams=None)
    backend = open_backend(limits, Timeouts())
    budgets = Budgets(limits, backend.rates, backend.leases, Telemetry(), b"key")
    payers = [Payer(viewer, {viewer: 1}) for viewer in (f"{visitor:032x}" for visitor in range(visitors))]
    for payer in payers:
        await budgets.spend(payer, "requests")
        await budgets.spend(payer, "messages")
        await budgets.open_stream(payer)
    start = time.process_time()
    for payer in itertools.islice(itertools.cycle(payers), _CHECKS):
        await budgets.spend(payer, "requests")
        slot = await budgets.open_stream(payer)
        await budgets.spend(payer, "messages")
        slot.release()
    return (time.process_time() - start) / _CHECKS * 1e6
