"""What `chat` and `press` share: a browser that calls the host's app with no server, and its visitor's replies."""

import asyncio
import inspect
from collections.abc import Callable, Coroutine, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

import httpx
from starlette.types import ASGIApp

from ..errors import Refused
from ..runtime.callbacks import MaybeAwaitable
from .asgi import StreamingTransport

if TYPE_CHECKING:
    from starlette.testclient import TestClient

T = TypeVar("T")
Approve: TypeAlias = bool | Callable[[str], MaybeAwaitable[bool]]
_GUEST = {"X-User-Anon-Id": "a-guest-in-a-test-0123456789"}


class Replies(NamedTuple):
    approve: Approve
    answers: Iterator[Any]

    async def approves(self, question: str) -> bool:
        decision = self.approve(question) if callable(self.approve) else self.approve
        return await decision if inspect.isawaitable(decision) else decision


def browser_like(client: "TestClient", prefix: str) -> httpx.AsyncClient:
    """With the app, the cookies and the headers of a `TestClient`."""
    usual = client.build_request("GET", prefix)
    transport = StreamingTransport(client.app, client.app_state)
    return httpx.AsyncClient(transport=transport, base_url=str(usual.url), headers={**_GUEST, **usual.headers})


def browser_on(
    app: ASGIApp, prefix: str, headers: Mapping[str, str] | None, cookies: Mapping[str, str] | None
) -> httpx.AsyncClient:
    browser = httpx.AsyncClient(transport=StreamingTransport(app), base_url=f"http://testserver{prefix}")
    browser.headers.update(_GUEST)
    browser.headers.update(headers or {})
    browser.cookies.update(dict(cookies or {}))
    return browser


def run_for(client: "TestClient", work: Callable[[], Coroutine[Any, Any, T]]) -> T:
    """Inside `with client:`, this runs on the client's event loop."""
    return client.portal.call(work) if client.portal else asyncio.run(work())


async def accepted(response: httpx.Response) -> httpx.Response:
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
