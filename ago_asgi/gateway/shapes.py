"""Check a parsed body against a pydantic model, and refuse a wrong one with the path of the field at fault."""

import asyncio
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from ..errors import Failure
from .bad_input import invalid_field

_BATCH = 1000
Shape = TypeVar("Shape", bound=BaseModel)


def check_shape(shape: type[Shape], fields: dict[str, Any]) -> Shape:
    """Validate `fields`, or refuse the request with the place and cause of its first problem."""
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        raise _refusal(fields, _problems(error)) from None


async def check_long_shape(shape: type[Shape], fields: dict[str, Any]) -> Shape:
    """`check_shape` for a body with long lists, such as a whole chat. Other tasks get to run after each batch."""
    lists = {name: fields.get(name) for name in shape.model_fields}
    long_lists = {name: items for name, items in lists.items() if isinstance(items, list) and len(items) > _BATCH}
    # Cut short and not emptied, so that a field which takes no list is still refused.
    checked = check_shape(shape, {**fields, **{name: items[:_BATCH] for name, items in long_lists.items()}})
    for name, items in long_lists.items():
        for start in range(_BATCH, len(items), _BATCH):
            await asyncio.sleep(0)
            try:
                getattr(checked, name).extend(_adapter(shape, name).validate_python(items[start : start + _BATCH]))
            except ValidationError as error:
                problems = _problems(error)
                for problem in problems:
                    problem["loc"] = (name, start + int(problem["loc"][0]), *problem["loc"][1:])
                raise _refusal(fields, problems) from None
    return checked


@cache
def _adapter(shape: type[BaseModel], name: str) -> TypeAdapter[Any]:
    return TypeAdapter(shape.model_fields[name].rebuild_annotation())


def _problems(error: ValidationError) -> list[ErrorDetails]:
    return error.errors(include_input=False, include_url=False, include_context=False)[:2]


def _refusal(fields: dict[str, Any], problems: list[ErrorDetails]) -> Failure:
    problem, path = problems[0], _path_in(fields, problems[0])
    # Each member of a union reports its own problem, and the one that got further is the one that was meant.
    if _path_in(fields, problems[-1]).startswith(f"{path}."):
        problem, path = problems[-1], _path_in(fields, problems[-1])
    reason = "Input should be an object" if problem["type"].startswith("model_") else problem["msg"][:200]
    return invalid_field(path, reason)


def _path_in(value: Any, problem: ErrorDetails) -> str:
    """The path of a validation error, without the names that pydantic gives to the members of a union."""
    steps, missing = (
        (problem["loc"][:-1], problem["loc"][-1:]) if problem["type"] == "missing" else (problem["loc"], ())
    )
    path = []
    for step in steps:
        if step in value if isinstance(value, dict) else isinstance(value, list) and isinstance(step, int):
            path.append(step)
            value = value[step]
    return ".".join(map(str, (*path, *missing)))
