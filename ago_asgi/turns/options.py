"""What one run is started with, and what is kept of its request for a later continue."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from starlette.types import Scope

from ..config.visitors import Visitor
from ..functions.additions import Additions
from ..functions.output import Output
from ..functions.questions import Deputy
from ..functions.registry import Registry
from ..protocol.frames import objects_at, text_at
from ..state.once import Attempt, Record
from ..upstream.client import Outgoing, api_path

_REPEATED_FIELDS = ("client_functions", "client_context")


@dataclass(slots=True)
class RunOptions:
    """Who a run is for, and how it is to behave."""

    visitor: Visitor
    # Only what the caller may say. Server functions and context are added for each request to AGO.
    request: Outgoing
    # The message that this request continues.
    message_id: str | None = None
    # For a message that has a key. The run records what becomes of it.
    attempt: Attempt | None = None
    # For a continue, the `effect` record of the answer so far. Its earlier runs may have been on other workers.
    earlier_effect: Record | None = None
    # For a dialect, whose clients can stop an answer only by leaving.
    stop_when_abandoned: bool = False
    label: str | None = None
    # For the Python client, whose turns no browser can follow or answer.
    private: bool = False
    deputy: Deputy | None = None
    output: Output | None = None
    # The request that a server function's dependencies see. The Python client has none, and gives only the `app`.
    scope: Scope | None = field(default=None, repr=False)
    # Entries of server context for this run alone, under their whole keys, beside those of the host's providers.
    context: Mapping[str, Any] = field(default_factory=dict, repr=False)

    @property
    def follows_background(self) -> bool:
        """Whether the run must follow a background answer for its caller. A page does that by itself."""
        return self.private or self.stop_when_abandoned

    async def additions(self, registry: Registry) -> Additions:
        """The server functions and context for the next request to AGO."""
        additions = await registry.additions_for(self.visitor.identity, [self.output.function] if self.output else ())
        additions.context.update(self.context)
        return additions

    def without_body(self) -> "RunOptions":
        """The options to keep once the request is sent, since a long turn should not hold a message or its files."""
        request = self.request
        return replace(self, request=Outgoing(request.method, request.path, language=request.language))


class Continuation:
    """The functions and context that the caller sent, which each continue of ours must repeat."""

    __slots__ = ("_json", "_language", "caller_continues")

    def __init__(self, options: RunOptions) -> None:
        fields = options.request.fields or {}
        # The caller handles pauses: it submits its results, and then sends the continue itself.
        self.caller_continues = options.message_id is not None or fields.get("client_functions_mode") == "pause"
        self._language = options.request.language
        # As text, since parsed JSON can take forty times the memory.
        self._json = json.dumps({key: fields[key] for key in _REPEATED_FIELDS if key in fields})

    def function_names(self) -> set[str | None]:
        return {text_at(function, "name") for function in objects_at(json.loads(self._json), "client_functions")}

    def request(self, message_id: str) -> Outgoing:
        path = api_path("messages", message_id, "continue")
        return Outgoing("POST", path, json.loads(self._json), language=self._language)
