"""An Arrow column through a server, in packed batches. This alone needs pyarrow."""

import binascii
import bisect
import functools
from collections.abc import Iterator
from typing import Any

from .._columns import Column, ColumnInTable
from .batch import Batch, Batches, Part
from .frames import packed_fields

try:
    import pyarrow as pa
    import pyarrow.compute as pc
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "hash_column through a server needs pyarrow; install it, or the extra [arrow]",
        name="pyarrow",
    ) from error

_BYTE_TYPES = {
    *(pa.string(), pa.large_string(), pa.string_view(), pa.null()),
    *(pa.binary(), pa.large_binary(), pa.binary_view()),
}


class ColumnHasher:
    def __init__(self, batches: Batches, max_items: int, max_bytes: int, digest_bytes: int) -> None:
        self._batches = batches
        self._max_items = max_items
        self._max_bytes = max_bytes
        self._width = digest_bytes

    async def hash(self, values: Any, name: str | None, is_hex: bool) -> Column:
        digests = await self._digests(values)
        validity = pc.is_valid(values).combine_chunks().buffers()[1] if len(values) else None
        kind = pa.binary(self._width)
        buffers = [validity, digests]
        if is_hex:
            offsets = pa.arange(0, 2 * self._width * len(values) + 1, 2 * self._width)
            kind = pa.large_string()
            buffers = [validity, offsets.buffers()[1], _in_hex(digests)]
        result = pa.Array.from_buffers(kind, len(values), buffers)
        return Column(result) if name is None else ColumnInTable(pa.record_batch({name: result}))

    async def _digests(self, values: Any) -> Any:
        """A buffer with one for each row. A null gets one too, which nobody reads."""
        digests = pa.allocate_buffer(len(values) * self._width)
        writer = pa.FixedSizeBufferWriter(digests)
        if not pa.types.is_dictionary(values.type):
            await self._write_plain(values, writer)
            return digests
        for chunk in values.chunks:
            dictionary = pa.chunked_array([chunk.dictionary])
            indices = chunk.indices
            # Only what the rows use is sent, and only once.
            used = pc.unique(indices)
            of_used = await self._digests(_storage(dictionary).cast(pa.large_binary()).take(used))
            table = pa.Array.from_buffers(pa.binary(self._width), len(used), [None, of_used])
            writer.write(table.take(pc.index_in(indices, used)).buffers()[1])
        return digests

    async def _write_plain(self, values: Any, writer: Any) -> None:
        for start in range(0, len(values), self._max_items):
            for part in self._parts(values.slice(start, self._max_items)):
                for result in await self._batches.send(part):
                    writer.write(result.digests[0])
        for result in await self._batches.collect():
            writer.write(result.digests[0])

    def _parts(self, values: Any) -> Iterator[Part]:
        rows = values.cast(pa.large_binary())
        # A null may hide bytes, which must not be sent.
        rows = rows.fill_null(b"") if rows.null_count else rows
        rows = rows.chunk(0) if rows.num_chunks == 1 else rows.combine_chunks()
        _, offset_buffer, data_buffer = rows.buffers()
        offsets = pa.Array.from_buffers(
            pa.int64(), len(rows) + 1, [None, offset_buffer], offset=rows.offset
        )
        bounds = memoryview(offset_buffer).cast("q")[rows.offset :][: len(rows) + 1]
        data = memoryview(data_buffer or b"").cast("B")
        first = 0
        while first < len(rows):
            start = bounds[first]
            end = bisect.bisect_right(bounds, start + self._max_bytes, first) - 1
            if end == first:
                first += 1
                yield data[start : bounds[first]]
                continue
            ends = pc.subtract(offsets[first + 1 : end + 1], start).cast(pa.uint32())
            packed_ends = memoryview(ends.buffers()[1])[: 4 * len(ends)]
            yield Batch(len(ends), packed_fields(data[start : bounds[end]], packed_ends))
            first = end


def _in_hex(digests: Any) -> Any:
    """Looking up two bytes at a time takes half as long as `hexlify` does."""
    if len(digests) % 2:
        return pa.py_buffer(binascii.hexlify(digests))
    pairs = pa.Array.from_buffers(pa.uint16(), len(digests) // 2, [None, digests])
    return pc.take(_digits_of_pairs(), pairs, boundscheck=False).buffers()[1]


@functools.cache
def _digits_of_pairs() -> Any:
    pairs = pa.arange(0, 1 << 16).cast(pa.uint16()).buffers()[1]
    return pa.Array.from_buffers(
        pa.uint32(), 1 << 16, [None, pa.py_buffer(binascii.hexlify(pairs))]
    )


def values_of(column: object) -> tuple[Any, str | None]:
    """The column in pyarrow, and its name if it came as a table."""
    values = pa.chunked_array(column)
    name = None
    if pa.types.is_struct(values.type):
        if (count := values.type.num_fields) != 1:
            raise TypeError(f"hash_column takes one column, not a table or struct of {count}")
        name = values.type.field(0).name
        (values,) = values.flatten()
    values = _storage(values)
    if not _has_bytes(values.type):
        raise TypeError(
            f"hash_column takes strings or binaries, not {values.type}; cast the column first"
        )
    return values, name


def _storage(values: Any) -> Any:
    if not isinstance(values.type, pa.BaseExtensionType):
        return values
    return pa.chunked_array([chunk.storage for chunk in values.chunks], values.type.storage_type)


def _has_bytes(kind: Any) -> bool:
    if pa.types.is_dictionary(kind):
        return _has_bytes(kind.value_type)
    return kind in _BYTE_TYPES or pa.types.is_fixed_size_binary(kind)
