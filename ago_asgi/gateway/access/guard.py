"""Decide whether a request may go on: where it comes from, who sent it, and what the host allows them."""

import re

from starlette.requests import Request

from ...config.settings import Action, Settings
from ...config.tenant import Tenant
from ...config.visitors import Visitor, guest_identity
from ...errors import Failure, quoted
from ...identity import Identity
from ...runtime.callbacks import call_guard

_GUEST_ID = re.compile(r"[A-Za-z0-9_-]{16,128}")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def refuse_cross_site(request: Request, trusted_origins: frozenset[str]) -> None:
    """Refuse a request from another site's page. Even a GET: its reply is private, and it can hold a stream open."""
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


async def identify_visitor(request: Request, settings: Settings) -> Visitor:
    """Ask the host who sent the request, and then which tenant serves them."""
    identity = await _signed_in_identity(request, settings)
    if identity is not None:
        visitor = settings.visitor(identity, await _tenant_of(request, settings, identity))
    elif settings.allow_anonymous:
        browser_id = guest_id(request)
        tenant = await _tenant_of(request, settings, guest_identity(settings.secret, browser_id))
        visitor = settings.guest(browser_id, tenant)
    else:
        raise Failure("sign_in_required")
    if request.headers.get("x-ago-viewer", visitor.viewer) != visitor.viewer:
        raise Failure("viewer_changed")
    return visitor


async def _signed_in_identity(request: Request, settings: Settings) -> Identity | None:
    if settings.identify is None:
        return None
    identity = await call_guard("identify", settings.identify, request, within=settings.timeouts.function)
    if identity is None or (isinstance(identity, Identity) and identity.signed_in):
        return identity
    returned = "an Identity with no id" if isinstance(identity, Identity) else f"a {type(identity).__name__}"
    cause = f"identify returned {returned}. Return an Identity with an id, or None when nobody is signed in."
    raise Failure("identity_error", cause=cause)


def guest_id(request: Request) -> str:
    """The id that the browser has made up for itself."""
    given = request.headers.get("x-user-anon-id", "").strip()
    if not _GUEST_ID.fullmatch(given):
        raise Failure("visitor_id_required")
    return given


async def _tenant_of(request: Request, settings: Settings, identity: Identity) -> Tenant:
    chosen = None
    if settings.tenant:
        chosen = await call_guard("tenant", settings.tenant, request, identity, within=settings.timeouts.function)
    tenant: object = settings.own_tenant if chosen is None else chosen
    if tenant is None:
        raise Failure("forbidden")
    if not isinstance(tenant, Tenant):
        raise Failure("identity_error", cause=f"tenant returned a {type(tenant).__name__}. Return a Tenant or None.")
    return tenant


async def authorize(request: Request, settings: Settings, visitor: Visitor, action: Action) -> None:
    if settings.authorize is None:
        return
    verdict: object = await call_guard(
        "authorize", settings.authorize, request, visitor.identity, action, within=settings.timeouts.function
    )
    if not verdict:
        raise Failure("forbidden")
    # A redirect or an exception that was returned, not raised, is truthy too.
    if verdict is not True:
        raise Failure("identity_error", cause=f"authorize returned a {type(verdict).__name__}. Return True or False.")
