"""Pass on the requests that start no turn, and screen what AGO answers."""

from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing

from ..config.settings import Settings
from ..config.visitors import Visitor
from ..functions.cards.references import add_references
from ..functions.definition import ServerFunction
from ..protocol.events import AgoEvent, ServerCall, Update, classify
from ..protocol.frames import encode_frame, to_line
from ..protocol.history import snapshot_in
from ..protocol.names import FUNCTION_PREFIX
from ..screening.call_display import CallFilter
from ..screening.credentials import CredentialFilter
from ..screening.screen import Screen, needs_screening
from ..upstream.client import JsonReply, OpenStream, Outgoing, Upstream
from ..upstream.frames import read_frames
from .outcomes import Outcomes
from .supervisor import Supervisor
from .writer import Observer


class Relay:
    """Makes a request to AGO for a visitor, and keeps nothing of it."""

    def __init__(
        self,
        settings: Settings,
        upstream: Upstream,
        screen: Screen,
        supervisor: Supervisor,
        outcomes: Outcomes,
        functions: Mapping[str, ServerFunction],
    ) -> None:
        self._settings = settings
        self._upstream = upstream
        self._screen = screen
        self._supervisor = supervisor
        self._outcomes = outcomes
        self._functions = functions

    async def call(self, visitor: Visitor, request: Outgoing) -> JsonReply:
        """Make a request that has a JSON reply."""
        reply = await self._supervisor.sending(visitor.viewer, self._upstream.call(visitor, request))
        await self._outcomes.add_to(reply, visitor)
        if isinstance(reply.data, dict) and FUNCTION_PREFIX.encode() in reply.body:
            add_references(reply.data, visitor, self._functions)
        return self._screen.reply(reply, {})

    async def send(self, visitor: Visitor, request: Outgoing) -> JsonReply | OpenStream:
        """Make a request that AGO may answer with an event stream, for the caller to pass to `frames` and close."""
        reply = await self._supervisor.sending(visitor.viewer, self._upstream.send(visitor, request))
        return self._screen.reply(reply, {}) if isinstance(reply, JsonReply) else reply

    async def frames(self, visitor: Visitor, response: OpenStream, observe: Observer) -> AsyncGenerator[bytes, None]:
        """The frames of a stream that is no turn, ready for a browser. Raises a `Failure` if the stream breaks."""
        settings = self._settings
        calls = CallFilter(self._screen.calls, from_start=False)
        credentials = CredentialFilter(response.credentials)
        frames = self._supervisor.until_forgotten(
            visitor.viewer, read_frames(response, settings.limits, settings.timeouts)
        )
        async with aclosing(frames):
            async for name, frame, whole_line in frames:
                event, line = credentials.screen(classify(frame, name), whole_line)
                add_references(snapshot_in(event.frame), visitor, self._functions)
                is_plain = type(event) is Update and not (calls.may_be_update(event) or needs_screening(line))
                shown = event if is_plain else self._screened(event, calls)
                if shown:
                    observe(visitor, shown)
                    yield encode_frame(line if is_plain else to_line(shown.frame), name)
        if rest := credentials.rest():
            yield encode_frame(to_line(rest.frame))

    def _screened(self, event: AgoEvent, calls: CallFilter) -> AgoEvent | None:
        screen = self._screen
        shown = screen.event(event, calls, screen.unknown_context)
        if isinstance(event, ServerCall):
            return screen.calls.recorded_server_call(event, turn_is_running=True)
        return shown
