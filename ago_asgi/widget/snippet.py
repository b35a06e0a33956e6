"""The widget's script tag. It is rendered here because the host's own templates may not autoescape."""

import json
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import jinja2
from markupsafe import Markup
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    JsonValue,
    StringConstraints,
    ValidationError,
)
from pydantic_core import PydanticCustomError

from ..errors import ConfigurationError, quoted
from ..texts import with_texts_read
from . import bundled

_template = jinja2.Environment(loader=jinja2.FileSystemLoader(bundled("templates")), autoescape=True).get_template(
    "widget.html"
)


def _as_text(value: object) -> object:
    if isinstance(value, Markup):
        # A template's `{% set %}` block has already escaped its variables.
        return value.unescape()
    return value if value is None or isinstance(value, list | dict | bool) else str(value)


def _as_css_color(value: str) -> str:
    if re.fullmatch(r"#?([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})", value, re.IGNORECASE):
        return f"#{value.removeprefix('#')}"
    # Only the browser knows every name and function.
    if not re.fullmatch(r"[a-z-]+(\(.+\))?", value, re.IGNORECASE | re.DOTALL):
        raise PydanticCustomError("color", "Input should be a CSS colour, such as '#23493b'")
    return value


def _as_image_host(value: str) -> str:
    if not re.fullmatch(r"((https?:)?//)?[\w\[][\w.:\[\]-]*(?<!:)(/[^\s*]*)?", value, re.IGNORECASE):
        raise PydanticCustomError("host", "Input should be one host, such as 'cdn.example.com', with no wildcard")
    return value


_keyword = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
_one_or_more = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
_Text = Annotated[str, BeforeValidator(_as_text)]
_Name = Annotated[str, StringConstraints(strip_whitespace=True)]
_Filled = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Words = Annotated[_Filled, BeforeValidator(_as_text)]
_Color = Literal[
    "button", "header", "background", "font", "agentMessage", "agentMessageFont", "userMessage", "userMessageFont"
]


class _Page(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: _Filled
    path: _Filled
    description: _Text = ""


def _with_distinct_names(pages: list[_Page]) -> list[_Page]:
    if len({page.name for page in pages}) < len(pages):
        raise PydanticCustomError("routes", "Each route needs a name of its own")
    return pages


class _Starter(BaseModel):
    model_config = ConfigDict(extra="forbid")

    label: _Words
    message: _Words | None = None
    agent: _Filled | None = None


def _as_starter(value: object) -> object:
    return value if isinstance(value, Mapping) else {"label": value}


class _Trigger(BaseModel):
    """When to nudge, under the vendor's names. The browser reads the keys that are not checked here."""

    model_config = ConfigDict(extra="allow")

    __pydantic_extra__: dict[str, JsonValue]
    id: _Filled
    when: dict[str, JsonValue]


class _Options(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: _Text | None = None
    prompt: _Text | None = None
    welcome: _Text | None = None
    placeholder: _Text | None = None
    icon: _Text | None = None
    colors: dict[_Color, Annotated[_Name, AfterValidator(_as_css_color)]] | None = None
    theme: Annotated[Literal["auto", "light", "dark"], _keyword] | None = None
    placement: Annotated[Literal["bubble", "left", "right", "inline"], _keyword] | None = None
    agent: _Name | None = None
    language: _Text | None = None
    strings: dict[str, _Text] | None = None
    allow_files: bool | None = None
    image_hosts: Annotated[list[Annotated[_Name, AfterValidator(_as_image_host)]], _one_or_more] | None = None
    routes: Annotated[list[_Page], AfterValidator(_with_distinct_names)] | None = None
    page_context: bool | None = None
    metadata: dict[str, Any] | None = None
    starters: Annotated[list[Annotated[_Starter, BeforeValidator(_as_starter)]], _one_or_more] | None = None
    home: bool | None = None
    dictation: bool | None = None
    nudges: list[_Trigger] | None = None
    notifications: bool | None = None
    notification_message: _Text | None = None
    nonce: _Text | None = None


def render_snippet(prefix: str, options: Mapping[str, object]) -> Markup:
    given = {name: None if isinstance(value, jinja2.Undefined) else value for name, value in options.items()}
    try:
        checked = _Options.model_validate(with_texts_read(given)).model_dump(mode="json")
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        name = quoted(".".join(map(str, problem["loc"])))
        if problem["type"] == "extra_forbidden" and len(problem["loc"]) == 1:
            raise ConfigurationError(
                f"The widget has no option {name}. It has {', '.join(_Options.model_fields)}."
            ) from None
        raise ConfigurationError(f"The widget's option {name} is wrong: {problem['msg']}.") from None
    except (ValueError, RecursionError):
        raise ConfigurationError("The widget's option 'metadata' holds a value with no JSON form.") from None
    nonce = checked.pop("nonce")
    attributes = {
        f"data-{name.replace('_', '-')}": value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in checked.items()
        if value is not None
    }
    return Markup(_template.render(prefix=prefix, attributes={**attributes, "nonce": nonce}))
