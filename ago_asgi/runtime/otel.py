"""The OpenTelemetry instruments. They do nothing until the host sets up its providers. Needs the `otel` extra."""

from opentelemetry import metrics, trace

_SECONDS = (0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120, 300)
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

    def record_turn(self, started: float, outcome: str, first_token: float | None, duration: float, size: int) -> None:
        labels = {"ago.outcome": outcome}
        # Made at the end, so that an open stream holds no span.
        span = self._tracer.start_span("ago.turn", start_time=int(started * 1e9), attributes=labels)
        span.set_attribute("ago.turn.size", size)
        self._size.record(size, labels)
        self._duration.record(duration, labels)
        if first_token is not None:
            span.set_attribute("ago.turn.first_token", first_token)
            self._first_token.record(first_token, labels)
        if outcome not in _WENT_WELL:
            span.set_status(trace.StatusCode.ERROR)
        span.end()
