"""Which names HashObjects takes from a folder, and in what order."""

import os

import pytest

from tests.support.sources import Job, listing_of, serving, shard_of, write_files
from tests.support.wire import MIB, Server, digest

# In byte order `-` and `.` come before `/`, and `0` after it. So a walk that sorts each folder by
# its entries' bare names puts a/b too early.
NAMES = [
    *(b"a-b", b"a.txt", b"a/b", b"a/b.d/c", b"a/c/d/e", b"a/c0", b"a0", b"ab/c", b"a b"),
    *(b".hidden", b"..two", b"B", b"back\\slash", b"new\nline", b"z" * 255),
    *("é".encode(), "\uffff".encode(), "\U0001f600".encode(), b"latin-\xe9", b"\xff/\xfe"),
]
FILES = {name: b"content of " + name for name in NAMES}
# Every beginning of a name, which may end in mid-character, and places that no name has.
PLACES = sorted(
    {name[:end] for name in NAMES for end in range(min(len(name), 12) + 1)}
    | {*NAMES, b"a/a", b"a/c/z", b"a/b/", b"a/b/c", b"absent/", b"empty/", b"\xff\xff"}
)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = write_files(tmp_path_factory.mktemp("source"), FILES)
    (folder / "empty/inner").mkdir(parents=True)
    with Server(*serving(folder)) as server:
        yield server


def field(name, value):
    """The field, or its twin if the value is not UTF-8."""
    try:
        return {name: value.decode()}
    except UnicodeDecodeError:
        return {f"{name}_bytes": value}


def test_a_listing_is_in_byte_order(served):
    job = Job(served)
    assert job.digests == listing_of(FILES) and job.summary.found_any


def test_every_prefix(served):
    for prefix in PLACES:
        job = Job(served, **field("prefix", prefix))
        assert job.names == sorted(name for name in NAMES if name.startswith(prefix)), prefix
        assert job.summary.found_any == (bool(job.names) or prefix == b"empty/"), prefix


def test_starting_after_every_place(served):
    for place in PLACES:
        job = Job(served, **field("start_after", place))
        assert job.names == sorted(name for name in NAMES if name > place), place


@pytest.mark.parametrize("prefix", [b"a", b"a/", b"a/c", b"\xff/"])
def test_a_prefix_and_a_start_together(served, prefix):
    for place in PLACES:
        expected = sorted(name for name in NAMES if name.startswith(prefix) and name > place)
        assert Job(served, prefix_bytes=prefix, start_after_bytes=place).names == expected, place


def test_paths_keep_their_order_and_their_repeats(served):
    paths = ["a0", "a/b", "é", "B", "a/b", "a/b"]
    expected = [(path.encode(), digest(FILES[path.encode()])) for path in paths]
    assert Job(served, paths=paths).digests == expected


def test_only_names_that_are_not_utf8_come_as_bytes(served):
    job = Job(served, paths_bytes=NAMES)
    assert job.digests == [(name, digest(FILES[name])) for name in NAMES]
    assert [result.path for result in job.objects] == [n.decode(errors="replace") for n in NAMES]
    twins = [result.path_bytes for result in job.objects if result.path_bytes]
    assert twins == [b"latin-\xe9", b"\xff/\xfe"]


@pytest.mark.parametrize("names", [{}, {"paths_bytes": [*NAMES, b"absent"]}], ids=["all", "paths"])
def test_four_shards_follow_the_formula_and_make_the_whole(served, names):
    whole = Job(served, **names).digests
    shards = [Job(served, shard_index=index, shard_count=4, **names).digests for index in range(4)]
    assert all(shards)
    for index, shard in enumerate(shards):
        assert shard == [pair for pair in whole if shard_of(pair[0], 4) == index]
    assert sorted(pair for shard in shards for pair in shard) == sorted(whole)


@pytest.mark.parametrize("count", [1, 7, 2**32 - 1])
def test_a_shard_goes_by_the_whole_name_and_all_eight_bytes(served, count):
    """A count that is a power of two would show only the last byte."""
    index = shard_of(b"a/c/d/e", count)
    expected = [n for n in sorted(NAMES) if n.startswith(b"a/") and shard_of(n, count) == index]
    assert Job(served, prefix="a/", shard_index=index, shard_count=count).names == expected


def test_an_empty_shard_says_that_others_have_names(served):
    job = Job(served, prefix="a0", shard_index=1 - shard_of(b"a0", 2), shard_count=2)
    assert job.names == [] and job.summary.found_any


def test_pages_of_the_largest_results_fit_a_stock_client(start_server, tmp_path):
    """A name that is not UTF-8 is sent twice, once at three times its length."""
    deep = b"/".join([b"\xff" * 250] * 14)
    files = {b"%s/%04d" % (deep, index): b"" for index in range(1000)}
    server = start_server(*serving(write_files(tmp_path, files)))
    job = Job(server, extra_algorithms=["sha512", "sha3-512", "shake256/1024"])
    sizes = [page.ByteSize() for page in job.pages]
    assert job.digests == listing_of(files) and max(sizes) < 4 * MIB < sum(sizes) / 3


def test_each_call_sees_the_folder_as_it_is_now(start_server, tmp_path):
    server = start_server(*serving(tmp_path))
    assert not Job(server).summary.found_any
    write_files(tmp_path, {b"old": b"1", b"kept": b"2"})
    assert Job(server).names == [b"kept", b"old"]
    os.remove(tmp_path / "old")
    write_files(tmp_path, {b"kept": b"3"})
    assert Job(server).digests == [(b"kept", digest(b"3"))]
