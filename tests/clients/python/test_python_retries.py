"""The Python clients, when servers fail."""

import asyncio
import hashlib
import os
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import hashlane
from hashlane._waiting import Blocking
from tests.support.python_clients import Scripted
from tests.support.tools import eventually
from tests.support.wire import MIB, Code, digest
from tools.served import Served

PUSHBACK = "grpc-retry-pushback-ms"


def freeze(server):
    server.process.send_signal(signal.SIGSTOP)
    os.waitpid(server.process.pid, os.WUNTRACED)  # Its threads stop a moment after the signal.


@pytest.fixture
def dead_address():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.mark.parametrize("mebibytes", [40, pytest.param(2048, marks=pytest.mark.full)])
def test_an_upload_survives_a_killed_server(connect, start_server, data, mebibytes):
    servers, expected = [start_server()], hashlib.new("sha512_256")
    same_port = {"HASHLANE_LISTEN": servers[0].address}
    replace = threading.Timer(0.3, lambda: servers.append(start_server(env=same_port)))
    # Just after a segment has left.
    midway = mebibytes // 2 // 8 * 8 + 8

    def source():
        for index in range(mebibytes):
            if index == midway:
                servers[0].process.kill()
                replace.start()
            piece = data[index : index + MIB]
            expected.update(piece)
            yield piece

    result = connect(servers[0].address).hash(source())
    replace.join()
    assert (result.digest, result.size_bytes) == (expected.digest(), mebibytes * MIB)
    assert servers[1].metric("hashlane_bytes_total") <= (mebibytes - midway + 8) * MIB


def test_a_frozen_server_is_noticed(connect, start_server):
    server = start_server()
    client = connect(server.address, keepalive=1, retries=0)
    client.describe()
    freeze(server)
    with pytest.raises(hashlane.Unavailable):
        client.hash(bytes(4 * MIB), timeout=60)


def test_a_timeout_ends_the_wait(connect, start_server):
    server = start_server()
    client = connect(server.address, timeout=0.2)
    client.describe(timeout=60)
    freeze(server)
    for call in (client.hash, lambda source: list(client.chunks(source))):
        with pytest.raises(hashlane.DeadlineExceeded, match="timeout="):
            call(b"abc")


def test_a_timeout_covers_the_retries(connect, dead_address):
    with pytest.raises(hashlane.DeadlineExceeded):
        connect(dead_address, retries=10**6).hash(b"", timeout=0.3)


def test_no_server_is_explained(connect, dead_address):
    with pytest.raises(hashlane.Unavailable, match=f"`hashlane serve` runs at {dead_address}"):
        connect(dead_address, retries=1).hash(b"")


def test_a_failed_digest_can_be_repeated_but_a_failed_update_cannot(connect, start_server):
    first = start_server()
    client = connect(first.address, retries=0)
    whole, broken = client.new(), client.new()
    first.process.kill()
    first.process.wait()
    whole.update(bytes(9 * MIB))
    with pytest.raises(hashlane.Unavailable):
        whole.digest()
    with pytest.raises(hashlane.Unavailable):
        broken.update(bytes(17 * MIB))
    with Served(env={"HASHLANE_LISTEN": first.address}):
        client._service.connection.retries = 8
        assert whole.digest() == digest(bytes(9 * MIB))
        with pytest.raises(RuntimeError, match="part of the data is missing"):
            broken.digest()


@pytest.mark.parametrize(
    "failure",
    [
        (Code.UNAVAILABLE, "draining"),
        (Code.DEADLINE_EXCEEDED, "idle"),
        (Code.UNKNOWN, "Stream removed"),
        (Code.RESOURCE_EXHAUSTED, "busy", (PUSHBACK, "1")),
    ],
)
def test_what_is_retried_and_how_often(connect, failure):
    with Scripted(*[failure] * 3) as server:
        client = connect(server.address, retries=1)
        with pytest.raises(hashlane.Error, match=failure[1]) as caught:
            client.hash(b"abc")
        assert (caught.value.code, len(server.calls)) == (failure[0], 2)
        assert client.hash(b"abc").digest == digest(b"abc")


@pytest.mark.parametrize(
    ("failure", "kind"),
    [
        ((Code.RESOURCE_EXHAUSTED, "too large"), hashlane.LimitExceeded),
        ((Code.RESOURCE_EXHAUSTED, "never", (PUSHBACK, "-1")), hashlane.LimitExceeded),
        ((Code.UNAUTHENTICATED, "no token"), hashlane.Unauthenticated),
        ((Code.INTERNAL, "a bug"), hashlane.Error),
    ],
)
def test_what_is_not_retried(connect, failure, kind):
    with Scripted(failure) as server, pytest.raises(kind, match=failure[1]):
        connect(server.address).hash(b"")


def test_pushback_sets_the_pause(connect):
    with Scripted((Code.RESOURCE_EXHAUSTED, "busy", (PUSHBACK, "400"))) as server:
        start = time.monotonic()
        connect(server.address).hash(b"")
        assert time.monotonic() - start >= 0.4


def test_an_overload_is_waited_out_while_other_calls_succeed():
    with Scripted() as scripted, hashlane.Client(scripted.address, retries=1) as client:
        busy = (Code.RESOURCE_EXHAUSTED, "busy", (PUSHBACK, "1"))
        scripted.failures.append(busy)

        class OtherCallInEachPause(Blocking):
            async def sleep(self, seconds, closed):
                client.hash(b"other")
                if len(scripted.calls) < 6:
                    scripted.failures.append(busy)

        client._service.connection.waiter = OtherCallInEachPause()
        assert client.hash(b"abc").digest == digest(b"abc")
        assert len(scripted.calls) == 7


LATER = (Code.UNAVAILABLE, "later", (PUSHBACK, "300000"))


def test_a_closed_client_does_not_retry():
    with Scripted(LATER) as server, ThreadPoolExecutor() as pool:
        with hashlane.Client(server.address) as client:
            call = pool.submit(client.hash, b"")
            eventually(lambda: client._service.connection.closed._callbacks)
        assert (call.exception(60).code, len(server.calls)) == (Code.CANCELLED, 1)


def test_a_closed_asyncio_client_does_not_retry():
    async def main():
        async with hashlane.AsyncClient(server.address) as client:
            call = asyncio.create_task(client.hash(b""))
            await asyncio.to_thread(
                eventually, lambda: client._service.connection.closed._callbacks
            )
        await asyncio.wait_for(call, 60)

    with Scripted(LATER) as server, pytest.raises(hashlane.Error, match="closed") as caught:
        asyncio.run(main())
    assert (caught.value.code, len(server.calls)) == (Code.CANCELLED, 1)
