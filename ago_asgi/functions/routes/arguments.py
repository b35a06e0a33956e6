"""A route's path, query and JSON body as one flat list of arguments, and the request that they make."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from fastapi.openapi.utils import get_openapi
from pydantic import PydanticUserError
from starlette.types import Scope

from ...errors import ConfigurationError
from ...runtime.host_routes import HostRoute, route_for
from ..arguments import ExactArguments, invalid
from ..schema import Schema, flatten
from .request import RouteRequest
from .values import ValueChecker

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
# The one argument of a body that has no fields, such as a list.
_WHOLE_BODY = "body"


class RouteArguments:
    """Read from the route's OpenAPI. Raises `ConfigurationError` if no call could supply what the route takes."""

    def __init__(self, app: object, target: HostRoute, method: str) -> None:
        self.method = method
        self._app = app
        self._target = target
        operation, definitions = _openapi_of(target, method)
        self.description: str = operation.get("description") or operation.get("summary", "")
        self._checker = ValueChecker(definitions)
        self._exact_checker = ValueChecker(definitions, keeps_nulls=True)
        self._in_path = _PLACEHOLDER.findall(target.path)
        self._in_query: list[str] = []
        # The body's own schema, if its fields are arguments.
        self._body_model: Schema | None = None
        self._body: Schema = operation.get("requestBody", {})
        self._flat: Schema = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}
        for name, schema, is_required in (*self._url_parameters(operation), *self._body_parameters()):
            if name in self._flat["properties"]:
                raise ConfigurationError(
                    f"Two of its parameters are called {name}. Rename the one in its path or query."
                )
            self._flat["properties"][name] = {key: value for key, value in schema.items() if key != "title"}
            self._flat["required"] += [name] if is_required else []
        with_definitions = json.dumps({**self._flat, "$defs": definitions})
        self.schema = flatten(json.loads(with_definitions.replace('"#/components/schemas/', '"#/$defs/')))

    def validate(self, arguments: object) -> dict[str, Any]:
        checker = self._checker
        if isinstance(arguments, ExactArguments):
            checker, arguments = self._exact_checker, dict(arguments)
        values: dict[str, Any] = checker.checked({} if arguments in (None, "") else arguments, self._flat)
        if self._body_model and (fields := self._body_fields(values)):
            # A body that may be left out has its required fields once any is given.
            values |= checker.checked(fields, self._body_model)
        try:
            json.dumps(values, ensure_ascii=False, allow_nan=False).encode()
        except ValueError:
            raise invalid(("", "They hold a number or a character that cannot be sent")) from None
        if self._in_path and not self._target.needs_host:
            path = self.request_for(values).path
            self.require_own_route({"type": "http", "method": self.method, "path": path, "headers": []}, values)
        return values

    def request_for(self, values: dict[str, Any]) -> RouteRequest:
        path = _PLACEHOLDER.sub(lambda found: _as_text(values[found[1]]), self._target.path)
        query = [(name, _as_text(item)) for name in self._in_query for item in _as_list(values.get(name))]
        body = self._body_fields(values) if self._body_model else values.get(_WHOLE_BODY)
        has_body = self._body.get("required") or (bool(body) if self._body_model else self._body and body is not None)
        encoded = json.dumps(body, ensure_ascii=False).encode() if has_body else None
        return RouteRequest(self.method, path, urlencode(query).encode(), encoded)

    def require_own_route(self, scope: Scope, values: dict[str, Any]) -> None:
        """Refuse a request that would reach another route, or this one with other values than were given."""
        texts = {name: _as_text(values[name]) for name in self._in_path}
        # The router takes these as they are, but no browser could send them.
        has_dots = any(segment in (".", "..") for text in texts.values() for segment in re.split(r"[/\\]", text))
        found = route_for(self._app, scope)
        if (
            has_dots
            or found is None
            or not found[0].is_same(self._target)
            or any(isinstance(value, str) and value != texts.get(name, value) for name, value in found[1].items())
        ):
            raise invalid((", ".join(self._in_path), "This is not a value that the function can take"))

    def _url_parameters(self, operation: Schema) -> Iterator[tuple[str, Schema, bool]]:
        listed = {(each["in"], each["name"]): each for each in operation.get("parameters", ())}
        # A mount's parameter, or one that the endpoint does not take, is in the path and not in OpenAPI.
        for name in self._in_path:
            yield name, listed.get(("path", name), {}).get("schema") or {"type": "string"}, True
        for (place, name), parameter in listed.items():
            if place == "query":
                self._in_query.append(name)
                yield name, parameter.get("schema", {}), parameter.get("required", False)

    def _body_parameters(self) -> Iterator[tuple[str, Schema, bool]]:
        if not self._body:
            return
        content, is_required = self._body["content"], self._body.get("required", False)
        if "application/json" not in content:
            raise ConfigurationError(f"Its body is {', '.join(content)}, and the agent can send only application/json.")
        schema = content["application/json"].get("schema", {})
        # FastAPI wraps the reference like this when several parameters share an optional body.
        schema = schema["allOf"][0] if len(schema.get("allOf", ())) == 1 else schema
        models = [each for each in self._checker.alternatives(schema) if each.get("type") != "null"]
        if len(models) != 1 or "properties" not in models[0]:
            yield _WHOLE_BODY, schema, is_required
            return
        self._body_model = models[0]
        for name, field in models[0]["properties"].items():
            yield name, field, is_required and name in models[0].get("required", ())

    def _body_fields(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in values.items() if name not in (*self._in_path, *self._in_query)}


def _openapi_of(target: HostRoute, method: str) -> tuple[Schema, dict[str, Schema]]:
    """Not from `app.openapi()`, which would keep today's schema for good, without the routes that are added later."""
    try:
        document = get_openapi(title="", version="", routes=[target.route])
    except PydanticUserError as error:
        raise ConfigurationError(f"It has a type with no JSON form: {error.message.partition('. ')[0]}.") from None
    for operations in document["paths"].values():
        return operations[method.lower()], document.get("components", {}).get("schemas", {})
    raise ConfigurationError("It is not in the app's OpenAPI, from which its parameters are read.")


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _as_list(value: object) -> list[object]:
    return [item for item in (value if isinstance(value, list) else [value]) if item is not None]
