"""Match a request to a row of the route table. A path to AGO is rebuilt from its row's template, never copied."""

import re
from collections.abc import Iterable
from typing import TypeVar
from urllib.parse import quote

from ..errors import Failure, MethodNotAllowed

ID_PATTERN = r"[A-Za-z0-9_-]{1,128}"
PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)\}", re.ASCII)
# Placeholders that hold names, not ids. A form's name is any one path segment.
# A chat's name never reaches AGO, so it may be anything.
_NAME_PATTERNS = {"form_name": r"(?!\.\.?\Z)[^/]+", "chat_name": r"(?s:.+)"}


class Address:
    """A method and a path template, such as `/turns/{message_id}`."""

    def __init__(self, method: str, template: str) -> None:
        self.method = method
        self.template = template
        self.pattern = re.compile(PLACEHOLDER.sub(_group, template.replace(".", r"\.")))

    def path(self, ids: dict[str, str]) -> str:
        return self.template.format_map({name: quote(value, safe="") for name, value in ids.items()})


Row = TypeVar("Row", bound=Address)


def match_route(rows: Iterable[Row], method: str, path: str, raw_path: bytes) -> tuple[Row, dict[str, str]]:
    """Return the first row that fits a request, and the values of its placeholders."""
    allowed: list[str] = []
    for row in rows:
        found = row.pattern.fullmatch(path)
        if found is None:
            continue
        if row.method != method:
            allowed.append(row.method)
            continue
        ids = found.groupdict()
        # The server has decoded the path, so an encoded slash would otherwise turn an id into a route.
        if "chat_name" not in ids and b"%2f" in raw_path.partition(b"?")[0].lower():
            raise Failure("not_found")
        return row, ids
    raise MethodNotAllowed(allowed) if allowed else Failure("not_found")


def _group(placeholder: re.Match[str]) -> str:
    name = placeholder[1]
    return f"(?P<{name}>{_NAME_PATTERNS.get(name, ID_PATTERN)})"
