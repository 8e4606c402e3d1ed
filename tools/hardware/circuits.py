"""The circuits that can be built, and the files that each is made of."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from tools.served import BUILD, ROOT

BACKENDS = ROOT / "backends"
FPGA = BACKENDS / "fpga"
CANDIDATES_FOLDER = BACKENDS / "candidates"
RTL_FOLDERS = [FPGA / "rtl", BACKENDS / "hls/rtl", CANDIDATES_FOLDER / "rtl"]
WORK = BUILD.parent / "hardware"


def interface_name(bus: int | None) -> str:
    return f"axis{bus}" if bus else "core"


@dataclass(frozen=True)
class Design:
    name: str
    top: str
    parameters: dict[str, int]
    spaced: bool = False


@dataclass(frozen=True)
class Family:
    name: str
    block_bytes: int
    # The end of each job's header, in hexadecimal.
    settings: str = ""


@dataclass(frozen=True)
class Format:
    """An entry of formats.json: what the jobs of a kind of circuit look like."""

    title: str
    word_bytes: int
    state_bytes: int
    length_bytes: int
    # What padding takes of a message's only block. It is 0 if a block of its own is no worse.
    padding_bytes: int
    # Speeds are those of the first.
    families: list[Family]

    def family(self, name: str | None = None) -> Family:
        return next(family for family in self.families if name in (None, family.name))

    @property
    def header_bytes(self) -> int:
        return self.state_bytes + self.length_bytes + len(self.family().settings) // 2


FORMATS = {
    name: Format(**fields | {"families": [Family(**family) for family in fields["families"]]})
    for folder in (FPGA, CANDIDATES_FOLDER)
    for name, fields in json.loads((folder / "formats.json").read_text()).items()
}


@dataclass(frozen=True)
class Variant:
    """An entry of variants.json."""

    name: str
    title: str
    top: str
    # The module without its wrapper, if that is not `top` without "_axis".
    core: str = ""
    parameters: dict[str, int] = field(default_factory=dict)
    slots: int = 1
    # The name of its format.
    algorithm: str = "sha512"
    # The widths of its port, if not a word's and 32 bits. It is served with the first.
    widths: list[int] = field(default_factory=list)
    seeds: int = 1
    # Another is chosen only if the router never ends from the first seed's placement.
    first_seed: int = 1
    # The interfaces that are too congested to route, unless only every other row is used.
    spaced: list[str] = field(default_factory=list)
    # The interfaces that `make synth` leaves out unless they are named, because they take so long.
    unmeasured: list[str] = field(default_factory=list)

    @property
    def format(self) -> Format:
        return FORMATS[self.algorithm]

    @property
    def block_bytes(self) -> int:
        return self.format.family().block_bytes

    @property
    def buses(self) -> list[int]:
        return self.widths or sorted({8 * self.format.word_bytes, 32}, reverse=True)

    @property
    def measured_buses(self) -> list[int | None]:
        return [bus for bus in [*self.buses, None] if interface_name(bus) not in self.unmeasured]

    def design(self, bus: int | None) -> Design:
        """Behind the wrapper with a bus of this width, or without it."""
        name = f"{self.name}-{interface_name(bus)}"
        spaced = interface_name(bus) in self.spaced
        if bus:
            return Design(name, self.top, self.parameters | {"Bus": bus}, spaced)
        if self.core:
            return Design(name, self.core, {}, spaced)
        return Design(name, self.top.removesuffix("_axis"), self.parameters, spaced)


def _variants(folder: Path) -> dict[str, Variant]:
    listed = json.loads((folder / "variants.json").read_text())
    return {name: Variant(name, **fields) for name, fields in listed.items()}


VARIANTS = _variants(FPGA)
# Each is named after its algorithm.
CANDIDATES = _variants(CANDIDATES_FOLDER)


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
    """backends/fpga/verilate computes the same, to notice figures that are older than the RTL."""
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
