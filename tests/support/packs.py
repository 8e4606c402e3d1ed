"""The pack format as the manual describes it, in plain Python over the `zstd` command."""

import struct
from dataclasses import dataclass
from itertools import accumulate

from tests.support.tools import program, run

HEADER = struct.Struct("<8sIIIQ32s")


def zstd(data, *flags):
    return run(program("zstd"), "-c", *flags, input=data).stdout


@dataclass
class Delta:
    stored: slice
    members: list
    bases: list


class Layout:
    def __init__(self, pack):
        self.pack = pack
        *_, stored_bytes, table_bytes, self.size_bytes, self.index_id = HEADER.unpack_from(pack)
        self.body_start = self._offset = HEADER.size + stored_bytes
        self.table = self._rest = zstd(pack[HEADER.size : self.body_start], "-d")
        assert len(self.table) == table_bytes
        ids = [self._bytes(32) for _ in range(self._number())]
        self.old_chunks = [(self._number(), id_) for id_ in ids]
        self.versions = [self._version() for _ in range(self._number())]
        self.frames = [self._span() for _ in range(len(self._rest) // 4)]

    def with_table(self, table, table_bytes=None):
        stored, body = zstd(table), self.pack[self.body_start :]
        sizes = (len(stored), table_bytes or len(table), HEADER.size + len(stored) + len(body))
        return HEADER.pack(self.pack[:8], 1, *sizes, self.index_id) + stored + body

    def _bytes(self, count):
        taken, self._rest = self._rest[:count], self._rest[count:]
        return taken

    def _number(self):
        return int.from_bytes(self._bytes(4), "little")

    def _numbers(self):
        steps = [self._number() for _ in range(self._number())]
        return [number % 2**32 for number in accumulate(steps)]

    def _span(self):
        start = self._offset
        self._offset += self._number()
        return slice(start, self._offset)

    def _version(self):
        checksum = self._bytes(32)
        count = self._number()
        return checksum, [
            Delta(self._span(), self._numbers(), self._numbers()) for _ in range(count)
        ]
