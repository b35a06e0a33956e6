"""Whatever AGO says, in whatever order, each part that opens is closed once and the stream has one ending."""

import json
import random

from ago_asgi import Display, Limits
from ago_asgi.testing import End, FunctionCall, Pause, Tool
from tests.dialects.clients import events_in
from tests.dialects.samples import sources

TURNS = 60
WORDS = ["", " ", "one ", "two", "é😀", "\n\n", "data: x", '"']
ODD = [None, 7, [], {}, "text", [7], True]
KEYS = ["title", "handoff", "attachments", "sources", "follow_up_replies", "waiting_tool_call_ids", "error"]
ENDINGS = {"done": [], "failed": [{"status": "ERROR"}], "canceled": [{"status": "CANCELED"}], "cut": [End()]}
LAST = ("RUN_FINISHED", "RUN_ERROR", "finish", "error", "abort")


def random_turn(rng):
    """The steps, and the text that the visitor should be left with."""
    steps, text, before_pause = [Tool("status_message")], "", ""
    for _ in range(rng.randrange(12)):
        word, id = rng.choice(WORDS), f"{rng.random()}" if rng.random() < 0.3 else rng.choice("ab")
        match rng.randrange(11):
            case 0 | 1 | 2:
                steps.append(word)
                text += word
            case 3:
                text = rng.choice([text, before_pause]) + word
                steps.append({"full_content": text})
            case 4:
                steps.append(
                    Tool("reasoning", id=f"thought-{id}", message="".join(rng.choices("xy", k=rng.randrange(3))))
                )
            case 5:
                kind = rng.choice(["status_message", "progress_indicator", "mcp_ui_resource", "novel"])
                steps.append(Tool(kind, id=f"{kind}-{id}", message=rng.choice(ODD), data=rng.choice(ODD)))
            case 6:
                steps.append(sources(*[(name, name, rng.choice([None, "/help"])) for name in rng.sample("abc", 2)]))
            case 7:
                key, value = rng.choice(KEYS), rng.choice(ODD)
                steps.append(f"data: {json.dumps({key: value, 'content': None})}\n\n".encode())
            case 8:
                kind, status = rng.choice(["form", "confirmation_input"]), rng.choice(["waiting_input", "done"])
                steps.append(Tool(kind, status=status, form_schema=rng.choice(ODD)))
            case _:
                calls = [FunctionCall("showBasket"), FunctionCall("host__cancel_order", {"order_id": 7})]
                steps.append(
                    Pause(*rng.choices(calls, k=rng.randint(1, 2)), bare=rng.choice([None, "before", "after"]))
                )
                before_pause = text
    return steps, text


def assert_closed_once(events):
    events = [event for event in events if event != "[DONE]"]
    opened, closed = [], []
    for event in events:
        kind, _, step = event["type"].lower().replace("-", "_").rpartition("_")
        part = kind, event.get("messageId") or event.get("toolCallId") or event.get("id")
        if event["type"] in ("start-step", "finish-step"):
            part, step = "step", {"start": "start", "finish": "end"}[kind]
        if step == "start" and kind:
            opened.append(part)
        elif step == "end":
            assert part in opened
            closed.append(part)
        elif step in ("delta", "content", "args") and kind != "state":
            assert part in opened
            assert part not in closed
    assert len(set(opened)) == len(opened) == len(closed)
    assert set(opened) == set(closed)
    assert [event for event in events if event["type"] in LAST] == events[-1:]


def test_every_part_that_opens_is_closed_once(open_client, start_shop, visit, fake):
    everything = Display(default="full", reasoning="full")
    alice = visit(start_shop(display=everything, limits=Limits(messages=None, requests=None)), "alice")
    for seed in range(TURNS):
        rng = random.Random(seed)
        (steps, text), ending = random_turn(rng), rng.choice(list(ENDINGS))
        fake.script(steps, ENDINGS[ending])

        chat = open_client(alice).send()
        while chat.status == "waiting":
            chat.answer(*[rng.random() < 0.5 if call.kind == "approval" else {} for call in chat.calls])

        assert (chat.status, "".join(chat.texts)) == (ending.replace("cut", "failed"), text), seed
        streams = chat.node.events("stream")
        assert streams
        for stream in streams:
            assert_closed_once(events_in(stream["body"]))
