"""Play one answer. Like AGO's, it runs on when its reader leaves, and only a stop ends it early."""

import asyncio
import json
import logging
from collections.abc import AsyncIterable, Awaitable, Iterable
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

from .history import Conversation
from .options import TenantOptions
from .records import Prompt, Received
from .steps import TICKET_TOOL, Cut, End, FunctionCall, Gate, Pause, Step, Tool
from .wire import Rejection, Stream

AGENT = {"id": "stand-in", "name": "AGO stand-in"}
_FINAL = ("DONE", "ERROR", "CANCELED")
# By the answer's id, so that `chat`, which is given no stand-in, can report the mistakes of its turn.
turns_with_mistakes: "WeakValueDictionary[str, Turn]" = WeakValueDictionary()


@dataclass
class Script:
    steps: Step
    raw: bool = False


def _answered(call: dict[str, Any], form_data: dict[str, Any]) -> dict[str, Any]:
    """A call as the history keeps it once something has been submitted for it."""
    # Nothing public says how AGO keeps a function's error, so such a call stays in the shape that it had.
    if call.get("type") == "client_function" and "error" not in form_data:
        return {
            "id": call["id"],
            "type": "status_message",
            "status": "done",
            "tool_name": f"client__{call.get('function_name')}",
            "arguments": call.get("arguments"),
            "result": form_data.get("result"),
        }
    if call.get("tool_name") == TICKET_TOOL:
        form_data = {"success": form_data.get("success") is True, "ticket": form_data}
    return {**call, "status": "done", "data": form_data}


def report_mistakes(turns: Iterable["Turn"]) -> None:
    """Fail the test for what these turns' scripts did that AGO would not. Each mistake is reported once."""
    mistakes = []
    for turn in turns:
        mistakes += turn.mistakes
        turn.mistakes = []
    if mistakes:
        raise AssertionError("\n".join(dict.fromkeys(mistakes)))


class Turn:
    def __init__(self, conversation: Conversation, request: Received, script: Script, options: TenantOptions) -> None:
        self.conversation = conversation
        transcript = conversation.transcript()
        self.message = conversation.add("assistant", "", "IN_PROGRESS", tool_call_data=[])
        self.prompt = Prompt(request.body["content"], conversation.id, self.message["id"], request, messages=transcript)
        self.stream = Stream()
        self.calls: dict[str, dict[str, Any]] = {}
        self.mistakes: list[str] = []
        self._options = options
        self._pauses = options.supports_pause and request.body.get("client_functions_mode") == "pause"
        self._owed: dict[str, dict[str, Any] | None] = {}
        self._continued = asyncio.Event()
        self._followers: list[Stream] = []
        self._learn(request)
        self._task = asyncio.create_task(self._answer(script))

    def submit(self, call_id: str, form_data: dict[str, Any]) -> dict[str, Any] | None:
        """Record a call's result, and return `resume` if a pause was waiting for it."""
        call = self.calls[call_id]
        self.calls[call_id] = _answered(call, form_data)
        self.message["tool_call_data"] = list(self.calls.values())
        if call_id not in self._owed:
            return None
        self._owed[call_id] = form_data
        return {"message_id": self.message["id"], "ready": None not in self._owed.values()}

    def resume(self, request: Received) -> Stream:
        replaced = self.conversation.messages[-1] is not self.message
        if self.message["status"] != "WAITING_CLIENT" or replaced or None in self._owed.values():
            raise Rejection(409, "not_resumable", "This message is not waiting to be continued.")
        self._learn(request)
        self.stream = Stream()
        self._emit({**self._ids(), "status": "IN_PROGRESS"})
        self._continued.set()
        return self.stream

    def stop(self) -> dict[str, Any]:
        if self.message["status"] in _FINAL:
            return {"status": "not_running", "message_status": self.message["status"]}
        if self._in_background:
            return {"status": "not_supported", "message_status": self.message["status"]}
        self._emit({**self._ids(), "status": "CANCELED"})
        self.stream.write(End())
        self._task.cancel()
        return {"status": "stopping", "message_status": "CANCELED"}

    def follow(self) -> Stream:
        """A stream of snapshots: one now and, during a background run, one after each change."""
        stream = Stream()
        self._followers.append(stream)
        self._send_snapshot(stream)
        return stream

    @property
    def _in_background(self) -> bool:
        return self.conversation.blocking_message_id == self.prompt.message_id

    def _send_snapshot(self, stream: Stream) -> None:
        snapshot = {**self.conversation.viewer_keys(), "message": self.message}
        stream.write(f"event: message\ndata: {json.dumps(snapshot)}\n\n".encode())
        if not self._in_background:
            stream.write(End())

    def _learn(self, request: Received) -> None:
        self.prompt.functions = {function["name"]: function for function in request.body.get("client_functions") or []}
        self.prompt.context = (request.body.get("client_context") or {}).get("entries") or {}

    def _ids(self) -> dict[str, Any]:
        return {"message_id": self.message["id"], "thread": {"id": self.conversation.id}}

    async def _answer(self, script: Script) -> None:
        is_first = len(self.conversation.messages) == 2
        try:
            if not script.raw:
                self._emit({**self._ids(), "status": "IN_PROGRESS", "agent": AGENT})
            await self._play(script.steps)
        except Exception:
            logging.getLogger(__package__).exception("The stand-in's script failed.")
            self._emit({**self._ids(), "status": "ERROR"})
        if script.raw:
            self.stream.write(End())
        if self.message["status"] not in _FINAL:
            self._emit({**self._ids(), "status": "DONE", **self.conversation.active_handoff()})
        if is_first:
            self._emit({"title": self.conversation.title})
        self.stream.write(End())

    async def _play(self, step: Step) -> None:
        if isinstance(step, str):
            self._emit({"content": step, "thread": {"id": self.conversation.id}, "status": "IN_PROGRESS"})
        elif isinstance(step, dict):
            self._emit(step)
        elif isinstance(step, Tool):
            self._emit(step.frame)
        elif isinstance(step, bytes | Cut | End):
            if isinstance(step, End) and step.background:
                self.conversation.blocking_message_id = self.message["id"]
            self.stream.write(step)
        elif isinstance(step, Gate):
            await step._hold()
        elif isinstance(step, FunctionCall | Pause):
            await self._pause(step if isinstance(step, Pause) else Pause(step))
        elif callable(step):
            await self._play(step(self.prompt))
        elif isinstance(step, Awaitable):
            await self._play(await step)
        elif isinstance(step, AsyncIterable):
            async for inner in step:
                await self._play(inner)
        elif step is not None:
            for inner in step:
                await self._play(inner)

    def _check_on_offer(self, name: str) -> None:
        offered = self.prompt.functions
        if name in offered or not (self._options.strict and self._options.checks_functions):
            return
        fix = "If that is what you are testing, set fake.checks_functions = False."
        if f"host__{name}" in offered:
            fix = f"A server function's name at AGO is host__{name}."
        mistake = f"The script called {name}, which is not on offer. On offer: {', '.join(offered) or 'nothing'}. {fix}"
        logging.getLogger(__package__).error("%s", mistake)
        self.mistakes.append(mistake)
        turns_with_mistakes[self.prompt.message_id] = self

    async def _pause(self, pause: Pause) -> None:
        for call in pause.calls:
            self._check_on_offer(call.name)
            bare: dict[str, Any] = {"type": "client_function", "function_name": call.name, "arguments": call.arguments}
            full = Tool("client_function", tool_name=call.name, function_name=call.name, arguments=call.arguments).frame
            for frame in {"before": (bare, full), "after": (full, bare), None: (full,)}[pause.bare]:
                self._emit(frame)
            if self._pauses:
                self._owed[str(full["id"])] = None
        if not self._pauses:
            return
        self._emit({**self._ids(), "status": "WAITING_CLIENT", "waiting_tool_call_ids": list(self._owed)})
        self.stream.write(End())
        await self._continued.wait()
        self._continued.clear()
        self.prompt.results += [result or {} for result in self._owed.values()]
        self._owed.clear()

    def _emit(self, frame: dict[str, Any]) -> None:
        message = self.message
        if frame.get("tool_call_data"):
            self.calls[frame["id"]] = {key: value for key, value in frame.items() if key != "tool_call_data"}
            message["tool_call_data"] = list(self.calls.values())
        else:
            message["content"] = frame.get("full_content", message["content"] + (frame.get("content") or ""))
            message.update({key: frame[key] for key in ("status", "follow_up_replies", "attachments") if key in frame})
        if "knowledge_sources" in frame:
            documents = [source["knowledge_document"] for source in frame["knowledge_sources"]]
            message["sources"] = [
                {
                    "id": document["id"],
                    "title": document["title"],
                    "url": document.get(
                        "external_link_url" if document.get("use_external_link") else "internal_link_url"
                    ),
                }
                for document in documents
            ]
        if self._in_background and message["status"] in _FINAL:
            self.conversation.blocking_message_id = None
        for follower in self._followers:
            if follower.open:
                self._send_snapshot(follower)
        self.stream.write(frame)
