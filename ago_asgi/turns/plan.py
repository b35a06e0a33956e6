"""What a turn is started with: the request that is its own, and the parts that all turns share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ..backends.store import TurnStore
from ..callbacks import MaybeAwaitable
from ..functions.call import Approval
from ..functions.definition import ServerFunction
from ..functions.hooks import Hooks
from ..functions.output import Output
from ..settings import Settings
from ..telemetry import Telemetry
from ..upstream.client import Outgoing, Upstream
from ..visitors import Visitor
from .screen import Screen


@dataclass(slots=True)
class Plan:
    """`request` holds only what the caller may say: server functions and context are added for each call to AGO."""

    visitor: Visitor
    request: Outgoing
    # The message that this request continues.
    message_id: str | None = None
    # For a dialect, whose clients can stop an answer only by leaving.
    stop_when_abandoned: bool = False
    label: str | None = None
    # For the Python client, whose turns no browser can follow or approve.
    private: bool = False
    approve: Callable[[Approval], MaybeAwaitable[bool]] | None = None
    output: Output | None = None

    @property
    def extra_functions(self) -> Sequence[ServerFunction]:
        return [self.output.function] if self.output else ()

    @property
    def caller_continues(self) -> bool:
        return self.message_id is not None or (self.request.fields or {}).get("client_functions_mode") == "pause"


@dataclass(slots=True)
class Shared:
    settings: Settings
    upstream: Upstream
    hooks: Hooks
    screen: Screen
    store: TurnStore
    telemetry: Telemetry
    # AGO's ids of the server calls that are being answered. No browser may submit to one.
    server_call_ids: set[str] = field(default_factory=set)
