"""The starters that a tenant sets up in AGO's dashboard, each of which may name an agent."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from hashlib import sha256
from typing import Any

from ...config.settings import Settings
from ...config.visitors import Visitor
from ...errors import Failure, logger, quoted
from ...protocol.frames import objects_at, text_at
from ...state import Flags
from ...turns.relay import Relay
from ...upstream.client import Outgoing, api_path

# How long a starter's agent stays allowed before AGO is asked again.
_REMEMBERED_SECONDS = 300


class StarterAgents:
    """Decides whether `starter_agents` lets a visitor name an agent. It looks in the visitor's own config at AGO."""

    def __init__(self, settings: Settings, relay: Relay, flags: Flags) -> None:
        self._is_on = settings.starter_agents
        self._relay = relay
        self._flags = flags

    async def allow(self, visitor: Visitor, agent: str) -> bool:
        if not self._is_on:
            return False
        # Starters belong to a permission, so a visitor who is given another one is judged afresh.
        subject = sha256(ascii((visitor.identity.permission, agent)).encode()).hexdigest()[:32]
        flag = f"starter:{visitor.viewer}:{subject}"
        if await self._flags.among([flag]):
            return True
        config = await self._relay.call(visitor, Outgoing("GET", api_path("config")))
        if not config.ok:
            cause = f"AGO answered with status {config.status} when asked for the starters. Check its status."
            raise Failure("upstream_error", cause=cause)
        if agent not in agents_of_starters(config.data):
            return False
        self._flags.add([flag], _REMEMBERED_SECONDS)
        return True


def agents_of_starters(config: Any) -> set[str]:
    """The agents that the starters in a reply to `GET /config` name."""
    agents: set[str] = set()
    for page in _home_pages(config):
        starters = (*objects_at(page, "home_starters"), page.get("widget_starter"))
        agents.update(_agent_of(starter) for starter in starters)
    return agents - {""}


def rename_starters(config: Any, names: Mapping[str, str | None]) -> None:
    """Give each starter's agent its name from `names`, and take out the starters whose agent has none."""

    def renamed(starter: Any) -> Any:
        agent = _agent_of(starter)
        if not agent:
            return starter
        return {**starter, "agent_id": names[agent]} if names[agent] else None

    for page in _home_pages(config):
        page["home_starters"] = list(filter(None, map(renamed, objects_at(page, "home_starters"))))
        page["widget_starter"] = renamed(page.get("widget_starter"))


# Cached, so that it warns once for each agent and not on every page.
@lru_cache(maxsize=256)
def warn_of_hidden_starter(agent: str) -> None:
    logger.warning(
        "A starter is not shown, because the browser may not name its agent, %s. "
        "Add that to agents, or pass starter_agents=True.",
        quoted(agent),
    )


def _home_pages(config: Any) -> Iterator[dict[str, Any]]:
    for permission in objects_at(config, "permissions"):
        if isinstance(permission.get("home_page"), dict):
            yield permission["home_page"]


def _agent_of(starter: object) -> str:
    return (text_at(starter, "agent_id") or "").strip()
