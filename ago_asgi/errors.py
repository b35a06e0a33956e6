"""Everything this package raises, and the envelope in which a browser hears of it.

A failure has two texts: `message` is fit for a visitor, while `str(error)` gives the
cause and its fix, and goes only to the log or to the host's own code.
"""

import logging
import math
import traceback
from contextvars import ContextVar
from datetime import timedelta
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .messages import Reply

logger = logging.getLogger("ago_asgi")
_LOGGED_CAUSES = 5
# Set for the rest of a call, and the tasks that it starts, once the visitor has answered one of its forms.
holds_answers = ContextVar("holds_answers", default=False)

_CODES = {
    "invalid_request": (400, "The request is not valid."),
    "visitor_id_required": (400, "Send an X-User-Anon-Id header of 16 to 128 letters, digits, '-' or '_'."),
    "sign_in_required": (401, "Please sign in to chat."),
    "cross_site": (403, "This chat can only be used from its own site."),
    "agent_not_allowed": (403, "This assistant is not available here."),
    "forbidden": (403, "You are not allowed to do this."),
    "refused": (403, "You cannot do this right now."),
    "not_found": (404, "There is nothing at this address."),
    "method_not_allowed": (405, "This address does not accept that method."),
    "request_timeout": (408, "This took too long to send. Please check your connection and try again."),
    "viewer_changed": (409, "Someone else is signed in now. Please reload the page."),
    "turn_running": (409, "The assistant is still working on this answer."),
    "already_sent": (409, "This has been sent already."),
    "maybe_sent": (409, "This may have arrived already, so it was not sent again. Please ask the assistant."),
    "already_running": (409, "This is being done already."),
    "too_large": (413, "This is too large to send."),
    "invalid_answer": (422, "Please check your answer."),
    "rate_limited": (429, "You are going too fast. Please try again shortly."),
    "identity_error": (500, "We could not tell who you are. Please try again later."),
    "hook_error": (500, "Your message was not sent. Please try again later."),
    "card_failed": (500, "This card could not be shown. Please try again."),
    "upstream_unreachable": (502, "The assistant cannot be reached. Please try again later."),
    "upstream_error": (502, "The assistant ran into a problem. Please try again."),
    "action_done": (502, "The action was done, but the assistant could not finish its answer."),
    "action_in_doubt": (502, "The action may have been done. Please check before you ask for it again."),
    "action_not_done": (
        503,
        "The server restarted, so the action that was waiting for your answer was not done. "
        "You can ask for that action again.",
    ),
    "overloaded": (503, "The assistant is busy. Please try again shortly."),
    "upstream_timeout": (504, "The assistant took too long to answer. Please try again."),
}
_REFUSAL_STATUSES = (402, 403, 429)
_TYPES = {401: "authentication_error", 402: "permission_error", 403: "permission_error", 429: "rate_limit_error"}


class AgoError(Exception):
    """The base of every error raised here. `code` is stable; the text is not."""

    code: str = "error"


class ConfigurationError(AgoError):
    """An argument or a setting is wrong. The text says how to fix it."""

    code = "configuration_error"


class Refused(AgoError):
    """AGO turned a call of the Python client down.

    Args:
        message: What AGO said, escaped for a log.
        code: AGO's own error code, if it gave one.
        status: The HTTP status of AGO's reply.
    """

    def __init__(self, message: str, code: str | None, status: int) -> None:
        super().__init__(message)
        self.code = code or "refused"
        self.status = status


class ReplyError(AgoError):
    """The Python client got no usable answer.

    Args:
        message: What went wrong.
        reply: What did arrive.
    """

    def __init__(self, message: str, reply: "Reply") -> None:
        super().__init__(message)
        self.reply = reply


class EmptyReply(ReplyError):
    """AGO said nothing, as it does for an unknown agent."""

    code = "empty_reply"


class FailedReply(ReplyError):
    """AGO reported an error, or the turn could not be carried on."""

    code = "failed_reply"


class CutReply(ReplyError):
    """The stream ended before the answer did. The rest may turn up in the conversation's history."""

    code = "cut_reply"


class InvalidOutput(ReplyError):
    """The agent gave no valid result for `output_type`."""

    code = "invalid_output"


class Failure(AgoError):
    """A request that was refused, or that AGO could not answer.

    The gateway turns one into an error response. It reaches your own code from the Python client, and from an
    `Identity` that is given a bad value.

    Args:
        code: One of the error codes in the docs, such as `upstream_timeout`. It decides `status`.
        message: What the visitor reads, in place of the code's usual text.
        cause: What went wrong and how to fix it, for the log and for `str(error)`.
        retry_after: The value of the response's `Retry-After` header.
    """

    def __init__(
        self, code: str, message: str | None = None, *, cause: str | None = None, retry_after: str | None = None
    ) -> None:
        self.code = code
        self.status, usual_message = _CODES[code]
        self.message = message or usual_message
        self.cause = cause
        self.retry_after = retry_after
        super().__init__(cause or self.message)

    def envelope(self) -> dict[str, Any]:
        """The JSON body that tells a browser of this failure. It leaves out `cause`."""
        kind = _TYPES.get(self.status, "api_error" if self.status >= 500 else "invalid_request_error")
        return {"error": {"type": kind, "code": self.code, "message": self.message}}

    def log(self) -> None:
        """Log the failure. One without a cause is the visitor's own, and is logged only for debugging."""
        if self.cause is None:
            logger.debug("%s: %s", self.code, self.message)
        else:
            logger.log(logging.ERROR if self.status >= 500 else logging.WARNING, "%s: %s", self.code, self.cause)


class Refusal(Failure):
    """Raise it in `identify`, `tenant`, `authorize` or an `on_message` hook to turn a visitor down in your own words.

    Args:
        message: What the visitor reads, as plain text, such as "Your plan's monthly quota is used up."
        status: 402, 403 or 429.
        retry_after: How long until it is worth trying again, in seconds or as a `timedelta`.
    """

    def __init__(self, message: str, status: int = 403, retry_after: float | timedelta | None = None) -> None:
        # A lazily translated string is an object until it is printed.
        text = "" if message is None else str(message).strip()
        seconds = retry_after.total_seconds() if isinstance(retry_after, timedelta) else retry_after
        if not text:
            raise ConfigurationError("A Refusal needs a message for the visitor.")
        if status not in _REFUSAL_STATUSES:
            raise ConfigurationError("A Refusal's status must be 402, 403 or 429.")
        if seconds is not None and not (isinstance(seconds, int | float) and math.isfinite(seconds)):
            raise ConfigurationError("A Refusal's retry_after must be a number of seconds or a timedelta.")
        super().__init__("refused", text, retry_after=None if seconds is None else str(max(math.ceil(seconds), 0)))
        self.status = int(status)


class NotConnected(Failure):
    """No connection to AGO was made in time. Unlike after other timeouts, nothing can have arrived."""

    def __init__(self, cause: str) -> None:
        super().__init__("upstream_timeout", cause=cause)


class MethodNotAllowed(Failure):
    """The path exists, but only for the methods in `allowed`."""

    def __init__(self, allowed: list[str]) -> None:
        super().__init__("method_not_allowed")
        self.allowed = allowed


class InvalidAnswer(Failure):
    """The answer to a server function's question was refused. `fields` has a reason for each dotted path."""

    def __init__(self, fields: dict[str, str]) -> None:
        super().__init__("invalid_answer")
        self.fields = fields

    def envelope(self) -> dict[str, Any]:
        return {"error": {**super().envelope()["error"], "fields": self.fields}}


def log_exception(what: str, error: BaseException, *, may_quote_answers: bool = False) -> None:
    """Log the failure of the host's code with its traceback, escaped: an exception's text may quote a visitor.

    Where it could quote what they put in a form, as a database's errors do, the text is left out.
    """
    is_private = may_quote_answers or holds_answers.get()
    found = [error]
    reports: list[str] = []
    while found and len(reports) < _LOGGED_CAUSES:
        error = found.pop(0)
        trace = "".join(traceback.format_tb(error.__traceback__))
        text = "(left out, since it may quote the visitor's answers)" if is_private else ascii(str(error)[:1000])
        reports.append(f"{trace}{type(error).__name__}: {text}")
        cause = error.__cause__ if error.__suppress_context__ else error.__context__
        found += error.exceptions if isinstance(error, BaseExceptionGroup) else [cause] if cause else []
    logger.error("%s\n%s", what, "\nCaused by:\n".join(reports))


def quoted(text: object) -> str:
    """Untrusted text as one short, escaped line for a log or an error."""
    return ascii(str(text)[:100])
