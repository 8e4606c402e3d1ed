"""HashObjects calls, of which a broken one is resumed after its last result."""

from collections.abc import Callable

import grpc

from .. import messages
from .._errors import broken_reply
from .._objects import RESULTS_CLOSED
from .._waiting import CloseSignal, Deadline
from .attempt import Attempt
from .call import Retrier
from .connection import Connection


class RemoteObjectCalls:
    def __init__(self, connection: Connection, deadline: Deadline) -> None:
        self._connection = connection
        self._deadline = deadline
        self._retrier = Retrier(connection)
        self._cancelled = CloseSignal(RESULTS_CLOSED)
        self._attempt: Attempt | None = None

    async def next_page(
        self, next_request: Callable[[], bytes | None]
    ) -> messages.HashObjectsResponse | None:
        waiter = self._connection.waiter
        while attempt := self._attempt or self._start_attempt(next_request()):
            self._check_wanted()
            if (reply := await waiter.run(attempt.next_reply)) is None:
                await self._pause_after(attempt)
                continue
            page = messages.HashObjectsResponse.FromString(reply)
            if page.HasField("summary"):
                # The summary is the proof, but a call left unread would count as cancelled.
                await waiter.run(attempt.next_reply)
                self._attempt = None
            if page.objects or page.HasField("summary"):
                self._retrier.progressed()
            return page
        return None

    def cancel(self) -> None:
        self._cancelled.set()
        if attempt := self._attempt:
            attempt.cancel()

    def _start_attempt(self, request: bytes | None) -> Attempt | None:
        if request is None:
            return None
        self._check_wanted()
        self._attempt = self._connection.start("HashObjects", request, self._deadline)
        return self._attempt

    def _check_wanted(self) -> None:
        self._connection.check_open()
        self._cancelled.check()

    async def _pause_after(self, attempt: Attempt) -> None:
        """For an attempt that ended without a summary. Raises unless there may be another."""
        self._attempt = None
        self._check_wanted()
        if attempt.code() == grpc.StatusCode.OK:
            raise broken_reply("the results ended without a summary, so some may be missing")
        pause = self._retrier.pause_after(attempt, self._deadline)
        with self._connection.closed.calling(self._cancelled.set):
            await self._connection.waiter.sleep(pause, self._cancelled)
