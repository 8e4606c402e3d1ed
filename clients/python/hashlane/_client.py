"""The blocking client."""

from __future__ import annotations

import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack, overload

from . import messages
from ._base import BaseClient
from ._chunk_upload import ChunkUpload
from ._chunks import Chunks
from ._deadline import Deadline
from ._files import CONCURRENCY, P, check_options, started
from ._frames import SAFE_FRAME_BYTES
from ._hasher import Hasher
from ._object_job import Name, ObjectJob, encoded_name
from ._objects import HashedObjects
from ._options import (
    ChunkOptions,
    ExtraOptions,
    HashOptions,
    MessageOptions,
    ObjectOptions,
    PrehashOptions,
)
from ._results import BatchDigests, Digest, Prehash
from ._sources import Source, StrPath, pieces
from ._upload import Upload
from ._waiting import Blocking, complete

if TYPE_CHECKING:
    from typing_extensions import Buffer


class Client(BaseClient):
    """A connection to a hashlane server. Threads may share it.

    A source is a bytes-like object, a `Path`, a binary file or an iterable of bytes-like objects.
    If reading it fails, the call raises that error.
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
            name, deadline = encoded_name(path), self._deadline(timeout)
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
