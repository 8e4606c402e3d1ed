"""How fairly tenants share a server, how well a byte rate is kept, and what it all costs."""

import base64
import contextlib
import http.client
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from bench.load import KIB, MIB, at_once, background, drive
from bench.measure import NOT_RECORDED, ROUNDS, heading, print_pairs, report
from bench.service import streams, unary
from tools.served import Served

RATE = 50_000_000
PROBES = 61
TENANTS = f"""
[tenants.modest]
tokens = ["modest"]
[tenants.slowed]
tokens = ["slowed"]
max_bytes_per_second = {RATE}
[tenants.busy]
tokens = ["busy"]
"""


@contextlib.contextmanager
def shared_server(*flags: str, sources: Sequence[str] = ()) -> Iterator[Served]:
    with tempfile.NamedTemporaryFile("w") as file:
        print(f"{TENANTS}sources = {json.dumps(sources)}", file=file, flush=True)
        with Served("--workers", 2, "--tenant-file", file.name, *flags) as server:
            yield server


def uploading(server: Served, tenant: str, count: int) -> contextlib.AbstractContextManager[None]:
    return background(server, token=tenant, calls="stream", sizes=16 * MIB, concurrency=count)


def speeds(server: Served, *tenants: str) -> list[float]:
    """In MB a second, over the same two seconds."""

    def totals() -> list[float]:
        return [server.metric("hashlane_tenant_bytes_total", tenant=name) for name in tenants]

    time.sleep(0.5)
    before, start = totals(), time.monotonic()
    time.sleep(2)
    after, seconds = totals(), time.monotonic() - start
    return [(last - first) / seconds / 1e6 for first, last in zip(before, after, strict=True)]


def median_ms(server: Served) -> float:
    """Of the modest tenant's hashes of 1 MiB, one at a time and with pauses."""
    data = os.urandom(MIB)
    seconds = []
    with contextlib.closing(http.client.HTTPConnection(server.address)) as connection:
        for _ in range(PROBES):
            time.sleep(0.01)
            start = time.perf_counter()
            connection.request("POST", "/v1/hash", data, {"Authorization": "Bearer modest"})
            reply = connection.getresponse()
            reply.read()
            seconds.append(time.perf_counter() - start)
            if reply.status != http.HTTPStatus.OK:
                raise SystemExit(f"the modest tenant got status {reply.status}")
    return 1e3 * statistics.median(seconds)


@contextlib.contextmanager
def posting(server: Served, path: str, body: object, count: int) -> Iterator[None]:
    """The busy tenant keeps so many calls of JSON open."""
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(body, file)
        file.flush()
        flags = ["-s", "--noproxy", "*", "--max-time", "60", "-H", "Authorization: Bearer busy"]
        urls = [f"http://{server.address}/v1/{path}"] * 5000
        command = ["curl", *flags, "--data-binary", f"@{file.name}", *urls]
        callers = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(count)]
        try:
            yield
        finally:
            for caller in callers:
                caller.kill()
                caller.wait()


def neighbours(server: Served) -> dict[str, Callable[[], contextlib.AbstractContextManager[None]]]:
    grpc = partial(background, server, token="busy")
    items = [base64.b64encode(os.urandom(32)).decode() for _ in range(50_000)]
    return {
        "64 uploads": partial(uploading, server, "busy", 64),
        "10 batches of 50,000 items": partial(
            grpc, calls="batch", sizes=32, concurrency=10, **{"batch-items": 50_000}
        ),
        "10 such batches in JSON": partial(posting, server, "batch", {"items": items}, 10),
        "24 listings of 150,000 names": partial(
            posting, server, "objects", {"source": "data", "prefix": "none"}, 24
        ),
        "24 jobs on small files": partial(
            posting, server, "objects", {"source": "data", "prefix": "small/"}, 24
        ),
        "32 chunk uploads": partial(grpc, calls="chunk", sizes=16 * MIB, concurrency=32),
    }


def isolation() -> None:
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        Path(folder, "small").mkdir()
        for index in range(150_000):
            Path(folder, f"{index:08}").touch()
        for index in range(20_000):
            Path(folder, "small", str(index)).write_bytes(os.urandom(1000))
        with shared_server(f"--source=data={folder}", sources=["data"]) as server:
            for title, load in neighbours(server).items():
                pairs = []
                for _ in range(ROUNDS):
                    idle = median_ms(server)
                    with load():
                        time.sleep(0.5)
                        pairs.append([median_ms(server), idle])
                    while server.metric("hashlane_active_streams"):
                        time.sleep(0.05)
                title = f"A hash of 1 MiB beside another tenant's {title}, median ms"
                print_pairs(title, "on an idle server", pairs, at_most=4)


def modest_p99(server: Served) -> float:
    with uploading(server, "busy", 64):
        small = drive(server, token="modest", calls="unary", sizes=KIB, rates=500, duration=3)
    return float(small.row["latency_seconds"]["p99"] * 1e3)


def slowed(server: Served) -> list[float]:
    with uploading(server, "slowed", 8):
        return [*speeds(server, "slowed"), RATE / 1e6]


def run() -> None:
    heading()
    isolation()
    with shared_server() as server:
        p99 = statistics.median(modest_p99(server) for _ in range(ROUNDS))
        report("1 KiB calls at 500 a second beside 64 uploads, p99 ms", p99, at_most=10)
        pairs = [slowed(server) for _ in range(ROUNDS)]
        print_pairs("8 streams under a byte rate, MB per second", "the rate", pairs, 0.9, 1.1)
    print(f"{NOT_RECORDED}\n")
    heading()
    with shared_server("--request-log") as logged, Served("--workers", 2) as bare:
        for title, load, target in [
            ("16 streams, MB", partial(streams, token="busy"), 0.97),
            ("unary 1 KiB, calls", partial(unary, per_cpu=True, token="busy"), 0.85),
        ]:
            pairs = [at_once(load, logged, bare) for _ in range(3 * ROUNDS)]
            title = f"With tenants and the request log: {title} per server CPU second"
            print_pairs(title, "without", pairs, target)
