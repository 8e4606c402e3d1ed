"""Stalled, slow and non-reading clients neither exhaust the server nor hold up others."""

import contextlib
import json
import re
import resource
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.raw import RawConnection, framed
from tests.support.tools import eventually, hashlane
from tests.support.wire import KIB, MIB, Code, digest, pb, refused

EXHAUSTED, TIMED_OUT = Code.RESOURCE_EXHAUSTED.value[0], Code.DEADLINE_EXCEEDED.value[0]
LARGE = framed(pb.HashStreamRequest(data=bytes(MIB)))
HOGS = {
    "idle after a large message": ("HashStream", LARGE),
    "waiting for a simulator": (
        "HashStream",
        framed(pb.HashStreamRequest(data=bytes(MIB), backend="hls")),
    ),
    "stalled in mid-message": ("HashStream", LARGE[:-1]),
    "not reading a batch": ("HashBatch", framed(pb.HashBatchRequest(items=[b""] * 20_000)), True),
    "not reading chunks": (
        "Chunk",
        framed(pb.ChunkRequest(data=bytes(256 * KIB), chunker="fixed", average_bytes=16)),
    ),
}


@pytest.fixture
def connect():
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    with contextlib.ExitStack() as stack:
        yield lambda server, **options: stack.enter_context(
            RawConnection(server.address, **options)
        )


def test_10_000_idle_streams(start_server, connect, record_property):
    server = start_server()
    message = framed(pb.HashStreamRequest(data=bytes(4 * KIB)))
    for connection in [connect(server) for _ in range(200)]:
        for _ in range(50):
            connection.call("HashStream", message)
    eventually(lambda: server.metric("hashlane_bytes_total") == 10_000 * 4 * KIB)
    assert server.metric("hashlane_active_streams") == 10_000
    assert server.stub.hash(b"abc").digest == digest(b"abc")
    record_property("peak_mib", server.peak_memory_mib())
    assert server.peak_memory_mib() < 512


@pytest.mark.parametrize("hog", HOGS)
@pytest.mark.parametrize(
    ("attempts", "budget_mib"), [(500, 128), pytest.param(10_000, 1024, marks=pytest.mark.full)]
)
def test_hogs_stay_within_the_budget(
    start_server, connect, data, hog, attempts, budget_mib, record_property
):
    patient = ["--idle-timeout", "10m", "--first-message-timeout", "10m"]
    server = start_server("--max-buffered-bytes", f"{budget_mib}MiB", *patient)
    connections = [connect(server, reads=False) for _ in range(attempts // 50)]
    for connection in connections:
        for _ in range(50):
            connection.call(*HOGS[hog])
        connection.sync()
    for connection in connections:
        connection.sync()
    endings = [ending for connection in connections for ending in connection.endings.values()]
    assert all(code == EXHAUSTED and " max_b" in message for code, message in endings)
    # An idle stream holds next to nothing, so there may be no need to refuse one.
    assert server.metric("hashlane_requests_total", code="RESOURCE_EXHAUSTED") or "idle" in hog
    assert server.stub.hash(b"abc").digest == digest(b"abc")
    record_property("peak_mib", server.peak_memory_mib())
    record_property("refused", server.metric("hashlane_requests_total", code="RESOURCE_EXHAUSTED"))
    assert server.peak_memory_mib() < budget_mib

    for connection in connections:
        connection.socket.close()
    eventually(lambda: server.metric("hashlane_buffered_bytes") == 0)
    assert server.stub.hash(data[: 4 * MIB]).digest == digest(data[: 4 * MIB])


@pytest.mark.parametrize(
    ("calls", "budget_mib"), [("chunk|batch|stream", 128), ("batch", 128), ("batch", 256)]
)
def test_overload_stays_within_a_small_budget(start_server, calls, budget_mib):
    server = start_server(
        f"--max-buffered-bytes={budget_mib}MiB", "--max-connections=16", "--max-streams=300"
    )
    common = "--backends=cpu --repeats=1 --no-baseline --duration=4s --timeout=3s --json=-"
    loads = [
        "--calls=chunk --sizes=8MiB --concurrency=64",
        "--calls=batch --sizes=64 --batch-items=50000 --concurrency=16",
        "--calls=stream --sizes=4MiB --concurrency=200",
    ]
    loads = [flags for flags in loads if re.search(calls, flags)]

    def load(flags):
        words = ["bench", "--server", server.address, *common.split(), *flags.split()]
        return json.loads(hashlane(*words, code=None, timeout=120).stdout)["results"][0]

    with ThreadPoolExecutor(len(loads)) as threads:
        results = list(threads.map(load, loads))
    assert any(row["errors"] for row in results) and not any(row["wrong"] for row in results)
    assert server.peak_memory_mib() < budget_mib


def test_64_chunk_calls_fit_the_default_budget(start_server):
    flags = "--calls=chunk --sizes=16MiB --concurrency=64 --repeats=1 --duration=1s --no-baseline"
    server = start_server()
    hashlane("bench", "--server", server.address, "--backends=cpu", *flags.split())
    assert server.metric("hashlane_requests_total", method="Chunk", code="OK") >= 64
    assert server.metric("hashlane_requests_total", code="RESOURCE_EXHAUSTED") == 0


def test_a_call_that_sends_nothing(start_server, connect):
    connection = connect(start_server("--first-message-timeout", "300ms"))
    connection.call("HashStream")
    ((code, message),) = eventually(lambda: connection.sync() or connection.endings).values()
    assert code == TIMED_OUT and "first_message_timeout" in message


def test_a_request_that_only_trickles(start_server, connect):
    connection = connect(start_server("--idle-timeout", "2s"))
    connection.call("HashStream", LARGE[:100])
    while not connection.endings:
        connection.h2.send_data(1, b"\0")
        time.sleep(0.05)
        connection.sync()
    assert connection.endings[1][0] == TIMED_OUT and "to arrive" in connection.endings[1][1]


def test_connections_that_are_silent_idle_or_deaf_are_closed(start_server, connect):
    server = start_server("--first-message-timeout", "500ms", "--idle-timeout", "300ms")
    idle, deaf = connect(server), connect(server, reads=False)
    for connection in (idle, deaf):
        connection.call("Hash", framed(pb.HashRequest()), end=True)
    with socket.create_connection(tuple(server.address.split(":")), timeout=60) as silent:
        assert silent.recv(1) == b""
    idle.wait_until_closed()
    deaf.wait_until_closed()
    eventually(lambda: server.metric("hashlane_active_connections") == 0)
    assert server.metric("hashlane_buffered_bytes") == 0


def test_a_deadline_stops_the_work_inside_a_simulator(start_server, data):
    server = start_server("--max-message-bytes", "64MiB")
    with refused(Code.DEADLINE_EXCEEDED):
        server.stub.Hash(pb.HashRequest(data=bytes(60 * MIB), backend="fpga"), timeout=1)
    eventually(lambda: server.metric("hashlane_buffered_bytes") == 0)
    assert server.metric("hashlane_bytes_total") < 60 * MIB


def test_describe_reports_the_limits_that_were_set(start_server):
    flags = ["--max-buffered-bytes", "128MiB", "--first-message-timeout", "3s"]
    limits = start_server(*flags).stub.describe().limits
    assert (limits.max_buffered_bytes, limits.first_message_timeout_seconds) == (128 * MIB, 3)
    assert b"at least" in hashlane("serve", "--max-buffered-bytes", "1MiB", code=2).stderr
