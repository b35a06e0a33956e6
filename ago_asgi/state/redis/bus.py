"""Carry stops, results and decisions between workers, over one subscription each."""

import asyncio
import json
import secrets
import time
from typing import Any

from ...errors import log_exception
from ..interfaces import Listener, NotListening, Signal, Unreachable
from ..memory.backend import new_worker_name
from .link import COMMAND_SECONDS, FAILURES, RedisLink, missing_right

_RETRY_SECONDS = 0.25
# A subscriber only reads, so it would never notice by itself that its connection has died.
_PING_SECONDS = 5
# A worker holds nothing of a visitor for longer than this.
_ANNOUNCED_MILLISECONDS = 24 * 60 * 60 * 1000
_ANNOUNCED_PER_COMMAND = 500
# Published in place of an announcement, to have every worker read the stream.
_READ_THE_STREAM = b"announced"

_ANNOUNCE = """
local oldest = string.format('%.0f', redis.call('TIME')[1] * 1000 - ARGV[1])
redis.call('XADD', KEYS[1], 'MINID', oldest, '*', 'message', ARGV[2])
redis.call('PEXPIRE', KEYS[1], ARGV[1])
return redis.call('PUBLISH', ARGV[3], ARGV[4])
"""


class RedisBus:
    def __init__(self, link: RedisLink, listener: Listener) -> None:
        self._link = link
        self.worker = new_worker_name()
        self._listener = listener
        self._subscribed = asyncio.Event()
        self._answers: dict[str, asyncio.Future[Any]] = {}
        self._announce = link.redis.register_script(_ANNOUNCE)
        self._stream = f"{link.prefix}announced"
        self._last_announced: str | None = None
        self._began = time.monotonic()
        link.spawn(self._keep_listening())

    async def tell(self, signal: Signal) -> None:
        await self._publish("all", self._message(signal))

    async def announce(self, signal: Signal) -> None:
        message, channel = json.dumps(self._message(signal)), self._channel("all")
        arguments: list[int | str | bytes] = [_ANNOUNCED_MILLISECONDS, message, channel, _READ_THE_STREAM]
        if await self._link.attempt(lambda: self._announce([self._stream], arguments)) is None:
            raise Unreachable

    async def ask(self, worker: str, signal: Signal) -> Any:
        question = secrets.token_hex(8)
        answer = self._answers[question] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(2 * COMMAND_SECONDS):
                if self._link.up:
                    await self._subscribed.wait()
                listeners = await self._publish(worker, {**self._message(signal), "question": question})
                if not listeners:
                    raise Unreachable if listeners is None else NotListening
                return await answer
        except TimeoutError:
            raise Unreachable from None
        finally:
            del self._answers[question]

    def _message(self, signal: Signal) -> dict[str, object]:
        return {"from": self.worker, "signal": signal._asdict() | {"details": dict(signal.details)}}

    def _channel(self, name: str) -> str:
        return f"{self._link.prefix}signals:{name}"

    async def _publish(self, name: str, message: dict[str, object]) -> int | None:
        return await self._link.attempt(lambda: self._link.redis.publish(self._channel(name), json.dumps(message)))

    async def _keep_listening(self) -> None:
        while True:
            try:
                await self._listen()
            except FAILURES as error:
                # The next command will report an outage. A missing right to subscribe shows only here.
                if missing_right(error):
                    self._link.set_down(error)
            self._subscribed.clear()
            await asyncio.sleep(_RETRY_SECONDS)

    async def _listen(self) -> None:
        async with self._link.redis.pubsub() as subscription:
            async with asyncio.timeout(COMMAND_SECONDS):
                await subscription.subscribe(self._channel("all"), self._channel(self.worker))
            pinged = False
            while (message := await subscription.get_message(timeout=_PING_SECONDS)) or not pinged:
                pinged = message is None
                if message is None:
                    await subscription.ping()
                elif message["type"] == "subscribe" or message["data"] == _READ_THE_STREAM:
                    await self._read_announcements()
                    self._subscribed.set()
                elif message["type"] == "message":
                    await self._receive(message["data"])

    async def _read_announcements(self) -> None:
        """Hear the announcements made since the last that was read, or else since this worker began."""
        redis: Any = self._link.redis
        async with asyncio.timeout(_PING_SECONDS):
            if self._last_announced is None:
                seconds, microseconds = await redis.time()
                began = seconds + microseconds / 1e6 - (time.monotonic() - self._began)
                self._last_announced = f"{int(began * 1000)}-0"
            while entries := await redis.xrange(self._stream, f"({self._last_announced}", count=_ANNOUNCED_PER_COMMAND):
                for id, fields in entries:
                    self._last_announced = id.decode()
                    await self._receive(fields[b"message"])

    async def _receive(self, data: bytes) -> None:
        try:
            message = json.loads(data)
            if "answer" in message:
                if (waiting := self._answers.get(message["question"])) and not waiting.done():
                    waiting.set_result(message["answer"])
            elif message["from"] != self.worker:
                answer = self._listener(Signal(**message["signal"]))
                if "question" in message:
                    await self._publish(message["from"], {"question": message["question"], "answer": answer})
        except Exception as error:
            # Keep the subscription alive, or this worker would miss every later stop and decision.
            log_exception("A signal from another worker could not be handled, and was dropped.", error)
