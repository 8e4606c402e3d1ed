"""What the blocking client and the asyncio one share."""

from __future__ import annotations

import importlib.util
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Self, cast

from . import messages
from ._chunks import ChunkJob
from ._columns import Column, Encoding, check_arguments
from ._objects import Name, object_name
from ._options import ChunkOptions, ExtraOptions, HashOptions, ObjectChunkOptions, checked
from ._results import Digest
from ._service import FilePages, P, Service
from ._sources import Piece, StrPath, wrong_item
from ._waiting import Deadline, Waiter

if TYPE_CHECKING:
    from typing_extensions import Buffer

DEFAULT_ADDRESS = "127.0.0.1:50051"
# Enough to fill the lanes of two to four workers.
CONCURRENCY = 16


class BaseClient:
    _waiter: ClassVar[Waiter]
    _service: Service
    address: str
    """The server's. It is empty for a client that hashes in process."""

    def __init__(
        self,
        address: str | None = None,
        *,
        token: str | None = None,
        timeout: float | None = None,
        retries: int = 8,
        keepalive: float = 10.0,
        tls_ca: StrPath | None = None,
        tls_client_cert: StrPath | None = None,
        tls_client_key: StrPath | None = None,
    ) -> None:
        """Connects on first use, to `HOST:PORT`, `https://HOST:PORT` or `unix:PATH`.

        The address defaults to HASHLANE_SERVER, the token to HASHLANE_TOKEN, and the PEM files to
        HASHLANE_TLS_CA, HASHLANE_TLS_CLIENT_CERT and HASHLANE_TLS_CLIENT_KEY. Any of them
        turns TLS on, unless the address starts with `http://`.

        `timeout` is the seconds for each call, with its retries. `retries` counts attempts without
        progress. A call is tried again if its server is silent for `keepalive` seconds.
        """
        from ._remote.attempt import Watchdog
        from ._remote.connection import Connection, authorization, open_channel
        from ._remote.service import Remote

        self.address = address or os.environ.get("HASHLANE_SERVER") or DEFAULT_ADDRESS
        metadata = authorization(token)
        channel = open_channel(self.address, keepalive, tls_ca, tls_client_cert, tls_client_key)
        connection = Connection(
            self.address, channel, metadata, retries, self._waiter, Watchdog(keepalive)
        )
        self._service = Remote(connection, timeout)

    @classmethod
    def in_process(
        cls,
        *,
        sources: Mapping[str, StrPath] | None = None,
        instance_credentials: bool = False,
        timeout: float | None = None,
    ) -> Self:
        """Hashes in this process, with no server. All such clients share one engine.

        `sources` names the folders and the `s3://BUCKET/PREFIX` addresses for `hash_objects` and
        `prehash_object`. With `instance_credentials`, a bucket that has no keys or profile asks
        this machine's metadata service. `timeout` is the seconds for each call.
        """
        if importlib.util.find_spec("._native", __package__) is None:
            raise ImportError(
                "in_process needs the native module, which hashlane-client lacks; install the "
                "distribution hashlane, as with `pip install .` at the top of a checkout"
            )
        from ._in_process.service import InProcess

        client = cls.__new__(cls)
        client.address = ""
        client._service = InProcess(sources or {}, instance_credentials, cls._waiter, timeout)
        return client

    def __repr__(self) -> str:
        name = type(self).__name__
        return f"{name}({self.address!r})" if self.address else f"{name}.in_process()"

    def _seconds(self, timeout: float | None) -> float | None:
        return self._service.timeout if timeout is None else timeout

    def _deadline(self, timeout: float | None) -> Deadline:
        return Deadline(self._seconds(timeout))

    async def _hash_batch(
        self,
        items: Iterable[Buffer],
        options: HashOptions,
        extra_algorithms: Sequence[str] | None,
        timeout: float | None,
    ) -> list[bytes]:
        wanted = cast(ExtraOptions, dict(options))
        if extra_algorithms is not None:
            wanted["extra_algorithms"] = extra_algorithms
        checked(ExtraOptions, wanted)
        return await self._service.hash_batch(items, wanted, self._deadline(timeout))

    async def _hash_column(
        self, column: object, encoding: Encoding, options: HashOptions, timeout: float | None
    ) -> Column:
        checked(HashOptions, options)
        check_arguments(column, encoding)
        deadline = self._deadline(timeout)
        return await self._service.hash_column(column, options, encoding == "hex", deadline)

    def _file_pages(
        self, paths: Iterable[P], concurrency: int, timeout: float | None, options: ExtraOptions
    ) -> FilePages[P]:
        if "expected_digests" in options:
            raise TypeError("an expectation is for one file; pass expected_digests to hash_file")
        checked(ExtraOptions, options)
        if isinstance(paths, str | os.PathLike):
            raise TypeError("hash_files takes several paths; use hash_file for one")
        if concurrency < 1:
            raise ValueError("concurrency must be at least 1")
        return self._service.hash_files(_named(paths), options, concurrency, self._seconds(timeout))

    def _chunk_job(
        self, pieces: Iterable[Piece], options: ChunkOptions, deadline: Deadline
    ) -> ChunkJob:
        return self._service.chunk_job(pieces, chunk_request(options), deadline)

    def _object_chunk_job(
        self, source: str, path: Name, options: ObjectChunkOptions, timeout: float | None
    ) -> ChunkJob:
        request = messages.ChunkRequest(
            source=source,
            path_bytes=object_name(source, path),
            **checked(ObjectChunkOptions, options),
        )
        return self._service.object_chunk_job(request, self._deadline(timeout))


def chunk_request(options: ChunkOptions) -> messages.ChunkRequest:
    return messages.ChunkRequest(**checked(ChunkOptions, options))


def _named(paths: Iterable[P]) -> Iterator[tuple[P, str]]:
    for position, path in enumerate(paths):
        name = path if type(path) is str else _name(path)
        if not isinstance(name, str):
            raise wrong_item(path, position, "a str or a path")
        if "\0" in name:
            raise ValueError(f"item {position} has a null byte, which no path can have")
        yield path, name


def _name(path: StrPath) -> object:
    try:
        return os.fspath(path)
    except TypeError:
        return None


def sort_out(
    page: list[tuple[P, Digest | OSError]], on_error: Callable[[P, OSError], object] | None
) -> Iterator[tuple[P, Digest]]:
    """The files that have a digest. Each of the others raises, or goes to `on_error`."""
    for path, result in page:
        if isinstance(result, Digest):
            yield path, result
        elif on_error:
            on_error(path, result)
        else:
            raise result
