"""Take out of AGO's replies and frames what a visitor may not see: server calls, server context and hidden tools."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ..errors import Failure
from ..protocol.events import (
    Activity,
    AgoCall,
    AgoEvent,
    BrowserCall,
    Failed,
    PageFunctionCall,
    ServerCall,
    Update,
    classify_call,
    looks_like_call,
    may_hold_call,
)
from ..protocol.frames import Frame, error_frame, status_frame, to_line, without_needless_escapes
from ..protocol.history import CALLS_KEY, calls_of, with_calls
from ..protocol.names import CONTEXT_PREFIX, FUNCTION_PREFIX
from ..protocol.replies import JsonReply
from ..protocol.statuses import ERROR, IN_PROGRESS, WAITING_CLIENT
from .call_display import CARD_REFERENCE, CallDisplay, CallFilter
from .quotes import Context, names_what_is_private, quotes_the_request, values_of

_ERROR_CODE = re.compile(r"[\w.-]{1,64}", re.ASCII)


@contextmanager
def _refusing_deep_json() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise Failure("upstream_error", cause="AGO sent JSON that is nested too deeply to be screened.") from None


class Screen:
    """Screens whole replies and single events. It keeps nothing: a `CallFilter` remembers one stream's calls."""

    def __init__(self, calls: CallDisplay, *, has_context: Callable[[], bool]) -> None:
        self.calls = calls
        self._has_context = has_context

    @property
    def unknown_context(self) -> Context:
        """The context to assume for a message that was sent some time ago, perhaps by another worker."""
        return None if self._has_context() else {}

    def reply(self, reply: JsonReply, context: Mapping[str, Any]) -> JsonReply:
        """A JSON reply as a visitor may see it. `context` is the server context that went with the request."""
        # A message is answered with a stream, so JSON in its place is a refusal, whatever the status.
        if context or not reply.ok:
            with _refusing_deep_json():
                if quotes_the_request(reply.data, context):
                    error = Failed(reply.data if isinstance(reply.data, dict) else {})
                    return _with_data(reply, _own_error(error, context))
        if needs_screening(reply.body.decode(errors="replace")):
            with _refusing_deep_json():
                return _with_data(reply, self.document(reply.data))
        return reply

    @_refusing_deep_json()
    def event(self, event: AgoEvent, calls: CallFilter, context: Context) -> AgoEvent | None:
        """An event as a visitor may see it, or None. What a withheld call says of the answer is left to the caller."""
        is_about_a_call = isinstance(event, AgoCall) or calls.may_be_update(event)
        if isinstance(event, Failed) and (event.ends_stream or not is_about_a_call):
            return self.error(event, calls, context)
        if not is_about_a_call:
            return replace(event, frame=self.document(event.frame))
        shown = calls.judge(classify_call(event.frame, event.name))
        if shown and shown.has_failed and quotes_the_request(shown.failure_report, context):
            shown = shown.without_failure_report()
        return replace(shown, frame=self._inside(shown.frame)) if isinstance(shown, Activity) else shown

    def document(self, data: Any) -> Any:
        """Screen every message and call in JSON of any shape, wherever it is nested."""
        if isinstance(data, list):
            return [self.document(item) for item in data]
        if not isinstance(data, dict):
            return data
        if looks_like_call(data):
            return self._stray_call(classify_call(data))
        failed = Failed(data)
        if failed.status == ERROR and failed.error and quotes_the_request(failed.error, self.unknown_context):
            data = {**data, **_own_error(failed, None)}
        return self._inside(data)

    def _inside(self, data: Frame) -> Frame:
        """Screen what an object holds, once the object itself has been judged."""
        lists_calls = isinstance(data.get(CALLS_KEY), list)
        shown = {
            key: value if lists_calls and key == CALLS_KEY else self.document(value)
            for key, value in data.items()
            if not key.startswith(CONTEXT_PREFIX)
        }
        return self._message(shown) if lists_calls else shown

    def _stray_call(self, call: AgoCall) -> Frame:
        """Screen something that looks like a call, and is neither a frame nor in a message's list."""
        if isinstance(call, ServerCall):
            stand_in = self.calls.recorded_server_call(call, turn_is_running=True)
            return stand_in.own_fields if stand_in else {}
        # A nudge's action names a function too, and an approval of AGO's names the tool that it is about.
        if not (call.is_certain or self.calls.has_rule_for(call)):
            return self._inside(call.frame)
        shown = CallFilter(self.calls, from_start=True).judge(call)
        return self._inside(shown.frame) if shown else {}

    def _message(self, frame: Frame) -> Frame:
        message, calls = Update(frame), calls_of(frame)
        ours = [call for call in calls if isinstance(call, ServerCall)]
        has_browser_calls = any(isinstance(call, PageFunctionCall) for call in calls)
        server_is_at_work = bool(ours) and (not has_browser_calls or any(call.state == "waiting" for call in ours))
        if message.status == WAITING_CLIENT and server_is_at_work:
            # The browser must not answer its share of the pause first.
            message = message.with_status(IN_PROGRESS)
            calls = [call for call in calls if not (isinstance(call, BrowserCall) and call.state == "waiting")]
        if ours:
            message = message.without_waiting_ids()
        judged = CallFilter(self.calls, from_start=True)
        shown: list[Frame | None] = []
        for call in calls:
            shown.append(self._listed_call(call, judged, turn_is_running=message.status == IN_PROGRESS))
            if isinstance(call, ServerCall) and CARD_REFERENCE in call.frame:
                shown.append(self.calls.card(call, call.frame[CARD_REFERENCE]).own_fields)
        return with_calls(message.frame, [call for call in shown if call])

    def _listed_call(self, call: AgoCall, judged: CallFilter, *, turn_is_running: bool) -> Frame | None:
        shown = self.event(call, judged, self.unknown_context)
        if isinstance(call, ServerCall):
            stand_in = self.calls.recorded_server_call(call, turn_is_running=turn_is_running)
            return stand_in.own_fields if stand_in else None
        return shown.frame if shown else None

    def error(self, error: Failed, calls: CallFilter, context: Context) -> Failed:
        """An error as a visitor may see it. One that ends a stream always has a status and an envelope."""
        is_withheld = False
        if error.error and (looks_like_call(error.frame) or calls.may_be_update(error)):
            # The error may be the call's own, which only `full` shows.
            call = calls.judge(classify_call(error.frame))
            is_withheld = call is None or not Failed(call.frame).error
        if looks_like_call(error.frame) or error.id:
            error = error.error_only()
        if is_withheld or quotes_the_request(error.details, context):
            frame = {**status_frame(ERROR, error.message_id, error.conversation_id), **_own_error(error, context)}
        else:
            frame = self._inside(error.frame)
        if error.ends_stream:
            frame = {**error_frame(Failure("upstream_error")), **Update(frame).with_status(ERROR).frame}
        return Failed(frame, error.name)


def needs_screening(text: str) -> bool:
    """Whether JSON text may hold anything that `Screen.document` would change."""
    plain = without_needless_escapes(text)
    return may_hold_call(plain) or f'"{ERROR}"' in plain or names_what_is_private(plain)


def _with_data(reply: JsonReply, data: Any) -> JsonReply:
    return replace(reply, body=to_line(data).encode(), data=data)


def _own_error(error: Failed, context: Context) -> Frame:
    """Our envelope in place of AGO's. Its code is kept, if that is a plain name and no value of the context."""
    ours = Failed(Failure("upstream_error").envelope())
    code = error.code or ""
    if _ERROR_CODE.fullmatch(code) and FUNCTION_PREFIX not in code and code not in values_of(context):
        return ours.with_code(code).frame
    return ours.frame
