"""A client for hashlane, the gRPC hashing service.

    with hashlane.local_server() as address, hashlane.Client(address) as client:
        print(client.hash(b"abc").hex)

`Client` blocks, and `AsyncClient` has the same calls for asyncio.
"""

from ._async_chunks import AsyncChunks
from ._async_client import AsyncClient
from ._chunks import Chunks
from ._client import Client
from ._errors import (
    DeadlineExceeded,
    Error,
    InvalidArgument,
    LimitExceeded,
    Unauthenticated,
    Unavailable,
    Unsupported,
)
from ._hasher import AsyncHasher, Hasher
from ._local import local_server
from ._results import Chunk, ChunkSummary, Digest, Prehash

__all__ = [
    "AsyncChunks",
    "AsyncClient",
    "AsyncHasher",
    "Chunk",
    "ChunkSummary",
    "Chunks",
    "Client",
    "DeadlineExceeded",
    "Digest",
    "Error",
    "Hasher",
    "InvalidArgument",
    "LimitExceeded",
    "Prehash",
    "Unauthenticated",
    "Unavailable",
    "Unsupported",
    "local_server",
]
