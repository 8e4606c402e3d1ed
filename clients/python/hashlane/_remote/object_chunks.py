"""Chunk calls on an object of a server's source, each from the last cut of the one before."""

from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack

import grpc

from .. import messages
from .._chunks import Steps
from .._errors import broken_reply, ignored
from .._results import Chunk
from .._waiting import CloseSignal, Deadline
from .attempt import Attempt
from .call import Retrier
from .chunks import summary_of
from .connection import Connection


def cut_object(
    connection: Connection,
    request: messages.ChunkRequest,
    deadline: Deadline,
    cancelled: CloseSignal,
) -> Steps:
    request.finish = True
    retrier = Retrier(connection)
    chunk_count = 0
    while True:
        connection.check_open()
        cancelled.check()
        attempt = connection.start("Chunk", iter([request.SerializeToString()]), deadline)
        with ExitStack() as leaving:
            leaving.callback(attempt.cancel)
            leaving.enter_context(cancelled.calling(attempt.cancel))
            for page in _pages(attempt, request.source):
                if chunks := deque(Chunk(c.offset, c.size_bytes, c.digest) for c in page.chunks):
                    if chunks[0].offset != request.start_offset:
                        raise broken_reply("the chunks do not go on from the last cut")
                    request.start_offset = chunks[-1].offset + chunks[-1].size_bytes
                    request.version = page.version
                    chunk_count += len(chunks)
                    retrier.progressed()
                    yield chunks
                if page.HasField("summary"):
                    if page.summary.size_bytes != request.start_offset:
                        raise broken_reply("the chunks do not add up to the object")
                    # The summary is the proof, but a call left unread would count as cancelled.
                    attempt.next_reply()
                    yield summary_of(page.summary, 0, chunk_count)
                    return
        connection.check_open()
        cancelled.check()
        _check_may_resume(connection, request, attempt)
        retrier.sleep_after(attempt, deadline, cancelled)


def _pages(attempt: Attempt, source: str) -> Iterator[messages.ChunkResponse]:
    for page in map(messages.ChunkResponse.FromString, iter(attempt.next_reply, None)):
        if page.source != source:
            raise ignored("the source")
        yield page


def _check_may_resume(
    connection: Connection, request: messages.ChunkRequest, attempt: Attempt
) -> None:
    if attempt.code() == grpc.StatusCode.OK:
        raise broken_reply("the chunks ended without a summary, so some may be missing")
    if request.start_offset and (request.whole_digest or not request.version):
        error = connection.error(attempt)
        error.add_note("With whole_digest, or an object that has no ETag, a call cannot resume.")
        raise error
