"""Functions of a Django site that speaks French too. Its words are ones that Django itself translates."""

from contextvars import ContextVar
from dataclasses import dataclass
from typing import Annotated

from django.contrib.auth.models import User
from django.db.models import TextChoices
from django.urls import reverse_lazy
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel, Field, field_validator

from ago_asgi import Ago, Ask, Button, Call, Card, FunctionError, Identity, Link, Question, Refusal
from ago_asgi.django import from_auth

action_name = ContextVar("action_name")


def identify(request, signed_in=from_auth()):  # noqa: B008
    identity = signed_in(request)
    timezone.activate("Asia/Tokyo")
    return identity and Identity(identity.id, metadata={"day": _("Monday")}, data=identity.data)


def authorize(request, identity, action):
    action_name.set(action.name)
    return True


ago = Ago(identify=identify, authorize=authorize, ai_sdk_functions=[{"name": "open", "description": _("Friday")}])
ago.context("day")(lambda identity: {"lazy": _("Monday"), "eager": gettext("Monday")})


@ago.on_message
def check(identity, message):
    if message.text == "Refuse":
        raise Refusal(gettext("Sunday"))
    return _("Tuesday")


class Day(TextChoices):
    FRIDAY = "fri", _("Friday")


def surroundings():
    return f"{gettext('Monday')} {timezone.get_current_timezone_name()} {action_name.get()}"


@ago.function(description=_("Wednesday"), confirm=_("Thursday"))
def in_a_thread(call: Call):
    call.progress(_("Saturday"))
    return {"label": Day.FRIDAY.label, "in": surroundings()}


@ago.function(confirm=lambda: _("Thursday"))
async def on_the_loop(call: Call):
    await call.progress(_("Saturday"))
    return {"label": Day.FRIDAY.label, "in": surroundings()}


@dataclass
class Summary:
    day: str


User.day = property(lambda user: _("Monday"))


class Row(BaseModel):
    day: str


@ago.function
def filtered(call: Call) -> tuple[Row, Summary, list[Row]]:
    return {"day": _("Monday"), "secret": 1}, Summary(_("Monday")), User.objects.filter(pk=call.identity.id)


class Note(BaseModel):
    text: str = Field(title=_("Monday"))

    @field_validator("text")
    @classmethod
    def refuse(cls, text):
        raise ValueError(gettext("Sunday"))


@ago.function
def take_note(note: Annotated[Note, Ask(lambda: Question(_("Tuesday"), initial={"text": _("Friday")}))]): ...


@ago.function(for_agent=False)
def pick(
    first: Annotated[str, Ask(_("Tuesday"))],
    day: Annotated[str, Ask(lambda: Question(_("Wednesday"), choices=[_("Friday")]))],
    word: str,
):
    raise FunctionError(f"{word} {day} {surroundings()}")


def card():
    buttons = [Button(_("Friday"), pick, word=_("Sunday")), Link(_("Saturday"), reverse_lazy("admin:index"))]
    fields = {_("Tuesday"): _("Wednesday")}
    return Card(_("Monday"), text=surroundings(), badge=_("Thursday"), fields=fields, buttons=buttons, data=[_("May")])


@ago.function(card=card)
def show(): ...


def widget():
    return ago.widget(
        title=_("Monday"),
        starters=_("Tuesday"),
        routes=[{"name": _("Wednesday"), "path": reverse_lazy("admin:index")}],
        metadata={"day": _("Thursday")},
        nudges=[{"id": "a", "when": {}, "message": _("Friday")}],
    )
