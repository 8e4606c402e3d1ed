"""How a call waits: until its deadline or its client's closing, on a thread or on an event loop.

That last choice is the only difference between the two clients. The shared logic is written once,
as coroutines over a `Waiter`. The blocking waiter never yields, so `complete` runs them with no
event loop.

Both use grpcio's blocking interface. `grpc.aio` is not used: it reports a stream that fails in
mid-write as INTERNAL, in place of the server's status.
"""

from __future__ import annotations

import asyncio
import contextlib
import threading
import time
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast

from ._errors import DeadlineExceeded, cancelled

if TYPE_CHECKING:
    import grpc

T = TypeVar("T")
CLIENT_CLOSED = "the client was closed during the call"


class Deadline:
    """The end of the time that the caller allows."""

    def __init__(self, seconds: float | None) -> None:
        self._seconds = seconds
        self._start = time.monotonic()

    def remaining(self) -> float | None:
        """The seconds left, if there is a limit. Raises if there are none."""
        if self._seconds is None:
            return None
        if (left := self._seconds - (time.monotonic() - self._start)) > 0:
            return left
        raise self.error()

    def error(self) -> DeadlineExceeded:
        return DeadlineExceeded(f"the timeout of {self._seconds:g} s passed. Raise timeout=.")


class CloseSignal:
    """Tells the calls that wait that their client, or their iterator, has been closed."""

    def __init__(self, reason: str) -> None:
        self.is_set = False
        self._reason = reason
        self._callbacks: set[Callable[[], None]] = set()

    def set(self) -> None:
        self.is_set = True
        for callback in self._callbacks.copy():
            callback()

    def check(self) -> None:
        if self.is_set:
            raise cancelled(self._reason)

    @contextlib.contextmanager
    def calling(self, callback: Callable[[], None]) -> Iterator[None]:
        """Calls back at least once, on any thread, if the signal is set before the block ends."""
        self._callbacks.add(callback)
        try:
            if self.is_set:
                callback()
            yield
        finally:
            self._callbacks.discard(callback)


class Waiter(Protocol):
    async def sleep(self, seconds: float, closed: CloseSignal) -> None:
        """Ends early if the client is closed."""

    async def run(self, read: Callable[[], T]) -> T:
        """Calls a function that blocks on a call. After an interruption, cancel the call."""

    async def offload(self, work: Callable[[], T]) -> T:
        """Calls a function that computes or reads, where it holds up no event loop."""


class Blocking:
    async def sleep(self, seconds: float, closed: CloseSignal) -> None:
        woken = threading.Event()
        with closed.calling(woken.set):
            woken.wait(seconds)

    async def run(self, read: Callable[[], T]) -> T:
        return read()

    async def offload(self, work: Callable[[], T]) -> T:
        return work()


class Asyncio:
    async def offload(self, work: Callable[[], T]) -> T:
        return await asyncio.to_thread(work)

    async def sleep(self, seconds: float, closed: CloseSignal) -> None:
        woken = asyncio.Event()
        with closed.calling(_setter(woken)), contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await woken.wait()

    async def run(self, read: Callable[[], T]) -> T:
        reply: Future[T] = Future()
        reply.set_running_or_notify_cancel()

        def settle() -> None:
            try:
                reply.set_result(read())
            except Exception as error:  # noqa: BLE001 - the waiting task raises it
                reply.set_exception(error)

        # grpcio has no future for one reply of a stream. Waiting calls could fill the loop's pool.
        threading.Thread(target=settle, daemon=True).start()
        return await asyncio.wrap_future(reply)


async def until_done(call: grpc.Future[bytes]) -> None:
    """Needs an event loop."""
    done = asyncio.Event()
    call.add_done_callback(_setter(done))
    await done.wait()


def _setter(event: asyncio.Event) -> Callable[..., None]:
    """A callback that sets the event from any thread."""
    loop = asyncio.get_running_loop()

    def set_event(*_: object) -> None:
        with contextlib.suppress(RuntimeError):  # The loop may have closed since.
            loop.call_soon_threadsafe(event.set)

    return set_event


def complete(steps: Coroutine[Any, Any, T]) -> T:
    try:
        steps.send(None)
    except StopIteration as end:
        return cast("T", end.value)
    raise AssertionError("a blocking call tried to use an event loop")
