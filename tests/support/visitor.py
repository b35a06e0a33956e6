"""A browser's side of the wire, over real sockets."""

import json
from contextlib import contextmanager
from typing import NamedTuple

import httpx

API = "/ago/api/sdk/v1"


class Event(NamedTuple):
    id: str | None
    name: str | None
    data: dict


def events(response):
    """Yield a stream's frames as they arrive. As strict as AGO's own client: LF, and one `data: ` line."""
    pending = b""
    for chunk in response.iter_bytes():
        *blocks, pending = (pending + chunk).split(b"\n\n")
        for block in blocks:
            fields = dict(line.split(": ", 1) for line in block.decode().split("\n") if not line.startswith(":"))
            if "data" in fields:
                yield Event(fields.get("id"), fields.get("event"), json.loads(fields["data"]))


def text_of(frames):
    text = ""
    for frame in frames:
        text = frame.data.get("full_content", text + frame.data.get("content", ""))
    return text


def error_of(response):
    """The status and code of a refusal."""
    response.read()
    return response.status_code, response.json()["error"]["code"]


class Visitor(httpx.Client):
    """Keeps cookies and always sends a guest id, as AGO's SDK does."""

    def __init__(self, address, name=None, guest_id="guest-0123456789abcdef"):
        super().__init__(
            base_url=address, headers={"X-User-Anon-Id": guest_id}, timeout=30, trust_env=False, verify=False
        )
        if name:
            self.get(f"/sign-in/{name}").raise_for_status()

    def like_our_widget(self):
        """From now on, failures arrive as a frame and a clean end, not as a cut connection."""
        self.headers["X-Ago-Viewer"] = self.get("/ago/session").json()["viewer"]
        return self

    @contextmanager
    def asking(self, content="Hello", **fields):
        """Yield the answer's frames as they arrive. Leaving the block drops the connection."""
        with self.stream("POST", f"{API}/messages", json={"content": content, **fields}) as response:
            assert response.status_code == 200, response.read()
            yield events(response)

    def ask(self, content="Hello", **fields):
        with self.asking(content, **fields) as frames:
            return list(frames)
