"""Decide which agents the browser may name."""

from typing import Any

from ...config.visitors import Visitor
from ...errors import Failure, quoted
from ...protocol.names import plain_key
from ..bad_input import invalid_field

_AGENT_KEYS = frozenset({"agent", "agentid"})


class AgentNotAllowed(Failure):
    def __init__(self, name: str) -> None:
        cause = f"The browser asked for the agent {quoted(name)}. Add it to agents if it may."
        super().__init__("agent_not_allowed", cause=cause)
        self.name = name


class AgentPolicy:
    """Checks the agents that one request names, and notes their real ids in `used`, for `authorize`.

    `starter_agent` is one more that this visitor may name, because a starter of theirs does.
    """

    def __init__(self, visitor: Visitor, starter_agent: str | None = None) -> None:
        self.used: dict[str, None] = {}
        self._default = visitor.identity.agent or visitor.tenant.agent
        self._others = visitor.tenant.agents
        self._starter_agent = starter_agent

    def real_id(self, name: str) -> str | None:
        """The id that AGO knows an agent by, or None if the browser may not use this name."""
        if name.casefold() in self._others:
            return self._others[name.casefold()]
        if self._default and name.casefold() == self._default.casefold():
            return self._default
        return name if name == self._starter_agent else None

    def name_for(self, agent: str) -> str | None:
        """A name by which the browser may ask for the agent with this id, if there is one."""
        if self.real_id(agent):
            return agent
        return next((alias for alias, real_id in self._others.items() if real_id == agent), None)

    def add_default(self, fields: dict[str, Any], key: str) -> None:
        if self._default and key not in fields:
            fields[key] = self._default
            self.used[self._default] = None

    def checked(self, fields: dict[str, Any]) -> dict[str, Any]:
        """Replace each agent's name with its real id, and leave out a blank one."""
        checked = {}
        for key, value in fields.items():
            if plain_key(key) not in _AGENT_KEYS:
                checked[key] = value
            elif not isinstance(value, str | None):
                raise invalid_field(key, "Input should be a valid string")
            elif value and value.strip():
                checked[key] = self._use(value.strip())
        return checked

    def _use(self, name: str) -> str:
        agent = self.real_id(name)
        if agent is None:
            raise AgentNotAllowed(name)
        self.used[agent] = None
        return agent
