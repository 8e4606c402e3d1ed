"""Turns bytes, paths, files and iterators into pieces of data."""

from __future__ import annotations

import asyncio
import errno
import inspect
import os
import stat
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Generator, Iterable
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from ._errors import FileChanged
from ._frames import FRAME_BYTES

if TYPE_CHECKING:
    from typing_extensions import Buffer


class Reader(Protocol):
    def read(self, size: int, /) -> bytes | None: ...


class AsyncReader(Protocol):
    def read(self, size: int, /) -> Awaitable[bytes]: ...


StrPath: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = "Buffer | os.PathLike[str] | Reader | Iterable[Buffer]"
AsyncSource: TypeAlias = "Source | AsyncReader | AsyncIterable[Buffer]"


def view(data: Buffer | None) -> memoryview:
    if isinstance(data, str):
        raise TypeError("text must be encoded first, and a file opened in binary mode")
    if data is None:
        raise TypeError("got None in place of bytes; a file must be in blocking mode")
    try:
        whole = memoryview(data)
    except ValueError as error:
        # numpy has no format for times and some records. Like hashlib, `join` asks for none.
        try:
            return memoryview(b"".join((data,)))
        except TypeError:
            raise error from None
    return whole.cast("B") if whole.c_contiguous and whole.nbytes else memoryview(whole.tobytes())


def pieces(source: Any, read_bytes: int = FRAME_BYTES) -> Generator[memoryview, None, None]:
    if isinstance(source, str):
        raise TypeError("a str is ambiguous: pass text.encode() for text, or Path(name) for a file")
    if isinstance(source, os.PathLike):
        yield from _file_pieces(source, read_bytes)
    elif _is_buffer(source):
        yield view(source)
    elif hasattr(source, "read"):
        while piece := view(source.read(read_bytes)):
            yield piece
    else:
        for item in source:
            # Released before the next, so that the iterator may resize a buffer that it reuses.
            with view(item) as piece:
                yield piece


def _file_pieces(path: os.PathLike[str], read_bytes: int) -> Generator[memoryview, None, None]:
    with open(path, "rb", buffering=0) as file:
        before = _version(file.fileno())
        yield from pieces(file, read_bytes)
        if _version(file.fileno()) != before:
            raise FileChanged(errno.ESTALE, "the file changed while it was read", os.fspath(path))


def _version(descriptor: int) -> tuple[int, int, int] | None:
    """What a write to a regular file alters. Pipes and devices change in the course of any read.

    The size is never compared with the bytes read, because the files of /proc misstate theirs.
    """
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode):
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


async def async_pieces(
    source: Any, read_bytes: int = FRAME_BYTES
) -> AsyncGenerator[memoryview, None]:
    if _has_async_read(source):
        while data := view(await source.read(read_bytes)):
            yield data
    elif isinstance(source, AsyncIterable):
        async for item in source:
            with view(item) as data:
                yield data
    elif isinstance(source, os.PathLike) or (hasattr(source, "read") and not _is_buffer(source)):
        reads = pieces(source, read_bytes)
        while piece := await asyncio.to_thread(next, reads, None):
            yield piece
    else:
        for piece in pieces(source):
            yield piece


def is_async(source: object) -> bool:
    return _has_async_read(source) or isinstance(source, AsyncIterable)


def _has_async_read(source: object) -> bool:
    return inspect.iscoroutinefunction(getattr(source, "read", None))


def _is_buffer(source: Any) -> bool:
    try:
        memoryview(source).release()
    except TypeError:
        return False
    except ValueError:
        pass  # It is a buffer that has no format, which `view` deals with.
    return True
