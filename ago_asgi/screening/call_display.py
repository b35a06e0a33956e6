"""Apply the display policy to tool calls: AGO's own, and the calls of server functions.

A server call is known by its prefix and never by today's functions, since history outlives a rename.
"""

import hmac
from collections.abc import Mapping
from typing import Protocol, get_args

from ..config.display import Display, Mode
from ..protocol.cards import card_frame
from ..protocol.events import (
    Activity,
    AgoCall,
    AgoEvent,
    BrowserCall,
    CardCall,
    Confirmation,
    Form,
    PageFunctionCall,
    ServerCall,
    Thought,
)
from ..protocol.frames import NEVER_BEGAN, REJECTED, Frame, call_frame
from ..protocol.names import OWN_ID_PREFIX

# The key under which a server call in the history gets its true status, where we know more of it than AGO does.
KNOWN_STATUS = "known_status"
# The key under which a server call in the history gets the reference to its card.
CARD_REFERENCE = "card_reference"
_LEAST_SHOWN_FIRST: tuple[Mode, ...] = get_args(Mode)


class ShownFunction(Protocol):
    """What the policy reads of a server function."""

    @property
    def title(self) -> str: ...
    @property
    def description(self) -> str: ...
    @property
    def display(self) -> Mode | None: ...


class CallDisplay:
    """What the policy shows of one call. Unlike `CallFilter`, it remembers no earlier frame."""

    def __init__(self, display: Display, functions: Mapping[str, ShownFunction], key: bytes) -> None:
        self._display = display
        self._functions = functions
        self._key = key

    def mode_of_tool(self, call: AgoCall) -> Mode:
        usual = self._display.reasoning if isinstance(call, Thought) else self._display.default
        return self._display.tools.get((call.tool_name or "").casefold(), usual)

    def has_rule_for(self, call: AgoCall) -> bool:
        return (call.tool_name or "").casefold() in self._display.tools

    def mode_of_function(self, name: str) -> Mode:
        # A function that is gone may have been a hidden one.
        if name not in self._functions:
            return "hidden"
        usual: Mode = "hidden" if self._display.default == "hidden" else "name"
        return self._display.tools.get(name.casefold()) or self._functions[name].display or usual

    def server_call(self, call: ServerCall, status: str, details: Frame) -> Activity | None:
        """What stands in for a server call. `details` are its arguments and result, which only `full` shows."""
        mode = self.mode_of_function(call.function)
        if mode == "hidden":
            return None
        function = self._functions[call.function]
        shown: Frame = {"tool_display_name": function.title}
        if mode != "name":
            shown["message"] = function.description.partition("\n")[0]
        if mode == "full":
            shown["data"] = details
        return Activity(call_frame("status_message", self.own_id(call.id), status, call.function, **shown))

    def recorded_server_call(self, call: ServerCall, *, turn_is_running: bool) -> Activity | None:
        """What stands in for a server call as AGO recorded it, with its outcome."""
        if not call.id:
            return None
        if KNOWN_STATUS in call.frame:
            status = call.frame[KNOWN_STATUS]
        elif call.result == REJECTED:
            status = "rejected"
        elif call.function_error == NEVER_BEGAN:
            status = "canceled"
        elif call.state == "waiting":
            status = "running" if turn_is_running else "canceled"
        else:
            status = "failed" if call.has_failed or call.function_error else "done"
        return self.server_call(call, status, {"arguments": call.arguments, "result": call.result})

    def card(self, call: ServerCall, reference: str, **drawn: list[Frame]) -> CardCall:
        """The card of a call, which is shown whatever the policy says of the call itself."""
        return CardCall(card_frame(self.own_id(call.id), call.function, reference, **drawn))

    def own_id(self, call_id: str) -> str:
        """The id that a browser gets for a server call. If it knew AGO's id, it could submit a result of its own."""
        return OWN_ID_PREFIX + hmac.digest(self._key, ascii(call_id).encode(), "sha256")[:12].hex()


class CallFilter:
    """Judges the calls of one stream or message. It remembers each id, since an update need not name its tool.

    `from_start` is false if there were earlier frames that this filter never saw.
    """

    __slots__ = ("_display", "_from_start", "_modes")

    def __init__(self, display: CallDisplay, *, from_start: bool) -> None:
        self._display = display
        self._from_start = from_start
        self._modes: dict[str, Mode] = {}

    def __len__(self) -> int:
        return len(self._modes)

    def may_be_update(self, event: AgoEvent) -> bool:
        """Whether a frame that does not look like a call may still be news of one."""
        call_id = event.id
        return bool(call_id) and (call_id in self._modes or (not self._from_start and event.has_call_details))

    def judge(self, call: AgoCall) -> AgoCall | None:
        """What may be shown of a call: all of it, less, or nothing."""
        mode = self._mode_of(call)
        if call.id:
            self._modes[call.id] = mode
        if mode == "full":
            return call
        return None if mode == "hidden" else call.named_only(with_message=mode == "description")

    def _mode_of(self, call: AgoCall) -> Mode:
        earlier = self._modes.get(call.id)
        if isinstance(call, ServerCall):
            return "hidden"
        # The turn depends on these. A ticket form takes the place of a progress indicator, which may be hidden.
        if isinstance(call, Form | Confirmation) or (isinstance(call, PageFunctionCall) and call.function_name):
            return "full"
        if not (call.tool_name or call.function_name):
            if earlier is None and not self._from_start and not isinstance(call, Thought):
                return "hidden"
            if earlier and not isinstance(call, Thought):
                return earlier
        if isinstance(call, BrowserCall):
            return "full"
        return min(self._display.mode_of_tool(call), earlier or "full", key=_LEAST_SHOWN_FIRST.index)
