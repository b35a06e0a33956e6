"""What AGO is known to refuse. `FakeAgo(strict=False)` leaves these rules out."""

import json
from pathlib import PurePosixPath
from typing import Any, NoReturn

from .records import Received
from .wire import Rejection

MAX_FUNCTIONS = 30
MAX_COMMENT_LENGTH = 5_000
MAX_TICKET_LENGTH = 65_535
MAX_RECORDING_BYTES = 25_000_000


def parse_json(text: str | bytes) -> Any:
    """Parse JSON as its standard defines it. Python alone would also read NaN and Infinity."""

    def refuse(constant: str) -> NoReturn:
        raise ValueError(f"{constant} is not JSON.")

    return json.loads(text, parse_constant=refuse)


def check_message(request: Received) -> None:
    check_functions(request)
    if request.body.get("hidden") and not request.body.get("conversation_id"):
        raise _invalid("A conversation cannot begin with a hidden message.")


def check_functions(request: Received) -> None:
    if len(request.body.get("client_functions") or ()) > MAX_FUNCTIONS:
        raise _invalid(f"A message may have at most {MAX_FUNCTIONS} client_functions.")


def check_feedback(request: Received) -> None:
    if len(str(request.body.get("comment") or "")) > MAX_COMMENT_LENGTH:
        raise _invalid(f"A comment may have at most {MAX_COMMENT_LENGTH:,} characters.")


def check_ticket(request: Received) -> None:
    if len(str(request.body.get("body") or "")) > MAX_TICKET_LENGTH:
        raise _invalid(f"A ticket's body may have at most {MAX_TICKET_LENGTH:,} characters.")
    for custom_field in request.body.get("custom_fields") or ():
        if not (isinstance(custom_field, dict) and isinstance(custom_field.get("value"), str)):
            raise _invalid("custom_fields must be a list of objects whose values are strings.")


def check_recording(request: Received) -> None:
    for file in request.files:
        if file.size > MAX_RECORDING_BYTES:
            raise Rejection(413, "file_too_large", "The recording is too large.")
        extension = PurePosixPath(file.name).suffix.removeprefix(".")
        if extension not in (file.content_type or ""):
            raise _invalid("The recording's extension does not match its type.")


def _invalid(message: str) -> Rejection:
    return Rejection(422, "validation_error", message)
