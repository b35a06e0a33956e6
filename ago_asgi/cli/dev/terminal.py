"""What `ago-asgi dev` prints of each turn. Unlike the log it shows values, but never what answered a question."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic_core import to_jsonable_python
from starlette.datastructures import UploadFile

from ...functions.call import CallRecord, FunctionError
from ...functions.definition import ServerFunction
from ...identity import Identity
from ...messages import NewMessage


async def show_message(identity: Identity, message: NewMessage) -> None:
    _begin(identity, f": {message.text}")
    _show(*(("file", f"{file.name} ({file.size} bytes)") for file in message.files))


def show_prompt(context: Mapping[str, Any], offered: Iterable[str], withheld: Mapping[str, str]) -> None:
    _show(
        *(("context", f"{key} {_json(entry.get('data', entry))}") for key, entry in context.items()),
        ("offered", ", ".join(offered) or "nothing"),
        *(("withheld", f"{name}: {why}") for name, why in withheld.items()),
    )


async def show_call(functions: Mapping[str, ServerFunction], identity: Identity, record: CallRecord) -> None:
    function = functions.get(record.name)
    asked = [questioner.parameter for questioner in function.questioners] if function else []
    arguments = {name: "(the visitor's answer)" if name in asked else value for name, value in record.arguments.items()}
    if record.outcome == "done":
        detail = f"{_json(record.result)} ({record.seconds:.2f} s)"
    elif isinstance(record.error, FunctionError):
        detail = str(record.error)
    else:
        # Its text may quote an answer. The log has the traceback.
        detail = type(record.error).__name__ if record.error else ""
    if record.message_id is None:
        _begin(identity, " pressed a card's button")
    _show(("call", f"{record.name} {_json(arguments)}"), (record.outcome, detail))


def show_page_call(name: str, arguments: object, result: object) -> None:
    _show(("call", f"{name} {_json(arguments)} (in the page)"), ("result", _json(result)))


def _begin(identity: Identity, what: str) -> None:
    who = f"Visitor {identity.id}" if identity.signed_in else "A guest"
    print(f"\n{_printable(who + what)}\n", end="", flush=True)


def _show(*rows: tuple[str, str]) -> None:
    # One write, since the site and the stand-in print from different threads.
    print("".join(f"  {label:<9} {_printable(text)}".rstrip() + "\n" for label, text in rows), end="", flush=True)


def _json(value: object) -> str:
    return json.dumps(to_jsonable_python(value, fallback=_as_text, bytes_mode="base64"), ensure_ascii=False)


def _as_text(value: object) -> str | None:
    return value.filename if isinstance(value, UploadFile) else str(value)


def _printable(text: str) -> str:
    """So that no text can start a line of its own, or send the terminal a command."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
