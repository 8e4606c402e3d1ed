"""The objects of a source, and this machine's files, which the native module reads itself."""

import errno
import itertools
import os
from collections.abc import Callable, Iterator

from .. import _native, messages
from .._errors import file_changed
from .._objects import RESULTS_CLOSED
from .._options import ExtraOptions
from .._results import Digest
from .._service import FilePages, P
from .._waiting import CloseSignal, Deadline
from .engine import Engine, origin

_CALL_FILES = 8192
# The system refuses a path of this length as it does a longer one, which the call would refuse.
_LONGEST_NAME_BYTES = 4096


class NativeObjectCalls:
    def __init__(self, engine: Engine, deadline: Deadline) -> None:
        self._engine = engine
        self._deadline = deadline
        self._cancelled = CloseSignal(RESULTS_CLOSED)
        self._call: _native.Objects | None = None

    async def next_page(
        self, next_request: Callable[[], bytes | None]
    ) -> messages.HashObjectsResponse | None:
        if (call := self._call) is None:
            if (request := next_request()) is None:
                return None
            self._cancelled.check()
            call = self._call = self._engine.sources.objects(request)
        reply = await self._engine.result(call.next_page(), self._deadline, self._cancelled)
        page = messages.HashObjectsResponse.FromString(reply)
        if page.HasField("summary"):
            self._call = None
        return page

    def cancel(self) -> None:
        self._cancelled.set()
        self._call = None


async def hash_files(
    engine: Engine,
    files: Iterator[tuple[P, str]],
    options: ExtraOptions,
    concurrency: int,
    timeout: float | None,
) -> FilePages[P]:
    while some := list(itertools.islice(files, _CALL_FILES)):
        # To the reader, `-` alone means standard input.
        names = [os.fsencode("./-" if name == "-" else name) for _, name in some]
        paths = [name[:_LONGEST_NAME_BYTES] for name in names]
        request = messages.HashObjectsRequest(paths_bytes=paths, **options)
        call = _native.Objects.of_machine(request.SerializeToString(), concurrency)
        due = iter(some)
        deadline = Deadline(timeout)
        page = messages.HashObjectsResponse()
        while not page.HasField("summary"):
            page = page.FromString(await engine.result(call.next_page(), deadline))
            if page.objects:
                yield _results(page, due)
                deadline = Deadline(timeout)


def _results(
    page: messages.HashObjectsResponse, due: Iterator[tuple[P, str]]
) -> list[tuple[P, Digest | OSError]]:
    results: list[tuple[P, Digest | OSError]] = []
    made = None
    for found, (path, name) in zip(page.objects, due, strict=False):
        if not (digest := found.digest):
            results.append((path, _os_error(found, name)))
            continue
        made = made or origin([page.algorithm, *(each.algorithm for each in found.extra_digests)])
        digests = [digest]
        if len(made.algorithms) > 1:
            digests += (extra.digest for extra in found.extra_digests)
        results.append((path, made.result(digests, found.size_bytes)))
    return results


def _os_error(found: messages.HashedObject, name: str) -> OSError:
    """The one that `open` or `read` would have raised. A result has only the system's words."""
    if found.failure == messages.OBJECT_FAILURE_CHANGED:
        return file_changed(name)
    numbers = (number for number in errno.errorcode if os.strerror(number) == found.error)
    return OSError(next(numbers, errno.EIO), found.error, name)
