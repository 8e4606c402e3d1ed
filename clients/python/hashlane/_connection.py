"""A channel to one server, and what the calls on it share."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import grpc

from ._channel import Channel
from ._close_signal import CloseSignal
from ._deadline import Deadline
from ._errors import Error, cancelled, from_proxy_page, from_status
from ._failures import failure_of
from ._frames import safe_frames
from ._retry import ProxyPage
from ._waiting import Waiter

if TYPE_CHECKING:
    from grpc import _CallFuture, _CallIterator

_SERVICE = "/hashlane.v1.HashService/"


@dataclass
class Connection:
    """Requests and replies cross it encoded, so that a retry encodes nothing again."""

    address: str
    channel: Channel
    metadata: tuple[tuple[str, str], ...]
    retries: int
    waiter: Waiter
    # Learnt from a refusal, because a server may be replaced by one with a lower limit.
    needs_safe_frames: bool = False
    # It grows with each reply and confirmed cut. Calls look only at whether it has changed.
    progress_count: int = 0
    closed: CloseSignal = field(default_factory=CloseSignal)

    def __post_init__(self) -> None:
        if self.metadata and not self.channel.may_carry_token:
            self.close()
            raise ValueError(
                f"the token would travel to {self.address} without TLS; "
                f"use https://{self.address}, or http://{self.address} to send it in the clear, "
                "or else set no token"
            )

    def close(self) -> None:
        self.closed.set()
        self.channel.calls.close()

    def check_open(self) -> None:
        if self.closed.is_set:
            raise cancelled("the client was closed during the call")

    def start(
        self, method: str, request: bytes | list[bytes], deadline: Deadline
    ) -> _CallFuture[bytes]:
        """A list is a stream of requests."""
        path, timeout = _SERVICE + method, deadline.remaining()
        if isinstance(request, bytes):
            unary: grpc.UnaryUnaryMultiCallable[bytes, bytes] = self.channel.calls.unary_unary(path)
            return unary.future(request, timeout, self.metadata)
        stream: grpc.StreamUnaryMultiCallable[bytes, bytes] = self.channel.calls.stream_unary(path)
        requests = safe_frames(request) if self.needs_safe_frames else iter(request)
        return stream.future(requests, timeout, self.metadata)

    def start_two_way(
        self, method: str, requests: Iterator[bytes], deadline: Deadline
    ) -> _CallIterator[bytes]:
        path = _SERVICE + method
        call: grpc.StreamStreamMultiCallable[bytes, bytes] = self.channel.calls.stream_stream(path)
        return call(requests, deadline.remaining(), self.metadata)

    def start_reading(
        self, method: str, request: bytes, deadline: Deadline
    ) -> _CallIterator[bytes]:
        """A call with one request and a stream of replies."""
        path = _SERVICE + method
        call: grpc.UnaryStreamMultiCallable[bytes, bytes] = self.channel.calls.unary_stream(path)
        return call(request, deadline.remaining(), self.metadata)

    def error(self, attempt: grpc.Call) -> Error:
        if isinstance(failure := failure_of(attempt), ProxyPage):
            return from_proxy_page(attempt.code(), failure.http_status, self.address)
        ids = (value for name, value in attempt.trailing_metadata() or () if name == "x-request-id")
        request_id = next(map(str, ids), None)
        return from_status(attempt.code(), attempt.details() or "", self.address, request_id)
