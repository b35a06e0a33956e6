"""Runs the approval test of docs/guide/testing.md as it is printed."""

import sys
from types import SimpleNamespace

from ago_asgi import Ago, from_session
from ago_asgi.testing import FakeAgo
from tests.support.recipes import code_blocks
from tests.support.site import host_app


def test_the_pages_test_of_a_confirmed_function_passes(monkeypatch):
    ago, cancelled = Ago(enabled=False, identify=from_session()), []

    @ago.function(confirm="Cancel order {number}?")
    def cancel_order(number: int):
        cancelled.append(number)
        return "Cancelled."

    monkeypatch.setitem(sys.modules, "myshop", SimpleNamespace(ago=ago, app=host_app(ago)))
    exec(code_blocks("guide/testing.md", "python")[0], page := {})

    with FakeAgo(strict=True).serving(ago) as fake:
        page["test_an_order_is_cancelled_once_the_customer_agrees"](fake)

    assert cancelled == [7]
