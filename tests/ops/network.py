"""A network between a worker and Redis that can be slow, and can reset connections as a load balancer does."""

import asyncio
from contextlib import asynccontextmanager, suppress

_CHUNK_BYTES = 64 * 1024


class Network:
    def __init__(self, redis, bytes_per_second):
        self._redis = redis
        self._bytes_per_second = bytes_per_second
        self._open = set()
        self._forgotten = set()
        self.resets = 0
        self.url = None

    @asynccontextmanager
    async def running(self):
        async with await asyncio.start_server(self._connect, "127.0.0.1") as server:
            self.url = self._redis.url.replace(f":{self._redis.port}", f":{server.sockets[0].getsockname()[1]}")
            yield self

    def forget_connections(self):
        """Neither end is told. The next bytes on each connection are answered with a reset."""
        self._forgotten |= self._open

    async def _connect(self, from_worker, to_worker):
        try:
            from_redis, to_redis = await asyncio.open_connection("127.0.0.1", self._redis.port)
        except ConnectionError:
            to_worker.transport.abort()
            return
        self._open.add(from_worker)
        await asyncio.gather(self._carry(from_worker, to_redis), self._carry(from_redis, to_worker))

    async def _carry(self, reader, writer):
        with suppress(ConnectionError):
            while chunk := await reader.read(_CHUNK_BYTES):
                if reader in self._forgotten:
                    self.resets += 1
                    break
                await asyncio.sleep(len(chunk) / self._bytes_per_second)
                writer.write(chunk)
                await writer.drain()
        writer.transport.abort()
