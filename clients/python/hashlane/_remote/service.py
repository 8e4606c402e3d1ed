"""A server, as a client knows it."""

from __future__ import annotations

import contextlib
import re
from collections.abc import AsyncGenerator, Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from .. import messages
from .._chunks import ChunkJob, SteppedJob
from .._columns import Column
from .._errors import LimitExceeded, Unavailable
from .._items import PackedDigests, groups
from .._message import Attributes, Message
from .._objects import ObjectCalls
from .._options import ExtraOptions, HashOptions, MessageOptions
from .._results import Digest
from .._service import FilePages, P, Service
from .._sources import Piece
from .._waiting import Deadline
from .batch import Batches, max_items, parts_of
from .call import Call
from .chunks import ChunkUpload
from .connection import Connection
from .files import FileJob
from .object_chunks import cut_object
from .objects import RemoteObjectCalls
from .short_chunks import cut_short
from .upload import Upload

if TYPE_CHECKING:
    from typing_extensions import Buffer


class Remote(Service):
    def __init__(self, connection: Connection, timeout: float | None) -> None:
        self.connection = connection
        self.timeout = timeout
        self._description: messages.DescribeResponse | None = None
        self._block_sizes: dict[str, int] = {}
        self._samples: dict[tuple[str, ...], Digest] = {}

    def close(self) -> None:
        self.connection.close()

    async def describe(self, deadline: Deadline) -> messages.DescribeResponse:
        reply = await Call(self.connection, "Describe", b"", deadline).reply(deadline)
        return messages.DescribeResponse.FromString(reply)

    def message(
        self, options: Mapping[str, Any], checkpoint: bytes | None, scheme: str | None = None
    ) -> Message:
        return Upload(self.connection, options, checkpoint, scheme)

    async def begin(
        self, options: MessageOptions, checkpoint: bytes | None
    ) -> tuple[Message, Attributes]:
        upload = Upload(self.connection, options, checkpoint)
        deadline = Deadline(self.timeout)
        unverified = {**options, "expected_digests": ()}
        # The server reads expectations at a suspension, but does not compare them.
        if options.get("expected_digests"):
            await upload.suspend(deadline)
        if checkpoint:
            sample = await Upload(self.connection, unverified, checkpoint).digest(deadline)
        else:
            sample = await self._sample(unverified, deadline)
        block_size = await self._block_size(sample.algorithm, deadline)
        return upload, Attributes(sample.algorithm, len(sample.digest), block_size)

    async def hash_items(
        self, items: Iterable[Buffer], options: ExtraOptions, deadline: Deadline
    ) -> AsyncGenerator[PackedDigests, None]:
        async def sample() -> PackedDigests:
            return PackedDigests.of_one(await self._sample(options, deadline))

        with self._batches(options, deadline) as batches:
            limits = await self._limits(deadline)
            extra_count = len(options.get("extra_algorithms") or ())
            grouped = groups(items, limits.max_batch_items, limits.max_message_bytes)
            is_empty = True
            async for part in parts_of(grouped, limits, 1 + extra_count, sample):
                is_empty = False
                for result in await batches.send(part):
                    yield result
            for result in await batches.collect():
                yield result
        if is_empty and extra_count:
            yield (await sample())._replace(item_count=0)

    async def hash_column(
        self, column: object, options: HashOptions, is_hex: bool, deadline: Deadline
    ) -> Column:
        from .columns import ColumnHasher, values_of

        with self._batches(cast(ExtraOptions, options), deadline) as batches:
            values, name = await self.connection.waiter.offload(partial(values_of, column))
            limits = await self._limits(deadline)
            size = len((await self._sample(options, deadline)).digest)
            most = max_items(limits, [size])
            hasher = ColumnHasher(batches, most, limits.max_message_bytes, size)
            return await hasher.hash(values, name, is_hex)

    def hash_files(
        self,
        files: Iterator[tuple[P, str]],
        options: ExtraOptions,
        concurrency: int,
        timeout: float | None,
    ) -> FilePages[P]:
        job: FileJob[P] = FileJob(self, self.connection.waiter, options, concurrency, timeout)
        return job.pages(files)

    def chunk_job(
        self, pieces: Iterable[Piece], options: messages.ChunkRequest, deadline: Deadline
    ) -> ChunkJob:
        return ChunkUpload(self.connection, pieces, options, deadline)

    def short_chunk_job(
        self, data: bytes, options: messages.ChunkRequest, deadline: Deadline
    ) -> ChunkJob:
        return SteppedJob(partial(cut_short, self.connection, data, options, deadline))

    def object_chunk_job(self, request: messages.ChunkRequest, deadline: Deadline) -> ChunkJob:
        return SteppedJob(partial(cut_object, self.connection, request, deadline))

    def object_calls(self, deadline: Deadline) -> ObjectCalls:
        return RemoteObjectCalls(self.connection, deadline)

    @contextlib.contextmanager
    def _batches(self, options: ExtraOptions, deadline: Deadline) -> Iterator[Batches]:
        try:
            with contextlib.closing(Batches(self.connection, options, deadline)) as batches:
                yield batches
        except LimitExceeded:
            self._description = None  # The server may have been replaced by one with lower limits.
            raise

    async def _limits(self, deadline: Deadline) -> messages.Limits:
        description = self._description = self._description or await self.describe(deadline)
        return description.limits

    async def _sample(self, options: Mapping[str, Any], deadline: Deadline) -> Digest:
        """A digest, for its lengths and canonical names. Only the server knows every spelling."""
        extras = options.get("extra_algorithms") or ()
        key = options.get("algorithm", ""), options.get("backend", ""), *extras
        if key not in self._samples:
            self._samples[key] = await Upload(self.connection, options).digest(deadline)
        return self._samples[key]

    async def _block_size(self, name: str, deadline: Deadline) -> int:
        size = self._block_sizes.get(name)
        if size is None and self._description:
            size = _block_bytes(self._description, name)
        if size is None:  # Also if the server has been replaced by one with more algorithms.
            description = self._description = await self.describe(deadline)
            size = _block_bytes(description, name)
        if size is None:
            raise Unavailable(
                f"the server hashes {name} but does not describe it; its replicas may differ"
            )
        self._block_sizes[name] = size
        return size


def _block_bytes(description: messages.DescribeResponse, name: str) -> int | None:
    """That of a canonical name, unless the server does not know the name."""
    sizes = {each.name: each.block_bytes for each in description.algorithms}
    if name in sizes:
        return sizes[name]
    return next((size for pattern, size in sizes.items() if _fits(name, pattern)), None)


def _fits(name: str, pattern: str) -> bool:
    """Capital letters in the pattern stand for digits."""
    return bool(re.fullmatch(re.sub("[A-Z]+", "[0-9]+", re.escape(pattern)), name))
