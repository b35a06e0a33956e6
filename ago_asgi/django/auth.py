"""Find the signed-in user as Django's middleware would. A request to the chat never passes through that middleware."""

from collections.abc import Callable
from importlib import import_module
from io import BytesIO

from django.conf import settings
from django.contrib.auth import get_user
from django.core.exceptions import DisallowedHost
from django.core.handlers.asgi import ASGIRequest
from starlette.requests import Request

from ..errors import ConfigurationError, Failure, quoted
from ..identity import Identity, TokenSource
from ..runtime.callbacks import require_parameters
from .callbacks import run_callbacks_as_views


def from_auth(jwt: TokenSource | None = None, *, verified_email: bool = False) -> Callable[[Request], Identity | None]:
    """Identify visitors by `django.contrib.auth`'s session, for `Ago(identify=...)`.

    The identity has the user's primary key as `id`, and the user itself as `data`.
    A request whose host is not in `ALLOWED_HOSTS` is refused.

    Args:
        jwt: A function from the `Identity` to a token, if the tenant expects one.
        verified_email: Whether the site verifies its users' addresses. Only then does the identity have the email,
            because AGO takes it as fact.
    """
    if jwt is not None:
        require_parameters("from_auth's jwt", jwt, "identity")
    if not isinstance(verified_email, bool):
        raise ConfigurationError("from_auth's verified_email must be True or False.")
    run_callbacks_as_views()

    def identify(request: Request) -> Identity | None:
        django_request = ASGIRequest(request.scope, BytesIO())
        _check_host(django_request)
        _load_session(django_request)
        user = get_user(django_request)
        if not user.is_authenticated:
            return None
        email = getattr(user, user.get_email_field_name(), None) if verified_email else None
        return Identity(user.pk, email, jwt, data=user)

    return identify


def _check_host(request: ASGIRequest) -> None:
    try:
        request.get_host()
    except DisallowedHost:
        host = quoted(request.headers.get("host", ""))
        cause = f"Refused a request for the host {host}. If that is your site, add it to ALLOWED_HOSTS."
        raise Failure("forbidden", cause=cause) from None


def _load_session(request: ASGIRequest) -> None:
    store = import_module(settings.SESSION_ENGINE).SessionStore
    session = store(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    # After a change of SECRET_KEY, Django moves the session to a new key. We set no cookie, so that would sign the
    # user out. The site's next page makes the move instead.
    session.cycle_key = lambda: None
    request.session = session
