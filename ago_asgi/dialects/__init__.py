"""The routes for AG-UI and the AI SDK. Each has its own request reader and event encoder, and shares the rest."""

from importlib.util import find_spec
from typing import Any

from starlette.types import ASGIApp

from ..errors import Failure
from ..gateway.caller import Caller, DialectRoute
from . import ai_sdk

_NO_EXTRA = 'AG-UI needs the ag-ui extra: pip install "ago-asgi[ag-ui]".'


def dialect_routes(ai_sdk_functions: list[dict[str, Any]]) -> list[DialectRoute]:
    async def run_ai_sdk(caller: Caller, ids: dict[str, str]) -> ASGIApp:
        return await ai_sdk.run(caller, ai_sdk_functions)

    return [
        # An address in a front end's settings often has a trailing slash.
        *(DialectRoute(method, path, _ag_ui) for method in ("GET", "POST") for path in ("/ag-ui", "/ag-ui/")),
        *(DialectRoute("POST", path, run_ai_sdk) for path in ("/ai-sdk", "/ai-sdk/")),
        DialectRoute("GET", "/ai-sdk//{chat_name}/stream", _resume_ai_sdk),
        # Last, since a chat's id may have slashes.
        DialectRoute("GET", "/ai-sdk/{chat_name}/stream", _resume_ai_sdk),
    ]


async def _resume_ai_sdk(caller: Caller, ids: dict[str, str]) -> ASGIApp:
    return await ai_sdk.resume(caller, ids["chat_name"])


async def _ag_ui(caller: Caller, ids: dict[str, str]) -> ASGIApp:
    if not find_spec("ag_ui"):
        raise Failure("not_found", _NO_EXTRA, cause=_NO_EXTRA)
    from . import ag_ui

    return ag_ui.capabilities(caller) if caller.request.method == "GET" else await ag_ui.run(caller)
