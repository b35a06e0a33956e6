"""The OpenTelemetry instruments. They do nothing until the host sets up its providers. Needs the `otel` extra.

The `gen_ai.*` names are written out, because the package that lists them keeps them in a private module.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import Context

from opentelemetry import context, metrics, propagate, trace
from opentelemetry.trace import Span

_SECONDS = (0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120, 300)
_CALL_SECONDS = (0.005, 0.01, 0.025, 0.05, *_SECONDS)
_BYTES = tuple(4**power for power in range(4, 13))
_WENT_WELL = ("done", "canceled", "handed_over")


class Instruments:
    def __init__(self) -> None:
        self._tracer = trace.get_tracer("ago_asgi")
        meter = metrics.get_meter("ago_asgi")
        self.open_streams = meter.create_up_down_counter("ago.streams.open", "{stream}", "Streams that are open")
        self._first_token = meter.create_histogram(
            "ago.turn.first_token", "s", "Time to a turn's first text", explicit_bucket_boundaries_advisory=_SECONDS
        )
        self._duration = meter.create_histogram(
            "ago.turn.duration", "s", "Time to a turn's end", explicit_bucket_boundaries_advisory=_SECONDS
        )
        self._size = meter.create_histogram(
            "ago.turn.size", "By", "The size of a turn's frames", explicit_bucket_boundaries_advisory=_BYTES
        )
        self._call_duration = meter.create_histogram(
            "ago.call.duration", "s", "Time that a function ran", explicit_bucket_boundaries_advisory=_CALL_SECONDS
        )

    def start_turn(self, started: float, agent: str | None, conversation_id: str | None, message_id: str) -> Span:
        attributes = {
            "gen_ai.operation.name": "invoke_agent",
            "gen_ai.provider.name": "ago",
            "gen_ai.agent.id": agent,
            "gen_ai.conversation.id": conversation_id,
            "gen_ai.response.id": message_id,
        }
        return self._tracer.start_span("ago.turn", start_time=int(started * 1e9), attributes=_present(attributes))

    def pause_turn(self, span: Span) -> None:
        span.set_attribute("ago.outcome", "paused")
        span.end()

    def end_turn(self, span: Span, outcome: str, first_token: float | None, duration: float, size: int) -> None:
        labels = {"ago.outcome": outcome}
        span.set_attributes({**labels, "ago.turn.size": size})
        self._size.record(size, labels)
        self._duration.record(duration, labels)
        if first_token is not None:
            span.set_attribute("ago.turn.first_token", first_token)
            span.set_attribute("gen_ai.response.time_to_first_chunk", first_token)
            self._first_token.record(first_token, labels)
        if outcome not in _WENT_WELL:
            _mark_failed(span, outcome)
        span.end()

    @contextmanager
    def call_span(
        self, name: str, by: str, call_id: str | None, conversation_id: str | None, parent: Span | None
    ) -> Iterator[None]:
        attributes = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.type": "function",
            "gen_ai.tool.name": name,
            "gen_ai.tool.call.id": call_id,
            "gen_ai.conversation.id": conversation_id,
            "ago.call.by": by,
        }
        # An exception's text may quote an argument or an answer.
        with self._tracer.start_as_current_span(
            f"execute_tool {name}",
            trace.set_span_in_context(parent) if parent else None,
            attributes=_present(attributes),
            record_exception=False,
            set_status_on_exception=False,
        ):
            yield

    def end_call(self, name: str, by: str, outcome: str, error_type: str | None, seconds: float) -> None:
        """Call this inside `call_span`."""
        span = trace.get_current_span()
        span.set_attributes({"ago.outcome": outcome, "ago.call.duration": seconds})
        if error_type:
            _mark_failed(span, error_type)
        self._call_duration.record(seconds, {"gen_ai.tool.name": name, "ago.outcome": outcome, "ago.call.by": by})


def carry_span_into(variables: Context) -> None:
    span = trace.get_current_span()
    variables.run(lambda: context.attach(trace.set_span_in_context(span)))


def span_headers() -> dict[str, str]:
    headers: dict[str, str] = {}
    propagate.inject(headers, trace.set_span_in_context(trace.get_current_span(), context.Context()))
    return headers


def _mark_failed(span: Span, error_type: str) -> None:
    span.set_attribute("error.type", error_type)
    span.set_status(trace.StatusCode.ERROR)


def _present(attributes: dict[str, str | None]) -> dict[str, str]:
    return {name: value for name, value in attributes.items() if value}
