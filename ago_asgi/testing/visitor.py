"""Drive one whole turn through a host's app as the widget would, questions included, with no server."""

from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import httpx
from httpx_sse import EventSource
from starlette.types import ASGIApp

from ..app import living_agos
from ..functions.call import CallRecord
from ..identity import Identity
from .answers import form_data_for
from .browser import Approve, Replies, accepted, browser_like, browser_on, run_for
from .cards import ShownCard, shown_cards
from .turn import report_mistakes, turns_with_mistakes

if TYPE_CHECKING:
    from starlette.testclient import TestClient

# A path, or a name and the content, and perhaps a media type.
Upload: TypeAlias = str | Path | tuple[str, bytes] | tuple[str, bytes, str]


@dataclass
class ChatResult:
    """What the visitor saw of one turn.

    Attributes:
        text: The answer's text.
        status: The answer's last status, such as `DONE`, `CANCELED` or `ERROR`.
        questions: Each question that the visitor was asked to approve or to answer.
        calls: What came of each call of a server function, as `on_call` hears of it.
        cards: The cards that were shown, for `press`.
        conversation_id: Pass it with the next message to go on in the same conversation.
        message_id: The answer's id.
        frames: Every frame of the stream.
    """

    text: str = ""
    status: str | None = None
    questions: list[str] = field(default_factory=list)
    conversation_id: str | None = None
    message_id: str | None = None
    frames: list[dict[str, Any]] = field(default_factory=list, repr=False)
    cards: list[ShownCard] = field(default_factory=list)
    calls: list[CallRecord] = field(default_factory=list)


def chat(
    client: "TestClient",
    content: str,
    *,
    files: Iterable[Upload] = (),
    approve: Approve = False,
    answers: Iterable[Any] = (),
    conversation_id: str | None = None,
    prefix: str = "/ago",
) -> ChatResult:
    """Send a message as whoever a `TestClient` is signed in as, and return when the turn and its hooks have ended.

    Args:
        client: Its app is called, with its cookies and headers. Inside `with client:`, on its event loop.
        content: The visitor's message.
        files: What they attach. Each is a path, `(name, content)` or `(name, content, media type)`.
        approve: The answer to every `confirm`, or a function from a question's text to the answer.
        answers: The value of each `Ask` parameter, in order. None declines, as does running out of them.
        conversation_id: The conversation to go on in. By default a new one starts.
        prefix: Where `Ago` is mounted.

    Raises:
        Refused: The app refused the message, a decision or an answer. It has the `status` and the `code`.
        AssertionError: A strict stand-in's script called a function that is not on offer.
    """
    visitor = browser_like(client, prefix)
    message = _message(content, files, conversation_id)
    return run_for(client, partial(_take_turn, visitor, message, Replies(approve, iter(answers))))


async def achat(
    app: ASGIApp,
    content: str,
    *,
    files: Iterable[Upload] = (),
    approve: Approve = False,
    answers: Iterable[Any] = (),
    conversation_id: str | None = None,
    prefix: str = "/ago",
    headers: Mapping[str, str] | None = None,
    cookies: Mapping[str, str] | None = None,
) -> ChatResult:
    """`chat`, for async tests. It takes the app itself, and the `headers` or `cookies` that sign the visitor in."""
    visitor = browser_on(app, prefix, headers, cookies)
    return await _take_turn(visitor, _message(content, files, conversation_id), Replies(approve, iter(answers)))


def _message(content: str, files: Iterable[Upload], conversation_id: str | None) -> dict[str, Any]:
    """The body of the request, as arguments for httpx."""
    fields = {"content": content, **({"conversation_id": conversation_id} if conversation_id else {})}
    if isinstance(files, str | Path | Mapping):
        raise TypeError('files takes a list, as in files=[path] or files=[("a.txt", b"Hello")].')
    parts = [
        ("files", file if isinstance(file, tuple) else (Path(file).name, Path(file).read_bytes())) for file in files
    ]
    return {"data": fields, "files": parts} if parts else {"json": fields}


async def _take_turn(visitor: httpx.AsyncClient, message: dict[str, Any], replies: Replies) -> ChatResult:
    with _recording_calls() as records:
        result = await _send(visitor, message, replies)
    result.calls = [record for record in records if record.message_id == result.message_id]
    if turn := turns_with_mistakes.get(result.message_id or ""):
        report_mistakes([turn])
    return result


@contextmanager
def _recording_calls() -> Iterator[list[CallRecord]]:
    """Listen to every `Ago`, since an app does not say which is its own."""
    records: list[CallRecord] = []

    async def note(identity: Identity, record: CallRecord) -> None:
        records.append(record)

    registries = [ago._registry for ago in living_agos()]
    # New lists, because another turn may be going through the old ones.
    for registry in registries:
        registry.on_call = [note, *registry.on_call]
    try:
        yield records
    finally:
        for registry in registries:
            registry.on_call = [hook for hook in registry.on_call if hook is not note]


async def _send(visitor: httpx.AsyncClient, message: dict[str, Any], replies: Replies) -> ChatResult:
    result = ChatResult()
    async with visitor:
        session = await accepted(await visitor.get("session"))
        # With this header, a failure arrives as a frame and not as a broken connection.
        visitor.headers["X-Ago-Viewer"] = session.json()["viewer"]
        async with visitor.stream("POST", "api/sdk/v1/messages", **message) as response:
            events = EventSource(await accepted(response)).aiter_sse()
            try:
                async for event in events:
                    # After an `id:` line, httpx-sse yields an empty event for each heartbeat.
                    if event.data:
                        await _take_frame(visitor, result, event.json(), replies)
            except Exception:
                await _stop(visitor, result, events)
                raise
    return result


async def _take_frame(visitor: httpx.AsyncClient, result: ChatResult, frame: dict[str, Any], replies: Replies) -> None:
    _note(result, frame)
    if frame.get("status") != "waiting_input":
        return
    if frame.get("type") == "confirmation_input":
        result.questions.append(frame.get("message", ""))
        await _decide(visitor, frame["id"], granted=await replies.approves(result.questions[-1]))
    elif frame.get("type") == "form" and str(frame.get("id")).startswith("host-"):
        result.questions.append(frame["message"])
        await _fill_in(visitor, frame, next(replies.answers, None))


async def _stop(visitor: httpx.AsyncClient, result: ChatResult, events: AsyncIterator[object]) -> None:
    """End a turn that cannot go on, so that nothing of it is still running when the test looks at what happened."""
    if result.message_id and (await visitor.post(f"api/sdk/v1/messages/{result.message_id}/stop")).is_success:
        async for _ in events:
            pass


def _note(result: ChatResult, frame: dict[str, Any]) -> None:
    result.frames.append(frame)
    result.message_id = result.message_id or frame.get("message_id")
    result.conversation_id = frame.get("thread", {}).get("id", result.conversation_id)
    if frame.get("type") == "card" and "reference" in frame:
        result.cards += shown_cards(frame["reference"], frame.get("cards", []))
    if not frame.get("tool_call_data"):
        result.text = frame.get("full_content", result.text + (frame.get("content") or ""))
        result.status = frame.get("status", result.status)


async def _decide(visitor: httpx.AsyncClient, id: str, *, granted: bool) -> None:
    await accepted(await visitor.post(f"api/tool-calls/{id}/{'confirm' if granted else 'reject'}/"))


async def _fill_in(visitor: httpx.AsyncClient, frame: dict[str, Any], answer: object) -> None:
    if answer is None:
        await _decide(visitor, frame["id"], granted=False)
    else:
        body = {"formData": form_data_for(frame, answer)}
        await accepted(await visitor.post(f"api/sdk/v1/tool-calls/{frame['id']}/submit", json=body))
