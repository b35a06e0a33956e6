"""Parse JSON from a browser, within limits.

A short text can hold a great many values, and each costs memory and time once it is built. So they are counted first.
"""

import json
import math
from array import array
from itertools import accumulate
from typing import Any

from ...errors import Failure
from ..bad_input import invalid

MAX_DEPTH = 64
# An opening bracket becomes 1 and a closing one -1, so that a running sum is the depth.
_BRACKETS_AS_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[{]}"))
# A value and its key are two strings at most.
_QUOTES_PER_VALUE = 4
_BLOCK_BYTES = 64 * 1024


def parse_json(text: str | bytes, label: str, max_values: float) -> Any:
    """Check and parse in one step. `label` names the text in an error, as in "The body"."""
    raw = text.encode(errors="surrogatepass") if isinstance(text, str) else text
    count_values(raw, label, max_values)
    return decode(raw, label)


def count_values(raw: bytes, label: str, max_values: float) -> int:
    """Count the values inside a JSON text without building them. Refuse too many, or too deep a nesting."""
    outline = _without_strings(raw, label, max_values)
    containers = outline.count(b"[") + outline.count(b"{")
    if containers > MAX_DEPTH and _depth(outline, max_values) > MAX_DEPTH:
        raise invalid(f"{label} is nested more than {MAX_DEPTH} levels deep.")
    # Each value follows a comma, or is the first in its list or object.
    values = outline.count(b",") + containers - outline.count(b"[]") - outline.count(b"{}")
    if max(values, containers - 1) > max_values:
        raise _too_many(label, max_values)
    return values


def decode(raw: bytes, label: str) -> Any:
    """Parse a text that `count_values` has passed."""
    try:
        return _DECODER.decode(raw.decode("utf-8-sig", "surrogatepass"))
    except json.JSONDecodeError as error:
        raise invalid(f"{label} is not valid JSON: {error.msg} at character {error.pos}.") from None
    except UnicodeError:
        raise invalid(f"{label} is not valid UTF-8.") from None
    except ValueError:
        raise invalid(f"{label} holds a number that is out of range.") from None


def _without_strings(raw: bytes, label: str, max_values: float) -> bytes:
    """The text without white space, and with a 0 in place of each string."""
    unescaped = raw.replace(b"\\\\", b"").replace(b'\\"', b"") if b"\\" in raw else raw
    if unescaped.count(b'"') > _QUOTES_PER_VALUE * (max_values + 1):
        raise _too_many(label, max_values)
    outline = bytearray()
    in_string = False
    # A block at a time, since the pieces of a whole text would take several times its size.
    for start in range(0, len(unescaped), _BLOCK_BYTES):
        pieces = unescaped[start : start + _BLOCK_BYTES].split(b'"')
        outline += b"0".join(pieces[in_string::2]).translate(None, b" \t\r\n")
        in_string ^= len(pieces) % 2 == 0
        if in_string:
            outline += b"0"
    return bytes(outline)


def _depth(outline: bytes, max_values: float) -> int:
    steps = outline.translate(_BRACKETS_AS_STEPS, _NOT_BRACKETS)
    # A text with more brackets than this is refused for its count anyway.
    enough = int(min(len(steps), 2 * max_values + 2))
    return max(accumulate(array("b", steps[:enough])))


def _too_many(label: str, max_values: float) -> Failure:
    return Failure("too_large", f"{label} holds more than {max_values:,} values.")


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(text)
    return number


_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite)
