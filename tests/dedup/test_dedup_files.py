"""Owners, permissions, odd names, and files that change."""

import base64
import json
import os

import pytest

from tests.support.dedup import IS_ROOT, Dedup, age, open_to_all, unprivileged
from tests.support.stopping import stopped_at
from tests.support.tools import hashlane
from tests.support.wire import MIB


@pytest.fixture
def shared(data):
    """Any user can write in its store too."""
    with open_to_all() as dedup:
        dedup.add(data[:MIB])
        for folder in (dedup.store, *dedup.store.iterdir()):
            folder.chmod(0o777)
        yield dedup


def test_a_restore_keeps_the_owner_and_group_or_says_that_it_cannot(shared):
    out = shared.folder / "out"
    out.touch(0o640)
    owner = (4321, 4322) if IS_ROOT else (os.geteuid(), os.getgroups()[-1])
    os.chown(out, *owner)
    shared.run("restore", shared.index(), out)
    assert (out.stat().st_uid, out.stat().st_gid, out.stat().st_mode & 0o777) == (*owner, 0o640)
    done = unprivileged(shared, "restore", "a.caibx", "out")
    assert (b"cannot keep its owner and group, 4321:4322" in done.stderr) == IS_ROOT


def test_verify_goes_on_after_a_chunk_that_it_may_not_read(shared):
    forbidden, missing, *_ = shared.chunk_files()
    forbidden.chmod(0)
    missing.unlink()
    report = unprivileged(shared, "verify", "a.caibx", code=1).stdout.decode()
    assert f"{forbidden.stem} is unreadable" in report and f"{missing.stem} is missing" in report


def test_the_grace_covers_reused_chunks_of_another_user(shared, data):
    shared.add(b"kept", "kept")
    age(shared.store)
    unprivileged(shared, "add", "-", "--index=b.caibx", input=data[:MIB])
    assert shared.prune(shared.index("kept"))["deleted_chunks"] == 0


def test_add_notices_a_file_that_is_rewritten_with_its_old_time(tmp_path, data):
    dedup, file = Dedup(tmp_path), tmp_path / "file"
    file.write_bytes(data)
    old = file.stat()
    arguments = ["dedup", "add", file, "--store", dedup.store, "--index", dedup.index()]
    with stopped_at(tmp_path, "read", 9, *arguments, code=1, path=file) as is_stopped:
        assert is_stopped
        file.write_bytes(data[::-1])
        os.utime(file, ns=(old.st_atime_ns, old.st_mtime_ns))
    assert not dedup.index().exists()


@pytest.mark.parametrize("store", ["me@host:/srv", "host:store", "ssh://host/srv", "sftp://host"])
def test_a_store_in_sshs_spelling_is_refused(tmp_path, store):
    add = ["dedup", "add", "-", "--index=i.caibx", "--store"]
    hashlane(*add, store, cwd=tmp_path, code=2)
    assert list(tmp_path.iterdir()) == []
    for local in ("./a@b:c", "a@b:c", "at-12:30"):
        hashlane(*add, local, cwd=tmp_path)


def test_scan_keeps_names_that_are_not_utf8_apart(tmp_path):
    names = [b"./a\xfe", b"./a\xff"]
    for name in names:
        (tmp_path / os.fsdecode(name)).write_bytes(b"same")
    [group] = json.loads(hashlane("dedup", "scan", ".", "--json", cwd=tmp_path).stdout)[
        "identical_files"
    ]
    assert [base64.b64decode(path) for path in group["paths_base64"]] == names
    assert rb"a\xfe" in hashlane("dedup", "scan", ".", cwd=tmp_path).stdout
