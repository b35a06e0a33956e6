from contextlib import ExitStack

import pytest
from fastapi import FastAPI

from ago_asgi import Ago, Identity
from ago_asgi.testing import FakeAgo, FunctionCall, achat


class Site:
    """An app with the chat at /ago, and an agent that calls what a test tells it to."""

    def __init__(self, ago, fake, app):
        self.ago, self.fake, self.app = ago, fake, app
        self.records = []
        self.questions = []
        self.statuses = []
        ago.on_call(lambda identity, record: self.records.append(record))

    def include(self, *endpoints, **options):
        self.ago.include_routes(self.app, *endpoints, **options)

    async def call(self, function, arguments=None, **options):
        """What the agent is told of one call."""
        (told,) = await self.play(FunctionCall(f"host__{function}", arguments or {}), **options)
        return told

    async def play(self, step, *, served=None, approve=True, **options):
        told = []
        self.fake.script(step, lambda prompt: told.extend(prompt.results), "Done.")
        turn = await achat(served or self.app, "Do it", approve=approve, **options)
        self.questions = turn.questions
        self.statuses = [frame["status"] for frame in turn.frames if frame.get("type") == "status_message"]
        return [{key: value for key, value in each.items() if key != "_type"} for each in told]

    async def offered(self, served=None, **options):
        await achat(served or self.app, "Hello", **options)
        functions = self.fake.requests_to("/messages")[-1].body.get("client_functions", [])
        return {function["name"].removeprefix("host__"): function for function in functions}


@pytest.fixture
def make_site():
    with ExitStack() as stack:

        def make(app=None, *, mount="/ago", **options):
            ago = Ago(enabled=False, **{"identify": lambda request: Identity("ann"), **options})
            app = app or FastAPI()
            if mount is not None:
                app.mount(mount, ago)
            return Site(ago, stack.enter_context(FakeAgo().serving(ago, in_process=True)), app)

        yield make


@pytest.fixture
def site(make_site):
    return make_site()
