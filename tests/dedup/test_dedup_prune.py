"""`dedup prune`, alone and at each point where it could cross an `add`."""

import itertools
import random
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from tests.support.dedup import Dedup, age, entries
from tests.support.mock_bucket import MockBucket, refuse, serve
from tests.support.stopping import killed_at, stopped_at
from tests.support.tools import eventually, hashlane
from tests.support.wire import KIB, MIB
from tools.seaweed import aws_settings

KEPT, REUSED, UNUSED, FRESH = (random.Random(seed).randbytes(8 * KIB) for seed in range(4))
SMALL = ("--chunker=fixed", "--average-bytes=4KiB")


def fill(dedup):
    """Only `kept` still has an index. The store still has its record of `gone`."""
    dedup.add(KEPT, "kept", *SMALL)
    dedup.add(REUSED + UNUSED, "gone", *SMALL)
    dedup.index("gone").unlink()
    (dedup.folder / "input").write_bytes(REUSED + FRESH)
    return dedup


def aged_store(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    dedup = fill(Dedup(folder))
    age(dedup.store)
    return dedup


@pytest.fixture
def dedup(tmp_path):
    return aged_store(tmp_path / "work")


def adding(dedup):
    return ["add", dedup.folder / "input", "--index", dedup.index("new"), *SMALL]


def pruning(dedup):
    """It names the indexes that there are just now, and has no grace."""
    return ["prune", *dedup.folder.glob("*.caibx"), "--grace=0", *forgetting(dedup)]


def forgetting(dedup):
    return ["--forget", dedup.index("gone")]


def prune_but_kept(dedup, *flags):
    return dedup.prune(dedup.index("kept"), *forgetting(dedup), *flags)


def claims(dedup):
    return list(dedup.store.glob(".hashlane/add-*"))


def check_both_restore(dedup):
    assert (dedup.restore("kept"), dedup.restore("new")) == (KEPT, REUSED + FRESH)


def check_new_is_recorded(dedup):
    """Away from the other index, nothing but its record protects it."""
    dedup.index("new").unlink()
    age(dedup.store)
    assert b"new.caibx" in dedup.run(*pruning(dedup), code=1).stderr


def test_it_deletes_only_unneeded_chunks(dedup):
    chunk = dedup.chunk(bytes(32))
    others = [
        chunk.with_suffix(".txt"),
        chunk.with_name("f" * 64 + ".cacnk"),
        dedup.store / chunk.name,
    ]
    for path in [*others, chunk.with_suffix("")]:
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(b"other")
    chunk.symlink_to(others[0])
    age(dedup.store)
    before = set(dedup.store.rglob("*"))
    dry = prune_but_kept(dedup, "--dry-run")
    assert set(dedup.store.rglob("*")) == before
    assert prune_but_kept(dedup) == dry | {"dry_run": False}
    assert (dry["needed_chunks"], dry["deleted_chunks"]) == (2, 5)
    needed = [dedup.chunk(id_) for _, id_ in entries(dedup.index("kept"))]
    files = {*needed, *others, chunk}
    left = {path for path in dedup.store.rglob("*") if ".hashlane" not in path.parts}
    assert left == files | {path.parent for path in files} - {dedup.store}


def test_it_deletes_nothing_on_doubt(dedup):
    before, elsewhere = dedup.chunk_files(), Dedup(dedup.folder, dedup.folder / "other")
    elsewhere.add(KEPT[: 4 * KIB] + FRESH, "foreign", *SMALL)
    elsewhere.add(b"", "empty")
    dedup.index("cut").write_bytes(dedup.index("kept").read_bytes()[:-1])
    for names, phrase in [
        ("kept absent", b"No such file"),
        ("kept cut", b"truncated"),
        ("kept foreign", b"wrong store"),
        ("empty", b"need no chunk"),
    ]:
        assert phrase in dedup.run("prune", *map(dedup.index, names.split()), code=1).stderr
    assert dedup.chunk_files() == before
    hashlane("dedup", "prune", dedup.index("kept"), "--store=http://127.0.0.1:1", code=2)
    assert b"casync" in hashlane("dedup", "prune", "-h").stdout


def test_the_grace_covers_the_chunks_that_a_finished_add_reused(dedup):
    dedup.run(*adding(dedup))
    pruned = prune_but_kept(dedup)
    assert (pruned["spared_chunks"], pruned["deleted_chunks"]) == (4, 2)
    check_both_restore(dedup)
    assert claims(dedup) == []


def test_an_add_is_spared_however_long_it_pauses_and_not_once_it_is_killed(dedup):
    for is_killed, count in [(True, 9), (False, 7)]:
        with dedup.start_add("new", *SMALL) as job:
            job.stdin.write(REUSED + FRESH + bytes(16 * MIB))
            job.stdin.flush()
            eventually(lambda count=count: len(dedup.chunk_files()) >= count)
            age(dedup.store)
            assert prune_but_kept(dedup, "--grace=0")["spared_chunks"] == 5
            if is_killed:
                job.kill()
            job.communicate()
        if is_killed:
            assert prune_but_kept(dedup)["deleted_chunks"] == 5
            assert claims(dedup) == []
    assert dedup.restore("new") == REUSED + FRESH + bytes(16 * MIB)


ADD_CALLS = [
    "mkdir,mkdirat",
    "flock",
    "write",
    "linkat",
    "syncfs",
    "fsync",
    "utimensat",
    "unlink,unlinkat",
]
PRUNE_CALLS = ["flock", "getdents64", "linkat", "unlink,unlinkat", "rmdir,unlinkat"]


@pytest.mark.parametrize(
    ("first", "second", "call"),
    [
        *((adding, pruning, call) for call in ADD_CALLS),
        *((pruning, adding, call) for call in PRUNE_CALLS),
    ],
)
def test_one_runs_while_the_other_stands_at_each_call(tmp_path, first, second, call):
    for number in itertools.count(1):
        dedup = aged_store(tmp_path / "work")
        arguments = ["dedup", *first(dedup), "--store", dedup.store]
        with ThreadPoolExecutor() as pool:
            with stopped_at(tmp_path, call, number, *arguments) as is_stopped:
                # It may have to wait for the other's lock.
                other = pool.submit(dedup.run, *second(dedup))
                wait([other], timeout=0.3)
            other.result()
        check_both_restore(dedup)
        assert len(dedup.chunk_files()) == 6
        check_new_is_recorded(dedup)
        if not is_stopped:
            break
    assert number > 1


@pytest.mark.parametrize("call", ["linkat", "fsync", "unlink,unlinkat"])
def test_an_add_that_is_killed_leaves_no_index_without_its_record(tmp_path, call):
    for number in itertools.count(1):
        dedup = aged_store(tmp_path / "work")
        arguments = ["dedup", *adding(dedup), "--store", dedup.store]
        is_killed = killed_at(tmp_path, call, number, *arguments)
        if not dedup.index("new").exists():
            dedup.run(*adding(dedup))
        dedup.run(*pruning(dedup))
        check_both_restore(dedup)
        assert len(list(dedup.store.glob(".hashlane/index-*"))) == 2
        check_new_is_recorded(dedup)
        if not is_killed:
            break
    assert number > 1


@pytest.mark.parametrize(
    ("call", "number"), [("linkat", 1), *(("unlink,unlinkat", number) for number in (1, 2, 4))]
)
def test_a_killed_prune_holds_nothing_up(dedup, tmp_path, call, number):
    arguments = ["dedup", *pruning(dedup), "--store", dedup.store]
    assert killed_at(tmp_path, call, number, *arguments)
    dedup.run(*adding(dedup), timeout=30)
    dedup.run(*pruning(dedup))
    check_both_restore(dedup)
    assert len(dedup.chunk_files()) == 6


@pytest.fixture
def bucket():
    with MockBucket() as bucket:
        bucket.start()
        yield bucket


def in_bucket(folder, bucket, key="test"):
    return Dedup(folder, "s3://chunks", aws_settings(bucket.port, key=key))


class Gate:
    """Holds one request of the keys called `held`."""

    def __init__(self, number):
        self.left, self.reached, self.opened = (
            itertools.count(number - 1, -1),
            *(threading.Event() for _ in "12"),
        )

    def __call__(self, exchange):
        if "Credential=held/" in exchange.headers["Authorization"] and next(self.left) == 0:
            self.reached.set()
            self.opened.wait()


@pytest.mark.parametrize(("first", "second"), [(adding, pruning), (pruning, adding)])
def test_in_a_bucket_one_runs_while_the_other_waits_at_each_request(
    tmp_path, bucket, first, second
):
    dedup, held = fill(in_bucket(tmp_path, bucket)), in_bucket(tmp_path, bucket, "held")
    stored = bucket.objects.copy()
    for number in itertools.count(1):
        bucket.objects, bucket.before_each = stored.copy(), (gate := Gate(number))
        bucket.times.clear()
        dedup.index("new").unlink(missing_ok=True)
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(held.run, *first(dedup))
            eventually(lambda: gate.reached.is_set() or waiting.done())  # noqa: B023
            other = pool.submit(dedup.run, *second(dedup))
            wait([other], timeout=0.4)
            gate.opened.set()
            other.result(), waiting.result()
        check_both_restore(dedup)
        assert len(bucket.chunks()) == 6 and "/chunks/.hashlane/prune" not in bucket.objects
        if not gate.reached.is_set():
            break
    assert number > 10


def test_in_a_bucket_an_add_that_was_taken_for_dead_fails(tmp_path, bucket):
    dedup = fill(in_bucket(tmp_path, bucket))
    with dedup.start_add("new", *SMALL) as job:
        job.stdin.write(REUSED + FRESH + bytes(16 * MIB))
        job.stdin.flush()
        eventually(lambda: len(bucket.chunks()) == 9)
        bucket.times.clear()
        assert prune_but_kept(dedup)["deleted_chunks"] == 7
        errors = job.communicate()[1]
    assert job.returncode == 1 and b"for dead" in errors and not dedup.index("new").exists()


@pytest.mark.full
def test_in_a_bucket_a_killed_prune_holds_an_add_up_for_a_minute(tmp_path, bucket):
    dedup, start = fill(in_bucket(tmp_path, bucket)), time.monotonic()
    bucket.objects["/chunks/.hashlane/prune"] = b"of a dead prune"
    assert b"waiting for a prune" in dedup.run(*adding(dedup)).stderr
    assert time.monotonic() - start > 60
    check_both_restore(dedup)


def test_in_a_bucket_the_mark_stays_after_a_deletion_that_may_yet_take_effect(tmp_path, bucket):
    dedup = fill(in_bucket(tmp_path, bucket))
    bucket.times.clear()
    # The first deletion is that of the record.
    bucket.script["POST"] = [serve, refuse(504)]
    assert prune_but_kept(dedup)["deleted_chunks"] == 4
    assert len(bucket.chunks()) == 2 and "/chunks/.hashlane/prune" in bucket.objects
