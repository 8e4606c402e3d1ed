"""The iterators that `chunks` returns."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol, Self, TypeAlias

from ._results import Chunk, ChunkSummary
from ._sources import AsyncSource, Piece, async_pieces, is_async, pieces
from ._waiting import CloseSignal, Deadline

# A piece of this size stays in the cache while it is cut and hashed.
PIECE_BYTES = 256 << 10
CHUNKS_CLOSED = "the chunks were closed before their end"


class ChunkJob(Protocol):
    def take(self) -> deque[Chunk] | ChunkSummary:
        """Blocks for the next chunks. After the last it gives the summary, or raises the error."""

    def cancel(self) -> None:
        """Any thread may call it."""


Steps: TypeAlias = Iterator[deque[Chunk] | ChunkSummary]


class SteppedJob:
    """A job that works only while it is asked. Its last step is the summary."""

    def __init__(self, steps: Callable[[CloseSignal], Steps]) -> None:
        self._cancelled = CloseSignal(CHUNKS_CLOSED)
        self._steps = steps(self._cancelled)
        self._error: BaseException | None = None

    def take(self) -> deque[Chunk] | ChunkSummary:
        if self._error:  # A job that failed must never seem to have reached its end.
            raise self._error
        try:
            return next(filter(None, self._steps))
        except BaseException as error:
            self._error = error
            raise

    def cancel(self) -> None:
        self._cancelled.set()


class BaseChunks:
    def __init__(self, job: ChunkJob) -> None:
        self._job = job
        self._ready: deque[Chunk] = deque()
        self._summary: ChunkSummary | None = None

    def __del__(self) -> None:
        # An upload's threads keep it alive, so it would never end by itself.
        self._job.cancel()

    @property
    def summary(self) -> ChunkSummary:
        """The totals, once every chunk has been read."""
        if self._summary is None:
            raise RuntimeError("there is no summary until the last chunk has been read")
        return self._summary

    def _must_wait(self) -> bool:
        return not self._ready and self._summary is None

    def _wait(self) -> None:
        if isinstance(taken := self._job.take(), ChunkSummary):
            self._summary = taken
        else:
            self._ready = taken


class Chunks(BaseChunks):
    """An iterator of chunks, in order. Closing or dropping it cancels the call."""

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Chunk:
        if self._must_wait():
            self._wait()
        if not self._ready:
            raise StopIteration
        return self._ready.popleft()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._job.cancel()


class ThreadSource:
    """Lets the job's thread read any source, even one that lives on the event loop."""

    def __init__(self, source: AsyncSource, deadline: Deadline) -> None:
        self._source = source
        self._deadline = deadline
        self._loop = asyncio.get_running_loop() if is_async(source) else None
        self._reading: Future[bytearray] | None = None
        self._is_cancelled = False

    def __iter__(self) -> Iterator[Piece]:
        if self._loop is None:
            yield from pieces(self._source, PIECE_BYTES)
            return
        reads = async_pieces(self._source, PIECE_BYTES)
        while True:
            self._reading = asyncio.run_coroutine_threadsafe(self._read(reads), self._loop)
            try:
                # Unlike `result`, this never raises a TimeoutError of the source's own.
                self._reading.exception(self._deadline.remaining())
            except TimeoutError:
                raise self._deadline.error() from None
            if not (data := self._reading.result()):
                return
            yield memoryview(data)

    def cancel(self) -> None:
        self._is_cancelled = True
        if self._reading:
            self._reading.cancel()

    async def _read(self, reads: AsyncIterator[Piece]) -> bytearray:
        if self._is_cancelled:  # The thread may have asked for this read while `cancel` ran.
            raise asyncio.CancelledError
        data = bytearray()
        async for piece in reads:
            data += piece
            if len(data) >= PIECE_BYTES:
                break
        return data


class AsyncChunks(BaseChunks):
    """`Chunks`, for `async for` and `async with`."""

    def __init__(self, job: ChunkJob, source: ThreadSource | None = None) -> None:
        super().__init__(job)
        self._source = source
        # Not the loop's pool: waiting calls could fill it, and starve a source that needs it.
        self._pool = ThreadPoolExecutor(1)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Chunk:
        try:
            if self._must_wait():
                await asyncio.wrap_future(self._pool.submit(self._wait))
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
        self._job.cancel()
        if self._source:
            self._source.cancel()
        self._pool.shutdown(wait=False)
