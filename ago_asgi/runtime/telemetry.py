"""Reach OpenTelemetry where it is installed. Nothing that is recorded holds a text, a token or an email."""

from contextvars import Context
from importlib.util import find_spec
from typing import TYPE_CHECKING

from ..errors import logger

if TYPE_CHECKING:
    from .otel import Instruments

_IS_INSTALLED = bool(find_spec("opentelemetry") and find_spec("opentelemetry.trace"))


class Telemetry:
    def __init__(self) -> None:
        self.instruments: Instruments | None = None
        if _IS_INSTALLED:
            from . import otel

            try:
                self.instruments = otel.Instruments()
            except TypeError:
                # The site may have an older one for its own use, which our extra's bound never saw.
                logger.warning("Turns are not recorded in OpenTelemetry. Upgrade opentelemetry-api to 1.30 or newer.")

    def streams_changed(self, change: int) -> None:
        if self.instruments:
            self.instruments.open_streams.add(change)


def with_current_span(variables: Context) -> Context:
    """A copy of earlier context variables, in which new spans are children of the span that is current now."""
    copy = variables.copy()
    if _IS_INSTALLED:
        from . import otel

        otel.carry_span_into(copy)
    return copy


def with_span_headers(headers: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    """A request's headers, naming the current span as its parent. FastAPI's own tracing looks only there."""
    if not _IS_INSTALLED:
        return headers
    from . import otel

    own = {name.lower().encode(): value.encode() for name, value in otel.span_headers().items()}
    return [*(header for header in headers if header[0] not in own), *own.items()]
