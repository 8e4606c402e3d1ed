"""The blocking client."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack, overload

from . import messages
from ._base_client import CONCURRENCY, BaseClient, chunk_request, sort_out
from ._chunks import PIECE_BYTES, Chunks
from ._columns import Column, Encoding
from ._hasher import Hasher
from ._message import feed
from ._objects import HashedObjects, Name, ObjectJob, object_name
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
from ._service import FilePages, P
from ._sources import Source, StrPath, pieces, short_content
from ._waiting import Blocking, Deadline, complete

if TYPE_CHECKING:
    from typing_extensions import Buffer


class Client(BaseClient):
    """A connection to a hashlane server, or a way to hash `in_process`. Threads may share it.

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
        self._service.close()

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
        if backend or checkpoint is not None or extra_algorithms != () or expected_digests != ():
            options = MessageOptions(
                algorithm=algorithm,
                backend=backend,
                extra_algorithms=extra_algorithms,
                expected_digests=expected_digests,
            )
            hasher = self._service.hasher(options, checkpoint)
        else:
            hasher = self._service.plain_hasher(algorithm)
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
        with closing(self._service.message(options, checkpoint)) as message:
            feed(message, source, deadline)
            return complete(message.digest(deadline))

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
        each file, or each batch of small ones.
        """
        pages = self._file_pages(paths, concurrency, timeout, options)
        try:
            while (page := complete(_next_page(pages))) is not None:
                yield from sort_out(page, on_error)
        finally:
            complete(pages.aclose())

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
        return complete(self._hash_batch(items, options, extra_algorithms, timeout))

    def hash_column(
        self,
        column: object,
        *,
        encoding: Encoding = "binary",
        timeout: float | None = None,
        **options: Unpack[HashOptions],
    ) -> Column:
        """Hashes each string or binary of an Arrow column, and keeps nulls as nulls.

        It takes what pyarrow, Polars, pandas or DuckDB export through the PyCapsule interface.
        A table of one column gives such a table. Through a server it needs pyarrow.
        """
        return complete(self._hash_column(column, encoding, options, timeout))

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
        with closing(self._service.message(options, checkpoint, scheme or "")) as message:
            feed(message, source, deadline)
            return complete(message.prehash(deadline))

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
        with closing(self._service.message(options, None, scheme or "")) as message:
            name = object_name(source, path)
            deadline = self._deadline(timeout)
            return complete(message.prehash_object(source, name, deadline))

    def chunks(
        self, source: Source, *, timeout: float | None = None, **options: Unpack[ChunkOptions]
    ) -> Chunks:
        """Cuts the source into chunks, and hashes each. Another thread may read the source."""
        deadline = self._deadline(timeout)
        if (data := short_content(source, PIECE_BYTES)) is not None:
            return Chunks(self._service.short_chunk_job(data, chunk_request(options), deadline))
        return Chunks(self._chunk_job(pieces(source, PIECE_BYTES), options, deadline))

    def chunk_object(
        self,
        source: str,
        path: Name,
        *,
        timeout: float | None = None,
        **options: Unpack[ObjectChunkOptions],
    ) -> Chunks:
        """As `chunks`, for an object that is read from a source, with no upload."""
        return Chunks(self._object_chunk_job(source, path, options, timeout))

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
        calls = self._service.object_calls(Deadline(timeout))
        job = ObjectJob(calls, source, *place, progress, options)
        return HashedObjects(job)

    def describe(self, *, timeout: float | None = None) -> messages.DescribeResponse:
        """The server's algorithms, backends, limits, schemes, sources and version."""
        return complete(self._service.describe(self._deadline(timeout)))

    # The service's own names for these two calls.
    hash_stream = hash
    chunk = chunks


async def _next_page(pages: FilePages[P]) -> list[tuple[P, Digest | OSError]] | None:
    return await anext(pages, None)
