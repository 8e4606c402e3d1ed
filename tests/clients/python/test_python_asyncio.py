"""What only the asyncio client has: async sources, and cancellation."""

import asyncio

import pytest

import hashlane
from tests.support.tools import eventually
from tests.support.wire import KIB, MIB, digest, split


@pytest.fixture(params=["server", "in process"])
def place(request, server):
    return server if request.param == "server" else None


def run(server, test):
    async def main():
        kind = hashlane.AsyncClient
        async with kind(server.address) if server else kind.in_process() as client:
            return await test(client)

    return asyncio.run(main())


async def produce(pieces, then=None):
    for piece in pieces:
        yield piece
    if then:
        await then()


async def all_chunks(client, source, **options):
    return [chunk async for chunk in client.chunks(source, **options)]


def test_async_sources_side_by_side(place, data):
    message = data[: 700 * KIB]

    async def test(client):
        reader = asyncio.StreamReader()
        reader.feed_data(message)
        reader.feed_eof()
        sources = [reader, *(produce(split(message, 999)) for _ in range(8))]
        results = await asyncio.gather(*map(client.hash, sources))
        assert {result.digest for result in results} == {digest(message)}
        pieces = produce([b"", *split(message, 999)])
        assert await all_chunks(client, pieces) == await all_chunks(client, message)

    run(place, test)


@pytest.mark.parametrize("call", [hashlane.AsyncClient.hash, all_chunks])
def test_an_async_source_that_fails_or_stalls(place, call):
    async def fail():
        raise TimeoutError("mine")

    with pytest.raises(TimeoutError, match="mine"):
        run(place, lambda client: call(client, produce([b"a"], fail)))
    with pytest.raises(hashlane.DeadlineExceeded):
        run(place, lambda client: call(client, produce([], asyncio.Event().wait), timeout=0.2))


def test_cancelling_a_task_ends_its_call(start_server):
    server = start_server()

    async def until_streams(count):
        await asyncio.to_thread(
            eventually, lambda: server.metric("hashlane_active_streams") == count, 20
        )

    async def test(client):
        source = produce([bytes(MIB)], asyncio.Event().wait)
        task = asyncio.create_task(all_chunks(client, source))
        await until_streams(1)
        task.cancel()
        await until_streams(0)
        assert (await client.hash(b"abc")).digest == digest(b"abc")

    run(server, test)


def test_updates_that_overlap_are_refused(place):
    async def test(client):
        hasher = await client.new()
        updates = hasher.update(bytes(64 * MIB)), hasher.update(b"a")
        first, second = await asyncio.gather(*updates, return_exceptions=True)
        assert first is None and isinstance(second, RuntimeError)

    run(place, test)
