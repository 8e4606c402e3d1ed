"""Builds the test bench for a circuit, and runs jobs on it."""

from dataclasses import dataclass
from math import ceil
from pathlib import Path

from tools.hardware import verilator
from tools.hardware.circuits import Variant


@dataclass
class Job:
    state: bytes
    data: bytes
    bytes_before: int = 0
    last: bool = True
    # The default is the first of the circuit's format.
    family: str | None = None


@dataclass
class Results:
    states: list[bytes]
    # For each job, from its submission to its result.
    latencies: list[int]
    cycles: int


def _rounded(cycles: float) -> float:
    return round(cycles, 1 if cycles >= 10 else 2)


class Simulation:
    def __init__(
        self, variant: Variant, bus: int, trace: bool = False, replacements: Path | None = None
    ) -> None:
        self.variant = variant
        self._program = verilator.build(variant, bus, "testbench.cpp", trace, replacements)

    def run(
        self,
        jobs: list[Job],
        seed: int = 1,
        stall_percent: int = 0,
        resets: int = 0,
        waveform: Path | None = None,
    ) -> Results:
        command = [self._program, seed, stall_percent, resets, waveform or ""]
        output = verilator.run(command, "".join(map(self._line, jobs)))
        *rows, (cycles,) = (row.split() for row in output.splitlines())
        states = [bytes.fromhex(state) for _, state in rows]
        return Results(states, [int(latency, 16) for latency, _ in rows], int(cycles, 16))

    def _line(self, job: Job) -> str:
        family = self.variant.format.family(job.family)
        numbers = (job.last, job.bytes_before, family.block_bytes, self.variant.format.length_bytes)
        strings = (family.settings, job.state.hex(), job.data.hex())
        return " ".join([*(f"{n:x}" for n in numbers), *(f"x{s}" for s in strings), "\n"])

    def _cycles(self, jobs: int, data_bytes: int, last: bool) -> int:
        job = Job(bytes(self.variant.format.state_bytes), bytes(data_bytes), last=last)
        return self.run([job] * jobs).cycles

    def cycles_per_block(self) -> float:
        """In the steady state, with every slot full."""
        slots, size = self.variant.slots, 100 * self.variant.block_bytes
        extra = self._cycles(slots, 2 * size, False) - self._cycles(slots, size, False)
        return _rounded(extra / (100 * slots))

    def cycles_to_finish(self) -> int:
        """What the padding and the final rounds of a short message add to its one block."""
        size = self.variant.block_bytes
        whole_block = self._cycles(1, size, False)
        return self._cycles(1, size - self.variant.format.padding_bytes, True) - whole_block

    def cycles_per_short_message(self) -> float:
        """For one-block messages, back to back."""
        jobs = 200 * ceil(self.variant.slots / 4)
        size = self.variant.block_bytes - self.variant.format.padding_bytes
        return _rounded(
            (self._cycles(2 * jobs, size, True) - self._cycles(jobs, size, True)) / jobs
        )


class CoreSimulation:
    """A core without its wrapper, whose next block is always ready."""

    def __init__(self, variant: Variant) -> None:
        self._program = verilator.build(variant, None, "core_timer.cpp")
        self._slots = variant.slots

    def _cycles(self, messages: int, blocks_each: int) -> int:
        return int(verilator.run([self._program, messages, blocks_each]))

    def cycles_per_block(self) -> float:
        extra = self._cycles(self._slots, 200) - self._cycles(self._slots, 100)
        return _rounded(extra / (100 * self._slots))

    def cycles_per_short_message(self) -> float:
        return _rounded((self._cycles(400, 1) - self._cycles(200, 1)) / 200)
