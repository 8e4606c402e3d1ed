"""Cutting one large file beside pyfastcdc with hashlib, and what each chunker saves."""

import hashlib
import os
import statistics
import tempfile
from functools import partial
from pathlib import Path

import hashlane
from bench.dedup import write_long, write_tar
from bench.kernels import kernel_names
from bench.load import cpu_seconds
from bench.measure import (
    ROUNDS,
    compare,
    heading,
    output,
    own_cpu_seconds,
    print_pairs,
    report,
    timed,
)
from bench.version_pairs import pairs
from tools.figures import table
from tools.served import HASHLANE, Served

FILE_MIB = 1024
CHUNKERS = ("fastcdc", "mincdc", "casync", "fixed")
# In process, and at a source.
TARGETS = {"fastcdc": (0.95, 1.05), "mincdc": (0.65, 0.7)}
PEER = "pyfastcdc with hashlib"


def peer_chunks(file: Path) -> list[tuple[int, int, bytes]]:
    # Only this section needs it.
    from pyfastcdc import FastCDC

    chunks = FastCDC(64 << 10, normalized_chunking=2).cut_file(file)
    return [(each.offset, each.length, hashlib.sha256(each.data).digest()) for each in chunks]


def chunks_command(file: object, chunker: str, *flags: object) -> tuple[object, ...]:
    return HASHLANE, "dedup", "chunks", "-a", "sha256", f"--chunker={chunker}", file, *flags


def command_cpu(command: tuple[object, ...]) -> float:
    return timed(*command).cpu


def in_python(file: Path, chunker: str) -> list[hashlane.Chunk]:
    client = hashlane.Client.in_process(sources={"data": file.parent})
    return list(client.chunk_object("data", file.name, algorithm="sha256", chunker=chunker))


def at_source(server: Served, title: str, file: Path, chunker: str) -> None:
    command = chunks_command(file.name, chunker, "--server", server.address, "--source=data")
    servers, callers = [], []
    for _ in range(ROUNDS):
        before = cpu_seconds(server)
        caller = timed(*command).cpu
        own = cpu_seconds(server) - before
        peer = own_cpu_seconds(partial(peer_chunks, file))
        servers.append([own, peer])
        callers.append([caller, peer])
    print_pairs(f"{title}, at a source: the server", PEER, servers, at_most=TARGETS[chunker][1])
    print_pairs(f"{title}, at a source: the caller", PEER, callers, at_most=0.03)


def run() -> None:
    heading()
    with tempfile.TemporaryDirectory() as name:
        file = Path(name, "file")
        write_tar(Path(name, "tar"))
        write_long(Path(name, "tar"), file, FILE_MIB)
        os.sync()
        ours = [(each.offset, each.size_bytes, each.digest) for each in in_python(file, "fastcdc")]
        if ours != peer_chunks(file):
            raise SystemExit("the chunks are not those of pyfastcdc and hashlib")
        peer = partial(own_cpu_seconds, partial(peer_chunks, file))
        for chunker, (target, _) in TARGETS.items():
            from_python = partial(own_cpu_seconds, partial(in_python, file, chunker))
            compare(f"`{chunker}`, Python in process", from_python, PEER, peer, at_most=target)
            for kernel in kernel_names():
                title = f"`{chunker}`, {kernel}"
                command = partial(command_cpu, chunks_command(file, chunker, "--kernel", kernel))
                compare(f"{title}, `dedup chunks`", command, PEER, peer, at_most=target)
                with Served("--kernel", kernel, f"--source=data={name}") as server:
                    at_source(server, title, file, chunker)
        for chunker in CHUNKERS:
            runs = [timed(*chunks_command(file, chunker)) for _ in range(ROUNDS)]
            share = statistics.median(run.wall / run.cpu for run in runs)
            report(f"`{chunker}`, wall time over CPU time", share, at_most=0.6)


def listed_chunks(file: Path, chunker: str) -> list[tuple[int, str]]:
    rows = (line.split() for line in output(*chunks_command(file, chunker)).splitlines())
    return [(int(size), digest) for _, size, digest in rows]


def saving(old: Path, new: Path, chunker: str) -> str:
    chunks = listed_chunks(new, chunker)
    fresh = set(chunks) - set(listed_chunks(old, chunker))
    size_bytes = new.stat().st_size
    saved = 1 - sum(size for size, _ in fresh) / size_bytes
    return f"{saved:.1%} ({size_bytes / len(chunks) / 1024:.0f} KiB)"


def run_savings() -> None:
    lines = [["Versions", "New tar, MB", *(f"`{chunker}`" for chunker in CHUNKERS)]]
    for title, old, new in pairs():
        savings = [saving(old, new, chunker) for chunker in CHUNKERS]
        lines.append([title, f"{new.stat().st_size / 1e6:.0f}", *savings])
    print(table(lines), end="")
