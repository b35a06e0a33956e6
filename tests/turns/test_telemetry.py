import logging
import re

import pytest
from opentelemetry import metrics

from ago_asgi.testing import End, FunctionCall, Gate

from .support import BROWSER_FUNCTIONS, continued, having, submit


def turn_lines(caplog):
    return [record.message for record in caplog.records if record.message.startswith("turn ")]


@pytest.mark.parametrize(
    ("steps", "raw", "outcome"),
    [
        (["private answer"], False, "done"),
        (["private answer", {"status": "ERROR"}], False, "error"),
        (["private answer", End()], False, "unfinished"),
        (["private answer", b"data: {"], True, "upstream_error"),
        ([], True, "empty"),
    ],
)
def test_each_turn_logs_one_line_with_nothing_private(fake, alice, caplog, steps, raw, outcome):
    caplog.set_level(logging.DEBUG, "ago_asgi")
    fake.script(steps, raw=raw)

    alice.like_our_widget().ask("private question")

    (line,) = turn_lines(caplog)
    first_token = r"\d+\.\d+s" if steps else "none"
    rest = r"message_id=\S+ conversation_id=\S+ offered=none withheld=none"
    assert re.fullmatch(rf"turn outcome={outcome} first_token={first_token} duration=\d+\.\d+s bytes=\d+ {rest}", line)
    assert not [word for word in ("private", "secret-token", "alice") if word in caplog.text]


def test_a_turn_that_paused_for_the_browser_is_still_one_line(fake, alice, caplog):
    caplog.set_level(logging.INFO, "ago_asgi")
    fake.script("x" * 5000, FunctionCall("showBasket"))
    first = alice.ask(**BROWSER_FUNCTIONS)
    submit(alice, having(first, type="client_function")[0]["id"])
    continued(alice, first[0].data["message_id"])

    (line,) = turn_lines(caplog)
    assert int(re.search(r"outcome=done .* bytes=(\d+)", line)[1]) > 5000


def test_opentelemetry_gets_a_span_the_measures_and_the_open_streams(fake, start_site, visit, otel):
    def points():
        return {name: point for name, (point,) in otel.points().items()}

    gate = Gate()
    fake.script("private answer", gate)
    with visit(start_site(), "alice").asking("private question") as frames:
        next(frames)
        assert points()["ago.streams.open"].value == 1
        gate.open()
        list(frames)

    measured = points()
    assert measured.pop("ago.streams.open").value == 0
    assert {name: (point.count, point.attributes) for name, point in measured.items()} == {
        f"ago.turn.{name}": (1, {"ago.outcome": "done"}) for name in ("size", "duration", "first_token")
    }
    (span,) = otel.spans()
    ours = {"ago.outcome", "ago.turn.first_token", "ago.turn.size"}
    gen_ai = {"operation.name", "provider.name", "conversation.id", "response.id", "response.time_to_first_chunk"}
    assert (span.name, set(span.attributes)) == ("ago.turn", ours | {f"gen_ai.{name}" for name in gen_ai})
    assert (span.end_time - span.start_time) / 1e9 >= span.attributes["ago.turn.first_token"] > 0


def test_an_opentelemetry_that_is_too_old_costs_a_warning_and_not_the_site(start_site, visit, monkeypatch, caplog):
    def create_histogram_before_1_30(name, unit="", description=""):
        return metrics.NoOpHistogram(name, unit, description)

    meter = metrics.NoOpMeter("ago_asgi")
    meter.create_histogram = create_histogram_before_1_30
    monkeypatch.setattr(metrics, "get_meter", lambda name: meter)

    assert having(visit(start_site(), "alice").ask(), status="DONE")
    assert "Upgrade opentelemetry-api" in caplog.text
