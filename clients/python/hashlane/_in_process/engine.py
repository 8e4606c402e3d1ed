"""One client's way to the engine: its sources, and how it waits for the native module's work."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import weakref
from collections.abc import Sequence
from functools import partial
from typing import TypeVar

from .. import _native
from .._results import Origin
from .._waiting import CLIENT_CLOSED, Asyncio, CloseSignal, Deadline, Waiter

T = TypeVar("T")
# How long a blocking call may take to notice Ctrl-C, or that its client was closed.
_PATIENCE_SECONDS = 0.05


def origin(algorithms: Sequence[str]) -> Origin:
    """The engine has one backend."""
    return Origin(algorithms, "cpu", ("cpu",), 0)


class Engine:
    def __init__(self, sources: _native.Sources, waiter: Waiter, timeout: float | None) -> None:
        self.sources = sources
        self.waiter = waiter
        self.timeout = timeout
        self.closed = CloseSignal(CLIENT_CLOSED)

    def check(self, deadline: Deadline, cancelled: CloseSignal | None = None) -> float | None:
        """Raises if a call must end. Otherwise it gives any seconds that are left."""
        self.closed.check()
        if cancelled:
            cancelled.check()
        return deadline.remaining()

    async def result(
        self, work: _native.Work[T], deadline: Deadline, cancelled: CloseSignal | None = None
    ) -> T:
        """Any interruption cancels the work."""
        if not isinstance(self.waiter, Asyncio):
            return self.block_on(work, deadline, cancelled)
        try:
            doorbell = _Doorbell.of(asyncio.get_running_loop())
            number = next(doorbell.numbers)
            while True:
                seconds = self.check(deadline, cancelled)
                if done := work.poll(doorbell.bell, number):
                    return done[0]
                await doorbell.wait(number, seconds, self.closed, cancelled)
        finally:
            work.cancel()

    def block_on(
        self, work: _native.Work[T], deadline: Deadline, cancelled: CloseSignal | None = None
    ) -> T:
        try:
            while True:
                seconds = self.check(deadline, cancelled) or _PATIENCE_SECONDS
                if done := work.wait(min(seconds, _PATIENCE_SECONDS)):
                    return done[0]
        finally:
            work.cancel()


class _Doorbell:
    """Lets the engine's threads wake the tasks of one event loop, without the GIL."""

    def __init__(self) -> None:
        self.bell = _native.Bell()
        self.numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[None]] = {}

    @classmethod
    def of(cls, loop: asyncio.AbstractEventLoop) -> _Doorbell:
        if (doorbell := _DOORBELLS.get(loop)) is None:
            doorbell = _DOORBELLS[loop] = cls()
            loop.add_reader(doorbell.bell.fileno(), doorbell._answer)
        return doorbell

    async def wait(
        self, number: int, seconds: float | None, closed: CloseSignal, cancelled: CloseSignal | None
    ) -> None:
        """Until the number rings, the time has passed, or a signal is set."""
        loop = asyncio.get_running_loop()
        ring = partial(self.bell.ring, number)
        rung = self._waiting[number] = loop.create_future()
        timer = None if seconds is None else loop.call_later(seconds, ring)
        try:
            with closed.calling(ring), cancelled.calling(ring) if cancelled else _NO_SIGNAL:
                await rung
        finally:
            del self._waiting[number]
            if timer:
                timer.cancel()

    def _answer(self) -> None:
        for number in self.bell.take():
            rung = self._waiting.get(number)
            if rung and not rung.done():
                rung.set_result(None)


_DOORBELLS = weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, _Doorbell]()
_NO_SIGNAL = contextlib.nullcontext()
