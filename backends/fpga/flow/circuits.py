"""The circuits that can be built, and the files that each is made of."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from served import BUILD

FPGA = Path(__file__).resolve().parent.parent
BACKENDS = FPGA.parent
RTL_FOLDERS = [FPGA / "rtl", BACKENDS / "hls/rtl"]
WORK = BUILD.parent / "hardware"


@dataclass(frozen=True)
class Variant:
    """An entry of variants.json."""

    name: str
    title: str
    top: str
    parameters: dict[str, int] = field(default_factory=dict)
    slots: int = 1
    algorithm: str = "sha512"
    seeds: int = 1
    # The default router does not finish some congested designs.
    router: str = "router1"

    @property
    def word_bytes(self) -> int:
        return 8 if self.algorithm == "sha512" else 4

    @property
    def block_bytes(self) -> int:
        return 16 * self.word_bytes

    @property
    def buses(self) -> list[int]:
        return [64, 32] if self.word_bytes == 8 else [32]


VARIANTS = {
    name: Variant(name, **fields)
    for name, fields in json.loads((FPGA / "variants.json").read_text()).items()
}


def sources(top: str) -> list[Path]:
    """The file of a module, and those of everything that it names."""
    files = {file.stem: file for folder in RTL_FOLDERS for file in folder.glob("*v*")}
    found, waiting = set(), {top}
    while waiting:
        found |= waiting
        code = re.sub(r"//.*", "", "".join(files[name].read_text() for name in waiting))
        waiting = set(re.findall(r"\w+", code)) & files.keys() - found
    return sorted(files[name] for name in found)


def checksum(files: list[Path]) -> str:
    """backends/verilate computes the same, to notice figures that are older than the RTL."""
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
