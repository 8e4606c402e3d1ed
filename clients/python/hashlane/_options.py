"""The keyword options of the calls. They are the requests' fields, and the schema has the rest."""

from typing import TypedDict


class HashOptions(TypedDict, total=False):
    algorithm: str
    backend: str


class PrehashOptions(HashOptions, total=False):
    context: bytes
    namespace: str
    curve: str
    signing_algorithm: str
    nonce: bytes
    request_certificate: bool


class ChunkOptions(HashOptions, total=False):
    chunker: str
    min_bytes: int
    average_bytes: int
    max_bytes: int
    whole_digest: bool
    expected_size_bytes: int
