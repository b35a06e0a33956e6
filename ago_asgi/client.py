"""Call the agent from Python, as one visitor. It runs the same turns as the gateway, outside its budgets."""

from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable, Sequence
from contextlib import ExitStack, aclosing, asynccontextmanager
from typing import Any, Literal, TypedDict, TypeVar, Unpack, overload
from urllib.parse import urlencode

from .config.visitors import Visitor
from .errors import ConfigurationError, CutReply, EmptyReply, FailedReply, InvalidOutput, Refused, quoted
from .functions.ask import Question
from .functions.call import Approval
from .functions.message_hooks import MessageHooks
from .functions.output import MAX_TRIES, Output
from .functions.questions import Deputy
from .functions.registry import refuse_hook_loop
from .identity import Identity
from .messages import Conversation, Event, Finished, Reply
from .protocol.assembly import Assembly
from .protocol.events import Failed
from .protocol.history import conversation_from, conversations_in
from .protocol.statuses import CANCELED, DONE, ERROR, HANDED_OVER
from .runtime.callbacks import MaybeAwaitable
from .texts import is_text
from .turns.ending import EMPTY_REPLY
from .turns.options import RunOptions
from .turns.relay import Relay
from .turns.replay import events_in
from .turns.run import Run
from .turns.turns import Turns
from .upstream.attachments import Attachment, open_attachments
from .upstream.client import JsonReply, Outgoing, api_path

T = TypeVar("T")


class SendOptions(TypedDict, total=False):
    """The options of `Client.send` and `Client.stream`.

    Args:
        conversation_id: The conversation to go on with. Without it, a new one starts.
        agent: The agent to ask, in place of the identity's or the tenant's.
        files: What to attach to the message.
        approve: Decides on each call of a function that has `confirm`. Without it, all of them are rejected.
        answer: Gives the value for each `Ask` parameter, or None to decline. Without it, all of them are declined.
    """

    conversation_id: str | None
    agent: str | None
    files: Sequence[Attachment] | None
    approve: Callable[[Approval], MaybeAwaitable[bool]] | None
    answer: Callable[[Question], MaybeAwaitable[Any]] | None


class Client:
    """Talks to the agent and reads history as one visitor. Get one from `ago.client(identity)`."""

    def __init__(
        self,
        identity: Identity,
        app: object,
        *,
        visitor: Callable[[], Visitor],
        turns: Callable[[], Turns],
        relay: Callable[[], Relay],
        on_message: MessageHooks,
    ) -> None:
        if not (isinstance(identity, Identity) and (identity.signed_in or identity.anon_id)):
            raise ConfigurationError('ago.client takes an Identity with an id, such as Identity("nightly-job").')
        if app is not None and not hasattr(app, "dependency_overrides"):
            raise ConfigurationError(f"ago.client's app is the FastAPI app itself, not a {type(app).__name__}.")
        self._visitor = visitor
        self._turns = turns
        self._relay = relay
        self._on_message = on_message
        self._identity = identity
        self._app = app

    @overload
    async def send(self, content: str, *, output_type: None = None, **options: Unpack[SendOptions]) -> Reply[None]: ...
    @overload
    async def send(self, content: str, *, output_type: type[T], **options: Unpack[SendOptions]) -> Reply[T]: ...
    async def send(self, content: str, *, output_type: Any = None, **options: Unpack[SendOptions]) -> Reply[Any]:
        """Wait for the whole answer. One that is empty, failed or cut raises a `ReplyError`.

        Args:
            content: The message.
            output_type: A type for the agent to fill in, which comes back as `reply.output`.
            **options: `conversation_id`, `agent`, `files`, `approve` and `answer`, as `SendOptions` explains them.
        """
        async with self.stream(content, output_type=output_type, **options) as events:
            (reply,) = [event.reply async for event in events if isinstance(event, Finished)]
        return reply

    @asynccontextmanager
    async def stream(
        self, content: str, *, output_type: Any = None, **options: Unpack[SendOptions]
    ) -> AsyncIterator[AsyncIterator[Event]]:
        """Yield the answer's events, ending with `Finished`. Leaving the block early stops the agent.

        It takes the same arguments as `send`.
        """
        output = None if output_type is None else Output(output_type)
        run = await self._start(content, output, options)
        try:
            async with aclosing(_events(run, output)) as events:
                yield events
        finally:
            run.abort()
            # A script may end right after this, which would cut off a server function that has begun.
            await run.finished()

    async def conversations(self, *, page: int = 1, page_size: int = 50) -> list[Conversation]:
        """List the visitor's conversations, newest first.

        Args:
            page: The page to read, counted from 1.
            page_size: How many a page holds, which AGO caps at 100. A shorter page is the last.
        """
        query = urlencode({"page": page, "page_size": page_size})
        data = await self._call(Outgoing("GET", api_path("conversations"), query=query))
        return conversations_in(data)

    async def conversation(self, conversation_id: str) -> Conversation:
        """Read the conversation that has this id, with its messages."""
        return conversation_from(await self._call(Outgoing("GET", api_path("conversations", _id(conversation_id)))))

    async def stop(self, message_id: str) -> None:
        """Stop the answer that has this id, on whichever worker it runs."""
        request = Outgoing("POST", api_path("messages", _id(message_id), "stop"))
        _accepted(await self._turns().stop(self._visitor(), _id(message_id), request))

    async def feedback(
        self,
        message_id: str,
        rating: Literal["positive", "negative"],
        *,
        reasons: Iterable[str] | None = (),
        comment: str | None = None,
    ) -> None:
        """Rate an answer.

        Args:
            message_id: The answer's id.
            rating: Whether it helped.
            reasons: Why, in AGO's codes.
            comment: What the visitor added in their own words.
        """
        listed = [reasons] if isinstance(reasons, str) else list(reasons or ())
        given = {"rating": str(rating).strip().lower(), "reasons": listed, "comment": comment and str(comment)}
        fields = {name: value for name, value in given.items() if value}
        await self._call(Outgoing("POST", api_path("messages", _id(message_id), "feedback"), fields))

    async def _call(self, request: Outgoing) -> Any:
        return _accepted(await self._relay().call(self._visitor(), request)).data

    async def _start(self, content: str, output: Output | None, options: SendOptions) -> Run:
        for name in options.keys() - SendOptions.__optional_keys__:
            raise ConfigurationError(f"There is no option {quoted(name)}. Use {sorted(SendOptions.__optional_keys__)}.")
        if not is_text(content):
            raise ConfigurationError(f"A message is a string, not a {type(content).__name__}.")
        refuse_hook_loop()
        identity, visitor = self._identity, self._visitor()
        agent = (options.get("agent") or "").strip() or identity.agent or visitor.tenant.agent or ""
        given = {
            "conversation_id": options.get("conversation_id") and _id(options["conversation_id"]),
            "agent_id": visitor.tenant.agents.get(agent.casefold(), agent),
            "metadata": identity.metadata,
        }
        fields = {"content": str(content), **{name: value for name, value in given.items() if value}}
        with ExitStack() as open_files:
            uploads = open_attachments(options.get("files") or (), open_files)
            request = Outgoing("POST", api_path("messages"), fields, uploads or None)
            await self._on_message.apply(visitor, request)
            run_options = RunOptions(
                visitor,
                request,
                private=True,
                deputy=Deputy(options.get("approve"), options.get("answer")),
                output=output,
                scope={"app": self._app},
            )
            run = await self._turns().start(run_options)
        if isinstance(run, JsonReply):
            _accepted(run)
            raise EmptyReply(EMPTY_REPLY, Assembly().reply())
        return run


async def _events(run: Run, output: Output | None) -> AsyncGenerator[Event, None]:
    assembly = Assembly()
    async with aclosing(run.segment.follow()) as batches:
        async for batch in batches:
            for event in events_in(batch):
                for change in assembly.feed(event):
                    yield change
    reply = assembly.reply(output.value if output else None)
    if output and output.gave_up:
        raise InvalidOutput(f"The agent's result did not fit output_type in {MAX_TRIES} tries.", reply)
    _check_ending(run, reply)
    if output and not output.given:
        raise InvalidOutput("The agent ended without handing in a result. Ask for it in the message.", reply)
    yield Finished(reply)


def _check_ending(run: Run, reply: Reply[Any]) -> None:
    if run.outcome and run.outcome.failure:
        raise (CutReply if run.outcome.kind == "cut" else FailedReply)(str(run.outcome.failure), reply)
    if reply.status == ERROR:
        raise FailedReply("AGO reported an error in this answer. Check the agent's logs.", reply)
    if reply.status in (CANCELED, HANDED_OVER):
        return
    if not run.segment.frames or (reply.status == DONE and not (reply.parts or run.turn.server_pauses)):
        raise EmptyReply(EMPTY_REPLY, reply)
    if reply.status != DONE:
        raise CutReply(f"AGO closed the stream while the answer was {quoted(reply.status)}.", reply)


def _accepted(answer: JsonReply) -> JsonReply:
    if answer.ok:
        return answer
    error = Failed(answer.data if isinstance(answer.data, dict) else {})
    raise Refused(f"AGO answered with status {answer.status}: {quoted(error.message or '')}", error.code, answer.status)


def _id(given: object) -> str:
    if given is None or not str(given).strip():
        raise ConfigurationError("An id is missing. Take it from a Reply or a Conversation.")
    return str(given).strip()
