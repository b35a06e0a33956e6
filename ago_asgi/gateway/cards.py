"""The two routes of a card: draw it again, and press one of its buttons. Neither sends anything to AGO."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field
from starlette.types import ASGIApp

from ..functions.cards.drawing import action_on
from ..functions.cards.references import function_of_button, read_reference
from ..functions.questions import Answer
from ..upstream.client import JsonReply, Outgoing
from . import once
from .bad_input import invalid
from .caller import Allowed, Caller, Route
from .press import Click
from .responses import json_response
from .shapes import check_shape

_MAX_ANSWERS = 100


class _Read(BaseModel):
    model_config = ConfigDict(strict=True)

    reference: str


class _Answer(BaseModel):
    # A misspelt "declined" must not count as a yes.
    model_config = ConfigDict(strict=True, extra="forbid")

    digest: str
    form_data: dict[str, Any] | None = Field(None, alias="formData")
    declined: bool = False


class _Press(_Read):
    button: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,50}\.[A-Za-z0-9_-]{1,64}$")]
    answers: Annotated[list[_Answer], Field(max_length=_MAX_ANSWERS, fail_fast=True)] = []


class CardRoute(Route):
    """A row whose endpoint asks `authorize` itself, once it has read which function the request is about."""

    async def serve(self, caller: Caller, ids: dict[str, str]) -> JsonReply | ASGIApp:
        body = await caller.body.read(uploads=False)
        key = once.take_key(dict(caller.request.query_params)) if self.keyed else None
        return await self.endpoint(
            caller, Allowed(self, ids, Outgoing(self.method, self.template, body.fields), once=key)
        )


async def read_card(caller: Caller, sent: Allowed) -> ASGIApp:
    given = check_shape(_Read, sent.request.fields or {})
    reference = read_reference(given.reference, caller.visitor)
    drawing = await caller.cards.draw(reference, caller.visitor, caller.request.scope)
    return json_response({"cards": drawing.cards})


async def press(caller: Caller, sent: Allowed) -> ASGIApp:
    given = check_shape(_Press, sent.request.fields or {})
    if sent.once is None:
        raise invalid("A press needs ?once= with a random key for this click.")
    reference = read_reference(given.reference, caller.visitor)
    await caller.authorize(action_on(reference, "press", function_of_button(given.button), caller.visitor))
    answers = [Answer(answer.digest, answer.form_data, answer.declined) for answer in given.answers]
    return caller.new_press(caller, Click(reference, given.button, sent.once, answers))
