"""One attempt at a call, which ends if its server falls silent.

A proxy answers pings itself. So the server is asked for an empty reply, a heartbeat, whenever it
has had nothing to say for a while, and a call that is only slow is never silent.
"""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, Any

import grpc

if TYPE_CHECKING:
    from grpc import _CallIterator

# A call is lost once so many heartbeats in a row have not come.
MISSED_HEARTBEATS = 4


class Watchdog:
    """Cancels the silent attempts of one client, from a thread that runs only while any waits."""

    def __init__(self, silence_seconds: float) -> None:
        self.silence_seconds = silence_seconds
        self.heartbeat_seconds = silence_seconds / MISSED_HEARTBEATS
        self._lock = threading.Lock()
        # Ticks are counted, and not time, so that a process which was suspended blames nobody.
        self._silent_ticks: dict[Attempt, int] = {}
        self._is_running = False
        self._closed = threading.Event()

    def watch(self, attempt: Attempt) -> None:
        with self._lock:
            self._silent_ticks[attempt] = 0
            if not self._is_running:
                threading.Thread(target=self._run, daemon=True).start()
                self._is_running = True

    def release(self, attempt: Attempt) -> None:
        with self._lock:
            self._silent_ticks.pop(attempt, None)

    def close(self) -> None:
        self._closed.set()

    def _run(self) -> None:
        while not self._closed.wait(self.heartbeat_seconds):
            with self._lock:
                if not self._silent_ticks:
                    self._is_running = False
                    return
                waiting = self._silent_ticks
                self._silent_ticks = {attempt: ticks + 1 for attempt, ticks in waiting.items()}
                lost = [attempt for attempt, ticks in waiting.items() if ticks >= MISSED_HEARTBEATS]
            for attempt in lost:
                attempt.give_up()


class Attempt:
    """It has the status of a `grpc.Call` once `next_reply` has given None."""

    def __init__(self, call: _CallIterator[bytes], watchdog: Watchdog) -> None:
        self._call = call
        self._watchdog = watchdog
        self._is_lost = False
        self._reading = threading.Lock()
        self._last_reply = b""

    def next_reply(self) -> bytes | None:
        """Blocks. None once the call has ended, in whatever way."""
        try:
            while True:
                self._watchdog.watch(self)
                if (reply := next(self._call, None)) != b"":
                    return reply
        except grpc.RpcError:  # The call keeps its status.
            return None
        finally:
            self._watchdog.release(self)

    def only_reply(self) -> bytes:
        """Blocks until the call has ended. Several threads may wait for it."""
        with self._reading:
            while (reply := self.next_reply()) is not None:
                self._last_reply = reply
            return self._last_reply

    def cancel(self) -> None:
        self._call.cancel()

    def give_up(self) -> None:
        self._is_lost = True
        self.cancel()

    def code(self) -> grpc.StatusCode:
        return grpc.StatusCode.UNAVAILABLE if self._was_silenced() else self._call.code()

    def details(self) -> str | None:
        if self._was_silenced():
            return f"lost the server: it sent nothing for {self._watchdog.silence_seconds:g} s"
        return self._call.details()

    def trailing_metadata(self) -> Any:
        return self._call.trailing_metadata()

    def _was_silenced(self) -> bool:
        return self._is_lost and self._call.code() == grpc.StatusCode.CANCELLED
