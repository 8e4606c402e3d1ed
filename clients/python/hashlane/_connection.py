"""A channel to one server, and calls on it that are retried."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import grpc

from ._errors import DeadlineExceeded, Error, from_status
from ._frames import safe_frames
from ._retry import Deadline, pause_after
from ._waiting import Waiter

if TYPE_CHECKING:
    from grpc import _CallFuture, _CallIterator

_SERVICE = "/hashlane.v1.HashService/"


@dataclass
class Connection:
    """Requests and replies cross it encoded, so that a retry encodes nothing again."""

    address: str
    channel: grpc.Channel
    metadata: tuple[tuple[str, str], ...]
    retries: int
    waiter: Waiter
    # Learnt from a refusal, because a server may be replaced by one with a lower limit.
    needs_safe_frames: bool = False

    def start(
        self, method: str, request: bytes | list[bytes], deadline: Deadline
    ) -> _CallFuture[bytes]:
        """A list is a stream of requests."""
        path, timeout = _SERVICE + method, deadline.remaining()
        if isinstance(request, bytes):
            unary: grpc.UnaryUnaryMultiCallable[bytes, bytes] = self.channel.unary_unary(path)
            return unary.future(request, timeout, self.metadata)
        stream: grpc.StreamUnaryMultiCallable[bytes, bytes] = self.channel.stream_unary(path)
        requests = safe_frames(request) if self.needs_safe_frames else iter(request)
        return stream.future(requests, timeout, self.metadata)

    def start_two_way(
        self, method: str, requests: Iterator[bytes], deadline: Deadline
    ) -> _CallIterator[bytes]:
        path = _SERVICE + method
        call: grpc.StreamStreamMultiCallable[bytes, bytes] = self.channel.stream_stream(path)
        return call(requests, deadline.remaining(), self.metadata)

    def error(self, failure: grpc.Call) -> Error:
        return from_status(failure.code(), failure.details() or "", self.address)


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
        connection, failures = self._connection, 0
        while True:
            attempt = self._attempt = self._attempt or connection.start(*self._what, deadline)
            try:
                await connection.waiter.until_done(attempt)
                if attempt.code() == grpc.StatusCode.OK:
                    return attempt.result()
            finally:
                self.cancel()
            left, pause = deadline.remaining(), pause_after(attempt, failures)
            too_large = pause is None and attempt.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
            if too_large and self._may_shrink:
                connection.needs_safe_frames, self._may_shrink = True, False
                continue
            if pause is None or failures >= connection.retries:
                raise connection.error(attempt)
            if left is not None and left <= pause:
                reason = connection.error(attempt)
                raise DeadlineExceeded(f"the timeout leaves no time to retry after: {reason}")
            failures += 1
            await connection.waiter.sleep(pause)

    def cancel(self) -> None:
        if self._attempt:
            self._attempt.cancel()
        self._attempt = None
