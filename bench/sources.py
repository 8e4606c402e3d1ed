"""A server that reads folders and buckets itself, beside the commands that people use for that."""

import os
import shutil
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench.digests import FOUR
from bench.kernels import kernel_names
from bench.load import MIB
from bench.measure import (
    ROUNDS,
    Timing,
    UnmeasurableError,
    compare,
    heading,
    output,
    print_pairs,
    report,
    timed,
)
from tools.seaweed import aws_settings, rclone, seaweed
from tools.served import HASHLANE, Served

FILES, SIZE = 64, 16 * MIB
# Beside `openssl dgst`, and with the four digests beside `rhash`.
TARGETS = {"avx2": (1.5, 2.0), "avx512": (2.4, 3.0)}
# How many objects, of what size, and the algorithm.
BUCKETS = ((2048, 64 << 10, "md5"), (16, 16 * MIB, "sha256"))
COUNTS = (100_000, 1_000_000)
FILES_PER_FOLDER, SMALL_BYTES = 1000, 1000
IN_MEMORY = "/dev/shm"


@dataclass
class Job:
    server_cpu: float
    caller: Timing


def hash_source(server: Served, *arguments: object) -> Job:
    before = server.cpu_seconds()
    caller = timed(HASHLANE, "sum", "--server", server.address, "--source=data", "-r", *arguments)
    return Job(server.cpu_seconds() - before, caller)


def fill(folder: Path, count: int, size: int) -> list[Path]:
    folder.mkdir(exist_ok=True)
    files = [folder / str(index) for index in range(count)]
    for file in files:
        file.write_bytes(os.urandom(size))
    return files


def run() -> None:
    if not (shutil.which("weed") and shutil.which("rclone")):
        raise UnmeasurableError("it needs SeaweedFS and rclone")
    heading()
    with tempfile.TemporaryDirectory() as folder:
        files = fill(Path(folder), FILES, SIZE)
        os.sync()
        for kernel in kernel_names():
            with Served("--workers", 2, "--kernel", kernel, f"--source=data={folder}") as server:
                measure_folder(server, kernel, files)
    with tempfile.TemporaryDirectory() as folder, seaweed(Path(folder)) as store:
        for count, size, algorithm in BUCKETS:
            measure_bucket(store.port, count, size, algorithm)


def measure_folder(server: Served, kernel: str, files: list[Path]) -> None:
    of_one, of_four = TARGETS.get(kernel, (None, None))
    megabytes = FILES * SIZE / 1e6
    # A first, short job keeps what is done only once out of the rounds.
    hash_source(server, "-a", ",".join(("sha512-256", *FOUR)), files[0].name)
    rounds = [
        (hash_source(server), timed("openssl", "dgst", "-sha512-256", *files))
        for _ in range(ROUNDS)
    ]
    print_pairs(
        f"{kernel}, {FILES} cached files of {SIZE // MIB} MiB, MB per server CPU second",
        "`openssl dgst`",
        [[megabytes / job.server_cpu, megabytes / peer.cpu] for job, peer in rounds],
        of_one,
    )
    share = statistics.median(job.caller.cpu / peer.cpu for job, peer in rounds)
    report(f"{kernel}, the caller's CPU, in % of that command's", 100 * share, at_most=3)
    compare(
        f"{kernel}, four digests of those files, MB per server CPU second",
        lambda: megabytes / hash_source(server, "-a", ",".join(FOUR)).server_cpu,
        "`rhash`",
        lambda: megabytes / timed("rhash", *(f"--{name}" for name in FOUR), *files).cpu,
        of_four,
    )


def measure_bucket(port: int, count: int, size: int, algorithm: str) -> None:
    def ours() -> float:
        job = hash_source(server, "-a", algorithm)
        return megabytes / (job.server_cpu + job.caller.cpu)

    def peer() -> float:
        return megabytes / timed(*rclone(port), "hashsum", algorithm, "--download", remote).cpu

    megabytes = count * size / 1e6
    remote, source = f":s3:bench/{size}", f"--source=data=s3://bench/{size}"
    with tempfile.TemporaryDirectory() as folder:
        fill(Path(folder), count, size)
        output(*rclone(port), "copy", "--transfers=1", "--s3-no-head", folder, remote)
    os.sync()
    each = f"{size // MIB} MiB" if size >= MIB else f"{size >> 10} KiB"
    with Served("--workers", 2, source, env=aws_settings(port)) as server:
        title = f"SeaweedFS, `{algorithm}` of {count:,} objects of {each}"
        unit = "MB per CPU second of server and caller"
        compare(f"{title}, {unit}", ours, "`rclone hashsum`", peer, at_least=1)


def run_scale() -> None:
    """The larger tree is the smaller one with more folders. Each file is a file of its own."""
    disk, (fewest, most) = os.statvfs(IN_MEMORY), COUNTS
    # A file system that makes inodes on demand reports none.
    if disk.f_bavail < 2 * most or (disk.f_files and disk.f_favail < 2 * most):
        raise UnmeasurableError(f"{IN_MEMORY} has no room for {most:,} files")
    heading()
    seconds, folders = {}, 0
    with tempfile.TemporaryDirectory(dir=IN_MEMORY) as root:
        for count in COUNTS:
            while folders * FILES_PER_FOLDER < count:
                fill(Path(root, str(folders)), FILES_PER_FOLDER, SMALL_BYTES)
                folders += 1
            os.sync()
            seconds[count] = measure_tree(root, count)
    growth = (seconds[most] / most) / (seconds[fewest] / fewest)
    report(f"Time for each file, at {most:,} over that at {fewest:,}", growth, at_most=1.25)


def measure_tree(root: str, count: int) -> float:
    with Served("--workers", 2, f"--source=data={root}") as server:
        wall = statistics.median(hash_source(server).caller.wall for _ in range(ROUNDS))
        assert server.metric("hashlane_source_objects_total", outcome="ok") == ROUNDS * count
        title = f"{count:,} files of {SMALL_BYTES:,} bytes"
        report(f"{title} in folders of {FILES_PER_FOLDER:,}, wall seconds", wall)
        report(f"{title}, the server's peak memory in MiB", server.peak_memory_mib(), at_most=150)
    return wall
