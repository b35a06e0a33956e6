"""Carry out an `Intent` by making the calls that the widget would make. Each passes the same checks."""

from contextlib import ExitStack, suppress
from typing import Any

from starlette.types import ASGIApp

from ..config.limits import ceiling
from ..errors import Failure, quoted
from ..gateway.bad_input import invalid_field, too_large
from ..gateway.body.bodies import Body
from ..gateway.body.json_input import count_values
from ..gateway.caller import Allowed, Caller
from ..gateway.responses import reply_response
from ..gateway.routes import ROUTES
from ..protocol.replies import is_ready_to_resume
from ..state.log import OpenTurn
from ..state.slot import Slot
from ..turns.replay import Replay
from ..upstream.client import JsonReply, Upload
from .answers import Answers, is_final
from .encoder import Encoder, present, to_json
from .handle import OWN_KINDS, Handle, Handles
from .intent import Intent, Response, UserMessage
from .streams import live_response, whole_response
from .tickets import Tickets
from .translator import Translator
from .words import language_for


class Exchange:
    """One request from a front end, and its response."""

    def __init__(self, caller: Caller, encoder: Encoder) -> None:
        self.handles = Handles(caller.visitor)
        self._caller = caller
        self._encoder = encoder
        self._settings = caller.settings
        self._tickets = Tickets(caller)
        self._answers = Answers(caller)

    async def carry_out(self, intent: Intent) -> ASGIApp:
        return await (self._send(intent, intent.message) if intent.message else self._respond(intent))

    async def open_turns(self, thread: str) -> list[OpenTurn]:
        return [
            turn for turn in await self._caller.turns.open_turns(self._caller.visitor.viewer) if turn.label == thread
        ]

    async def replay(self, message_id: str) -> tuple[Replay, Slot] | None:
        """A turn from its start, if that is still kept. Pass it to `follow`."""
        await self._allow("replay", {"message_id": message_id})
        try:
            return await self._caller.replay(message_id)
        except Failure as failure:
            if failure.code != "not_found":
                raise
            return None

    def follow(self, translator: Translator, replay: Replay, slot: Slot) -> ASGIApp:
        return live_response(translator, replay.turn, replay.frames(), self._settings.timeouts, slot)

    async def history(self, conversation_id: str) -> JsonReply:
        return await self._caller.call(await self._allow("read_conversation", {"conversation_id": conversation_id}))

    def translator(self, handle: Handle) -> Translator:
        return Translator(
            self._encoder, self.handles, handle, self._answers, self._tickets, language_for(self._caller.request)
        )

    async def take_up(self, intent: Intent) -> ASGIApp:
        """Continue a pause that has all its answers. If AGO will not, the answer ends as cut short."""
        return await self._start(await self._allow_continue(intent), intent.handle, intent, keeps_status=False)

    async def _send(self, intent: Intent, message: UserMessage) -> ASGIApp:
        handle = intent.handle
        fields = {
            **present(content=message.text, conversation_id=handle.conversation_id, agent_id=intent.agent),
            **_additions(intent),
            **({"client_functions_mode": "pause"} if intent.functions else {}),
        }
        send = await self._allow("send", {}, fields, message.uploads)
        # A new message withdraws a server function's question, so only answers to AGO's own questions are delivered.
        lasting = {
            id: given for id, given in intent.responses.items() if handle.waiting[id] in ("form", "confirmation")
        }
        calls = await self._allow_responses(handle, lasting)
        await self._caller.accept_message(send)
        if refusal := await self._report_results(intent):
            return reply_response(refusal)
        if refusal := await self._create_tickets(intent):
            return reply_response(refusal)
        for id, call in calls.items():
            if await self._answers.is_hopeless("decision", id, lasting[id]):
                continue
            answer = await self._answers.deliver(call, lasting[id])
            if not answer.ok and lasting[id] is not False:
                return reply_response(answer)
        await self._stop_earlier_answers(handle.thread)
        handle = Handle(handle.thread, handle.conversation_id, unanswered=message.digest, click=message.click)
        return await self._start(send, handle)

    async def _report_results(self, intent: Intent) -> JsonReply | None:
        """Submit the function results that came with a message. Returns AGO's refusal if a retry could succeed.

        A result that is refused for good is dropped, since the front end would bring it with every later message.
        """
        for id, result in intent.responses.items():
            if intent.handle.waiting[id] != "function":
                continue
            try:
                submit = await self._allow("submit", {"tool_call_id": id}, {"formData": result})
                answer = await self._answers.deliver(submit, result)
            except Failure as failure:
                if is_final(failure.status):
                    continue
                raise
            if not (answer.ok or is_final(answer.status)):
                return answer
        return None

    async def _stop_earlier_answers(self, thread: str) -> None:
        """Stop the thread's running answers now. A front end that sends a new message is no longer reading them."""
        for turn in await self.open_turns(thread):
            if turn.state != "paused":
                with suppress(Failure):
                    await self._caller.call(await self._allow("stop", {"message_id": turn.message_id}))

    async def _respond(self, intent: Intent) -> ASGIApp:
        handle = intent.handle
        for id, kind in handle.waiting.items():
            if id not in intent.responses:
                raise invalid_field("messages", f"The {kind} {quoted(id)} still waits for its answer")
        calls = await self._allow_responses(handle, intent.responses)
        for id, response in intent.responses.items():
            if response is None:
                await self._answers.dismiss(id)
        if refusal := await self._create_tickets(intent):
            return reply_response(refusal)
        if any(kind in OWN_KINDS for kind in handle.waiting.values()):
            return await self._decide(intent, calls)
        resume = await self._allow_continue(intent) if handle.paused else None
        for id, call in calls.items():
            answer = await self._answers.deliver(call, intent.responses[id])
            if not answer.ok:
                return reply_response(answer)
            if resume is None and is_ready_to_resume(answer.data):
                resume = await self._allow_continue(intent)
        if resume is None:
            return whole_response(self._going_on(intent))
        return await self._start(resume, handle, continuing=intent)

    async def _decide(self, intent: Intent, calls: dict[str, Allowed]) -> ASGIApp:
        """Answer a server function's questions, then stream the waiting turn from where the last response ended."""
        handle, message_id = intent.handle, intent.handle.message_id or ""
        await self._allow("replay", {"message_id": message_id})
        try:
            replay, slot = await self._caller.replay(message_id, handle.cursor)
        except Failure as failure:
            gone = Failure("not_found", "This question is no longer open. Please send a new message.")
            raise gone if failure.code == "not_found" else failure from None
        with ExitStack() as unless_followed:
            unless_followed.callback(slot.release)
            # A server function's questions go last, because the turn moves on as soon as they are answered.
            for id in sorted(calls, key=lambda id: handle.waiting[id] in OWN_KINDS):
                try:
                    answer = await self._answers.deliver(calls[id], intent.responses[id])
                except Failure as failure:
                    if failure.code not in ("not_found", "already_sent"):
                        raise
                    continue  # It has expired or was decided before, and the turn's frames say which.
                if not answer.ok:
                    return reply_response(answer)
            response = self.follow(self._going_on(intent), replay, slot)
            unless_followed.pop_all()
            return response

    async def _create_tickets(self, intent: Intent) -> JsonReply | None:
        """Create a ticket from each ticket form that was filled in. Returns AGO's refusal, if there is one."""
        for id, values in intent.responses.items():
            if intent.handle.waiting[id] != "ticket" or not isinstance(values, dict):
                continue
            if intent.message and await self._answers.is_hopeless("ticket", id, values):
                continue
            try:
                refusal = await self._tickets.create(intent.handle.conversation_id or "", id, values)
            except Failure as failure:
                await self._answers.note_refusal("ticket", id, values, failure.status)
                raise
            if refusal:
                await self._answers.note_refusal("ticket", id, values, refusal.status)
                return refusal
        return None

    async def _start(
        self, allowed: Allowed, handle: Handle, continuing: Intent | None = None, *, keeps_status: bool = True
    ) -> ASGIApp:
        started = await self._caller.start(allowed, stop_when_abandoned=True, label=handle.thread)
        if isinstance(started, JsonReply) and not started.ok and keeps_status:
            return reply_response(started)
        translator = self._going_on(continuing) if continuing else self.translator(handle)
        if isinstance(started, JsonReply):
            return whole_response(translator, status=None)
        run, slot = started
        return live_response(translator, run.turn, run.segment.follow(), self._settings.timeouts, slot, run.finished)

    def _going_on(self, intent: Intent) -> Translator:
        translator = self.translator(intent.handle)
        translator.go_on(intent.shown, intent.responses)
        for id, granted in intent.responses.items():
            if intent.handle.waiting[id] == "confirmation":
                self._encoder.decided(id, "confirmed" if granted else "rejected")
        return translator

    async def _allow_responses(self, handle: Handle, responses: dict[str, Response]) -> dict[str, Allowed]:
        calls = {}
        for id, response in responses.items():
            if isinstance(response, bool):
                calls[id] = await self._allow("confirm" if response else "reject", {"tool_call_id": id})
            elif response is not None and handle.waiting[id] != "ticket":
                calls[id] = await self._allow("submit", {"tool_call_id": id}, {"formData": response})
        return calls

    async def _allow_continue(self, intent: Intent) -> Allowed:
        return await self._allow("continue", {"message_id": intent.handle.message_id or ""}, _additions(intent))

    async def _allow(
        self, name: str, ids: dict[str, str], fields: dict[str, Any] | None = None, uploads: list[Upload] | None = None
    ) -> Allowed:
        # The request had larger limits, as it holds a whole chat. What goes on to AGO must fit the usual ones.
        limits, encoded = self._settings.limits, to_json(fields).encode(errors="replace")
        if len(encoded) > ceiling(limits.json_bytes):
            raise too_large("What is new in the request", ceiling(limits.json_bytes))
        values = count_values(encoded, "What is new in the request", ceiling(limits.json_values))
        self._caller.body.account.note_forwarded(len(encoded), values)
        return await self._caller.allow(ROUTES[name], ids, Body(fields, uploads or None), with_query=False)


def _additions(intent: Intent) -> dict[str, Any]:
    context = {"entries": intent.context} if intent.context else None
    return present(client_functions=intent.functions or None, client_context=context)
