"""What the calls return."""

from dataclasses import dataclass, field
from typing import NamedTuple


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

    @property
    def hex(self) -> str:
        return self.digest.hex()


@dataclass(frozen=True)
class Prehash(Digest):
    """A digest, with what a signer needs."""

    signer_input: bytes
    """The bytes to sign, as they are. The signer must not hash them again."""
    signer_parameters: dict[str, str] = field(hash=False)


class Chunk(NamedTuple):
    offset: int
    size_bytes: int
    digest: bytes


@dataclass(frozen=True)
class ChunkSummary(Digest):
    """The totals of a chunked stream. `digest` is empty without `whole_digest=True`."""

    chunk_count: int
