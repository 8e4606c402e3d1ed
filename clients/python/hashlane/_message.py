"""One message on its way, to a server or to this process's engine, and how a source feeds it."""

from __future__ import annotations

import asyncio
import contextlib
from typing import NamedTuple, Protocol, Self

from ._results import Digest, Prehash
from ._sources import AsyncSource, Piece, Source, async_pieces, pieces, short_content
from ._waiting import Deadline, complete

# A state of BLAKE3 advances by chunks of 16 blocks, and that unit is what is described. HMAC pads
# its key to `block_size`, so that must be the block of the specification.
_SMALLER_THAN_DESCRIBED = {"blake3": 64}
# Handing less to another thread costs more than the lanes can save.
_WHOLE_BYTES = 512 << 10


class Attributes(NamedTuple):
    """Those of a hash object."""

    name: str
    digest_size: int
    described_block_size: int

    @property
    def block_size(self) -> int:
        return _SMALLER_THAN_DESCRIBED.get(self.name, self.described_block_size)


class Message(Protocol):
    def gather(self, data: object) -> bool:
        """Takes a short write at once, if it can. Otherwise the data is for `update`."""

    def take_whole(self, data: bytes) -> bool:
        """Takes all of a short message, if the calling thread can then hash it by itself."""

    async def update(self, data: Piece, deadline: Deadline) -> None: ...

    async def digest(self, deadline: Deadline) -> Digest:
        """The digest so far. The message can go on."""

    async def prehash(self, deadline: Deadline) -> Prehash: ...

    async def prehash_object(self, source: str, path: bytes, deadline: Deadline) -> Prehash:
        """Has the message read from a source, in place of any data."""

    async def suspend(self, deadline: Deadline) -> bytes: ...

    async def copy(self, deadline: Deadline) -> Self: ...

    def refuse_hmac(self) -> None:
        """Raises if the data leaves this process, and the `hmac` module is among the callers."""

    def close(self) -> None:
        """Stops any work that is under way."""


def feed(message: Message, source: Source, deadline: Deadline) -> None:
    whole = short_content(source, _WHOLE_BYTES)
    if whole is not None and message.take_whole(whole):
        return
    for piece in pieces(source if whole is None else whole):
        # A slow source may go on for long without filling a buffer.
        deadline.remaining()
        if not message.gather(piece):
            complete(message.update(piece, deadline))


async def feed_async(message: Message, source: AsyncSource, deadline: Deadline) -> None:
    # Unlike a blocking source, one that stalls here can be interrupted.
    limit = asyncio.timeout(deadline.remaining())
    try:
        async with limit, contextlib.aclosing(async_pieces(source)) as reads:
            async for piece in reads:
                deadline.remaining()
                if not message.gather(piece):
                    await message.update(piece, deadline)
    except TimeoutError:
        if limit.expired():
            raise deadline.error() from None
        raise
