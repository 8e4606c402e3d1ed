"""A source that is cut in this process, on the thread that asks for its chunks."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from .. import _native, messages
from .._chunks import CHUNKS_CLOSED, PIECE_BYTES
from .._results import Chunk, ChunkSummary
from .._sources import Piece
from .._waiting import CloseSignal, Deadline
from .engine import Engine, origin

# Copying a shorter piece costs less than a call for it.
_SHORT_BYTES = 16 << 10


class NativeChunks:
    def __init__(
        self,
        engine: Engine,
        pieces: Iterable[Piece],
        options: messages.ChunkRequest,
        deadline: Deadline,
    ) -> None:
        self._cancelled = CloseSignal(CHUNKS_CLOSED)
        self._steps = _steps(engine, pieces, options, deadline, self._cancelled)
        self._error: BaseException | None = None

    def take(self) -> deque[Chunk] | ChunkSummary:
        if self._error:  # A job that failed must never seem to have reached its end.
            raise self._error
        try:
            return next(filter(None, self._steps))
        except BaseException as error:
            self._error = error
            raise

    def cancel(self) -> None:
        self._cancelled.set()


def _steps(
    engine: Engine,
    pieces: Iterable[Piece],
    options: messages.ChunkRequest,
    deadline: Deadline,
    cancelled: CloseSignal,
) -> Iterator[deque[Chunk] | ChunkSummary]:
    stream = _native.Chunks(options.SerializeToString())
    chunk_count = 0
    size_bytes = 0
    for piece in _resized(pieces, partial(engine.check, deadline, cancelled)):
        size_bytes += len(piece)
        chunks = engine.block_on(stream.write(piece), deadline, cancelled)
        chunk_count += len(chunks)
        yield deque(map(Chunk._make, chunks))
    chunks, digest = engine.block_on(stream.finish(), deadline, cancelled)
    yield deque(map(Chunk._make, chunks))
    whole = origin([stream.algorithm]).result([digest], size_bytes)
    yield ChunkSummary(**vars(whole), chunk_count=chunk_count + len(chunks))


def _resized(pieces: Iterable[Piece], check: Callable[[], object]) -> Iterator[Piece]:
    gathered = bytearray()
    for piece in pieces:
        is_short = len(piece) < _SHORT_BYTES
        if is_short:
            check()
            gathered += piece
        if len(gathered) >= (PIECE_BYTES if is_short else 1):
            yield bytes(gathered)
            gathered.clear()
        if not is_short:
            for start in range(0, len(piece), PIECE_BYTES):
                with memoryview(piece)[start : start + PIECE_BYTES] as part:
                    yield part
    yield bytes(gathered)
