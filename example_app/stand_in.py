"""What the stand-in says when there is no tenant. It matches keywords; a real agent needs none of this file."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterator, Sequence

from ago_asgi.testing import FunctionCall, Prompt, Tool

from .help_pages import ARTICLES
from .stand_in_orders import Step, cancel, change, look_up, make_claim

SECONDS_PER_WORD = 0.035
SIGNATURE = "\n\n*Scripted by a stand-in, not AGO.*"
SIGN_IN = "Please [sign in](/sign-in?next=/orders) first, so that I know whose account to look at."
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
    text = _tidy(prompt.content)
    if "host__submit_result" in prompt.functions:
        return _triage(text.partition("message:")[2])
    if re.fullmatch(r"(ok\W*)?(done|(i am |i.m )?signed in)\W*", text):
        text = _last_request_as_guest(prompt) or text
    if re.search(r"\b(ticket|complain)", text):
        return _offer_ticket(text)
    if asks_for_a_person(text):
        return iter(["Of course. I am asking the workshop for someone."])
    if action := _action_on_an_order(prompt, text):
        return action if "host__list_orders" in prompt.functions else iter([SIGN_IN])
    if re.search(r"\b(open|go to|show|filter)\b.*\b(orders|ones)\b", text) and "navigateToPage" in prompt.functions:
        return _show_orders(prompt, text)
    names_an_order = re.search(r"\bmy (\w+ )?orders?\b|\binvoice", text) or _order_number(text)
    if names_an_order and _best_article(text) not in ("returns", "warranty"):
        return look_up(prompt, _order_number(text)) if "host__list_orders" in prompt.functions else iter([SIGN_IN])
    if re.search(r"\bwho am i\b|\bmy (account|name)\b", text):
        return _describe_account(prompt)
    return _search_help(text)


def _action_on_an_order(prompt: Prompt, text: str) -> Iterator[Step] | None:
    order_id = _order_number(text)
    if prompt.request.files or re.search(r"\bclaim|\b(arrived|came|is|was) (damaged|broken|cracked)", text):
        # A photo often comes alone, after the message that named its order.
        earlier = (
            _order_number(_tidy(each["content"])) for each in reversed(prompt.messages) if each["role"] == "user"
        )
        named = next(filter(None, earlier), None) if prompt.request.files else order_id
        return make_claim(prompt, named)
    if "cancel" in text and order_id:
        return cancel(prompt, order_id)
    if re.search(r"\b(change|new|wrong|another)\b.*\baddress|\bi( have|.ve)? moved\b", text):
        return change(prompt, "change_address", order_id)
    if re.search(r"\b(choose|pick|change|another)\b.*\b(day|date)\b|\breschedul", text):
        return change(prompt, "choose_delivery_day", order_id)
    return None


def _tidy(text: str) -> str:
    return " ".join(text.lower().split())


def _last_request_as_guest(prompt: Prompt) -> str | None:
    earlier = prompt.context.get("server:earlier_conversation", {}).get("data", [])
    return next((_tidy(message["text"]) for message in reversed(earlier) if message["role"] == "user"), None)


def asks_for_a_person(text: str) -> bool:
    return bool(re.search(r"\b(talk|speak|chat)\b.*\b(person|human|someone|staff)\b", text, re.IGNORECASE))


def _best_article(text: str) -> str | None:
    def score(slug: str) -> int:
        return sum(bool(re.search(rf"\b{keyword}", text)) for keyword in ARTICLES[slug].keywords)

    return max(filter(score, ARTICLES), key=score, default=None)


def _search_help(text: str) -> Iterator[Step]:
    slug = _best_article(text)
    if slug is None:
        yield "I only know this shop's help pages and your orders. Try one of these questions."
        yield {"follow_up_replies": ["Where are my orders?", ARTICLES["delivery"].question, SHOW_LATE]}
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
        yield SIGN_IN
        return
    statuses = prompt.functions["setPageState"]["parameters"]["properties"]["status"]["enum"]
    status = next((status for status in statuses if re.search(rf"\b{status}\b", text)), "all")
    yield FunctionCall("setPageState", {"status": status})
    yield "Here are all your orders." if status == "all" else f"The page now shows only your **{status}** orders."
    yield {"follow_up_replies": [ARTICLES["late-parcels"].question, "Where are my orders?"]}


def _describe_account(prompt: Prompt) -> Iterator[Step]:
    account = prompt.context["server:account"]["data"]
    yield f"You are {account['name']}, and we deliver to you in {account['city']}." if account["signed_in"] else SIGN_IN


def _offer_ticket(text: str) -> Iterator[Step]:
    yield "I am sorry to hear that. A ticket goes straight to the workshop."
    order_id = _order_number(text)
    prefill = {"subject": "A complaint", "custom_fields": {"order": str(order_id)} if order_id else {}}
    yield Tool.ticket(prefill, message="Tell us what happened")


def _triage(text: str) -> Iterator[Step]:
    teams = {"returns": "returns", "warranty": "repairs", "delivery": "delivery", "late-parcels": "delivery"}
    triage = {
        "team": teams.get(_best_article(text) or "", "general"),
        "order_id": _order_number(text),
        "urgent": bool(re.search(r"\b(urgent|today|tomorrow|asap)", text)),
    }
    yield FunctionCall("host__submit_result", triage)


def _order_number(text: str) -> int | None:
    found = re.search(r"(?:\border|\bcancel|#)\D{0,10}(\d{1,9})\b", text)
    return int(found[1]) if found else None


def _table(heading: Sequence[str], *rows: Sequence[str]) -> str:
    return "\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in [heading, ["---"] * len(heading), *rows])
