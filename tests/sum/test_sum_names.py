"""A file passes under its own name, or the result says how it was found."""

import json
import os
import pty
import shutil
import subprocess
import sys
import unicodedata

import pytest

from tests.support.tools import hashlane, program, run
from tests.support.wire import digest
from tools.served import ENVIRONMENT, HASHLANE

HEX = digest(b"abc", "sha256").hex()
COMPOSED, DECOMPOSED = (unicodedata.normalize(form, "été/récolte") for form in ("NFC", "NFD"))
ODD_NAMES = [
    *("Icon\r", "Icon", "a\rb", "a\nb", "a\\b", "a\\n", " lead", "trail ", "*star", "#hash"),
    *(";semi", "-", "100%25", "x) = 00", f"name {HEX}", f"name:{HEX}", "\ufeffmark", "\x1b[8m"),
    *(COMPOSED, DECOMPOSED, os.fsdecode(b"\xe9")),
]


def plant(folder, *names, content=b"abc"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@pytest.fixture
def check(tmp_path):
    def run_check(listed, *flags, code=0, name="list"):
        (tmp_path / name).write_bytes(listed if isinstance(listed, bytes) else listed.encode())
        done = hashlane("sum", "-c", "--json", *flags, name, cwd=tmp_path, code=code)
        return json.loads(done.stdout), done.stderr.decode()

    return run_check


@pytest.mark.parametrize("flags", [[], ["--tag"], ["-asha256"], ["-amd5,sha256"]], ids=str)
@pytest.mark.parametrize("names", [ODD_NAMES, ["Icon\r"], ["a", "Icon\r"]], ids=len)
@pytest.mark.parametrize("place", [[], ["--source=."]], ids=str)
def test_its_own_list_passes_an_intact_copy_whatever_the_names(tmp_path, names, flags, place):
    for name in names:
        plant(tmp_path / "first", name, content=os.fsencode(name))
    listed = hashlane("sum", "-r", *flags, *place, cwd=tmp_path / "first").stdout
    (tmp_path / "list").write_bytes(listed)
    copy = shutil.copytree(tmp_path / "first", tmp_path / "copy")
    hashlane("sum", "-c", "--strict", "../list", *place, cwd=copy)
    hashlane("sum", "-c", "../list", "--audit=.", *place, cwd=copy)
    hashlane("sum", "-c", "list", "--audit=copy", cwd=tmp_path)


@pytest.mark.parametrize(
    ("listed", "is_from_windows"),
    [
        (f"{HEX}  d\\a\r\n{HEX}  d/b\r\n", True),
        (f"{HEX}  d\\a\n{HEX}  d/b\n".encode("utf-16"), True),
        (f"{HEX}  d\\a\n{HEX}  d\\b\n", True),
        (f"{HEX}  d\\a\n{HEX}  d/b\n", False),
    ],
    ids=["crlf", "utf-16", "no slash", "unix"],
)
@pytest.mark.parametrize("flags", [[], ["--audit=d"]])
def test_backslashes_are_slashes_only_from_windows(check, tmp_path, listed, is_from_windows, flags):
    plant(tmp_path, "d/a", "d/b")
    found, said = check(listed, *flags, code=int(not is_from_windows))
    guessed = [(each["path"], each["listed_as"]) for each in found if "respelling" in each]
    assert guessed[:1] == [("d/a", "d\\a")] * is_from_windows
    assert ("with slashes for the backslashes" in said) == is_from_windows


@pytest.mark.parametrize(("version", "meant"), [("1.0", "100%.txt"), ("0.97", "100%25.txt")])
def test_a_manifest_is_decoded_as_its_version_says(check, tmp_path, version, meant):
    (tmp_path / "bagit.txt").write_text(f"BagIt-Version: {version}\n")
    plant(tmp_path, "data/100%.txt", "data/100%25.txt")
    manifest = {"listed": f"{HEX}  data/100%25.txt\n", "name": "manifest-sha256.txt"}
    assert check(**manifest)[0] == [
        {"path": f"data/{meant}", "status": "ok", "algorithm": "sha256"}
    ]
    (tmp_path / "data" / meant).unlink()
    check(**manifest, code=1)


def test_a_bag_of_the_library_of_congress_passes(tmp_path):
    plant(tmp_path, "100%25", "a\nb", "plain")
    run(sys.executable, "-m", "bagit", "--quiet", "--sha256", tmp_path)
    hashlane("sum", "-c", "manifest-sha256.txt", "--audit=data", cwd=tmp_path)


@pytest.mark.parametrize(("listed", "stored"), [(COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED)])
@pytest.mark.parametrize("flags", [[], ["--audit=d"], ["--source=."]])
def test_a_name_is_found_in_another_unicode_form(check, tmp_path, listed, stored, flags):
    plant(tmp_path / "d", stored, "plain")
    lines = f"{HEX}  d/plain\n{HEX}  d/{listed}\n"
    found, said = check(lines, *flags)
    assert (found[1]["path"], found[1]["listed_as"]) == (f"d/{stored}", f"d/{listed}")
    assert "another Unicode form" in said
    plant(tmp_path / "d", stored, content=b"changed")
    check(lines, "--ignore-missing", *flags, code=1)


def test_two_files_that_fit_a_name_are_no_match(check, tmp_path):
    plant(tmp_path, "plain", "\xe9\xe9", "e\u0301e\u0301")
    found, _ = check(f"{HEX}  plain\n{HEX}  \xe9e\u0301\n", "--ignore-missing", code=1)
    assert "several files" in found[1]["error"]


def test_a_listed_twin_does_not_stand_in_for_a_lost_file(check, tmp_path):
    plant(tmp_path, COMPOSED)
    check(f"{HEX}  {COMPOSED}\n{HEX}  {DECOMPOSED}\n", code=1)


def test_only_a_list_of_one_line_means_the_file_beside_it(check, tmp_path):
    plant(tmp_path, "app.deb", "other")
    line = f"{HEX}  /builder/out/app.deb\n"
    assert "beside the list" in check(line, name="app.deb.sha256")[1]
    check(line + f"{HEX}  other\n", name="app.deb.sha256", code=1)
    check(line.replace("app.deb", "else.deb"), name="app.deb.sha256", code=1)


@pytest.fixture
def debian_package(tmp_path):
    """Has dpkg write a source package's `.dsc` and `.changes`."""
    author = "A B <a@example.org>"
    source = tmp_path / "gadget-1.0"
    files = {
        "source/format": "3.0 (native)\n",
        "control": f"Source: gadget\nSection: misc\nPriority: optional\nMaintainer: {author}\n\n"
        "Package: gadget\nArchitecture: all\nDescription: a gadget\n",
        "changelog": f"gadget (1.0) unstable; urgency=low\n\n  * Merge {HEX[:40]}.\n\n"
        f" -- {author}  Mon, 01 Jan 2024 00:00:00 +0000\n",
    }
    for name, text in files.items():
        plant(source / "debian", name, content=text.encode())
    run(program("dpkg-source"), "--build", source.name, cwd=tmp_path)
    changes = run(program("dpkg-genchanges"), "-S", cwd=source).stdout
    (tmp_path / "gadget_1.0.changes").write_bytes(changes)
    return tmp_path / "gadget_1.0.tar.xz"


@pytest.mark.parametrize("name", ["gadget_1.0.dsc", "gadget_1.0.changes"])
def test_what_dpkg_writes_is_checked_with_its_sizes(check, debian_package, name):
    listed = debian_package.with_name(name).read_text()
    found, _ = check(listed, "--strict")
    algorithms = {each["algorithm"] for each in found if each["path"] == debian_package.name}
    assert algorithms == {"md5", "sha1", "sha256"}
    size = debian_package.stat().st_size
    found, _ = check(listed.replace(f" {size} ", f" {size + 1} "), "--quiet", code=1)
    assert {(each["size_bytes"], each["expected_size_bytes"]) for each in found} == {
        (size, size + 1)
    }
    debian_package.write_bytes(bytes(size))
    check(listed, code=1)


def on_terminal(*arguments, cwd):
    leader, follower = pty.openpty()
    with open(leader, "rb", buffering=0) as screen, open(follower, "wb") as terminal:
        subprocess.run(
            [HASHLANE, *arguments], stdout=terminal, cwd=cwd, env=ENVIRONMENT, check=False
        )
        return screen.read(4096)


def test_control_characters_reach_a_pipe_but_no_terminal_and_no_error(tmp_path):
    plant(tmp_path, "d/a\x1b[8m\u009b", "d/twin")
    listed = hashlane("sum", "-r", "d", cwd=tmp_path).stdout
    assert b"a\x1b[8m" in listed
    (tmp_path / "list").write_bytes(listed)
    for arguments in (
        ["sum", "-r", "d"],
        ["sum", "-r", "d", "--json"],
        ["sum", "-c", "list"],
        ["sum", "-c", "list", "--audit=d"],
        ["dedup", "scan", "d"],
    ):
        shown = on_terminal(*arguments, cwd=tmp_path)
        assert b"[8m" in shown and b"\x1b" not in shown and "\u009b".encode() not in shown
    for command in (["sum"], ["sum", "-c"], ["dedup", "scan"], ["dedup", "info"]):
        said = hashlane(*command, "gone\x1b[8m", cwd=tmp_path, code=None).stderr
        assert b"gone\\x1b[8m" in said
