"""How the stand-in calls the shop's functions, and what it suggests next. A real agent needs none of this file."""

from collections.abc import Iterator
from typing import Any

from ago_asgi.testing import FunctionCall, Prompt, Tool

Step = str | dict[str, Any] | Tool | FunctionCall

ASK_FOR_A_PHOTO = "I am sorry to hear that. Please attach a photo with the paper clip and send it. Any picture will do."


def look_up(prompt: Prompt, order_id: int | None) -> Iterator[Step]:
    if order_id is None:
        yield from _list(prompt, "You have {count} orders. Try a card's buttons.")
        return
    yield FunctionCall("host__show_order", {"order_id": order_id})
    match prompt.results[-1]:
        case {"result": order}:
            yield f"Order {order_id} is **{order['status']}**."
            yield {"follow_up_replies": _suggestions([order])}
        case failed:
            yield failed["error"]


def cancel(prompt: Prompt, order_id: int) -> Iterator[Step]:
    yield FunctionCall("host__cancel_order", {"order_id": order_id})
    match prompt.results[-1]:
        case {"result": {"item": item, "refund_euros": euros}}:
            yield f"Order {order_id} ({item}) is cancelled, and **€{euros}** is on its way back to your card."
        case _:
            yield _outcome(prompt, order_id)


def change(prompt: Prompt, function: str, order_id: int | None) -> Iterator[Step]:
    if order_id is None:
        yield from _list(prompt, "Which order is it? Use its card, or choose below.")
        return
    yield FunctionCall(f"host__{function}", {"order_id": order_id})
    yield _outcome(prompt, order_id)
    yield {"follow_up_replies": ["Where are my orders?"]}


def make_claim(prompt: Prompt, order_id: int | None) -> Iterator[Step]:
    has_attached = any(each["content"].startswith("I have your photo.") for each in prompt.messages)
    if order_id is None:
        thanks = "I have your photo. " if prompt.request.files else ""
        yield from _list(prompt, f"{thanks}Which order is damaged? A claim is for one that has been delivered.")
    elif prompt.request.files or has_attached:
        yield from change(prompt, "make_claim", order_id)
    else:
        yield ASK_FOR_A_PHOTO


def _list(prompt: Prompt, text: str) -> Iterator[Step]:
    yield FunctionCall("host__list_orders")
    if (orders := prompt.results[-1].get("result")) is None:
        yield "I could not look up your orders."
        return
    yield text.format(count=len(orders))
    yield {"follow_up_replies": _suggestions(orders)}


def _suggestions(orders: list[dict[str, Any]]) -> list[str]:
    """Each thing that can be done, for the newest order that allows it."""
    offers = {
        "Change the address of order": ("preparing",),
        "Choose a delivery day for order": ("preparing", "shipped"),
        "Make a claim for order": ("delivered",),
    }
    suggestions = []
    for words, statuses in offers.items():
        suggestions += [f"{words} {order['id']}" for order in orders if order["status"] in statuses][:1]
    return suggestions


def _outcome(prompt: Prompt, order_id: int) -> str:
    match prompt.results[-1]:
        case {"result": str(text)}:
            return text
        case {"error": reason}:
            return f"I could not do that. {reason}"
        case _:
            return f"I have left order {order_id} as it is."
