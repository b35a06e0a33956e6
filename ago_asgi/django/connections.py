"""Give each of the host's callbacks the database connections that a view gets under ASGI: new ones, closed after it.

Django keeps a connection for each thread, and tidies up only around its own requests. Without this, one that the
database drops would stay in its thread and fail every later callback.
"""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from asgiref.sync import ThreadSensitiveContext, sync_to_async
from django.db import connections

from ..runtime.callbacks import wrappers


def manage_connections() -> None:
    """From now on, close the connections of every callback in this process."""
    wrappers.in_thread = _around_sync_callback
    wrappers.in_task = _around_async_callback


@contextmanager
def _around_sync_callback() -> Iterator[None]:
    try:
        yield
    finally:
        _close_connections()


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
