"""The kinds of question that a function asks before it runs: a form for each `Ask` parameter, and then `confirm`.

Only this file tells them apart. A turn and a press know a question as an `OpenQuestion`.
"""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from contextvars import copy_context
from dataclasses import dataclass, field
from enum import Enum
from inspect import Parameter
from typing import Annotated, Any, ClassVar, NamedTuple, TypeAlias, TypeGuard, get_args, get_origin

from ..errors import ConfigurationError, InvalidAnswer
from ..protocol.frames import Frame, call_frame
from ..runtime.callbacks import CallbackGroup, MaybeAwaitable
from ..texts import Text, is_filled_text, is_lazy
from .ask import Ask, Question
from .call import Approval, Call, FunctionError
from .forms import Choices, Form
from .schema import Schema
from .wording import list_arguments, question_writer

Confirm: TypeAlias = Text | bool | Callable[..., MaybeAwaitable[Text]] | None
# A function's arguments by name, or those that one answer adds to them.
Values: TypeAlias = dict[str, Any]
# These may wait minutes for a person, and must not take the threads that `identify` needs.
_DEPUTIES = CallbackGroup("approve and answer")


class Deputy(NamedTuple):
    """The Python client's callbacks, which answer in the visitor's place. One that is missing declines."""

    approve: Callable[[Approval], MaybeAwaitable[bool]] | None = None
    answer: Callable[[Question], MaybeAwaitable[Any]] | None = None


@dataclass(frozen=True)
class Answer:
    """What the visitor replied to the question that has this digest."""

    digest: str
    form_data: object = field(default=None, repr=False)
    declined: bool = False


class OpenQuestion(ABC):
    """A question as it is put to the visitor.

    Attributes:
        type: The type of the call that shows it.
        action: The route that answers it. The route `reject` declines any question.
        follows: The digest of the question before it, so that a change in one has all the later ones asked again.
    """

    type: ClassVar[str]
    action: ClassVar[str]

    def __init__(self, function: str, text: str) -> None:
        self.function = function
        self.text = text
        self.follows = ""

    @property
    def digest(self) -> str:
        """Changes with anything that could change the visitor's mind. It says nothing of any answer."""
        asked = [self.follows, self.function, self.type, self.text, self._terms()]
        return hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()[:32]

    def frame(self, id: str, status: str = "waiting_input") -> Frame:
        details = self._details() if status == "waiting_input" else {}
        return call_frame(self.type, id, status, self.function, message=self.text, **details)

    @abstractmethod
    def read(self, form_data: object) -> Values:
        """Take the visitor's answer, or raise `InvalidAnswer`."""

    @abstractmethod
    async def put_to(self, deputy: Deputy) -> Values | None:
        """Have the host's code answer. None declines."""

    def _details(self) -> Frame:
        return {}

    def _terms(self) -> object:
        return None


class _YesOrNo(OpenQuestion):
    type, action = "confirmation_input", "confirm"

    def __init__(self, approval: Approval) -> None:
        super().__init__(approval.name, approval.text)
        self._approval = approval

    def read(self, form_data: object) -> Values:
        return {}

    async def put_to(self, deputy: Deputy) -> Values | None:
        return {} if deputy.approve and await _DEPUTIES.call(deputy.approve, self._approval) is True else None


class _FormToFill(OpenQuestion):
    type, action = "form", "submit"

    def __init__(self, function: str, question: Question, form: Form) -> None:
        super().__init__(function, str(question.text))
        self._question = question
        self._form = form
        self._choices = _labelled(question)
        if self._choices == []:
            raise FunctionError("There is nothing for the user to choose from, so nothing was done.")
        self._schema = form.schema(self._choices, question.initial)
        # The answer may come over the bus, and the host's validators must still see the visitor's language.
        self._context = copy_context()

    def read(self, form_data: object) -> Values:
        return {self._form.name: self._context.run(self._form.read, form_data, self._choices)}

    async def put_to(self, deputy: Deputy) -> Values | None:
        value = await _DEPUTIES.call(deputy.answer, self._question) if deputy.answer else None
        try:
            return None if value is None else {self._form.name: self._form.read_python(value, self._choices)}
        except InvalidAnswer as refused:
            raise ValueError(f"What answer= returned was refused at: {', '.join(refused.fields)}.") from None

    def _details(self) -> Frame:
        return {"form_schema": self._schema}

    def _terms(self) -> object:
        # Without `initial`, which may differ each time, as the time of day does.
        return self._form.schema(self._choices)


@dataclass(frozen=True)
class Questioner:
    """Called with the values so far, it writes the next question.

    Attributes:
        parameter: The parameter that the answer fills, or None for `confirm`.
        wording: What the host gave `Ask` or `confirm`.
    """

    parameter: str | None
    wording: Text | bool | Callable[..., Any] | None
    write: Callable[[Values, Call], Awaitable[OpenQuestion]]

    async def __call__(self, values: Values, call: Call) -> OpenQuestion:
        return await self.write(values, call)


def questioners(
    name: str, title: str, schema: Schema, files: Collection[str], asked: Sequence[Parameter], confirm: Confirm
) -> list[Questioner]:
    """Check the questions of the function called `name`.

    `schema` describes the model's arguments, and `files` names the parameter that takes attached files, if any.
    """
    known, found = [*schema["properties"], *files], []
    for parameter in asked:
        found.append(_asking_for(parameter, name, known))
        known = [*known, parameter.name]
    if confirm is not None and confirm is not False:
        found.append(_confirming(confirm, name, title, schema, known, [parameter.name for parameter in asked]))
    return found


def _asking_for(parameter: Parameter, function: str, known: Collection[str]) -> Questioner:
    label = f"Ask for {parameter.name} of {function}"
    annotation = getattr(parameter.annotation, "__value__", parameter.annotation)
    kind, *notes = get_args(annotation) if get_origin(annotation) is Annotated else [annotation]
    asks, others = [note for note in notes if isinstance(note, Ask)], [n for n in notes if not isinstance(n, Ask)]
    if len(asks) != 1 or not _can_ask(asks[0].question):
        raise ConfigurationError(
            f'{label} must be written as `{parameter.name}: Annotated[<type>, Ask("A question?")]`, '
            "around the whole type, with a text or a function."
        )
    write = question_writer(asks[0].question, label, known)
    form = Form(parameter.replace(annotation=Annotated[kind, *others] if others else kind), function)

    async def ask(values: Values, call: Call) -> OpenQuestion:
        return _FormToFill(function, await write(values, call), form)

    return Questioner(parameter.name, asks[0].question, ask)


def _confirming(
    confirm: Confirm, function: str, title: str, schema: Schema, known: Collection[str], asked: Collection[str]
) -> Questioner:
    async def list_them(values: Values, call: Call) -> OpenQuestion:
        listed = {name: value for name, value in values.items() if name not in asked}
        return _YesOrNo(Approval(function, values, list_arguments(title, listed)))

    if confirm is True:
        return Questioner(None, confirm, list_them)
    if not _can_ask(confirm):
        raise ConfigurationError(
            f'confirm for {function} must be True, a question such as "Cancel order {{number}}?", or a function.'
        )
    write = question_writer(confirm, f"confirm for {function}", known)
    # A route's arguments hold only what is to be sent, and its question may name the others too.
    defaults = {argument: described.get("default") for argument, described in schema["properties"].items()}

    async def ask(values: Values, call: Call) -> OpenQuestion:
        question = await write({**defaults, **values}, call)
        if question.choices is not None:
            raise TypeError("confirm asks for a yes or a no. To offer choices, give a parameter an Ask.")
        return _YesOrNo(Approval(function, values, str(question.text)))

    return Questioner(None, confirm, ask)


def _can_ask(given: object) -> TypeGuard[Text | Callable[..., Any]]:
    return callable(given) or is_filled_text(given)


def _read(value: object) -> object:
    return str(value) if is_lazy(value) else value


def _labelled(question: Question) -> Choices | None:
    if question.choices is None:
        return None
    if isinstance(question.choices, Mapping):
        return [(_read(value), str(label)) for value, label in question.choices.items()]
    return [(_read(value), str(value.value if isinstance(value, Enum) else value)) for value in question.choices]
