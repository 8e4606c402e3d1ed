"""Splits any number of items into batches within a server's limits."""

from __future__ import annotations

from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from . import messages
from ._call import Call
from ._connection import Connection
from ._frames import data_field
from ._options import ExtraOptions, checked
from ._results import BatchDigests, Digest
from ._sources import view
from ._upload import Asked, Upload
from ._waiting import Deadline

if TYPE_CHECKING:
    from typing_extensions import Buffer

# What each digest counts towards `max_batch_digest_bytes`, beyond its own length.
_DIGEST_HEADER_BYTES = 3
_LONGEST_DIGEST_BYTES = 128


def _max_items(limits: messages.Limits, digest_lengths: Sequence[int]) -> int:
    """How many items one batch may have, if each has digests of these lengths."""
    item_bytes = sum(length + _DIGEST_HEADER_BYTES for length in digest_lengths)
    return min(limits.max_batch_digest_bytes // item_bytes, limits.max_batch_items)


def _digest_lengths(sample: Digest) -> list[int]:
    return [len(sample.digest), *(len(extra.digest) for extra in sample.extra_digests)]


def _extend(
    results: BatchDigests, digests: Iterable[bytes], extras: Mapping[str, Iterable[bytes]]
) -> None:
    """`extras` is a mapping, so that an algorithm that was named twice counts once."""
    results.extend(digests)
    for algorithm, more in extras.items():
        results.extra_digests.setdefault(algorithm, []).extend(more)


async def hash_batch(
    connection: Connection,
    items: Iterable[Buffer],
    options: ExtraOptions,
    limits: messages.Limits,
    sample: Callable[[], Awaitable[Digest]],
    deadline: Deadline,
) -> BatchDigests:
    """`sample` may cost a call, so it is asked only once its answer could matter."""
    head = messages.HashBatchRequest(**checked(ExtraOptions, options)).SerializeToString()
    asked = Asked.by(options)
    max_bytes = limits.max_message_bytes
    max_items = _max_items(limits, [_LONGEST_DIGEST_BYTES] * (1 + asked.extra_count))
    results = BatchDigests()
    in_flight: deque[Call] = deque()
    fields: list[bytes] = []
    size = 0

    async def send(leave_in_flight: int) -> None:
        nonlocal size
        if fields:
            in_flight.append(Call(connection, "HashBatch", b"".join((head, *fields)), deadline))
            fields.clear()
            size = 0
        while len(in_flight) > leave_in_flight:
            reply = messages.HashBatchResponse.FromString(await in_flight.popleft().reply(deadline))
            asked.check_batch(reply)
            _extend(results, reply.digests, {e.algorithm: e.digests for e in reply.extra_digests})

    try:
        for item in items:
            # Released at once, so that the iterator may resize a buffer that it reuses.
            with view(item) as data:
                if len(data) > max_bytes:
                    await send(leave_in_flight=0)
                    with Upload(connection, options) as upload:
                        await upload.update(data, deadline)
                        one = await upload.digest(deadline)
                    extras = {extra.algorithm: [extra.digest] for extra in one.extra_digests}
                    _extend(results, [one.digest], extras)
                    continue
                if len(fields) == max_items < limits.max_batch_items:
                    max_items = _max_items(limits, _digest_lengths(await sample()))
                if len(fields) >= max_items or size + len(data) > max_bytes:
                    await send(leave_in_flight=1)
                fields.append(data_field(data))
                size += len(data)
        await send(leave_in_flight=0)
    finally:
        for call in in_flight:
            call.cancel()
    if asked.extra_count and not results:  # No reply has named the algorithms.
        results.extra_digests = {extra.algorithm: [] for extra in (await sample()).extra_digests}
    return results
