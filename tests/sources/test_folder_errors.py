"""An object that cannot be hashed has its own error. A call that makes no sense is refused."""

import os

import pytest

from tests.support.sources import (
    Failure,
    Job,
    meanwhile,
    serving,
    shard_of,
    start_job,
    write_files,
    write_sparse,
)
from tests.support.tools import program
from tests.support.wire import MIB, Code, Server, digest, refused
from tools.served import HASHLANE

FILES = {b"first": b"1", b"folder/inner": b"2", b"last": b"3"}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = write_files(tmp_path_factory.mktemp("source"), FILES)
    os.mkfifo(folder / "pipe")
    (folder / "loop").symlink_to("loop")
    (folder / "dangling").symlink_to("absent")
    with Server(*serving(folder)) as server:
        yield server


@pytest.mark.parametrize(
    ("path", "failure"),
    [
        ("absent", Failure.MISSING),
        ("absent/inner", Failure.MISSING),
        ("dangling", Failure.MISSING),
        ("../first", Failure.DENIED),
        ("folder", Failure.FOLDER),
        ("folder/", Failure.FOLDER),
        (".", Failure.FOLDER),
        ("pipe", Failure.OTHER),
    ],
)
def test_each_kind_of_failure_leaves_the_rest_alone(served, path, failure):
    job = Job(served, paths=["first", path, "last"])
    assert job.digests == [(b"first", digest(b"1")), (path.encode(), b""), (b"last", digest(b"3"))]
    assert job.failures == [0, failure, 0]


def test_names_that_no_file_can_have(served):
    paths = ["", "first\0", "first/", "first/inner", "loop", "x" * 256, "x" * 4096]
    job = Job(served, paths=paths)
    assert [result.path for result in job.objects] == paths and all(job.failures)


@pytest.mark.parametrize(
    "fields",
    [
        {"paths": ["first"], "prefix": "f"},
        {"paths": ["first"], "start_after": "a"},
        {"paths_bytes": [b"first"], "prefix_bytes": b"f"},
        {"paths_bytes": [b"first"], "start_after_bytes": b"a"},
        {"paths": ["first"], "paths_bytes": [b"last"]},
        {"prefix": "f", "prefix_bytes": b"f"},
        {"start_after": "a", "start_after_bytes": b"a"},
        {"shard_index": 4, "shard_count": 4},
        {"part_bytes": 1},
        {"part_bytes": MIB - 1},
        {"paths": ["first"] * 10_001},
        {"paths_bytes": [b"first"] * 10_001},
        {"paths": ["x" * 4097]},
        {"prefix": "x" * 4097},
        {"start_after_bytes": b"x" * 4097},
        {"algorithm": "whirlpool"},
        {"extra_algorithms": ["whirlpool"]},
        {"backend": "gpu"},
    ],
    ids="+".join,
)
def test_a_request_that_breaks_the_rules(served, fields):
    with refused(Code.INVALID_ARGUMENT):
        next(start_job(served, **fields))


def test_the_most_paths(served):
    assert Job(served, paths=["first"] * 10_000).digests == [(b"first", digest(b"1"))] * 10_000


def test_a_backend_that_lacks_the_algorithm(served):
    with refused(Code.FAILED_PRECONDITION, "hls", "md5"):
        Job(served, backend="hls", algorithm="md5")


def test_too_many_parts_fail_before_any_is_read(start_server, tmp_path):
    write_sparse(write_files(tmp_path, FILES) / "large", 10_000 * MIB + 1)
    job = Job(start_server(*serving(tmp_path)), paths=["large", "last"], part_bytes=MIB)
    assert job.failures == [Failure.OTHER, 0] and "parts" in job.objects[0].error
    assert job.pages[-1].read_bytes < 10 * MIB


def overwrite(file):
    os.pwrite(file.fileno(), b"x", 0)


def overwrite_and_restore_the_time(file):
    overwrite(file)
    os.utime(file.fileno(), (1, 1))


def append(file):
    os.pwrite(file.fileno(), b"x", os.fstat(file.fileno()).st_size)


@pytest.mark.parametrize("part_bytes", [0, 64 * MIB])
@pytest.mark.parametrize("change", [overwrite, overwrite_and_restore_the_time, append])
def test_a_file_that_changes_while_it_is_read(start_server, tmp_path, change, part_bytes):
    path = write_sparse(write_files(tmp_path, FILES) / "large", 128 * MIB)
    server = start_server(*serving(tmp_path))
    with path.open("r+b") as file, meanwhile(lambda: change(file)):
        job = Job(server, paths=["large", "last"], part_bytes=part_bytes)
    assert job.failures == [Failure.CHANGED, 0]


@pytest.mark.parametrize("part_bytes", [0, 1 << 38])
def test_a_file_that_shrinks_while_it_is_read(start_server, tmp_path, part_bytes):
    path = write_sparse(tmp_path / "large")
    pages = start_job(start_server(*serving(tmp_path)), part_bytes=part_bytes)
    next(page for page in pages if page.read_bytes)
    os.truncate(path, 0)
    assert [result.failure for page in pages for result in page.objects] == [Failure.CHANGED]


@pytest.fixture
def locked_out(tmp_path):
    """A server that may not read `folder` or `first`. Root gives up its right to read anything."""
    folder, launcher = write_files(tmp_path / "source", FILES), HASHLANE
    if os.geteuid() == 0:
        rights = "-dac_override,-dac_read_search"
        command = f"{program('setpriv')} --bounding-set={rights} --inh-caps={rights}"
        launcher = tmp_path / "launcher"
        launcher.write_text(f'#!/bin/sh\nexec {command} "{HASHLANE}" "$@"\n')
        launcher.chmod(0o700)
    for name in ("folder", "first"):
        (folder / name).chmod(0)
    with Server(*serving(folder), program=launcher) as server:
        yield server
    (folder / "folder").chmod(0o700)


def test_what_the_server_may_not_read(locked_out):
    job = Job(locked_out)
    assert job.names == [b"first", b"folder/", b"last"]
    assert job.failures == [Failure.DENIED, Failure.DENIED, 0]
    assert Job(locked_out, start_after="folder/").names == [b"last"]
    # Any shard may have names inside the folder, so each is told of it.
    for index in range(4):
        shard = Job(locked_out, shard_index=index, shard_count=4)
        assert shard.names == [n for n in job.names if n == b"folder/" or shard_of(n, 4) == index]
    with refused(Code.FAILED_PRECONDITION):
        Job(locked_out, prefix="folder/")
