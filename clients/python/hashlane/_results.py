"""What the calls return."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Digest:
    """A message's digest, and how it was made."""

    digest: bytes
    algorithm: str
    """The canonical name."""
    backend: str
    """The backend that finished the work."""
    backends_used: tuple[str, ...]
    size_bytes: int
    """The whole message's length, with the part that a checkpoint stood for."""
    simulated_cycles: int

    @property
    def hex(self) -> str:
        return self.digest.hex()


@dataclass(frozen=True)
class Prehash(Digest):
    """A digest, with what a signer needs."""

    signer_input: bytes
    """The bytes to sign, as they are. The signer must not hash them again."""
    signer_parameters: dict[str, str]


class Chunk(NamedTuple):
    offset: int
    size_bytes: int
    digest: bytes


@dataclass(frozen=True)
class ChunkSummary(Digest):
    """The totals of a chunked stream. `digest` is empty without `whole_digest=True`."""

    chunk_count: int
