"""What the host has registered with one `Ago`: server functions, context providers and hooks."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextvars import ContextVar
from typing import Any, TypeAlias, TypeVar

from ..errors import ConfigurationError, log_exception, quoted
from ..identity import Identity
from ..messages import Reply
from ..protocol.names import CONTEXT_PREFIX
from ..runtime.callbacks import HOOKS, HOST_ERRORS, PROVIDERS, require_parameters
from .additions import MAX_FUNCTIONS, Additions, Withheld, log_dropped
from .call import CallRecord
from .definition import Available, ServerFunction
from .message_hooks import MessageHooks
from .results import json_data

T = TypeVar("T")
ContextProvider: TypeAlias = Callable[[Identity], Any]
ReplyHook: TypeAlias = Callable[[Identity, Reply], Any]
CallHook: TypeAlias = Callable[[Identity, CallRecord], Any]
OUTPUT_FUNCTION = "submit_result"
# A hook that asks the agent about each reply would otherwise be called for its own replies, without end.
_inside_hook = ContextVar("inside_hook", default=False)
# How deeply `on_call` hooks are nested here. A hook that asks the agent may cause another call.
_call_hook_depth = ContextVar("call_hook_depth", default=0)


def refuse_hook_loop() -> None:
    """Call this before the host starts a turn. It stops an `on_call` hook that asks the agent from looping."""
    if _call_hook_depth.get() > 1:
        raise ConfigurationError(
            "An on_call hook asked the agent about a call in a turn that such a hook had started, which could go on "
            "for ever. Give the hook's client an identity of its own, and return early for that identity."
        )


class Registry:
    """Calls what is registered. A callback that fails, or outlasts `timeout`, is logged and left out."""

    def __init__(self, timeout: float) -> None:
        self.functions: dict[str, ServerFunction] = {}
        # The names of functions that were taken out, because they are endpoints of the host's app.
        self.refused_endpoints: list[str] = []
        self.on_message = MessageHooks(timeout)
        self.on_reply: list[ReplyHook] = []
        self.on_call: list[CallHook] = []
        self._providers: dict[str, ContextProvider] = {}
        self._timeout = timeout

    def add_function(self, function: ServerFunction) -> None:
        self.require_free_name(function.name)
        self.functions[function.name] = function

    def require_free_name(self, name: str) -> None:
        if name in (*self.functions, OUTPUT_FUNCTION):
            raise ConfigurationError(f"The function name {name} is taken. Pass another as name=.")

    def function_for(self, given: Callable[..., Any]) -> ServerFunction | None:
        """The first server function that was made of this Python function, or of this endpoint's route."""
        return next((function for function in self.functions.values() if function.handler.function == given), None)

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
        return function is not None and await self._why_unavailable(function, identity) is None

    async def additions_for(self, identity: Identity, extra: Sequence[ServerFunction] = ()) -> Additions:
        additions = Additions({function.name: function for function in extra})
        for name, function in list(self.functions.items()):
            if why := await self._why_unavailable(function, identity) if function.for_agent else "not_for_agent":
                additions.withheld[name] = why
            else:
                additions.functions[name] = function
        additions.withheld |= {name: "is_an_endpoint" for name in self.refused_endpoints if name not in self.functions}
        if surplus := list(additions.functions)[MAX_FUNCTIONS:]:
            log_dropped("the server's", surplus, "Use available= to offer each visitor fewer.")
            additions.functions = dict(list(additions.functions.items())[:MAX_FUNCTIONS])
            additions.withheld |= dict.fromkeys(surplus, "too_many")
        if self._providers:
            reads = [self._guarded(f"The context {key}", self._read(key, identity)) for key in self._providers]
            for key, data in zip(self._providers, await asyncio.gather(*reads), strict=True):
                if data is not None:
                    additions.context[CONTEXT_PREFIX + key] = {"name": key, "data": data}
        return additions

    async def report(self, identity: Identity, reply: Reply) -> None:
        if _inside_hook.get():
            return
        # This stays set for the rest of the turn's task, and in any turn that a hook starts.
        _inside_hook.set(True)
        for hook in self.on_reply:
            await self._guarded("An on_reply hook", HOOKS.call(hook, identity, reply))

    async def report_call(self, identity: Identity, record: CallRecord) -> None:
        """Run this in a task of its own."""
        _call_hook_depth.set(_call_hook_depth.get() + 1)
        for hook in self.on_call:
            await self._guarded("An on_call hook", HOOKS.call(hook, identity, record))

    async def _why_unavailable(self, function: ServerFunction, identity: Identity) -> Withheld | None:
        if function.available is None:
            return None if identity.signed_in else "not_signed_in"
        is_available = await self._guarded(f"available for {function.name}", _ask(function.available, identity))
        if is_available is None:
            return "available_failed"
        return None if is_available else "not_available"

    async def _read(self, key: str, identity: Identity) -> dict[str, Any] | None:
        data = json_data(await PROVIDERS.call(self._providers[key], identity))
        # AGO's client always sends an object here.
        return data if isinstance(data, dict | None) else {key: data}

    async def _guarded(self, label: str, work: Awaitable[T]) -> T | None:
        try:
            async with asyncio.timeout(self._timeout):
                return await work
        except HOST_ERRORS as error:
            log_exception(f"{label} failed, and the chat goes on without it.", error)
            return None


async def _ask(available: Available, identity: Identity) -> bool:
    return bool(await PROVIDERS.call(available, identity))
