"""Apply the display policy, and keep server functions from the browser, in streams and history alike.

A server call is known by its prefix and never by today's functions, since history outlives a rename.
"""

import hmac
import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..display import Display, Mode
from ..errors import Failure
from ..functions.definition import ServerFunction
from ..protocol.frames import Frame, error_frame, objects_at, text_at
from ..protocol.names import CONTEXT_PREFIX, FUNCTION_PREFIX, OWN_ID_PREFIX, server_function_in
from ..upstream.client import JsonReply

REJECTED = {"approved": False, "reason": "user_rejected"}
_ALWAYS_SHOWN = ("form", "confirmation_input", "client_function")
_NAME_KEYS = ("tool_call_data", "id", "type", "status", "tool_name", "tool_display_name", "tool_type")
_SHOWN_KEYS = {"name": _NAME_KEYS, "description": (*_NAME_KEYS, "message")}
# A context key never starts with a space, as what follows "server:" in a sentence does.
_PRIVATE_MARK = re.compile(rf"{FUNCTION_PREFIX}|{CONTEXT_PREFIX}\S".encode())


class Screen:
    def __init__(self, display: Display, functions: Mapping[str, ServerFunction], key: bytes) -> None:
        self._display = display
        self._functions = functions
        self._key = key

    def tool_call(self, call: Frame) -> Frame | None:
        """What may be shown of a call that is not a server function's: `call` itself, less, or nothing."""
        if call.get("type") in _ALWAYS_SHOWN:
            return call
        usual = self._display.reasoning if call.get("type") == "reasoning" else self._display.default
        mode = self._display.tools.get((text_at(call, "tool_name") or "").casefold(), usual)
        if mode == "full":
            return call
        return None if mode == "hidden" else {key: call[key] for key in _SHOWN_KEYS[mode] if key in call}

    def server_call(self, name: str, call_id: str, status: str, details: Frame) -> Frame | None:
        mode = self.mode_of(name)
        if mode == "hidden":
            return None
        function = self._functions[name]
        shown: Frame = {"type": "status_message", "id": self.own_id(call_id), "status": status}
        shown |= {"tool_name": name, "tool_display_name": function.title}
        if mode != "name":
            shown["message"] = function.description.partition("\n")[0]
        return {**shown, "data": details} if mode == "full" else shown

    def mode_of(self, name: str) -> Mode:
        # A function that is gone may have been a hidden one.
        if name not in self._functions:
            return "hidden"
        usual: Mode = "hidden" if self._display.default == "hidden" else "name"
        return self._display.tools.get(name.casefold()) or self._functions[name].display or usual

    def own_id(self, call_id: str) -> str:
        """The same in the stream and in history. Knowing AGO's id would let a browser submit a result."""
        return OWN_ID_PREFIX + hmac.digest(self._key, ascii(call_id).encode(), "sha256")[:12].hex()

    def answer(self, answer: JsonReply) -> JsonReply:
        private = mentions_private(answer.body)
        if private and not answer.ok:
            # A refusal may quote the request, with the context and the functions that we added to it.
            code = text_at(answer.data.get("error") if isinstance(answer.data, dict) else None, "code")
            data: Any = Failure("upstream_error").envelope()
            data["error"]["code"] = code or "upstream_error"
        elif private or b"tool_call_data" in answer.body:
            data = self.document(answer.data)
        else:
            return answer
        return replace(answer, body=json.dumps(data, separators=(",", ":")).encode(), data=data)

    def loose_frame(self, event: str | None, frame: Frame) -> Frame | None:
        """Screen a frame of a stream that is no turn, where nobody answers a server call."""
        if event == "error":
            return error_frame(Failure("upstream_error"))
        if server_function_in(frame) is not None:
            shown = self._past_server_call(frame, running=True)
            return shown and {"tool_call_data": True, **shown}
        return self.tool_call(frame) if frame.get("tool_call_data") is True else self.document(frame)

    def document(self, data: Any) -> Any:
        """Screen every message in a reply or a snapshot, wherever it is nested."""
        if isinstance(data, list):
            return [self.document(item) for item in data]
        if not isinstance(data, dict):
            return data
        if server_function_in(data) is not None:
            return self._past_server_call(data, running=True) or {}
        shown = {
            key: value if key == "tool_call_data" else self.document(value)
            for key, value in data.items()
            if not key.startswith(CONTEXT_PREFIX)
        }
        return self._message(shown) if isinstance(data.get("tool_call_data"), list) else shown

    def _message(self, message: Frame) -> Frame:
        calls = objects_at(message, "tool_call_data")
        ours = [call for call in calls if server_function_in(call) is not None]
        browsers = [call for call in calls if is_browser_call(call)]
        if message.get("status") == "WAITING_CLIENT" and ours and (not browsers or any(map(_waiting, ours))):
            # The server is still at work, and the browser must not answer its share of the pause first.
            message["status"] = "IN_PROGRESS"
            calls = [call for call in calls if not (is_browser_call(call) and _waiting(call))]
        if ours:
            message.pop("waiting_tool_call_ids", None)
        running = message.get("status") == "IN_PROGRESS"
        screened = (
            self.tool_call(call) if server_function_in(call) is None else self._past_server_call(call, running=running)
            for call in calls
        )
        return {**message, "tool_call_data": [call for call in screened if call]}

    def _past_server_call(self, call: Frame, *, running: bool) -> Frame | None:
        outcome = call["data"] if isinstance(call.get("data"), dict) else {}
        if not call.get("id") or outcome.get("result") == REJECTED:
            return None
        if _waiting(call):
            status = "running" if running else "failed"
        else:
            status = "failed" if outcome.get("error") else "done"
        details = {"arguments": call.get("arguments"), "result": outcome.get("result")}
        return self.server_call(server_function_in(call) or "", str(call["id"]), status, details)


def is_browser_call(call: Frame) -> bool:
    return call.get("type") == "client_function" and server_function_in(call) is None


def mentions_private(body: bytes) -> bool:
    return _PRIVATE_MARK.search(body) is not None


def needs_screening(line: str) -> bool:
    return "tool_call_data" in line or mentions_private(line.encode())


def _waiting(call: Frame) -> bool:
    return call.get("status") == "waiting_input"
