"""`{% ago_widget %}`: the widget's script tag, for the `Ago` that the setting `AGO_APP` names."""

import pkgutil
from functools import cache

from django.conf import settings
from django.core.handlers.wsgi import WSGIRequest
from django.template import Context, Library
from markupsafe import Markup

from ...app import Ago
from ...errors import ConfigurationError, logger, quoted

register = Library()
_FIX = 'Set it to the path of your Ago, as in AGO_APP = "mysite.chat.ago".'


@register.simple_tag(takes_context=True)
def ago_widget(context: Context, **options: object) -> Markup:
    if settings.DEBUG and isinstance(context.get("request"), WSGIRequest):
        _warn_about_wsgi()
    return _named_ago().widget(None, **options)


def _named_ago() -> Ago:
    name = getattr(settings, "AGO_APP", None)
    if not isinstance(name, str):
        raise ConfigurationError(f"The tag ago_widget needs the setting AGO_APP. {_FIX}")
    try:
        ago = pkgutil.resolve_name(name.strip())
    except (ImportError, AttributeError, ValueError) as error:
        raise ConfigurationError(f"AGO_APP is {quoted(name)}, which could not be imported. {_FIX}") from error
    if not isinstance(ago, Ago):
        raise ConfigurationError(f"AGO_APP names a {type(ago).__name__}. {_FIX}")
    return ago


@cache
def _warn_about_wsgi() -> None:
    logger.warning(
        "This page is served over WSGI, as by runserver, which cannot serve the chat. "
        "Unless another process serves it, start the site with: uvicorn mysite.asgi:application --reload"
    )
