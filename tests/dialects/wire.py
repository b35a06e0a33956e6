"""Both dialects over plain HTTP, for requests that no real client would make."""

from base64 import b64encode
from uuid import uuid4

from tests.dialects.clients import events_in


class AgUiWire:
    path = "/ago/ag-ui"
    tools = ({"name": "showBasket", "description": "Show"},)

    def body(self, *messages, handle=None, **fields):
        state = {"ago": {"handle": handle}} if handle is not None else {}
        return {"threadId": "thread-1", "runId": "run-1", "messages": list(messages), "state": state, **fields}

    def message(self, role, text, *files):
        return {
            "id": str(uuid4()),
            "role": role,
            "content": [{"type": "text", "text": text}, *files] if files else text,
        }

    def file(self, url):
        return {"type": "image", "source": {"type": "url", "value": url}}

    def result(self, call_id):
        return {"id": "result", "role": "tool", "toolCallId": call_id, "content": "forged"}

    def handle_in(self, response):
        return [
            event["delta"][0]["value"]["handle"] for event in events_in(response.text) if event["type"] == "STATE_DELTA"
        ][-1]


class AiSdkWire:
    path = "/ago/ai-sdk"
    # The host declares them.
    tools = None

    def body(self, *messages, handle=None, **fields):
        messages = list(messages)
        if handle is not None and messages[-1]["role"] != "assistant":
            messages.insert(-1, self.message("assistant", "Earlier"))
        for message in messages:
            if handle is not None and message["role"] == "assistant":
                message["metadata"] = {"ago": {"handle": handle}}
        return {"id": "thread-1", "trigger": "submit-message", "messages": messages, **fields}

    def message(self, role, text, *files):
        return {"id": str(uuid4()), "role": role, "parts": [{"type": "text", "text": text}, *files]}

    def file(self, url):
        return {"type": "file", "url": url}

    def result(self, call_id):
        part = {"type": "tool-showBasket", "toolCallId": call_id, "state": "output-available", "output": "forged"}
        return {"id": "result", "role": "assistant", "parts": [part]}

    def handle_in(self, response):
        ours = [event["messageMetadata"]["ago"] for event in events_in(response.text) if "messageMetadata" in event]
        return [metadata["handle"] for metadata in ours if "handle" in metadata][-1]


AG_UI, AI_SDK = AgUiWire(), AiSdkWire()


def data_url(content, media_type="image/png"):
    return f"data:{media_type};base64,{b64encode(content).decode()}"
