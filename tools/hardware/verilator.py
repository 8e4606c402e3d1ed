"""Builds a program of sim/ around a circuit."""

import fcntl
import hashlib
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from tools.hardware.circuits import BACKENDS, FPGA, RTL_FOLDERS, WORK, Design, Variant, sources

WAIVERS = str(BACKENDS / "hls/generated.vlt")
SEARCH_PATH = [flag for folder in RTL_FOLDERS for flag in ("-y", str(folder))]
# conda-forge's makefile names a compiler of its own, but the shared runtime is built by this one.
TOOLCHAIN = "CXX=c++ LINK=c++ AR=ar"


def run(command: Sequence[object], text: str = "") -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, input=text, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{words[0]} failed:\n{done.stdout[-2000:]}{done.stderr}")
    return done.stdout


def design_flags(design: Design) -> list[str]:
    parameters = [f"-G{name}={value}" for name, value in design.parameters.items()]
    (file,) = (file.name for file in sources(design.top) if file.stem == design.top)
    return [WAIVERS, *SEARCH_PATH, *parameters, "--top-module", design.top, file]


def build(
    variant: Variant,
    bus: int | None,
    program: str,
    trace: bool = False,
    replacements: Path | None = None,
) -> Path:
    """The files in the folder `replacements` stand in for ours, and the program is built there."""
    design = variant.design(bus)
    folder = replacements or _work() / f"simulation-{design.name}{'-trace' * trace}"
    folder.mkdir(parents=True, exist_ok=True)
    c_flags = [
        f"-I{FPGA / 'verilate/cpp'} -I{BACKENDS / 'plugin/include'} -std=c++17",
        f"-DSLOTS={variant.slots} -DCOMPILED={int(bool(variant.core))}",
    ]
    tracing = ["--trace", "--trace-structs", "--timescale", "1ns/1ns"]
    sharing = ["-MAKEFLAGS", "VM_GLOBAL_FAST=", "-LDFLAGS", " ".join(map(str, _runtime()))]
    command = [
        *["verilator", "--cc", "--exe", "--build", "-j", "2", "--prefix", "Vtop"],
        *["-Wall", "--assert", "--x-initial", "unique", "--Mdir", str(folder)],
        *["-CFLAGS", " ".join(c_flags), "-MAKEFLAGS", f"{TOOLCHAIN} OPT_FAST=-O1 OPT_GLOBAL=-O0"],
        *(tracing if trace else sharing),
        *(["-y", str(replacements)] if replacements else []),
        *design_flags(design),
        str(FPGA / "sim" / program),
    ]
    run(command)
    return folder / "Vtop"


@cache
def _include() -> Path:
    return Path(run(["verilator", "--getenv", "VERILATOR_ROOT"]).strip()) / "include"


@cache
def _work() -> Path:
    """Each installation builds in a folder of its own, since make would reuse another's objects."""
    version = run(["verilator", "--version"])
    identity = hashlib.sha256(f"{version}{_include()}".encode()).hexdigest()[:8]
    return WORK / f"verilator-{version.split()[1]}-{identity}"


def _runtime() -> list[Path]:
    """Verilator's own code takes longer to compile than most models, so they share one build."""
    objects = [_work() / f"{name}.o" for name in ("verilated", "verilated_threads")]
    with (_work() / "runtime.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for file in objects:
            if not file.exists():
                source, partial = _include() / f"{file.stem}.cpp", file.with_suffix(".partial")
                run(["c++", "-std=c++17", f"-I{_include()}/vltstd", "-c", source, "-o", partial])
                partial.replace(file)
    return objects
