"""`hashlane dedup` in ordinary use, and beside casync."""

import hashlib
import json
import os

import pytest

from tests.support.dedup import Dedup, entries, index_bytes
from tests.support.tools import hashlane, program, run
from tests.support.wire import KIB, MIB, digest
from tools.served import HASHLANE


@pytest.fixture
def dedup(tmp_path):
    return Dedup(tmp_path)


@pytest.fixture(params=["in process", "server"])
def where(request, server):
    return ["--server", server.address] if request.param == "server" else []


@pytest.fixture(scope="module")
def mixed(data):
    """Noise, text, a repeat, and zeros at the end, where a hole is easy to lose."""
    text = b"".join(b"line %d\n" % number for number in range(50_000))
    return data[:MIB] + text + data[:MIB] + bytes(MIB)


def casync_extract(dedup):
    out = dedup.folder / "extracted"
    run(program("casync"), "extract", f"--store={dedup.store}", dedup.index(), out)
    return out.read_bytes()


def test_the_index_has_the_known_cuts(dedup, where):
    data = hashlib.shake_128(b"dedup").digest(MIB)
    sizes = [64279, 100460, 67805, 72046, 82493, 73336, 108391]
    sizes += [86934, 69844, 71383, 88528, 69680, 91167, 2230]
    dedup.add(data, "a", *where)
    chunks = [(size, digest(data[sum(sizes[:at]) :][:size])) for at, size in enumerate(sizes)]
    assert dedup.index().read_bytes() == index_bytes(chunks, (16 * KIB, 64 * KIB, 256 * KIB))
    assert dedup.chunk_files() == sorted(dedup.chunk(id_) for _, id_ in chunks)


@pytest.mark.parametrize(
    "flags", ["", "-a sha256", "--chunker fixed --average-bytes 4KiB", "--average-bytes 1MiB"]
)
def test_casync_extracts_ours(dedup, where, mixed, flags):
    dedup.add(mixed, "a", *where, *flags.split())
    assert casync_extract(dedup) == mixed
    assert dedup.restore("a", *where) == mixed


@pytest.mark.parametrize("compression", ["zstd", "xz", "gzip"])
@pytest.mark.parametrize("algorithm", ["sha512-256", "sha256"])
def test_we_restore_casyncs(dedup, mixed, compression, algorithm):
    source = dedup.folder / "source"
    source.write_bytes(mixed)
    flags = [f"--store={dedup.store}", f"--compression={compression}", f"--digest={algorithm}"]
    run(program("casync"), "make", *flags, dedup.index(), source)
    assert dedup.restore() == mixed
    assert dedup.verify("a") == f"{dedup.index()}: OK\n"
    # Both cut a run of zeros at the maximum, so that chunk is shared.
    assert dedup.add(bytes(256 * KIB), "zeros", "-a", algorithm)["new_chunks"] == 0


def test_the_empty_file_both_ways(dedup, where):
    (dedup.folder / "empty").touch()
    make = (program("casync"), "make", f"--store={dedup.store}")
    run(*make, dedup.index("theirs"), dedup.folder / "empty")
    assert dedup.restore("theirs", *where) == b""
    assert dedup.add(b"", "a", *where)["chunk_count"] == 0
    assert dedup.index().read_bytes() == dedup.index("theirs").read_bytes()
    assert casync_extract(dedup) == b""


def test_a_server_with_low_limits_restores(dedup, data, start_server):
    server = start_server("--max-message-bytes=256KiB", "--max-batch-items=3")
    dedup.add(data, "a", "--average-bytes=256KiB")
    flags = ["--store", dedup.store, "--server", server.address]
    assert hashlane("dedup", "restore", dedup.index(), "-", *flags).stdout == data


def test_only_what_changed_is_stored(dedup, data):
    first = dedup.add(data)
    assert (first["new_bytes"], first["reused_bytes"]) == (len(data), 0)
    assert first["stored_bytes"] == sum(file.stat().st_size for file in dedup.chunk_files())
    again = dedup.add(data, "again")
    assert (again["new_bytes"], again["reused_bytes"]) == (0, len(data))
    assert 1 <= dedup.add(b"!" + data, "shifted")["new_chunks"] <= 3
    assert dedup.restore("shifted") == b"!" + data


def test_a_file_gives_the_index_of_a_pipe(dedup, mixed):
    (dedup.folder / "source").write_bytes(mixed)
    done = dedup.run("add", "source", "--index", "file.caibx", cwd=dedup.folder)
    assert f"{len(mixed)} bytes".encode() in done.stdout
    assert done.stderr == b""
    dedup.add(mixed)
    assert entries(dedup.index()) == entries(dedup.index("file"))


def test_chunks_larger_than_a_request(dedup, where, data):
    dedup.add(data, "a", "--chunker", "fixed", "--average-bytes", 4 * MIB + 1, *where)
    assert dedup.restore("a", *where) == data


def test_every_backend_stores_and_checks(dedup, server, backend, data):
    flags = ("--server", server.address, "--backend", backend)
    dedup.add(data[: 300 * KIB], "a", *flags)
    assert dedup.restore() == dedup.restore("a", *flags) == data[: 300 * KIB]


def test_restore_keeps_a_link_and_a_private_mode(dedup):
    dedup.add(b"new")
    target, link = dedup.folder / "target", dedup.folder / "link"
    target.write_bytes(b"old and longer")
    target.chmod(0o600)
    link.symlink_to(target)
    dedup.run("restore", dedup.index(), link)
    assert link.is_symlink()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"new", 0o600)


def test_restore_keeps_a_shared_mode_and_appends_to_standard_output(dedup):
    dedup.add(b"new")
    (target := dedup.folder / "target").touch()
    target.chmod(0o666)
    dedup.run("restore", dedup.index(), target)
    command = [HASHLANE, "dedup", "restore", dedup.index(), "/dev/stdout", "--store", dedup.store]
    run("sh", "-c", '"$@" >> "$0"', target, *command)
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"newnew", 0o666)


def test_restore_writes_into_a_pipe(dedup):
    dedup.add(b"piped")
    os.mkfifo(pipe := dedup.folder / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        dedup.run("restore", "-", pipe, input=dedup.index().read_bytes())
        assert reader.read() == b"piped"


@pytest.mark.parametrize(
    ("arguments", "code", "phrase"),
    [
        ("add source --index i -a sha512", 2, "sha512/256 or sha256"),
        ("add source --index i --chunker rabin", 2, "fastcdc"),
        ("add source --index i --average-bytes 2", 2, "average_bytes"),
        (
            "add source --index source --force",
            2,
            "source: it is an input, and would be overwritten",
        ),
        ("add absent --index i", 1, "absent: No such file"),
        ("add . --index i", 1, "Is a directory"),
        ("add source --index absent/i", 1, "absent/i: No such file"),
        ("add source --index . --force", 1, "regular file"),
        ("restore source out", 1, "source: not a .caibx index"),
    ],
)
def test_mistakes_are_named_and_write_nothing(dedup, arguments, code, phrase):
    (dedup.folder / "source").write_bytes(b"not an index")
    assert phrase in dedup.run(*arguments.split(), code=code, cwd=dedup.folder).stderr.decode()
    assert os.listdir(dedup.folder) == ["source"]


def test_scan_counts_each_file_once_and_stores_nothing(tmp_path, where, data):
    (tmp_path / "sub").mkdir()
    files = {"a": data[:MIB], "sub/b": data[:MIB], "c": data[: 2 * MIB], "d": b"", "e": b""}
    for name, contents in files.items():
        (tmp_path / name).write_bytes(contents)
    (tmp_path / "hard").hardlink_to(tmp_path / "a")
    (tmp_path / "loop").symlink_to(".")
    os.mkfifo(tmp_path / "pipe")
    before = set(tmp_path.iterdir())
    scan = ("dedup", "scan", ".", "sub", *where)
    flags = ("--json", "--chunker", "fixed")
    assert json.loads(hashlane(*scan, *flags, cwd=tmp_path).stdout) == {
        "file_count": 5,
        "size_bytes": 4 * MIB,
        "chunk_count": 64,
        "unique_bytes": 2 * MIB,
        "unique_chunks": 32,
        "saved_bytes": 2 * MIB,
        "saved_by_identical_files_bytes": MIB,
        "identical_files": [{"size_bytes": MIB, "paths": ["./a", "./sub/b"]}],
    }
    done = hashlane(*scan, "absent", cwd=tmp_path, code=1)
    assert b"  ./a\n  ./sub/b\n" in done.stdout
    assert b"25.0%" in done.stdout
    assert b"absent: No such file" in done.stderr
    assert set(tmp_path.iterdir()) == before
