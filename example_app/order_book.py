"""The orders, kept in memory in place of a database. Every look-up takes the owner, so none can cross customers."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from .catalogue import PRODUCTS, Product

Status = Literal["preparing", "shipped", "late", "delivered", "cancelled"]


@dataclass
class Order:
    id: int
    customer_id: int
    product: Product
    due: date
    status: Status
    form_id: str | None = None


def sample_orders() -> list[Order]:
    def in_days(days: int) -> date:
        return date.today() + timedelta(days)

    return [
        Order(1036, 1, PRODUCTS["dripper"], in_days(-24), "delivered"),
        Order(1037, 2, PRODUCTS["press"], in_days(-12), "delivered"),
        Order(1038, 1, PRODUCTS["grinder"], in_days(-4), "late"),
        Order(1039, 1, PRODUCTS["mug"], in_days(-2), "late"),
        Order(1040, 1, PRODUCTS["beans"], in_days(1), "shipped"),
        Order(1041, 2, PRODUCTS["beans"], in_days(3), "preparing"),
        Order(1042, 1, PRODUCTS["kettle"], in_days(4), "preparing"),
    ]


ORDERS = sample_orders()


def orders_of(customer_id: object) -> list[Order]:
    """Newest first."""
    return [order for order in reversed(ORDERS) if order.customer_id == customer_id]


def find_order(customer_id: object, order_id: int) -> Order | None:
    return next((order for order in orders_of(customer_id) if order.id == order_id), None)


def place_order(customer_id: int, product: Product, form_id: str) -> None:
    """Place one order for each form, however often it is sent. In a database, this is a unique constraint."""
    if all(order.form_id != form_id for order in orders_of(customer_id)):
        due = date.today() + timedelta(4)
        ORDERS.append(Order(ORDERS[-1].id + 1, customer_id, product, due, "preparing", form_id))
