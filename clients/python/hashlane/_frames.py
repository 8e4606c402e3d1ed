"""Cuts and joins writes of any size into encoded requests of one size."""

from collections.abc import Iterator

# Every server takes this much in one request.
FRAME_BYTES = 256 << 10
_DATA_KEY = 3 << 3 | 2


def data_field(data: bytearray | memoryview) -> bytes:
    """A request with only `data`, which is field 3 in all of them. Batch items are too.

    This copies the data once, where a message object would copy it three times. The copy is also
    what lets the caller reuse a buffer.
    """
    head, length = bytearray([_DATA_KEY]), len(data)
    while length >= 0x80:
        head.append(length & 0x7F | 0x80)
        length >>= 7
    head.append(length)
    return b"".join((head, data))


class Framer:
    def __init__(self) -> None:
        self.rest = bytearray()

    def frames(self, data: memoryview) -> Iterator[bytes]:
        """The frames that this data fills. `rest` is empty at each, and takes what is left."""
        start = 0
        while (end := start + FRAME_BYTES - len(self.rest)) <= len(data):
            if self.rest:
                self.rest += data[start:end]
                frame, self.rest = data_field(self.rest), bytearray()
            else:
                frame = data_field(data[start:end])
            yield frame
            start = end
        self.rest += data[start:]
