"""`ago-asgi functions`: each server function as the model will read it, and what AGO would handle badly."""

import json
import logging
import re
import sys
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from logging.handlers import BufferingHandler
from typing import Any

from ..app import Ago
from ..errors import logger
from ..functions.additions import MAX_FUNCTIONS
from ..functions.definition import ServerFunction
from ..functions.questions import Questioner
from ..functions.schema import Schema, warn_of_nested_parameters
from ..texts import is_text
from .loading import load_site, replace_settings

# AGO's SDK says that the model chooses worse among more.
_BEST_MAX_FUNCTIONS = 10
_OFFERED_TO = {
    "signed_in": "signed-in visitors",
    "available": "visitors for whom its `available` says so",
    "buttons": "card buttons only: the model never reads it",
}
_NONE = "There are no server functions. If other modules add them, name your app instead, as in shop.app:app."


def print_functions(name: str, *, as_json: bool) -> None:
    functions, logged = _load(name)
    described = [_describe(function) for function in functions]
    warnings = [*logged, *_warnings_about([function for function in functions if function.for_agent])]
    size = sum(each["bytes"] for each in described)
    if as_json:
        print(json.dumps({"functions": described, "bytes": size, "warnings": warnings}, indent=2))
        return
    for each in described:
        print(*_lines_of(each), "", sep="\n")
    count = sum(function.for_agent for function in functions)
    print(f"For the agent: {count}, which add up to {size:,} bytes to each message." if functions else _NONE)
    for warning in warnings:
        print(f"Warning: {warning}")


def _load(name: str) -> tuple[list[ServerFunction], list[str]]:
    """Also returns what the package logged meanwhile, such as that a route was left out."""
    replace_settings("https://stand-in.invalid", "a secret that nothing uses", enabled=False)
    log = BufferingHandler(sys.maxsize)
    log.setLevel(logging.WARNING)
    logger.addHandler(log)
    logger.propagate = False
    with redirect_stdout(sys.stderr):
        app, agos = load_site(name, "shop.chat:ago")
    # The site's own logging settings may have undone the above.
    logger.handlers, logger.disabled, logger.propagate = [log], False, False
    logger.setLevel(logging.WARNING)
    functions: list[ServerFunction] = []
    for ago in [app] if isinstance(app, Ago) else agos:
        ago._site_routes.review(app)
        functions += ago._registry.functions.values()
    for function in functions:
        if function.for_agent:
            warn_of_nested_parameters(function.name, function.arguments.schema)
    return functions, list(dict.fromkeys(record.getMessage() for record in log.buffer))


def _warnings_about(functions: Sequence[ServerFunction]) -> Iterator[str]:
    for function in functions:
        # Without a docstring, a function or a route is described by its name.
        if _letters_of(function.description) == _letters_of(function.name):
            yield f"{function.name} has no description. Say in a docstring when the agent is to use it."
    fix = "Use available= to offer each visitor fewer."
    if surplus := ", ".join(function.name for function in functions[MAX_FUNCTIONS:]):
        yield f"AGO takes at most {MAX_FUNCTIONS} functions, so a visitor who may use all goes without {surplus}. {fix}"
    elif len(functions) > _BEST_MAX_FUNCTIONS:
        yield f"The model chooses worse among more than {_BEST_MAX_FUNCTIONS} functions, with the page's own. {fix}"


def _letters_of(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def _describe(function: ServerFunction) -> dict[str, Any]:
    declaration = function.declaration()
    size = len(json.dumps(declaration, ensure_ascii=False, separators=(",", ":")).encode())
    return {
        **declaration,
        "offered_to": "buttons" if not function.for_agent else "available" if function.available else "signed_in",
        "questions": [_describe_question(questioner) for questioner in function.questioners],
        "files": function.upload and function.upload.name,
        "card": function.card and _name_of(function.card.function.function),
        "bytes": size if function.for_agent else 0,
    }


def _describe_question(questioner: Questioner) -> dict[str, str | None]:
    wording = questioner.wording
    return {
        "parameter": questioner.parameter,
        "text": str(wording) if is_text(wording) else None,
        "written_by": _name_of(wording) if callable(wording) else None,
    }


def _name_of(function: object) -> str:
    return getattr(getattr(function, "func", function), "__name__", type(function).__name__)


def _lines_of(function: dict[str, Any]) -> Iterator[str]:
    yield function["name"] + (f"  ({function['bytes']:,} bytes)" if function["bytes"] else "")
    yield textwrap.indent(function["description"], "  ")
    rows = [("takes", line) for line in _parameter_lines(function["parameters"])]
    if function["files"]:
        rows.append(("files", f"{function['files']}: what the visitor attached"))
    for question in function["questions"]:
        text = f'"{question["text"]}"' if question["text"] else "a list of its arguments"
        text = f"written by {question['written_by']}" if question["written_by"] else text
        rows.append(("asks", f"{question['parameter']}: {text}") if question["parameter"] else ("confirms", text))
    if function["card"]:
        rows.append(("card", function["card"]))
    for label, text in [*rows, ("for", _OFFERED_TO[function["offered_to"]])]:
        yield f"    {label:<10}{text}"


def _parameter_lines(schema: Schema) -> Iterator[str]:
    for name, described in schema["properties"].items():
        facts = [described["type"], "required" if name in schema["required"] else "optional"]
        others = {key: value for key, value in described.items() if key not in ("type", "description")}
        facts += [f"{key} {json.dumps(value, ensure_ascii=False)}" for key, value in others.items()]
        yield f"{name}: {', '.join(facts)}" + (f". {described['description']}" if "description" in described else "")
