"""Updates from seeds and in place, what `info` says of them, and casync's cuts."""

import os
import random
import subprocess

import pytest

from tests.support.dedup import Dedup, entries
from tests.support.stopping import killed_at
from tests.support.tools import hashlane, program, run, skip_outside_ci
from tests.support.wire import KIB, MIB
from tools.served import ROOT

OLD = random.Random(1).randbytes(12 * MIB)
EDITS = {
    "overwritten": OLD[: 5 * MIB] + b"!" + OLD[5 * MIB + 1 :],
    "grown": OLD[:MIB] + bytes(5 * MIB + 1) + OLD[MIB:],
    "shrunk": OLD[:MIB] + OLD[6 * MIB + 1 :],
}
NEW = EDITS["grown"]
FEW_CHUNKS = 1536 * KIB


@pytest.fixture
def dedup(tmp_path):
    (tmp_path / "old").write_bytes(OLD)
    return Dedup(tmp_path)


def by_kind(report):
    return {origin["kind"]: origin for origin in report["origins"]}


def casync_make(dedup, data, *flags):
    (dedup.folder / "source").write_bytes(data)
    store, index = f"--store={dedup.store}", dedup.index("casync")
    run(program("casync"), "make", store, *flags, index, dedup.folder / "source")
    return index


@pytest.mark.parametrize(
    ("kind", "sizes"),
    [
        *((kind, (16384, 65536, 262144)) for kind in ("noise", "zeros", "tar")),
        # Some of these chunks have exactly the least size, and some the greatest.
        ("noise", (64, 256, 1024)),
        # casync keeps its divisor between the least and the greatest size.
        ("noise", (801, 1000, 1600)),
        ("noise", (MIB // 16, 4 * MIB, 4 * MIB)),
        ("noise", (4096, 4096, 4096)),
    ],
)
def test_the_casync_chunker_writes_casyncs_index(dedup, where, kind, sizes):
    tar = run("tar", "-cf", "-", "--exclude=target", "docs", "backends", cwd=ROOT).stdout
    data = {"noise": OLD[: 2000 * sizes[1] + 7], "zeros": bytes(MIB + 1), "tar": tar}[kind]
    theirs = casync_make(dedup, data, "--chunk-size={}:{}:{}".format(*sizes))
    flags = [
        f"--{n}-bytes={size}" for n, size in zip(("min", "average", "max"), sizes, strict=True)
    ]
    stored = dedup.chunk_files()
    dedup.add(data, "a", "--chunker=casync", *flags, *where)
    assert dedup.chunk_files() == stored
    assert dedup.index().read_bytes() == theirs.read_bytes()
    if sizes[0] == 64:
        assert {sizes[0], sizes[2]} <= {size for size, _ in entries(theirs)}


@pytest.mark.parametrize("chunker", ["fastcdc", "casync", "fixed"])
def test_a_seed_saves_the_download_and_info_foretells_it(dedup, where, chunker):
    new, out = EDITS["overwritten" if chunker == "fixed" else "grown"], dedup.folder / "out"
    dedup.add(new, "a", "--chunker", chunker)
    (dedup.folder / "unrelated").write_bytes(OLD[::-1][:MIB])
    seeds = ["--seed", dedup.folder / "unrelated", "--seed", dedup.folder / "old", *where]
    told = dedup.report("info", dedup.index(), *seeds)
    done = dedup.report("restore", dedup.index(), out, *seeds)
    assert out.read_bytes() == new
    assert told["origins"] == done["origins"] and 0 < done["download_bytes"] < FEW_CHUNKS
    assert [origin["size_bytes"] > 10 * MIB for origin in done["origins"]] == [False, True, False]
    assert dedup.run("restore", dedup.index(), "-", *seeds).stdout == new
    assert b"to fetch" in hashlane("dedup", "info", dedup.index(), *seeds).stdout


def test_a_missing_chunk_shows_before_an_update_in_place(dedup):
    dedup.add(NEW)
    old, cache = dedup.folder / "old", ["--cache", dedup.folder / "cache"]
    fetch = ["restore", dedup.index(), "/dev/null", "--seed", old, *cache]
    dedup.store.rename(aside := dedup.folder / "aside")
    dedup.store.mkdir()
    assert b"a restore would fail" in dedup.run("info", dedup.index(), "--seed", old).stderr
    assert f"is missing (in {dedup.store})" in dedup.run(*fetch, code=1).stderr.decode()

    aside.rename(dedup.store)
    dedup.run(*fetch)
    for chunk in dedup.chunk_files():
        chunk.unlink()
    dedup.run("restore", dedup.index(), old, "--in-place", *cache)
    assert old.read_bytes() == NEW


def test_the_index_beside_a_seed_is_used_but_not_trusted(dedup):
    dedup.add(OLD, "old")
    dedup.add(NEW)
    (dedup.folder / "old").write_bytes(OLD[: 9 * MIB] + bytes(3 * MIB))
    done = dedup.report(
        "restore", dedup.index(), dedup.folder / "old", "--seed", dedup.folder / "old"
    )
    assert (dedup.folder / "old").read_bytes() == NEW
    assert by_kind(done)["seed"]["damaged_chunks"] > 20


def test_a_seed_that_is_no_file_is_refused(dedup):
    dedup.add(b"x")
    os.mkfifo(dedup.folder / "pipe")
    for name in ("absent", "pipe", "store"):
        done = dedup.run("restore", dedup.index(), "-", "--seed", dedup.folder / name, code=1)
        assert name.encode() in done.stderr and not done.stdout


@pytest.mark.parametrize("edit", EDITS)
def test_in_place(dedup, edit):
    dedup.add(EDITS[edit])
    out = dedup.folder / "old"
    inode, done = out.stat().st_ino, dedup.report("restore", dedup.index(), out, "--in-place")
    assert (out.read_bytes(), out.stat().st_ino) == (EDITS[edit], inode)
    assert done["download_bytes"] < FEW_CHUNKS and done["unchanged_bytes"] > MIB // 2
    written = out.stat().st_mtime_ns
    again = dedup.report("restore", dedup.index(), out, "--in-place")
    assert (again["unchanged_bytes"], out.stat().st_mtime_ns) == (len(EDITS[edit]), written)


def test_in_place_a_wrong_store_leaves_the_file_as_it_is(dedup):
    dedup.add(NEW)
    for store in (dedup.folder / "typo", dedup.folder):
        arguments = ["restore", dedup.index(), dedup.folder / "old", "--in-place"]
        Dedup(dedup.folder, store).run(*arguments, code=1)
        assert (dedup.folder / "old").read_bytes() == OLD


@pytest.mark.parametrize("number", [1, 40, 150])
def test_in_place_goes_on_after_it_is_killed(dedup, number):
    dedup.add(NEW)
    arguments = ["restore", dedup.index(), dedup.folder / "old", "--in-place"]
    assert killed_at(dedup.folder, "pwrite64", number, "dedup", *arguments, "--store", dedup.store)
    dedup.run(*arguments)
    assert (dedup.folder / "old").read_bytes() == NEW


@pytest.mark.full
@pytest.mark.parametrize("flags", [[], ["--in-place"]])
def test_a_block_device(dedup, flags):
    attached = run("losetup", "--find", "--show", dedup.folder / "old", code=None)
    if attached.returncode:
        skip_outside_ci("this system gives no loop device")
    device = attached.stdout.decode().strip()
    try:
        dedup.add(NEW, "large")
        assert (
            b"device holds"
            in dedup.run("restore", dedup.index("large"), device, *flags, code=1).stderr
        )
        assert run("cat", device).stdout == OLD
        dedup.add(EDITS["shrunk"])
        dedup.run("restore", dedup.index(), device, *flags)
        assert run("cat", device).stdout == EDITS["shrunk"] + OLD[len(EDITS["shrunk"]) :]
    finally:
        subprocess.run(["losetup", "--detach", device], check=True)
