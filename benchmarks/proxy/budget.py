"""The cost of one budget check, timed alone: inside a request it would be lost in the rest."""

import itertools
import time

from ago_asgi import Limits
from ago_asgi.budgets import Budgets, Payer
from ago_asgi.telemetry import Telemetry
from ago_asgi.turns.peers import Peers

from ..rig.host import HIGH_LIMITS

_CHECKS = 20_000


async def check_cost(visitors: int) -> float:
    """Microseconds for all that one message is checked for, when each visitor has spent and has a stream open."""
    budgets, peers = Budgets(Limits(**HIGH_LIMITS, streams=None), Telemetry(), b"key"), Peers()
    payers = [Payer(f"{visitor:032x}", None) for visitor in range(visitors)]
    for payer in payers:
        await budgets.spend(peers, payer, "requests")
        await budgets.spend(peers, payer, "messages")
        await budgets.open_stream(peers, payer)
    start = time.process_time()
    for payer in itertools.islice(itertools.cycle(payers), _CHECKS):
        await budgets.spend(peers, payer, "requests")
        slot = await budgets.open_stream(peers, payer)
        await budgets.spend(peers, payer, "messages")
        slot.release()
    return (time.process_time() - start) / _CHECKS * 1e6
