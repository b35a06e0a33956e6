"""A click on an A2UI surface, which reaches the agent as a message."""

from ag_ui import core

from ...gateway.bad_input import invalid_field
from ..encoder import to_json
from ..handle import digest
from ..intent import Intent, UserMessage

# A2UI's middleware also adds the click to the transcript, as a call of this name and its result.
_LOG_TOOL = "log_a2ui_event"


def without_logged_click(messages: list[core.Message]) -> list[core.Message]:
    match messages[-2:]:
        case [core.AssistantMessage(tool_calls=[call]), core.ToolMessage()] if call.function.name == _LOG_TOOL:
            return messages[:-2]
    return messages


def add_click(intent: Intent, action: object) -> None:
    """Make `forwardedProps.a2uiAction` the run's message, or the end of it."""
    if action is None:
        return
    click = action.get("userAction") if isinstance(action, dict) else None
    if not isinstance(click, dict):
        raise invalid_field("forwardedProps.a2uiAction.userAction", "Input should be an object")
    described = to_json(click).encode(errors="replace").decode()
    # CopilotKit repeats the click in the runs that bring the results of its answer's calls.
    if digest(described) == intent.handle.click and intent.responses:
        return
    said = intent.message or UserMessage("", [])
    text = f"{said.text}\n\n[The visitor used a control that you showed: {described}]".lstrip()
    intent.message = said._replace(text=text, click=digest(described))
