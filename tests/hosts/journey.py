"""What a visitor does on each kind of host."""

import json

from ago_asgi.testing import FunctionCall, Gate
from tests.support.visitor import text_of

TAG = '<script src="/ago/widget.js" defer data-title="Support"></script>'


def stream_an_answer(visitor, fake):
    """Return the answer's text. Its first words must arrive while the rest is still held back."""
    gate = Gate()
    fake.script("It ships ", gate, "tomorrow.")
    with visitor.asking() as frames:
        first = next(frame for frame in frames if "content" in frame.data)
        gate.open()
        return text_of([first, *frames])


def call_function(visitor, fake, name, arguments=None, on_question=lambda message: None):
    """Have the agent call a server function, approve any question, and return what the agent is told."""
    fake.script(FunctionCall(f"host__{name}", arguments or {}), lambda prompt: json.dumps(prompt.results[0]))
    with visitor.asking() as frames:
        seen = []
        for frame in frames:
            seen.append(frame)
            if (frame.data.get("type"), frame.data.get("status")) == ("confirmation_input", "waiting_input"):
                on_question(frame.data["message"])
                visitor.post(f"/ago/api/tool-calls/{frame.data['id']}/confirm/", json={}).raise_for_status()
    told = json.loads(text_of(seen))
    return told.get("result") or {"error": told["error"]}
