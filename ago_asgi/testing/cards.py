"""Read a card as a visitor sees it, and press its buttons as the widget would."""

import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import httpx
from starlette.types import ASGIApp

from ..cards import Button, Card, Link
from ..errors import ConfigurationError
from .answers import form_data_for
from .browser import Approve, Replies, accepted, browser_like, browser_on, run_for

if TYPE_CHECKING:
    from starlette.testclient import TestClient


@dataclass(frozen=True, kw_only=True)
class ShownCard(Card):
    """A card as it was drawn. One that `press` returns also says what came of the press.

    Attributes:
        outcome: `done`, `failed`, `in_doubt`, `rejected`, or `changed` if the card no longer had the button.
        message: The text of the function's `FunctionError`.
        questions: Each question that the press asked.
        download: The response that held the file, if the button gave one.
    """

    outcome: str | None = None
    message: str | None = None
    questions: list[str] = field(default_factory=list, hash=False)
    download: httpx.Response | None = None
    _reference: str = field(repr=False)
    _button_ids: dict[str, str] = field(repr=False, hash=False)
    # Its index among the cards of its reference, and their number.
    _place: tuple[int, int] = field(repr=False)


def shown_cards(reference: str, drawing: list[dict[str, Any]]) -> list[ShownCard]:
    return [
        ShownCard(
            **{key: card[key] for key in ("title", "text", "image", "badge", "data")},
            fields={each["label"]: each["value"] for each in card["fields"]},
            buttons=[_button(each) for each in card["buttons"]],
            _reference=reference,
            _button_ids={each["label"]: each["id"] for each in reversed(card["buttons"]) if "id" in each},
            _place=(index, len(drawing)),
        )
        for index, card in enumerate(drawing)
    ]


def press(
    client: "TestClient",
    card: ShownCard,
    label: str,
    *,
    approve: Approve = False,
    answers: Iterable[Any] = (),
    prefix: str = "/ago",
) -> ShownCard | None:
    """Press a button as whoever a `TestClient` is signed in as. Returns the fresh card, or None if it has gone.

    Args:
        client: As for `chat`.
        card: One of a `ChatResult`'s, or what an earlier `press` returned.
        label: The button's.
        approve: As for `chat`.
        answers: As for `chat`.
        prefix: Where `Ago` is mounted.

    Raises:
        Refused: The app refused the press or an answer, or could not draw the card.
    """
    return run_for(client, partial(_press, browser_like(client, prefix), card, label, Replies(approve, iter(answers))))


async def apress(
    app: ASGIApp,
    card: ShownCard,
    label: str,
    *,
    approve: Approve = False,
    answers: Iterable[Any] = (),
    prefix: str = "/ago",
    headers: Mapping[str, str] | None = None,
    cookies: Mapping[str, str] | None = None,
) -> ShownCard | None:
    """`press`, for async tests. It takes the app itself, and the `headers` or `cookies` that sign the visitor in."""
    return await _press(browser_on(app, prefix, headers, cookies), card, label, Replies(approve, iter(answers)))


async def _press(browser: httpx.AsyncClient, card: ShownCard, label: str, replies: Replies) -> ShownCard | None:
    if label not in card._button_ids:
        raise ConfigurationError(f"The card {card.title!r} has no button {label!r}. It has {list(card._button_ids)}.")
    answers: list[dict[str, Any]] = []
    questions: list[str] = []
    reference, key = {"reference": card._reference}, {"once": secrets.token_hex(8)}
    body = {**reference, "button": card._button_ids[label], "answers": answers}
    async with browser:
        while True:
            response = await accepted(await browser.post("cards/press", params=key, json=body))
            download = response if "content-disposition" in response.headers else None
            reply: dict[str, Any] = {"outcome": "done", "cards": None} if download else response.json()
            if reply["outcome"] != "question":
                break
            questions.append(reply["question"]["message"])
            answers.append(await _answer(reply["question"], replies))
        if reply["cards"] is None:
            reply |= (await accepted(await browser.post("cards/read", json=reference))).json()
    fresh = _successor(card, shown_cards(card._reference, reply["cards"]))
    return fresh and replace(
        fresh, outcome=reply["outcome"], message=reply.get("message"), questions=questions, download=download
    )


async def _answer(question: dict[str, Any], replies: Replies) -> dict[str, Any]:
    if question["type"] != "form":
        return {"digest": question["id"], "declined": not await replies.approves(question["message"])}
    value = next(replies.answers, None)
    given = {"declined": True} if value is None else {"formData": form_data_for(question, value)}
    return {"digest": question["id"], **given}


def _successor(card: ShownCard, drawing: list[ShownCard]) -> ShownCard | None:
    """Find the card again after a press: by its title, or by its index if the number of cards is the same."""
    index, count = card._place
    candidates = [each for each in drawing if each.title == card.title] or (drawing if len(drawing) == count else [])
    return min(candidates, key=lambda each: abs(each._place[0] - index), default=None)


def _button(drawn: dict[str, str]) -> Button | Link:
    return Link(drawn["label"], drawn["url"]) if "url" in drawn else Button(drawn["label"], drawn["function"])
