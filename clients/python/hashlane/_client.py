"""The blocking client, the asyncio client, and what they share."""

from __future__ import annotations

import asyncio
import contextlib
import os
import threading
from collections import deque
from collections.abc import AsyncGenerator, Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Protocol, Self, TypeVar, Unpack, cast, overload

from . import messages
from ._attempt import Watchdog
from ._batch import hash_batch
from ._call import Call
from ._chunks import AsyncChunks, Chunks, ChunkUpload, ThreadSource
from ._connection import DEFAULT_ADDRESS, Connection, authorization, open_channel
from ._errors import LimitExceeded, Unavailable
from ._frames import SAFE_FRAME_BYTES
from ._hasher import AsyncHasher, Attributes, Hasher, block_bytes
from ._objects import AsyncHashedObjects, HashedObjects, Name, ObjectJob, encoded_name
from ._options import (
    ChunkOptions,
    ExtraOptions,
    HashOptions,
    MessageOptions,
    ObjectOptions,
    PrehashOptions,
)
from ._results import BatchDigests, Digest, Prehash
from ._sources import AsyncSource, Source, StrPath, async_pieces, pieces
from ._upload import Upload
from ._waiting import Asyncio, Blocking, Deadline, Waiter, complete

if TYPE_CHECKING:
    from typing_extensions import Buffer

# Enough to fill the lanes of two to four workers.
CONCURRENCY = 16


class BaseClient:
    """The settings, and every call that reads no source."""

    _waiter: ClassVar[Waiter]

    def __init__(
        self,
        address: str | None = None,
        *,
        token: str | None = None,
        timeout: float | None = None,
        retries: int = 8,
        keepalive: float = 10.0,
        tls_ca: StrPath | None = None,
        tls_client_cert: StrPath | None = None,
        tls_client_key: StrPath | None = None,
    ) -> None:
        """Connects on first use, to `HOST:PORT`, `https://HOST:PORT` or `unix:PATH`.

        The address defaults to HASHLANE_SERVER, the token to HASHLANE_TOKEN, and the PEM files to
        HASHLANE_TLS_CA, HASHLANE_TLS_CLIENT_CERT and HASHLANE_TLS_CLIENT_KEY. Any of them
        turns TLS on, unless the address starts with `http://`.

        `timeout` is the seconds for each call, with its retries. `retries` counts attempts without
        progress. A call is tried again if its server is silent for `keepalive` seconds.
        """
        self.address = address or os.environ.get("HASHLANE_SERVER") or DEFAULT_ADDRESS
        self._timeout = timeout
        metadata = authorization(token)
        channel = open_channel(self.address, keepalive, tls_ca, tls_client_cert, tls_client_key)
        self._connection = Connection(
            self.address, channel, metadata, retries, self._waiter, Watchdog(keepalive)
        )
        self._description: messages.DescribeResponse | None = None
        self._block_sizes: dict[str, int] = {}
        self._samples: dict[tuple[str, ...], Digest] = {}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.address!r})"

    def _deadline(self, timeout: float | None) -> Deadline:
        return Deadline(self._timeout if timeout is None else timeout)

    async def _describe(self, deadline: Deadline) -> messages.DescribeResponse:
        reply = await Call(self._connection, "Describe", b"", deadline).reply(deadline)
        return messages.DescribeResponse.FromString(reply)

    async def _hash_batch(
        self,
        items: Iterable[Buffer],
        options: HashOptions,
        extra_algorithms: Sequence[str] | None,
        deadline: Deadline,
    ) -> list[bytes]:
        wanted = cast(ExtraOptions, dict(options))
        if extra_algorithms is not None:
            wanted["extra_algorithms"] = extra_algorithms

        async def sample() -> Digest:
            return await self._sample(wanted, deadline)

        description = self._description = self._description or await self._describe(deadline)
        limits = description.limits
        try:
            results = await hash_batch(self._connection, items, wanted, limits, sample, deadline)
        except LimitExceeded:
            self._description = None  # The server may have been replaced by one with lower limits.
            raise
        # Some programs take only an exact list, as marshal and YAML writers do.
        return list(results) if extra_algorithms is None else results

    async def _begin(
        self, options: ExtraOptions, expected_digests: Sequence[str], checkpoint: bytes | None
    ) -> tuple[Upload, Attributes]:
        """A hash object's upload and attributes."""
        verified = {**options, "expected_digests": expected_digests}
        upload = Upload(self._connection, verified, checkpoint)
        deadline = self._deadline(None)
        if expected_digests:  # The server reads them at a suspension, but does not compare them.
            await upload.suspend(deadline)
        if checkpoint:
            sample = await Upload(self._connection, options, checkpoint).digest(deadline)
        else:
            sample = await self._sample(options, deadline)
        block_size = await self._block_size(sample.algorithm, deadline)
        return upload, Attributes(sample.algorithm, len(sample.digest), block_size)

    async def _sample(self, options: ExtraOptions, deadline: Deadline) -> Digest:
        """A digest, for its lengths and canonical names. Only the server knows every spelling."""
        extras = options.get("extra_algorithms") or ()
        key = options.get("algorithm", ""), options.get("backend", ""), *extras
        if key not in self._samples:
            self._samples[key] = await Upload(self._connection, options).digest(deadline)
        return self._samples[key]

    async def _block_size(self, name: str, deadline: Deadline) -> int:
        size = self._block_sizes.get(name)
        if size is None and self._description:
            size = block_bytes(self._description, name)
        if size is None:  # Also if the server has been replaced by one with more algorithms.
            description = self._description = await self._describe(deadline)
            size = block_bytes(description, name)
        if size is None:
            raise Unavailable(
                f"the server hashes {name} but does not describe it; its replicas may differ"
            )
        self._block_sizes[name] = size
        return size


class Client(BaseClient):
    """A connection to a hashlane server. Threads may share it.

    A source is a bytes-like object, a `Path`, a binary file or an iterable of bytes-like objects.
    If reading it fails, the call raises that error. If a path's file changes while it is read, the
    call raises `FileChanged`.
    """

    _waiter = Blocking()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Disconnects, and cancels any calls."""
        self._connection.close()

    def new(
        self,
        algorithm: str = "",
        data: Buffer = b"",
        *,
        backend: str = "",
        checkpoint: bytes | None = None,
        extra_algorithms: Sequence[str] = (),
        expected_digests: Sequence[str] = (),
        usedforsecurity: bool = True,
    ) -> Hasher:
        """A hash object like `hashlib.new`'s, for SHA-512/256 or the checkpoint's algorithm.

        `result()` has the digests of `extra_algorithms`. Each request for a digest compares the
        data so far with `expected_digests`, and raises `DataLoss` if it differs.

        `usedforsecurity` is ignored: the server offers each algorithm for every use.
        """
        options = ExtraOptions(
            algorithm=algorithm, backend=backend, extra_algorithms=extra_algorithms
        )
        hasher = Hasher(
            *complete(self._begin(options, expected_digests, checkpoint)), self._timeout
        )
        hasher.update(data)
        return hasher

    def hash(
        self,
        source: Source,
        *,
        checkpoint: bytes | None = None,
        timeout: float | None = None,
        **options: Unpack[MessageOptions],
    ) -> Digest:
        """Hashes a source of any length, as a whole message or as the rest after a checkpoint.

        Each of `expected_digests` is `ALGORITHM:HEX` or `ALGORITHM-BASE64`. If any differs, this
        raises `DataLoss`.
        """
        deadline = self._deadline(timeout)
        with Upload(self._connection, options, checkpoint) as upload:
            _feed(upload, source, deadline)
            return complete(upload.digest(deadline))

    def hash_file(
        self, path: StrPath, *, timeout: float | None = None, **options: Unpack[MessageOptions]
    ) -> Digest:
        return self.hash(Path(path), timeout=timeout, **options)

    def hash_files(
        self,
        paths: Iterable[P],
        *,
        concurrency: int = CONCURRENCY,
        on_error: Callable[[P, OSError], object] | None = None,
        timeout: float | None = None,
        **options: Unpack[ExtraOptions],
    ) -> Generator[tuple[P, Digest], None, None]:
        """Hashes files side by side, and yields each path with its digest, in order.

        An unreadable file raises, or goes to `on_error` while the rest go on. The timeout is for
        each file.
        """
        check_options(options)
        stop = threading.Event()

        def read(path: P) -> Iterator[memoryview]:
            for piece in pieces(Path(path)):
                if stop.is_set():
                    raise CancelledError
                yield piece

        def work(path: P) -> Digest:
            return self.hash(read(path), timeout=timeout, **options)

        pool = ThreadPoolExecutor(max(concurrency, 1))
        try:
            with started(paths, lambda path: pool.submit(work, path), concurrency) as jobs:
                for path, job in jobs:
                    if on_error and isinstance(error := job.exception(), OSError):
                        on_error(path, error)
                    else:
                        yield path, job.result()
        finally:
            stop.set()
            pool.shutdown(wait=False)

    @overload
    def hash_batch(
        self,
        items: Iterable[Buffer],
        *,
        extra_algorithms: None = None,
        timeout: float | None = None,
        **options: Unpack[HashOptions],
    ) -> list[bytes]: ...

    @overload
    def hash_batch(
        self,
        items: Iterable[Buffer],
        *,
        extra_algorithms: Sequence[str],
        timeout: float | None = None,
        **options: Unpack[HashOptions],
    ) -> BatchDigests: ...

    def hash_batch(
        self,
        items: Iterable[Buffer],
        *,
        extra_algorithms: Sequence[str] | None = None,
        timeout: float | None = None,
        **options: Unpack[HashOptions],
    ) -> list[bytes]:
        """Each item's digest, in order. There may be any number of items, of any size.

        With `extra_algorithms`, the list also has `extra_digests`.
        """
        return complete(self._hash_batch(items, options, extra_algorithms, self._deadline(timeout)))

    def prehash(
        self,
        source: Source,
        scheme: str,
        *,
        checkpoint: bytes | None = None,
        timeout: float | None = None,
        **options: Unpack[PrehashOptions],
    ) -> Prehash:
        """The bytes that a signer must sign for the source.

        The default algorithm is the one that goes with the scheme, `curve` or
        `signing_algorithm`, or else SHA-512. `public_key` is sent only if its form is public.
        """
        deadline = self._deadline(timeout)
        with Upload(self._connection, options, checkpoint, scheme or "") as upload:
            _feed(upload, source, deadline)
            return complete(upload.prehash(deadline))

    def prehash_object(
        self,
        source: str,
        path: Name,
        scheme: str,
        *,
        timeout: float | None = None,
        **options: Unpack[PrehashOptions],
    ) -> Prehash:
        """As `prehash`, for an object that the server reads from one of its sources."""
        with Upload(self._connection, options, None, scheme or "") as upload:
            name = encoded_name(path)
            deadline = self._deadline(timeout)
            return complete(upload.prehash_object(source, name, deadline))

    def chunks(
        self, source: Source, *, timeout: float | None = None, **options: Unpack[ChunkOptions]
    ) -> Chunks:
        """Cuts the source into chunks, and hashes each. Another thread reads the source."""
        reads = pieces(source, SAFE_FRAME_BYTES)
        return Chunks(ChunkUpload(self._connection, reads, options, self._deadline(timeout)))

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
    ) -> HashedObjects:
        """Has the server read and hash objects of a source that `describe` lists.

        It takes `paths` in their order, or else lists the names that start with `prefix` and come
        after `start_after`. `shard` is an index and a count. An object that cannot be read has an
        `error`, and the rest go on. `progress` is called with the bytes read so far.

        A listing leaves out what matches a pattern of `exclude`, and hashes the links to files in
        the source unless `skip_links` is set.

        A job may run for hours, so the client's timeout does not apply. `timeout` is for all of it.
        """
        place = paths, prefix, start_after, shard
        job = ObjectJob(self._connection, source, *place, progress, options, Deadline(timeout))
        return HashedObjects(job)

    def describe(self, *, timeout: float | None = None) -> messages.DescribeResponse:
        """The server's algorithms, backends, limits, schemes, sources and version."""
        return complete(self._describe(self._deadline(timeout)))

    # The service's own names for these two calls.
    hash_stream = hash
    chunk = chunks


def _feed(upload: Upload, source: Source, deadline: Deadline) -> None:
    for piece in pieces(source):
        complete(upload.update(piece, deadline))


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
            await _feed_async(upload, source, deadline)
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
            await _feed_async(upload, source, deadline)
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


async def _feed_async(upload: Upload, source: AsyncSource, deadline: Deadline) -> None:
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


class _Job(Protocol):
    def cancel(self) -> bool: ...


P = TypeVar("P", bound=StrPath)
J = TypeVar("J", bound=_Job)


def check_options(options: ExtraOptions) -> None:
    if "expected_digests" in options:
        raise TypeError("an expectation is for one file; pass expected_digests to hash_file")


@contextlib.contextmanager
def started(
    paths: Iterable[P], start: Callable[[P], J], concurrency: int
) -> Iterator[Iterator[tuple[P, J]]]:
    """Each path with its job, some way behind the newest. Leaving cancels the jobs not taken."""
    if isinstance(paths, str):
        raise TypeError("hash_files takes several paths; use hash_file for one")
    if concurrency < 1:
        raise ValueError("concurrency must be at least 1")
    window: deque[tuple[P, J]] = deque()

    def jobs() -> Iterator[tuple[P, J]]:
        for path in paths:
            window.append((path, start(path)))
            # Queued jobs keep the lanes full while a large file holds up the results.
            if len(window) >= 4 * concurrency:
                yield window.popleft()
        while window:
            yield window.popleft()

    try:
        yield jobs()
    finally:
        for _, job in window:
            job.cancel()
