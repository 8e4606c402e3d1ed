"""`hashlane dedup scan`, with chunks and without, wherever the files lie."""

import json
import random

import pytest

from tests.support.mock_bucket import MockBucket
from tests.support.sources import SOURCE, serving, write_files, write_sparse
from tests.support.tools import hashlane, program, run
from tests.support.wire import KIB, MIB, Server
from tools.seaweed import aws_settings

MODES = [[], ["--files-only"]]
SIZES = [1, 4 * KIB, 4 * KIB + 1, 16 * KIB, 16 * KIB + 1, 256 * KIB, 256 * KIB + 1, MIB]
# CRC-32C's polynomial. Adding it to a message leaves that CRC as it was.
SAME_CRC = (0x105EC76F1).to_bytes(5, "little")


def sample_files():
    """For each size two twins, and files that differ from them only at the start or at the end."""
    files = {b"empty": b"", b"also-empty": b"", b"zeros": bytes(5), b"same-crc": SAME_CRC}
    for size in SIZES:
        data = random.Random(size).randbytes(size)
        files[b"%d/first" % size] = files[b"twins/%d" % size] = data
        files[b"%d/other-start" % size] = bytes([data[0] ^ 1]) + data[1:]
        files[b"%d/other-end" % size] = data[:-1] + bytes([data[-1] ^ 2])
    return files


FILES = sample_files()


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    folder = write_files(tmp_path_factory.mktemp("tree"), FILES)
    (folder / "link").symlink_to("zeros")
    (folder / "~hard").hardlink_to(folder / "zeros")
    (folder / "~hard-large").hardlink_to(folder / f"{MIB}/other-end")
    return folder


@pytest.fixture(scope="module")
def served(tree):
    with Server(*serving(tree)) as running:
        yield running


def scan(*arguments, **options):
    return json.loads(hashlane("dedup", "scan", "--json", *arguments, **options).stdout)


def groups(report, start="./"):
    return {
        frozenset(path.removeprefix(start) for path in group["paths"])
        for group in report["identical_files"]
    }


def totals(report):
    return {name: value for name, value in report.items() if name != "identical_files"}


@pytest.mark.parametrize("mode", MODES)
def test_the_groups_are_those_of_jdupes(tree, where, mode):
    listed = run(program("jdupes"), "-rq", ".", cwd=tree).stdout.decode().strip()
    expected = {frozenset(group.splitlines()) for group in listed.split("\n\n")}
    report = scan(".", *mode, *where, cwd=tree)
    assert groups(report, "") == expected and len(expected) == len(SIZES)
    assert report["saved_by_identical_files_bytes"] == sum(SIZES)
    assert report["file_count"] == len(FILES)
    assert report["size_bytes"] == sum(map(len, FILES.values()))


@pytest.mark.parametrize("chunker", ["fastcdc", "mincdc", "fixed"])
def test_the_totals_are_those_of_each_files_chunks(tree, chunker):
    flag = f"--chunker={chunker}"
    listings = [hashlane("dedup", "chunks", "-", flag, input=data) for data in FILES.values()]
    chunks = [tuple(line.split()[1:]) for done in listings for line in done.stdout.splitlines()]
    report = scan(tree, flag)
    assert (report["chunk_count"], report["unique_chunks"]) == (len(chunks), len(set(chunks)))
    assert report["unique_bytes"] == sum(int(size) for size, _ in set(chunks))


@pytest.mark.parametrize("mode", MODES)
def test_a_source_and_a_bucket_give_the_same_report(tree, served, mode):
    expected = scan(".", *mode, cwd=tree)
    with MockBucket() as bucket:
        bucket.objects = {f"/bucket/{name.decode()}": data for name, data in FILES.items()}
        bucket.start()
        env = aws_settings(bucket.port)
        with Server(*serving("s3://bucket"), env=env) as of_bucket:
            for start, *place in (
                ("", "--source", SOURCE, "--server", served.address),
                ("", "--source", SOURCE, "--server", of_bucket.address),
                ("", "--source", tree),
                ("s3://bucket/", "s3://bucket"),
            ):
                report = scan(*place, *mode, env=env)
                assert (groups(report, start), totals(report)) == (
                    groups(expected),
                    totals(expected),
                )


@pytest.mark.parametrize("mode", MODES)
def test_exclude_and_another_algorithm(tree, served, mode):
    for place in ([tree], ["--source", SOURCE, "--server", served.address]):
        report = scan(*place, *mode, "--exclude", "twins/1*", "--exclude=./4096", "-a", "sha512")
        sizes = {group["size_bytes"] for group in report["identical_files"]}
        assert sizes == {4 * KIB + 1, 256 * KIB, 256 * KIB + 1}


@pytest.mark.parametrize("algorithm", ["md5", "sha1", "crc32c", "sha512/64"])
@pytest.mark.parametrize("mode", MODES)
def test_a_weak_digest_never_calls_files_identical(tree, mode, algorithm):
    done = hashlane("dedup", "scan", tree, *mode, "-a", algorithm, code=2)
    assert b"do not prove" in done.stderr


def test_files_only_reads_neither_a_lone_size_nor_past_a_different_start(tmp_path):
    write_sparse(tmp_path / "lone", 1 << 41)
    for name in ("a", "b"):
        (tmp_path / name).write_text(name)
        write_sparse(tmp_path / name)
    report = scan(tmp_path, "--files-only", timeout=30)
    assert (report["size_bytes"], report["identical_files"]) == (1 << 42, [])


def test_files_only_on_a_backend_without_crcs(tmp_path):
    write_files(tmp_path, {b"a": b"same", b"b": b"same", b"c": b"else"})
    assert groups(scan(".", "--files-only", "--backend=fpga", cwd=tmp_path)) == {frozenset("ab")}


def test_files_only_counts_hard_links_once_and_names_what_it_cannot_read(tmp_path):
    write_files(tmp_path, {b"a": b"same"})
    (tmp_path / "b").hardlink_to(tmp_path / "a")
    done = hashlane(
        "dedup", "scan", "--files-only", "--json", ".", "a", "absent", cwd=tmp_path, code=1
    )
    assert b"absent: No such file" in done.stderr
    assert totals(json.loads(done.stdout)) == {
        "file_count": 1,
        "size_bytes": 4,
        "saved_by_identical_files_bytes": 0,
    }
