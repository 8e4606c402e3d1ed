"""`hashlane compare` of folders and of a server's sources."""

import os
import random
import shutil

import pytest

from tests.support.jobs import COMPOSED, DECOMPOSED, compared, statuses
from tests.support.sources import write_files
from tests.support.tools import hashlane, run
from tests.support.wire import MIB, digest

FILES = {name: name.encode() for name in ("a", "a.txt", "b/c", "b0", "-", "gone", "moves", "edit")}
FILES |= {"empty": b"", "large": random.Random(1).randbytes(3 * MIB)}
CHANGES = {"edit": "changed", "large": "changed", "gone": "missing", "b/new": "new"}
CHANGES |= {"b/moved": "moved"}


@pytest.fixture
def here(tmp_path):
    shutil.copytree(write_files(tmp_path / "a", FILES), tmp_path / "b")
    return tmp_path


def change(copy):
    flipped = FILES["large"][:-1] + bytes([FILES["large"][-1] ^ 1])
    write_files(copy, {"edit": b"longer", "large": flipped, "b/new": b"gond"})
    (copy / "gone").unlink()
    (copy / "moves").rename(copy / "b/moved")


def test_a_copy_passes_and_each_change_is_found(here):
    done = hashlane("compare", "a", "b/", cwd=here)
    assert done.stdout.decode().splitlines() == [f"{n}: OK (read, blake3)" for n in sorted(FILES)]
    change(here / "b")
    found = compared("a", "b", "-asha256", cwd=here, code=1)
    assert statuses(found) == CHANGES and found["b/moved"]["from"] == "moves"
    edit = found["edit"]
    assert (edit["expected_size_bytes"], edit["size_bytes"]) == (4, 6)
    assert [edit["expected"], edit["actual"]] == [
        digest(data, "sha256").hex() for data in (b"edit", b"longer")
    ]
    done = hashlane("compare", "-q", "a", "b", cwd=here, code=1)
    assert b"OK" not in done.stdout and b"b/moved: MOVED from moves\n" in done.stdout
    assert b"comparison: 6 ok, 2 changed, 1 missing, 1 new, 1 moved, 0 unreadable" in done.stderr


@pytest.mark.parametrize(
    "sides", [("source://all/a", "b"), ("a", "source://b"), ("source://all/a/", "source://b/")]
)
def test_a_servers_source_is_hashed_there_and_nothing_is_uploaded(here, start_server, sides):
    server = start_server(f"--source=all={here}", f"--source=b={here / 'b'}")
    flags = [*sides, "--server", server.address]
    assert set(compared(*flags, cwd=here)) == set(FILES)
    change(here / "b")
    assert statuses(compared(*flags, cwd=here, code=1)) == CHANGES
    calls = server.metric("hashlane_requests_total")
    assert calls == server.metric("hashlane_requests_total", method="HashObjects") > 0


def test_names_pair_across_unicode_forms_but_contents_must_still_match(here):
    write_files(here / "a", {f"{DECOMPOSED}/same": b"1", f"{DECOMPOSED}/other": b"2"})
    write_files(here / "b", {f"{COMPOSED}/same": b"1", f"{COMPOSED}/other": b"3"})
    found = compared("a", "b", cwd=here, code=1)
    assert statuses(found) == {f"{COMPOSED}/other": "changed"}
    assert found[f"{COMPOSED}/same"]["listed_as"] == f"{DECOMPOSED}/same"


def test_an_empty_file_does_not_move_and_a_file_is_no_folder(here):
    (here / "b/empty").rename(here / "b/other")
    (here / "b/a").unlink()
    write_files(here / "b", {"a/inside": b"x", b"\xe9": b"y"})
    assert statuses(compared("a", "b", cwd=here, code=1)) == {
        "a": "missing",
        "empty": "missing",
        "a/inside": "new",
        "other": "new",
        "\ufffd": "new",
    }


def test_exclusions_and_links_hold_for_both_sides(here):
    write_files(here / "a", {"logs/1": b"1"})
    write_files(here / "b", {"b/2.log": b"2"})
    (here / "b/link").symlink_to("a")
    os.mkfifo(here / "a/pipe")
    flags = ["a", "b", "--exclude=./logs", "--exclude=*.log"]
    assert statuses(compared(*flags, cwd=here, code=1)) == {"link": "new"}
    assert b"1 special file" in hashlane("compare", *flags, "--skip-links", cwd=here).stderr


def test_nothing_proves_nothing(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
    assert b"nothing was proved" in hashlane("compare", "a", "b", cwd=tmp_path, code=1).stderr


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        ("a ./a/", 2, "same place"),
        ("a gs://bucket", 2, "expected a folder"),
        ("a source://data", 2, "needs --server"),
        ("a b --profile-a=old", 2, "no bucket"),
        ("a b -a sha512/8", 2, "by chance"),
        ("a b --exclude=[", 2, "--exclude"),
        ("a b --journal=b/b/journal", 2, "lies among the files"),
        ("a absent", 3, "absent: No such file"),
        ("a/a b", 3, "a/a: not a directory"),
        ("a s3://bucket", 3, "no credentials"),
    ],
)
def test_a_mistake_is_named(here, words, code, cause):
    done = hashlane("compare", *words.split(), cwd=here, code=code)
    assert cause in done.stderr.decode() and not done.stdout


def test_links_into_the_original_are_no_copy_but_hard_links_are(here):
    run("cp", "-as", here / "a", here / "soft")
    run("cp", "-al", here / "a", here / "hard")
    found = compared("a", "soft", cwd=here, code=1)
    assert statuses(found) == dict.fromkeys(FILES, "unreadable")
    assert "only a link" in found["large"]["error"]
    assert statuses(compared("a", "hard", cwd=here)) == {}
    assert statuses(compared("soft", "a", cwd=here)) == {}


@pytest.mark.parametrize("folder", ["a/.", "./a", "/a/", "a//"])
def test_a_sources_folder_may_be_spelt_loosely(here, start_server, folder):
    server = start_server(f"--source=all={here}")
    found = compared("b", f"source://all/{folder}", "--server", server.address, cwd=here)
    assert len(found) == len(FILES) and statuses(found) == {}


@pytest.mark.parametrize("sides", [("a", "source://all/typo"), ("source://all/typo", "a")])
def test_a_side_without_files_is_named(here, start_server, sides):
    server = start_server(f"--source=all={here}")
    done = hashlane("compare", *sides, "--server", server.address, cwd=here, code=1)
    assert b"source://all/typo has no file; check its name" in done.stderr
