"""A step with a bar in the real clients."""

import pytest

from ago_asgi import Call
from ago_asgi.testing import FunctionCall


@pytest.fixture
def add_functions():
    def work(call: Call):
        for done in (1, 2, 3):
            call.progress(f"{done} of 4", fraction=done / 4)

    return lambda ago: ago.function(work) and ago


def test_a_bar_is_one_activity_with_its_fraction(chat, fake):
    fake.script(FunctionCall("host__work"), "Done.")

    _, step = chat.send().activities

    assert (step["message"], step["status"], step["data"]) == ("3 of 4", "done", {"fraction": 0.75})
