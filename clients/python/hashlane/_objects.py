"""The job behind `hash_objects`, and its iterators.

A job is a series of HashObjects calls, each for what the earlier ones have left.
"""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol, Self, TypeAlias

from . import messages
from ._errors import InvalidArgument, broken_reply, cancelled, ignored
from ._options import ObjectOptions, checked
from ._results import ExtraDigest, HashedObject, ObjectDigests, ObjectErrorKind, ObjectSummary
from ._waiting import complete

Name: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]

RESULTS_CLOSED = "the results were closed before their end"
_MAX_PATHS = 10_000
# Every server takes a request of 256 KiB, and this leaves room for the other fields.
_MAX_PATH_BYTES = 240 << 10
_PATH_HEADER_BYTES = 8
_ERROR_KINDS: dict[int, ObjectErrorKind] = {
    messages.OBJECT_FAILURE_MISSING: "missing",
    messages.OBJECT_FAILURE_DENIED: "denied",
    messages.OBJECT_FAILURE_FOLDER: "folder",
    messages.OBJECT_FAILURE_CHANGED: "changed",
}


class ObjectCalls(Protocol):
    async def next_page(
        self, next_request: Callable[[], bytes | None]
    ) -> messages.HashObjectsResponse | None:
        """It makes a new call after a summary or a failure, until there is no next request."""

    def cancel(self) -> None:
        """Any thread may call it."""


class Listing:
    """The place of a job that lists its source."""

    def __init__(self) -> None:
        self._last_name: bytes | None = None
        self._is_complete = False

    def next_request(self, first: messages.HashObjectsRequest) -> bytes | None:
        """The request for what is left, if anything is."""
        if self._is_complete:
            return None
        if self._last_name is None:
            return first.SerializeToString()
        return _changed(first, messages.HashObjectsRequest(start_after_bytes=self._last_name))

    def move_past(self, name: bytes) -> None:
        self._last_name = name

    def complete_call(self) -> None:
        self._is_complete = True


class NamedPaths:
    """The place of a job that names its objects. It holds the paths of one call at a time."""

    def __init__(self, paths: Iterable[Name]) -> None:
        if isinstance(paths, str | bytes | os.PathLike):
            raise TypeError(f"paths takes an iterable of names, not one {type(paths).__name__}")
        self._groups = _groups(map(encoded_name, paths))
        self._remaining: deque[bytes] = deque()

    def next_request(self, first: messages.HashObjectsRequest) -> bytes | None:
        # A request without paths would list the whole source.
        self._remaining = self._remaining or deque(next(self._groups, ()))
        if not self._remaining:
            return None
        return _changed(first, messages.HashObjectsRequest(paths_bytes=list(self._remaining)))

    def move_past(self, name: bytes) -> None:
        while self._remaining:  # The paths of other shards get no result.
            if self._remaining.popleft() == name:
                return
        raise broken_reply(f"the server sent a result for {name!r}, which was not due")

    def complete_call(self) -> None:
        self._remaining.clear()


class ObjectJob:
    """It reads a page only when asked, so a caller that is slow slows the server's reading."""

    def __init__(
        self,
        calls: ObjectCalls,
        source: str,
        paths: Iterable[Name] | None,
        prefix: Name,
        start_after: Name,
        shard: tuple[int, int] | None,
        progress: Callable[[int], object] | None,
        options: ObjectOptions,
    ) -> None:
        index, count = (0, 0) if shard is None else shard
        if shard is not None and not 0 <= index < count:
            raise InvalidArgument(f"shard is (index, count) with 0 <= index < count, not {shard}")
        self._first = messages.HashObjectsRequest(
            source=source,
            prefix_bytes=encoded_name(prefix),
            start_after_bytes=encoded_name(start_after),
            shard_index=index,
            shard_count=count,
            **checked(ObjectOptions, options),
        )
        if paths is not None and (self._first.prefix_bytes or self._first.start_after_bytes):
            raise InvalidArgument("prefix and start_after are for a listing, and not for paths")
        if paths is not None and (self._first.exclude or self._first.skip_links):
            raise InvalidArgument("exclude and skip_links are for a listing, and not for paths")
        self._place = Listing() if paths is None else NamedPaths(paths)
        self._calls = calls
        self._progress = progress
        self._read_bytes = self._attempt_read_bytes = 0
        self._object_count = self._failed_count = self._size_bytes = 0
        self._skipped_link_count = self._special_file_count = 0
        self._found_any = False

    async def take(self) -> deque[HashedObject] | ObjectSummary:
        """Waits for the next results. After the last it gives the summary."""
        while (page := await self._calls.next_page(self._next_request)) is not None:
            results = self._accept(page)
            if page.HasField("summary"):
                self._found_any |= page.summary.found_any
                self._place.complete_call()
            if results:
                return results
        # A broken call has no summary, so the totals are counted here.
        return ObjectSummary(
            object_count=self._object_count,
            failed_count=self._failed_count,
            size_bytes=self._size_bytes,
            found_any=self._found_any or self._object_count > 0,
            skipped_link_count=self._skipped_link_count,
            special_file_count=self._special_file_count,
        )

    def cancel(self) -> None:
        self._calls.cancel()

    def _next_request(self) -> bytes | None:
        self._attempt_read_bytes = 0
        return self._place.next_request(self._first)

    def _accept(self, page: messages.HashObjectsResponse) -> deque[HashedObject]:
        if isinstance(self._place, Listing):
            _check_listing(self._first, page)
        self._skipped_link_count += page.skipped_link_count
        self._special_file_count += page.special_file_count
        results: deque[HashedObject] = deque()
        for each in page.objects:
            name = each.path_bytes or each.path.encode()
            self._place.move_past(name)
            results.append(result := _result(name, each, page.algorithm))
            if result.error:
                self._failed_count += 1
            else:
                self._size_bytes += result.size_bytes
        self._object_count += len(results)
        self._read_bytes += page.read_bytes - self._attempt_read_bytes
        self._attempt_read_bytes = page.read_bytes
        if self._progress:
            self._progress(self._read_bytes)
        return results


def _check_listing(
    request: messages.HashObjectsRequest, page: messages.HashObjectsResponse
) -> None:
    """A server that ignored either field would list other names than were asked for."""
    if page.exclude_count != len(request.exclude):
        raise ignored("exclude")
    if page.lists_links == request.skip_links:
        raise ignored("skip_links" if request.skip_links else "the links to files")


def encoded_name(name: Name) -> bytes:
    """Not `os.fsencode`, because the names are the server's, whatever the locale is here."""
    plain = os.fspath(name)
    return plain if isinstance(plain, bytes) else plain.encode("utf-8", "surrogateescape")


def object_name(source: str, path: Name) -> bytes:
    if not (name := encoded_name(path)) or not source:
        raise InvalidArgument("the source's name or the path is empty")
    return name


def _groups(names: Iterable[bytes]) -> Iterator[list[bytes]]:
    group: list[bytes] = []
    size = 0
    for name in names:
        cost = len(name) + _PATH_HEADER_BYTES
        if group and (len(group) == _MAX_PATHS or size + cost > _MAX_PATH_BYTES):
            yield group
            group = []
            size = 0
        group.append(name)
        size += cost
    if group:
        yield group


def _changed(first: messages.HashObjectsRequest, changes: messages.HashObjectsRequest) -> bytes:
    request = messages.HashObjectsRequest()
    request.CopyFrom(first)
    request.MergeFrom(changes)
    return request.SerializeToString()


def _result(name: bytes, reply: messages.HashedObject, algorithm: str) -> HashedObject:
    path = name.decode("utf-8", "surrogateescape")
    if reply.error or reply.failure or not reply.digest:
        error = reply.error or "the server gave no digest"
        return HashedObject(path, algorithm, error, _ERROR_KINDS.get(reply.failure, "other"), None)
    extras = tuple(ExtraDigest(each.algorithm, each.digest) for each in reply.extra_digests)
    digests = ObjectDigests(reply.digest, extras, reply.size_bytes, reply.part_count)
    return HashedObject(path, algorithm, None, None, digests)


class BaseObjects:
    def __init__(self, job: ObjectJob) -> None:
        self._job = job
        self._ready: deque[HashedObject] = deque()
        self._summary: ObjectSummary | None = None
        self._error: Exception | None = None
        self._waiting = threading.Lock()

    def __del__(self) -> None:
        self._job.cancel()

    @property
    def summary(self) -> ObjectSummary:
        """The totals, once the iterator is exhausted."""
        if self._summary is None:
            raise RuntimeError("there is no summary until the iterator is exhausted")
        return self._summary

    async def _wait(self) -> None:
        if self._error:  # A job that failed must never seem to have reached its end.
            raise self._error
        if self._summary:
            return
        if not self._waiting.acquire(blocking=False):
            raise RuntimeError("another thread or task is already waiting for the next result")
        try:
            if isinstance(taken := await self._job.take(), ObjectSummary):
                self._summary = taken
            else:
                self._ready = taken
        except BaseException as error:
            self._job.cancel()
            interrupted = cancelled("the wait for a result was interrupted, which ended the job")
            self._error = error if isinstance(error, Exception) else interrupted
            raise
        finally:
            self._waiting.release()


class HashedObjects(BaseObjects):
    """An iterator of results, in order. Closing or dropping it cancels the call."""

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> HashedObject:
        if not self._ready:
            complete(self._wait())
        if not self._ready:
            raise StopIteration
        return self._ready.popleft()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._job.cancel()


class AsyncHashedObjects(BaseObjects):
    """`HashedObjects`, for `async for` and `async with`."""

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> HashedObject:
        if not self._ready:
            await self._wait()
        if not self._ready:
            raise StopAsyncIteration
        return self._ready.popleft()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        self._job.cancel()
