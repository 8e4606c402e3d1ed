"""What the matrix times: each feature on files of this machine, drawn anew for each run."""

import enum
import hashlib
import os
import random
import re
from dataclasses import dataclass
from pathlib import Path

from bench.load import KIB, MIB
from bench.measure import UnmeasurableError

# Headers, manuals, libraries and programs. The server has them as its source.
FOLDER = Path("/usr")
SOURCE = "usr"
FOUR = ("sha256", "md5", "sha1", "sha512")
MANY = 32
# rhash cannot open a name that has a backslash, and JSON has only text.
PLAIN_PATH = re.compile(r"[\w/.+-]+", re.ASCII)


class Feature(enum.Enum):
    HASH = "SHA-256"
    FOUR = "four digests"
    BATCH = "SHA-256 in batches"
    PREHASH = "prehash"
    CHUNK = "chunks"
    SOURCE = "SHA-256 in a source"


@dataclass(frozen=True)
class Size:
    name: str
    byte_range: range
    # When the calls go one at a time.
    call_count: int
    # For the features that take many files in a call. A batch holds 4 MiB.
    files_in_call: int


TINY = Size("tiny", range(1, 4 * KIB), 64, 500)
MIDDLING = Size("middling", range(32 * KIB, 512 * KIB), 32, 8)
LARGE = Size("large", range(4 * MIB, 32 * MIB), 4, 1)
SIZES = (TINY, MIDDLING, LARGE)


@dataclass(frozen=True)
class Case:
    feature: Feature
    size: Size
    at_once: int


@dataclass
class Job:
    case: Case
    # The files of each call.
    calls: list[list[Path]]

    @property
    def feature(self) -> Feature:
        return self.case.feature

    @property
    def algorithms(self) -> tuple[str, ...]:
        return FOUR if self.feature == Feature.FOUR else FOUR[:1]

    def digests_by_hashlib(self, files: list[Path]) -> list[str]:
        contents = map(Path.read_bytes, files)
        return [
            hashlib.new(name, data).hexdigest() for data in contents for name in self.algorithms
        ]


def cases() -> list[Case]:
    return [
        Case(feature, size, at_once)
        for feature in Feature
        for size in SIZES
        for at_once in (1, MANY)
        if (feature, size) != (Feature.BATCH, LARGE)
    ]


class Files:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._by_size: dict[Size, list[Path]] = {size: [] for size in SIZES}
        for folder, _, names in sorted(os.walk(FOLDER)):
            for path in (Path(folder, name) for name in sorted(names)):
                if (
                    PLAIN_PATH.fullmatch(str(path))
                    and not path.is_symlink()
                    and path.is_file()
                    and os.access(path, os.R_OK)
                ):
                    self._add(path)
        if lacking := [size.name for size, paths in self._by_size.items() if not paths]:
            raise UnmeasurableError(f"{FOLDER} has no {lacking[0]} files")

    def _add(self, path: Path) -> None:
        size_bytes = path.stat().st_size
        for size, paths in self._by_size.items():
            if size_bytes in size.byte_range:
                paths.append(path)

    def draw(self, case: Case) -> Job:
        takes_many = case.feature in (Feature.BATCH, Feature.SOURCE)
        file_count = case.size.files_in_call if takes_many else 1
        call_count = max(case.at_once, case.size.call_count // (8 if takes_many else 1), 4)
        paths = self._by_size[case.size]
        return Job(case, [self._random.choices(paths, k=file_count) for _ in range(call_count)])
