"""Hash objects like hashlib's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from ._message import Attributes, Message
from ._results import Digest
from ._sources import view
from ._waiting import Deadline, complete

if TYPE_CHECKING:
    from typing_extensions import Buffer


class _BaseHasher:
    def __init__(self, message: Message, attributes: Attributes, timeout: float | None) -> None:
        self._message = message
        self._attributes = attributes
        self._timeout = timeout

    @property
    def name(self) -> str:
        return self._attributes.name

    @property
    def digest_size(self) -> int:
        return self._attributes.digest_size

    @property
    def block_size(self) -> int:
        # HMAC needs this to pad its key, so it asks before any update.
        self._message.refuse_hmac()
        return self._attributes.block_size

    def __repr__(self) -> str:
        return f"<{self.name} hashlane.{'Async' * isinstance(self, AsyncHasher)}Hasher>"

    def __copy__(self) -> Self:
        raise TypeError("use the hash object's own copy()")

    async def _update(self, data: Buffer) -> None:
        with view(data) as whole:
            await self._message.update(whole, Deadline(self._timeout))

    async def _result(self) -> Digest:
        return await self._message.digest(Deadline(self._timeout))

    async def _suspend(self) -> bytes:
        return await self._message.suspend(Deadline(self._timeout))

    async def _copy(self) -> Self:
        message = await self._message.copy(Deadline(self._timeout))
        return type(self)(message, self._attributes, self._timeout)


class Hasher(_BaseHasher):
    """From `Client.new`. It needs no closing, and is for one thread at a time."""

    def update(self, data: Buffer, /) -> None:
        """Adds to the message. The buffer is free for reuse once this returns."""
        if not self._message.gather(data):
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
        if not self._message.gather(data):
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
