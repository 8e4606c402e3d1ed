"""This process's engine, as a client knows it."""

from __future__ import annotations

import contextlib
import os
from collections.abc import AsyncGenerator, Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from .. import _native, messages
from .._chunks import ChunkJob, SteppedJob
from .._columns import Column, ColumnInTable
from .._hasher import Hasher
from .._items import PackedDigests, groups
from .._message import Attributes, Message
from .._objects import ObjectCalls
from .._options import ExtraOptions, HashOptions, MessageOptions, checked_checkpoint, first_request
from .._service import FilePages, P, Service
from .._sources import Piece, StrPath
from .._waiting import CloseSignal, Deadline, Waiter
from .chunks import cut_object, cut_pieces
from .engine import Engine, origin
from .message import NativeMessage, attributes, new_hasher
from .objects import NativeObjectCalls, hash_files

if TYPE_CHECKING:
    from typing_extensions import Buffer

# A group's items and digests stay in the cache if they are short, and fill the lanes if not.
_GROUP_ITEMS = 4096
_GROUP_BYTES = 32 << 20


class InProcess(Service):
    def __init__(
        self,
        sources: Mapping[str, StrPath],
        instance_credentials: bool,
        waiter: Waiter,
        timeout: float | None,
    ) -> None:
        places = {name: _lasting(os.fspath(place)) for name, place in sources.items()}
        self._engine = Engine(_native.Sources(places, instance_credentials), waiter, timeout)
        self._plain_plans: dict[str, _native.Plan] = {}
        self.timeout = timeout

    def close(self) -> None:
        self._engine.closed.set()

    async def describe(self, deadline: Deadline) -> messages.DescribeResponse:
        self._engine.check(deadline)
        return messages.DescribeResponse.FromString(self._engine.sources.describe())

    def message(
        self, options: Mapping[str, Any], checkpoint: bytes | None, scheme: str | None = None
    ) -> Message:
        return NativeMessage(self._engine, _native.Message(self._plan(options, checkpoint, scheme)))

    async def begin(
        self, options: MessageOptions, checkpoint: bytes | None
    ) -> tuple[Message, Attributes]:
        plan = self._plan(options, checkpoint)
        return NativeMessage(self._engine, _native.Message(plan)), attributes(plan)

    def hasher(self, options: MessageOptions, checkpoint: bytes | None) -> Hasher:
        return new_hasher(self._engine, self._plan(options, checkpoint))

    def plain_hasher(self, algorithm: str) -> Hasher:
        try:
            plan = self._plain_plans[algorithm]
        except (KeyError, TypeError):
            plan = self._plan({"algorithm": algorithm})
        return new_hasher(self._engine, plan)

    async def hash_items(
        self, items: Iterable[Buffer], options: ExtraOptions, deadline: Deadline
    ) -> AsyncGenerator[PackedDigests, None]:
        engine = self._engine
        plan = self._plan(options)
        made = origin(plan.algorithms)
        yield PackedDigests(0, [b""] * len(made.algorithms), made)
        for group in groups(items, _GROUP_ITEMS, _GROUP_BYTES):
            engine.check(deadline)
            if len(group[0]) > _GROUP_BYTES:
                message = NativeMessage(engine, _native.Message(plan))
                await message.update(group[0], deadline)
                yield PackedDigests.of_one(await message.digest(deadline))
            else:
                digests = await engine.waiter.offload(partial(_native.hash_items, plan, group))
                yield PackedDigests(len(group), digests, made)

    async def hash_column(
        self, column: object, options: HashOptions, is_hex: bool, deadline: Deadline
    ) -> Column:
        # A thread goes on after its task is cancelled, until it is told.
        abandoned = CloseSignal("the call was cancelled")
        check = partial(self._engine.check, deadline, abandoned)
        check()
        work = partial(_native.hash_column, self._plan(options), column, is_hex, check)
        with contextlib.ExitStack() as leaving:
            leaving.callback(abandoned.set)
            digests, is_table = await self._engine.waiter.offload(work)
        return ColumnInTable(digests) if is_table else Column(digests)

    def hash_files(
        self,
        files: Iterator[tuple[P, str]],
        options: ExtraOptions,
        concurrency: int,
        timeout: float | None,
    ) -> FilePages[P]:
        return hash_files(self._engine, files, options, concurrency, timeout)

    def chunk_job(
        self, pieces: Iterable[Piece], options: messages.ChunkRequest, deadline: Deadline
    ) -> ChunkJob:
        return SteppedJob(partial(cut_pieces, self._engine, pieces, options, deadline))

    def object_chunk_job(self, request: messages.ChunkRequest, deadline: Deadline) -> ChunkJob:
        return SteppedJob(partial(cut_object, self._engine, request, deadline))

    def object_calls(self, deadline: Deadline) -> ObjectCalls:
        return NativeObjectCalls(self._engine, deadline)

    def _plan(
        self, options: Mapping[str, Any], checkpoint: bytes | None = None, scheme: str | None = None
    ) -> _native.Plan:
        algorithm = options.get("algorithm", "")
        has_others = len(options) > ("algorithm" in options)
        is_new_hash = checkpoint is None and scheme is None
        is_plain = is_new_hash and type(algorithm) is str and not has_others
        if is_plain and algorithm in self._plain_plans:
            return self._plain_plans[algorithm]
        # Encoded messages merge when they are joined.
        resuming = messages.HashStreamRequest(checkpoint=checked_checkpoint(checkpoint))
        request = first_request(options, scheme) + resuming.SerializeToString()
        plan = _native.Plan(request) if scheme is None else _native.Plan.for_signer(request)
        if is_plain:
            self._plain_plans[algorithm] = plan
        return plan


def _lasting(place: str) -> str:
    """A forked child opens the folder again, perhaps from another working directory."""
    return os.path.join(os.getcwd(), place) if place and "://" not in place else place
