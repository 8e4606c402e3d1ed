"""The command line, and so the Rust client, when servers and proxies fail."""

import socketserver
import subprocess
import threading

import pytest

from tests.support.dedup import Dedup
from tests.support.proxies import nginx
from tests.support.tools import eventually, hashlane
from tests.support.wire import KIB, MIB, OpenStream, digest, split
from tools.served import ENVIRONMENT, HASHLANE


def feed_slowly(process, server, pieces):
    """Lets the server time out after each piece."""
    for piece in pieces:
        before = server.metric("hashlane_requests_total")
        process.stdin.write(piece)
        process.stdin.flush()
        eventually(lambda: server.metric("hashlane_requests_total") > before)  # noqa: B023
        eventually(lambda: not server.metric("hashlane_active_streams"))
    output, errors = process.communicate()
    assert process.returncode == 0, errors
    assert server.metric("hashlane_requests_total", code="DEADLINE_EXCEEDED") > 2
    return output


def test_a_slow_pipe_does_not_use_up_the_retries(start_server, data):
    server, message = start_server("--idle-timeout", "300ms"), data[: 8 * KIB]
    command = [HASHLANE, "sum", "--retries=1", "--server", server.address]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=ENVIRONMENT, **pipes) as process:
        printed = feed_slowly(process, server, split(message, KIB))
    assert printed.split()[0].decode() == digest(message).hex()


def test_a_slow_pipe_is_cut_like_a_fast_one(start_server, data, tmp_path):
    server, dedup = start_server("--idle-timeout", "300ms"), Dedup(tmp_path)
    message, sizes = data[: 50 * KIB], "--average-bytes=1KiB"
    with dedup.start_add("slow", sizes, "--retries=1", "--server", server.address) as process:
        feed_slowly(process, server, split(message, 10 * KIB))
    dedup.add(message, "fast", sizes)
    assert dedup.index("slow").read_bytes() == dedup.index("fast").read_bytes()


@pytest.mark.parametrize("chunker", ["fastcdc", "fixed"])
def test_chunks_resume_from_the_last_cut(start_server, data, tmp_path, chunker):
    first, dedup, message = start_server(), Dedup(tmp_path), data * 8
    with dedup.start_add("resumed", "--chunker", chunker, "--server", first.address) as process:
        process.stdin.write(message[: 30 * MIB])
        process.stdin.flush()
        first.process.kill()
        first.process.wait()
        second = start_server("--listen", first.address)
        _, errors = process.communicate(message[30 * MIB :])
    assert process.returncode == 0, errors
    dedup.add(message, "whole", "--chunker", chunker)
    assert dedup.index("resumed").read_bytes() == dedup.index("whole").read_bytes()
    assert 10 * MIB <= second.metric("hashlane_bytes_total") < 30 * MIB


def test_chunks_wait_out_an_overload(start_server, data, tmp_path):
    server, dedup = start_server("--max-streams", 1), Dedup(tmp_path)
    (tmp_path / "file").write_bytes(data)
    occupant = OpenStream(server.stub, data=b"a")
    eventually(lambda: server.metric("hashlane_active_streams"))
    command = [HASHLANE, "dedup", "scan", "--retries=1", "--server", server.address, dedup.folder]
    with subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE) as process:
        eventually(lambda: server.metric("hashlane_requests_total", code="RESOURCE_EXHAUSTED") > 3)
        occupant.finish()
        assert process.stdout.read() == hashlane("dedup", "scan", dedup.folder).stdout


@pytest.mark.parametrize("command", ["sum -r", "dedup scan"])
def test_a_proxys_goaway_needs_no_retry(server, data, tmp_path, command):
    tree = tmp_path / "tree"
    tree.mkdir()
    for index in range(200):
        (tree / str(index)).write_bytes(data[index : index + 300 * KIB])
    with nginx(tmp_path, [server], "keepalive_requests 40;") as address:
        remote = hashlane(*command.split(), tree, "--retries=0", "--server", address)
    assert remote.stdout == hashlane(*command.split(), tree).stdout


@pytest.mark.parametrize("command", ["sum", "dedup scan -"])
@pytest.mark.parametrize(("status", "attempts"), [(403, 1), (413, 1), (200, 1), (503, 2)])
def test_a_proxys_page_is_reported_by_its_status(server, tmp_path, command, status, attempts):
    settings = f"access_log access.log; default_type text/html; return {status} '<html>';"
    with nginx(tmp_path, [server], settings) as address:
        done = hashlane(*command.split(), "--retries=1", "--server", address, input=b"a", code=1)
        eventually(lambda: len((tmp_path / "access.log").read_text().splitlines()) == attempts)
    assert f"HTTP status {status}".encode() in done.stderr


def test_a_port_that_never_speaks_grpc_gets_half_the_retries():
    accepted = []

    class HangUp(socketserver.BaseRequestHandler):
        def handle(self):
            accepted.append(self.request.recv(1))

    with socketserver.TCPServer(("127.0.0.1", 0), HangUp) as listener:
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        address = f"127.0.0.1:{listener.server_address[1]}"
        said = hashlane("sum", "--server", address, input=b"abc", code=1).stderr
        listener.shutdown()
    # Up to eight are sent again for free, and at once.
    assert b"gRPC port" in said and len(accepted) <= 8 + 6
