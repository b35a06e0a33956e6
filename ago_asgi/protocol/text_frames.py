"""Recognise, without parsing, a frame that differs from the one before it in its text alone.

Nearly every frame of an answer is one. All that we read from a frame lies outside its text, so what was
found true of the last frame is true of this one.
"""

import re

_TEXT_KEY = re.compile(r'[{,] ?"content": ?"')
# The inside of a JSON string, which cannot hold a quote, a line end or a broken escape.
_match_text = re.compile(r'(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+').match


class TextFrame:
    """What surrounds the text in one frame."""

    __slots__ = ("_head", "_tail")

    def __init__(self, head: str, tail: str) -> None:
        self._head = head
        self._tail = tail

    @classmethod
    def like(cls, line: str) -> "TextFrame | None":
        """`line` must be valid JSON."""
        key = _TEXT_KEY.search(line)
        text = key and _match_text(line, key.end())
        return cls(f"data: {line[: text.start()]}", line[text.end() :]) if text else None

    def line_in(self, raw: str) -> str | None:
        """The JSON of a frame as it came, if it differs from this one in its text and its `id:` line alone."""
        if raw.startswith("id:"):
            raw = raw.partition("\n")[2]
        text = raw.startswith(self._head) and _match_text(raw, len(self._head))
        return raw.removeprefix("data: ") if text and raw[text.end() :] == self._tail else None
