"""What the server adds to a message or continue on its way to AGO: server functions and server context."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

from ..errors import logger, quoted
from ..upstream.client import Outgoing
from .definition import ServerFunction

# AGO refuses a message that has more.
MAX_FUNCTIONS = 30
# Why a server function is not offered, as the turn's log line says it.
Withheld: TypeAlias = Literal[
    "not_signed_in", "not_available", "available_failed", "not_for_agent", "is_an_endpoint", "too_many"
]


@dataclass(slots=True)
class Additions:
    """The server functions and context that go with one message or continue."""

    functions: dict[str, ServerFunction] = field(default_factory=dict)
    context: dict[str, Any] = field(default_factory=dict, repr=False)
    withheld: dict[str, Withheld] = field(default_factory=dict)

    def added_to(self, outgoing: Outgoing) -> Outgoing:
        browser_functions = (outgoing.fields or {}).get("client_functions") or []
        room = MAX_FUNCTIONS - len(self.functions)
        if not (self.functions or self.context or len(browser_functions) > room):
            return outgoing
        fields = dict(outgoing.fields or {})
        if surplus := browser_functions[room:]:
            log_dropped("the page's", [function.get("name") for function in surplus], "Register fewer on one page.")
            fields["client_functions"] = browser_functions[:room]
        if self.functions:
            declarations = [function.declaration() for function in self.functions.values()]
            fields["client_functions"] = [*browser_functions[:room], *declarations]
            if "content" in fields:
                fields["client_functions_mode"] = "pause"
        if self.context:
            given = fields.get("client_context") or {}
            fields["client_context"] = {**given, "entries": {**(given.get("entries") or {}), **self.context}}
        return replace(outgoing, fields=fields)


def log_dropped(whose: str, names: Sequence[object], fix: str) -> None:
    listed = ", ".join(map(quoted, names[:MAX_FUNCTIONS]))
    message = "AGO takes at most %d functions with a message, so %d of %s were left out: %s. %s"
    logger.warning(message, MAX_FUNCTIONS, len(names), whose, listed, fix)
