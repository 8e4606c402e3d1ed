"""`hashlane dedup` beside casync, on a tar of the Rust toolchain."""

import filecmp
import json
import os
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.measure import ROUNDS, Timing, compare, heading, output, report, timed
from tools.served import HASHLANE

MIB = 1 << 20
TAR_MIB, LONG_MIB = 200, 2048


@dataclass
class Tool:
    """casync or hashlane, with a store and an index of its own."""

    name: str
    folder: Path

    def __post_init__(self) -> None:
        self.store = self.folder / f"{self.name}.store"
        self.index = self.folder / f"{self.name}.caibx"
        self.out = self.folder / "out"

    def add(self, source: Path, empty: bool, *flags: str) -> Timing:
        self.index.unlink(missing_ok=True)
        # A store is moved aside, since ext4 is slow to create files just after many were deleted.
        if empty and self.store.exists():
            self.store.rename(tempfile.mkdtemp(dir=self.folder))
        os.sync()
        if self.name == "casync":
            return timed("casync", "make", f"--store={self.store}", self.index, source)
        places = ("--store", self.store, "--index", self.index)
        return timed(HASHLANE, "dedup", "add", source, *places, *flags)

    def restore(self, source: Path, writer: "Tool") -> Timing:
        self.out.unlink(missing_ok=True)
        os.sync()
        command = ("casync", "extract") if self.name == "casync" else (HASHLANE, "dedup", "restore")
        timing = timed(*command, f"--store={writer.store}", writer.index, self.out)
        filecmp.clear_cache()
        if not filecmp.cmp(self.out, source, shallow=False):
            raise SystemExit(f"{self.name} did not rebuild what {writer.name} stored")
        return timing

    def store_mib(self) -> float:
        return sum(file.stat().st_size for file in self.store.glob("*/*.cacnk")) / MIB


def write_tar(path: Path) -> None:
    sysroot = output("rustc", "--print", "sysroot").strip()
    script = f'tar -C "$0" --sort=name -cf - . | head -c {TAR_MIB}M > "$1"'
    subprocess.run(["sh", "-c", script, sysroot, path], check=True)
    if path.stat().st_size != TAR_MIB * MIB:
        raise SystemExit(f"{sysroot} holds less than {TAR_MIB} MiB")


def write_long(tar: Path, path: Path, size_mib: int = LONG_MIB) -> None:
    """Each copy of the tar has its byte values rotated: it compresses alike, but is new."""
    with tar.open("rb") as source, path.open("wb") as target:
        for position in range(size_mib):
            copy, offset = divmod(position, TAR_MIB)
            source.seek(offset * MIB)
            target.write(source.read(MIB).translate(bytes((n + copy) % 256 for n in range(256))))


def cut_like_casync(tar: Path, empty: bool, tool: Tool) -> float:
    return tool.add(tar, empty, "--chunker=casync").cpu


def beside_casync(ours: Tool, casync: Tool, tar: Path) -> None:
    def row(title: str, figure: Callable[[Tool], float], at_most: float | None = None) -> None:
        compare(title, partial(figure, ours), "casync", partial(figure, casync), at_most=at_most)

    for store, empty in (("an empty", True), ("a full", False)):
        title = f"`add --chunker casync` into {store} store, CPU s"
        row(title, partial(cut_like_casync, tar, empty), 0.7)
    if ours.index.read_bytes() != casync.index.read_bytes():
        raise SystemExit("the index is not casync's")
    row("`add` into an empty store, CPU s", lambda tool: tool.add(tar, True).cpu, 1 / 1.6)
    row("`add` into a full store, CPU s", lambda tool: tool.add(tar, False).cpu, 1 / 1.7)
    title = "`add --trust-store` into a full store, CPU s"
    row(title, lambda tool: tool.add(tar, False, "--trust-store").cpu, 1 / 3)
    row("Store, MiB", Tool.store_mib, 1.05)
    row("`restore`, CPU s", lambda tool: tool.restore(tar, tool).cpu, 1)
    ours.restore(tar, casync)
    casync.restore(tar, ours)


def chunks_after_insertion(ours: Tool, tar: Path) -> float:
    shifted = ours.folder / "shifted"
    with tar.open("rb") as source, shifted.open("wb") as target:
        target.write(b"!")
        shutil.copyfileobj(source, target)
    flags = ("--store", ours.store, "--index", ours.index, "--force", "--json")
    return float(json.loads(output(HASHLANE, "dedup", "add", shifted, *flags))["new_chunks"])


def at_scale(ours: Tool, tar: Path) -> None:
    long = ours.folder / "long"
    write_long(tar, long)

    def both(source: Path) -> tuple[Timing, Timing]:
        return ours.add(source, True), ours.restore(source, ours)

    short_runs, long_run = [both(tar) for _ in range(ROUNDS)], both(long)
    for step, name in enumerate(("add", "restore")):
        short = statistics.median(run[step].cpu for run in short_runs) / TAR_MIB
        title = f"`{name}` of 2 GiB"
        growth = long_run[step].cpu / LONG_MIB / short
        report(f"{title}, CPU per byte relative to 200 MiB", growth, at_most=1.15)
        report(f"{title}, peak MiB", long_run[step].peak_mib, at_most=200)


def run() -> None:
    heading()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ours, casync, tar = Tool("hashlane", folder), Tool("casync", folder), folder / "tar"
        write_tar(tar)
        beside_casync(ours, casync, tar)
        added = chunks_after_insertion(ours, tar)
        report("New chunks after one byte is inserted at the front", added, at_most=3)
        at_scale(ours, tar)
