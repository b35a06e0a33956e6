"""Call one route as the visitor, and read its response as the outcome of a function."""

import json
import re
from collections.abc import Awaitable, Callable
from http.client import responses as reason_phrases
from typing import TYPE_CHECKING, Any, TypeVar

from starlette.applications import Starlette
from starlette.responses import StreamingResponse

from ...errors import logger
from ..call import Call, FunctionError, InDoubt
from ..results import NO_RESULT, as_result, in_place_of_file, truncated
from .request import UnfinishedResponse, VisitorRequest

if TYPE_CHECKING:
    # It needs FastAPI, which is an extra.
    from .arguments import RouteArguments

T = TypeVar("T")
_JSON_TYPE = re.compile(r"application/([\w.-]+\+)?json\s*(;|$)", re.IGNORECASE)
_MAX_REFUSAL_BYTES = 100_000


class RouteHandler:
    """What `use` gets is the route's 2xx response, with its body still to be read: as a result, or as a download."""

    def __init__(self, app: Starlette, endpoint: Callable[..., Any], arguments: "RouteArguments", name: str) -> None:
        self.function = endpoint
        self.docstring = arguments.description
        self._app = app
        self._arguments = arguments
        self._name = name

    async def run(self, values: dict[str, Any], call: Call, use: Callable[[Any], Awaitable[T]]) -> T:
        visitor = self._visitor_request(call)
        request = self._arguments.request_for(values)
        if visitor.is_for_the_chat(request.path):
            raise FunctionError("This address belongs to the chat, so nothing was done.")
        scope = visitor.scope_for(request)
        # Once more with the real headers, since an app may route by host.
        self._arguments.require_own_route(dict(scope), values)
        try:
            async with visitor.send(self._app, scope, request.body) as response:
                if 200 <= response.status_code < 300:
                    return await use(response)
                if 400 <= response.status_code < 500:
                    raise await self._refusal(response, visitor)
                raise self._failure(f"answered {_status_of(response)}")
        except UnfinishedResponse:
            raise self._failure("did not finish its response") from None

    async def result_of(self, returned: StreamingResponse, max_bytes: int) -> Any:
        start, size = await _read(returned, max_bytes)
        if not (size and _JSON_TYPE.match(returned.headers.get("content-type", ""))):
            if "content-disposition" in returned.headers:
                return in_place_of_file(self._name)
            return {"note": f"The call succeeded. The site answered {_status_of(returned)}, with no data."}
        if size > max_bytes:
            return truncated(start, size, max_bytes)
        try:
            return as_result(self._name, max_bytes, json.loads(start))
        except (ValueError, RecursionError):
            logger.error("The route %s succeeded, but its body is not the JSON that it declares.", self._name)
            return dict(NO_RESULT)

    def _visitor_request(self, call: Call) -> VisitorRequest:
        visitor = VisitorRequest.kept_in(call._scope)
        if visitor is None:
            raise FunctionError(f"{self._name} is a route, which needs a request, and the Python client has none.")
        if not visitor.came_through(self._app):
            raise RuntimeError(
                "include_routes must be given the outermost app, the one that Ago is mounted in or wraps. "
                "A request to any other would skip the middleware around it."
            )
        return visitor

    async def _refusal(self, response: StreamingResponse, visitor: VisitorRequest) -> FunctionError:
        if response.status_code == 403 and not visitor.has_csrf_token:
            logger.warning(
                "The route %s answered 403, and the visitor's request had no CSRF token. "
                "If the site needs one, send it from the page with getHeaders.",
                self._name,
            )
        body, _ = await _read(response, _MAX_REFUSAL_BYTES)
        try:
            detail = json.loads(body)["detail"]
        except (ValueError, LookupError, TypeError, RecursionError):
            return FunctionError(f"The site answered {_status_of(response)}.")
        text = detail if isinstance(detail, str) else json.dumps(detail, ensure_ascii=False)
        return FunctionError(f"The site answered {_status_of(response)}: {text}")

    def _failure(self, what: str) -> FunctionError:
        logger.error("The route %s %s, so its call failed.", self._name, what)
        if self._arguments.method == "GET":
            return FunctionError(f"The call failed: the site {what}.")
        return InDoubt(f"The site {what}. The call may have taken effect, so do not repeat it.")


async def _read(response: StreamingResponse, max_bytes: int) -> tuple[bytes, int]:
    """The start of a body, and the size of all of it."""
    start, size = bytearray(), 0
    async for chunk in response.body_iterator:
        start += chunk[: max_bytes - len(start)]  # type: ignore[arg-type]
        size += len(chunk)
    return bytes(start), size


def _status_of(response: StreamingResponse) -> str:
    return f"{response.status_code} {reason_phrases.get(response.status_code, '')}".strip()
