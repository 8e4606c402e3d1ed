"""Hash objects like hashlib's."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple, Self

from . import messages
from ._results import Digest
from ._sources import view
from ._upload import Upload
from ._waiting import Deadline, complete

if TYPE_CHECKING:
    from typing_extensions import Buffer

# A server describes the unit in which it advances a state, and for BLAKE3 that is a chunk of 16
# blocks. HMAC pads its key to `block_size`, so that must be the block of the specification.
_SMALLER_THAN_DESCRIBED = {"blake3": 64}


class Attributes(NamedTuple):
    name: str
    digest_size: int
    block_size: int


class _BaseHasher:
    def __init__(self, upload: Upload, attributes: Attributes, timeout: float | None) -> None:
        self._upload = upload
        self._attributes = attributes
        self._timeout = timeout
        self.name, self.digest_size, self.block_size = attributes

    def __repr__(self) -> str:
        return f"<{self.name} hashlane.{type(self).__name__}>"

    def __copy__(self) -> Self:
        raise TypeError("use the hash object's own copy()")

    async def _update(self, data: Buffer) -> None:
        with view(data) as whole:
            await self._upload.update(whole, Deadline(self._timeout))

    async def _result(self) -> Digest:
        return await self._upload.digest(Deadline(self._timeout))

    async def _suspend(self) -> bytes:
        return await self._upload.suspend(Deadline(self._timeout))

    async def _copy(self) -> Self:
        upload = await self._upload.copy(Deadline(self._timeout))
        return type(self)(upload, self._attributes, self._timeout)


class Hasher(_BaseHasher):
    """From `Client.new`. It needs no closing, and is for one thread at a time."""

    def update(self, data: Buffer, /) -> None:
        """Adds to the message. The buffer is free for reuse once this returns."""
        complete(self._update(data))

    def digest(self) -> bytes:
        """The digest of the data so far. More may follow."""
        return self.result().digest

    def hexdigest(self) -> str:
        return self.result().hex

    def result(self) -> Digest:
        """The digest, with any extra ones, the message's size and the backends that made it."""
        return complete(self._result())

    def suspend(self) -> bytes:
        """A checkpoint that any server can continue from. More data may follow here too.

        It holds the hash state and up to a block of the data, so guard it like the data.
        """
        return complete(self._suspend())

    def copy(self) -> Self:
        return complete(self._copy())


class AsyncHasher(_BaseHasher):
    """From `AsyncClient.new`: a `Hasher` whose methods are awaited, one at a time."""

    async def update(self, data: Buffer, /) -> None:
        await self._update(data)

    async def digest(self) -> bytes:
        return (await self._result()).digest

    async def hexdigest(self) -> str:
        return (await self._result()).hex

    async def result(self) -> Digest:
        return await self._result()

    async def suspend(self) -> bytes:
        return await self._suspend()

    async def copy(self) -> Self:
        return await self._copy()


def block_bytes(description: messages.DescribeResponse, name: str) -> int | None:
    """The block size for a canonical name, unless the server does not know that name."""
    sizes = {each.name: each.block_bytes for each in description.algorithms}
    if name in sizes:
        return _SMALLER_THAN_DESCRIBED.get(name, sizes[name])
    return next((size for pattern, size in sizes.items() if _fits(name, pattern)), None)


def _fits(name: str, pattern: str) -> bool:
    """Capital letters in the pattern stand for digits."""
    return bool(re.fullmatch(re.sub("[A-Z]+", "[0-9]+", re.escape(pattern)), name))
