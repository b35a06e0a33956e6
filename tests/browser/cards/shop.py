"""A shop whose orders are cards, with every kind of button."""

import threading
from typing import Annotated

from pydantic import BaseModel, SecretStr, field_validator
from starlette.responses import Response

from ago_asgi import Ask, Button, Card, FunctionError, Link
from ago_asgi.testing import FunctionCall


class Address(BaseModel):
    street: str
    postcode: str
    door_code: SecretStr | None = None

    @field_validator("postcode")
    @classmethod
    def is_served(cls, postcode):
        if not postcode.startswith("LS"):
            raise ValueError("We only deliver in Leeds.")
        return postcode


class Shop:
    """`prepare` may be given several workers, which then share these orders."""

    def __init__(self):
        self.statuses = {}
        self.refund = 100
        self.done = []
        self.drawn = []
        self.before_drawing = lambda: None
        self.may_finish = threading.Event()
        self.may_finish.set()
        self.has_begun = threading.Event()

    def prepare(self, ago):
        @ago.function(for_agent=False)
        def add_one(number: int):
            self.has_begun.set()
            self.may_finish.wait(30)
            if number == 13:
                raise FunctionError("<b>Sold out.</b>")
            self.done.append(("add", number))

        @ago.function(confirm=lambda number: f"Cancel order {number} for €{self.refund}?")
        def cancel(number: int):
            self.statuses[number] = "Cancelled"
            self.done.append(("cancel", number))

        @ago.function(for_agent=False, confirm="Move order {number}?")
        def move(number: int, address: Annotated[Address, Ask("Where should order {number} go?")]):
            self.done.append(("move", address.street, address.postcode))

        @ago.function(for_agent=False)
        def invoice(number: int) -> Response:
            headers = {"content-disposition": f"attachment; filename*=utf-8''re%C3%A7u%20{number}.json"}
            return Response('{"total": 12}', media_type="application/json", headers=headers)

        def order_card(number: int) -> Card:
            self.drawn.append(number)
            self.before_drawing()
            status = self.statuses.get(number, "Packed")
            changes = {"Add one": add_one, "Cancel": cancel, "Move": move} if status == "Packed" else {}
            buttons = [Button(label, run, number=number) for label, run in {**changes, "Invoice": invoice}.items()]
            return Card(
                f"Order {number}",
                text="A **gooseneck kettle**, from our shop in Leeds.",
                image="/kettle.svg",
                badge=status,
                fields={"Due": "4 January", "Items": 1 + self.done.count(("add", number))},
                buttons=[*buttons, Link("Track", "/track")],
                data={"number": number},
            )

        def open_order_cards(numbers: list[int]) -> list[Card]:
            return [order_card(number) for number in numbers if number not in self.statuses]

        @ago.function(card=order_card)
        def find_order(number: int) -> str:
            return "Found."

        @ago.function(card=open_order_cards)
        def open_orders(numbers: list[int]) -> str:
            return "Found."


def order(number):
    return FunctionCall("host__find_order", {"number": number})


def orders(*numbers):
    return FunctionCall("host__open_orders", {"numbers": numbers})
