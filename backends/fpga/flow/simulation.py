"""Builds the test bench for a circuit, and runs jobs on it."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from circuits import BACKENDS, FPGA, RTL_FOLDERS, WORK, Variant

SEARCH_PATH = [flag for folder in RTL_FOLDERS for flag in ("-y", str(folder))]


@dataclass
class Job:
    state: list[int]
    data: bytes
    bytes_before: int = 0
    last: bool = True


@dataclass
class Results:
    states: list[list[int]]
    # For each job, from its submission to its result.
    latencies: list[int]
    cycles: int


def design_flags(variant: Variant, bus: int) -> list[str]:
    parameters = [
        f"-G{name}={value}" for name, value in (variant.parameters | {"Bus": bus}).items()
    ]
    return [*SEARCH_PATH, *parameters, "--top-module", variant.top, f"{variant.top}.sv"]


class Simulation:
    def __init__(self, variant: Variant, bus: int, trace: bool = False) -> None:
        self.variant = variant
        folder = WORK / f"simulation-{variant.name}-{bus}{'-trace' * trace}"
        folder.mkdir(parents=True, exist_ok=True)
        self._program = folder / "Vtop"
        c_flags = [
            f"-I{BACKENDS / 'verilate/cpp'} -I{BACKENDS / 'plugin/include'} -std=c++17",
            f"-DSLOTS={variant.slots} -DWORD_BYTES={variant.word_bytes} -DSTATE_WORDS=8",
        ]
        command = [
            *["verilator", "--cc", "--exe", "--build", "-j", "2", "--prefix", "Vtop"],
            *["-Wall", "--assert", "--x-initial", "unique", "--Mdir", str(folder)],
            *["-CFLAGS", " ".join(c_flags), "-MAKEFLAGS", "OPT_FAST=-O1 OPT_GLOBAL=-O0"],
            *["--trace", "--trace-structs", "--timescale", "1ns/1ns"] * trace,
            *design_flags(variant, bus),
            str(FPGA / "sim/testbench.cpp"),
        ]
        _run(command)

    def run(
        self,
        jobs: list[Job],
        seed: int = 1,
        stall_percent: int = 0,
        resets: int = 0,
        waveform: Path | None = None,
    ) -> Results:
        lines = (
            [f"{number:x}" for number in (job.last, job.bytes_before, *job.state)]
            + [f"x{job.data.hex()}\n"]
            for job in jobs
        )
        command = [self._program, seed, stall_percent, resets, waveform or ""]
        output = _run(list(map(str, command)), "".join(map(" ".join, lines)))
        *rows, (cycles,) = ([int(word, 16) for word in row.split()] for row in output.splitlines())
        return Results([row[1:] for row in rows], [row[0] for row in rows], cycles)

    def cycles_per_block(self) -> float:
        """In the steady state, with every slot full."""
        slots, blocks = self.variant.slots, 100

        def cycles(blocks_each: int) -> int:
            job = Job([0] * 8, bytes(blocks_each * self.variant.block_bytes), last=False)
            return self.run([job] * slots).cycles

        return round((cycles(2 * blocks) - cycles(blocks)) / (blocks * slots), 1)

    def cycles_per_short_message(self) -> float:
        """For one-block messages, back to back."""
        job = Job([0] * 8, bytes(self.variant.block_bytes - 2 * self.variant.word_bytes - 1))
        return round((self.run([job] * 400).cycles - self.run([job] * 200).cycles) / 200, 1)


def _run(command: list[str], text: str = "") -> str:
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr}")
    return done.stdout
