"""Drive one whole turn through a host's app as the widget would, questions included, with no server."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import httpx
from httpx_sse import EventSource
from starlette.types import ASGIApp

from ..errors import Refused
from ..runtime.callbacks import MaybeAwaitable
from .answers import form_data_for
from .asgi import StreamingTransport

if TYPE_CHECKING:
    from starlette.testclient import TestClient

Approve: TypeAlias = bool | Callable[[str], MaybeAwaitable[bool]]
_GUEST = {"X-User-Anon-Id": "a-guest-in-a-test-0123456789"}


class _Replies(NamedTuple):
    approve: Approve
    answers: Iterator[Any]


@dataclass
class ChatResult:
    """What the visitor saw of one turn.

    Attributes:
        text: The answer's text.
        status: The answer's last status, such as `DONE`, `CANCELED` or `ERROR`.
        questions: Each question that the visitor was asked to approve or to answer.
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


def chat(
    client: "TestClient",
    content: str,
    *,
    approve: Approve = False,
    answers: Iterable[Any] = (),
    conversation_id: str | None = None,
    prefix: str = "/ago",
) -> ChatResult:
    """Send a message as whoever a `TestClient` is signed in as, and return when the turn and its hooks have ended.

    Args:
        client: Its app is called, with its cookies and headers. Inside `with client:`, on its event loop.
        content: The visitor's message.
        approve: The answer to every `confirm`, or a function from a question's text to the answer.
        answers: The value of each `Ask` parameter, in order. None declines, as does running out of them.
        conversation_id: The conversation to go on in. By default a new one starts.
        prefix: Where `Ago` is mounted.

    Raises:
        Refused: The app refused the message, a decision or an answer. It has the `status` and the `code`.
    """
    usual = client.build_request("GET", prefix)
    transport = StreamingTransport(client.app, client.app_state)
    visitor = httpx.AsyncClient(transport=transport, base_url=str(usual.url), headers={**_GUEST, **usual.headers})
    turn = partial(_take_turn, visitor, content, _Replies(approve, iter(answers)), conversation_id)
    return client.portal.call(turn) if client.portal else asyncio.run(turn())


async def achat(
    app: ASGIApp,
    content: str,
    *,
    approve: Approve = False,
    answers: Iterable[Any] = (),
    conversation_id: str | None = None,
    prefix: str = "/ago",
    headers: Mapping[str, str] | None = None,
    cookies: Mapping[str, str] | None = None,
) -> ChatResult:
    """`chat`, for async tests. It takes the app itself, and the `headers` or `cookies` that sign the visitor in."""
    visitor = httpx.AsyncClient(transport=StreamingTransport(app), base_url=f"http://testserver{prefix}")
    visitor.headers.update(_GUEST)
    visitor.headers.update(headers or {})
    visitor.cookies.update(dict(cookies or {}))
    return await _take_turn(visitor, content, _Replies(approve, iter(answers)), conversation_id)


async def _take_turn(
    visitor: httpx.AsyncClient, content: str, replies: _Replies, conversation_id: str | None
) -> ChatResult:
    result = ChatResult()
    message = {"content": content, **({"conversation_id": conversation_id} if conversation_id else {})}
    async with visitor:
        session = await _accepted(await visitor.get("session"))
        # With this header, a failure arrives as a frame and not as a broken connection.
        visitor.headers["X-Ago-Viewer"] = session.json()["viewer"]
        async with visitor.stream("POST", "api/sdk/v1/messages", json=message) as response:
            events = EventSource(await _accepted(response)).aiter_sse()
            try:
                async for event in events:
                    # After an `id:` line, httpx-sse yields an empty event for each heartbeat.
                    if event.data:
                        await _take_frame(visitor, result, event.json(), replies)
            except Exception:
                await _stop(visitor, result, events)
                raise
    return result


async def _take_frame(visitor: httpx.AsyncClient, result: ChatResult, frame: dict[str, Any], replies: _Replies) -> None:
    _note(result, frame)
    if frame.get("status") != "waiting_input":
        return
    if frame.get("type") == "confirmation_input":
        result.questions.append(frame.get("message", ""))
        await _decide(visitor, frame["id"], result.questions[-1], replies.approve)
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
    if not frame.get("tool_call_data"):
        result.text = frame.get("full_content", result.text + (frame.get("content") or ""))
        result.status = frame.get("status", result.status)


async def _decide(visitor: httpx.AsyncClient, id: str, question: str, approve: Approve) -> None:
    decision = approve(question) if callable(approve) else approve
    granted = await decision if inspect.isawaitable(decision) else decision
    await _accepted(await visitor.post(f"api/tool-calls/{id}/{'confirm' if granted else 'reject'}/"))


async def _fill_in(visitor: httpx.AsyncClient, frame: dict[str, Any], answer: object) -> None:
    if answer is None:
        await _decide(visitor, frame["id"], frame["message"], approve=False)
    else:
        body = {"formData": form_data_for(frame, answer)}
        await _accepted(await visitor.post(f"api/sdk/v1/tool-calls/{frame['id']}/submit", json=body))


async def _accepted(response: httpx.Response) -> httpx.Response:
    if response.is_success:
        return response
    await response.aread()
    try:
        error = response.json()["error"]
        message, code = error["message"], error["code"]
        if "fields" in error:
            message += f" {error['fields']}"
    except (ValueError, LookupError, TypeError):
        message, code = f"{response.url.path} answered {response.status_code}, and not as Ago. Check prefix.", None
    raise Refused(message, code, response.status_code)
