"""Turns bytes, paths, files and iterators into pieces of data."""

from __future__ import annotations

import asyncio
import inspect
import os
import stat
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Generator, Iterable
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from ._errors import file_changed

if TYPE_CHECKING:
    from typing_extensions import Buffer


READ_BYTES = 1 << 20
_BINARY = getattr(os, "O_BINARY", 0)


class Reader(Protocol):
    def read(self, size: int, /) -> bytes | None: ...


class AsyncReader(Protocol):
    def read(self, size: int, /) -> Awaitable[bytes]: ...


StrPath: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = "Buffer | os.PathLike[str] | Reader | Iterable[Buffer]"
AsyncSource: TypeAlias = "Source | AsyncReader | AsyncIterable[Buffer]"
Piece: TypeAlias = bytes | memoryview
"""Contiguous bytes, whose `len` is their size."""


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


def item_view(item: Any, position: int) -> memoryview:
    """As `view`, for one of several."""
    try:
        return view(item)
    except TypeError:
        advice = "; text must be encoded first" if isinstance(item, str) else ""
        raise wrong_item(item, position, f"a bytes-like object{advice}") from None


def wrong_item(item: object, position: int, wanted: str) -> TypeError:
    found = "None" if item is None else f"of type {type(item).__name__}"
    return TypeError(f"item {position} is {found}, and must be {wanted}")


def pieces(source: Any, read_bytes: int = READ_BYTES) -> Generator[Piece, None, None]:
    if type(source) is bytes:
        yield source
    elif isinstance(source, str):
        raise TypeError("a str is ambiguous: pass text.encode() for text, or Path(name) for a file")
    elif isinstance(source, os.PathLike):
        yield from _file_pieces(source, read_bytes)
    elif source is None or _is_buffer(source):
        with view(source) as whole:
            yield whole
    elif hasattr(source, "read"):
        while piece := view(source.read(read_bytes)):
            yield piece
    else:
        for position, item in enumerate(source):
            if type(item) is bytes:
                yield item
                continue
            # Released before the next, so that the iterator may resize a buffer that it reuses.
            with item_view(item, position) as piece:
                yield piece


def short_content(source: object, most_bytes: int) -> bytes | None:
    """All of a source that is short and cannot stall. Any doubt is left to `pieces` to report."""
    if type(source) is bytes:
        return source if len(source) <= most_bytes else None
    if not isinstance(source, os.PathLike):
        return None
    path = os.fspath(source)
    try:
        before = os.stat(path)
        if not (stat.S_ISREG(before.st_mode) and 0 < before.st_size <= most_bytes):
            return None
        descriptor = os.open(path, os.O_RDONLY | _BINARY)
        try:
            data = os.read(descriptor, before.st_size + 1)
            after = os.fstat(descriptor)
        finally:
            os.close(descriptor)
    except OSError:
        return None
    is_whole = len(data) == before.st_size and file_version(after) == file_version(before)
    return data if is_whole else None


def _file_pieces(path: os.PathLike[str], read_bytes: int) -> Generator[Piece, None, None]:
    with open(path, "rb", buffering=0) as file:
        before = file_version(os.fstat(file.fileno()))
        yield from pieces(file, read_bytes)
        if file_version(os.fstat(file.fileno())) != before:
            raise file_changed(os.fspath(path))


def file_version(status: os.stat_result) -> tuple[int, int, int] | None:
    """What a write to a regular file alters. Pipes and devices change in the course of any read.

    The size is never compared with the bytes read, because the files of /proc misstate theirs.
    """
    if not stat.S_ISREG(status.st_mode):
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


async def async_pieces(source: Any, read_bytes: int = READ_BYTES) -> AsyncGenerator[Piece, None]:
    if _has_async_read(source):
        while data := view(await source.read(read_bytes)):
            yield data
    elif isinstance(source, AsyncIterable):
        position = 0
        async for item in source:
            if type(item) is bytes:
                yield item
            else:
                with item_view(item, position) as data:
                    yield data
            position += 1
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
