"""AG-UI 1.0. This is imported on first use, since it needs the `ag-ui` extra."""

from ag_ui import core
from starlette.types import ASGIApp

from ...gateway.caller import Caller
from ...gateway.responses import json_response
from ...gateway.shapes import check_long_shape
from ..exchange import Exchange
from ..handle import Handle, Handles
from ..transcript import Transcript
from .events import Events
from .history import restore
from .request import read_request, texts_of_answer
from .shape import RunInput


def capabilities(caller: Caller) -> ASGIApp:
    shows_reasoning = caller.settings.display.reasoning in ("description", "full")
    offered = core.AgentCapabilities(
        identity=core.IdentityCapabilities(name="AGO"),
        transport=core.TransportCapabilities(streaming=True, resumable=False),
        tools=core.ToolsCapabilities(supported=True, parallel_calls=True, client_provided=True),
        state=core.StateCapabilities(snapshots=True, deltas=True),
        reasoning=core.ReasoningCapabilities(supported=shows_reasoning, streaming=shows_reasoning),
        multimodal=core.MultimodalCapabilities(input=core.MultimodalInputCapabilities(image=True, pdf=True, file=True)),
        human_in_the_loop=core.HumanInTheLoopCapabilities(supported=True, approvals=True, interrupts=True),
    )
    return json_response(offered.model_dump(by_alias=True))


async def run(caller: Caller) -> ASGIApp:
    transcript = await Transcript.read(caller.body, caller.settings.limits)
    request = await check_long_shape(RunInput, transcript.fields)
    intent = await read_request(request, transcript, Handles(caller.visitor))
    caller.conversation_hint = intent.handle.conversation_id
    events = Events(
        request.thread_id, request.run_id, transcript.restored(request.state), _approval_calls(caller, intent.handle)
    )
    exchange = Exchange(caller, events)
    if not (intent.message or intent.responses) and (restored := await restore(exchange, events, intent)):
        return restored
    earlier_texts = [] if intent.message else texts_of_answer(request, intent.handle)
    events.remember(transcript.fields["messages"] if transcript.is_whole else None, [text.id for text in earlier_texts])
    return await exchange.carry_out(intent)


def _approval_calls(caller: Caller, handle: Handle) -> set[str] | None:
    """The ids of the waiting approvals if the front end wants approvals as tool calls, or else None.

    assistant-ui draws an approval only as a tool call. Other front ends would try to run it, so a header opts in.
    """
    if caller.request.headers.get("x-ago-approvals", "").strip().lower() != "tool-call":
        return None
    return {id for id, kind in handle.waiting.items() if kind in ("approval", "confirmation")}
