"""Settle the text of each new message, from a browser or from the Python client, just before it goes to AGO."""

import io
from collections.abc import Callable
from contextvars import ContextVar
from typing import IO, TypeAlias

from ..config.visitors import Visitor
from ..errors import ConfigurationError, Failure
from ..identity import Identity
from ..messages import NewFile, NewMessage
from ..runtime.callbacks import PROVIDERS, MaybeAwaitable, call_guard, require_parameters
from ..texts import Text, is_text
from ..upstream.client import Outgoing

MessageHook: TypeAlias = Callable[[Identity, NewMessage], MaybeAwaitable[Text | None]]
# How deeply hooks are nested here. A hook that sends the agent a message sets off the hooks again.
_depth = ContextVar("message_hook_depth", default=0)


class MessageHooks:
    """The host's `on_message` hooks. Unlike the others, one that fails keeps the message from being sent."""

    def __init__(self, timeout: float) -> None:
        self._hooks: list[MessageHook] = []
        self._timeout = timeout

    def add(self, hook: MessageHook) -> None:
        require_parameters("An on_message hook", hook, "identity", "message")
        self._hooks.append(hook)

    async def apply(self, visitor: Visitor, request: Outgoing) -> None:
        """Put in `request` the text that the hooks leave, or raise the `Failure` that refuses it."""
        fields, uploads = request.fields or {}, request.uploads or ()
        for hook in self._hooks:
            message = NewMessage(
                text=fields["content"],
                files=[NewFile(upload.name, upload.content_type, _size_of(upload.content)) for upload in uploads],
                conversation_id=fields.get("conversation_id"),
                agent=fields.get("agent_id"),
                tenant=visitor.tenant,
            )
            fields["content"] = await self._text_after(hook, visitor.identity, message)
        # AGO's own client refuses to send a blank text, so AGO may not take one.
        if uploads and not fields["content"].strip():
            fields["content"] = ", ".join(upload.name for upload in uploads)

    async def _text_after(self, hook: MessageHook, identity: Identity, message: NewMessage) -> str:
        if _depth.get() > 1:
            raise ConfigurationError(
                "It asked the agent about a message that such a hook had sent, which could go on for ever. "
                "Give the hook's client an identity of its own, and return early for that identity."
            )
        outer = _depth.set(_depth.get() + 1)
        try:
            text: object = await call_guard(
                "An on_message hook", hook, identity, message, within=self._timeout, group=PROVIDERS, code="hook_error"
            )
        finally:
            _depth.reset(outer)
        if not (text is None or is_text(text)):
            fix = "Return a text or None, or raise a Refusal."
            raise Failure("hook_error", cause=f"An on_message hook returned a {type(text).__name__}. {fix}")
        return message.text if text is None else str(text)


def _size_of(content: IO[bytes] | bytes) -> int | None:
    if isinstance(content, bytes):
        return len(content)
    try:
        position = content.tell()
        size = content.seek(0, io.SEEK_END)
        content.seek(position)
    except (AttributeError, OSError):
        return None  # The Python client was given a stream, such as a pipe.
    return size
