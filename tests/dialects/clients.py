"""The real npm clients behind one face, so that a scenario is written once. Each reads its own client's state."""

import json
import subprocess
import threading
from base64 import b64encode
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import pytest
from ag_ui_validate.pytest_plugin import validate_agui

from tests.vendor.sdk import Sdk

SHOW_BASKET = {"name": "showBasket", "description": "Show it", "parameters": {"type": "object", "properties": {}}}


def only(*clients):
    """For a test of the server's own logic, which need not run in all three clients."""
    return pytest.mark.parametrize("open_client", clients, indirect=True)


class Call(NamedTuple):
    """`kind` is function, form or approval. `about` is the arguments, the schema or the question."""

    kind: str
    id: str
    about: object


@contextmanager
def run_node():
    command = ["node", str(Path(__file__).with_name("driver.js"))]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        node = Sdk(process)
        listener = threading.Thread(target=node._listen, daemon=True)
        listener.start()
        try:
            yield node
        finally:
            process.terminate()
            listener.join()


def events_in(body):
    """As strict as the AG-UI client: LF, and one `data: ` line."""
    *blocks, rest = body.split("\n\n")
    assert rest == ""
    lines = [block.removeprefix("data: ") for block in blocks if not block.startswith(":")]
    return [line if line == "[DONE]" else json.loads(line, parse_constant=int) for line in lines]


def posts_to(fake):
    """The last part of the path of each POST that AGO got."""
    return [request.path.rpartition("/")[2] for request in fake.requests if request.method == "POST"]


def assert_valid_ag_ui(events):
    report = validate_agui(events)
    assert (report.diagnostics, report.internal_errors) == ([], [])


class Client:
    def __init__(self, node, visitor, **config):
        self.node = node
        self.visitor = visitor
        self.config = {"id": "thread-1", **config}
        self.seen = {}
        node.connect(str(visitor.base_url).rstrip("/"), visitor, **self.config)

    def send(self, text="Hello", **options):
        return self.start_sending(text, **options)()

    def abort(self):
        self.node.call("abort")

    def wait_for_text(self, text):
        self.node.wait_for("text", text=text)

    @property
    def messages(self):
        return self.seen["messages"]

    def _start(self, *arguments):
        result = self.node.start("run", *arguments)

        def finish():
            self.seen = result()
            assert self.node.events("warning") == []
            self._check()
            return self

        return finish


class AgUi(Client):
    def start_sending(self, text="Hello", files=(), agent=None):
        parts = [
            {
                "type": "document",
                "source": {"type": "data", "value": b64encode(data).decode(), "mimeType": media_type},
                "metadata": {"filename": name},
            }
            for name, media_type, data in files
        ]
        content = [{"type": "text", "text": text}, *parts] if parts else text
        resume = [{"interruptId": asked["id"], "status": "cancelled"} for asked in self.seen.get("interrupts", ())]
        message = {"id": str(uuid4()), "role": "user", "content": content}
        return self.start_run([message], resume=resume, forwardedProps={"agent": agent} if agent else {})

    def start_run(self, added=(), **parameters):
        return self._start(added, {"tools": [SHOW_BASKET], **parameters})

    def answer(self, *answers):
        """One for each of `calls`. An exception fails a function or dismisses a form."""
        added, resume = [], []
        for call, answer in zip(self.calls, answers, strict=True):
            failed = isinstance(answer, Exception)
            if call.kind == "function":
                outcome = {"content": "", "error": str(answer)} if failed else {"content": json.dumps(answer)}
                added.append({"id": str(uuid4()), "role": "tool", "toolCallId": call.id, **outcome})
            elif failed:
                resume.append({"interruptId": call.id, "status": "cancelled"})
            else:
                payload = {"approved": answer} if call.kind == "approval" else answer
                resume.append({"interruptId": call.id, "status": "resolved", "payload": payload})
        return self.start_run(added, resume=resume)()

    def reopened(self, visitor=None, **config):
        saved = {"messages": self.messages, "state": self.seen["state"]}
        reopened = AgUi(self.node, visitor or self.visitor, **{**self.config, **saved, **config})
        reopened.seen = self.seen
        return reopened

    def start_resuming(self):
        return self.reopened(messages=[]).start_run()

    def retry(self):
        return self.start_run()()

    def custom(self, name):
        return [event["value"] for event in self.seen["events"] if event.get("name") == name]

    def having(self, **keys):
        return [message for message in self.messages if keys.items() <= message.items()]

    @property
    def place(self):
        return self.seen["state"]["ago"]

    @property
    def status(self):
        if self.seen["refusal"]:
            return "failed"
        last = self.seen["events"][-1]
        if last["type"] == "RUN_ERROR":
            return "aborted" if last["code"] == "abort" else "failed"
        assert last["type"] == "RUN_FINISHED"
        return "canceled" if last["outcome"]["type"] == "cancelled" else "waiting" if self.calls else "done"

    @property
    def error(self):
        return self.seen["refusal"]["message"] if self.seen["refusal"] else self.seen["events"][-1]["code"]

    @property
    def texts(self):
        return [message["content"] for message in self.having(role="assistant") if message.get("content")]

    @property
    def thoughts(self):
        return [message["content"] for message in self.having(role="reasoning")]

    @property
    def activities(self):
        return [message["content"] for message in self.having(activityType="ago.activity")]

    @property
    def decisions(self):
        return [decision["status"] for decision in self.custom("ago.decision")]

    @property
    def calls(self):
        made = {event["toolCallId"] for event in self.seen["events"] if event["type"] == "TOOL_CALL_END"}
        functions = [
            Call("function", call["id"], json.loads(call["function"]["arguments"]))
            for message in self.messages
            for call in message.get("toolCalls", ())
            if call["id"] in made
        ]
        return [*map(self._interrupt, self.seen["interrupts"]), *functions]

    def _interrupt(self, asked):
        if asked["reason"] == "confirmation":
            return Call("approval", asked["id"], asked.get("message"))
        return Call("form", asked["id"], asked["responseSchema"])

    def _check(self):
        for stream in self.node.events("stream"):
            assert_valid_ag_ui(events_in(stream["body"]))


class AiSdk(Client):
    def start_sending(self, text="Hello", files=(), agent=None):
        parts = [
            {
                "type": "file",
                "filename": name,
                "mediaType": kind,
                "url": f"data:{kind};base64,{b64encode(data).decode()}",
            }
            for name, kind, data in files
        ]
        return self._start("sendMessage", {"text": text, "files": parts}, {"body": {"agent": agent}})

    def answer(self, *answers):
        for call, answer in zip(self.calls, answers, strict=True):
            assert not self.seen["wantsToSend"]
            if call.kind == "approval":
                step = "addToolApprovalResponse", {"id": call.id, "approved": answer}
            elif isinstance(answer, Exception):
                step = "addToolOutput", {"toolCallId": call.id, "state": "output-error", "errorText": str(answer)}
            else:
                step = "addToolOutput", {"toolCallId": call.id, "output": answer}
            self.seen = self.node.call("run", *step)
        assert self.seen["wantsToSend"]
        return self.retry()

    def retry(self):
        return self._start("sendMessage")()

    def regenerate(self):
        return self._start("regenerate")()

    def reopened(self, visitor=None, **config):
        reopened = AiSdk(self.node, visitor or self.visitor, **{**self.config, "messages": self.messages, **config})
        reopened.seen = self.seen
        return reopened

    def start_resuming(self):
        return self.reopened()._start("resumeStream")

    def parts(self, kind=None):
        answers = [message for message in self.messages if message["role"] == "assistant"]
        return [part for message in answers for part in message["parts"] if kind in (None, part["type"])]

    @property
    def place(self):
        return self.messages[-1]["metadata"]["ago"]

    @property
    def status(self):
        if self.seen["status"] == "error":
            return "failed"
        assert self.seen["status"] == "ready"
        if self.seen["isAbort"]:
            return "aborted"
        status = {"stop": "done", "tool-calls": "waiting", None: "canceled"}[self.seen.get("finishReason")]
        assert self.place["status"] == status
        return status

    @property
    def error(self):
        refused = self.seen["error"].startswith("{")
        return self.seen["error"] if refused else self.place["error"]

    @property
    def texts(self):
        texts = []
        for message in self.messages:
            kinds = [part["type"] for part in message["parts"]]
            rewrite = max((at for at, kind in enumerate(kinds) if kind == "data-ago-rewrite"), default=0)
            if message["role"] == "assistant":
                texts += [part["text"] for part in message["parts"][rewrite:] if part["type"] == "text"]
        return texts

    @property
    def thoughts(self):
        return [part["text"] for part in self.parts("reasoning")]

    @property
    def activities(self):
        return [part["data"] for part in self.parts("data-ago-activity")]

    @property
    def decisions(self):
        statuses = {"output-available": "confirmed", "output-denied": "rejected", "output-error": "expired"}
        return [statuses[part["state"]] for part in self.parts("tool-ago_approval") if part["state"] in statuses]

    @property
    def calls(self):
        calls = []
        for part in self.messages[-1]["parts"]:
            if part.get("state") == "approval-requested":
                calls.append(Call("approval", part["approval"]["id"], part["input"].get("message")))
            elif part.get("state") == "input-available" and part["type"] == "tool-ago_form":
                calls.append(Call("form", part["toolCallId"], part["input"]["schema"]))
            elif part.get("state") == "input-available":
                calls.append(Call("function", part["toolCallId"], part["input"]))
        return sorted(calls, key=lambda call: call.kind == "function")

    def _check(self):
        if self.seen["status"] == "ready" and not self.seen.get("isAbort"):
            # Otherwise an app with the stock predicates would send the same answers for ever.
            assert not self.seen["wantsToSend"]
            assert [part for part in self.messages[-1]["parts"] if part.get("state") == "streaming"] == []
