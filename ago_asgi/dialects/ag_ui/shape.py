"""`RunAgentInput`, with every list made to stop at its first error. Pydantic would build one for each item."""

from typing import Annotated, TypeAlias, TypeVar

from ag_ui import core
from pydantic import Field

T = TypeVar("T")
_List: TypeAlias = Annotated[list[T], Field(fail_fast=True)]


class _User(core.UserMessage):
    content: str | _List[core.ContentPart]


class _Assistant(core.AssistantMessage):
    tool_calls: _List[core.ToolCall] | None = None


class _Tool(core.ToolMessage):
    content: str | _List[core.ContentPart]


_Others: TypeAlias = core.DeveloperMessage | core.SystemMessage | core.ActivityMessage | core.ReasoningMessage


class RunInput(core.RunAgentInput):
    messages: _List[Annotated[_User | _Assistant | _Tool | _Others, Field(discriminator="role")]]  # type: ignore[assignment]
    tools: _List[core.Tool] | None = None
    context: _List[core.Context] | None = None
    resume: _List[core.ResumeEntry] | None = None
