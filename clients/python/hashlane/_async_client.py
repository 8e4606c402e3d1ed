"""The asyncio client."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterable, Sequence
from contextlib import aclosing, closing
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack, overload

from . import messages
from ._base_client import CONCURRENCY, BaseClient, sort_out
from ._chunks import AsyncChunks, ThreadSource
from ._columns import Column, Encoding
from ._hasher import AsyncHasher
from ._message import feed_async
from ._objects import AsyncHashedObjects, Name, ObjectJob, object_name
from ._options import (
    ChunkOptions,
    ExtraOptions,
    HashOptions,
    MessageOptions,
    ObjectChunkOptions,
    ObjectOptions,
    PrehashOptions,
)
from ._results import BatchDigests, Digest, Prehash
from ._service import P
from ._sources import AsyncSource, StrPath
from ._waiting import Asyncio, Deadline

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
        await asyncio.to_thread(self._service.close)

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
        options = MessageOptions(
            algorithm=algorithm,
            backend=backend,
            extra_algorithms=extra_algorithms,
            expected_digests=expected_digests,
        )
        hasher = AsyncHasher(*await self._service.begin(options, checkpoint), self._service.timeout)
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
        with closing(self._service.message(options, checkpoint)) as message:
            await feed_async(message, source, deadline)
            return await message.digest(deadline)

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
        async with aclosing(self._file_pages(paths, concurrency, timeout, options)) as pages:
            async for page in pages:
                for result in sort_out(page, on_error):
                    yield result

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
        return await self._hash_batch(items, options, extra_algorithms, timeout)

    async def hash_column(
        self,
        column: object,
        *,
        encoding: Encoding = "binary",
        timeout: float | None = None,
        **options: Unpack[HashOptions],
    ) -> Column:
        return await self._hash_column(column, encoding, options, timeout)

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
        with closing(self._service.message(options, checkpoint, scheme or "")) as message:
            await feed_async(message, source, deadline)
            return await message.prehash(deadline)

    async def prehash_object(
        self,
        source: str,
        path: Name,
        scheme: str,
        *,
        timeout: float | None = None,
        **options: Unpack[PrehashOptions],
    ) -> Prehash:
        with closing(self._service.message(options, None, scheme or "")) as message:
            return await message.prehash_object(
                source, object_name(source, path), self._deadline(timeout)
            )

    def chunks(
        self, source: AsyncSource, *, timeout: float | None = None, **options: Unpack[ChunkOptions]
    ) -> AsyncChunks:
        deadline = self._deadline(timeout)
        reads = ThreadSource(source, deadline)
        return AsyncChunks(self._chunk_job(reads, options, deadline), reads)

    def chunk_object(
        self,
        source: str,
        path: Name,
        *,
        timeout: float | None = None,
        **options: Unpack[ObjectChunkOptions],
    ) -> AsyncChunks:
        return AsyncChunks(self._object_chunk_job(source, path, options, timeout))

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
        calls = self._service.object_calls(Deadline(timeout))
        job = ObjectJob(calls, source, *place, progress, options)
        return AsyncHashedObjects(job)

    async def describe(self, *, timeout: float | None = None) -> messages.DescribeResponse:
        return await self._service.describe(self._deadline(timeout))

    # The service's own names for these two calls.
    hash_stream = hash
    chunk = chunks
