"""`hashlane dedup scan` beside jdupes, and beside `hashlane sum`."""

import json
import os
import tempfile
from functools import partial
from pathlib import Path

from bench.kernels import kernel_names
from bench.load import cpu_seconds
from bench.measure import compare, heading, output, report, timed
from bench.sources import IN_MEMORY, fill
from tools.served import HASHLANE, Served

TREE = "/usr"
SMALL_FILES, SMALL_BYTES = 20_000, 4096
FILES_PER_FOLDER, FOLDER_COUNTS = 1000, (100, 400)


def cpu_of(*command: object, server: Served | None = None) -> float:
    if not server:
        return timed(*command).cpu
    before = cpu_seconds(server)
    return timed(*command, "--server", server.address).cpu + cpu_seconds(server) - before


def check_groups() -> None:
    """Of a file's several names, the two tools may list different ones."""
    found = json.loads(output(HASHLANE, "dedup", "scan", "--files-only", "--json", TREE))
    ours = [group["paths"] for group in found["identical_files"]]
    theirs = [group.splitlines() for group in output("jdupes", "-rq", TREE).split("\n\n") if group]

    def by_inode(groups: list[list[str]]) -> set[frozenset[int]]:
        return {frozenset(Path(path).stat().st_ino for path in group) for group in groups}

    if by_inode(ours) != by_inode(theirs):
        raise SystemExit("the groups are not those of jdupes")


def bytes_per_file(folder: Path) -> list[float]:
    """What each further file adds to the peak, with chunks and without."""
    peaks = []
    for count in FOLDER_COUNTS:
        for number in range(len(list(folder.iterdir())), count):
            fill(folder / f"folder-{number}", FILES_PER_FOLDER, 16)
        scan = (HASHLANE, "dedup", "scan", folder)
        peaks.append([timed(*scan, *flags).peak_mib for flags in ([], ["--files-only"])])
    added_files = FILES_PER_FOLDER * (FOLDER_COUNTS[1] - FOLDER_COUNTS[0])
    return [(more - fewer) * 2**20 / added_files for fewer, more in zip(*peaks, strict=True)]


def run() -> None:
    heading()
    # First, since a command's peak memory starts from this process's.
    with tempfile.TemporaryDirectory(dir=IN_MEMORY) as name:
        for title, size in zip(
            ("scan", "scan --files-only"), bytes_per_file(Path(name)), strict=True
        ):
            report(f"`{title}`, bytes of memory for each file", size, at_most=300)
    check_groups()
    for kernel in kernel_names():
        ours = partial(cpu_of, HASHLANE, "dedup", "scan", "--files-only", TREE, "--kernel", kernel)
        peer = partial(cpu_of, "jdupes", "-rq", TREE)
        compare(f"`scan --files-only {TREE}`, {kernel}, CPU s", ours, "jdupes", peer, at_most=0.8)
    with tempfile.TemporaryDirectory() as name, Served() as running:
        fill(Path(name), SMALL_FILES, SMALL_BYTES)
        os.sync()
        for place, server, target in (("in process", None, 1.3), ("with a server", running, 1.5)):
            compare(
                f"`scan` of {SMALL_FILES:,} files of 4 KiB, {place}, CPU s",
                partial(cpu_of, HASHLANE, "dedup", "scan", name, server=server),
                "`hashlane sum -r`",
                partial(cpu_of, HASHLANE, "sum", "-r", name, server=server),
                at_most=target,
            )
