"""The sample customers, in place of a user table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Customer:
    id: int
    name: str
    email: str
    city: str


CUSTOMERS = [
    Customer(1, "Alice Martin", "alice@example.com", "Lyon"),
    Customer(2, "Bob Okafor", "bob@example.com", "Ghent"),
]


def find_customer(customer_id: object) -> Customer | None:
    return next((customer for customer in CUSTOMERS if customer.id == customer_id), None)
