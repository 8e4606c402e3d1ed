"""Load from `hashlane bench`, and the servers that take it."""

import contextlib
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from bench.measure import output
from tools.served import BUILD, ENVIRONMENT, HASHLANE, Served

KIB, MIB = 1 << 10, 1 << 20


class Plain:
    """The server of src/plain.rs, or another of that program's."""

    def __init__(self, name: str = "plain-server") -> None:
        command = [str(BUILD / "hashlane-bench"), name]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert self.process.stdout
        self.address = self.process.stdout.readline().strip()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.communicate()


Server = Served | Plain
S = TypeVar("S", bound=Server)


@dataclass
class Run:
    row: dict[str, Any]
    server_cpu_seconds: float

    def per_cpu_second(self, field: str) -> float:
        return float(self.row[field] / self.server_cpu_seconds)

    def per_second(self, field: str) -> float:
        return float(self.row[f"{field}_per_second"]["median"])


def command(server: Server, **flags: object) -> list[str]:
    """One run of one case. It has no warm-up, so that all of the server's work is counted."""
    settings = {"backends": "cpu", "duration": 1, "repeats": 1, "warmup": 0} | flags
    words = [f"--{name}={value}" for name, value in settings.items()]
    return [str(HASHLANE), "bench", "--server", server.address, "--no-baseline", "--json=-", *words]


def cpu_seconds(server: Server) -> float:
    # This is Linux's number for a process's CPU clock, so that any server is timed from outside.
    return time.clock_gettime(~server.process.pid << 3 | 2)


def drive(server: Server, **flags: object) -> Run:
    """Of the flags, `token` goes in the environment."""
    with_token = ["env", f"HASHLANE_TOKEN={flags.pop('token', '')}"]
    start = cpu_seconds(server)
    (row,) = json.loads(output(*with_token, *command(server, **flags)))["results"]
    if row["errors"]:
        raise SystemExit(f"{row['errors']} calls failed: {row['first_error']}")
    return Run(row, cpu_seconds(server) - start)


@contextlib.contextmanager
def background(server: Served, **flags: object) -> Iterator[None]:
    """Keeps up a load from another process, and so on another connection."""
    token = str(flags.pop("token", ""))
    words, pipe = command(server, **flags, duration=60), subprocess.PIPE
    env = ENVIRONMENT | {"HASHLANE_TOKEN": token}
    # Each tenant's token is its name.
    name, labels = ("tenant_active_streams", {"tenant": token}) if token else ("active_streams", {})
    with subprocess.Popen(words, env=env, stdout=pipe, stderr=pipe) as generator:
        try:
            while server.metric(f"hashlane_{name}", **labels) < 2 and generator.poll() is None:
                time.sleep(0.05)
            yield
        finally:
            generator.terminate()
        (row,) = json.loads(generator.communicate()[0])["results"]
    if row["errors"] or row["wrong"]:
        raise SystemExit(f"the background load failed: {row}")


def at_once(load: Callable[[S], float], *servers: S) -> list[float]:
    """The servers share one core and the generators another, so that drift hits all alike."""
    cores = os.sched_getaffinity(0)
    for server in servers:
        output("taskset", "--all-tasks", "-cp", max(cores), server.process.pid)

    def pinned(server: S) -> float:
        os.sched_setaffinity(0, {min(cores)})
        return load(server)

    with ThreadPoolExecutor(len(servers)) as threads:
        return list(threads.map(pinned, servers))
