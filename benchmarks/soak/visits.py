"""What the visitors do, and what each of them must get back."""

import asyncio
import itertools
import socket
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from random import Random

from ..rig.answers import Answer, WrongVisitor
from ..rig.script import API, Script
from ..rig.visitors import email_of, headers_of
from ..rig.wire import Connection, Fault, fetch

FRAME_BYTES = 256 * 1024
IDLE_SECONDS = 5
_VISITORS_PER_BROWSER = 10
_PATIENCE_SECONDS = 90


@dataclass
class Tally:
    outcomes: Counter[tuple[str, str]] = field(default_factory=Counter)
    misdelivered: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    # Until then, Redis is away or not yet refilled, and one worker may not find another's turn.
    shaky_until: float = 0
    restarts: int = 0


class Browser:
    """One visit after another, as one of its own few visitors."""

    def __init__(self, number: int, seed: int, ports: Sequence[int], tally: Tally) -> None:
        self._random = Random(f"{seed}:{number}")
        self._visitors = range(number * _VISITORS_PER_BROWSER + 1, (number + 1) * _VISITORS_PER_BROWSER + 1)
        self._marks = (f"{number}.{count}" for count in itertools.count())
        self._ports = ports
        self._tally = tally

    async def browse(self, until: float) -> None:
        while time.monotonic() < until:
            (visit,) = self._random.choices(list(VISITS), list(VISITS.values()))
            await self._record(visit)

    async def warm_up(self, until: float) -> None:
        """The usual mix. A heavier one would raise the starting level of memory, and so hide a leak."""
        for visitor, port in itertools.product(self._visitors, self._ports):
            (await fetch(port, "/ago/session", headers_of(visitor))).json()
        await self.browse(until)

    async def _record(self, visit: "Visit") -> None:
        self._visitor = self._random.choice(self._visitors)
        self._port, self._other_port = self._random.sample(self._ports, 2)
        self._headers = headers_of(self._visitor)
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                outcome = await visit(self)
        except (Fault, OSError) as fault:
            record = self._tally.misdelivered if isinstance(fault, WrongVisitor) else self._tally.faults
            record.append(f"{time.strftime('%X')} {visit.__name__}: {fault!r}")
            outcome = "FAULT"
        self._tally.outcomes[visit.__name__, outcome] += 1

    async def read_answer(self) -> str:
        with await Connection.to(self._port) as connection:
            return await _whole(self._ask(connection, self._script()))

    async def list_conversations(self) -> str:
        owner = (await fetch(self._port, f"/ago{API}/conversations", self._headers)).json()["owner"]
        if owner != email_of(self._visitor):
            raise WrongVisitor(f"The conversations of {owner} reached {email_of(self._visitor)}.")
        return "whole"

    async def cut_upstream(self) -> str:
        """The widget gets an error frame. AGO's own client, which ignores those, gets a cut connection too."""
        if is_widget := self._random.random() < 0.5:
            viewer = (await fetch(self._port, "/ago/session", self._headers)).json()["viewer"]
            self._headers = {**self._headers, "x-ago-viewer": viewer}
        cut_at = self._random.randrange(20)
        with await Connection.to(self._port) as connection:
            answer = self._ask(connection, self._script()._replace(cut_at=cut_at))
            reply = await answer.ended
        answer.check()
        if reply.status == 502:
            return "failed visibly before the stream began"
        if answer.status != "ERROR" or reply.complete != is_widget or answer.frames > cut_at:
            raise Fault(f"A cut did not show as it should: {answer}")
        return "failed visibly"

    async def end_upstream_early(self) -> str:
        """A reader knows such an answer by its missing status, so we must not make one up."""
        with await Connection.to(self._port) as connection:
            answer = self._ask(connection, self._script()._replace(unfinished=True))
            await answer.ended
        answer.check()
        if answer.status != "IN_PROGRESS" or answer.frames != answer.script.frames:
            raise Fault(f"An answer with no final status was not passed on as it came: {answer}")
        return "left unfinished"

    async def vanish(self) -> str:
        await self._start_and_leave()
        return "left"

    async def resume_on_same_worker(self) -> str:
        answer = await self._start_and_leave()
        with await Connection.to(self._port) as connection:
            answer.resume(connection, self._headers)
            return await _whole(answer)

    async def resume_on_other_worker(self) -> str:
        started = time.monotonic()
        answer = await self._start_and_leave()
        with await Connection.to(self._other_port) as connection:
            answer.resume(connection, self._headers)
            reply = await answer.ended
        answer.check()
        if started < self._tally.shaky_until and (reply.status == 404 or answer.status == "ERROR"):
            return "failed visibly while Redis was away"
        await _whole(answer)
        return (
            "whole after a restart of Redis" if self._tally.restarts and started > self._tally.shaky_until else "whole"
        )

    async def ask_for_anothers_turn(self) -> str:
        answer = await self._start_and_leave()
        stranger = self._random.choice([visitor for visitor in self._visitors if visitor != self._visitor])
        for port in self._ports:
            reply = await fetch(port, f"/ago/turns/{answer.message_id}", headers_of(stranger))
            if reply.status != 404:
                kind = WrongVisitor if reply.status == 200 else Fault
                raise kind(f"Another visitor's turn was answered with {reply.status}: {reply.body[:200]!r}")
        return "refused"

    async def stall(self) -> str:
        """Stop reading for less than the idle time. Then read on, or leave."""
        with await Connection.to(self._port) as connection:
            answer = await self._stall(connection, IDLE_SECONDS - self._random.uniform(1, 2))
            if self._random.random() < 0.5:
                return "left"
            connection.transport.resume_reading()
            return await _whole(answer)

    async def stall_until_cut(self) -> str:
        with await Connection.to(self._port) as connection:
            answer = await self._stall(connection, IDLE_SECONDS + 5)
            connection.transport.resume_reading()
            if (await answer.ended).complete:
                raise Fault(f"A reader that stalled past the idle time was not cut: {answer}")
        with await Connection.to(self._port) as connection:
            answer.resume(connection, self._headers)
            return await _whole(answer)

    async def send_oversized_body(self) -> str:
        reply = await fetch(self._port, f"/ago{API}/messages", self._headers, {"content": "x" * 2**21})
        if reply.status != 413:
            raise Fault(f"A body of 2 MiB was answered with {reply}")
        return "refused"

    async def receive_oversized_frame(self) -> str:
        with await Connection.to(self._port) as connection:
            answer = self._ask(connection, self._script()._replace(frames=1, padding=FRAME_BYTES))
            await answer.ended
        if answer.status != "ERROR" or answer.frames:
            raise Fault(f"An oversized frame did not end its answer: {answer}")
        return "failed visibly"

    def _script(self) -> Script:
        return Script(next(self._marks), self._random.randrange(20, 100), gap=0.05, signed=True)

    def _ask(self, connection: Connection, script: Script) -> Answer:
        answer = Answer(script, email_of(self._visitor))
        answer.ask(connection, self._headers)
        return answer

    async def _stall(self, connection: Connection, seconds: float) -> Answer:
        """The answer is 6 MB, which is more than the sockets hold."""
        connection.transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
        answer = self._ask(connection, self._script()._replace(frames=100, gap=0.02, padding=60_000))
        await answer.reach(1)
        connection.transport.pause_reading()
        await asyncio.sleep(seconds)
        return answer

    async def _start_and_leave(self) -> Answer:
        with await Connection.to(self._port) as connection:
            answer = self._ask(connection, self._script())
            await answer.reach(self._random.randrange(20))
        # As long as a page takes to load.
        await asyncio.sleep(self._random.uniform(0.2, 1.5))
        return answer


async def _whole(answer: Answer) -> str:
    await answer.whole(answer.script.frames or 0)
    return "whole"


Visit = Callable[[Browser], Awaitable[str]]
# How often each is chosen.
VISITS: dict[Visit, float] = {
    Browser.read_answer: 30,
    Browser.list_conversations: 20,
    Browser.cut_upstream: 10,
    Browser.end_upstream_early: 2,
    Browser.vanish: 8,
    Browser.resume_on_same_worker: 8,
    Browser.resume_on_other_worker: 14,
    Browser.ask_for_anothers_turn: 4,
    Browser.stall: 0.6,
    Browser.stall_until_cut: 0.4,
    Browser.send_oversized_body: 3,
    Browser.receive_oversized_frame: 2,
}
