"""Nothing outside a source is read or named, and no pipe inside it is read."""

import ctypes
import os
import stat

import grpc
import pytest

from tests.support.sources import Failure, Job, meanwhile, serving, write_files
from tests.support.tools import eventually, hashlane
from tests.support.wire import MIB, Code, digest

PUBLIC, SECRET = b"public", b"what lies outside"
# Only a listing of the outside folder can show this name, since no request has it.
UNLISTED = b"unlisted"
LISTED = [b"file", b"folder/file", b"inner-file"]
AT_FDCWD, RENAME_EXCHANGE = -100, 2


@pytest.fixture
def outside(tmp_path):
    """Its path starts with the source's, which would pass a comparison of strings."""
    return write_files(tmp_path / "source-not", {b"file": SECRET, UNLISTED: SECRET})


@pytest.fixture
def source(tmp_path, outside):
    folder = write_files(tmp_path / "source", {b"file": PUBLIC, b"folder/file": PUBLIC})
    for name, target in {
        "absolute-file": outside / "file",
        "absolute-folder": outside,
        "relative-file": "../source-not/file",
        "relative-folder": "../source-not",
        "chain": "relative-file",
        "dangling": "../source-not/absent",
        "parent": "..",
        "folder/up": "..",
        "inner-file": "folder/file",
        "inner-folder": "folder",
    }.items():
        (folder / name).symlink_to(target)
    return folder


@pytest.fixture
def served(start_server, source):
    return start_server(*serving(source))


def confined(server, **fields):
    job = Job(server, **fields)
    assert {result.digest for result in job.objects} <= {digest(PUBLIC), b""}
    assert not any(UNLISTED in page.SerializeToString() for page in job.pages)
    return job


def ways_out(source, outside):
    """Those to files that do not exist must fail alike, or a caller could learn which do."""
    folders = [
        *("../source-not", "./../source-not", "folder/../../source-not", "folder/up/../source-not"),
        *(str(outside), f"/{outside}", "absolute-folder", "relative-folder", "parent/source-not"),
        *(str(source), "../source"),
    ]
    links = ["absolute-file", "relative-file", "chain", "dangling", "parent", ".."]
    return links + [folder + rest for folder in folders for rest in ("", "/", "/file", "/absent")]


@pytest.mark.parametrize("part_bytes", [0, MIB])
def test_paths_that_lead_out_are_denied(served, source, outside, part_bytes):
    paths = ways_out(source, outside)
    job = confined(served, paths=paths, part_bytes=part_bytes)
    assert dict(zip(paths, job.failures, strict=True)) == dict.fromkeys(paths, Failure.DENIED)
    assert not any(result.size_bytes for result in job.objects)
    assert served.metric("hashlane_source_bytes_total") == 0


def test_prefixes_that_lead_out_list_nothing(served, source, outside):
    for prefix in [*ways_out(source, outside), "../", "parent/", "relative-folder/unl"]:
        try:
            job = confined(served, prefix=prefix)
        except grpc.RpcError as error:
            assert error.code() in (Code.FAILED_PRECONDITION, Code.INVALID_ARGUMENT), prefix
            assert UNLISTED.decode() not in error.details()
        else:
            # A link's own name is in the source.
            assert job.names == [] and not ("/" in prefix and job.summary.found_any), prefix
    assert served.metric("hashlane_source_bytes_total") == 0


def test_a_start_that_leads_out_is_only_a_place_in_the_order(served, source, outside):
    for place in ways_out(source, outside):
        expected = [name for name in LISTED if name > place.encode()]
        assert confined(served, start_after=place).names == expected, place


def test_only_the_links_that_stay_inside_are_followed(served):
    assert confined(served).names == LISTED
    assert confined(served, skip_links=True).names == [b"file", b"folder/file"]
    paths = ["inner-file", "inner-folder/file", "folder/up/file", "folder/../file", "./file"]
    assert confined(served, paths=paths).digests == [(p.encode(), digest(PUBLIC)) for p in paths]


def test_errors_do_not_say_where_the_source_is(served, source):
    job = confined(served, paths=["absent", "folder", "absolute-file", "relative-file"])
    assert not any(str(source.parent) in result.error for result in job.objects)


def test_pipes_and_sockets_are_neither_waited_for_nor_read(served, source):
    os.mknod(source / "socket", stat.S_IFSOCK | 0o600)
    for name in ("no-writer", "full"):
        os.mkfifo(source / name)
    (source / "to-pipe").symlink_to("full")
    with open(os.open(source / "full", os.O_RDWR | os.O_NONBLOCK), "r+b", buffering=0) as pipe:
        pipe.write(SECRET)
        assert confined(served).names == LISTED
        for part_bytes in (0, MIB):
            paths = ["no-writer", "full", "to-pipe", "socket"]
            job = confined(served, paths=paths, part_bytes=part_bytes)
            assert job.failures == [Failure.OTHER] * 4
        assert confined(served, prefix="no-writer/").names == []
        assert pipe.read(100) == SECRET


def test_sum_is_confined_in_process_too(source, outside):
    folders = ("..", "../source-not", outside, "absolute-folder", "relative-folder", "parent")
    for words in (ways_out(source, outside), *(["-r", folder] for folder in folders)):
        done = hashlane("sum", "--source", source, *words, code=1)
        assert done.stdout == b"" and UNLISTED not in done.stderr


def exchange(*paths):
    """Swaps two names at one stroke, so that neither is ever missing."""
    first, second = map(os.fsencode, paths)
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.renameat2(AT_FDCWD, first, AT_FDCWD, second, RENAME_EXCHANGE):
        raise OSError(ctypes.get_errno(), "renameat2")


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("folder", "absolute-folder"),
        ("folder", "relative-folder"),
        ("file", "absolute-file"),
        ("file", "relative-file"),
        ("file", "pipe"),
    ],
)
def test_swaps_during_walks(served, source, name, other):
    os.mkfifo(source / "pipe")
    # These are listed with the swapped names but opened before them, which widens the gap.
    write_files(source, {b"early/%d" % index: PUBLIC for index in range(20)})
    walks = []

    def caught_in_the_act():
        """A walk has a failure only if a swap came between listing a name and opening it."""
        walks.append(confined(served).summary.failed_count)
        confined(served, paths=["file", "folder/file"] * 10)
        return len(walks) >= 50 and sum(map(bool, walks)) >= 5

    with meanwhile(lambda: exchange(source / name, source / other)):
        eventually(caught_in_the_act)
