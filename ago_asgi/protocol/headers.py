"""Check what a host wants to send to AGO as a header. No error here quotes a value."""

import re
from collections.abc import Mapping

_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# These frame the request or say who the visitor is, so they have exactly one source each.
_RESERVED = frozenset(
    {
        "connection",
        "content-length",
        "content-type",
        "cookie",
        "host",
        "transfer-encoding",
        "x-user-anon-id",
        "x-user-email",
        "x-widget-id",
    }
)


def clean_text(label: str, value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{label} must be a string, not {type(value).__name__}.")
    text = value.strip()
    if _CONTROL.search(text):
        raise ValueError(f"{label} contains a control character. Remove it.")
    return text


def clean_header_value(label: str, value: object) -> str:
    text = clean_text(label, value)
    if not text.isascii():
        raise ValueError(f"{label} travels in an HTTP header, so it must be ASCII.")
    return text


def clean_headers(headers: object) -> dict[str, str]:
    """Return the headers under lower-case names, so that a later one replaces an earlier one."""
    if not isinstance(headers, Mapping):
        raise ValueError('headers must be a mapping, such as {"Origin": "https://shop.example"}.')
    cleaned = {}
    for given_name, value in headers.items():
        name = clean_text("A name in headers", given_name).lower()
        if not _NAME.fullmatch(name):
            raise ValueError("A name in headers is not a valid HTTP header name.")
        if name.replace("_", "-") in _RESERVED:
            raise ValueError(f"headers may not set {name}. Remove it; a visitor's own values belong in Identity.")
        cleaned[name] = clean_header_value(f"The value of {name} in headers", value)
    return cleaned
