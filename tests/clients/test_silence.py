"""A call whose replica falls silent goes elsewhere, and one that is only slow stays."""

import os
import signal

import pytest

import hashlane as client
from tests.support.proxies import haproxy
from tests.support.python_clients import KINDS, connected
from tests.support.sources import serving, write_files
from tests.support.tenants import write_tenants
from tests.support.tools import hashlane
from tests.support.wire import KIB, SERVICE, digest, pb

RATE = 100 * KIB


@pytest.fixture
def throttled(tmp_path, start_server):
    slow = {"tokens": ["slow"], "sources": ["data"], "max_bytes_per_second": RATE}
    return start_server("--tenant-file", write_tenants(tmp_path, slow=slow), *serving(tmp_path))


def freeze(server):
    server.process.send_signal(signal.SIGSTOP)
    os.waitpid(server.process.pid, os.WUNTRACED)


def test_heartbeats_come_only_if_they_are_asked_for(throttled):
    call = throttled.stub.channel.unary_stream(f"/{SERVICE.full_name}/Hash")
    request = pb.HashRequest(data=bytes(RATE)).SerializeToString()
    token = ("authorization", "Bearer slow")
    assert len(list(call(request, metadata=[token]))) == 1
    *beats, reply = call(request, metadata=[token, ("hashlane-heartbeat-ms", "100")])
    assert set(beats) == {b""} and pb.HashResponse.FromString(reply).digest == digest(bytes(RATE))


@pytest.mark.parametrize("kind", KINDS)
def test_python_leaves_a_throttled_call_alone(throttled, tmp_path, kind):
    data = bytes(2 * RATE)
    write_files(tmp_path, {b"object": data})
    with connected(kind, throttled.address, token="slow", keepalive=1, retries=0) as patient:
        assert patient.hash(data).digest == digest(data)
        assert patient.hash_batch([data]) == [digest(data)]
        assert sum(chunk.size_bytes for chunk in patient.chunks(data)) == len(data)
        assert [each.digest for each in patient.hash_objects("data", ["object"])] == [digest(data)]
    assert throttled.metric("hashlane_requests_total", code="CANCELLED") == 0


def test_the_command_leaves_a_throttled_call_alone(throttled):
    data = bytes(12 * RATE)
    flags = ["--retries=0", "--server", throttled.address]
    done = hashlane("sum", *flags, input=data, env={"HASHLANE_TOKEN": "slow"})
    assert done.stdout.split()[0].decode() == digest(data).hex()


@pytest.mark.parametrize("kind", KINDS)
def test_python_names_the_silence_behind_a_proxy(start_server, tmp_path, kind):
    server = start_server()
    with (
        haproxy(tmp_path, [server]) as address,
        connected(kind, address, keepalive=1, retries=0) as hasty,
    ):
        hasty.hash(b"abc")
        freeze(server)
        with pytest.raises(client.Unavailable, match="sent nothing for 1 s"):
            hasty.hash(b"abc")


def test_the_command_names_the_silence_behind_a_proxy(start_server, tmp_path):
    server = start_server()
    with haproxy(tmp_path, [server]) as address:
        freeze(server)
        done = hashlane("sum", "--retries=0", "--server", address, code=1, timeout=60)
    assert b"sent nothing for 10s" in done.stderr
