"""Decide whether a request may go on: where it comes from, who sent it, and what the host allows them."""

import re

from starlette.requests import Request

from ..callbacks import call_guard
from ..errors import Failure, quoted
from ..identity import Identity
from ..settings import Action, Settings
from ..visitors import Visitor, Visitors

_GUEST_ID = re.compile(r"[A-Za-z0-9_-]{16,128}")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def refuse_cross_site(request: Request, trusted_origins: frozenset[str]) -> None:
    """GET is checked too: its replies are private, and it can hold a stream open."""
    site = request.headers.get("sec-fetch-site")
    if site == "same-origin" or (site == "none" and request.method == "GET"):
        return
    origin = request.headers.get("origin")
    if origin is not None and origin.lower() in trusted_origins:
        return
    if site is None and (origin is None or _names_host(origin, request.headers.get("host", ""))):
        return
    cause = (
        f"Refused a request from {quoted(origin or site)}. If that is your own page, add its origin to "
        "trusted_origins, or have your proxy pass the Host header on."
    )
    raise Failure("cross_site", cause=cause)


def _names_host(origin: str, host: str) -> bool:
    scheme, _, authority = origin.lower().partition("://")
    port = _DEFAULT_PORTS.get(scheme)
    return port is not None and authority.removesuffix(port) == host.lower().removesuffix(port)


async def identify_visitor(request: Request, settings: Settings, visitors: Visitors) -> Visitor:
    identity = await call_guard("identify", settings.identify, request) if settings.identify else None
    if isinstance(identity, Identity) and identity.signed_in:
        visitor = visitors.known(identity)
    elif identity is not None:
        returned = "an Identity with no id" if isinstance(identity, Identity) else f"a {type(identity).__name__}"
        cause = f"identify returned {returned}. Return an Identity with an id, or None when nobody is signed in."
        raise Failure("identity_error", cause=cause)
    elif not settings.allow_anonymous:
        raise Failure("sign_in_required")
    elif _GUEST_ID.fullmatch(guest_id := request.headers.get("x-user-anon-id", "").strip()):
        visitor = visitors.guest(guest_id)
    else:
        raise Failure("visitor_id_required")
    if request.headers.get("x-ago-viewer", visitor.viewer) != visitor.viewer:
        raise Failure("viewer_changed")
    return visitor


async def authorize(request: Request, settings: Settings, visitor: Visitor, action: Action) -> None:
    if settings.authorize is None:
        return
    verdict: object = await call_guard("authorize", settings.authorize, request, visitor.identity, action)
    if not verdict:
        raise Failure("forbidden")
    # A redirect or an exception that was returned, not raised, is truthy too.
    if verdict is not True:
        raise Failure("identity_error", cause=f"authorize returned a {type(verdict).__name__}. Return True or False.")
