"""A cocotb test bench for any wrapped core. cocotbext-axi drives the ports, and hashlib judges."""

import atexit
import hashlib
import os
import random
from collections.abc import Iterator
from dataclasses import dataclass
from math import isqrt
from pathlib import Path
from typing import Any, ClassVar

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotb_tools.check_results import get_results
from cocotbext.axi import AxiStreamBus, AxiStreamFrame, AxiStreamSink, AxiStreamSource

# The first 64 bits of the fractions of the square roots of the first eight primes.
ROOTS = [(isqrt(prime << 128) % 2**64).to_bytes(8) for prime in (2, 3, 5, 7, 11, 13, 17, 19)]


@atexit.register
def fail_the_run_if_a_test_failed() -> None:
    """FuseSoC sees only the simulator's exit code, which cocotb leaves at 0."""
    _, failures = get_results(Path(os.environ.get("COCOTB_RESULTS_FILE", "results.xml")))
    if failures:
        os._exit(1)


@dataclass
class Hash:
    name: str
    initial: bytes

    @property
    def block_bytes(self) -> int:
        return hashlib.new(self.name).block_size

    def header(self, state: bytes, bytes_before: int) -> bytes:
        if self.name.startswith("sha3"):
            return state + bytes([self.block_bytes, 0x06]).ljust(8, b"\0")
        return state + (8 * bytes_before).to_bytes(self.block_bytes // 8)


def hashes_of(dut: Any) -> list[Hash]:
    if dut._name == "keccak_axis":
        return [Hash(name, bytes(200)) for name in ("sha3_256", "sha3_512")]
    if hasattr(dut, "Family") and int(dut.Family.value) == 256:
        return [Hash("sha256", b"".join(root[:4] for root in ROOTS))]
    return [Hash("sha512", b"".join(ROOTS))]


class Jobs(AxiStreamBus):  # type: ignore[misc]
    _signals: ClassVar = {"tdata": "s_tdata_i", "tready": "s_tready_o"} | {
        name: f"s_{name}_i" for name in ("tvalid", "tkeep", "tlast", "tuser", "tid")
    }


class Results(AxiStreamBus):  # type: ignore[misc]
    _signals: ClassVar = {"tready": "m_tready_i"} | {
        name: f"m_{name}_o" for name in ("tdata", "tvalid", "tlast", "tid")
    }


def pauses(seed: int) -> Iterator[bool]:
    generator = random.Random(seed)
    while True:
        yield generator.random() < 0.3


class Host:
    def __init__(self, dut: Any) -> None:
        self._dut = dut
        self.slots = {"sha512_interleaved_axis": 4}.get(dut._name, 1)
        if hasattr(dut, "Cores"):
            self.slots = 4 * int(dut.Cores.value)
        self._source = AxiStreamSource(Jobs(dut), dut.clk_i, dut.rst_i)
        self._sink = AxiStreamSink(Results(dut), dut.clk_i, dut.rst_i)
        for seed, end in enumerate([self._source, self._sink]):
            end.set_pause_generator(pauses(seed))
            end.log.setLevel("ERROR")
        dut.rst_i.value = 1
        Clock(dut.clk_i, 10, "ns").start(start_high=False)

    async def reset(self) -> None:
        self._dut.rst_i.value = 1
        await ClockCycles(self._dut.clk_i, 1)
        self._source.clear()
        self._dut.rst_i.value = 0

    def submit(self, slot: int, header: bytes, data: bytes, last: bool = True) -> None:
        # The data starts on a beat of its own, and has one even if it is empty.
        gap = -len(header) % self._source.byte_lanes
        keep = [1] * len(header) + [0] * gap + ([1] * len(data) or [0])
        packet = header + bytes(gap) + (data or b"\0")
        self._source.send_nowait(AxiStreamFrame(packet, keep, tid=slot, tuser=int(last)))

    async def result(self) -> tuple[int, bytes]:
        frame = await self._sink.recv()
        return frame.tid, bytes(frame.tdata)

    async def check(self, kind: Hash, messages: list[bytes]) -> None:
        """Each slot gets its next message as soon as its result has come."""
        waiting = list(messages)
        running: dict[int, bytes] = {}
        while waiting or running:
            for slot in sorted(set(range(self.slots)) - set(running))[: len(waiting)]:
                running[slot] = waiting.pop()
                self.submit(slot, kind.header(kind.initial, 0), running[slot])
            slot, state = await self.result()
            assert state.startswith(hashlib.new(kind.name, running.pop(slot)).digest())


@cocotb.test(timeout_time=2, timeout_unit="ms")
async def messages_that_end_near_the_end_of_a_block(dut: Any) -> None:
    host = Host(dut)
    await host.reset()
    for kind in hashes_of(dut):
        block = kind.block_bytes
        sizes = [0, 3, block * 7 // 8 - 1, block * 7 // 8, block - 1, block, 2 * block + 9]
        await host.check(kind, [random.Random(size).randbytes(size) for size in sizes])


@cocotb.test(timeout_time=2, timeout_unit="ms")
async def a_message_in_two_jobs(dut: Any) -> None:
    host = Host(dut)
    await host.reset()
    kind = hashes_of(dut)[0]
    start = random.Random(1).randbytes(kind.block_bytes)
    host.submit(0, kind.header(kind.initial, 0), start, last=False)
    _, state = await host.result()
    host.submit(host.slots - 1, kind.header(state, len(start)), b"the rest")
    _, state = await host.result()
    assert state.startswith(hashlib.new(kind.name, start + b"the rest").digest())


@cocotb.test(timeout_time=2, timeout_unit="ms")
async def a_reset_drops_a_job(dut: Any) -> None:
    host = Host(dut)
    await host.reset()
    kind = hashes_of(dut)[0]
    host.submit(0, kind.header(kind.initial, 0), bytes(1000))
    await ClockCycles(dut.clk_i, 100)
    await host.reset()
    await host.check(kind, [b"abc"])
