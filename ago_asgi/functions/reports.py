"""Say how a call went, whether the agent or a button made it: a log line, a span and a metric, with no values."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from ..errors import logger, quoted
from ..runtime.telemetry import Telemetry
from .arguments import InvalidArguments
from .call import Call
from .definition import ServerFunction
from .runner import Result

if TYPE_CHECKING:
    from opentelemetry.trace import Span

# OpenTelemetry's word for a value outside the known ones. Each name that a model invents would be a new time series.
_UNKNOWN_FUNCTION = "_OTHER"


class CallReport:
    """Reports one call. `function` is None if there is no such function, and `call_id` is None for a press."""

    def __init__(
        self, telemetry: Telemetry, function: ServerFunction | None, call: Call, call_id: str | None = None
    ) -> None:
        self._instruments = telemetry.instruments
        self._function = function
        self._name = function.name if function else _UNKNOWN_FUNCTION
        self._call = call
        self._call_id = call_id
        self._by = "button" if call_id is None else "agent"

    def span(self, parent: "Span | None" = None) -> AbstractContextManager[None]:
        """Spans of the host's code that runs inside this become its children."""
        if self._instruments is None:
            return nullcontext()
        return self._instruments.call_span(self._name, self._by, self._call_id, self._call.conversation_id, parent)

    def end(self, result: Result) -> None:
        """Call this inside `span`, once the call has its outcome."""
        error_type = _error_type(result)
        logger.info(
            "call function=%s outcome=%s seconds=%.3f by=%s conversation_id=%s message_id=%s%s",
            quoted(result.name),
            result.outcome,
            result.seconds,
            self._by,
            quoted(self._call.conversation_id) if self._call.conversation_id else "none",
            quoted(self._call.message_id) if self._call.message_id else "none",
            self._reason(result, error_type),
        )
        if self._instruments:
            self._instruments.end_call(self._name, self._by, result.outcome, error_type, result.seconds)

    def _reason(self, result: Result, error_type: str | None) -> str:
        if self._function and isinstance(result.error, InvalidArguments):
            fields = set(_fields_in(self._function.arguments.schema))
            problems = (f"{_without_keys(place, fields)}: {why}" for place, why in result.error.problems)
            return f" invalid={'; '.join(dict.fromkeys(problems))!a}"
        return f" error={error_type}" if error_type and error_type != result.outcome else ""


def _error_type(result: Result) -> str | None:
    """The span's `error.type`, or None. It is not an error when a visitor declines or does not answer."""
    if result.status == "in_doubt":
        return "in_doubt"
    if result.outcome == "failed":
        return type(result.error).__name__
    return result.outcome if result.outcome in ("invalid", "not_offered") else None


def _without_keys(place: str, fields: set[str]) -> str:
    """A dotted path with `*` for each inner step that names no field, since a mapping's keys are values too."""
    parameter, *steps = place.split(".")
    return ".".join([parameter[:100] or "arguments", *(step if step in fields else "*" for step in steps[:10])])


def _fields_in(schema: object) -> Iterator[str]:
    if isinstance(schema, dict):
        if isinstance(schema.get("properties"), dict):
            yield from schema["properties"]
        schema = list(schema.values())
    if isinstance(schema, list):
        for inner in schema:
            yield from _fields_in(inner)
