"""The Python client, in process and through a server, beside what its users would take instead."""

import contextlib
import os
import statistics
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import hashlane
from bench.kernels import kernel_names
from bench.load import cpu_seconds
from bench.matrix import Cost
from bench.measure import ROUNDS, number, own_cpu_seconds, verdict
from bench.python_client import registry
from bench.python_client.jobs import Job, Targets, jobs
from tools.figures import table
from tools.served import Served

Row = tuple[str, str, Cost, Cost, Targets]


def _ratios(job: Job, clients: list[hashlane.Client], server: Served) -> tuple[str, list[Cost]]:
    expected = job.plain(next(iter(job.peers.values()))())
    rounds: list[list[Cost]] = [[] for _ in clients]
    fastest = ""
    for client in clients:
        if job.plain(job.ours(client)) != expected:
            raise SystemExit(f"{job.title}: the digests are not the peer's")
    for _ in range(ROUNDS):
        peer_seconds, fastest = min(
            (own_cpu_seconds(peer), name) for name, peer in job.peers.items()
        )
        for costs, client in zip(rounds, clients, strict=True):
            before = cpu_seconds(server)
            caller = own_cpu_seconds(partial(job.ours, client))
            whole = caller + cpu_seconds(server) - before
            costs.append(Cost(whole / peer_seconds, caller / peer_seconds))
    return fastest, [_median(costs) for costs in rounds]


def _median(costs: list[Cost]) -> Cost:
    return Cost(
        statistics.median(cost.whole for cost in costs),
        statistics.median(cost.caller for cost in costs),
    )


def _rows(kernel: str) -> list[Row]:
    """It needs a process of its own, since that has one engine."""
    os.environ["HASHLANE_KERNEL"] = kernel
    rows: list[Row] = []
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(Served("--kernel", kernel))
        clients = [
            hashlane.Client.in_process(),
            stack.enter_context(hashlane.Client(server.address)),
        ]
        for job in jobs(folder):
            peer, (in_process, remote) = _ratios(job, clients, server)
            rows.append((job.title, peer, in_process, remote, job.targets))
        for title, rounds, targets in registry.measure(folder, server):
            in_process, remote = map(_median, rounds)
            rows.append((title, "hashlib", in_process, remote, targets))
    return rows


def run() -> None:
    *lesser_kernels, best = kernel_names()
    measured = {}
    for kernel in (best, *lesser_kernels):
        with ProcessPoolExecutor(1) as process:
            measured[kernel] = process.submit(_rows, kernel).result()
    heading = ["Job", "Peer", "In process", "Through a server"]
    for kernel in lesser_kernels:
        heading += [f"In process, {kernel.upper()}", f"Through a server, {kernel.upper()}"]
    lines = [[*heading, "Target"]]
    for same_job in zip(*measured.values(), strict=True):
        title, peer, in_process, remote, targets = same_job[0]
        costs = [text for row in same_job for text in (number(row[2].whole, 2), str(row[3]))]
        judged = zip((in_process.whole, remote.whole, remote.caller), targets, strict=True)
        verdicts = (verdict(value, None, target) for value, target in judged if target)
        lines.append([title, peer, *costs, "; ".join(verdicts)])
    print(table(lines), end="")
