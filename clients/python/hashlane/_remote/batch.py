"""Sends any number of items in batches within a server's limits."""

import array
import itertools
import sys
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple, TypeAlias

from .. import messages
from .._errors import broken_reply, ignored
from .._items import PackedDigests
from .._options import ExtraOptions, checked
from .._results import Origin
from .._sources import Piece
from .._waiting import Deadline
from .call import Call
from .connection import Connection
from .frames import packed_fields
from .upload import Upload

# What each digest counts towards `max_batch_digest_bytes`, beyond its own length.
_DIGEST_HEADER_BYTES = 3
_LONGEST_DIGEST_BYTES = 128
# Items that are longer than this on average gain less from packing than its copy costs.
_SHORT_BYTES = 1024


class Batch(NamedTuple):
    item_count: int
    fields: list[Piece]
    """Joined, they are a request with the items and no options."""


# An item that is too large for a batch is a stream of its own.
Part: TypeAlias = Batch | Piece


def max_items(limits: messages.Limits, digest_lengths: Sequence[int]) -> int:
    """How many items one batch may have, if each has digests of these lengths."""
    item_bytes = sum(length + _DIGEST_HEADER_BYTES for length in digest_lengths)
    return min(limits.max_batch_digest_bytes // item_bytes, limits.max_batch_items)


async def parts_of(
    groups: Iterator[list[Piece]],
    limits: messages.Limits,
    algorithm_count: int,
    sample: Callable[[], Awaitable[PackedDigests]],
) -> AsyncGenerator[Part, None]:
    """`sample` may cost a call, so it is asked only once its answer could matter."""
    most = max_items(limits, [_LONGEST_DIGEST_BYTES] * algorithm_count)
    for group in groups:
        if len(group[0]) > limits.max_message_bytes:
            yield group[0]
            continue
        if len(group) > most:
            most = max_items(limits, list(map(len, (await sample()).digests)))
        for start in range(0, len(group), most):
            yield _batch_of(group[start : start + most])


def _batch_of(items: list[Piece]) -> Batch:
    ends = array.array("I", itertools.accumulate(map(len, items)))
    if ends[-1] > len(items) * _SHORT_BYTES:
        listed = messages.HashBatchRequest(items=list(map(bytes, items)))
        return Batch(len(items), [listed.SerializeToString()])
    if sys.byteorder == "big":
        ends.byteswap()
    return Batch(len(items), packed_fields(b"".join(items), ends.tobytes()))


class Batches:
    """The parts of one job that are under way. One is hashed while the next is made."""

    def __init__(self, connection: Connection, options: ExtraOptions, deadline: Deadline) -> None:
        self._connection = connection
        self._options = options
        self._fields = messages.HashBatchRequest(**checked(ExtraOptions, options))
        self._deadline = deadline
        self._in_flight: deque[tuple[int, Call]] = deque()

    def close(self) -> None:
        for _, call in self._in_flight:
            call.cancel()

    async def send(self, part: Part) -> Iterable[PackedDigests]:
        """Gives the results that are due, in order."""
        if isinstance(part, Batch):
            request = b"".join((self._fields.SerializeToString(), *part.fields))
            call = Call(self._connection, "HashBatch", request, self._deadline)
            self._in_flight.append((part.item_count, call))
            return await self.collect(leaving=1)
        earlier = await self.collect()
        with closing(Upload(self._connection, self._options)) as upload:
            await upload.update(part, self._deadline)
            return [*earlier, PackedDigests.of_one(await upload.digest(self._deadline))]

    async def collect(self, leaving: int = 0) -> list[PackedDigests]:
        results = []
        while len(self._in_flight) > leaving:
            item_count, call = self._in_flight.popleft()
            reply = messages.HashBatchResponse.FromString(await call.reply(self._deadline))
            results.append(self._read(reply, item_count))
        return results

    def _read(self, reply: messages.HashBatchResponse, item_count: int) -> PackedDigests:
        if len(reply.extra_digests) != len(self._fields.extra_algorithms):
            raise ignored("extra_algorithms")
        each: list[messages.HashBatchResponse | messages.ExtraDigests] = [
            reply,
            *reply.extra_digests,
        ]
        digests = [of.packed_digests or b"".join(of.digests) for of in each]
        if not all(digests):
            raise ignored("packed_items")
        has_wrong_list = any(len(of.digests) not in (0, item_count) for of in each)
        if has_wrong_list or any(len(packed) % item_count for packed in digests):
            raise broken_reply("the reply has the wrong number of digests")
        names = [of.algorithm for of in each]
        origin = Origin(names, reply.backend, tuple(reply.backends_used), reply.simulated_cycles)
        return PackedDigests(item_count, digests, origin)
