"""Whatever a proxy in front of AGO does to a connection, a visitor gets their own reply or a prompt error."""

import asyncio
from contextlib import aclosing, asynccontextmanager, closing, suppress

import pytest

from ago_asgi import CutReply, Failure, Identity
from tests.support.site import make_ago

CHUNKED = b"HTTP/1.1 200 OK\r\ncontent-type: %b\r\ntransfer-encoding: chunked\r\n\r\n"


def chunk(data):
    return b"%x\r\n%b\r\n" % (len(data), data)


def list_of(title):
    body = b'{"data": [{"id": "c1", "title": "%b"}]}' % title
    return b"HTTP/1.1 200 OK\r\ncontent-length: %d\r\n\r\n%b" % (len(body), body)


@asynccontextmanager
async def ago_behind(answer):
    """An `Ago` whose tenant calls `answer(writer)` for each request, and closes no connection first."""

    async def serve(reader, writer):
        with closing(writer), suppress(asyncio.IncompleteReadError, ConnectionError):
            while await reader.readuntil(b"\r\n\r\n"):
                await answer(writer)

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        address = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        async with aclosing(make_ago(address)) as ago, asyncio.timeout(30):
            yield ago


async def let_it_arrive():
    """On loopback, what was written is read within a few turns of the event loop."""
    for _ in range(20):
        await asyncio.sleep(0)


async def title_for(ago, visitor):
    (conversation,) = await ago.client(Identity(visitor)).conversations()
    return conversation.title


@pytest.mark.parametrize("stray", [list_of(b"stray"), list_of(b"stray")[:-5], b"HTTP/1.1 2", b"\r\n"])
async def test_a_connection_on_which_anything_arrived_while_it_was_idle_is_not_used_again(stray):
    writers = []

    async def answer(writer):
        writers.append(writer)
        writer.write(list_of(b"%d" % len(writers)))

    async with ago_behind(answer) as ago:
        assert await title_for(ago, 1) == "1"
        writers[0].write(stray)
        await let_it_arrive()

        assert [await title_for(ago, visitor) for visitor in (2, 3)] == ["2", "3"]
        assert writers[0] is not writers[1] is writers[2]


@pytest.mark.parametrize("sent_first", [0, 60], ids=["with the whole reply", "with the end of its body"])
async def test_a_stray_reply_that_comes_with_the_real_one_goes_to_nobody(sent_first):
    titles = iter([b"1", b"2"])

    async def answer(writer):
        reply = list_of(next(titles))
        writer.write(reply[:sent_first])
        await let_it_arrive()
        writer.write(reply[sent_first:] + list_of(b"stray"))

    async with ago_behind(answer) as ago:
        assert [await title_for(ago, visitor) for visitor in (1, 2)] == ["1", "2"]


@pytest.mark.parametrize("closes", [True, False])
@pytest.mark.parametrize(("kind", "error"), [(b"application/json", Failure), (b"text/event-stream", CutReply)])
async def test_a_malformed_chunk_fails_the_request_at_once(kind, error, closes):
    async def answer(writer):
        writer.write(CHUNKED % kind + chunk(b'data: {"content": "Half"}\n\n'))
        await let_it_arrive()
        writer.write(b"not a size\r\n")
        if closes:
            writer.close()

    async with ago_behind(answer) as ago:
        with pytest.raises(error, match=r"ReadError|ClientPayloadError"):
            await ago.client(Identity(1)).send("Hi")
