"""The stand-in's conversations, in the shapes that AGO's history routes return."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from .wire import Stream


def now() -> str:
    return datetime.now(UTC).isoformat()


@dataclass(eq=False)
class Conversation:
    owner: str
    title: str
    id: str = field(default_factory=lambda: str(uuid4()))
    created_at: str = field(default_factory=now)
    messages: list[dict[str, Any]] = field(default_factory=list)
    handoff: dict[str, Any] | None = None
    was_handed_off: bool = False
    unread: int = 0
    blocking_message_id: str | None = None
    listeners: list[Stream] = field(default_factory=list)

    def add(self, role: str, content: str, status: str = "DONE", **keys: Any) -> dict[str, Any]:
        message = {"id": str(uuid4()), "role": role, "content": content, "status": status, "created_at": now(), **keys}
        self.messages.append(message)
        return message

    def transcript(self) -> list[dict[str, str]]:
        """What was said, without the notices of a takeover."""
        said = [message for message in self.messages if message["role"] != "system"]
        return [{"role": message["role"], "content": message["content"]} for message in said]

    def summary(self) -> dict[str, Any]:
        last = self.messages[-1]["created_at"] if self.messages else self.created_at
        return {"id": self.id, "title": self.title, "created_at": self.created_at, "last_message_at": last}

    def whole(self) -> dict[str, Any]:
        return {**self.summary(), "messages": self.messages, **self._handoff_keys(), **self.viewer_keys()}

    def viewer_keys(self) -> dict[str, Any]:
        blocking = self.blocking_message_id
        return {
            "viewer_id": "stand-in",
            "interaction": {"can_send_message": not blocking, "blocking_message_id": blocking},
        }

    def active_handoff(self) -> dict[str, Any]:
        return {"handoff": self.handoff} if self.handoff else {}

    def ask_for_staff(self, available: bool) -> None:
        handoff = {"state": "waiting", "agent_name": None, "requested_at": now()}
        self._change_handoff(handoff, event="handoff_requested", available=available)

    def hand_to(self, staff_name: str) -> None:
        before = self.handoff or {}
        event = "handoff_transferred" if before.get("state") == "human" else "handoff_accepted"
        handoff = {"state": "human", "agent_name": staff_name, "requested_at": before.get("requested_at") or now()}
        self._change_handoff(handoff, event=event, agent_name=staff_name)

    def hand_back(self) -> None:
        self._change_handoff(None, event="handoff_ended")

    def add_staff_message(self, text: str, **keys: Any) -> None:
        self.add("staff", text, **keys)
        self.unread += 1
        self._announce()

    def mark_read(self) -> dict[str, Any]:
        self.unread = 0
        return self.summary()

    def listen(self) -> Stream:
        stream = Stream()
        self.listeners = [*(listener for listener in self.listeners if listener.open), stream]
        stream.write({"type": "ready", **self._handoff_keys()})
        return stream

    def _change_handoff(self, handoff: dict[str, Any] | None, **notice: Any) -> None:
        self.handoff = handoff
        self.was_handed_off = True
        self.add("system", json.dumps(notice))
        self._announce()

    def _handoff_keys(self) -> dict[str, Any]:
        # Null ends a handoff, while a missing key says nothing.
        return {"handoff": self.handoff} if self.was_handed_off else {}

    def _announce(self) -> None:
        for listener in self.listeners:
            listener.write({"type": "update", **self._handoff_keys()})
