"""A Chunk call whose data fits in one request, so that it needs no thread and no buffer."""

from collections import deque

from .. import messages
from .._chunks import Steps
from .._results import Chunk
from .._waiting import CloseSignal, Deadline
from .call import Retrier
from .chunks import summary_of
from .connection import Connection
from .frames import FINISH, data_field


def cut_short(
    connection: Connection,
    data: bytes,
    options: messages.ChunkRequest,
    deadline: Deadline,
    cancelled: CloseSignal,
) -> Steps:
    # Encoded messages merge when they are joined.
    request = options.SerializeToString() + data_field(data) + FINISH
    retrier = Retrier(connection, is_chunk_upload=True)
    while True:
        connection.check_open()
        cancelled.check()
        attempt = connection.start("Chunk", request, deadline)
        try:
            with cancelled.calling(attempt.cancel):
                pages = [*map(messages.ChunkResponse.FromString, iter(attempt.next_reply, None))]
        finally:
            attempt.cancel()
        if pages and pages[-1].HasField("summary"):
            break
        cancelled.check()
        retrier.sleep_after(attempt, deadline, cancelled)
    retrier.progressed()
    chunks = deque(Chunk(c.offset, c.size_bytes, c.digest) for page in pages for c in page.chunks)
    summary = summary_of(pages[-1].summary, 0, len(chunks))
    yield chunks
    yield summary
