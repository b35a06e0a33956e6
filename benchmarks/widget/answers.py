"""The texts that are measured."""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from random import Random

LAST_WORD = "Finis"
_SENTENCE = "the parcel left our warehouse on Monday and should reach your address within three working days"
_WORDS = _SENTENCE.split()

# How each text starts, and what it then repeats.
HOSTILE = {
    "one paragraph": ("", "some **bold** words "),
    "one word": ("", "a"),
    "one list": ("", "- item\n"),
    "one table": ("|a|b|\n|-|-|\n", "|1|2|\n"),
    "one table row": ("|a|b|\n|-|-|\n", "|1"),
    "one code block": ("```\n", "let a = 1;\n"),
    "open emphasis": ("", "*a _b "),
    "unmatched closers": ("", "*a b_ "),
    "open brackets": ("", "["),
    "open link targets": ("", "[a]("),
    "open link titles": ("", '[a](b "'),
    "open code spans": ("", "\\`` "),
    "open autolinks": ("", "<a:"),
    "near addresses": ("", "a.b_c"),
    "nested markers": ("", "> - "),
    "spaces": ("a", " "),
    "near tables": ("", "a|b|c\n-|-\n"),
}


@dataclass(frozen=True)
class Answer:
    tokens: list[str]
    # The page must end up with at least `count` of these elements.
    selector: str
    count: int


def sentence() -> Answer:
    return Answer([*(f"{word} " for word in _WORDS), f"**{LAST_WORD}**"], "strong", 1)


def prose(length: int) -> Answer:
    """Paragraphs of 80 words, one in 20 of them bold."""
    random = Random(1)
    words = [random.choice(_WORDS) for _ in range(length - 1)]
    tokens = [
        (f"**{word}**" if number % 20 == 10 else word) + (".\n\n" if number % 80 == 0 else " ")
        for number, word in enumerate(words, 1)
    ]
    return Answer([*tokens, LAST_WORD], "strong", length // 20)


def table(length: int) -> Answer:
    """One table of four columns, at ten tokens a row."""
    random = Random(1)

    def row(number: int) -> Iterator[str]:
        yield from ("|", f" {number}", " |", f" {random.choice(_WORDS)}", f" {random.choice(_WORDS)}", " |")
        yield from (f" {random.choice(_WORDS)}", " |", f" {random.randrange(1000)}", " |\n")

    rows = length // 10
    body = list(itertools.chain.from_iterable(map(row, range(1, rows))))
    body[-2] = f" {LAST_WORD}"
    header = ["| Order", " |", " Item", " |", " State", " |", " Total", " |\n", "|---|---", "|---|---|\n"]
    return Answer(header + body, "tr", rows)


async def paced(tokens: list[str], rate: float) -> AsyncIterator[str]:
    start = time.monotonic()
    for number, token in enumerate(tokens):
        await asyncio.sleep(start + number / rate - time.monotonic())
        yield token
