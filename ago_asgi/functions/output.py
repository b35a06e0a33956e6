"""Structured output: a server function through which the agent hands in a result of the caller's type."""

from typing import Any

from pydantic import PydanticUserError, TypeAdapter, ValidationError, create_model
from pydantic_core import SchemaError

from ..errors import ConfigurationError, Failure
from .arguments import invalid_arguments, read_arguments
from .definition import ServerFunction
from .host_function import HostFunction
from .registry import OUTPUT_FUNCTION
from .schema import flatten

MAX_TRIES = 3
_DESCRIPTION = "Hand in the result of this request. You must call this before you finish: nobody reads your text."


class Output:
    """Collects a typed result from the agent. `value` is the last valid one, if `given`."""

    def __init__(self, output_type: Any) -> None:
        self.given = False
        self.value: Any = None
        self.refused = 0
        try:
            self._adapter: TypeAdapter[Any] = TypeAdapter(output_type)
            # A function's arguments are an object, so any other type travels under one key.
            self._wrapped = "properties" not in self._adapter.json_schema()
            if self._wrapped:
                self._adapter = TypeAdapter(create_model("Result", value=(output_type, ...)))
            self.schema = flatten(self._adapter.json_schema())
        except (PydanticUserError, SchemaError, TypeError, KeyError):
            raise ConfigurationError("output_type must be a type that pydantic can read from JSON.") from None
        accept = HostFunction(self._accept, OUTPUT_FUNCTION)
        self.function = ServerFunction(OUTPUT_FUNCTION, self, accept, {"description": _DESCRIPTION})

    def validate(self, arguments: object) -> dict[str, Any]:
        try:
            checked = read_arguments(self._adapter, self.schema, arguments)
        except ValidationError as error:
            self.refused += 1
            if self.gave_up:
                raise Failure("upstream_error", f"The agent's result was invalid {MAX_TRIES} times.") from None
            raise invalid_arguments(error) from None
        return {"value": checked.value if self._wrapped else checked}

    @property
    def gave_up(self) -> bool:
        return self.refused >= MAX_TRIES and not self.given

    async def _accept(self, value: Any) -> dict[str, bool]:
        self.given, self.value = True, value
        return {"accepted": True}
