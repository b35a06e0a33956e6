"""Find the ids of conversations, messages, calls and approvals, in the places that the protocol keeps for them.

Nothing is taken from text, data, arguments or errors, where a visitor or the agent could have put any id.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from .events import AgoCall, AgoEvent, Failed, Update
from .frames import object_at, objects_at, text_at
from .history import calls_of, items_in, snapshot_in

Kind: TypeAlias = Literal["conversation", "message", "call", "approval"]


class Id(NamedTuple):
    kind: Kind
    value: str


def ids_in_event(event: AgoEvent) -> Iterator[Id]:
    if isinstance(event, Failed):
        return
    yield from _present("conversation", event.conversation_id)
    yield from _present("message", event.message_id)
    if isinstance(event, AgoCall):
        yield from _present("call", event.id)
    elif isinstance(event, Update) and event.name == "message":
        yield from ids_in_message(snapshot_in(event.frame))


def ids_in_list(page: object) -> list[Id]:
    """The conversations on one page of a visitor's list, in its order."""
    return [Id("conversation", id) for item in items_in(page) if isinstance(id := item.get("id"), str) and id]


def has_more_pages(page: object) -> bool:
    return isinstance(page, dict) and page.get("has_more") is True


def ids_in_history(conversation: object) -> Iterator[Id]:
    for message in objects_at(conversation, "messages"):
        yield from ids_in_message(message)


def ids_in_message(message: object) -> Iterator[Id]:
    """For a whole message, as history, a snapshot and a message's status give it."""
    if not isinstance(message, dict):
        return
    yield from _present("message", text_at(message, "id"))
    yield from _present("approval", text_at(object_at(message, "approval"), "id"))
    for call in calls_of(message):
        yield from _present("call", call.id)


def _present(kind: Kind, value: str | None) -> tuple[Id, ...]:
    return (Id(kind, value),) if value else ()
