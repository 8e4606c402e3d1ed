"""The two-way Chunk call. It has no checkpoints, and so is not retried."""

import contextlib
from collections import deque
from collections.abc import Generator, Iterable
from typing import Self

import grpc

from . import messages
from ._connection import Connection
from ._frames import SAFE_FRAME_BYTES, Framer, data_field
from ._options import ChunkOptions, checked
from ._results import Chunk, ChunkSummary
from ._retry import Deadline
from ._upload import FINISH


class BaseChunks:
    def __init__(
        self,
        connection: Connection,
        pieces: Iterable[memoryview],
        options: ChunkOptions,
        deadline: Deadline,
    ) -> None:
        self._connection = connection
        self._ready: deque[Chunk] = deque()
        self._summary: ChunkSummary | None = None
        self._source_errors: list[BaseException] = []
        first = messages.ChunkRequest(**checked(ChunkOptions, options)).SerializeToString()
        # The requests must not refer to `self`: grpcio cancels a call that is dropped.
        requests = _requests(first, pieces, self._source_errors)
        self._call = connection.start_two_way("Chunk", requests, deadline)

    @property
    def summary(self) -> ChunkSummary:
        """The totals, once every chunk has been read."""
        if self._summary is None:
            raise RuntimeError("there is no summary until the last chunk has been read")
        return self._summary

    def _wants_page(self) -> bool:
        return not self._ready and self._summary is None

    def _read_page(self) -> None:
        try:
            encoded = next(self._call, None)
        except grpc.RpcError:
            encoded = None
        if encoded is None:
            errors = self._source_errors
            raise errors[0] if errors else self._connection.error(self._call)
        page = messages.ChunkResponse.FromString(encoded)
        self._ready.extend(Chunk(c.offset, c.size_bytes, c.digest) for c in page.chunks)
        if page.HasField("summary"):
            self._summary = _summary(page.summary)
            # The summary is the proof, but a call left unread would count as cancelled.
            with contextlib.suppress(grpc.RpcError):
                next(self._call, None)


class Chunks(BaseChunks):
    """An iterator of chunks, in order. Closing or dropping it cancels the call."""

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Chunk:
        while self._wants_page():
            self._read_page()
        if not self._ready:
            raise StopIteration
        return self._ready.popleft()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._call.cancel()


def _requests(
    first: bytes, pieces: Iterable[memoryview], errors: list[BaseException]
) -> Generator[bytes, None, None]:
    """grpcio runs this on a thread of its own, and would swallow the source's error."""
    yield first
    framer = Framer(SAFE_FRAME_BYTES)
    try:
        for piece in pieces:
            yield from framer.frames(piece)
    except GeneratorExit:
        raise
    except BaseException as error:  # noqa: BLE001 - raised by the reading side
        errors.append(error)  # With no `finish`, the server fails the call.
    else:
        yield data_field(framer.rest) + FINISH


def _summary(summary: messages.ChunkSummary) -> ChunkSummary:
    return ChunkSummary(
        digest=summary.digest,
        algorithm=summary.algorithm,
        backend=summary.backend,
        backends_used=tuple(summary.backends_used),
        size_bytes=summary.size_bytes,
        simulated_cycles=summary.simulated_cycles,
        chunk_count=summary.chunk_count,
    )
