"""The sample customers, in place of a user table."""

import re
from dataclasses import dataclass

from pydantic import BaseModel, Field, field_validator


class Address(BaseModel, frozen=True, str_strip_whitespace=True):
    """The chat draws its form from this model, and shows a validator's reason at the field."""

    street: str = Field(title="Street and number", min_length=1, max_length=80)
    postcode: str
    city: str = Field(min_length=1, max_length=40)

    @field_validator("postcode")
    @classmethod
    def check_postcode(cls, typed: str) -> str:
        postcode = "".join(typed.split())
        if not re.fullmatch(r"[0-9]{4,5}", postcode):
            raise ValueError("A postcode has four or five digits.")
        return postcode

    def __str__(self) -> str:
        return f"{self.street}, {self.postcode} {self.city}"


@dataclass(frozen=True)
class Customer:
    id: int
    name: str
    email: str
    address: Address


CUSTOMERS = [
    Customer(
        1, "Alice Martin", "alice@example.com", Address(street="12 rue des Tasses", postcode="69002", city="Lyon")
    ),
    Customer(2, "Bob Okafor", "bob@example.com", Address(street="Bonenstraat 7", postcode="9000", city="Ghent")),
]


def find_customer(customer_id: object) -> Customer | None:
    return next((customer for customer in CUSTOMERS if customer.id == customer_id), None)
