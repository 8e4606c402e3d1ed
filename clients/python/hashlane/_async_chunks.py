"""The Chunk call for asyncio."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from ._chunks import BaseChunks
from ._connection import Connection
from ._frames import SAFE_FRAME_BYTES
from ._options import ChunkOptions
from ._results import Chunk
from ._retry import Deadline
from ._sources import AsyncSource, async_pieces, is_async, pieces


class _Bridge:
    """Lets grpcio's sending thread read a source that lives on the event loop."""

    def __init__(self, source: AsyncSource) -> None:
        self._pieces = async_pieces(source, SAFE_FRAME_BYTES)
        self._loop = asyncio.get_running_loop()
        self._reading: Future[bytearray] | None = None

    def __iter__(self) -> Iterator[memoryview]:
        while True:
            self._reading = asyncio.run_coroutine_threadsafe(self._read(), self._loop)
            if not (data := self._reading.result()):
                return
            yield memoryview(data)

    def cancel(self) -> None:
        if self._reading:
            self._reading.cancel()

    async def _read(self) -> bytearray:
        data = bytearray()
        async for piece in self._pieces:
            data += piece
            if len(data) >= SAFE_FRAME_BYTES:
                break
        return data


class AsyncChunks(BaseChunks):
    """`Chunks`, for `async for` and `async with`."""

    def __init__(
        self, connection: Connection, source: AsyncSource, options: ChunkOptions, deadline: Deadline
    ) -> None:
        self._bridge = _Bridge(source) if is_async(source) else None
        # Not the loop's pool: waiting calls could fill it, and starve a source that needs it.
        self._reader = ThreadPoolExecutor(1)
        reads = self._bridge or pieces(source, SAFE_FRAME_BYTES)
        super().__init__(connection, reads, options, deadline)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Chunk:
        try:
            while self._wants_page():
                await asyncio.wrap_future(self._reader.submit(self._read_page))
            if not self._ready:
                raise StopAsyncIteration
        except BaseException:
            await self.aclose()
            raise
        return self._ready.popleft()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        self._call.cancel()
        self._reader.shutdown(wait=False)
        if self._bridge:
            self._bridge.cancel()
