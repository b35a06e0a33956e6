"""The cases in `tests/assembly_cases` say which parts a list of frames makes. The widget's tests run them too."""

import json
from pathlib import Path

import pytest

from ago_asgi.messages import Reasoning, Text, ToolCall
from ago_asgi.protocol.assembly import Assembly
from ago_asgi.protocol.events import classify

CASES = sorted((Path(__file__).parent.parent / "assembly_cases").glob("*.json"))


def described(parts):
    for part in parts:
        match part:
            case Text():
                yield {"type": "text", "text": part.text}
            case Reasoning():
                yield {"type": "tool", "id": part.id, "kind": "reasoning", "message": part.text}
            case ToolCall():
                yield {"type": "tool", "id": part.id, "kind": part.type, "message": part.message}


def test_the_cases_are_found():
    assert len(CASES) > 10


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_frames_assemble_into_the_parts_that_the_case_gives(path):
    case, assembly = json.loads(path.read_text()), Assembly()

    for frame in case["frames"]:
        assembly.feed(classify(frame))

    reply = assembly.reply()
    assert list(described(reply.parts)) == case["parts"]
    assert (reply.status, reply.follow_ups) == (case["status"], case["follow_ups"])
    assert [{"title": source.title, "url": source.url} for source in reply.sources] == case["sources"]
