"""Carry stops, results and decisions between workers, over one subscription each. Nothing here is stored."""

import asyncio
import json
import secrets
from contextlib import suppress
from typing import Any

from ...errors import log_exception
from ..interfaces import Listener, NotListening, Signal, Unreachable
from ..memory.backend import new_worker_name
from .link import FAILURES, PATIENCE_SECONDS, Link

_RETRY_SECONDS = 0.25
# A subscriber only reads, so it would never notice by itself that its connection has died.
_PING_SECONDS = 5


class RedisBus:
    def __init__(self, link: Link, listener: Listener) -> None:
        self._link = link
        self.worker = new_worker_name()
        self._listener = listener
        self._subscribed = asyncio.Event()
        self._answers: dict[str, asyncio.Future[Any]] = {}
        link.spawn(self._keep_listening())

    async def tell(self, signal: Signal) -> None:
        await self._publish("all", self._message(signal))

    async def ask(self, worker: str, signal: Signal) -> Any:
        question = secrets.token_hex(8)
        answer = self._answers[question] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(2 * PATIENCE_SECONDS):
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
            # Whoever next needs Redis reports that it is down.
            with suppress(*FAILURES):
                await self._listen()
            self._subscribed.clear()
            await asyncio.sleep(_RETRY_SECONDS)

    async def _listen(self) -> None:
        async with self._link.redis.pubsub() as subscription:
            async with asyncio.timeout(PATIENCE_SECONDS):
                await subscription.subscribe(self._channel("all"), self._channel(self.worker))
            pinged = False
            while (message := await subscription.get_message(timeout=_PING_SECONDS)) or not pinged:
                pinged = message is None
                if message is None:
                    await subscription.ping()
                elif message["type"] == "message":
                    await self._receive(message["data"])
                else:
                    self._subscribed.set()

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
            # The subscription must outlive it, or this worker would hear of no stop or decision again.
            log_exception("A signal from another worker could not be handled, and was dropped.", error)
