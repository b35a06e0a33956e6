"""The stand-in's conversations, in the shapes that AGO's history routes return."""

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
    listeners: list[Stream] = field(default_factory=list)

    def add(self, role: str, content: str, status: str = "DONE", **keys: Any) -> dict[str, Any]:
        message = {"id": str(uuid4()), "role": role, "content": content, "status": status, "created_at": now(), **keys}
        self.messages.append(message)
        return message

    def summary(self) -> dict[str, Any]:
        last = self.messages[-1]["created_at"] if self.messages else self.created_at
        return {"id": self.id, "title": self.title, "created_at": self.created_at, "last_message_at": last}

    def whole(self) -> dict[str, Any]:
        return {**self.summary(), "messages": self.messages, **self.handoff_keys()}

    def handoff_keys(self) -> dict[str, Any]:
        return {"handoff": self.handoff} if self.handoff else {}

    def announce(self) -> None:
        for listener in self.listeners:
            listener.write({"type": "update", **self.handoff_keys()})
