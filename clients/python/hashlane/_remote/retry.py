"""The rules of the retries in docs/api.md, as a state machine with no I/O, clock or randomness."""

import re
from dataclasses import dataclass
from typing import TypeAlias

_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 4.0
_LONGEST_PUSHBACK_MS = 300_000
_FREE_RESENDS = 8
# The count is in parts of a retry, because an overload costs a chunk upload only one part.
_PARTS_PER_RETRY = 16
_TEMPORARY_HTTP_STATUSES = (408, 429, 502, 503, 504)


@dataclass(frozen=True)
class Status:
    """A server ended the call. `pushback` is the text of its `grpc-retry-pushback-ms` trailer."""

    code: str
    pushback: str | None = None


@dataclass(frozen=True)
class ProxyPage:
    """The reply was an HTTP page, and not gRPC."""

    http_status: int


@dataclass(frozen=True)
class Lost:
    """The connection failed or broke, the stream was reset, or the reply had no status."""


@dataclass(frozen=True)
class NeverAnswered:
    """No connection of this client has ever been made, so the address is probably wrong."""


@dataclass(frozen=True)
class Unsent:
    """A GOAWAY or a refused stream says that nobody began the call."""


Failure: TypeAlias = Status | ProxyPage | Lost | NeverAnswered | Unsent


class RetryState:
    """What one call has used up since it last made progress."""

    def __init__(self, retries: int, *, is_chunk_upload: bool = False) -> None:
        self._allowed_parts = retries * _PARTS_PER_RETRY
        self._overload_parts = 1 if is_chunk_upload else _PARTS_PER_RETRY
        self.progressed()

    def progressed(self) -> None:
        self._used_parts = 0
        self._resends = 0
        self._backoff_seconds = _FIRST_PAUSE_SECONDS

    def failed(self, failure: Failure, *, others_progressed: bool, random: float) -> float | None:
        """The seconds to pause before the next attempt, or None to give up.

        `others_progressed` says whether another call of the client has made progress since this
        call last failed. `random` is from 0 up to 1.
        """
        if isinstance(failure, Unsent) and self._resends < _FREE_RESENDS:
            self._resends += 1
            return 0.0
        if not _is_temporary(failure) or (pushback := _pushback_seconds(failure)) is None:
            return None
        if _is_overload(failure):
            used = (0 if others_progressed else self._used_parts) + self._overload_parts
        else:
            used = self._used_parts + _PARTS_PER_RETRY
        if used > self._allowed_parts:
            return None
        pause = max(self._backoff_seconds * (0.5 + random), pushback * (1 + random / 2))
        self._used_parts = used + (_PARTS_PER_RETRY if isinstance(failure, NeverAnswered) else 0)
        self._backoff_seconds = min(2 * self._backoff_seconds, _LONGEST_PAUSE_SECONDS)
        return pause


def _is_temporary(failure: Failure) -> bool:
    if isinstance(failure, Status):
        # The driver checks the caller's own deadline first, which leaves the idle timeout here.
        return failure.code in ("UNAVAILABLE", "DEADLINE_EXCEEDED") or _is_overload(failure)
    if isinstance(failure, ProxyPage):
        return failure.http_status in _TEMPORARY_HTTP_STATUSES
    return True


def _is_overload(failure: Failure) -> bool:
    """Only the trailer tells an overload from a request that is too large."""
    return (
        isinstance(failure, Status)
        and failure.code == "RESOURCE_EXHAUSTED"
        and failure.pushback is not None
    )


def _pushback_seconds(failure: Failure) -> float | None:
    """The least pause that the server asks for, or None if it forbids a retry."""
    if not isinstance(failure, Status) or failure.pushback is None:
        return 0.0
    if not re.fullmatch("[0-9]{1,19}", failure.pushback):
        return None
    milliseconds = int(failure.pushback)
    return milliseconds / 1000 if milliseconds <= _LONGEST_PUSHBACK_MS else None
