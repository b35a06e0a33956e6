"""Checks that several of the host's arguments share."""

import re
from collections.abc import Iterable

import httpx

from ..errors import ConfigurationError


def string_list(name: str, given: Iterable[str] | None) -> list[str]:
    """Return the argument called `name` as a list of trimmed, non-empty strings."""
    if given is None:
        return []
    entries = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [None]
    cleaned = [entry.strip() for entry in entries if isinstance(entry, str) and entry.strip()]
    if len(cleaned) < len(entries):
        raise ConfigurationError(f"{name} must be a list of non-empty strings.")
    return cleaned


def web_address(text: str) -> httpx.URL | None:
    """Parse an http or https address that has no password, query or fragment. Anything else gives None."""
    try:
        url = httpx.URL(text)
        # Parsed twice, because httpx drops a default port only under a lower-case scheme.
        url = httpx.URL(str(url))
        usable = url.scheme in ("http", "https") and url.host and 0 < (url.port or 1) < 65536
    except (httpx.InvalidURL, UnicodeError):
        return None
    return url if usable and not (url.userinfo or re.search(r"[\s?#]", text)) else None
