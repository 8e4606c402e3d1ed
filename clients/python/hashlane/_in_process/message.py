"""One message in the native module, and the blocking hash object over it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from .. import _native, messages
from .._errors import Error, NotFound, PermissionDenied, Unsupported
from .._hasher import Hasher
from .._message import Attributes
from .._results import Digest, Prehash
from .._sources import Piece
from .._waiting import Deadline, complete
from .engine import Engine, origin

if TYPE_CHECKING:
    from typing_extensions import Buffer

_OBJECT_ERRORS: dict[int, type[Error]] = {
    messages.OBJECT_FAILURE_MISSING: NotFound,
    messages.OBJECT_FAILURE_DENIED: PermissionDenied,
}


def attributes(plan: _native.Plan) -> Attributes:
    return Attributes(plan.algorithms[0], plan.digest_bytes, plan.block_bytes)


class NativeMessage:
    def __init__(self, engine: Engine, state: _native.Message) -> None:
        self._engine = engine
        self._state = state
        self._whole: bytes | None = None

    def take_whole(self, data: bytes) -> bool:
        if self._state._plan.is_simple:
            self._whole = data
        return self._whole is not None

    def gather(self, data: object) -> bool:
        return self._state._gather(data)

    async def update(self, data: Piece, deadline: Deadline) -> None:
        await self._engine.result(self._state._write(data), deadline)

    async def digest(self, deadline: Deadline) -> Digest:
        made = origin(self._state._plan.algorithms)
        if self._whole is not None:
            self._engine.check(deadline)
            digests = _native.hash_items(self._state._plan, [self._whole])
            return made.result(digests, len(self._whole))
        if short := self._state._short_digest():
            self._engine.check(deadline)
            return made.result(short[:1], short[1])
        return made.result(*await self._engine.result(self._state._digests(), deadline))

    async def prehash(self, deadline: Deadline) -> Prehash:
        return self._for_signer(await self.digest(deadline))

    async def prehash_object(self, source: str, path: bytes, deadline: Deadline) -> Prehash:
        plan = self._state._plan
        request = messages.HashObjectsRequest(source=source, paths_bytes=[path])
        call = self._engine.sources.objects(request.SerializeToString(), plan)
        page = messages.HashObjectsResponse()
        while not page.objects:
            page.ParseFromString(await self._engine.result(call.next_page(), deadline))
        (found,) = page.objects
        if found.error:
            raise _OBJECT_ERRORS.get(found.failure, Unsupported)(f'"{found.path}": {found.error}')
        return self._for_signer(origin(plan.algorithms).result([found.digest], found.size_bytes))

    async def suspend(self, deadline: Deadline) -> bytes:
        return await self._engine.result(self._state._checkpoint(), deadline)

    async def copy(self, deadline: Deadline) -> Self:
        twin = _native.Message(self._state._plan)
        await self._engine.result(self._state._copy_to(twin), deadline)
        return type(self)(self._engine, twin)

    def refuse_hmac(self) -> None:
        """No key leaves this process."""

    def close(self) -> None:
        """Its work ends when it is dropped."""

    def _for_signer(self, hashed: Digest) -> Prehash:
        signer_input, parameters = self._state._plan.encode(hashed.digest)
        return Prehash(
            **vars(hashed), signer_input=signer_input, signer_parameters=dict(parameters)
        )


class NativeHasher(_native.Message, Hasher):
    """It is its own state, so that making one and a short `update` run next to no Python."""

    __slots__ = ("_engine",)
    _engine: Engine

    @property
    def _message(self) -> NativeMessage:  # type: ignore[override]
        return NativeMessage(self._engine, self)

    @property
    def _attributes(self) -> Attributes:  # type: ignore[override]
        return attributes(self._plan)

    @property
    def _timeout(self) -> float | None:  # type: ignore[override]
        return self._engine.timeout

    def digest(self) -> bytes:
        short = self._short_digest()
        return short[0] if short else self.result().digest

    def hexdigest(self) -> str:
        return self.digest().hex()

    def copy(self) -> NativeHasher:
        twin = new_hasher(self._engine, self._plan)
        self._engine.block_on(self._copy_to(twin), Deadline(self._timeout))
        return twin

    def _update_and_wait(self, data: Buffer) -> None:
        """The native `update` calls this with what it cannot take at once."""
        complete(self._update(data))


def new_hasher(engine: Engine, plan: _native.Plan) -> NativeHasher:
    hasher = _new(NativeHasher, plan)
    hasher._engine = engine
    return hasher


_new = NativeHasher.__new__
