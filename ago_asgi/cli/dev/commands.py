"""What a developer types in the chat in place of a model: `/` lists the functions, and `/name {...}` calls one."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ...protocol.names import FUNCTION_PREFIX
from ...testing import FunctionCall, Prompt
from ...testing.rules import parse_json
from ...testing.steps import Responder, Step

_COMMAND = re.compile(r"/\s*([\w.-]*)\s*(.*)", re.DOTALL)
_GREETING = "This is a stand-in, not AGO, and it has no model. Send `/` to list the functions that you can call."
_EXAMPLE_VALUES = {"integer": 1, "number": 1, "boolean": True, "array": [], "object": {}}
# Some keyboards type these in place of straight ones.
_CURLY_QUOTES = str.maketrans("“”„", '"""')


def by_short_name(prompt: Prompt) -> dict[str, dict[str, Any]]:
    """The functions on offer, by the names that the site gave them. A page's function keeps a name that both have."""
    return {
        name if name.removeprefix(FUNCTION_PREFIX) in prompt.functions else name.removeprefix(FUNCTION_PREFIX): function
        for name, function in prompt.functions.items()
    }


def answer(prompt: Prompt, withheld: Mapping[str, str], respond: Responder | None) -> Step:
    """`withheld` says why each of the site's other functions is not on offer. `respond` gets what is no command."""
    command = _COMMAND.fullmatch(prompt.content.strip())
    if command is None:
        return respond or re.findall(r"\S+\s*", _GREETING)
    typed, arguments = command.groups()
    offered = by_short_name(prompt)
    if not (typed or arguments):
        return _listing(offered, withheld)
    known = {**prompt.functions, **offered}
    if name := _named(typed, known):
        return _call(name, known[name], arguments)
    if name := _named(typed.removeprefix(FUNCTION_PREFIX), withheld):
        return f"`{name}` is not on offer to this visitor: {withheld[name]}."
    return respond or f"There is no such function. {_listing(offered, withheld)}"


def _named(typed: str, names: Mapping[str, object]) -> str | None:
    return typed if typed in names else next((name for name in names if name.casefold() == typed.casefold()), None)


def _listing(offered: Mapping[str, dict[str, Any]], withheld: Mapping[str, str]) -> str:
    lines = ["On offer to this visitor:\n" if offered else "No function is on offer to this visitor."]
    for name, function in offered.items():
        summary = " ".join(str(function.get("description", "")).partition("\n\n")[0].split())
        lines.append(f"- `{_example(name, function)}` {summary}")
    if withheld:
        lines += ["\nNot on offer:\n", *(f"- `{name}`: {why}." for name, why in withheld.items())]
    return "\n".join(lines)


def _example(name: str, function: dict[str, Any]) -> str:
    schema = function.get("parameters") or {}
    arguments = {
        key: (described.get("enum") or [_EXAMPLE_VALUES.get(str(described.get("type")), "text")])[0]
        for key, described in schema.get("properties", {}).items()
        if key in schema.get("required", ())
    }
    return f"/{name} {json.dumps(arguments, ensure_ascii=False)}" if arguments else f"/{name}"


def _call(name: str, function: dict[str, Any], typed: str) -> Iterator[Step]:
    arguments = _json_object(typed or "{}")
    if arguments is None:
        yield f"The arguments must be a JSON object, as in `{_example(name, function)}`."
        return
    yield FunctionCall(function["name"], arguments)
    yield _report


def _json_object(text: str) -> dict[str, Any] | None:
    for spelling in (text, text.translate(_CURLY_QUOTES)):
        try:
            value = parse_json(spelling)
        except (ValueError, RecursionError):
            continue
        return value if isinstance(value, dict) else None
    return None


def _report(prompt: Prompt) -> str:
    if not prompt.results:
        return "The page was asked to run it, and does not have the agent wait for a result."
    outcome = {key: value for key, value in prompt.results[-1].items() if key != "_type"}
    return f"The agent would get:\n\n```json\n{json.dumps(outcome, indent=2, ensure_ascii=False)}\n```"
