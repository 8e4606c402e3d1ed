"""Comparisons beside rclone's, and what long jobs cost in time, memory and repeated reads."""

import contextlib
import json
import os
import random
import shutil
import signal
import statistics
import subprocess
import sysconfig
import tempfile
import time
from functools import partial
from pathlib import Path

from bench.measure import ROUNDS, UnmeasurableError, compare, heading, output, report, timed
from tools.seaweed import aws_settings, rclone, seaweed
from tools.served import ENVIRONMENT, HASHLANE

# Files of real sizes: every so many of those that the installed Python packages have.
PACKAGES = Path(sysconfig.get_path("purelib"))
UPLOADED_SHARE = 4
SHARDS, KILLS = 4, 3
COUNTS = (200_000, 2_000_000)
FILES_PER_FOLDER = 1000
JOBS = {
    "An audit": ["sum", "-q", "-c", "SUMS", "--audit=tree"],
    "`compare`": ["compare", "-q", "tree", "copy"],
}


def real_files(tree: Path) -> list[Path]:
    return sorted(path for path in tree.rglob("*") if path.is_file() and not path.is_symlink())


def copy_files(files: list[Path], folder: Path) -> int:
    for file in files:
        copy = folder / file.relative_to(PACKAGES)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    return sum(file.stat().st_size for file in files)


def quietly(*command: object) -> list[object]:
    return ["sh", "-c", 'exec "$@" 2> /dev/null', "sh", *command]


def cpu_milliseconds(*command: object) -> float:
    return 1e3 * timed(*command).cpu


def run_compare() -> None:
    if not (shutil.which("weed") and shutil.which("rclone")):
        raise UnmeasurableError("it needs SeaweedFS and rclone")
    heading()
    with (
        tempfile.TemporaryDirectory() as data,
        tempfile.TemporaryDirectory() as folder,
        seaweed(Path(data)) as store,
    ):
        files = real_files(PACKAGES)[::UPLOADED_SHARE]
        megabytes = copy_files(files, Path(folder)) / 1e6
        # Under rclone's 200 MiB each is uploaded whole, so rclone can check its MD5.
        output(*rclone(store.port), "copy", "--transfers=1", "--s3-no-head", folder, ":s3:bench")
        os.sync()
        settings = [f"{name}={value}" for name, value in aws_settings(store.port).items()]
        ours = quietly("env", *settings, HASHLANE, "compare", "-q", folder, "s3://bench")
        peer = quietly(*rclone(store.port), "check", "--fast-list", folder, ":s3:bench")
        for flags, target in (([], 0.7), (["--download"], 0.35)):
            name = " ".join(["compare", *flags])
            compare(
                f"`{name}` of {len(files):,} files, {megabytes:.0f} MB, CPU ms",
                partial(cpu_milliseconds, *ours, *flags),
                f"`{' '.join(['rclone check', *flags])}`",
                partial(cpu_milliseconds, *peer, *flags),
                at_most=target,
            )


def bytes_read(command: list[object], kill_after_bytes: float) -> int:
    """By the kernel's count, of a run that is killed once it has read this much."""
    with subprocess.Popen([*map(str, quietly(*command))], env=ENVIRONMENT) as process:

        def so_far() -> int:
            return int(Path(f"/proc/{process.pid}/io").read_text().split()[1])

        # The process must stay unreaped, or its count would be gone.
        while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT | os.WNOHANG):
            if so_far() > kill_after_bytes:
                os.kill(process.pid, signal.SIGKILL)
            time.sleep(0.001)
        return so_far()


def bytes_read_twice(tree: Path, total_bytes: int) -> float:
    """Each run also reads its list twice, and its journal. That is none of the data."""
    timed("sh", "-c", '"$0" sum -r --skip-links -asha256 "$1" > SUMS', HASHLANE, tree)
    audit: list[object] = [HASHLANE, "sum", "-q", "--skip-links", "-c", "SUMS", "--audit", tree]
    output(*audit, "--journal=whole")
    rng, excesses = random.Random(1), []
    for round_ in range(ROUNDS):
        journals = [f"{round_}-{index}" for index in range(SHARDS)]
        read = 0
        for index, journal in enumerate(journals):
            shard = [*audit, f"--shard={index}/{SHARDS}", "--journal", journal]
            kills = [rng.uniform(0, total_bytes / SHARDS / KILLS) for _ in range(KILLS)]
            for after_bytes in [*kills, float("inf")]:
                own = 2 * sum(p.stat().st_size for p in map(Path, ("SUMS", journal)) if p.exists())
                read += bytes_read(shard, own + after_bytes) - own
        if findings_in(journals) != findings_in(["whole"]):
            raise SystemExit("the shards do not give the unsharded report")
        excesses.append(read - total_bytes)
    return statistics.median(excesses)


def run_resume() -> None:
    """A kill loses what is in flight, so its share falls as the tree grows."""
    heading()
    for tree in (PACKAGES, Path("/usr")):
        files = real_files(tree)
        total_bytes = sum(file.stat().st_size for file in files)
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            twice = bytes_read_twice(tree, total_bytes)
        title = f"{SHARDS} shards of {total_bytes / 1e9:.1f} GB, each killed {KILLS} times"
        report(f"{title}, % read twice", 100 * twice / total_bytes, at_most=5)
        report("The same, MB for each kill", twice / 1e6 / SHARDS / KILLS)


def findings_in(journals: list[str]) -> object:
    return json.loads(output(HASHLANE, "report", "--all", "--json", *journals))["findings"]


def fill_folder(name: str) -> None:
    """All its files but the first are hard links, which need no room."""
    for side in ("tree", "copy"):
        folder = Path(side, name)
        folder.mkdir(parents=True)
        first = folder / "picture-0000.jpg"
        first.write_text(name)
        for number in range(1, FILES_PER_FOLDER):
            os.link(first, f"{folder}/picture-{number:04}.jpg")


def cpu_seconds_of(title: str, job: list[str]) -> float:
    runs = []
    for _ in range(ROUNDS):
        runs.append(timed(*quietly(HASHLANE, *job, "--journal=journal")))
        Path("journal").unlink()
    seconds = statistics.median(run.cpu for run in runs)
    report(f"{title}, CPU seconds", seconds)
    report(f"{title}, peak memory in MiB", max(run.peak_mib for run in runs), at_most=256)
    return seconds


def run_scale() -> None:
    """The files are tiny, so that only the cost of each name shows."""
    heading()
    fewest, most = COUNTS
    seconds: dict[tuple[str, int], float] = {}
    with tempfile.TemporaryDirectory() as root, contextlib.chdir(root):
        for count, made in ((fewest, 0), (most, fewest)):
            for folder in range(made // FILES_PER_FOLDER, count // FILES_PER_FOLDER):
                fill_folder(f"album-{folder}")
            timed("sh", "-c", '"$0" sum -r -asha256 tree > SUMS', HASHLANE)
            os.sync()
            for name, job in JOBS.items():
                seconds[name, count] = cpu_seconds_of(f"{name} of {count:,} files", job)
    for name in JOBS:
        growth = (seconds[name, most] / most) / (seconds[name, fewest] / fewest)
        report(f"{name}, time for each file at {most:,} over {fewest:,}", growth, at_most=1.25)
