"""Drives the retry rules with grpcio's reports, the clock and random numbers."""

from __future__ import annotations

import random
import time
from typing import TYPE_CHECKING, NoReturn

import grpc

from .._errors import DeadlineExceeded, broken_reply
from .._waiting import Blocking, CloseSignal, Deadline, complete, until_done
from .attempt import Attempt
from .connection import Connection, Ended, failure_of, may_hide_page
from .frames import safe_frames
from .retry import ProxyPage, RetryState, Status

if TYPE_CHECKING:
    from grpc import _CallFuture

# Processes that seed the shared generator alike would otherwise all return at the same moment.
_RANDOM = random.SystemRandom()

_TOO_LARGE = Status("RESOURCE_EXHAUSTED", pushback=None)
# Waiting on another thread would double the cost of such a call, and an event loop may have
# thousands of them open.
_SHORT_BYTES = 64 << 10


class Retrier:
    """The retries of one call."""

    def __init__(self, connection: Connection, *, is_chunk_upload: bool = False) -> None:
        self._connection = connection
        self._state = RetryState(connection.retries, is_chunk_upload=is_chunk_upload)
        self._progress_seen = connection.progress_count
        self._last_page: Ended | None = None

    def progressed(self) -> None:
        self._last_page = None
        self._state.progressed()
        self._connection.progress_count += 1

    def pause_after(self, attempt: Ended, deadline: Deadline) -> float:
        """The seconds to wait before the next attempt. Raises the call's error if there is none."""
        connection = self._connection
        connection.check_open()
        left = deadline.remaining()
        seen = self._progress_seen
        self._progress_seen = connection.progress_count
        failure = connection.failure(attempt)
        pause = self._state.failed(
            failure, others_progressed=seen != self._progress_seen, random=_RANDOM.random()
        )
        if isinstance(failure, ProxyPage):
            self._last_page = attempt
        elif not may_hide_page(attempt):
            self._last_page = None
        error = connection.error(self._last_page or attempt)
        if pause is None:
            raise error
        if left is not None and left <= pause:
            raise DeadlineExceeded(f"the timeout leaves no time to retry after: {error}")
        return pause

    def sleep_after(self, attempt: Ended, deadline: Deadline, cancelled: CloseSignal) -> None:
        """Blocks for that pause, or until the call is cancelled or its client is closed."""
        pause = self.pause_after(attempt, deadline)
        with self._connection.closed.calling(cancelled.set):
            complete(Blocking().sleep(pause, cancelled))


class Call:
    """A call that starts at once, and holds its requests until it has a reply."""

    def __init__(
        self, connection: Connection, method: str, request: bytes | list[bytes], deadline: Deadline
    ) -> None:
        self._connection = connection
        self._method = method
        self._request = request
        self._may_shrink = isinstance(request, list) and not connection.needs_safe_frames
        self._may_be_short = method != "Prehash"
        self._short_start = 0.0
        self._attempt: Attempt | _CallFuture[bytes] | None = self._start(deadline)

    async def reply(self, deadline: Deadline) -> bytes:
        """After a failure or an interruption, asking again starts the call again."""
        connection = self._connection
        retrier = Retrier(self._connection)
        while True:
            attempt = self._attempt = self._attempt or self._start(deadline)
            try:
                if isinstance(attempt, Attempt):
                    reply = await connection.waiter.run(attempt.only_reply)
                else:
                    if not attempt.done():
                        await until_done(attempt)
                    reply = attempt.result() if attempt.code() == grpc.StatusCode.OK else b""
                if attempt.code() == grpc.StatusCode.OK:
                    retrier.progressed()
                    return reply or _no_reply()
            finally:
                self.cancel()
            if self._may_shrink and failure_of(attempt) == _TOO_LARGE:
                connection.needs_safe_frames = True
                self._may_shrink = False
            elif not isinstance(attempt, Attempt) and self._has_timed_out(attempt):
                self._may_be_short = False
            else:
                pause = retrier.pause_after(attempt, deadline)
                await connection.waiter.sleep(pause, connection.closed)
            connection.check_open()

    def _start(self, deadline: Deadline) -> Attempt | _CallFuture[bytes]:
        connection = self._connection
        request = self._request
        if isinstance(request, list):
            frames = safe_frames(request) if connection.needs_safe_frames else iter(request)
            return connection.start(self._method, frames, deadline)
        if self._may_be_short and len(request) <= _SHORT_BYTES:
            self._short_start = time.monotonic()
            return connection.start_short(self._method, request, deadline)
        return connection.start(self._method, request, deadline)

    def _has_timed_out(self, short: Ended) -> bool:
        """Unlike one that the server has ended with the same code."""
        is_late = time.monotonic() - self._short_start > self._connection.watchdog.heartbeat_seconds
        return is_late and short.code() == grpc.StatusCode.DEADLINE_EXCEEDED

    def cancel(self) -> None:
        if self._attempt:
            self._attempt.cancel()
        self._attempt = None


def _no_reply() -> NoReturn:
    raise broken_reply("the call ended without a reply")
