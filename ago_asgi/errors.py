"""Everything this package raises, and the envelope in which a browser hears of it.

A failure has two texts: `message` is fit for a visitor, while `str(error)` gives the
cause and its fix, and goes only to the log or to the host's own code.
"""

import logging
import traceback
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .messages import Reply

logger = logging.getLogger("ago_asgi")
_LOGGED_CAUSES = 5

_CODES = {
    "invalid_request": (400, "The request is not valid."),
    "visitor_id_required": (400, "Send an X-User-Anon-Id header of 16 to 128 letters, digits, '-' or '_'."),
    "sign_in_required": (401, "Please sign in to chat."),
    "cross_site": (403, "This chat can only be used from its own site."),
    "agent_not_allowed": (403, "This assistant is not available here."),
    "forbidden": (403, "You are not allowed to do this."),
    "not_found": (404, "There is nothing at this address."),
    "method_not_allowed": (405, "This address does not accept that method."),
    "viewer_changed": (409, "Someone else is signed in now. Please reload the page."),
    "turn_running": (409, "The assistant is still working on this answer."),
    "too_large": (413, "This is too large to send."),
    "rate_limited": (429, "You are going too fast. Please try again shortly."),
    "identity_error": (500, "We could not tell who you are. Please try again later."),
    "upstream_unreachable": (502, "The assistant cannot be reached. Please try again later."),
    "upstream_error": (502, "The assistant ran into a problem. Please try again."),
    "overloaded": (503, "The assistant is busy. Please try again shortly."),
    "upstream_timeout": (504, "The assistant took too long to answer. Please try again."),
}
_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


class AgoError(Exception):
    """The base of every error raised here. `code` is stable; the text is not."""

    code: str = "error"


class ConfigurationError(AgoError):
    """An argument or a setting is wrong. The text says how to fix it."""

    code = "configuration_error"


class Refused(AgoError):
    """AGO turned a call of the Python client down. `code` is AGO's own, if it gave one."""

    def __init__(self, message: str, code: str | None, status: int) -> None:
        super().__init__(message)
        self.code = code or "refused"
        self.status = status


class ReplyError(AgoError):
    """The Python client got no usable answer. `reply` holds what did arrive."""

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
    """A request that was refused, or that AGO could not answer."""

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
        kind = _TYPES.get(self.status, "api_error" if self.status >= 500 else "invalid_request_error")
        return {"error": {"type": kind, "code": self.code, "message": self.message}}

    def log(self) -> None:
        """Only a failure with a cause asks something of the host; the rest are the visitor's own."""
        if self.cause is None:
            logger.debug("%s: %s", self.code, self.message)
        else:
            logger.log(logging.ERROR if self.status >= 500 else logging.WARNING, "%s: %s", self.code, self.cause)


class MethodNotAllowed(Failure):
    def __init__(self, allowed: list[str]) -> None:
        super().__init__("method_not_allowed")
        self.allowed = allowed


def log_exception(what: str, error: BaseException) -> None:
    """Log the failure of the host's code with its traceback, escaped: an exception's text may quote a visitor."""
    found = [error]
    reports: list[str] = []
    while found and len(reports) < _LOGGED_CAUSES:
        error = found.pop(0)
        trace = "".join(traceback.format_tb(error.__traceback__))
        reports.append(f"{trace}{type(error).__name__}: {str(error)[:1000]!a}")
        cause = error.__cause__ if error.__suppress_context__ else error.__context__
        found += error.exceptions if isinstance(error, BaseExceptionGroup) else [cause] if cause else []
    logger.error("%s\n%s", what, "\nCaused by:\n".join(reports))


def quoted(text: object) -> str:
    """Untrusted text as one short, escaped line for a log or an error."""
    return ascii(str(text)[:100])
