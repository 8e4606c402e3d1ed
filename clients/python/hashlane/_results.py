"""What the calls return."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from ._errors import ObjectError

ObjectErrorKind: TypeAlias = Literal["missing", "denied", "folder", "changed", "other"]


@dataclass(frozen=True)
class ExtraDigest:
    """The same message's digest by another algorithm."""

    algorithm: str
    """The canonical name."""
    digest: bytes

    @property
    def hex(self) -> str:
        return self.digest.hex()


@dataclass(frozen=True)
class Digest:
    """A message's digest, and how it was made. Comparisons leave out where it was made."""

    digest: bytes
    algorithm: str
    """The canonical name."""
    backend: str = field(compare=False)
    """The backend that finished the work."""
    backends_used: tuple[str, ...] = field(compare=False)
    size_bytes: int
    """The whole message's length, with the part that a checkpoint stood for."""
    simulated_cycles: int = field(compare=False)
    # Only by keyword, so that the subclasses' fields keep their positions.
    extra_digests: tuple[ExtraDigest, ...] = field(default=(), kw_only=True)
    """The extra algorithms in order, and then those that only an expectation named."""

    @property
    def hex(self) -> str:
        return self.digest.hex()


class Origin(NamedTuple):
    """How the digests of one call were made."""

    algorithms: Sequence[str]
    backend: str
    backends_used: tuple[str, ...]
    simulated_cycles: int

    def result(self, digests: Sequence[bytes], size_bytes: int) -> Digest:
        """Takes one message's digest by each algorithm."""
        algorithms, backend, backends_used, simulated_cycles = self
        extras = tuple(map(ExtraDigest, algorithms[1:], digests[1:])) if len(digests) > 1 else ()
        # A frozen class's own constructor takes as long as hashing a small file.
        result = object.__new__(Digest)
        result.__dict__.update(
            digest=digests[0],
            algorithm=algorithms[0],
            backend=backend,
            backends_used=backends_used,
            size_bytes=size_bytes,
            simulated_cycles=simulated_cycles,
            extra_digests=extras,
        )
        return result


@dataclass(frozen=True)
class Prehash(Digest):
    """A digest, with what a signer needs."""

    signer_input: bytes
    """The bytes to sign, as they are. The signer must not hash them again."""
    signer_parameters: dict[str, str] = field(hash=False)


class BatchDigests(list[bytes]):
    """Each item's digest by the main algorithm. It compares as that list does."""

    extra_digests: dict[str, list[bytes]]
    """Each item's digest by each extra algorithm, under that algorithm's canonical name."""

    def __init__(self, digests: Iterable[bytes] = ()) -> None:
        super().__init__(digests)
        self.extra_digests = {}


class Chunk(NamedTuple):
    offset: int
    size_bytes: int
    digest: bytes


@dataclass(frozen=True)
class ChunkSummary(Digest):
    """The totals of a chunked stream. `digest` is empty without `whole_digest=True`."""

    chunk_count: int


class ObjectDigests(NamedTuple):
    digest: bytes
    extra_digests: tuple[ExtraDigest, ...]
    size_bytes: int
    part_count: int


@dataclass(frozen=True)
class HashedObject:
    """An object's digests, or its error.

    If it has an error, each property raises `ObjectError`. An empty value could be stored as a
    digest, or match that of another object that failed.
    """

    path: str
    """Relative to the source. Bytes that are not UTF-8 are escaped as by `surrogateescape`."""
    algorithm: str
    """The canonical name."""
    error: str | None
    error_kind: ObjectErrorKind | None
    _digests: ObjectDigests | None

    @property
    def digest(self) -> bytes:
        return self._hashed().digest

    @property
    def hex(self) -> str:
        return self.digest.hex()

    @property
    def extra_digests(self) -> tuple[ExtraDigest, ...]:
        return self._hashed().extra_digests

    @property
    def size_bytes(self) -> int:
        return self._hashed().size_bytes

    @property
    def part_count(self) -> int:
        """0 without `part_bytes`."""
        return self._hashed().part_count

    def _hashed(self) -> ObjectDigests:
        if self._digests is None:
            raise ObjectError(f"{self.path!r} was not hashed: {self.error}")
        return self._digests


@dataclass(frozen=True)
class ObjectSummary:
    """The totals of a job, over all of its calls."""

    object_count: int
    """Failed objects count too."""
    failed_count: int
    size_bytes: int
    """Of the objects that have digests."""
    found_any: bool
    """Whether there was any name at all, in this shard or another."""
    skipped_link_count: int = 0
    """The links that a listing passed over because they lead to no file in the source."""
    special_file_count: int = 0
    """The pipes, sockets and devices that a listing passed over."""
