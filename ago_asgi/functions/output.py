"""Structured output: a server function through which the agent hands in a result of the caller's type."""

from typing import Any

from pydantic import PydanticUserError, TypeAdapter, ValidationError
from pydantic_core import to_json

from ..errors import ConfigurationError, Failure
from .definition import ServerFunction
from .hooks import OUTPUT_FUNCTION
from .schema import invalid_arguments

MAX_TRIES = 3
_DESCRIPTION = "Hand in the result of this request. You must call this before you finish: nobody reads your text."


class Output:
    """`value` is the last valid result, if `given`."""

    def __init__(self, output_type: Any) -> None:
        self.given = False
        self.value: Any = None
        self.refused = 0
        self.call_name: str | None = None
        try:
            self._adapter: TypeAdapter[Any] = TypeAdapter(output_type)
            schema = self._adapter.json_schema()
        except PydanticUserError:
            raise ConfigurationError("output_type must be a type that pydantic can read from JSON.") from None
        # A function's arguments are an object, so any other type travels under one key.
        self._wrapped = "properties" not in schema
        if self._wrapped:
            definitions = {"$defs": schema.pop("$defs")} if "$defs" in schema else {}
            schema = {"type": "object", "properties": {"value": schema}, "required": ["value"], **definitions}
        self.schema = schema
        self.function = ServerFunction(OUTPUT_FUNCTION, _DESCRIPTION, self._accept, self)

    def validate(self, arguments: object) -> dict[str, Any]:
        if self._wrapped and isinstance(arguments, dict):
            text = to_json(arguments.get("value"))
        else:
            text = arguments.encode(errors="replace") if isinstance(arguments, str) else to_json(arguments)
        try:
            return {"value": self._adapter.validate_json(text)}
        except ValidationError as error:
            self.refused += 1
            if self.refused >= MAX_TRIES:
                raise Failure("upstream_error", f"The agent's result was invalid {MAX_TRIES} times.") from None
            raise invalid_arguments(error) from None

    async def _accept(self, value: Any) -> dict[str, bool]:
        self.given, self.value = True, value
        return {"accepted": True}
