"""What the host has registered, and what of it one request offers to AGO."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias, TypeVar

from ..errors import ConfigurationError, log_exception, logger, quoted
from ..identity import Identity
from ..messages import Reply
from ..protocol.names import CONTEXT_PREFIX
from ..runtime.callbacks import HOOKS, HOST_ERRORS, OFFERS, require_parameters
from ..upstream.client import Outgoing
from .call import CallRecord
from .definition import ServerFunction
from .results import json_data

T = TypeVar("T")
ContextProvider: TypeAlias = Callable[[Identity], Any]
ReplyHook: TypeAlias = Callable[[Identity, Reply], Any]
CallHook: TypeAlias = Callable[[Identity, CallRecord], Any]
OUTPUT_FUNCTION = "submit_result"
# AGO refuses a message that has more.
MAX_FUNCTIONS = 30
# A hook that asks the agent about each reply would otherwise be called for its own replies, without end.
_inside_hook = ContextVar("inside_hook", default=False)
# How many `on_call` hooks, each of which asked the agent, have led to the code that is running.
_call_hook_depth = ContextVar("call_hook_depth", default=0)


@dataclass(slots=True)
class Offer:
    """The server functions and context that go with one message or continue."""

    functions: dict[str, ServerFunction] = field(default_factory=dict)
    context: dict[str, Any] = field(default_factory=dict, repr=False)

    def added_to(self, outgoing: Outgoing) -> Outgoing:
        browser_functions = (outgoing.fields or {}).get("client_functions") or []
        room = MAX_FUNCTIONS - len(self.functions)
        if not (self.functions or self.context or len(browser_functions) > room):
            return outgoing
        fields = dict(outgoing.fields or {})
        if surplus := browser_functions[room:]:
            _log_dropped("the page's", [function.get("name") for function in surplus], "Register fewer on one page.")
            fields["client_functions"] = browser_functions[:room]
        if self.functions:
            declarations = [function.declaration() for function in self.functions.values()]
            fields["client_functions"] = [*browser_functions[:room], *declarations]
            if "content" in fields:
                fields["client_functions_mode"] = "pause"
        if self.context:
            given = fields.get("client_context") or {}
            fields["client_context"] = {**given, "entries": {**(given.get("entries") or {}), **self.context}}
        return replace(outgoing, fields=fields)


def _log_dropped(whose: str, names: Sequence[object], fix: str) -> None:
    listed = ", ".join(map(quoted, names[:MAX_FUNCTIONS]))
    message = "AGO takes at most %d functions with a message, so %d of %s were left out: %s. %s"
    logger.warning(message, MAX_FUNCTIONS, len(names), whose, listed, fix)


def refuse_hook_loop() -> None:
    """Call this before the host starts a turn. Hooks hear of every call, so one that asks the agent could never end."""
    if _call_hook_depth.get() > 1:
        raise ConfigurationError(
            "An on_call hook asked the agent about a call in a turn that such a hook had started, which could go on "
            "for ever. Give the hook's client an identity of its own, and return early for that identity."
        )


class Hooks:
    """The server functions, context providers and hooks of one `Ago`."""

    def __init__(self, timeout: float) -> None:
        self.functions: dict[str, ServerFunction] = {}
        self.on_reply: list[ReplyHook] = []
        self.on_call: list[CallHook] = []
        self._providers: dict[str, ContextProvider] = {}
        self._timeout = timeout

    def add_function(self, function: ServerFunction) -> None:
        if function.name in (*self.functions, OUTPUT_FUNCTION):
            raise ConfigurationError(f"The function name {function.name} is taken. Pass another as name=.")
        self.functions[function.name] = function

    def add_context(self, key: str, provider: ContextProvider) -> None:
        if key in self._providers:
            raise ConfigurationError(f"The context key {quoted(key)} is taken. Choose another.")
        require_parameters(f"The context {quoted(key)}", provider, "identity")
        self._providers[key] = provider

    def add_reply_hook(self, hook: ReplyHook) -> None:
        require_parameters("An on_reply hook", hook, "identity", "reply")
        self.on_reply.append(hook)

    def add_call_hook(self, hook: CallHook) -> None:
        require_parameters("An on_call hook", hook, "identity", "record")
        self.on_call.append(hook)

    @property
    def has_context(self) -> bool:
        return bool(self._providers)

    async def is_available(self, name: str, identity: Identity) -> bool:
        """Whether this visitor may use the function now. An `available` that fails says no."""
        function = self.functions.get(name)
        if function is None:
            return False
        if function.available is None:
            return identity.signed_in
        return bool(await self._guarded(f"available for {name}", OFFERS.call(function.available, identity)))

    async def offer(self, identity: Identity, extra: Sequence[ServerFunction] = ()) -> Offer:
        offer = Offer({function.name: function for function in extra})
        for name, function in self.functions.items():
            if await self.is_available(name, identity):
                offer.functions[name] = function
        if surplus := list(offer.functions)[MAX_FUNCTIONS:]:
            _log_dropped("the server's", surplus, "Use available= to offer each visitor fewer.")
            offer.functions = dict(list(offer.functions.items())[:MAX_FUNCTIONS])
        if self._providers:
            reads = [self._guarded(f"The context {key}", self._read(key, identity)) for key in self._providers]
            for key, data in zip(self._providers, await asyncio.gather(*reads), strict=True):
                if data is not None:
                    offer.context[CONTEXT_PREFIX + key] = {"name": key, "data": data}
        return offer

    async def report(self, identity: Identity, reply: Reply) -> None:
        if _inside_hook.get():
            return
        # For the rest of the turn's own task, and the turns that a hook starts.
        _inside_hook.set(True)
        for hook in self.on_reply:
            await self._guarded("An on_reply hook", HOOKS.call(hook, identity, reply))

    async def report_call(self, identity: Identity, record: CallRecord) -> None:
        """Run this in a task of its own."""
        _call_hook_depth.set(_call_hook_depth.get() + 1)
        for hook in self.on_call:
            await self._guarded("An on_call hook", HOOKS.call(hook, identity, record))

    async def _read(self, key: str, identity: Identity) -> dict[str, Any] | None:
        data = json_data(await OFFERS.call(self._providers[key], identity))
        # AGO's client always sends an object here.
        return data if isinstance(data, dict | None) else {key: data}

    async def _guarded(self, label: str, work: Awaitable[T]) -> T | None:
        try:
            async with asyncio.timeout(self._timeout):
                return await work
        except HOST_ERRORS as error:
            log_exception(f"{label} failed, and the chat goes on without it.", error)
            return None
