"""The types of the fields that we know in a body, and a readable refusal for one that is wrong."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from .bad_input import invalid_field
from .routing import ID_PATTERN

# AGO's own limit.
MAX_COMMENT_LENGTH = 5000

Shape = TypeVar("Shape", bound=BaseModel)
Id = Annotated[str, Field(pattern=f"^{ID_PATTERN}$")]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True)


class _Function(_Strict):
    name: str


class _Context(_Strict):
    entries: dict[str, Any] | None = None


class AnyBody(_Strict):
    conversation_id: Id | None = None
    message_id: Id | None = None
    tool_call_id: Id | None = None
    client_functions: Annotated[list[_Function], Field(fail_fast=True)] | None = None
    client_context: _Context | None = None


class Message(AnyBody):
    content: str
    client_functions_mode: str | None = None
    hidden: bool | None = None
    metadata: dict[str, Any] | None = None


class Feedback(AnyBody):
    comment: Annotated[str, Field(max_length=MAX_COMMENT_LENGTH)] | None = None


class Result(AnyBody):
    form_data: dict[str, Any] = Field(alias="formData")


class NudgeEvents(AnyBody):
    events: Annotated[list[dict[str, Any]], Field(fail_fast=True)]


def check_shape(shape: type[Shape], fields: dict[str, Any]) -> Shape:
    """Validate `fields`, or refuse the request with the place and cause of its first problem."""
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        first, *others = error.errors(include_input=False, include_url=False, include_context=False)
    problem, path = first, _path_in(fields, first)
    # Each member of a union reports its own problem, and the one that got further is the one that was meant.
    if others and _path_in(fields, others[0]).startswith(f"{path}."):
        problem, path = others[0], _path_in(fields, others[0])
    reason = "Input should be an object" if problem["type"].startswith("model_") else problem["msg"][:200]
    raise invalid_field(path, reason)


def _path_in(value: Any, problem: ErrorDetails) -> str:
    """Where a problem is, less the names that pydantic gives to the members of a union."""
    steps, missing = (
        (problem["loc"][:-1], problem["loc"][-1:]) if problem["type"] == "missing" else (problem["loc"], ())
    )
    path = []
    for step in steps:
        if step in value if isinstance(value, dict) else isinstance(value, list) and isinstance(step, int):
            path.append(step)
            value = value[step]
    return ".".join(map(str, (*path, *missing)))
