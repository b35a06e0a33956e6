"""The stand-in of `ago-asgi dev`. It obeys commands, tells the terminal, and keeps its history over a restart."""

import pickle
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from ...app import Ago
from ...functions.additions import MAX_FUNCTIONS
from ...functions.definition import ServerFunction
from ...protocol.names import FUNCTION_PREFIX
from ...testing import FakeAgo, Prompt
from ...testing.loopback import on_loopback
from ...testing.steps import Responder, Step
from . import commands, terminal

_IS_AN_ENDPOINT = "it is an endpoint of your app, so offer it with ago.include_routes"


class DevStandIn(FakeAgo):
    """`respond` answers what is no command. `history` is a file in a folder that only this user can write to."""

    def __init__(self, agos: Sequence[Ago], respond: Responder | None, history: Path) -> None:
        super().__init__(respond=self._respond)
        self.configure(file_attachments_enabled=True)
        # A model may make up a function's name. Let the call through, so that the site's refusal is shown.
        self.checks_functions = False
        self._registries = [ago._registry for ago in agos]
        self._own_respond = respond
        self._history = history
        for registry in self._registries:
            registry.on_message.add(terminal.show_message)
            registry.add_call_hook(partial(terminal.show_call, registry.functions))
        if history.exists():
            self._restore()

    @contextmanager
    def listening(self, port: int) -> Iterator[str]:
        with on_loopback(self, port) as self.base_url:
            yield self.base_url

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            if scope["method"] == "POST":
                self._save()

    async def _answer(self, request: Request) -> ASGIApp:
        response = await super()._answer(request)
        # The site's hooks never hear of a function that ran in the page.
        if submitted := re.search(r"/tool-calls/([^/]+)/submit$", request.scope["path"]):
            for turn in self._tenant.turns.values():
                call = turn.calls.get(submitted[1], {})
                name = call.get("tool_name", "").removeprefix("client__")
                if "arguments" in call and not name.startswith(FUNCTION_PREFIX):
                    terminal.show_page_call(name, call["arguments"], call.get("result", call.get("data")))
        return response

    def _respond(self, prompt: Prompt) -> Step:
        offered = commands.by_short_name(prompt)
        withheld = {
            name: _why_withheld(function, len(offered))
            for registry in self._registries
            for name, function in registry.functions.items()
            if FUNCTION_PREFIX + name not in prompt.functions
        }
        for registry in self._registries:
            withheld |= {name: _IS_AN_ENDPOINT for name in registry.refused_endpoints if name not in registry.functions}
        terminal.show_prompt(prompt.context, offered, withheld)
        return commands.answer(prompt, withheld, self._own_respond)

    def _save(self) -> None:
        conversations = {id: replace(each, listeners=[]) for id, each in self._tenant.conversations.items()}
        # The process may be ended at any moment, and must not leave half a file.
        draft = self._history.with_suffix(".new")
        draft.write_bytes(pickle.dumps((conversations, self._tenant.files.stored)))
        draft.replace(self._history)

    def _restore(self) -> None:
        self._tenant.conversations, self._tenant.files.stored = pickle.loads(self._history.read_bytes())
        for conversation in self._tenant.conversations.values():
            conversation.blocking_message_id = None
            for message in conversation.messages:
                if message["status"] in ("IN_PROGRESS", "WAITING_CLIENT"):
                    message["status"] = "CANCELED"


def _why_withheld(function: ServerFunction, offered: int) -> str:
    if not function.for_agent:
        return "it is for card buttons only"
    why = "its `available` did not say yes" if function.available else "it is for signed-in visitors"
    return why if offered < MAX_FUNCTIONS else f"{why}, or AGO's {MAX_FUNCTIONS} places were taken"
