"""What each route does with a request that has been allowed. `routes.py` says which route has which."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from contextlib import aclosing
from functools import partial

from starlette.types import ASGIApp

from ..config.settings import Action
from ..errors import Failure
from ..protocol.frames import encode_frame, error_frame, to_line
from ..protocol.ids import Id, ids_in_history, ids_in_list, ids_in_message
from ..protocol.names import OWN_ID_PREFIX
from ..protocol.replies import is_ready_to_resume
from ..protocol.ticket_form import ticket_ids
from ..state.once import Key, Kind, Record, Repeated
from ..state.slot import Slot
from ..turns.run import Run
from ..upstream.client import JsonReply, OpenStream
from . import guest_chat, once
from .access.agents import AgentPolicy
from .access.starters import agents_of_starters, rename_starters, warn_of_hidden_starter
from .caller import Allowed, Caller
from .responses import EventStream, json_response

_SETTLED = JsonReply.of(200, {"status": "ok"})
_READABLE_KINDS: dict[str, Kind] = {
    "message": "message",
    "guest_message": "message",
    "ticket": "ticket",
    "press": "press",
}


async def session(caller: Caller, allowed: Allowed) -> ASGIApp:
    """Tell the page who is here, and which of their answers are still open."""
    visitor, settings = caller.visitor, caller.settings
    open_turns = await caller.turns.open_turns(visitor.viewer)
    facts: dict[str, object] = {
        "viewer": visitor.viewer,
        "signed_in": visitor.identity.signed_in,
        "upload_bytes": settings.limits.upload_bytes,
        "open_turns": [{"message_id": turn.message_id, "conversation_id": turn.conversation_id} for turn in open_turns],
    }
    if visitor.identity.email is None:
        facts["needs_email"] = True
    if visitor.tenant.base_url != settings.base_url:
        facts["tenant"] = settings.key_for(f"tenant:{visitor.tenant.base_url}")[:8].hex()
    if settings.carry_guest_chat:
        facts["carry_guest_chat"] = True
    return json_response(facts)


async def start_turn(caller: Caller, allowed: Allowed) -> JsonReply | ASGIApp:
    """Send a message or a continue, and stream the answer."""
    started = await _start_once(caller, allowed)
    if isinstance(started, JsonReply):
        return started
    run, slot = started
    cuts = not _understands_errors(caller)
    return EventStream(
        run.segment.follow(),
        caller.settings.timeouts,
        slot,
        must_cut=lambda: cuts and run.segment.failed,
        afterwards=run.finished,
    )


async def replay(caller: Caller, allowed: Allowed) -> ASGIApp:
    """Stream an answer again, from after the last frame that the browser has."""
    last_event_id = caller.request.headers.get("last-event-id", "").strip()
    replayed, slot = await caller.replay(allowed.ids["message_id"], last_event_id)
    return EventStream(replayed.frames(), caller.settings.timeouts, slot, is_lost=lambda: not replayed.complete)


async def list_conversations(caller: Caller, allowed: Allowed) -> JsonReply:
    return await _call_and_remember(caller, allowed, ids_in_list)


async def read_conversation(caller: Caller, allowed: Allowed) -> JsonReply:
    return await _call_and_remember(caller, allowed, ids_in_history)


async def read_as_guest(caller: Caller, allowed: Allowed) -> JsonReply:
    """Give a signed-in visitor the conversation that they had as a guest."""
    return await guest_chat.read_as_guest(caller, allowed.ids[guest_chat.FIELD])


async def message_status(caller: Caller, allowed: Allowed) -> JsonReply:
    return await _call_and_remember(caller, allowed, ids_in_message)


async def stop(caller: Caller, allowed: Allowed) -> JsonReply:
    return await caller.turns.stop(caller.visitor, allowed.ids["message_id"], allowed.request)


async def submit(caller: Caller, allowed: Allowed) -> JsonReply:
    call_id = allowed.ids["tool_call_id"]
    if call_id.startswith(OWN_ID_PREFIX):
        return await _answer_question(caller, allowed, (allowed.request.fields or {})["formData"])
    return await _answer_call(caller, allowed, partial(caller.calls.submit, caller.visitor, call_id, allowed.request))


async def decide(caller: Caller, allowed: Allowed) -> JsonReply:
    """Confirm or reject."""
    if allowed.ids["tool_call_id"].startswith(OWN_ID_PREFIX):
        return await _answer_question(caller, allowed)
    return await _answer_call(caller, allowed, partial(call, caller, allowed))


async def create_ticket(caller: Caller, allowed: Allowed) -> JsonReply:
    if allowed.once is None:
        return await call(caller, allowed)
    attempt = await once.begin(caller.once, Key("ticket", caller.visitor.viewer, allowed.once))
    return await once.call(attempt, call(caller, allowed), lambda reply: attempt.done(ticket_ids(reply.data)))


async def read_once(caller: Caller, allowed: Allowed) -> ASGIApp:
    """Tell a page that missed the reply what became of its message, its ticket or its press."""
    kind = allowed.ids["kind"]
    if kind not in _READABLE_KINDS:
        raise Failure("not_found")
    sender = await guest_chat.former_guest(caller, "read_once") if kind == "guest_message" else caller.visitor
    record = await caller.once.get(Key(_READABLE_KINDS[kind], sender.viewer, allowed.ids["key"]))
    return json_response({"state": record.state, "ids": record.ids} if record else {"state": "unknown", "ids": {}})


async def read_decision(caller: Caller, allowed: Allowed) -> ASGIApp:
    """Tell a page that missed the reply what became of its answer to a call."""
    call_id = allowed.ids["call_id"]
    if call_id.startswith(OWN_ID_PREFIX):
        record = await caller.calls.decision_on(caller.visitor, call_id)
    else:
        record = await caller.once.get(Key("decision", caller.visitor.viewer, call_id))
    taken = record.facts["action"] if record and record.state == "done" else None
    return json_response({"taken": taken, "under_way": record is not None and record.state == "under_way"})


async def config(caller: Caller, allowed: Allowed) -> JsonReply:
    """Pass on AGO's config, without the starters whose agent would be refused."""
    reply = await call(caller, allowed)
    names = {agent: await _name_in_starters(caller, allowed, agent) for agent in agents_of_starters(reply.data)}
    if all(name == agent for agent, name in names.items()):
        return reply
    rename_starters(reply.data, names)
    return JsonReply.of(reply.status, reply.data)


async def call(caller: Caller, allowed: Allowed) -> JsonReply:
    """Pass on a request whose reply must be JSON."""
    await _refuse_server_calls(caller, allowed)
    return await caller.relay.call(caller.visitor, allowed.request)


async def relay(caller: Caller, allowed: Allowed) -> JsonReply | ASGIApp:
    """Pass on a request. If AGO replies with an event stream, as it may on a route that we do not know, follow it."""
    await _refuse_server_calls(caller, allowed)
    reply = await caller.relay.send(caller.visitor, allowed.request)
    if isinstance(reply, JsonReply):
        return reply
    try:
        return _pass_stream(caller, reply, await caller.open_stream())
    except BaseException:
        await reply.aclose()
        raise


async def follow(caller: Caller, allowed: Allowed) -> JsonReply | ASGIApp:
    """Like `relay`, for a route that is known to stream. It is counted before AGO is asked."""
    slot = await caller.open_stream()
    try:
        reply = await caller.relay.send(caller.visitor, allowed.request)
        if isinstance(reply, JsonReply):
            return reply
        slot.hold()
        return _pass_stream(caller, reply, slot)
    finally:
        slot.release()


async def _call_and_remember(caller: Caller, allowed: Allowed, ids_in: Callable[[object], Iterable[Id]]) -> JsonReply:
    """Like `call`, for a reply whose ids are the visitor's own."""
    reply = await call(caller, allowed)
    if reply.ok:
        caller.ownership.remember(caller.visitor, ids_in(reply.data))
    return reply


async def _start_once(caller: Caller, allowed: Allowed) -> tuple[Run, Slot] | JsonReply:
    """Take a message's key first, so that a repeat counts against no limit. If a run starts, it ends the attempt."""
    key = allowed.once and Key("message", caller.visitor.viewer, allowed.once)
    attempt = await once.begin(caller.once, key) if key else None
    started = None
    try:
        started = await caller.start(allowed, attempt, context=await guest_chat.take_context(caller, allowed.request))
        return started
    finally:
        if attempt and (started is None or isinstance(started, JsonReply)):
            await attempt.close()


async def _answer_question(caller: Caller, allowed: Allowed, form_data: object = None) -> JsonReply:
    """A server function's question is settled here. AGO never hears of it."""
    question_id, action = allowed.ids["tool_call_id"], allowed.route.name
    try:
        await caller.calls.decide(caller.visitor, question_id, allowed.function, action, form_data)
    except Repeated as repeated:
        raise once.SentBefore(repeated.record) if allowed.once else Failure("not_found") from None
    return _SETTLED


async def _answer_call(caller: Caller, allowed: Allowed, send: Callable[[], Awaitable[JsonReply]]) -> JsonReply:
    """Record the answer that a call gets. Only one that is sent with a key is refused if it comes second."""
    key, facts = Key("decision", caller.visitor.viewer, allowed.ids["tool_call_id"]), {"action": allowed.route.name}
    if allowed.once:
        attempt = await once.begin(caller.once, key, facts)
        return await once.call(attempt, send(), lambda reply: attempt.done(resumes=is_ready_to_resume(reply.data)))
    reply = await send()
    if reply.ok:
        await caller.once.put(key, Record("done", facts=facts))
    return reply


async def _refuse_server_calls(caller: Caller, allowed: Allowed) -> None:
    if "tool_call_id" in allowed.ids:
        await caller.calls.refuse_server_call(caller.visitor, allowed.ids["tool_call_id"])
    if allowed.ids.get("approval_id", "").startswith(OWN_ID_PREFIX):
        raise Failure("not_found")


async def _name_in_starters(caller: Caller, allowed: Allowed, agent: str) -> str | None:
    """The name under which this visitor is offered the starters of an agent, or None if they are not."""
    agents = AgentPolicy(caller.visitor, agent if caller.settings.starter_agents else None)
    name = agents.name_for(agent)
    if name is None:
        warn_of_hidden_starter(agent)
        return None
    try:
        await caller.authorize(Action(allowed.route.name, agents.real_id(name), tenant=caller.visitor.tenant))
    except Failure as failure:
        failure.log()
        return None
    return name


def _pass_stream(caller: Caller, response: OpenStream, slot: Slot) -> ASGIApp:
    """Relay a stream that is not an answer. It is not stored, and ends with its request."""
    cuts, failed = not _understands_errors(caller), False

    async def frames() -> AsyncGenerator[bytes, None]:
        nonlocal failed
        try:
            async with aclosing(caller.relay.frames(caller.visitor, response, caller.ownership.observe)) as screened:
                async for frame in screened:
                    yield frame
        except Failure as failure:
            failure.log()
            failed = True
            yield encode_frame(to_line(error_frame(failure)), "error")

    return EventStream(
        frames(),
        caller.settings.timeouts,
        slot,
        must_cut=lambda: cuts and failed,
        afterwards=response.aclose,
        outlasts_shutdown=False,
    )


def _understands_errors(caller: Caller) -> bool:
    """Our widget sends this header and reads error frames. AGO's published client does neither."""
    return "x-ago-viewer" in caller.request.headers
