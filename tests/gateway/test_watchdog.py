"""The timeouts of one event loop share a timer, and must still act as if each had its own."""

import asyncio
from contextlib import suppress

import pytest

from ago_asgi.runtime.watchdog import Watchdog


async def wait_for_ever(limit):
    with Watchdog(limit):
        await asyncio.Event().wait()


async def test_only_the_wait_that_is_over_its_limit_ends():
    patient = asyncio.create_task(wait_for_ever(300))

    with pytest.raises(TimeoutError):
        await wait_for_ever(0.01)

    assert not patient.done()
    patient.cancel()
    with pytest.raises(asyncio.CancelledError):
        await patient


async def test_a_block_that_has_ended_is_not_cancelled_later():
    with Watchdog(0.001):
        pass

    with pytest.raises(TimeoutError):
        await asyncio.create_task(wait_for_ever(0.01))

    assert asyncio.current_task().cancelling() == 0


async def test_a_wait_times_out_in_a_task_that_is_cleaning_up_after_a_cancellation():
    async def clean_up():
        asyncio.current_task().cancel()
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(0)
        await wait_for_ever(0.01)

    with pytest.raises(TimeoutError):
        await asyncio.create_task(clean_up())


async def test_a_cancellation_that_comes_with_the_timeout_is_not_taken_for_it():
    async def cancelled_as_well():
        with Watchdog(0.01):
            try:
                await asyncio.Event().wait()
            finally:
                asyncio.current_task().cancel()

    with pytest.raises(asyncio.CancelledError):
        await asyncio.create_task(cancelled_as_well())
