"""Builds a program of sim/ around a circuit."""

import subprocess
import threading
from collections.abc import Sequence
from pathlib import Path

from circuits import BACKENDS, FPGA, RTL_FOLDERS, WORK, Design, Variant, sources

SEARCH_PATH = [flag for folder in RTL_FOLDERS for flag in ("-y", str(folder))]
_RUNTIME_LOCK = threading.Lock()


def run(command: Sequence[object], text: str = "") -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, input=text, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{words[0]} failed:\n{done.stdout[-2000:]}{done.stderr}")
    return done.stdout


def design_flags(design: Design) -> list[str]:
    parameters = [f"-G{name}={value}" for name, value in design.parameters.items()]
    (file,) = (file.name for file in sources(design.top) if file.stem == design.top)
    return [*SEARCH_PATH, *parameters, "--top-module", design.top, file]


def build(variant: Variant, bus: int | None, program: str, trace: bool = False) -> Path:
    design = variant.design(bus)
    folder = WORK / f"simulation-{design.name}{'-trace' * trace}"
    folder.mkdir(parents=True, exist_ok=True)
    c_flags = [
        f"-I{BACKENDS / 'verilate/cpp'} -I{BACKENDS / 'plugin/include'} -std=c++17",
        f"-DSLOTS={variant.slots} -DWORD_BYTES={variant.word_bytes}",
        f"-DSTATE_WORDS={variant.state_words} -DCOMPILED={int(bool(variant.core))}",
    ]
    tracing = ["--trace", "--trace-structs", "--timescale", "1ns/1ns"]
    sharing = ["-MAKEFLAGS", "VM_GLOBAL_FAST=", "-LDFLAGS", " ".join(map(str, _runtime()))]
    command = [
        *["verilator", "--cc", "--exe", "--build", "-j", "2", "--prefix", "Vtop"],
        *["-Wall", "--assert", "--x-initial", "unique", "--Mdir", str(folder)],
        *["-CFLAGS", " ".join(c_flags), "-MAKEFLAGS", "OPT_FAST=-O1 OPT_GLOBAL=-O0"],
        *(tracing if trace else sharing),
        *design_flags(design),
        str(FPGA / "sim" / program),
    ]
    run(command)
    return folder / "Vtop"


def _runtime() -> list[Path]:
    """Verilator's own code takes longer to compile than most models, so they share one build."""
    include = Path(run(["verilator", "--getenv", "VERILATOR_ROOT"]).strip()) / "include"
    version = run(["verilator", "--version"]).split()[1]
    objects = [WORK / f"{name}-{version}.o" for name in ("verilated", "verilated_threads")]
    with _RUNTIME_LOCK:
        for file in objects:
            if not file.exists():
                source = include / f"{file.name.split('-')[0]}.cpp"
                run(["c++", "-std=c++17", f"-I{include / 'vltstd'}", "-c", source, "-o", file])
    return objects
