"""The functions that a front end runs, in the form that AGO reads."""

from typing import Any, NamedTuple

from anyio import to_thread

from ..config.limits import Limits, ceiling
from ..functions.schema import Schema, flatten
from ..gateway.bad_input import invalid_field, too_large
from ..gateway.body.json_input import count_values
from .encoder import APPROVAL_TOOL, FORM_TOOL, to_json

_LABEL = "The list of tools"


class PageTool(NamedTuple):
    """A tool as a request describes it. `field` is where the request has it."""

    field: str
    name: str
    description: str | None
    parameters: Any


async def functions_from(tools: list[PageTool], limits: Limits) -> list[dict[str, Any]]:
    # A page registers our own tools in order to draw them. The agent must not call them.
    tools = [tool for tool in tools if tool.name not in (APPROVAL_TOOL, FORM_TOOL)]
    return await to_thread.run_sync(_functions_from, tools, limits) if tools else []


def plain_parameters(schema: Any) -> Schema:
    """Raises `ValueError` for what is no JSON Schema."""
    try:
        # Nothing here could fill in a value that the model leaves out, so what is required stays required.
        return {**flatten(schema), **({"required": schema["required"]} if "required" in schema else {})}
    except (AttributeError, LookupError, RecursionError, TypeError) as error:
        raise ValueError("Not a JSON Schema") from error


def _functions_from(tools: list[PageTool], limits: Limits) -> list[dict[str, Any]]:
    count_values(to_json(tools).encode(errors="replace"), _LABEL, ceiling(limits.json_values))
    functions, size = [], 0
    for tool in tools:
        try:
            parameters = plain_parameters(tool.parameters or {})
        except ValueError:
            raise invalid_field(f"{tool.field}.parameters", "Input should be a JSON Schema") from None
        functions.append({"name": tool.name, "description": tool.description or tool.name, "parameters": parameters})
        # A schema grows as its references are written out.
        size += len(to_json(functions[-1]))
        if size > ceiling(limits.json_bytes):
            raise too_large(_LABEL, ceiling(limits.json_bytes))
    return functions
