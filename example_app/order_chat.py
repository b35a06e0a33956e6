"""Orders in the chat: their cards, and what the agent or a card's button may do with them.

The model reads a function's docstring and chooses its arguments, so the customer always comes from `call.identity`.
Guests are offered no function.
"""

from datetime import date
from typing import Annotated

from fastapi import UploadFile

from ago_asgi import Ask, Button, Call, Card, FunctionError, Question

from .chat import ago
from .customers import Address
from .order_book import Claim, Order, Remedy, Status, find_order, orders_of
from .orders import download_invoice

MOST_CARDS = 20
PHOTO_TYPES = ("image/jpeg", "image/png", "image/gif", "image/webp")


def own_order(order_id: int, call: Call, status: Status | None = None) -> Order:
    """The agent is told the text of a `FunctionError`, and so is a customer who has pressed a button."""
    order = find_order(call.identity.id, order_id)
    if order is None:
        raise FunctionError(f"There is no order {order_id} on this account.")
    if status not in (None, order.status):
        raise FunctionError(f"Order {order_id} is {order.status}, and this needs one that is {status}.")
    return order


def day_name(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b}"


# Cards. Each is drawn again whenever it is shown or pressed, so it offers only what can be done now.


def card_of(order: Order) -> Card:
    buttons = []
    if order.status == "preparing":
        buttons.append(Button("Cancel", cancel_order, order_id=order.id))
        buttons.append(Button("Change address", change_address, order_id=order.id))
    if order.free_days():
        buttons.append(Button("Choose day", choose_delivery_day, order_id=order.id))
    if order.status != "cancelled":
        buttons.append(Button("Invoice", download_invoice, order_id=order.id))
    return Card(
        f"Order {order.id}",
        text=f"{order.product.name}, €{order.product.euros}",
        image=f"/static/products/{order.product.slug}.svg",
        badge=order.status.capitalize(),
        fields={
            "Due": None if order.status in ("delivered", "cancelled") else day_name(order.due),
            "To": order.address if order.status == "preparing" else None,
            "Claim": f"{order.claim.remedy.capitalize()} requested" if order.claim else None,
        },
        buttons=buttons,
    )


async def order_card(order_id: int, call: Call) -> Card | None:
    # No guard stands before a card function, so it too looks only among this customer's orders.
    order = find_order(call.identity.id, order_id)
    return card_of(order) if order else None


async def order_cards(call: Call) -> list[Card]:
    # The newest comes last, where the chat has scrolled to.
    return [card_of(order) for order in reversed(orders_of(call.identity.id)[:MOST_CARDS])]


def summary_of(order: Order) -> dict[str, object]:
    """What the agent learns. The address is on the card, which the agent never gets."""
    return {"id": order.id, "item": order.product.name, "due": order.due, "status": order.status}


@ago.function(card=order_cards)
async def list_orders(call: Call) -> list[dict[str, object]]:
    """List the customer's orders, newest first. They see each as a card with buttons, so do not repeat the list."""
    return [summary_of(order) for order in orders_of(call.identity.id)]


@ago.function(card=order_card)
async def show_order(order_id: int, call: Call) -> dict[str, object]:
    """Look up one of the customer's orders. They see it as a card with buttons."""
    return summary_of(own_order(order_id, call))


# A yes or no.


@ago.function(confirm="Cancel order {order_id}?")
async def cancel_order(order_id: int, call: Call) -> dict[str, object]:
    """Cancel one of the customer's orders. Only an order that is still being prepared can be cancelled."""
    await call.progress("Asking the workshop")
    order = own_order(order_id, call, "preparing")
    order.status = "cancelled"
    return {"item": order.product.name, "refund_euros": order.product.euros}


# A form. What the customer types goes straight to the function, and never to the model.


async def ask_for_address(order_id: int, call: Call) -> Question:
    return Question(f"Where should order {order_id} go?", initial=own_order(order_id, call, "preparing").address)


@ago.function(card=order_card)
async def change_address(order_id: int, address: Annotated[Address, Ask(ask_for_address)], call: Call) -> str:
    """Change where an order that is being prepared is sent. This shows a form, so do not ask for the address."""
    # It may have left the workshop while the form was open, so this checks again.
    own_order(order_id, call, "preparing").address = address
    return "The address is changed."


# A choice from the shop's own data.


async def ask_for_day(order_id: int, call: Call) -> Question:
    order = own_order(order_id, call)
    if not (days := order.free_days()):
        raise FunctionError(f"Order {order_id} is {order.status}, so it has no day to choose.")
    return Question(f"When should order {order_id} arrive?", choices={day: day_name(day) for day in days})


@ago.function(card=order_card)
async def choose_delivery_day(order_id: int, day: Annotated[date, Ask(ask_for_day)], call: Call) -> str:
    """Let the customer pick the day on which an order arrives. This shows the free days, so do not ask for one."""
    order = own_order(order_id, call)
    if day not in order.free_days():
        raise FunctionError("That day is no longer free.")
    order.due = day
    return f"Order {order_id} will arrive on {day_name(day)}."


# A file. `photo` is the last one that the customer attached, and a question gets its name.


def claimable_order(order_id: int, call: Call) -> Order:
    order = own_order(order_id, call, "delivered")
    if order.claim:
        raise FunctionError(f"Order {order_id} already has a claim.")
    return order


async def ask_for_remedy(order_id: int, photo: str, call: Call) -> Question:
    order = claimable_order(order_id, call)
    return Question(
        f"We will send {photo} to the workshop with your claim for order {order_id}. What would you like?",
        choices={"replacement": "A replacement", "refund": f"A refund of €{order.product.euros}"},
    )


@ago.function(card=order_card)
async def make_claim(
    order_id: int, photo: UploadFile, remedy: Annotated[Remedy, Ask(ask_for_remedy)], call: Call
) -> str:
    """Make a claim for a delivered order that is damaged. The customer must first attach a photo of the damage."""
    # The type is only what the browser said. Check the content too before you serve such a file to anyone.
    if photo.content_type not in PHOTO_TYPES:
        raise FunctionError("That file is not a photo. Please attach a JPEG, PNG, GIF or WebP.")
    content = await photo.read()
    claimable_order(order_id, call).claim = Claim(remedy, content)
    return f"The workshop has the photo, and the claim for a {remedy}."
