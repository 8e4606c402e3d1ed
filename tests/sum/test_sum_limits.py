"""hashlane sum under low limits, and behind a reader that pauses."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from tests.support.tools import hashlane, run
from tools.served import ENVIRONMENT, HASHLANE

COUNT = 100


@pytest.fixture(scope="module")
def folder():
    """Any user can read it, and the command in it."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name)
        folder.chmod(0o755)
        shutil.copy(HASHLANE, folder)
        for number in range(COUNT):
            (folder / "tree" / str(number)).mkdir(parents=True)
            (folder / "tree" / str(number) / "file").write_bytes(bytes(600_000 + number))
        (folder / "list").write_bytes(hashlane("sum", "-r", "tree", cwd=folder).stdout)
        yield folder


def limited(folder, limit, *arguments):
    # Root is exempt from the limit on threads.
    user = {"user": 54321, "group": 54321, "extra_groups": []} if os.geteuid() == 0 else {}
    script = f'ulimit {limit}; exec ./hashlane sum --workers 16 "$@"'
    return run("bash", "-c", script, "bash", *arguments, cwd=folder, code=None, **user)


@pytest.mark.parametrize("descriptors", [16, 24, 64])
def test_few_descriptors_are_enough(folder, descriptors):
    assert (
        limited(folder, f"-n {descriptors}", "-r", "tree").stdout == (folder / "list").read_bytes()
    )
    for flags in ([], ["--audit=tree"]):
        done = limited(folder, f"-n {descriptors}", "-c", "list", *flags)
        assert (done.returncode, done.stdout.count(b": OK\n")) == (0, COUNT)


@pytest.mark.parametrize(
    "limit", [*(f"-n {n}" for n in range(5, 13)), *(f"-u {n}" for n in (1, 2, 3, 5, 8, 20))]
)
def test_a_shortage_is_an_error_of_its_own(folder, limit):
    done = limited(folder, limit, "-c", "list")
    assert b"FAILED" not in done.stdout and b"panicked" not in done.stderr
    if done.returncode:
        assert b"Too many open files" in done.stderr or b"cannot start a thread" in done.stderr
        # Another user may have threads already.
        assert limit != "-u 20" or os.geteuid() != 0
    else:
        assert done.stdout.count(b": OK\n") == COUNT


@pytest.mark.parametrize("command", ["sum", "prehash --scheme ecdsa", "dedup scan"])
@pytest.mark.parametrize(
    ("streams", "cause"),
    [
        ("- <&-", b"Bad file descriptor"),
        ('"$1" >&-', b"not open for writing"),
        ('"$1" 1< "$1"', b"not open for writing"),
    ],
)
def test_a_closed_stream_is_an_error(command, streams, cause):
    done = run("bash", "-c", f'"$0" {command} {streams}', HASHLANE, __file__, code=1)
    assert cause in done.stderr


def test_the_list_is_not_read_far_ahead_of_the_output(tmp_path):
    (tmp_path / "f").touch()
    line = hashlane("sum", "--tag", "f", cwd=tmp_path).stdout
    (tmp_path / "list").write_bytes(line * 600_000)
    with (
        (tmp_path / "list").open("rb") as listed,
        subprocess.Popen(
            [HASHLANE, "sum", "-c"],
            stdin=listed,
            stdout=subprocess.PIPE,
            cwd=tmp_path,
            env=ENVIRONMENT,
        ) as command,
    ):
        assert command.stdout.readline() == b"f: OK\n"
        time.sleep(2)
        assert os.lseek(listed.fileno(), 0, os.SEEK_CUR) < 250_000 * len(line)
        assert command.stdout.read() == b"f: OK\n" * 599_999
