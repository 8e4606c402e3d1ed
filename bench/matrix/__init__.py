"""Every feature through every interface, with the caller and the server counted together."""

import contextlib
import os
import random
import statistics
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import grpc

import hashlane
from bench.kernels import kernel_names
from bench.load import cpu_seconds
from bench.matrix import programs
from bench.matrix.callers import GrpcCaller, HttpCaller, PythonCaller, timed_calls
from bench.matrix.jobs import FOLDER, LARGE, MANY, SOURCE, TINY, Case, Feature, Files, Job, cases
from bench.matrix.programs import Outcome
from bench.measure import NOT_RECORDED, ROUNDS, number
from tools.figures import table
from tools.served import Served

COMMAND, REMOTE_COMMAND = "command", "command with a server"
Way = Callable[[Job], Outcome]
# The README's rows.
HEADLINES = {
    "`sum` of large files, four digests": (COMMAND, Feature.FOUR, LARGE),
    "`sum` of large files, SHA-256": (COMMAND, Feature.HASH, LARGE),
    "`sum` of tiny files, SHA-256": (COMMAND, Feature.HASH, TINY),
    "Large files that the server reads, SHA-256": ("Rust", Feature.SOURCE, LARGE),
    "Large uploads from Rust, four digests": ("Rust", Feature.FOUR, LARGE),
    "Large uploads from Python, four digests": ("Python", Feature.FOUR, LARGE),
    "Large uploads from Rust, SHA-256": ("Rust", Feature.HASH, LARGE),
    "Batches of tiny files from Rust, SHA-256": ("Rust", Feature.BATCH, TINY),
    "A call for each tiny file from Rust, SHA-256": ("Rust", Feature.HASH, TINY),
}


@dataclass
class Cost:
    """In CPU time over the peer's."""

    whole: float
    caller: float

    def __str__(self) -> str:
        return f"{number(self.whole, 2)} ({number(self.caller, 2)})"


class Rig:
    def __init__(self, server: Served, ways: dict[str, Way], hashlib: Way) -> None:
        self._server = server
        self._ways = ways
        self._hashlib = hashlib

    def interfaces(self, feature: Feature) -> list[str]:
        return [name for name in self._ways if (name, feature) != (COMMAND, Feature.SOURCE)]

    def costs(self, job: Job, interfaces: list[str]) -> dict[str, Cost]:
        library = programs.by_fastcdc if job.feature == Feature.CHUNK else self._hashlib
        # This also brings the files into the cache.
        expected = sorted(library(job).digests or ())
        rounds: dict[str, list[Cost]] = {name: [] for name in interfaces}
        for _ in range(min(ROUNDS, 3)):
            peers: dict[Way, float] = {}
            for name in interfaces:
                peer = programs.by_local_command if name in (COMMAND, REMOTE_COMMAND) else library
                if peer not in peers:
                    peers[peer] = peer(job).cpu_seconds
                before = cpu_seconds(self._server)
                ours = self._ways[name](job)
                whole = ours.cpu_seconds + cpu_seconds(self._server) - before
                if ours.digests is not None and sorted(ours.digests) != expected:
                    raise SystemExit(f"{name} gave other digests than its peer for {job.case}")
                rounds[name].append(Cost(whole / peers[peer], ours.cpu_seconds / peers[peer]))
        return {
            name: Cost(
                statistics.median(cost.whole for cost in costs),
                statistics.median(cost.caller for cost in costs),
            )
            for name, costs in rounds.items()
        }


@contextlib.contextmanager
def rig_with(kernel: str) -> Iterator[Rig]:
    with (
        Served("--kernel", kernel, f"--source={SOURCE}={FOLDER}") as server,
        hashlane.Client(server.address) as client,
        hashlane.Client.in_process(sources={SOURCE: FOLDER}) as in_process,
        grpc.insecure_channel(server.address) as channel,
        ThreadPoolExecutor(MANY) as threads,
    ):
        ways: dict[str, Way] = {
            COMMAND: lambda job: programs.by_command(job, "--kernel", kernel),
            REMOTE_COMMAND: lambda job: programs.by_command(job, "--server", server.address),
            "gRPC": partial(timed_calls, GrpcCaller(channel), threads),
            "HTTP": partial(timed_calls, HttpCaller(server.address), threads),
            "Rust": lambda job: programs.by_rust_client(job, server.address),
            "Python": partial(timed_calls, PythonCaller(client), threads),
            "Python in process": partial(timed_calls, PythonCaller(in_process), threads),
        }

        def by_hashlib(job: Job) -> Outcome:
            # Threads would only add to its CPU time.
            alone = Job(Case(job.feature, job.case.size, 1), job.calls)
            return timed_calls(Job.digests_by_hashlib, threads, alone)

        yield Rig(server, ways, by_hashlib)


def run() -> None:
    seed = int(os.environ.get("SEED") or random.randrange(10**6))
    files = Files(seed)
    jobs = {case: files.draw(case) for case in cases()}
    *lesser_kernels, best = kernel_names()
    with rig_with(best) as rig:
        costs = {case: rig.costs(job, rig.interfaces(case.feature)) for case, job in jobs.items()}

    heading = ["Job", "One at a time", f"{MANY} at once"]
    headlines = [
        [title, *(str(costs[Case(feature, size, count)][interface]) for count in (1, MANY))]
        for title, (interface, feature, size) in HEADLINES.items()
    ]
    for kernel in lesser_kernels:
        heading.append(f"{MANY} at once, {kernel.upper()}")
        with rig_with(kernel) as rig:
            for row, (interface, feature, size) in zip(headlines, HEADLINES.values(), strict=True):
                row.append(str(rig.costs(jobs[Case(feature, size, MANY)], [interface])[interface]))
    print(table([heading, *headlines]), end="")

    print(f"{NOT_RECORDED}\nSEED={seed}\n")
    cells = [(case, *each) for case, of_case in costs.items() for each in of_case.items()]
    rows = [
        [case.feature.value, interface, case.size.name, str(case.at_once), str(cost)]
        for case, interface, cost in sorted(cells, key=lambda cell: -cell[2].whole)
    ]
    print(table([["Feature", "Interface", "Files", "At once", "Cost"], *rows]), end="")
