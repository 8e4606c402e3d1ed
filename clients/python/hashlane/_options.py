"""The keyword options of the calls. They are the requests' fields, and the schema has the rest."""

from collections.abc import Mapping
from typing import Any, TypedDict


class HashOptions(TypedDict, total=False):
    algorithm: str
    backend: str


class SourceOptions(HashOptions, total=False):
    expected_size_bytes: int


class PrehashOptions(SourceOptions, total=False):
    context: bytes
    namespace: str
    curve: str
    signing_algorithm: str
    nonce: bytes
    request_certificate: bool


class ChunkOptions(SourceOptions, total=False):
    chunker: str
    min_bytes: int
    average_bytes: int
    max_bytes: int
    whole_digest: bool


def checked(kind: type, options: Mapping[str, Any]) -> Mapping[str, Any]:
    """A request has other fields too, which would be taken and ignored, or taken for data."""
    if unknown := options.keys() - kind.__annotations__.keys():
        raise TypeError(f"unknown option {min(unknown)}; choose {', '.join(kind.__annotations__)}")
    return options
