"""Twenty minutes of every call, from three tenants, with cancellations, mistakes and restarts."""

import functools
import os
import random
import signal
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import hashlane
from tests.conftest import BACKENDS
from tests.support.http import request
from tests.support.proxies import haproxy
from tests.support.sources import SOURCE, objects_request, serving, write_files
from tests.support.tenants import as_tenant, reload, write_tenants
from tests.support.wire import (
    KIB,
    Code,
    OpenStream,
    asking,
    digest,
    digests_in,
    digests_of,
    open_channel,
    packed,
    pb,
    refused,
    requests,
    split,
)

SECONDS = int(os.environ.get("SOAK_SECONDS", "1200"))
CLIENTS, RESTARTS = 6, 40
FOUR = ["sha512", "md5", "sha1", "sha256"]
FILES = {f"{size:07}": random.Random(size).randbytes(size) for size in (0, 1, 999, 70_000, 200_000)}
# Each tenant's token is its name.
TENANTS = {
    "free": {"tokens": ["free"], "sources": [SOURCE]},
    "few": {"tokens": ["few"], "sources": [SOURCE], "max_streams": 50},
    "slow": {"tokens": ["slow"], "sources": [SOURCE], "max_bytes_per_second": 20_000_000},
}


def unary(stub, message, backend):
    assert stub.hash(message, backend=backend).digest == digest(message)


def resumed(stub, message, backend):
    start = requests(pb.HashStreamRequest, split(message, 9999), "suspend", backend=backend)
    token = stub.HashStream(start).checkpoint
    assert stub.stream([b"end"], checkpoint=token).digest == digest(message + b"end")


def several(stub, message, backend):
    expected = [f"md5:{digest(message, 'md5').hex()}"]
    reply = stub.stream(split(message, 50_000), **asking(FOUR), expected_digests=expected)
    assert digests_in(reply) == digests_of(message, FOUR)


def objects(stub, message, backend):
    pages = stub.HashObjects(objects_request(backend=backend))
    found = {result.path: result.digest for page in pages for result in page.objects}
    assert found == {name: digest(content) for name, content in FILES.items()}


def describe(stub, message, backend):
    reply = stub.describe()
    assert reply.tenant.name in TENANTS
    assert backend in (each.name for each in reply.backends if each.available)


def batch(stub, message, backend):
    items = split(message, 1000)
    assert stub.batch(items, backend=backend).digests == list(map(digest, items))


def prehash(stub, message, backend):
    reply = stub.Prehash(pb.PrehashRequest(data=message, scheme="ecdsa", backend=backend))
    assert reply.signer_input == digest(message, "sha512")


def prehash_stream(stub, message, backend):
    stream = requests(pb.PrehashStreamRequest, [message], scheme="ecdsa", backend=backend)
    assert stub.PrehashStream(stream).signer_input == digest(message, "sha512")


def check_chunks(found, message):
    assert sum(chunk.size_bytes for chunk in found) == len(message)
    assert all(c.digest == digest(message[c.offset : c.offset + c.size_bytes]) for c in found)


def chunks(stub, message, backend):
    pages = stub.Chunk(requests(pb.ChunkRequest, [message], backend=backend, average_bytes=4096))
    check_chunks([chunk for page in pages for chunk in page.chunks], message)


def packed_batch(stub, message, backend):
    items = split(message, 1000)
    assert stub.HashBatch(packed(items, backend=backend)).packed_digests == b"".join(
        map(digest, items)
    )


def chunks_of_an_object(stub, message, backend):
    name, content = max(FILES.items())
    request = pb.ChunkRequest(source=SOURCE, path=name, backend=backend, finish=True)
    check_chunks([chunk for page in stub.Chunk(iter([request])) for chunk in page.chunks], content)


def some_objects(stub, message, backend):
    left_out, *kept = FILES
    request = objects_request(backend=backend, exclude=[left_out], skip_links=True)
    assert [result.path for page in stub.HashObjects(request) for result in page.objects] == kept


def cancelled(stub, message, backend):
    stream = OpenStream(stub, data=message, backend=backend)
    time.sleep(0.002)
    stream.call.cancel()
    stream.close()
    stub.HashObjects(objects_request(backend=backend)).cancel()


def mistaken(stub, message, backend):
    with refused(Code.INVALID_ARGUMENT):
        stub.hash(message, algorithm=message[:8].hex() + "?", backend=backend)
    unknown = stub.channel.unary_unary(f"/x{message[:8].hex()}/Call")
    with refused(Code.UNIMPLEMENTED):
        unknown(b"", metadata=[("authorization", "Bearer free")])
    with refused(Code.UNAUTHENTICATED):
        unknown(b"")
    with refused(Code.DATA_LOSS):
        stub.hash(message, expected_digests=[f"md5:{'0' * 32}"])
    with refused(Code.NOT_FOUND):
        list(stub.HashObjects(objects_request(source=f"x{message[:8].hex()}")))


CALLS = [unary, resumed, several, objects, describe, batch, prehash, prehash_stream, chunks]
CALLS += [packed_batch, chunks_of_an_object, some_objects, cancelled, mistaken]


def call_directly(server, data, seed, end):
    """A stock client, which retries nothing."""
    rng, tenant = random.Random(seed), list(TENANTS)[seed % len(TENANTS)]
    while time.monotonic() < end:
        with open_channel(server.address) as channel:
            stub = as_tenant(server, tenant, channel)
            for _ in range(50):
                start, size = rng.randrange(999), rng.randrange(rng.choice([KIB, 300 * KIB]))
                message = data[start : start + size]
                rng.choice(CALLS)(stub, message, rng.choice(BACKENDS))
                time.sleep(0.05)
        assert request(server, "/v1/hash", message, tenant).json["hex"] == digest(message).hex()


def upload_through_restarts(address, message, end):
    """The byte rate keeps an upload open at nearly every moment."""
    expected, count = digests_of(message, FOUR), 0
    with hashlane.Client(address, token="slow") as client:
        while time.monotonic() < end:
            assert digests_in(client.hash(message, **asking(FOUR))) == expected
            check_chunks(list(client.chunks(message)), message)
            count += 2
    return count


def restart_again_and_again(server, start, end):
    count = 0
    while time.monotonic() + SECONDS / RESTARTS < end:
        time.sleep(SECONDS / RESTARTS)
        server.process.send_signal([signal.SIGTERM, signal.SIGKILL][count % 2])
        server.process.wait()
        server, count = start("--listen", server.address), count + 1
    return count


@pytest.mark.full
@pytest.mark.timeout(SECONDS + 600)
def test_soak(start_server, data, tmp_path):
    """One replica runs throughout, and is watched. The other is stopped or killed in turn."""
    flags = [*serving(write_files(tmp_path / "source", FILES)), "--request-log"]
    flags += ["--tenant-file", write_tenants(tmp_path, **TENANTS)]

    def start(*more):
        return start_server(*flags, *more)

    steady, restarted, samples = start(), start(), []
    with haproxy(tmp_path, [steady, restarted]) as address, ThreadPoolExecutor(CLIENTS + 2) as pool:
        end = time.monotonic() + SECONDS
        clients = [pool.submit(call_directly, steady, data, seed, end) for seed in range(CLIENTS)]
        uploads = pool.submit(upload_through_restarts, address, data * 4, end)
        restarts = pool.submit(restart_again_and_again, restarted, start, end)
        while time.monotonic() < end:
            names = ("process_resident_memory_bytes", "process_open_fds")
            samples.append([*map(steady.metric, names), steady.scrape().count("\n")])
            if len(samples) % 20 == 0:
                changed = TENANTS | {"passing": {"tokens": [f"token{len(samples)}"]}}
                reload(steady, functools.partial(write_tenants, tmp_path, **changed))
            time.sleep(2)
    for client in clients:
        client.result()

    fifth = len(samples) // 5
    early, late = (
        [statistics.median(column) for column in zip(*part, strict=True)]
        for part in (samples[fifth : 2 * fifth], samples[-fifth:])
    )
    print(f"memory, descriptors and lines of metrics: {early} early, {late} late")
    print(f"{steady.metric('hashlane_requests_total'):.0f} calls on the steady replica")
    print(f"{uploads.result()} long uploads through {restarts.result()} restarts")
    assert uploads.result() and restarts.result() >= RESTARTS // 2
    assert late[0] < 1.2 * early[0] and late[1] <= early[1] + 2 and late[2] <= early[2] + 5
