"""A tenant's limits and shares, and its metrics."""

import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from tests.support.http import request
from tests.support.raw import RawConnection, framed
from tests.support.tenants import as_tenant, reload, write_tenants
from tests.support.tools import eventually, hashlane, program, run
from tests.support.wire import KIB, MIB, Code, OpenStream, digest, pb, refused, requests, split


@pytest.fixture
def start(start_server, tmp_path):
    """Tenant `a` has these keys, and `b` has no limits."""

    def start(*flags, **keys):
        file = write_tenants(tmp_path, a={"tokens": ["a"], **keys}, b={"tokens": ["b"]})
        server = start_server("--tenant-file", file, *flags)
        return server, as_tenant(server, "a"), as_tenant(server, "b")

    return start


def hold(server, stub, count):
    streams = [OpenStream(stub, data=b"abc") for _ in range(count)]
    eventually(lambda: server.metric("hashlane_tenant_active_streams") == count)
    return streams


def test_past_max_streams_a_call_is_told_when_to_come_back(start):
    server, a, b = start(max_streams=2)
    streams = hold(server, a, 2)
    with refused(Code.RESOURCE_EXHAUSTED, "tenant a has 2 calls open", "max_streams") as refusal:
        a.hash(b"abc")
    assert int(dict(refusal.value.trailing_metadata())["grpc-retry-pushback-ms"]) > 0
    reply = request(server, "/v1/chunk", b"abc", token="a")
    assert (reply.status, reply.headers["Retry-After"]) == (429, "1")
    assert a.describe().tenant.max_streams == 2 and b.hash(b"abc").digest == digest(b"abc")
    assert [stream.finish().digest for stream in streams] == [digest(b"abc")] * 2
    assert a.batch([b"a", b"bc"]).size_bytes == 3

    def figure(name, **labels):
        return server.metric(f"hashlane_tenant_{name}", tenant="a", **labels)

    assert figure("refusals_total") == figure("requests_total", code="RESOURCE_EXHAUSTED") == 2
    assert (figure("bytes_total"), figure("max_streams"), figure("active_streams")) == (9, 2, 0)
    checked = run(program("promtool"), "check", "metrics", input=server.scrape().encode())
    assert checked.stdout + checked.stderr == b""


def test_our_client_gets_through_a_small_max_streams(start, tmp_path, data):
    server, _, _ = start(max_streams=2)
    names = [f"{number:02}" for number in range(24)]
    for name in names:
        (tmp_path / name).write_bytes(data[int(name) :])
    command = ["sum", "--server", server.address, *names]
    printed = hashlane(*command, cwd=tmp_path, env={"HASHLANE_TOKEN": "a"}).stdout.decode()
    assert printed.split()[::2] == [digest(data[int(name) :]).hex() for name in names]


@pytest.mark.parametrize("keys", [{}, {"max_streams": 200}])
def test_a_tenant_without_a_lower_limit_leaves_streams_for_the_others(start, keys):
    server, a, b = start("--max-streams=9", **keys)
    streams = hold(server, a, 6)
    with refused(Code.RESOURCE_EXHAUSTED, "its share"):
        a.hash(b"abc")
    assert b.hash(b"abc").digest == digest(b"abc") == streams[0].finish().digest
    for stream in streams:
        stream.close()


def test_a_tenant_that_stalls_large_calls_leaves_memory_for_the_others(start, data):
    server, _, b = start("--max-buffered-bytes=160MiB")
    unfinished = framed(pb.HashRequest(data=data[: 2 * MIB]))[:-1]
    with RawConnection(server.address) as greedy:
        for _ in range(40):
            greedy.call("Hash", unfinished, headers=[("authorization", "Bearer a")])
        greedy.sync()
        assert "tenant a holds its share" in next(iter(greedy.endings.values()))[1]
        held = server.metric("hashlane_tenant_buffered_bytes", tenant="a")
        assert 0.5 < held / server.metric("hashlane_buffered_limit_bytes") < 0.8
        assert b.hash(data[: 4 * MIB]).digest == digest(data[: 4 * MIB])
    eventually(lambda: server.metric("hashlane_tenant_buffered_bytes") == 0)


SIZE, RATE = 512 * KIB, 1 * MIB
CALLS = {
    "unary": lambda server, stub, data: stub.hash(data).size_bytes,
    "stream": lambda server, stub, data: stub.stream(split(data, 9999)).size_bytes,
    "batch": lambda server, stub, data: stub.batch(split(data, 999)).size_bytes,
    "gzip": lambda server, stub, data: (
        stub.Hash(pb.HashRequest(data=bytes(SIZE)), compression=grpc.Compression.Gzip).size_bytes
    ),
    "chunk": lambda server, stub, data: (
        list(stub.Chunk(requests(pb.ChunkRequest, split(data, 50_000))))[-1].summary.size_bytes
    ),
    "http": lambda server, stub, data: request(server, "/v1/hash", data, "a").json["size_bytes"],
    "source": lambda server, stub, data: (
        list(stub.HashObjects(pb.HashObjectsRequest(source="data")))[-1].summary.size_bytes
    ),
}


@pytest.mark.parametrize("call", CALLS)
def test_past_its_byte_rate_a_tenant_is_slowed_and_not_failed(start, tmp_path, data, call):
    """A busy machine only makes it slower. The benchmarks show how near the rate it comes."""
    (folder := tmp_path / "data").mkdir()
    for number, piece in enumerate([data[: SIZE // 2], *split(data[SIZE // 2 : SIZE], 9999)]):
        (folder / str(number)).write_bytes(piece)
    server, a, _ = start(f"--source=data={folder}", max_bytes_per_second=RATE, sources=["data"])
    began = time.monotonic()
    with ThreadPoolExecutor(2) as threads:
        sizes = list(threads.map(lambda _: CALLS[call](server, a, data[:SIZE]), range(2)))
    assert sizes == [SIZE] * 2 and time.monotonic() - began > 0.9 * 2 * SIZE / RATE
    assert server.metric("hashlane_tenant_bytes_total", tenant="a") == 2 * SIZE


def test_cancelling_a_job_does_not_get_around_the_byte_rate(start, tmp_path, data):
    (folder := tmp_path / "data").mkdir()
    for number in range(40):
        (folder / str(number)).write_bytes(data[:400_000])
    server, a, _ = start(f"--source=data={folder}", max_bytes_per_second=50_000, sources=["data"])
    job = a.HashObjects(pb.HashObjectsRequest(source="data"))
    eventually(lambda: server.metric("hashlane_tenant_bytes_total", tenant="a"))
    job.cancel()
    eventually(lambda: not server.metric("hashlane_tenant_active_streams", tenant="a"))
    for _ in range(4):
        with refused(Code.DEADLINE_EXCEEDED):
            list(a.HashObjects(pb.HashObjectsRequest(source="data"), timeout=0.3))
    assert server.metric("hashlane_tenant_bytes_total", tenant="a") <= 400_000


def test_a_slowed_call_outlasts_the_idle_timeout_and_follows_a_new_rate(start, tmp_path, data):
    server, a, b = start("--idle-timeout=1s", max_bytes_per_second=1000)
    slowed = a.HashStream.future(requests(pb.HashStreamRequest, split(data, MIB)))
    eventually(lambda: server.metric("hashlane_tenant_throttled_seconds_total", tenant="a") > 2.5)
    assert b.hash(data[:MIB]).digest == digest(data[:MIB]) and not slowed.done()
    reload(server, lambda: write_tenants(tmp_path, a={"tokens": ["a"]}))
    assert slowed.result().digest == digest(data)
