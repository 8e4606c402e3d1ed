"""The only difference between the two clients: how they wait.

The shared logic is written once, as coroutines over a `Waiter`. The blocking waiter never yields,
so `complete` runs them with no event loop.

Both wait on grpcio's futures. `grpc.aio` is not used: it reports a stream that fails in mid-write
as INTERNAL, in place of the server's status.
"""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Coroutine
from typing import Any, Protocol, TypeVar, cast

import grpc

T = TypeVar("T")


class Waiter(Protocol):
    async def sleep(self, seconds: float) -> None: ...

    async def until_done(self, call: grpc.Future[bytes]) -> None: ...


class Blocking:
    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251 - there is no loop to block

    async def until_done(self, call: grpc.Future[bytes]) -> None:
        call.exception()


class Asyncio:
    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def until_done(self, call: grpc.Future[bytes]) -> None:
        loop, done = asyncio.get_running_loop(), asyncio.Event()

        def wake(_: object) -> None:
            with contextlib.suppress(RuntimeError):  # The loop may have closed since.
                loop.call_soon_threadsafe(done.set)

        call.add_done_callback(wake)
        await done.wait()


def complete(steps: Coroutine[Any, Any, T]) -> T:
    try:
        steps.send(None)
    except StopIteration as end:
        return cast("T", end.value)
    raise AssertionError("a blocking call tried to use an event loop")
