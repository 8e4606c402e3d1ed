"""hashlane sum, in process and through a server."""

import base64
import json
import os
import socket
import subprocess

import pytest

from tests.support import cavp
from tests.support.tools import hashlane, program, run
from tests.support.wire import KIB, MIB, digest
from tools.served import ENVIRONMENT, HASHLANE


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


@pytest.fixture
def tree(tmp_path, data):
    for index in range(1500):
        path = tmp_path / "tree" / ["a", "a.d", "a/b", "B", "a-"][index % 5] / str(index)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data[index : index + (index * 300 if index % 50 == 0 else index)])
    for name in ("a.txt", ".hidden", os.fsdecode(b"new\nline\xff")):
        (tmp_path / "tree" / name).touch()
    (tmp_path / "tree/a/loop").symlink_to("..")
    (tmp_path / "tree/link").symlink_to("a.txt")
    os.mkfifo(tmp_path / "tree/fifo")
    return tmp_path / "tree"


def found_and_sorted(folder):
    script = 'find . -xtype f -print0 | LC_ALL=C sort -z | xargs -0 "$0"'
    return run("sh", "-c", script, program("sha512sum"), cwd=folder).stdout


def test_a_tree_is_listed_as_find_and_sort_list_it(where, tree):
    assert hashlane("sum", "-ra", "sha512", *where, cwd=tree).stdout == found_and_sorted(tree)


def test_batches_fit_the_smallest_limits_of_a_server(start_server, tree):
    server = start_server("--max-message-bytes", "256KiB", "--max-batch-items", "3")
    done = hashlane("sum", "-ra", "sha512", "--server", server.address, cwd=tree)
    assert done.stdout == found_and_sorted(tree)


def test_arguments_keep_their_order_and_their_links_are_followed(tree):
    done = hashlane("sum", "-r", "link", "absent", "a/loop/B", "-", cwd=tree, code=1)
    names = done.stdout.decode().split()[1::2]
    assert (names[:2], names[-1], len(names)) == (["link", "a/loop/B/1003"], "-", 302)


def test_a_list_inside_its_own_tree_verifies(tree):
    done = run("sh", "-c", '"$0" sum -r > SUMS && "$0" sum -c --quiet SUMS', HASHLANE, cwd=tree)
    assert b"./SUMS: left out" in done.stderr


def test_json_keeps_names_that_are_not_utf8(tmp_path):
    assert json.loads(hashlane("sum", "-r", "--json", tmp_path).stdout) == []
    (tmp_path / os.fsdecode(b"\xff")).write_bytes(b"abc")
    done = hashlane("sum", "--json", b"\xff", "absent", cwd=tmp_path, code=1)
    name = {"path": "\ufffd", "path_base64": base64.b64encode(b"\xff").decode()}
    assert json.loads(done.stdout) == [
        name | {"algorithm": "sha512/256", "hex": digest(b"abc").hex(), "size_bytes": 3},
        {"path": "absent", "error": "No such file or directory"},
    ]


@pytest.mark.parametrize("flags", ["--quiet", "--strict", "--tag -t", "-c --tag", "-cz", "-cr"])
def test_flags_that_make_no_sense_are_usage_errors(flags):
    assert hashlane("sum", *flags.split(), code=2).stdout == b""


def test_fifos_that_one_writer_fills_in_turn(tmp_path):
    (tmp_path / "small").touch()
    fifos = [f"fifo{index}" for index in range(20)]
    for name in fifos:
        os.mkfifo(tmp_path / name)
    names = [name for fifo in fifos for name in (*["small"] * 20, fifo)]
    writer = f"for name in {' '.join(fifos)}; do head -c 99999 /dev/zero > $name; done"
    script = 'timeout 60 sh -c "$1" & shift; timeout 60 "$0" sum "$@"'
    done = run("sh", "-c", script, HASHLANE, writer, *names, cwd=tmp_path)
    assert done.stdout.decode().count(digest(bytes(99999)).hex()) == len(fifos)


def start(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.Popen([HASHLANE, "sum", *arguments], env=ENVIRONMENT, **options)


def test_a_closed_pipe_ends_quietly_and_a_full_disk_does_not(tree):
    with start("-r", tree) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)
    with open("/dev/full", "wb") as full, start(tree / "a.txt", stdout=full) as process:
        assert b"No space left" in process.stderr.read() and process.wait() == 1


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completions_know_the_flags(shell):
    assert b"ignore-missing" in hashlane("completions", shell).stdout


def test_bash_loads_its_completions():
    script = hashlane("completions", "bash").stdout.decode()
    assert b"hashlane" in run("bash", "-ec", f"{script}\ncomplete -p hashlane").stdout
