"""What a call through a route costs, beside the same work as a plain function and as the route's own request."""

from collections import defaultdict

from .trial import Trial

_CALLS = 50
_ROUNDS = 8


async def route(plain: Trial) -> dict[str, float]:
    routed = Trial(plain.servers, "ours", None, feature="route")
    seconds: dict[str, float] = defaultdict(float)
    for is_timed in (False, *[True] * _ROUNDS):
        with plain.measuring() as function_turns:
            await plain.call_functions(_CALLS)
        with routed.measuring() as own_requests:
            await routed.get("/orders/7", _CALLS)
        with routed.measuring() as route_turns:
            await routed.call_functions(_CALLS)
        if is_timed:
            seconds["function_and_request"] += function_turns.proxy + own_requests.proxy
            seconds["route_turn"] += route_turns.proxy
    routed.check()
    return {figure: total / (_ROUNDS * _CALLS) * 1e6 for figure, total in seconds.items()}
