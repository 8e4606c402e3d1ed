"""What holds for every command and place that reads many files."""

import json
import os
import tempfile
from pathlib import Path

import pytest

from tests.support.dedup import OTHER_USER, open_to_all
from tests.support.mock_bucket import MockBucket
from tests.support.stopping import stopped_at
from tests.support.tools import hashlane, program, run
from tests.support.wire import KIB, MIB, digest
from tools.seaweed import aws_settings


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "tree/sub").mkdir(parents=True)
    for name in ("tree/a", "tree/sub/b", "outside"):
        (tmp_path / name).write_text(name)
    for link, target in [("file", "sub/b"), ("folder", "sub"), ("dangling", "x"), ("loop", "loop")]:
        (tmp_path / "tree" / link).symlink_to(target)
    os.mkfifo(tmp_path / "tree/pipe")
    return tmp_path / "tree"


@pytest.fixture(params=["here", "uploaded", "source", "server's source"])
def place(request, tree, server, start_server):
    """The flags by which `.` is the tree."""
    if request.param == "server's source":
        return ["--source=tree", "--server", start_server(f"--source=tree={tree}").address]
    flags = {"here": [], "uploaded": ["--server", server.address], "source": ["--source=."]}
    return flags[request.param]


def names(done):
    return [name.removeprefix("./") for name in done.stdout.decode().split()[1::2]]


def findings(done):
    found = json.loads(done.stdout)
    return {row["path"].removeprefix("./"): row["status"] for row in found if row["status"] != "ok"}


def test_a_link_to_a_file_is_hashed_and_the_rest_is_counted(tree, place):
    done = hashlane("sum", "-r", *place, cwd=tree)
    assert names(done) == ["a", "file", "sub/b"]
    assert done.stdout.count(digest(b"tree/sub/b").hex().encode()) == 2
    assert b"3 symbolic links" in done.stderr and b"1 special file" in done.stderr
    skipping = hashlane("sum", "-r", "--skip-links", *place, cwd=tree)
    assert names(skipping) == ["a", "sub/b"] and b"link" not in skipping.stderr


def test_the_links_are_those_that_rhash_hashes(tree):
    for name in ("pipe", "dangling", "loop", "folder"):
        (tree / name).unlink()
    (tree / "out").symlink_to("../outside")
    theirs = run(program("rhash"), "--sha256", "-r", "--follow", "tree", cwd=tree.parent).stdout
    ours = hashlane("sum", "-a", "sha256", "-r", "tree", cwd=tree.parent).stdout
    assert sorted(ours.splitlines()) == sorted(theirs.splitlines())


def test_an_audit_calls_an_unlisted_link_new(tree, place):
    listed = hashlane("sum", "-r", "--skip-links", *place, cwd=tree).stdout
    audit = ["sum", "-c", "--audit=.", "--json", *place]
    done = hashlane(*audit, input=listed, cwd=tree, code=1)
    assert findings(done) == {"file": "new"} and b"3 symbolic links" in done.stderr
    assert findings(hashlane(*audit, "--skip-links", input=listed, cwd=tree)) == {}


def test_a_link_out_of_a_source_is_only_counted(tree):
    (tree / "out").symlink_to("../outside")
    (tree / "absolute").symlink_to(tree / "a")
    done = hashlane("sum", "-r", "--source", tree)
    assert names(done) == ["a", "file", "sub/b"] and b"5 symbolic links" in done.stderr


def test_scan_follows_no_link(tree):
    (tree / "out").symlink_to("../outside")
    assert json.loads(hashlane("dedup", "scan", tree, "--json").stdout)["file_count"] == 2


def test_a_server_never_opens_what_is_excluded(tree, start_server):
    for name in ("a", "sub/b", "sub"):
        os.utime(tree / name, (1, 1))
    server = start_server(f"--source=tree={tree}")
    flags = ["--source=tree", "--server", server.address, "--skip-links"]
    assert names(hashlane("sum", "-r", "--exclude=./sub", "--exclude=./b", *flags)) == ["a"]
    assert server.metric("hashlane_source_bytes_total") == len("tree/a")
    assert server.metric("hashlane_source_objects_total") == 1
    assert (tree / "sub").stat().st_atime == 1


@pytest.mark.parametrize("size", [9 * KIB, 3 * MIB])
def test_a_list_sends_each_file_once(tmp_path, start_server, data, size):
    (tmp_path / "file").write_bytes(data[:size])
    listed = "".join(f"{digest(data[:size], name).hex()}  file\n" for name in ("sha256", "md5"))
    server = start_server()
    hashlane("sum", "-c", "--server", server.address, input=listed.encode(), cwd=tmp_path)
    calls = [
        server.metric("hashlane_requests_total", method=m) for m in ("HashBatch", "HashStream")
    ]
    assert sum(calls) == 1


@pytest.mark.parametrize("size", [9 * KIB, 3 * MIB])
@pytest.mark.parametrize("command", ["sum", "prehash --scheme=ecdsa", "dedup scan"])
def test_a_file_that_changes_while_it_is_read_is_an_error(tmp_path, data, capfd, command, size):
    (file := tmp_path / "file").write_bytes(data[:size])
    old = file.stat()
    reads = "pread64,preadv2"
    with stopped_at(tmp_path, reads, 1, *command.split(), file, code=1, path=file) as is_stopped:
        assert is_stopped
        file.write_bytes(data[1:][:size])
        os.utime(file, ns=(old.st_atime_ns, old.st_mtime_ns))
    assert f"{file}: it changed while it was read" in capfd.readouterr().err


def test_devices_and_the_files_of_proc_are_read_to_their_ends(where):
    paths = ["/dev/null", "/proc/version", "/proc/sys/kernel/pid_max", "/proc/filesystems"]
    ours = hashlane("sum", "-a", "sha256", *where, *paths).stdout
    assert ours == run("sha256sum", *paths).stdout


@pytest.mark.parametrize("flags", [[], ["--source=."], ["--ignore-missing"]])
def test_the_files_below_an_unreadable_folder_are_unreadable(flags):
    with open_to_all() as scratch:
        closed = Path(tempfile.mkdtemp(dir=scratch.folder))
        (closed / "file").write_text("hidden")
        listed = hashlane("sum", "-r", cwd=scratch.folder).stdout
        closed.chmod(0)
        check = ["./hashlane", "sum", "-c", "--json", *flags]
        options = {"input": listed, "cwd": scratch.folder, "code": 1, **OTHER_USER}
        audited = findings(run(*check, "--audit=.", **options))
        checked = findings(run(*check, "-a", "sha512/256", **options))
    assert checked == {f"{closed.name}/file": "unreadable"}
    assert checked.items() <= audited.items() and set(audited.values()) == {"unreadable"}


@pytest.fixture
def bucket():
    with MockBucket() as bucket:
        keys = ["a", "/leading", "two//slashes", "dir/b", "empty/"]
        bucket.objects = {f"/b/{key}": key.encode() * (key[-1] != "/") for key in keys}
        bucket.start()
        bucket.sum = lambda *words, **options: hashlane(
            "sum", *words, env=aws_settings(bucket.port), **options
        )
        yield bucket


def test_a_list_of_a_buckets_names_checks_beside_local_ones(bucket, tree):
    listed = bucket.sum("-r", "s3://b", tree / "a").stdout
    assert bucket.sum("-c", input=listed).stdout.count(b": OK\n") == 5
    bucket.objects["/b/dir/b"] += b"!"
    for flags in ([], ["-a", "sha512/256", "--ignore-missing"]):
        done = bucket.sum("-c", "--json", *flags, input=listed, code=1)
        assert findings(done) == {"s3://b/dir/b": "failed"}


@pytest.mark.parametrize("made", [["s3://b"], ["--source=s3://b"]])
@pytest.mark.parametrize("audited", ["s3://b", "s3://b/"])
def test_a_key_is_no_local_path(bucket, made, audited):
    listed = bucket.sum("-r", *made).stdout
    assert bucket.sum("-c", "--audit", audited, input=listed).stdout.count(b": OK\n") == 4


def test_a_folders_marker_and_an_excluded_key_are_not_read(bucket):
    for arguments in (["s3://b/empty"], ["s3://b/empty/"], ["s3://b/dir", "--exclude=./b"]):
        assert bucket.sum("-r", *arguments).stdout == b""
    assert bucket.seen("GET") == []
