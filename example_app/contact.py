"""The contact form. Here Python calls the agent, which sorts each message and answers with a typed object."""

import asyncio
import logging
from dataclasses import dataclass, field
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from ago_asgi import AgoError, Identity

from .accounts import SignedIn
from .chat import ago, mint_token
from .customers import Customer
from .forms import Submitted
from .order_book import find_order
from .pages import render

router = APIRouter()
logger = logging.getLogger(__name__)

# Not the customer's identity: this stays out of their chat history, and the agent can reach none of their orders.
CONTACT_DESK = Identity(id="contact-desk", jwt=mint_token)
MAX_LENGTH = 2000
TRIAGE_SECONDS = 20


class Triage(BaseModel):
    """Where a customer's message should go."""

    team: Literal["delivery", "returns", "repairs", "general"]
    order_id: int | None = Field(description="The order that the message names, if any")
    urgent: bool = Field(description="Whether the customer needs an answer within a day")


@dataclass
class Enquiry:
    """A customer's message. Two are equal if one form sent the same text twice, as on a double click."""

    customer_id: int
    form_id: str
    text: str
    triage: Triage | None = field(default=None, compare=False)


INBOX: list[Enquiry] = []


async def sort_enquiry(enquiry: Enquiry) -> Triage | None:
    try:
        async with asyncio.timeout(TRIAGE_SECONDS):
            reply = await ago.client(CONTACT_DESK).send(f"Sort this message:\n\n{enquiry.text}", output_type=Triage)
    except (AgoError, TimeoutError) as error:
        logger.warning("A message stays unsorted: %r", error)
        return None
    triage = reply.output
    # The output has the right type, but a model wrote it from a customer's text: check it like any other input.
    if triage.order_id is not None and find_order(enquiry.customer_id, triage.order_id) is None:
        triage.order_id = None
    return triage


def find_problem(text: str) -> str | None:
    if not text:
        return "Please write a message first."
    if len(text) > MAX_LENGTH:
        return f"Your message has {len(text):,} characters. Please shorten it to {MAX_LENGTH:,}."
    return None


def render_form(request: Request, customer: Customer, text: str = "", problem: str | None = None) -> Response:
    enquiries = [enquiry for enquiry in reversed(INBOX) if enquiry.customer_id == customer.id]
    status = 422 if problem else 200
    return render(
        request, "contact.html", status, enquiries=enquiries, max_length=MAX_LENGTH, text=text, problem=problem
    )


@router.get("/contact")
async def contact_page(request: Request, customer: SignedIn) -> Response:
    return render_form(request, customer)


@router.post("/contact")
async def send_enquiry(request: Request, submission: Submitted, message: Annotated[str, Form()] = "") -> Response:
    # A browser counts a line break as one character, and sends it as two.
    text = message.replace("\r\n", "\n").strip()
    if problem := find_problem(text):
        return render_form(request, submission.customer, text, problem)

    enquiry = Enquiry(submission.customer.id, submission.form_id, text)
    if enquiry not in INBOX:
        INBOX.append(enquiry)
        enquiry.triage = await sort_enquiry(enquiry)
    return RedirectResponse("/contact", 303)
