"""Cuts and joins writes of any size into encoded requests of one size."""

import io
from collections import deque
from collections.abc import Iterator
from typing import Self

from .. import messages
from .._sources import Piece

# Every server takes this much in one request.
SAFE_FRAME_BYTES = 256 << 10
# grpcio spends two thread switches and more on each request, so this takes a third less CPU.
FRAME_BYTES = 1 << 20
_DATA_KEY = 3 << 3 | 2
_PACKED_ITEMS_KEY = 4 << 3 | 2
_PACKED_ENDS_KEY = 5 << 3 | 2
# The last request of any stream, since `finish` has the same number in all of them.
FINISH = messages.HashStreamRequest(finish=True).SerializeToString()


def data_field(data: Piece) -> bytes:
    """A request with only `data`, which is field 3 in all of them.

    This copies the data once, where a message object would copy it three times. The copy is also
    what lets the caller reuse a buffer.
    """
    return b"".join((_head(len(data)), data))


def packed_fields(items: Piece, ends: Piece) -> list[Piece]:
    """The pieces of a packed batch, so that joining them is its only copy."""
    return [
        *(bytes(_head(len(items), _PACKED_ITEMS_KEY)), items),
        *(bytes(_head(len(ends), _PACKED_ENDS_KEY)), ends),
    ]


def _head(length: int, key: int = _DATA_KEY) -> bytearray:
    head = bytearray([key])
    while length >= 0x80:
        head.append(length & 0x7F | 0x80)
        length >>= 7
    head.append(length)
    return head


def safe_frames(requests: list[bytes]) -> Iterator[bytes]:
    """The same stream, for a server that refuses large requests."""
    for request in requests:
        if len(request) <= SAFE_FRAME_BYTES or request[0] != _DATA_KEY:
            yield request
            continue
        data = memoryview(messages.HashStreamRequest.FromString(request).data)
        for start in range(0, len(data), SAFE_FRAME_BYTES):
            yield data_field(data[start : start + SAFE_FRAME_BYTES])


class Framer:
    """Copies each byte once, into a buffer that then is the frame.

    `BytesIO` hands its buffer out without a copy, and copies it only if it is written to while a
    frame is still in use. So reusing one is always safe, and saves the page faults of a new one.
    """

    def __init__(self, frame_bytes: int, frames_in_use: int) -> None:
        """A buffer is used again after `frames_in_use` others."""
        self._frame_bytes = frame_bytes
        self._frames_in_use = frames_in_use
        self._head = bytes(_head(frame_bytes))
        self._whole_bytes = len(self._head) + frame_bytes
        self._used: deque[io.BytesIO] = deque()
        self._begin(io.BytesIO())

    @property
    def rest(self) -> bytes:
        """The data that is in no frame yet."""
        with self._buffer.getbuffer() as whole:
            return bytes(whole[len(self._head) : self._buffer.tell()])

    def gather(self, data: Piece | bytearray) -> bool:
        """Takes the data if it fills no frame."""
        if self._buffer.tell() + len(data) >= self._whole_bytes:
            return False
        self._buffer.write(data)
        return True

    def frames(self, piece: Piece) -> Iterator[bytes]:
        """The frames that this data fills. `rest` is empty at each, and takes what is left."""
        data = memoryview(piece)
        start = 0
        while (end := start + self._whole_bytes - self._buffer.tell()) <= len(data):
            self._buffer.write(data[start:end])
            frame = self._buffer.getvalue()
            start = end
            self._used.append(self._buffer)
            has_spare = len(self._used) > self._frames_in_use
            self._begin(self._used.popleft() if has_spare else io.BytesIO())
            yield frame
        self._buffer.write(data[start:])

    def copy(self) -> Self:
        twin = type(self)(self._frame_bytes, self._frames_in_use)
        twin._buffer.write(self.rest)
        return twin

    def _begin(self, buffer: io.BytesIO) -> None:
        self._buffer = buffer
        if buffer.tell():
            buffer.seek(len(self._head))
        else:
            buffer.write(self._head)
