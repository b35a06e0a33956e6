"""The events that every dialect must be able to write. The translator decides when, and tracks what is open."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple, TypeAlias

from ..messages import File, Source
from ..protocol.frames import Frame, to_line
from .handle import Kind

PartKind: TypeAlias = Literal["text", "reasoning"]
Notice: TypeAlias = Literal["follow_ups", "title", "handoff", "ticket"]

# The names of the tool calls that show a front end a yes-or-no question and a form.
APPROVAL_TOOL, FORM_TOOL = "ago_approval", "ago_form"


class Question(NamedTuple):
    """A call that the front end is to answer. `input` is a function's arguments or a form's schema."""

    kind: Kind
    id: str
    name: str
    message: str | None
    input: Any

    @property
    def is_form(self) -> bool:
        return self.kind in ("form", "ticket", "ask")


class Ending(NamedTuple):
    status: Literal["done", "waiting", "canceled", "failed"]
    questions: Sequence[Question] = ()
    code: str = ""
    message: str = ""


class Encoder(ABC):
    """Writes one response's events in one dialect."""

    headers: ClassVar[Mapping[str, str]] = {}

    def __init__(self) -> None:
        self._lines: list[str] = []

    def take(self) -> bytes:
        """Everything encoded since the last call."""
        encoded = "".join(f"data: {line}\n\n" for line in self._lines)
        self._lines.clear()
        # Half a surrogate pair has no UTF-8 form, and Python's escape for it is also JSON's.
        return encoded.encode(errors="backslashreplace")

    @abstractmethod
    def begin(self, message_id: str | None) -> None:
        """Start the response. `message_id` is None when it continues an answer that the front end already shows."""

    @abstractmethod
    def place(self, place: dict[str, str]) -> None:
        """The newest handle and AGO's ids, for the front end to keep under `ago`."""

    @abstractmethod
    def open_part(self, kind: PartKind, id: str) -> None: ...

    @abstractmethod
    def extend_part(self, kind: PartKind, id: str, text: str) -> None: ...

    @abstractmethod
    def close_part(self, kind: PartKind, id: str) -> None: ...

    @abstractmethod
    def retract_text(self, id: str, correction: str) -> None:
        """Take back all of the answer's text so far. No part is open.

        A front end that goes on showing that text must show `correction` after it, as the text part `id`.
        """

    @abstractmethod
    def activity(self, id: str, activity: Frame) -> None:
        """Show a tool at work, replacing any activity with the same id."""

    @abstractmethod
    def card(self, id: str, card: Frame) -> None: ...

    @abstractmethod
    def ui_resource(self, id: str, resource: Frame) -> None: ...

    @abstractmethod
    def references(self, message_id: str, sources: list[Source], files: list[File]) -> None:
        """Show an answer's sources and files. It gets both whole lists whenever either grows."""

    @abstractmethod
    def notice(self, name: Notice, value: object) -> None: ...

    @abstractmethod
    def decided(self, id: str, status: str) -> None:
        """What came of an earlier request's question: confirmed, rejected, expired or canceled."""

    @abstractmethod
    def end(self, ending: Ending) -> None:
        """End the response. It is called once, with no part open."""

    def _whole_text(self, id: str, text: str) -> None:
        self.open_part("text", id)
        self.extend_part("text", id, text)
        self.close_part("text", id)

    def _write(self, event: Mapping[str, Any]) -> None:
        self._lines.append(to_json(event))


def to_json(value: object) -> str:
    return to_line(value, ensure_ascii=False)


def present(**values: Any) -> dict[str, Any]:
    """The values that are not None. Both clients refuse a null in an optional field."""
    return {name: value for name, value in values.items() if value is not None}
