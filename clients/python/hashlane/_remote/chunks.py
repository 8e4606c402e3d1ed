"""The Chunk call: its buffer, and its upload."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .. import messages
from .._chunks import CHUNKS_CLOSED
from .._errors import cancelled
from .._results import Chunk, ChunkSummary
from .._sources import Piece
from .._waiting import Deadline
from .attempt import Attempt
from .call import Retrier
from .connection import Connection
from .frames import FINISH, SAFE_FRAME_BYTES, Framer, data_field

# Twice what a server hashes at once, so that it never waits for data while its cuts travel back.
READ_AHEAD_BYTES = 8 << 20

# The schema gives these two sizes.
_DEFAULT_AVERAGE_BYTES = 64 << 10
_GREATEST_CHUNK_BYTES = 16 << 20
# The upload waits for a caller that has left this many chunks unread, which is about 12 MB.
MAX_UNREAD_CHUNKS = 1 << 16


class _Frame(NamedTuple):
    start: int
    end: int
    request: bytes

    def request_from(self, offset: int) -> bytes:
        if offset <= self.start:
            return self.request
        return data_field(memoryview(self.request)[offset - self.end :])


class ChunkBuffer:
    """The data of an upload, from its last confirmed cut to what the source has given so far.

    One thread reads the source for the whole upload, and each attempt reads only this buffer. So
    the sending thread of a failed attempt can never take data that the next attempt needs.
    """

    def __init__(self, greatest_chunk_bytes: int) -> None:
        self.confirmed_bytes = 0
        self.source_error: BaseException | None = None
        self._greatest_chunk_bytes = greatest_chunk_bytes
        self._limit_bytes = greatest_chunk_bytes + READ_AHEAD_BYTES
        self._changed = threading.Condition()
        self._frames: deque[_Frame] = deque()
        self._read_bytes = 0
        self._source_is_over = False
        self._is_closed = False
        # What the current attempt has still to send. Each attempt gets a queue of its own.
        self._unsent: deque[bytes] = deque()

    def fill(self, pieces: Iterable[Piece]) -> None:
        """Reads the source as room allows, until it ends or fails or the buffer is closed."""
        framer = Framer(SAFE_FRAME_BYTES, frames_in_use=2 + self._limit_bytes // SAFE_FRAME_BYTES)
        try:
            for piece in pieces:
                for request in () if framer.gather(piece) else framer.frames(piece):
                    if not self._add(request, SAFE_FRAME_BYTES):
                        return
                if self._is_closed:
                    return
            if rest := framer.rest:
                self._add(data_field(rest), len(rest))
        except BaseException as error:  # noqa: BLE001 - the reader of the chunks raises it
            self.source_error = error
        with self._changed:
            self._source_is_over = True
            self._changed.notify_all()

    def requests(self, first: bytes) -> Iterator[bytes]:
        """A new attempt's requests, from the last confirmed cut. The earlier attempt's end."""
        with self._changed:
            self._unsent.clear()
            self._unsent = deque(frame.request_from(self.confirmed_bytes) for frame in self._frames)
            self._unsent.appendleft(first)
            self._changed.notify_all()
            return self._send(self._unsent)

    def confirm(self, cut: int) -> None:
        with self._changed:
            self.confirmed_bytes = cut
            while self._frames and self._frames[0].end <= cut:
                self._frames.popleft()
            self._changed.notify_all()

    def wait_for_whole_chunk(self, seconds: float | None) -> bool:
        """Waits until a server could cut without more data. False means that the time ran out."""
        with self._changed:
            return self._changed.wait_for(
                lambda: self._holds(self._greatest_chunk_bytes) or self._gets_no_more(), seconds
            )

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()

    def _holds(self, size_bytes: int) -> bool:
        return self._read_bytes - self.confirmed_bytes >= size_bytes

    def _gets_no_more(self) -> bool:
        return self._source_is_over or self._is_closed

    def _add(self, request: bytes, size_bytes: int) -> bool:
        """Adds a frame, and waits for room for the next. False means that the buffer is closed."""
        with self._changed:
            self._frames.append(_Frame(self._read_bytes, self._read_bytes + size_bytes, request))
            self._unsent.append(request)
            self._read_bytes += size_bytes
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._is_closed or not self._holds(self._limit_bytes))
            return not self._is_closed

    def _send(self, unsent: deque[bytes]) -> Iterator[bytes]:
        while True:
            with self._changed:
                self._changed.wait_for(
                    lambda: unsent or unsent is not self._unsent or self._gets_no_more()
                )
                if unsent is not self._unsent or self._is_closed:
                    return
                if not unsent:
                    break
                request = unsent.popleft()
            yield request
        # Without `finish` the server fails the call, so a part never passes for the whole.
        if self.source_error is None:
            yield FINISH


class ChunkUpload:
    """Runs the two-way call, and resumes it from the last confirmed cut after a failure.

    It runs on a thread of its own, so that cuts are confirmed, and the source is read, while the
    caller is busy with earlier chunks.
    """

    def __init__(
        self,
        connection: Connection,
        pieces: Iterable[Piece],
        options: messages.ChunkRequest,
        deadline: Deadline,
    ) -> None:
        self._connection = connection
        self._deadline = deadline
        self._options = options
        self._buffer = ChunkBuffer(_greatest_chunk_bytes(self._options))
        self._retrier = Retrier(connection, is_chunk_upload=True)
        self._chunk_count = 0
        self._changed = threading.Condition()
        self._unread: deque[Chunk] = deque()
        self._outcome: ChunkSummary | BaseException | None = None
        self._is_cancelled = False
        self._attempt = self._start_attempt()
        threading.Thread(target=self._buffer.fill, args=(pieces,), daemon=True).start()
        threading.Thread(target=self._run, daemon=True).start()

    def take(self) -> deque[Chunk] | ChunkSummary:
        """Waits for the next chunks. After the last it gives the summary, or raises the error."""
        with self._changed:
            while not self._unread:
                if isinstance(self._outcome, BaseException):
                    raise self._outcome
                if self._outcome is not None:
                    return self._outcome
                self._changed.wait()
            chunks = self._unread
            self._unread = deque()
            self._changed.notify_all()
            return chunks

    def cancel(self) -> None:
        with self._changed:
            self._is_cancelled = True
            self._changed.notify_all()
        self._attempt.cancel()
        self._buffer.close()

    def _run(self) -> None:
        outcome: ChunkSummary | BaseException
        try:
            with self._connection.closed.calling(self.cancel):
                while (summary := self._read_attempt()) is None:
                    self._resume()
            outcome = summary
        except BaseException as error:  # noqa: BLE001 - `take` raises it
            outcome = error
        self.cancel()
        with self._changed:
            self._outcome = outcome
            self._changed.notify_all()

    def _start_attempt(self) -> Attempt:
        self._attempt_offset = self._buffer.confirmed_bytes
        first = messages.ChunkRequest()
        first.CopyFrom(self._options)
        if first.HasField("expected_size_bytes"):
            first.expected_size_bytes -= self._attempt_offset
        requests = self._buffer.requests(first.SerializeToString())
        return self._connection.start("Chunk", requests, self._deadline)

    def _read_attempt(self) -> ChunkSummary | None:
        """Passes on the attempt's chunks. None means that it failed."""
        pages = map(messages.ChunkResponse.FromString, iter(self._attempt.next_reply, None))
        offset = self._attempt_offset
        for page in pages:
            if chunks := [Chunk(offset + c.offset, c.size_bytes, c.digest) for c in page.chunks]:
                self._confirm(chunks)
            if page.HasField("summary"):
                # The summary is the proof, but a call left unread would count as cancelled.
                next(pages, None)
                self._retrier.progressed()
                return summary_of(page.summary, offset, self._chunk_count)
        return None

    def _confirm(self, chunks: list[Chunk]) -> None:
        self._buffer.confirm(chunks[-1].offset + chunks[-1].size_bytes)
        self._chunk_count += len(chunks)
        self._retrier.progressed()
        with self._changed:
            self._unread.extend(chunks)
            self._changed.notify_all()
            self._changed.wait_for(
                lambda: len(self._unread) < MAX_UNREAD_CHUNKS or self._is_cancelled
            )

    def _resume(self) -> None:
        """Replaces the failed attempt with a new one, or raises the upload's error."""
        self._check_wanted()
        pause = self._pause()
        with self._changed:
            self._changed.wait_for(lambda: self._is_cancelled, pause)
        # An attempt with less data could idle out before its first cut, and use up the retries.
        if not self._buffer.wait_for_whole_chunk(self._deadline.remaining()):
            raise self._deadline.error()
        with self._changed:  # The lock keeps `cancel` from missing the new attempt.
            self._check_wanted()
            self._attempt = self._start_attempt()

    def _check_wanted(self) -> None:
        self._connection.check_open()
        if self._is_cancelled:
            raise cancelled(CHUNKS_CLOSED)
        if self._buffer.source_error is not None:
            raise self._buffer.source_error

    def _pause(self) -> float:
        if self._options.whole_digest and self._chunk_count:
            self._deadline.remaining()  # The caller's timeout has an error of its own.
            error = self._connection.error(self._attempt)
            error.add_note("With whole_digest, an upload cannot resume after its first chunk.")
            raise error
        try:
            return self._retrier.pause_after(self._attempt, self._deadline)
        except Exception as error:
            if offset := self._attempt_offset:
                error.add_note(f"The upload had resumed, so the server counts from byte {offset}.")
            raise


def summary_of(last: messages.ChunkSummary, earlier_bytes: int, chunk_count: int) -> ChunkSummary:
    """A failed attempt reports no backends or cycles, so those are the last attempt's."""
    return ChunkSummary(
        digest=last.digest,
        algorithm=last.algorithm,
        backend=last.backend,
        backends_used=tuple(last.backends_used),
        size_bytes=earlier_bytes + last.size_bytes,
        simulated_cycles=last.simulated_cycles,
        chunk_count=chunk_count,
    )


def _greatest_chunk_bytes(options: messages.ChunkRequest) -> int:
    average = options.average_bytes or _DEFAULT_AVERAGE_BYTES
    greatest = average if options.chunker.lower() == "fixed" else options.max_bytes or 4 * average
    # The server refuses a greater size, and until then it must not fill the memory here.
    return min(greatest, _GREATEST_CHUNK_BYTES)
