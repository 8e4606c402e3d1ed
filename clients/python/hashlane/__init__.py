"""A client for hashlane, the gRPC hashing service.

    with hashlane.Client.in_process() as client:
        print(client.hash(b"abc").hex)

`Client(address)` calls a server instead. `Client` blocks, and `AsyncClient` has the same calls for
asyncio.
"""

from ._async_client import AsyncClient
from ._chunks import AsyncChunks, Chunks
from ._client import Client
from ._columns import Column
from ._errors import (
    DataLoss,
    DeadlineExceeded,
    Error,
    FileChanged,
    InvalidArgument,
    LimitExceeded,
    NotFound,
    ObjectError,
    PermissionDenied,
    Unauthenticated,
    Unavailable,
    Unsupported,
)
from ._hasher import AsyncHasher, Hasher
from ._local import local_server
from ._objects import AsyncHashedObjects, HashedObjects
from ._results import (
    BatchDigests,
    Chunk,
    ChunkSummary,
    Digest,
    ExtraDigest,
    HashedObject,
    ObjectSummary,
    Prehash,
)

__all__ = [
    "AsyncChunks",
    "AsyncClient",
    "AsyncHashedObjects",
    "AsyncHasher",
    "BatchDigests",
    "Chunk",
    "ChunkSummary",
    "Chunks",
    "Client",
    "Column",
    "DataLoss",
    "DeadlineExceeded",
    "Digest",
    "Error",
    "ExtraDigest",
    "FileChanged",
    "HashedObject",
    "HashedObjects",
    "Hasher",
    "InvalidArgument",
    "LimitExceeded",
    "NotFound",
    "ObjectError",
    "ObjectSummary",
    "PermissionDenied",
    "Prehash",
    "Unauthenticated",
    "Unavailable",
    "Unsupported",
    "local_server",
]
