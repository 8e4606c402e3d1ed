"""A prune loses no index that its user forgot to name."""

import hashlib
import os
import random
import re
import shutil

import pytest

from tests.support.dedup import Dedup, age, overwrite
from tests.support.tools import program, run
from tools.served import ROOT

DATA = {name: random.Random(name).randbytes(9000) for name in ("monday", "tuesday", "wednesday")}


@pytest.fixture
def dedup(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    dedup = Dedup(tmp_path)
    for name, data in DATA.items():
        dedup.add(data, name)
    age(dedup.store)
    return dedup


def records(dedup):
    return sorted(dedup.store.glob(".hashlane/index-*"))


def snapshot(dedup):
    return {path: path.is_file() and path.read_bytes() for path in dedup.store.rglob("*")}


def refusal(dedup, *flags, code=1):
    """The message of a prune that names only Wednesday, and must change nothing."""
    before = snapshot(dedup)
    done = dedup.run("prune", dedup.index("wednesday"), *flags, code=code, cwd=dedup.folder)
    assert (snapshot(dedup), done.stdout) == (before, b"")
    return done.stderr.decode()


def blockers(dedup, *flags):
    return sorted(re.findall(r"^  (?:.*/)?(.*?): ", refusal(dedup, *flags), re.MULTILINE))


def deleted(dedup, *flags):
    return dedup.prune(dedup.index("wednesday"), *flags)["deleted_chunks"]


def move_away(dedup, name):
    return dedup.index(name).rename(dedup.folder / "elsewhere" / f"{name}.moved")


def test_a_record_protects_an_index_wherever_it_is(dedup):
    moved = move_away(dedup, "monday")
    assert blockers(dedup) == blockers(dedup, "--dry-run") == ["monday.caibx", "tuesday.caibx"]
    assert hashlib.sha256(moved.read_bytes()).hexdigest()[:16] in refusal(dedup)
    assert blockers(dedup, moved) == blockers(dedup, "--forget", moved) == ["tuesday.caibx"]
    assert deleted(dedup, moved, "--forget", dedup.index("tuesday")) == 1
    assert dedup.run("restore", moved, "-").stdout == DATA["monday"]


def test_the_store_holds_no_local_path(dedup):
    assert len(records(dedup)) == 3
    for path, contents in snapshot(dedup).items():
        stored = os.fsencode(path.relative_to(dedup.store)) + (contents or b"")
        assert dedup.folder.name.encode() not in stored


@pytest.mark.parametrize("name", ["theirs.caibx", "no extension"])
def test_casyncs_index_beside_a_named_one_is_protected(dedup, name):
    (source := dedup.folder / "source").write_bytes(b"by casync")
    run(program("casync"), "make", f"--store={dedup.store}", dedup.index("theirs"), source)
    dedup.index("theirs").rename(dedup.folder / name)
    age(dedup.store)
    assert blockers(dedup, dedup.index("monday"), dedup.index("tuesday")) == [name]


def test_the_folder_that_a_named_link_leads_to_is_searched(dedup):
    for record in records(dedup):
        record.unlink()
    move_away(dedup, "monday")
    dedup.index("wednesday").symlink_to(move_away(dedup, "wednesday"))
    assert blockers(dedup) == ["monday.moved", "tuesday.caibx"]


def test_only_an_index_that_would_lose_a_chunk_stands_in_the_way(dedup):
    dedup.add(DATA["wednesday"], "same chunks", "--max-bytes=1MiB")
    Dedup(dedup.folder, dedup.folder / "other store").add(b"other", "of another store")
    (dedup.folder / "notes.caibx").write_text("not an index")
    os.mkfifo(dedup.folder / "pipe.caibx")
    age(dedup.store)
    assert deleted(dedup, dedup.index("monday"), "--forget", dedup.index("tuesday")) == 1


def test_what_cannot_be_read_stands_in_the_way_until_it_is_given_up(dedup):
    move_away(dedup, "monday")
    for record in records(dedup):
        overwrite(record, record.read_bytes()[:-32])
    dedup.index("cut").write_bytes(dedup.index("tuesday").read_bytes()[:-40])
    age(dedup.store)
    assert blockers(dedup, dedup.index("tuesday")) == ["an index", "cut.caibx"]
    assert deleted(dedup, dedup.index("tuesday"), "--forget-unnamed") == 1


def test_a_recent_record_spares_its_chunks_and_is_not_forgotten(dedup):
    for record in records(dedup):
        os.utime(record)
    pruned = dedup.prune(dedup.index("wednesday"), "--forget-unnamed")
    assert [pruned[key] for key in ("spared_chunks", "forgotten_indexes")] == [2, 0]
    assert deleted(dedup) == 0
    assert blockers(dedup, "--grace=0") == ["monday.caibx", "tuesday.caibx"]


@pytest.mark.parametrize("how", ["path", "name", "id"])
def test_an_index_whose_file_is_gone_is_forgotten(dedup, how):
    index = dedup.index("monday")
    id_ = hashlib.sha256(index.read_bytes()).hexdigest()[:16]
    index.unlink()
    flags = [
        dedup.index("tuesday"),
        "--forget",
        {"path": index, "name": index.name, "id": id_}[how],
    ]
    before = snapshot(dedup)
    assert (deleted(dedup, *flags, "--dry-run"), snapshot(dedup)) == (1, before)
    assert (deleted(dedup, *flags), len(records(dedup))) == (1, 2)
    assert deleted(dedup, dedup.index("tuesday"), "--forget", index) == 0


def test_forget_guesses_nothing(dedup):
    dedup.add(b"namesake", "elsewhere/monday")
    age(dedup.store)
    dedup.index("monday").unlink()
    assert "no such index" in refusal(dedup, "--forget", "mondai.caibx")
    assert "no such index" in refusal(dedup, "--forget", "typo/monday.caibx")
    assert "both to keep and to forget" in refusal(dedup, "--forget", "wednesday.caibx", code=2)
    done = dedup.run("prune", dedup.index("wednesday"), "--forget=monday.caibx", code=1)
    assert b"several such indexes" in done.stderr
    assert blockers(dedup, "--forget", dedup.index("monday")) == ["monday.caibx", "tuesday.caibx"]


@pytest.mark.parametrize("twin", ["twin", "elsewhere/twin"])
def test_forgetting_a_backup_keeps_another_of_the_same_data(dedup, twin):
    dedup.add(DATA["monday"], twin)
    age(dedup.store)
    tuesday, forget = dedup.index("tuesday"), ["--forget", dedup.index("monday")]
    assert blockers(dedup, tuesday) == ["monday.caibx", "twin.caibx"]
    assert blockers(dedup, tuesday, *forget) == ["twin.caibx"]
    assert deleted(dedup, tuesday, dedup.index(twin), *forget) == 0
    assert blockers(dedup, tuesday) == blockers(dedup, tuesday, *forget) == ["twin.caibx"]
    assert deleted(dedup, tuesday, "--forget", dedup.index(twin)) == 1


def test_a_copy_of_a_named_index_is_not_forgotten(dedup):
    shutil.copy(dedup.index("wednesday"), dedup.index("copy"))
    assert deleted(dedup, "--forget", dedup.index("copy"), "--forget-unnamed") == 2
    assert (dedup.restore("copy"), len(records(dedup))) == (DATA["wednesday"], 1)


def test_an_index_is_forgotten_for_good_unless_it_is_added_again(dedup):
    flags = [dedup.index("tuesday"), "--grace=36500d"]
    assert deleted(dedup, *flags, "--forget", dedup.index("monday")) == 0
    assert deleted(dedup, dedup.index("tuesday")) == 1
    dedup.add(DATA["monday"], "monday")
    assert blockers(dedup, "--grace=0") == ["monday.caibx", "tuesday.caibx"]


def test_force_forgets_the_index_that_it_replaces(dedup):
    dedup.index("monday").rename(dedup.index("moved"))
    for name in ("moved", "tuesday"):
        dedup.add(DATA["wednesday"], name, "--force")
    assert deleted(dedup) == 2


@pytest.mark.parametrize("twin", ["added", "symlink_to", "hardlink_to"])
def test_force_keeps_an_index_that_lives_on_under_another_name(dedup, twin):
    if twin == "added":
        dedup.add(DATA["monday"], "latest")
    else:
        getattr(dedup.index("latest"), twin)(dedup.index("monday"))
    dedup.add(DATA["wednesday"], "latest", "--force")
    move_away(dedup, "monday")
    age(dedup.store)
    assert blockers(dedup) == ["monday.caibx", "tuesday.caibx"]


def test_a_repeated_or_refused_add_leaves_no_more_records(dedup):
    dedup.add(DATA["monday"], "monday")
    dedup.add(DATA["monday"], "monday", "--force")
    for other in (b"", b"other"):
        dedup.run("add", "-", "--index", dedup.index("monday"), input=other, code=1)
    assert len(records(dedup)) == 3


def test_casync_collects_garbage_beside_the_records(dedup):
    run(program("casync"), "gc", f"--store={dedup.store}", dedup.index("monday"))
    assert (len(dedup.chunk_files()), len(records(dedup))) == (1, 3)
    assert dedup.restore("monday") == DATA["monday"]


def copy_of_released(name, folder):
    shutil.copytree(ROOT / "tests/fixtures/released" / name, folder, dirs_exist_ok=True)
    dedup = Dedup(folder)
    dedup.add(DATA["wednesday"], "wednesday")
    age(dedup.store)
    return dedup


@pytest.mark.parametrize("name", ["dedup", "dedup-casync"])
def test_a_store_without_records_prunes_without_loss(tmp_path, name):
    dedup = copy_of_released(name, tmp_path)
    assert blockers(dedup) == ["squares.caibx"]
    assert deleted(dedup, dedup.index("squares")) == 0
    dedup.verify("squares")


def test_stored_records_keep_their_meaning(tmp_path):
    dedup = copy_of_released("dedup-records", tmp_path)
    # `forgotten.caibx` lies there too, with its chunk.
    assert blockers(dedup) == ["recorded.caibx"]
    assert deleted(dedup, "--forget=recorded.caibx") == 2
