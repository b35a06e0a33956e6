"""Run each of the host's callbacks as Django runs a view under ASGI: in the visitor's language, with new connections.

Django keeps a connection for each thread, and tidies up only around its own requests. Without this, one that the
database drops would stay in its thread and fail every later callback.
"""

from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from io import BytesIO
from typing import TypeVar

from asgiref.sync import ThreadSensitiveContext, sync_to_async
from django.conf import settings
from django.core.handlers.asgi import ASGIRequest
from django.db import connections
from django.middleware.locale import LocaleMiddleware
from django.utils import translation
from django.utils.module_loading import import_string
from starlette.types import Scope

from ..runtime.callbacks import wrappers

T = TypeVar("T")


def run_callbacks_as_views() -> None:
    """From now on, this holds for every callback in this process."""
    wrappers.on_request = _activate_language
    wrappers.run_in_thread = _run_in_thread
    wrappers.in_task = _around_async_callback


def _activate_language(scope: Scope) -> None:
    middleware = map(import_string, settings.MIDDLEWARE)
    if any(isinstance(each, type) and issubclass(each, LocaleMiddleware) for each in middleware):
        translation.activate(translation.get_language_from_request(ASGIRequest(scope, BytesIO())))


async def _run_in_thread(work: Callable[[], T]) -> T:
    def run() -> T:
        try:
            return work()
        finally:
            _close_connections()

    # Only asgiref can carry Django's active language and time zone to another thread, and back.
    thread = ThreadPoolExecutor(1)
    try:
        return await sync_to_async(run, thread_sensitive=False, executor=thread)()
    finally:
        thread.shutdown(wait=False)


@asynccontextmanager
async def _around_async_callback() -> AsyncIterator[None]:
    # The async ORM runs in a thread. Outside such a context, all callbacks would queue for a single one.
    async with ThreadSensitiveContext():
        try:
            yield
        finally:
            await sync_to_async(_close_connections)()


def _close_connections() -> None:
    for connection in connections.all(initialized_only=True):
        # A view that uses the Python client lends us its thread, and its transaction is not ours to end.
        if not connection.in_atomic_block:
            connection.close()
