"""AG-UI and the AI SDK, over the gateway's own turns. Each reads a request and encodes events; the rest is shared."""

from importlib.util import find_spec
from typing import Any

from starlette.types import ASGIApp

from ..errors import Failure
from ..gateway.caller import Caller
from ..gateway.handler import Dialect
from ..gateway.routes import Route
from . import ai_sdk

DIALECT_ROUTES = (
    Route("ag_ui", "GET", "/ag-ui"),
    Route("ag_ui", "POST", "/ag-ui"),
    Route("ai_sdk", "POST", "/ai-sdk"),
    # An address in a front end's settings often has one.
    Route("ag_ui", "GET", "/ag-ui/"),
    Route("ag_ui", "POST", "/ag-ui/"),
    Route("ai_sdk", "POST", "/ai-sdk/"),
    Route("ai_sdk_resume", "GET", "/ai-sdk//{chat_name}/stream"),
    # Last, since a chat's id may have slashes.
    Route("ai_sdk_resume", "GET", "/ai-sdk/{chat_name}/stream"),
)
_NO_EXTRA = 'AG-UI needs the ag-ui extra: pip install "ago-asgi[ag-ui]".'


def dialects(ai_sdk_functions: list[dict[str, Any]]) -> dict[str, Dialect]:
    return {
        "ag_ui": _ag_ui,
        "ai_sdk": lambda caller, route, ids: ai_sdk.run(caller, ai_sdk_functions),
        "ai_sdk_resume": lambda caller, route, ids: ai_sdk.resume(caller, ids["chat_name"]),
    }


async def _ag_ui(caller: Caller, route: Route, ids: dict[str, str]) -> ASGIApp:
    if not find_spec("ag_ui"):
        raise Failure("not_found", _NO_EXTRA, cause=_NO_EXTRA)
    from . import ag_ui

    return ag_ui.capabilities(caller) if route.method == "GET" else await ag_ui.run(caller)
