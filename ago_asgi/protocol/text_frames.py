"""Recognise, without parsing, a frame that differs from the one before it in nothing that we read.

Nearly every frame of an answer is one: only its text changes, and perhaps its `id:` line, a counter or a stamp.
So what was found true of the last frame is true of this one.
"""

import json
import re

from .frames import without_needless_escapes

_TEXT_KEY = re.compile(r'[{,] ?"content": ?"')
# The inside of a JSON string, which cannot hold a quote, a line end or a broken escape.
_TEXT = re.compile(r'(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+')
# A number from 1 up, as a key's value. No event tells two of those apart, except as an `id`.
_COUNTER = re.compile(r'":(?<!"id":) ?[1-9][0-9]{0,19}(?:\.[0-9]+)?(?=[,}])')
# A time or a UUID as a key's value, which cannot spell anything that is screened. These keys' values are read.
_STAMP = re.compile(r'":(?<!"id":)(?<!"message_id":)(?<!"status":)(?<!content":) ?"[0-9a-fA-FTZ:.+-]{1,64}"(?=[,}])')
# Each kind of value that may change, and what stands for any of them.
_BLANKS = ((_COUNTER, '":1'), (_STAMP, '":"1"'))
_decode_json = json.JSONDecoder().raw_decode


class TextFrame:
    """What surrounds the text in one frame."""

    __slots__ = ("_blanks", "_head", "_tail")

    def __init__(self, head: str, tail: str, blanks: list[tuple[re.Pattern[str], str]]) -> None:
        self._head = head
        self._tail = tail
        self._blanks = blanks

    @classmethod
    def like(cls, line: str) -> "TextFrame | None":
        """The surroundings of the text in `line`, which must be valid JSON."""
        # An escape could disguise one of the keys that are read.
        is_plain = without_needless_escapes(line) == line
        blanks = [(value, blank) for value, blank in _BLANKS if is_plain and value.search(line)]
        for value, blank in blanks:
            line = value.sub(blank, line)
        key = _TEXT_KEY.search(line)
        text = key and _TEXT.match(line, key.end())
        return cls(f"data: {line[: text.start()]}", line[text.end() :], blanks) if text else None

    def read(self, raw: str) -> tuple[str, str] | None:
        """The JSON of a frame as it came, and its text, if the frame is like this one."""
        if raw.startswith("id:"):
            raw = raw.partition("\n")[2]
        compared = raw
        for value, blank in self._blanks:
            compared = value.sub(blank, compared)
        start, end = len(self._head), len(compared) - len(self._tail)
        if not (start <= end and compared.startswith(self._head) and compared.endswith(self._tail)):
            return None
        text = compared[start:end]
        # Most text is written in JSON as it reads.
        if '"' in text or "\\" in text or not text.isprintable():
            if not _TEXT.fullmatch(text):
                return None
            text = _decode_json(f'"{text}"')[0]
        return raw.removeprefix("data: "), text
