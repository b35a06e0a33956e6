"""What OpenTelemetry's own SDK records."""

from opentelemetry import metrics, trace
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from .servers import wait_until

PAGE_SPAN_ID = 0xB0B


class Recorded:
    def __init__(self, monkeypatch):
        exporter, self._reader, tracers = InMemorySpanExporter(), InMemoryMetricReader(), TracerProvider()
        tracers.add_span_processor(SimpleSpanProcessor(exporter))
        self.spans = exporter.get_finished_spans
        # The global providers can be set only once in a process.
        monkeypatch.setattr(trace, "_TRACER_PROVIDER", tracers)
        monkeypatch.setattr(metrics._internal, "_METER_PROVIDER", MeterProvider([self._reader]))

    def span(self, name):
        """Wait for the one span of this name to end."""
        (span,) = wait_until(lambda: [span for span in self.spans() if span.name == name])
        return span

    def above(self, name):
        """The names of a span's ancestors, nearest first, without the spans that newer FastAPI adds."""
        span, names = self.span(name), []
        while span.parent and span.parent.span_id != PAGE_SPAN_ID:
            span = self._with_id(span.parent.span_id)
            if span.instrumentation_scope.name in ("ago_asgi", "shop"):
                names.append(span.name)
        return names

    def points(self):
        scopes = self._reader.get_metrics_data().resource_metrics[0].scope_metrics
        (ours,) = [scope for scope in scopes if scope.scope.name == "ago_asgi"]
        return {metric.name: metric.data.data_points for metric in ours.metrics}

    def _with_id(self, id):
        return wait_until(lambda: [span for span in self.spans() if span.context.span_id == id])[0]
