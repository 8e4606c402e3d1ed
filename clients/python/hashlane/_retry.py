"""When a failed call is tried again, and until when."""

import re
import time

import grpc

from ._errors import DeadlineExceeded

FIRST_PAUSE_SECONDS = 0.1
LONGEST_PAUSE_SECONDS = 4.0

_Code = grpc.StatusCode
# grpcio gives a lost connection one of several codes, by the moment at which it notices.
_LOST = re.compile("(?i)stream removed|rst_stream|socket closed|connection reset|broken pipe")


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


def pause_after(failure: grpc.Call, earlier_failures: int) -> float | None:
    """The seconds to wait before the next attempt, or None if it would fail the same way."""
    pause = min(FIRST_PAUSE_SECONDS * 2.0 ** min(earlier_failures, 16), LONGEST_PAUSE_SECONDS)
    match failure.code():
        # The caller's own deadline is checked before any retry, which leaves the idle timeout.
        case _Code.UNAVAILABLE | _Code.DEADLINE_EXCEEDED:
            return pause
        case _Code.UNKNOWN | _Code.INTERNAL | _Code.CANCELLED:
            return pause if _LOST.search(failure.details() or "") else None
        # Only the trailer tells a passing overload from a request that is too large.
        case _Code.RESOURCE_EXHAUSTED:
            for name, value in failure.trailing_metadata() or ():
                if name == "grpc-retry-pushback-ms" and value.isdigit():
                    return max(pause, int(value) / 1000)
    return None
