"""A client for hashlane, the gRPC hashing service.

    with hashlane.local_server() as address, hashlane.Client(address) as client:
        print(client.hash(b"abc").hex)

`Client` blocks, and `AsyncClient` has the same calls for asyncio.
"""

from ._chunks import AsyncChunks, Chunks
from ._client import AsyncClient, Client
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
