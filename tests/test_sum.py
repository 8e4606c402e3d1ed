"""hashlane sum, in process and through a server."""

import socket

import pytest

from served import HASHLANE
from support import cavp
from support.tools import hashlane, program, run
from support.wire import KIB, MIB, digest


@pytest.fixture(params=["in process", "server"])
def where(request, server):
    return ["--server", server.address] if request.param == "server" else []


@pytest.fixture
def files(tmp_path, data):
    sizes = [5 * MIB, 0, 1, 127, 128, 256 * KIB - 1, 256 * KIB, 256 * KIB + 1, *range(9000, 9040)]
    for size in sizes:
        (tmp_path / str(size)).write_bytes(data[:size])
    return [tmp_path / str(size) for size in sizes]


@pytest.mark.parametrize("algorithm", cavp.FIPS)
def test_many_files_match_openssl_in_order(where, files, algorithm):
    openssl = run(program("openssl"), "dgst", "-r", f"-{algorithm.replace('/', '-')}", *files)
    ours = hashlane("sum", "-a", algorithm, *where, *files)
    assert ours.stdout == openssl.stdout.replace(b" *", b"  ")


def test_standard_input_is_read_once(where, data):
    assert hashlane("sum", *where, input=data).stdout.decode() == f"{digest(data).hex()}  -\n"
    lines = hashlane("sum", *where, "-", "-", input=data).stdout.decode().splitlines()
    assert lines == [f"{digest(content).hex()}  -" for content in (data, b"")]


@pytest.mark.parametrize("names", [("-", "/dev/stdin"), ("/dev/stdin", "/dev/stdin", "-")])
def test_a_pipe_with_several_names_goes_to_the_first(where, data, names):
    digests = hashlane("sum", *where, *names, input=data).stdout.decode().split()[::2]
    assert digests == [digest(data).hex()] + [digest(b"").hex()] * (len(names) - 1)


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_a_slow_pipe_does_not_look_idle(start_server, data, name):
    address = start_server("--idle-timeout", "1s").address
    drip = "head -c 300000; for i in $(seq 20); do sleep 0.1; printf x; done"
    script = f'({drip}) | "$0" sum --server {address} {name}'
    done = run("sh", "-c", script, HASHLANE, input=data[:300_000])
    assert done.stdout.split()[0].decode() == digest(data[:300_000] + b"x" * 20).hex()


def test_an_unreadable_file_is_reported_and_the_rest_go_on(where, files, tmp_path):
    done = hashlane("sum", *where, tmp_path / "absent", tmp_path, files[1], code=1)
    assert done.stdout.decode() == f"{digest(b'').hex()}  {files[1]}\n"
    assert b"absent: No such file" in done.stderr and b"Is a directory" in done.stderr


def test_an_unknown_name_is_one_usage_error(where, files):
    for flag in ("--backend", "--algorithm"):
        done = hashlane("sum", *where, flag, "nonsense", *files, code=2)
        assert (done.stdout, done.stderr.count(b"choose")) == (b"", 1)


def test_the_server_comes_from_the_environment_and_its_absence_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        error = hashlane("sum", env={"HASHLANE_SERVER": address}, code=1).stderr.decode()
    assert address in error and "refused" in error
