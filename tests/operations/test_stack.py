"""The compose stack, in real containers. Every call goes through HAProxy."""

import json
import math
import os
import ssl
import time

import pytest

from tests.support.examples import examples
from tests.support.load import under_load
from tests.support.monitoring import dashboard_queries
from tests.support.stack import REPLICAS, Stack, docker, get, inspect, settles
from tests.support.tools import program, run
from tests.support.wire import KIB, MIB, Code, OpenStream, Stub, digest, open_channel, refused
from tools.served import ROOT

# Building the images does not count against the timeout.
pytestmark = [pytest.mark.full, pytest.mark.timeout(600, func_only=True)]
SILENCE_RUNS = int(os.environ.get("SILENCE_RUNS", "1"))


@pytest.fixture(scope="module")
def stack():
    stack = Stack()
    try:
        stack.up()
        yield stack
    finally:
        stack.down()


@pytest.fixture
def stub(stack):
    """Stock grpcio, which retries nothing."""
    stack.wait_for_rotation(REPLICAS)
    with open_channel(stack.address) as channel:
        yield Stub(channel)


def busiest(stack):
    replica = max(stack.replicas, key=stack.open_streams)
    settles(lambda: stack.open_streams(replica))
    return replica


def open_streams(stack):
    return [stack.open_streams(replica) for replica in stack.replicas]


def test_prometheus_counts_the_bytes_sent(stack):
    # No test before this one hashes anything.
    for backend, stream_bytes in [("cpu", 9 * MIB + 1), ("fpga", 64 * KIB), ("hls", 64 * KIB)]:
        sent = stack.bench(backend, stream_bytes, seconds=2)
        query = f'sum(hashlane_bytes_total{{backend="{backend}"}})'
        settles(lambda: sum(stack.query(query)) >= sent)  # noqa: B023 - called at once
        time.sleep(6)  # One more scrape, which would show any excess.
        assert stack.query(query) == [sent] != [0]
        print(f"{backend}: {sent} bytes")


def test_replicas_are_confined_and_healthy(stack):
    for replica in stack.replicas:
        assert inspect(replica)["HostConfig"]["ReadonlyRootfs"]
        assert docker("exec", replica, "id", "-u") != "0"
        assert inspect(replica)["State"]["Health"]["Status"] == "healthy"


def test_the_images_user_can_read_the_systems_trust_store(stack):
    replica = stack.replicas[0]
    assert docker("exec", replica, "id", "-u") != "0"
    bundle = docker("exec", replica, "cat", "/etc/ssl/certs/ca-certificates.crt")
    trusted = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusted.load_verify_locations(cadata=bundle)
    # Debian has over a hundred public roots, and a stray private one would not do.
    assert len(trusted.get_ca_certs()) > 50


def test_the_image_refuses_to_start_open_by_default(stack):
    image = inspect(stack.replicas[0])["Image"]
    command = ["docker", "run", "--rm", "--name=hashlane-test-open", "--network=none", image]
    done = run(*command, code=None, timeout=60)
    assert done.returncode and b"--allow-unauthenticated" in done.stderr


def test_every_dashboard_query_finds_figures(stack, stub):
    def has_figures(query):
        assert stub.hash(bytes(MIB)).digest == digest(bytes(MIB))
        with refused(Code.INVALID_ARGUMENT, "whirlpool"):
            stub.hash(algorithm="whirlpool")
        return any(map(math.isfinite, stack.query(query)))

    for query in dashboard_queries():
        # This stack has no source or tenant. test_deployment.py checks those queries.
        if "hashlane_source_" not in query and "hashlane_tenant_" not in query:
            settles(lambda: has_figures(query))  # noqa: B023 - called at once
    groups = json.loads(get(f"http://{stack.prometheus}/api/v1/rules"))["data"]["groups"]
    assert {rule["health"] for group in groups for rule in group["rules"]} == {"ok"}
    assert not stack.query('ALERTS{alertstate="firing"}')


def test_curl_shares_the_port(stack, data):
    url = f"http://{stack.address}/v1/hash"
    done = run(program("curl"), "-fsS", "--noproxy", "*", "-T", "-", url, input=data)
    assert json.loads(done.stdout)["hex"] == digest(data).hex()


def test_calls_on_one_connection_spread_and_can_be_cancelled(stack, stub):
    streams = [OpenStream(stub, timeout=120, data=b"abc") for _ in range(2 * REPLICAS)]
    settles(lambda: open_streams(stack) == [2] * REPLICAS, seconds=20)
    for stream in streams:
        stream.call.cancel()
        stream.close()
    # Well before the server's idle timeout would end them.
    settles(lambda: not any(open_streams(stack)), seconds=20)


def test_a_stopping_replica_finishes_its_streams(stack, stub):
    streams = [OpenStream(stub, timeout=120, data=b"abc") for _ in range(REPLICAS)]
    settles(lambda: all(open_streams(stack)))
    replica = stack.replicas[0]
    docker("kill", "--signal=TERM", replica)
    try:
        stack.wait_for_rotation(REPLICAS - 1)
        assert {stub.hash(b"abc").digest for _ in range(10)} == {digest(b"abc")}
        assert {stream.finish().digest for stream in streams} == {digest(b"abc")}
        assert docker("wait", replica) == "0"
    finally:
        docker("restart", replica)


@pytest.mark.usefixtures("stub")
def test_uploads_outlive_a_killed_replica(stack):
    with under_load(stack.address):
        replica = busiest(stack)
        docker("kill", replica)
    docker("start", replica)


@pytest.mark.usefixtures("stub")
@pytest.mark.parametrize("run_number", range(SILENCE_RUNS))
@pytest.mark.parametrize("fault", ["cut off", "frozen"])
def test_uploads_go_on_soon_after_a_replica_falls_silent(stack, fault, run_number):
    with under_load(stack.address) as load:
        replica = busiest(stack)
        begin, end = ["pause"], ["unpause"]
        if fault == "cut off":
            begin = ["network", "disconnect", stack.network]
            end = ["network", "connect", "--alias=hashlane", stack.network]
        docker(*begin, replica)
        try:
            start = time.monotonic()
            load.wait_for_progress(seconds=30)
            print(f"{fault}, run {run_number}: {time.monotonic() - start:.1f} s")
        finally:
            docker(*end, replica)


@pytest.mark.usefixtures("stub")
def test_uploads_outlive_a_rolling_restart(stack):
    with under_load(stack.address):
        for replica in stack.replicas:
            docker("stop", replica)
            assert inspect(replica)["State"]["ExitCode"] == 0
            stack.wait_for_rotation(REPLICAS - 1)
            docker("start", replica)
            stack.wait_for_rotation(REPLICAS)


@pytest.mark.usefixtures("fixed_ports")
def test_the_manuals_commands(stack):
    """It comes last, since it starts the stack afresh."""
    stack.down()
    printed = stack.run_as_printed(examples("docs/deployment.md")["Deployment"])
    assert digest((ROOT / "README.md").read_bytes()).hex() in printed
    assert len(stack.compose("ps", "-q", "hashlane").split()) == 5
    stack.down()
