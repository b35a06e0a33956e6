"""Say how turns went: a log line each, and OpenTelemetry where it is installed. Never any text, token or email."""

import time
from importlib.util import find_spec
from typing import TYPE_CHECKING

from ..errors import logger, quoted

if TYPE_CHECKING:
    from .otel import Instruments


class Telemetry:
    def __init__(self) -> None:
        self._instruments: Instruments | None = None
        if find_spec("opentelemetry") and find_spec("opentelemetry.trace"):
            from . import otel

            try:
                self._instruments = otel.Instruments()
            except TypeError:
                # The site may have an older one for its own use, which our extra's bound never saw.
                logger.warning("Turns are not recorded in OpenTelemetry. Upgrade opentelemetry-api to 1.30 or newer.")

    def turn_ended(self, message_id: str, outcome: str, started: float, first_text: float | None, size: int) -> None:
        duration = time.time() - started
        first_token = None if first_text is None else first_text - started
        logger.info(
            "turn outcome=%s first_token=%s duration=%.3fs bytes=%d message_id=%s",
            outcome,
            "none" if first_token is None else f"{first_token:.3f}s",
            duration,
            size,
            quoted(message_id),
        )
        if self._instruments:
            self._instruments.record_turn(started, outcome, first_token, duration, size)

    def streams_changed(self, change: int) -> None:
        if self._instruments:
            self._instruments.open_streams.add(change)
