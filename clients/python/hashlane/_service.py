"""What a client needs of a server, or of this process's engine."""

from __future__ import annotations

import abc
import contextlib
from collections.abc import AsyncGenerator, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from . import messages
from ._chunks import ChunkJob
from ._columns import Column
from ._hasher import Hasher
from ._items import PackedDigests
from ._message import Attributes, Message
from ._objects import ObjectCalls
from ._options import ExtraOptions, HashOptions, MessageOptions
from ._results import BatchDigests, Digest
from ._sources import Piece, StrPath
from ._waiting import Deadline, complete

if TYPE_CHECKING:
    from typing_extensions import Buffer

P = TypeVar("P", bound=StrPath)
FilePages: TypeAlias = AsyncGenerator[list[tuple[P, Digest | OSError]], None]


class Service(abc.ABC):
    """Its coroutines need an event loop only if it was made for the asyncio client."""

    timeout: float | None

    @abc.abstractmethod
    def close(self) -> None: ...

    @abc.abstractmethod
    async def describe(self, deadline: Deadline) -> messages.DescribeResponse: ...

    @abc.abstractmethod
    def message(
        self, options: Mapping[str, Any], checkpoint: bytes | None, scheme: str | None = None
    ) -> Message:
        """With a scheme, it is for a prehash."""

    @abc.abstractmethod
    async def begin(
        self, options: MessageOptions, checkpoint: bytes | None
    ) -> tuple[Message, Attributes]:
        """For a hash object, which refuses bad options at once."""

    def hasher(self, options: MessageOptions, checkpoint: bytes | None) -> Hasher:
        return Hasher(*complete(self.begin(options, checkpoint)), self.timeout)

    def plain_hasher(self, algorithm: str) -> Hasher:
        return self.hasher({"algorithm": algorithm}, None)

    @abc.abstractmethod
    def hash_items(
        self, items: Iterable[Buffer], options: ExtraOptions, deadline: Deadline
    ) -> AsyncGenerator[PackedDigests, None]:
        """With extra algorithms it gives at least one part, which names them."""

    async def hash_batch(
        self, items: Iterable[Buffer], options: ExtraOptions, deadline: Deadline
    ) -> list[bytes]:
        # Some programs take only an exact list, as marshal and YAML writers do.
        results = BatchDigests() if "extra_algorithms" in options else []
        async with contextlib.aclosing(self.hash_items(items, options, deadline)) as parts:
            async for part in parts:
                digests, *extras = part.lists()
                results += digests
                if isinstance(results, BatchDigests):
                    # An algorithm that was named twice counts once.
                    by_name = dict(zip(part.origin.algorithms[1:], extras, strict=True))
                    for name, more in by_name.items():
                        results.extra_digests.setdefault(name, []).extend(more)
        return results

    @abc.abstractmethod
    async def hash_column(
        self, column: object, options: HashOptions, is_hex: bool, deadline: Deadline
    ) -> Column: ...

    @abc.abstractmethod
    def hash_files(
        self,
        files: Iterator[tuple[P, str]],
        options: ExtraOptions,
        concurrency: int,
        timeout: float | None,
    ) -> FilePages[P]:
        """Takes each path with its name, and gives the results in order."""

    @abc.abstractmethod
    def chunk_job(
        self, pieces: Iterable[Piece], options: messages.ChunkRequest, deadline: Deadline
    ) -> ChunkJob: ...

    def short_chunk_job(
        self, data: bytes, options: messages.ChunkRequest, deadline: Deadline
    ) -> ChunkJob:
        """For data that fits in one request."""
        return self.chunk_job([data], options, deadline)

    @abc.abstractmethod
    def object_chunk_job(self, request: messages.ChunkRequest, deadline: Deadline) -> ChunkJob: ...

    @abc.abstractmethod
    def object_calls(self, deadline: Deadline) -> ObjectCalls: ...
