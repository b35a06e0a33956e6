"""Read which of AGO's optional features a tenant has switched on."""

import asyncio

from ...config.visitors import Visitor
from ...errors import Failure
from ...protocol.frames import object_at, objects_at
from ...upstream.client import Outgoing, Upstream, api_path

# The features that stay unused until the page asks for them.
WIDGET_OPTIONS = {"home": "home=True", "dictation": "dictation=True", "nudges": "nudges=[...]"}


async def read_features(upstream: Upstream, visitor: Visitor, timeout: float) -> dict[str, bool]:
    """The features for this visitor's permission. Empty if the tenant does not say, as an older one will not."""
    try:
        async with asyncio.timeout(timeout):
            reply = await upstream.call(visitor, Outgoing("GET", api_path("config")))
    except (Failure, TimeoutError):
        return {}
    if not (reply.ok and isinstance(reply.data, dict)):
        return {}
    permission = next(iter(objects_at(reply.data, "permissions")), {})
    home = object_at(permission, "home_page") or {}

    def is_enabled(key: str) -> bool:
        return (object_at(reply.data, key) or {}).get("enabled") is True

    return {
        "tickets": bool(object_at(permission, "ticket_form")),
        "takeover": is_enabled("live_handoff"),
        "home": any(home.get(key) for key in ("title", "subtitle", "home_starters", "widget_starter")),
        "attachments": permission.get("file_attachments_enabled") is True,
        "dictation": permission.get("speech_to_text_enabled") is True,
        "nudges": is_enabled("proactive"),
    }
