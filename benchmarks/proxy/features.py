"""What `tenant=` and `verify_ownership` add to a JSON call. Hosts with and without them take turns."""

from collections import defaultdict
from typing import Any

from ..rig.processes import Server
from ..rig.script import API
from ..rig.visitors import headers_of
from ..rig.wire import Connection, Fault
from .trial import Trial

_VISITORS = range(1, 101)
_ROUNDS = 10


async def features(trial: Trial) -> dict[str, float]:
    hosts = {"read": trial.proxy}
    for feature in ("tenant", "unchecked"):
        hosts[f"read_{feature}"] = trial.servers.host("ours", trial.upstream, feature=feature)
    # Each visitor lists their conversations first, so that every later check of ownership is a hit.
    for host in hosts.values():
        listed = await _get_as_each_visitor(host, "/conversations")
    path = f"/conversations/{listed['data'][0]['id']}"
    seconds: dict[str, float] = defaultdict(float)
    for _ in range(_ROUNDS):
        for figure, host in hosts.items():
            before = host.cpu()
            await _get_as_each_visitor(host, path)
            seconds[figure] += host.cpu() - before
    for host in hosts.values():
        if complaints := host.log.read_text():
            raise Fault(f"It logged: {complaints[:2000]}")
    return {figure: total / (_ROUNDS * len(_VISITORS)) * 1e6 for figure, total in seconds.items()}


async def _get_as_each_visitor(host: Server, path: str) -> Any:
    """Return the last reply."""
    with await Connection.to(host.port) as connection:
        for visitor in _VISITORS:
            reply = (await connection.request(f"/ago{API}{path}", headers_of(visitor))).json()
    return reply
