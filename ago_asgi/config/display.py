"""How much of the agent's activity a visitor is shown."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Literal, TypeAlias, cast, get_args

from ..errors import ConfigurationError, quoted

Mode: TypeAlias = Literal["hidden", "name", "description", "full"]


@dataclass(frozen=True, kw_only=True)
class Display:
    """How much of the agent's tool calls and reasoning a visitor is shown.

    The mode `hidden` shows nothing, `name` shows a call's id, type, status and names, `description` adds its message,
    and `full` is all of it, with a tool's arguments and data.
    Forms, confirmations and browser functions are always shown, since the turn needs them.

    Args:
        default: The mode for a tool that `tools` does not name.
        reasoning: The mode for the agent's reasoning.
        tools: Modes by a tool's or a server function's name.
    """

    default: Mode = "description"
    reasoning: Mode = "hidden"
    tools: Mapping[str, Mode] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if not isinstance(self.tools, Mapping):
            raise ConfigurationError('Display.tools must map names to modes, such as {"stock_lookup": "name"}.')
        tools = {
            str(name).strip().casefold(): clean_mode(f"Display.tools[{quoted(name)}]", mode)
            for name, mode in self.tools.items()
        }
        object.__setattr__(self, "tools", MappingProxyType(tools))
        object.__setattr__(self, "default", clean_mode("Display.default", self.default))
        object.__setattr__(self, "reasoning", clean_mode("Display.reasoning", self.reasoning))


def clean_mode(label: str, given: object) -> Mode:
    mode = str(given).strip().lower()
    if mode not in get_args(Mode):
        raise ConfigurationError(f"{label} must be one of {', '.join(get_args(Mode))}.")
    return cast(Mode, mode)
