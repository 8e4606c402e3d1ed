"""What a Python program hashes, each with its peers."""

import hashlib
import os
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import hashlane
from bench.load import KIB, MIB

# In process, through a server, and of that the caller.
Targets = tuple[float | None, float | None, float | None]


@dataclass
class Job:
    title: str
    ours: Callable[[hashlane.Client], Any]
    peers: dict[str, Callable[[], Any]]
    targets: Targets
    plain: Callable[[Any], object] = lambda result: result
    """Makes results comparable, outside the time."""


def _column(texts: list[str], algorithm: str, name: str) -> Job:
    # These start threads, so they come after the fork of this process.
    import duckdb
    import polars
    import polars_hash
    import pyarrow

    frame = polars.DataFrame({"text": texts})
    column = polars_hash.col("text")
    expression = column.chash.sha2_256() if algorithm == "sha256" else column.nchash.md5()
    database = duckdb.connect()
    database.from_arrow(pyarrow.table({"text": texts})).create("rows")
    query = f"select {algorithm}(text) from rows"
    return Job(
        f"A column of a million short rows, {name} as hex",
        lambda client: client.hash_column(frame["text"], algorithm=algorithm, encoding="hex"),
        {
            "polars-hash": lambda: frame.select(expression).to_series(),
            "DuckDB": lambda: database.sql(query).to_arrow_table(),
        },
        (0.4, 0.9, 0.4),
        lambda digests: polars.Series(digests).to_list(),
    )


def _file_digest(path: Path) -> bytes:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _read_and_hash(paths: list[str]) -> list[bytes]:
    digests = []
    for path in paths:
        with open(path, "rb") as file:
            digests.append(hashlib.sha256(file.read()).digest())
    return digests


def _updated(hasher: Any, pieces: list[bytes]) -> object:
    for piece in pieces:
        hasher.update(piece)
    return hasher.digest()


def jobs(folder: Path) -> Iterator[Job]:
    numbers = random.Random()
    texts = [numbers.randbytes(numbers.randrange(4, 30)).hex() for _ in range(1_000_000)]
    yield _column(texts, "sha256", "SHA-256")
    yield _column(texts, "md5", "MD5")

    rows = [text.encode() for text in texts]
    yield Job(
        "`hash_batch` of a million short `bytes`",
        lambda client: client.hash_batch(rows, algorithm="sha256"),
        {"hashlib": lambda: [hashlib.sha256(row).digest() for row in rows]},
        (0.5, 0.9, None),
    )

    paths = [str(folder / str(number)) for number in range(5000)]
    for path in paths:
        Path(path).write_bytes(os.urandom(4 * KIB))
    large = folder / "large"
    large.write_bytes(os.urandom(256 * MIB))
    os.sync()
    yield Job(
        "`hash_files`, 5,000 × 4 KiB",
        lambda client: [
            result.digest for _, result in client.hash_files(paths, algorithm="sha256")
        ],
        {"hashlib": lambda: _read_and_hash(paths)},
        (0.8, 2, None),
    )
    yield Job(
        "`hash_file` of 256 MiB",
        lambda client: client.hash_file(large, algorithm="sha256").digest,
        {"hashlib": lambda: _file_digest(large)},
        (None, None, None),
    )

    pieces = [os.urandom(64) for _ in range(100_000)]
    few = pieces[:2000]
    yield Job(
        "`new` and `digest` of 64 B",
        lambda client: [client.new("sha256", piece).digest() for piece in few],
        {"hashlib": lambda: [hashlib.sha256(piece).digest() for piece in few]},
        (3, None, None),
    )
    yield Job(
        "100,000 updates of 64 B",
        lambda client: _updated(client.new("sha256"), pieces),
        {"hashlib": lambda: _updated(hashlib.sha256(), pieces)},
        (1.5, 5, None),
    )
