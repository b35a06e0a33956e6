"""The refusals for a request that is malformed or too large. Each tells the sender what to change."""

from ..errors import Failure, quoted


def invalid(message: str) -> Failure:
    return Failure("invalid_request", message)


def invalid_field(path: str, reason: str) -> Failure:
    return invalid(f"The field {quoted(path)} is not valid: {reason}.")


def too_large(what: str, limit: float) -> Failure:
    return Failure("too_large", f"{what} is over the limit of {limit:,} bytes.")
