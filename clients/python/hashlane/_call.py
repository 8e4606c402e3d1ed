"""Drives the retry rules with grpcio's reports, the clock and random numbers."""

from __future__ import annotations

import random
from typing import TYPE_CHECKING

import grpc

from ._connection import Connection, failure_of, may_hide_page
from ._errors import DeadlineExceeded
from ._retry import ProxyPage, RetryState, Status
from ._waiting import Deadline

if TYPE_CHECKING:
    from grpc import _CallFuture

# Processes that seed the shared generator alike would otherwise all return at the same moment.
_RANDOM = random.SystemRandom()

_TOO_LARGE = Status("RESOURCE_EXHAUSTED", pushback=None)


class Retrier:
    """The retries of one call."""

    def __init__(self, connection: Connection, *, is_chunk_upload: bool = False) -> None:
        self._connection = connection
        self._state = RetryState(connection.retries, is_chunk_upload=is_chunk_upload)
        self._progress_seen = connection.progress_count
        self._last_page: grpc.Call | None = None

    def progressed(self) -> None:
        self._last_page = None
        self._state.progressed()
        self._connection.progress_count += 1

    def pause_after(self, attempt: grpc.Call, deadline: Deadline) -> float:
        """The seconds to wait before the next attempt. Raises the call's error if there is none."""
        connection = self._connection
        connection.check_open()
        left = deadline.remaining()
        seen = self._progress_seen
        self._progress_seen = connection.progress_count
        failure = failure_of(attempt)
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


class Call:
    """A call that starts at once, and holds its requests until it has a reply."""

    def __init__(
        self, connection: Connection, method: str, request: bytes | list[bytes], deadline: Deadline
    ) -> None:
        self._connection = connection
        self._what = method, request
        self._may_shrink = isinstance(request, list) and not connection.needs_safe_frames
        self._attempt: _CallFuture[bytes] | None = connection.start(method, request, deadline)

    async def reply(self, deadline: Deadline) -> bytes:
        """After a failure or an interruption, asking again starts the call again."""
        connection = self._connection
        retrier = Retrier(self._connection)
        while True:
            attempt = self._attempt = self._attempt or connection.start(*self._what, deadline)
            try:
                await connection.waiter.until_done(attempt)
                if attempt.code() == grpc.StatusCode.OK:
                    retrier.progressed()
                    return attempt.result()
            finally:
                self.cancel()
            if self._may_shrink and failure_of(attempt) == _TOO_LARGE:
                connection.needs_safe_frames = True
                self._may_shrink = False
            else:
                pause = retrier.pause_after(attempt, deadline)
                await connection.waiter.sleep(pause, connection.closed)
            connection.check_open()

    def cancel(self) -> None:
        if self._attempt:
            self._attempt.cancel()
        self._attempt = None
