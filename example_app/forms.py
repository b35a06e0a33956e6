"""What each form that acts for a customer sends beside its own fields. `templates/form_fields.html` draws them."""

from dataclasses import dataclass
from typing import Annotated
from uuid import uuid4

from fastapi import Depends, Form, HTTPException

from .accounts import SignedIn
from .customers import Customer


@dataclass(frozen=True)
class Submission:
    """Who sent a form, and which copy of it. A double click sends the same `form_id` twice."""

    customer: Customer
    form_id: str


async def read_submission(
    customer: SignedIn,
    drawn_for: Annotated[int | None, Form()] = None,
    form_id: Annotated[str, Form(max_length=32)] = "",
) -> Submission:
    # All tabs share one cookie, so a page left open would otherwise act for whoever signed in since.
    if drawn_for not in (None, customer.id):
        raise HTTPException(409, "Nothing was sent, because someone else has signed in since that page was opened")
    return Submission(customer, form_id or uuid4().hex)


Submitted = Annotated[Submission, Depends(read_submission)]
