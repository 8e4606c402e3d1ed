"""Data and objects that are cut in this process, while a thread asks for their chunks."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from .. import _native, messages
from .._chunks import PIECE_BYTES, Steps
from .._results import Chunk, ChunkSummary
from .._sources import Piece
from .._waiting import CloseSignal, Deadline
from .engine import Engine, origin

# Copying a shorter piece costs less than a call for it.
_SHORT_BYTES = 16 << 10


def cut_object(
    engine: Engine, request: messages.ChunkRequest, deadline: Deadline, cancelled: CloseSignal
) -> Steps:
    call = engine.sources.chunks(request.SerializeToString())
    chunk_count = 0
    size_bytes = 0
    digest = None
    while digest is None:
        chunks, digest = engine.block_on(call.next_page(), deadline, cancelled)
        if chunks:
            chunk_count += len(chunks)
            size_bytes = chunks[-1][0] + chunks[-1][1]
            yield deque(map(Chunk._make, chunks))
    whole = origin([call.algorithm]).result([digest], size_bytes)
    yield ChunkSummary(**vars(whole), chunk_count=chunk_count)


def cut_pieces(
    engine: Engine,
    pieces: Iterable[Piece],
    options: messages.ChunkRequest,
    deadline: Deadline,
    cancelled: CloseSignal,
) -> Steps:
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
    if gathered:
        yield bytes(gathered)
