"""The asyncio client."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncGenerator, Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack, overload

from . import messages
from ._async_chunks import AsyncChunks, ThreadSource
from ._base import BaseClient
from ._chunk_upload import ChunkUpload
from ._deadline import Deadline
from ._files import CONCURRENCY, P, check_options, started
from ._hasher import AsyncHasher
from ._object_job import Name, ObjectJob, encoded_name
from ._objects import AsyncHashedObjects
from ._options import (
    ChunkOptions,
    ExtraOptions,
    HashOptions,
    MessageOptions,
    ObjectOptions,
    PrehashOptions,
)
from ._results import BatchDigests, Digest, Prehash
from ._sources import AsyncSource, StrPath, async_pieces
from ._upload import Upload
from ._waiting import Asyncio

if TYPE_CHECKING:
    from typing_extensions import Buffer


class AsyncClient(BaseClient):
    """`Client` for asyncio, whose methods it has. Cancelling a task cancels its call.

    A source may also be an async iterable, or have an async `read`. Files are read off the loop.
    """

    _waiter = Asyncio()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await asyncio.to_thread(self._connection.close)

    async def new(
        self,
        algorithm: str = "",
        data: Buffer = b"",
        *,
        backend: str = "",
        checkpoint: bytes | None = None,
        extra_algorithms: Sequence[str] = (),
        expected_digests: Sequence[str] = (),
        usedforsecurity: bool = True,
    ) -> AsyncHasher:
        options = ExtraOptions(
            algorithm=algorithm, backend=backend, extra_algorithms=extra_algorithms
        )
        hasher = AsyncHasher(
            *await self._begin(options, expected_digests, checkpoint), self._timeout
        )
        await hasher.update(data)
        return hasher

    async def hash(
        self,
        source: AsyncSource,
        *,
        checkpoint: bytes | None = None,
        timeout: float | None = None,
        **options: Unpack[MessageOptions],
    ) -> Digest:
        deadline = self._deadline(timeout)
        with Upload(self._connection, options, checkpoint) as upload:
            await _feed(upload, source, deadline)
            return await upload.digest(deadline)

    async def hash_file(
        self, path: StrPath, *, timeout: float | None = None, **options: Unpack[MessageOptions]
    ) -> Digest:
        return await self.hash(Path(path), timeout=timeout, **options)

    async def hash_files(
        self,
        paths: Iterable[P],
        *,
        concurrency: int = CONCURRENCY,
        on_error: Callable[[P, OSError], object] | None = None,
        timeout: float | None = None,
        **options: Unpack[ExtraOptions],
    ) -> AsyncGenerator[tuple[P, Digest], None]:
        check_options(options)
        slots = asyncio.Semaphore(max(concurrency, 1))

        # Errors are returned, so that those of jobs that nobody awaits are not logged.
        async def work(path: P) -> Digest | Exception:
            try:
                async with slots:
                    return await self.hash_file(path, timeout=timeout, **options)
            except Exception as error:  # noqa: BLE001
                return error

        with started(paths, lambda path: asyncio.create_task(work(path)), concurrency) as jobs:
            for path, job in jobs:
                if isinstance(result := await job, Digest):
                    yield path, result
                elif on_error and isinstance(result, OSError):
                    on_error(path, result)
                else:
                    raise result

    @overload
    async def hash_batch(
        self,
        items: Iterable[Buffer],
        *,
        extra_algorithms: None = None,
        timeout: float | None = None,
        **options: Unpack[HashOptions],
    ) -> list[bytes]: ...

    @overload
    async def hash_batch(
        self,
        items: Iterable[Buffer],
        *,
        extra_algorithms: Sequence[str],
        timeout: float | None = None,
        **options: Unpack[HashOptions],
    ) -> BatchDigests: ...

    async def hash_batch(
        self,
        items: Iterable[Buffer],
        *,
        extra_algorithms: Sequence[str] | None = None,
        timeout: float | None = None,
        **options: Unpack[HashOptions],
    ) -> list[bytes]:
        return await self._hash_batch(items, options, extra_algorithms, self._deadline(timeout))

    async def prehash(
        self,
        source: AsyncSource,
        scheme: str,
        *,
        checkpoint: bytes | None = None,
        timeout: float | None = None,
        **options: Unpack[PrehashOptions],
    ) -> Prehash:
        deadline = self._deadline(timeout)
        with Upload(self._connection, options, checkpoint, scheme or "") as upload:
            await _feed(upload, source, deadline)
            return await upload.prehash(deadline)

    async def prehash_object(
        self,
        source: str,
        path: Name,
        scheme: str,
        *,
        timeout: float | None = None,
        **options: Unpack[PrehashOptions],
    ) -> Prehash:
        with Upload(self._connection, options, None, scheme or "") as upload:
            return await upload.prehash_object(source, encoded_name(path), self._deadline(timeout))

    def chunks(
        self, source: AsyncSource, *, timeout: float | None = None, **options: Unpack[ChunkOptions]
    ) -> AsyncChunks:
        reads = ThreadSource(source)
        upload = ChunkUpload(self._connection, reads, options, self._deadline(timeout))
        return AsyncChunks(upload, reads)

    def hash_objects(
        self,
        source: str,
        paths: Iterable[Name] | None = None,
        *,
        prefix: Name = "",
        start_after: Name = "",
        shard: tuple[int, int] | None = None,
        progress: Callable[[int], object] | None = None,
        timeout: float | None = None,
        **options: Unpack[ObjectOptions],
    ) -> AsyncHashedObjects:
        place = paths, prefix, start_after, shard
        job = ObjectJob(self._connection, source, *place, progress, options, Deadline(timeout))
        return AsyncHashedObjects(job)

    async def describe(self, *, timeout: float | None = None) -> messages.DescribeResponse:
        return await self._describe(self._deadline(timeout))

    # The service's own names for these two calls.
    hash_stream = hash
    chunk = chunks


async def _feed(upload: Upload, source: AsyncSource, deadline: Deadline) -> None:
    async with contextlib.aclosing(async_pieces(source)) as pieces:
        while True:
            # Unlike a blocking source, one that stalls here can be interrupted.
            limit = asyncio.timeout(deadline.remaining())
            try:
                async with limit:
                    piece = await anext(pieces, None)
            except TimeoutError:
                if limit.expired():
                    raise deadline.error() from None
                raise
            if piece is None:
                return
            await upload.update(piece, deadline)
