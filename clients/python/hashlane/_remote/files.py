"""Many files through a server: small ones in batches, and each of the others as a stream."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import os
import stat
import threading
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar

from .._errors import file_changed
from .._message import Message, feed, feed_async
from .._options import ExtraOptions
from .._results import Digest
from .._service import FilePages, P, Service
from .._sources import Piece, file_version, pieces
from .._waiting import Asyncio, Deadline, Waiter, complete

T = TypeVar("T")
# A file up to this size is read whole.
_SMALL_BYTES = 256 << 10
# A run of files ends at any of these, or when it has enough large ones.
_RUN_BYTES = 1 << 20
_RUN_FILES = 1024
# Runs that are started ahead keep the lanes full while a large file holds up the results.
_RUNS_AHEAD = 4

# The contents of a small file, why it has none, or None for a file to stream.
_Glance: TypeAlias = bytes | OSError | None
_Work: TypeAlias = Callable[[], Coroutine[Any, Any, T]]
_Result: TypeAlias = Callable[[], Awaitable[T]]


class _Threads:
    """Runs the work of a blocking client."""

    def __init__(self, count: int) -> None:
        self._pool = ThreadPoolExecutor(count)
        self._stop = threading.Event()

    def start(self, work: _Work[T]) -> _Result[T]:
        job = self._pool.submit(lambda: complete(work()))

        async def result() -> T:
            return job.result()

        return result

    async def feed(self, message: Message, path: Path, deadline: Deadline) -> None:
        feed(message, self._read(path), deadline)

    def close(self) -> None:
        self._stop.set()
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _read(self, path: Path) -> Iterator[Piece]:
        for piece in pieces(path):
            if self._stop.is_set():
                raise CancelledError
            yield piece


class _Tasks:
    """Runs the work of an asyncio client."""

    def __init__(self, count: int) -> None:
        self._slots = asyncio.Semaphore(count)
        self._running: set[asyncio.Task[Any]] = set()

    def start(self, work: _Work[T]) -> _Result[T]:
        async def run() -> T:
            async with self._slots:
                return await work()

        task = asyncio.create_task(run())
        self._running.add(task)
        task.add_done_callback(self._forget)
        return lambda: task

    async def feed(self, message: Message, path: Path, deadline: Deadline) -> None:
        await feed_async(message, path, deadline)

    def close(self) -> None:
        for task in self._running:
            task.cancel()

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        # The error of a task that nobody awaits would otherwise be logged.
        if not task.cancelled():
            task.exception()


class FileJob(Generic[P]):
    def __init__(
        self,
        service: Service,
        waiter: Waiter,
        options: ExtraOptions,
        concurrency: int,
        timeout: float | None,
    ) -> None:
        self._service = service
        self._waiter = waiter
        self._options = options
        self._concurrency = concurrency
        self._timeout = timeout
        self._pool = (_Tasks if isinstance(waiter, Asyncio) else _Threads)(concurrency)

    async def pages(self, files: Iterator[tuple[P, str]]) -> FilePages[P]:
        unread: deque[tuple[P, str]] = deque()
        runs: deque[FilePages[P]] = deque()
        with contextlib.closing(self._pool):
            while True:
                unread.extend(itertools.islice(files, _RUN_FILES - len(unread)))
                if unread and len(runs) < _RUNS_AHEAD:
                    glances = await self._waiter.offload(partial(self._glance_at_run, unread))
                    runs.append(self._start([(*unread.popleft(), each) for each in glances]))
                elif runs:
                    async for page in runs.popleft():
                        yield page
                else:
                    return

    def _glance_at_run(self, unread: deque[tuple[P, str]]) -> list[_Glance]:
        glances: list[_Glance] = []
        size_bytes = 0
        large_count = 0
        for _, name in unread:
            glances.append(glance := _glance(name))
            if glance is None:
                large_count += 1
            elif isinstance(glance, bytes):
                size_bytes += len(glance)
            if size_bytes >= _RUN_BYTES or large_count == self._concurrency:
                break
        return glances

    def _start(self, run: list[tuple[P, str, _Glance]]) -> FilePages[P]:
        small = [glance for _, _, glance in run if isinstance(glance, bytes)]
        batch = self._pool.start(partial(self._hash_small, small))
        large = [name for _, name, glance in run if glance is None]
        streams = deque(self._pool.start(partial(self._hash_large, name)) for name in large)

        async def results() -> FilePages[P]:
            digests = iter(await batch())
            page: list[tuple[P, Digest | OSError]] = []
            for path, _, glance in run:
                if glance is None:
                    yield page
                    page = [(path, await streams.popleft()())]
                else:
                    page.append((path, next(digests) if isinstance(glance, bytes) else glance))
            yield page

        return results()

    async def _hash_small(self, files: list[bytes]) -> list[Digest]:
        results: list[Digest] = []
        if not files:
            return results
        parts = self._service.hash_items(files, self._options, Deadline(self._timeout))
        async with contextlib.aclosing(parts):
            async for part in parts:
                sizes = map(len, files[len(results) : len(results) + part.item_count])
                results += map(part.origin.result, zip(*part.lists(), strict=True), sizes)
        return results

    async def _hash_large(self, name: str) -> Digest | OSError:
        deadline = Deadline(self._timeout)
        with contextlib.closing(self._service.message(self._options, None)) as message:
            try:
                await self._pool.feed(message, Path(name), deadline)
            except OSError as error:
                return error
            return await message.digest(deadline)


def _glance(name: str) -> _Glance:
    try:
        # Even opening a pipe or a device has effects.
        before = os.stat(name)
        if not stat.S_ISREG(before.st_mode) or before.st_size > _SMALL_BYTES:
            return None
        descriptor = os.open(name, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
        try:
            data = os.pread(descriptor, before.st_size + 1, 0)
            after = os.fstat(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        error.filename = name
        return error
    if after.st_ino != before.st_ino:  # Another file has taken its name.
        return None
    if file_version(after) != file_version(before):
        return file_changed(name)
    # The files of /proc misstate their size.
    return data if len(data) == before.st_size else None
