"""Recognise, without parsing it, a frame that differs from the one before only in its text.

Nearly every frame of an answer is one. The frame before it has been screened, so only its text needs checking.
"""

import json
import re
from typing import NamedTuple, Self

from .frames import without_needless_escapes

_TEXT_KEY = re.compile(r'[{,] ?"content": ?(?=")')
_decode_at = json.JSONDecoder().raw_decode


class TextTemplate(NamedTuple):
    """The JSON of a frame before and after its text, with the text's quotes."""

    head: str
    tail: str

    @classmethod
    def of(cls, line: str) -> Self | None:
        """The template of a frame that has text. `line` must be valid JSON."""
        key = _TEXT_KEY.search(line)
        # With a second `content`, nested or escaped, the one found here may not be the frame's text.
        if not key or without_needless_escapes(line).count("content") != 1:
            return None
        _, end = _decode_at(line, key.end())
        return cls(line[: key.end() + 1], line[end - 1 :])

    def text_in(self, data: str) -> str | None:
        """The text of a frame, if the frame fits this template."""
        head, tail = self
        start, end = len(head), len(data) - len(tail)
        if not (start <= end and data.startswith(head) and data.endswith(tail)):
            return None
        text = data[start:end]
        # Most text is written in JSON as it reads.
        if '"' not in text and "\\" not in text and text.isprintable():
            return text
        try:
            return str(json.loads(f'"{text}"'))
        except ValueError:
            return None
