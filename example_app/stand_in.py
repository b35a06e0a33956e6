"""What the stand-in says when there is no tenant. It matches keywords; a real agent needs none of this file."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterator, Sequence
from typing import Any

from ago_asgi.testing import FunctionCall, Prompt, Tool

from .help_pages import ARTICLES

Step = str | dict[str, Any] | Tool | FunctionCall

SECONDS_PER_WORD = 0.035
SIGNATURE = "\n\n*Scripted by a stand-in, not AGO.*"
SHOW_LATE = "Open my orders and show only the late ones"


async def respond(prompt: Prompt) -> AsyncIterator[Step]:
    """Play the answer word by word, as a model would write it."""
    for step in answer(prompt):
        if isinstance(step, str):
            for word in re.findall(r"\s*\S+\s*", step):
                await asyncio.sleep(SECONDS_PER_WORD)
                yield word
        else:
            yield step


def answer(prompt: Prompt) -> Iterator[Step]:
    yield from _choose(prompt)
    yield SIGNATURE


def _choose(prompt: Prompt) -> Iterator[Step]:
    text = " ".join(prompt.content.lower().split())
    if re.search(r"\b(open|go to|show|filter)\b.*\b(orders|ones)\b", text) and "navigateToPage" in prompt.functions:
        return _show_orders(prompt, text)
    return _search_help(text)


def _search_help(text: str) -> Iterator[Step]:
    def score(slug: str) -> int:
        return sum(bool(re.search(rf"\b{keyword}", text)) for keyword in ARTICLES[slug].keywords)

    slug = max(ARTICLES, key=score)
    if not score(slug):
        yield "I only know this shop's help pages and your orders. Try one of these questions."
        yield {"follow_up_replies": [ARTICLES["delivery"].question, ARTICLES["brewing"].question, SHOW_LATE]}
        return
    article = ARTICLES[slug]
    yield Tool("status_message", tool_name="search_help", message="Searched the help pages")
    yield "\n\n".join(article.paragraphs)
    if article.table:
        yield _table(*article.table)
    page = {"id": slug, "title": article.title, "use_external_link": True, "external_link_url": f"/help/{slug}"}
    yield {"knowledge_sources": [{"position": 1, "knowledge_document": page}]}
    yield {"follow_up_replies": [ARTICLES[related].question for related in article.related]}


def _show_orders(prompt: Prompt, text: str) -> Iterator[Step]:
    # `prompt.functions` is renewed after each call, so it always lists what the open page offers.
    if "setPageState" not in prompt.functions:
        yield FunctionCall("navigateToPage", {"page": "orders"})
    if "setPageState" not in prompt.functions:
        yield "Please [sign in](/sign-in?next=/orders) to see your orders."
        return
    statuses = prompt.functions["setPageState"]["parameters"]["properties"]["status"]["enum"]
    status = next((status for status in statuses if re.search(rf"\b{status}\b", text)), "all")
    yield FunctionCall("setPageState", {"status": status})
    yield "Here are all your orders." if status == "all" else f"The page now shows only your **{status}** orders."
    yield {"follow_up_replies": [ARTICLES["late-parcels"].question, "Where are my orders?"]}


def _table(heading: Sequence[str], *rows: Sequence[str]) -> str:
    return "\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in [heading, ["---"] * len(heading), *rows])
