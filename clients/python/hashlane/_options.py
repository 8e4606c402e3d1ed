"""The keyword options of the calls. They are the requests' fields, and the schema has the rest."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from . import messages
from ._errors import InvalidArgument
from ._public_key import public_part


class HashOptions(TypedDict, total=False):
    algorithm: str
    backend: str


class SourceOptions(HashOptions, total=False):
    expected_size_bytes: int


class ExtraOptions(HashOptions, total=False):
    extra_algorithms: Sequence[str]


class MessageOptions(SourceOptions, ExtraOptions, total=False):
    expected_digests: Sequence[str]


class ObjectOptions(ExtraOptions, total=False):
    part_bytes: int
    exclude: Sequence[str]
    skip_links: bool


class PrehashOptions(SourceOptions, total=False):
    context: bytes
    namespace: str
    curve: str
    signing_algorithm: str
    nonce: bytes
    request_certificate: bool
    public_key: bytes
    key_id: str
    creation_time: int


class ObjectChunkOptions(HashOptions, total=False):
    chunker: str
    min_bytes: int
    average_bytes: int
    max_bytes: int
    whole_digest: bool


class ChunkOptions(ObjectChunkOptions, SourceOptions, total=False):
    pass


def checked(kind: type, options: Mapping[str, Any]) -> Mapping[str, Any]:
    """Refuses unknown options. A request's other fields would be ignored, or taken for data."""
    if unknown := options.keys() - kind.__annotations__.keys():
        raise TypeError(f"unknown option {min(unknown)}; choose {', '.join(kind.__annotations__)}")
    if isinstance(options.get("algorithm"), list | tuple):
        raise TypeError("algorithm takes one name; put the others in extra_algorithms")
    for name in ("extra_algorithms", "expected_digests", "exclude"):
        value = options.get(name)
        # A string would be taken letter by letter, and an iterator is empty at its second use.
        if value is not None and (
            isinstance(value, str | bytes) or not isinstance(value, Sequence)
        ):
            raise TypeError(f"{name} takes a list or tuple of strings, not {type(value).__name__}")
    return options


def first_request(options: Mapping[str, Any], scheme: str | None) -> bytes:
    """The options of a HashStream call, or with a scheme those of a PrehashStream call."""
    if scheme is None:
        return messages.HashStreamRequest(**checked(MessageOptions, options)).SerializeToString()
    request = messages.PrehashStreamRequest(scheme=scheme, **checked(PrehashOptions, options))
    if request.public_key:
        request.public_key = public_part(request.public_key, scheme)
    return request.SerializeToString()


def checked_checkpoint(checkpoint: bytes | None) -> bytes:
    # In a request it would mean a new message, and the digest would be of the rest alone.
    if checkpoint is not None and not checkpoint:
        raise InvalidArgument("the checkpoint is empty; pass None to start a new message")
    return bytes(checkpoint or b"")
