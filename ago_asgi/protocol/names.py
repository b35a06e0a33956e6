"""The prefixes that mark what is the host's. AGO's history keeps them, so they can never change."""

import re
from collections.abc import Mapping
from typing import Any

FUNCTION_PREFIX = "host__"
CONTEXT_PREFIX = "server:"
# The browser knows a server call, or an approval, only by an id that starts like this.
OWN_ID_PREFIX = "host-"
# Loose on purpose: nothing says how AGO tidies a name, and its history may put `client__` in front.
_FUNCTION = re.compile(r"[\W_]*(?:client__)?host[\W_]{2}", re.IGNORECASE)
_CONTEXT = re.compile(r"[\W_]*server\s*:", re.IGNORECASE)
_NOT_A_LETTER = re.compile(r"[\W_]")


def plain_key(key: str) -> str:
    """A key without letter case or punctuation, as in `agentid`. Nothing says how loosely AGO reads one."""
    return (key if key.isalnum() else _NOT_A_LETTER.sub("", key)).casefold()


def server_function_in(call: Mapping[str, Any]) -> str | None:
    """The name, without its prefix, of the server function that one of AGO's tool calls is about."""
    for name in (call.get("function_name"), call.get("tool_name")):
        if isinstance(name, str) and (bare := name.removeprefix("client__")).startswith(FUNCTION_PREFIX):
            return bare.removeprefix(FUNCTION_PREFIX)
    return None


def resembles_server_function(name: str) -> bool:
    return _FUNCTION.match(name) is not None


def resembles_server_context(key: str) -> bool:
    return _CONTEXT.match(key) is not None
