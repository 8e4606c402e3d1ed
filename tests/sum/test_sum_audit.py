"""hashlane sum -c --audit, beside hashdeep -a."""

import json
import os

import pytest

from tests.support.tools import hashlane, program, run
from tests.support.wire import digest
from tools.planted_tree import by_hashdeep, by_hashlane, plant_changes, write_tree

CHANGES = {
    "tree/b": "changed",
    "tree/sub/c": "missing",
    "tree/sub/e": "new",
    "tree/moved": "moved",
}


@pytest.fixture
def here(tmp_path):
    (tmp_path / "tree/sub").mkdir(parents=True)
    for name in ("a", "b", "sub/c", "sub/d"):
        (tmp_path / "tree" / name).write_text(name)
    (tmp_path / "list").write_bytes(hashlane("sum", "-r", "tree", cwd=tmp_path).stdout)
    return tmp_path


def change(here):
    (here / "tree/b").write_text("other")
    (here / "tree/sub/c").unlink()
    (here / "tree/sub/d").rename(here / "tree/moved")
    (here / "tree/sub/e").write_text("new")


def findings(here, *arguments, code=1):
    done = hashlane("sum", "-c", "-q", "--json", *arguments, cwd=here, code=code)
    return {found["path"]: found["status"] for found in json.loads(done.stdout)}


def test_it_agrees_with_hashdeep_on_twenty_thousand_files(tmp_path):
    write_tree(tmp_path / "tree", max_bytes=200)
    known = run(program("hashdeep"), "-r", "-l", "tree", cwd=tmp_path).stdout
    (tmp_path / "known").write_bytes(known)
    planted = plant_changes(tmp_path, "tree")
    ours = hashlane("sum", "-c", "--json", "known", "--audit", "tree", cwd=tmp_path, code=1)
    theirs = run("hashdeep", "-r", "-l", "-avvv", "-k", "known", "tree", cwd=tmp_path, code=1)
    assert by_hashlane(ours.stdout) == by_hashdeep(theirs.stdout) == planted


def test_text_and_json(here, where):
    audit = ["sum", "-c", "list", "--audit", "tree", *where]
    assert hashlane(*audit, cwd=here).stdout.count(b": OK\n") == 4
    change(here)
    done = hashlane(*audit, cwd=here, code=1)
    assert done.stdout.decode().splitlines() == [
        *("tree/a: OK", "tree/b: CHANGED", "tree/moved: MOVED from tree/sub/d"),
        *("tree/sub/e: NEW", "tree/sub/c: MISSING"),
    ]
    assert b"audit: 1 ok, 1 changed, 1 missing, 1 new, 1 moved, 0 unreadable" in done.stderr
    moved = json.loads(hashlane(*audit, "--json", cwd=here, code=1).stdout)[2]
    assert moved == {"path": "tree/moved", "from": "tree/sub/d", "status": "moved"}
    done = hashlane(*audit, "--status", cwd=here, code=1)
    assert done.stdout + done.stderr == b""


def test_a_source(here, start_server):
    change(here)
    server = start_server(f"--source=files={here}")
    for flags in (["--source=."], ["--source=files", "--server", server.address]):
        assert findings(here, "list", "--audit", "tree", *flags) == CHANGES


def test_names_may_be_absolute_or_relative_to_the_folder_or_the_list(here):
    (here / "link").symlink_to("tree")
    (here / "absolute").write_bytes(run(program("hashdeep"), "-r", here / "link").stdout)
    (here / "tree/SUMS").write_bytes(hashlane("sum", "-r", cwd=here / "tree").stdout)
    for listed in (["tree/SUMS"], ["tree/SUMS", "--relative-to-list"]):
        assert findings(here, *listed, "--audit", "tree", code=0) == {}
    (here / "tree/SUMS").unlink()
    for listed in ("list", "absolute"):
        for folder in ("./tree/", "link", here / "tree"):
            assert findings(here, listed, "--audit", folder, code=0) == {}


def test_a_copy_is_new_and_equal_files_pair_off(here):
    for name in ("x", "y", "z"):
        (here / "tree" / name).write_text("a")
    (here / "tree/a").unlink()
    found = findings(here, "list", "--audit", "tree")
    assert found == {"tree/x": "moved", "tree/y": "new", "tree/z": "new"}


def test_a_listed_link_is_followed(here):
    (here / "tree/a").rename(here / "outside")
    (here / "tree/a").symlink_to("../outside")
    assert findings(here, "list", "--audit", "tree", code=0) == {}
    (here / "outside").write_text("other")
    assert findings(here, "list", "--audit", "tree") == {"tree/a": "changed"}


@pytest.mark.parametrize("flags", [[], ["--source=."]])
def test_exclusions_hold_for_both_sides(here, flags):
    change(here)
    found = findings(here, "list", "--audit", "tree", "--exclude=sub", "--exclude=tree", *flags)
    assert found == {"tree/b": "changed", "tree/moved": "new"}


def test_a_name_that_is_not_utf8_moves(here):
    (here / "tree/a").rename(here / os.fsdecode(b"tree/\xe9"))
    (here / "list").write_bytes(hashlane("sum", "-r", "tree", cwd=here).stdout)
    (here / os.fsdecode(b"tree/\xe9")).rename(here / "tree/a")
    done = hashlane("sum", "-c", "-q", "--json", "list", "--audit", "tree", cwd=here, code=1)
    assert json.loads(done.stdout)[0]["from_base64"] == "dHJlZS/p"


def test_a_wrong_folder_or_list_is_named(here):
    for listed, folder, cause in [
        ("list", "absent", b"absent: No such file"),
        ("absent", "tree", b"absent: No such file"),
        ("tree/a", "tree", b"no properly formatted"),
    ]:
        done = hashlane("sum", "-c", listed, "--audit", folder, cwd=here, code=1)
        assert cause in done.stderr and not done.stdout


def test_a_list_made_inside_a_folder_that_holds_one_of_its_own_name(here):
    (here / "tree/sub").rename(here / "tree/tree")
    (here / "list").write_bytes(hashlane("sum", "-r", cwd=here / "tree").stdout)
    assert findings(here, "list", "--audit", "tree", code=0) == {}


def test_a_pattern_sees_only_the_names_that_a_walk_gives(here):
    assert findings(here, "list", "--audit=tree", f"--exclude={here.name}/tree/sub", code=0) == {}


@pytest.mark.parametrize("line", [f"tree/gone {'5e' * 32}", f"commit {'5e' * 20}", "Thank you"])
def test_even_prose_fails_it(here, line):
    with (here / "list").open("a") as listed:
        listed.write(f"{line}\n")
    done = hashlane("sum", "-c", "-q", "list", "--audit=tree", cwd=here, code=1)
    assert b"tree/gone: MISSING" in done.stdout or b"improperly formatted" in done.stderr


def test_a_folder_that_was_copied_into_itself_has_moved(here):
    (here / "tree").rename(here / "inner")
    (here / "tree").mkdir()
    (here / "inner").rename(here / "tree/tree")
    found = findings(here, "list", "--audit=tree")
    assert found == {f"tree/tree/{name}": "moved" for name in ("a", "b", "sub/c", "sub/d")}


def test_it_says_when_it_takes_names_as_relative_to_the_folder(here):
    audit = ["sum", "-c", "list", "--audit=tree"]
    assert b"relative" not in hashlane(*audit, cwd=here).stderr
    (here / "list").write_bytes(hashlane("sum", "-r", cwd=here / "tree").stdout)
    assert b"taken as relative to tree" in hashlane(*audit, cwd=here).stderr


def test_an_empty_file_does_not_move(here):
    (here / "tree/marker").touch()
    (here / "list").write_bytes(hashlane("sum", "-r", "tree", cwd=here).stdout)
    (here / "tree/marker").rename(here / "tree/lock")
    assert findings(here, "list", "--audit=tree") == {"tree/marker": "missing", "tree/lock": "new"}


@pytest.mark.parametrize("folder", ["./tree", "tree/", "{here}/tree"])
def test_a_report_spells_every_path_from_the_folder(here, folder):
    change(here)
    folder = folder.format(here=here)
    done = hashlane("sum", "-c", "--json", "list", "--audit", folder, cwd=here, code=1)
    report = json.loads(done.stdout)
    paths = [found[key] for found in report for key in ("path", "from") if key in found]
    names = ["a", "b", "moved", "sub/d", "sub/e", "sub/c"]
    assert paths == [f"{folder.rstrip('/')}/{name}" for name in names]
    assert (report[1]["expected"], report[1]["actual"]) == (
        digest(b"b").hex(),
        digest(b"other").hex(),
    )


def test_a_manifest_names_its_files_from_the_bag(here):
    (here / "bag").mkdir()
    (here / "tree").rename(here / "bag/data")
    manifest = hashlane("sum", "-asha256", "-r", "data", cwd=here / "bag").stdout
    (here / "bag/manifest-sha256.txt").write_bytes(manifest)
    audit = ["bag/manifest-sha256.txt", "--audit=bag/data"]
    assert findings(here, *audit, code=0) == {}
    (here / "bag/data").rename(here / "inner")
    (here / "bag/data").mkdir()
    (here / "inner").rename(here / "bag/data/data")
    assert set(findings(here, *audit).values()) == {"moved"}


def test_a_link_to_the_list_is_a_new_file(here):
    (here / "list").rename(here / "tree/list")
    (here / "tree/soft").symlink_to("list")
    (here / "tree/hard").hardlink_to(here / "tree/list")
    assert findings(here, "tree/list", "--audit=tree") == {"tree/soft": "new", "tree/hard": "new"}
