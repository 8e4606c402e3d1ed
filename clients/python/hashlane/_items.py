"""Many small messages: from the caller's items to groups, and from packed digests to lists."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ._results import Digest, ExtraDigest, Origin
from ._sources import Piece, item_view

if TYPE_CHECKING:
    from typing_extensions import Buffer

# So many digests are cut out by one call.
_RUN_DIGESTS = 1024


class PackedDigests(NamedTuple):
    """The results for some items."""

    item_count: int
    digests: Sequence[bytes]
    """For each algorithm, the items' digests one after another."""
    origin: Origin

    @classmethod
    def of_one(cls, one: Digest) -> PackedDigests:
        each: list[Digest | ExtraDigest] = [one, *one.extra_digests]
        names = [digest.algorithm for digest in each]
        origin = Origin(names, one.backend, one.backends_used, one.simulated_cycles)
        return cls(1, [digest.digest for digest in each], origin)

    def lists(self) -> list[list[bytes]]:
        """For each algorithm, each item's digest."""
        return [_split(packed, self.item_count) for packed in self.digests]


def _split(packed: bytes, count: int) -> list[bytes]:
    digests: list[bytes] = []
    for start in range(0, count, _RUN_DIGESTS):
        size = len(packed) // count
        layout = f"{size}s" * min(_RUN_DIGESTS, count - start)
        digests += struct.unpack_from(layout, packed, start * size)
    return digests


def groups(items: Iterable[Buffer], max_items: int, max_bytes: int) -> Iterator[list[Piece]]:
    """The items in order. One of over `max_bytes` comes alone, and lasts until the next group."""
    if not isinstance(items, list | tuple):
        yield from _one_by_one(items, 0, max_items, max_bytes, may_be_reused=True)
        return
    for start in range(0, len(items), max_items):
        some: list[Any] = list(items[start : start + max_items])
        if set(map(type, some)) == {bytes} and sum(map(len, some)) <= max_bytes:
            yield some
        else:
            yield from _one_by_one(some, start, max_items, max_bytes, may_be_reused=False)


def _one_by_one(
    items: Iterable[Any], first_position: int, max_items: int, max_bytes: int, may_be_reused: bool
) -> Iterator[list[Piece]]:
    group: list[Piece] = []
    size = 0
    for position, item in enumerate(items, first_position):
        if type(item) is not bytes:
            item = item_view(item, position)
        length = len(item)
        size += length
        if (size > max_bytes and group) or len(group) == max_items:
            yield group
            group = []
            size = length
        if length > max_bytes:
            yield [item]
            size = 0
        else:
            group.append(bytes(item) if may_be_reused and type(item) is not bytes else item)
        # The iterator may resize a buffer that it reuses.
        if may_be_reused and type(item) is memoryview:
            item.release()
    if group:
        yield group
