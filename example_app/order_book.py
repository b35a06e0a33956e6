"""The orders, kept in memory in place of a database. Every look-up takes the owner, so none can cross customers."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Literal

from .catalogue import PRODUCTS, Product
from .customers import CUSTOMERS, Address, Customer

Status = Literal["preparing", "shipped", "late", "delivered", "cancelled"]
Remedy = Literal["replacement", "refund"]


@dataclass(frozen=True)
class Claim:
    remedy: Remedy
    photo: bytes = field(repr=False)


@dataclass
class Order:
    id: int
    customer_id: int
    product: Product
    address: Address
    earliest: date
    due: date
    status: Status
    form_id: str | None = None
    claim: Claim | None = None

    def free_days(self) -> list[date]:
        """The carrier's next three weekdays for this parcel. There are none once it is no longer on its way."""
        if self.status not in ("preparing", "shipped"):
            return []
        first = max(self.earliest, date.today() + timedelta(1))
        week = (first + timedelta(days) for days in range(7))
        return [day for day in week if day.weekday() < 5][:3]


def _order(id: int, customer: Customer, product: Product, due_in_days: int, status: Status) -> Order:
    due = date.today() + timedelta(due_in_days)
    return Order(id, customer.id, product, customer.address, due, due, status)


def sample_orders() -> list[Order]:
    alice, bob = CUSTOMERS
    return [
        _order(1036, alice, PRODUCTS["dripper"], -24, "delivered"),
        _order(1037, bob, PRODUCTS["press"], -12, "delivered"),
        _order(1038, alice, PRODUCTS["grinder"], -4, "late"),
        _order(1039, alice, PRODUCTS["mug"], -2, "late"),
        _order(1040, alice, PRODUCTS["beans"], 1, "shipped"),
        _order(1041, bob, PRODUCTS["beans"], 3, "preparing"),
        _order(1042, alice, PRODUCTS["kettle"], 4, "preparing"),
    ]


ORDERS = sample_orders()


def orders_of(customer_id: object) -> list[Order]:
    """Newest first."""
    return [order for order in reversed(ORDERS) if order.customer_id == customer_id]


def find_order(customer_id: object, order_id: int) -> Order | None:
    return next((order for order in orders_of(customer_id) if order.id == order_id), None)


def place_order(customer: Customer, product: Product, form_id: str) -> None:
    """Place one order for each form, however often it is sent. In a database, this is a unique constraint."""
    if all(order.form_id != form_id for order in orders_of(customer.id)):
        order = _order(ORDERS[-1].id + 1, customer, product, 4, "preparing")
        order.form_id = form_id
        ORDERS.append(order)
