"""How every benchmark measures: in turns with its peer, as the median of several rounds."""

import os
import platform
import re
import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tools.served import ENVIRONMENT

ROUNDS = int(os.environ.get("ROUNDS", "5"))
# What a section prints after this stays out of the docs.
NOT_RECORDED = "<!-- not recorded -->"
Figure = Callable[[], float]


class UnmeasurableError(Exception):
    """This machine cannot run a section."""


@dataclass
class Timing:
    cpu: float
    wall: float
    peak_mib: float


def output(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, env=ENVIRONMENT, capture_output=True, text=True, check=True).stdout


def timed(*command: object) -> Timing:
    """The seconds that a command and its children take."""
    start = time.perf_counter()
    words = [str(word) for word in command]
    process = subprocess.Popen(words, env=ENVIRONMENT, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words)
    wall = time.perf_counter() - start
    return Timing(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024)


def own_cpu_seconds(work: Callable[[], object]) -> float:
    """What the work takes of this process, on all its threads."""
    start = time.process_time()
    work()
    return time.process_time() - start


@dataclass
class Speed:
    """A command that prints bytes per second last. Calling it gives MB per second."""

    command: list[object]

    def __call__(self) -> float:
        return float(output(*self.command).strip().rsplit(":", 1)[-1]) / 1e6


def openssl(
    message_bytes: int, algorithm: str = "sha512-256", seconds: int = 1, wall: bool = False
) -> Speed:
    flags = ["-mr", "-seconds", seconds, "-bytes", message_bytes, *["-elapsed"] * wall]
    return Speed(["openssl", "speed", *flags, "-evp", algorithm])


def on_one_core(*speeds: Speed) -> list[float]:
    """Runs them at once, so that the kernel alternates them every few milliseconds and whatever
    slows the core slows all alike. Each must count its own CPU time."""
    core = max(os.sched_getaffinity(0))
    pinned = [Speed(["taskset", "-c", core, *speed.command]) for speed in speeds]
    with ThreadPoolExecutor(len(speeds)) as threads:
        return list(threads.map(Speed.__call__, pinned))


def machine() -> str:
    info = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    name = info.get("model name", platform.machine())
    family = f"family {info.get('cpu family', '?')}, model {info.get('model', '?')}"
    return (
        f"{name} ({family}), {os.cpu_count()} cores; {output('openssl', 'version').split(' (')[0]}"
    )


def heading() -> None:
    print("| Measure | hashlane | Peer | Ratio | Range | Target |\n|---|---|---|---|---|---|")


def compare(
    title: str,
    ours: Figure,
    peer_name: str,
    peer: Figure,
    at_least: float | None = None,
    at_most: float | None = None,
    rounds: int = ROUNDS,
) -> None:
    """Prints one row. Each ratio is of two neighbouring runs, so that drift cancels out."""
    if isinstance(ours, Speed) and isinstance(peer, Speed):
        pairs = [on_one_core(ours, peer) for _ in range(rounds)]
    else:
        pairs = [[ours(), peer()] for _ in range(rounds)]
    print_pairs(title, peer_name, pairs, at_least, at_most)


def print_pairs(
    title: str,
    peer_name: str,
    pairs: list[list[float]],
    at_least: float | None = None,
    at_most: float | None = None,
) -> None:
    ratios = [mine / theirs for mine, theirs in pairs]
    mine, theirs = (statistics.median(side) for side in zip(*pairs, strict=True))
    ratio = statistics.median(ratios)
    print(
        f"| {title} | {number(mine)} | {number(theirs)} {peer_name} | {ratio:.2f} "
        f"| {min(ratios):.2f} to {max(ratios):.2f} | {verdict(ratio, at_least, at_most)} |"
    )


def report(
    title: str, value: float, at_least: float | None = None, at_most: float | None = None
) -> None:
    """Prints a row that has no peer."""
    print(f"| {title} | {number(value)} | | | | {verdict(value, at_least, at_most)} |")


def number(value: float, digits: int = 3) -> str:
    return f"{value:,.0f}" if value >= 10 ** (digits - 1) else f"{value:.{digits}g}"


def verdict(value: float, at_least: float | None, at_most: float | None) -> str:
    if at_least is not None and at_most is not None:
        return f"{at_least:g} to {at_most:g}" + (
            "" if at_least <= value <= at_most else " **missed**"
        )
    if at_least is not None:
        return f"≥ {at_least:g}" + ("" if value >= at_least else " **missed**")
    if at_most is not None:
        return f"≤ {at_most:.3g}" + ("" if value <= at_most else " **missed**")
    return ""
