"""What `fastapi_adapter` assumes of FastAPI's undocumented API. A failure here means that a release has changed it."""

from inspect import Parameter

import pytest
from fastapi import Cookie, Depends, FastAPI, Header, HTTPException, Request
from fastapi.requests import HTTPConnection

from ago_asgi.functions.fastapi_adapter import Resolver

SCOPE = {"type": "http", "method": "GET", "path": "/", "query_string": b"", "headers": []}


def resolver_of(dependency):
    return Resolver([Parameter("value", Parameter.KEYWORD_ONLY, default=Depends(dependency))])


async def value_of(values):
    return values["value"]


async def test_fastapi_still_runs_a_route_of_its_own_with_overrides_and_closes_its_dependencies():
    steps = []

    def replacement():
        yield "replaced"
        steps.append("closed")

    def original(): ...

    app = FastAPI()
    app.dependency_overrides[original] = replacement

    assert await resolver_of(original).run({**SCOPE, "app": app}, value_of) == "replaced"
    assert steps == ["closed"]


async def test_starlette_still_takes_its_exception_handlers_from_the_scope_key_that_we_replace():
    def refuse():
        raise HTTPException(403)

    app = FastAPI()
    raised = []

    @app.get("/")
    async def page(request: Request):
        with pytest.raises(HTTPException) as error:
            await resolver_of(refuse).run(request.scope, value_of)
        raised.append(error.value.status_code)

    async def discard(message): ...

    await app(dict(SCOPE), None, discard)

    assert raised == [403]


def takes_request(request: Request): ...
def takes_connection(connection: HTTPConnection): ...
def takes_header(token: str = Header()): ...
def takes_cookie_deep_down(inner=Depends(lambda token=Cookie(): token)): ...  # noqa: B008
def takes_optional_header(token: str = Header("")): ...


def test_fastapi_still_says_which_dependencies_need_a_request():
    needy = [takes_request, takes_connection, takes_header, takes_cookie_deep_down]

    assert [resolver_of(each).needs_request() for each in (*needy, takes_optional_header)] == [True] * 4 + [False]
