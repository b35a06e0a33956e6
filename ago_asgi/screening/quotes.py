"""Tell whether an error repeats what we added to a request: server functions, or server context."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from ..protocol.frames import to_line
from ..protocol.names import CONTEXT_PREFIX, FUNCTION_PREFIX

# The entries of server context that went with a request, or None if nobody knows which.
Context: TypeAlias = Mapping[str, Any] | None

# A context key never starts with a space, as what follows "server:" in a sentence does.
_CONTEXT_KEY = re.compile(rf"{CONTEXT_PREFIX}\S")
# Thai, Japanese and Chinese put no space between words, so each of their characters counts as one.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")
# An error may quote the context as JSON or as Python prints it.
_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|[nrt])")
# Nearly any two English sentences share one of these.
_COMMON_WORDS = {
    *("a", "an", "the", "this", "that", "it", "you", "your", "and", "or", "not", "no", "please"),
    *("is", "are", "was", "be", "has", "have", "at", "by", "for", "from", "in", "of", "on", "to", "with"),
}


def names_what_is_private(text: str) -> bool:
    """Whether text holds the name of a server function, or the key of an entry of server context."""
    return FUNCTION_PREFIX in text or _CONTEXT_KEY.search(text) is not None


def quotes_the_request(error: object, context: Context) -> bool:
    """Whether an error may repeat the functions or the context that we added to a request.

    One distinctive word in common with a value is enough, since an error may quote any part of it, in any notation.
    """
    if context is None or names_what_is_private(to_line(error)):
        return True
    distinctive = _distinctive_words(context)
    return bool(distinctive) and any(not distinctive.isdisjoint(_words_in(text)) for text in _values_in(error))


def values_of(context: Context) -> Iterator[str]:
    """What is secret in server context. Its keys are the host's own words, such as `file` or `plan`."""
    return _values_in([entry.get("data") for entry in (context or {}).values()])


def _distinctive_words(context: Mapping[str, Any]) -> set[str]:
    distinctive: set[str] = set()
    for text in values_of(context):
        words = _words_in(text)
        # A value that is only a common word, such as the grade "A" or the country "NO", still counts.
        distinctive |= (words - _COMMON_WORDS) or words
    return distinctive


def _words_in(text: str) -> set[str]:
    unescaped = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " ", text)
    return set(_WORD.findall(f"{text} {unescaped}".casefold()))


def _values_in(data: object) -> Iterator[str]:
    if isinstance(data, dict):
        data = list(data.values())
    if isinstance(data, list):
        for item in data:
            yield from _values_in(item)
    elif data is not None:
        yield str(data)
