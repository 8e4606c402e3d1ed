"""`hashlane sum` on a folder source, in process and through a server, and its shards and parts."""

import hashlib
import json
import os
import subprocess

import pytest
from awscrt.checksums import crc64nvme

from tests.support.coreutils import as_released
from tests.support.sources import (
    SOURCE,
    digest_of_parts,
    open_below,
    serving,
    shard_of,
    write_files,
    write_sparse,
)
from tests.support.tools import eventually, hashlane, program, run
from tests.support.wire import KIB, MIB, Server, digest
from tools.served import ENVIRONMENT, HASHLANE

SMALL = [b"a-b", b"a.txt", b"a/b", b"a/c/d", b"ab/c", b"two words", b"new\nline", b"latin-\xe9"]
SIZES = {b"empty": 0, b"sizes/read": 256 * KIB, b"sizes/part": MIB, b"sizes/parts": 2 * MIB + 1}
NAMES = sorted([*SMALL, *SIZES])


@pytest.fixture(scope="module")
def files(data):
    return {name: name for name in SMALL} | {name: data[:size] for name, size in SIZES.items()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, files):
    return write_files(tmp_path_factory.mktemp("source"), files)


@pytest.fixture(scope="module")
def served(folder):
    with Server(*serving(folder)) as server:
        yield server


@pytest.fixture(params=["in process", "server"])
def source_sum(request, served, folder, tmp_path):
    """Runs in an empty folder, so that no name can be read from there instead."""
    remote = ["--server", served.address, "--source", SOURCE]
    flags = remote if request.param == "server" else ["--source", folder]
    return lambda *words, **options: hashlane("sum", *flags, *words, cwd=tmp_path, **options)


@pytest.fixture
def sha256sum(folder):
    return lambda *words, **options: run(program("sha256sum"), *words, cwd=folder, **options).stdout


@pytest.mark.parametrize("words", [[], ["."], ["--tag"], ["-z"], ["-b"]], ids=" ".join)
def test_the_whole_source_prints_as_sha256sum_does(source_sum, sha256sum, words):
    flags = [word for word in words if word != "."]
    assert source_sum("-ra", "sha256", *words).stdout == sha256sum(*flags, *NAMES)


def test_an_empty_source_gives_a_warning(tmp_path):
    done = hashlane("sum", "-r", "--source", tmp_path)
    assert (done.stdout, done.stderr) == (b"", b"hashlane: warning: the source has no files\n")
    assert not hashlane("sum", "-r", "--source", tmp_path, "--shard=0/2").stderr


def test_named_files_keep_their_order(source_sum, sha256sum):
    names = [*reversed(NAMES), b"a/b"]
    assert source_sum("-a", "sha256", *names).stdout == sha256sum(*names)


@pytest.mark.parametrize("spelling", ["a", "a/", "./a"])
def test_a_recursive_path_is_a_folder_or_else_a_file(source_sum, sha256sum, spelling):
    done = source_sum("-ra", "sha256", "ab", spelling, "a.txt")
    assert done.stdout == sha256sum("ab/c", "a/b", "a/c/d", "a.txt")


@pytest.mark.parametrize("words", ["absent", "a/c", "-r absent", "-r a.tx"])
def test_a_failure_is_reported_and_the_rest_go_on(source_sum, sha256sum, words):
    done = source_sum("-a", "sha256", *words.split(), "a/b", code=1)
    assert done.stdout == sha256sum("a/b") and f"{words.split()[-1]}: ".encode() in done.stderr


def test_json_with_several_algorithms_and_a_failure(source_sum):
    good, bad = json.loads(source_sum("--json", "-a", "md5,sha1", "a/b", "absent", code=1).stdout)
    assert good == {
        "path": "a/b",
        "algorithm": "md5",
        "hex": digest(b"a/b", "md5").hex(),
        "size_bytes": 3,
        "extra_digests": [{"algorithm": "sha1", "hex": digest(b"a/b", "sha1").hex()}],
    }
    assert bad.keys() == {"path", "error"} and bad["path"] == "absent"


@pytest.mark.parametrize("flags", [[], ["--ignore-missing"], ["--quiet"]], ids=" ".join)
def test_checking_a_local_list(source_sum, sha256sum, tmp_path, flags):
    good = sha256sum(*NAMES)
    wrong = b"".join(b"%s  %s\n" % (b"0" * 64, name) for name in (b"a/b", b"absent", b"a"))
    for listed, code in ((good, 0), (wrong + good, 1)):
        (tmp_path / "list").write_bytes(listed)
        expected = as_released(sha256sum("-c", *flags, input=listed, code=code))
        assert source_sum("-a", "sha256", "-c", *flags, "list", code=code).stdout == expected


def test_checking_a_list_of_several_algorithms_as_json(source_sum):
    listed = source_sum("-r", "--tag", "-a", "md5,sha256", "a").stdout
    listed += source_sum("--tag", "-a", "sha1", "a.txt").stdout.replace(b"a.txt", b"a-b")
    verdicts = json.loads(source_sum("-c", "--json", input=listed, code=1).stdout)
    assert [(v["path"], v["status"], v.get("algorithm")) for v in verdicts] == [
        *((path, "ok", name) for path in ("a/b", "a/c/d") for name in ("md5", "sha256")),
        ("a-b", "failed", "sha1"),
    ]


def test_a_list_too_long_for_one_call(source_sum, sha256sum):
    done = source_sum("-a", "sha256", "-c", input=sha256sum("a/b", "a/c/d") * 5001)
    assert done.stdout == b"a/b: OK\na/c/d: OK\n" * 5001


@pytest.mark.parametrize("words", [["-r"], NAMES], ids=["listed", "named"])
def test_shards(source_sum, sha256sum, words):
    for index in range(3):
        names = [name for name in NAMES if shard_of(name, 3) == index]
        assert source_sum("-a", "sha256", f"--shard={index}/3", *words).stdout == sha256sum(*names)


def test_an_empty_shard_is_no_error(source_sum):
    for path, name in (("ab", b"ab/c"), ("a.txt", b"a.txt")):
        assert source_sum("-r", f"--shard={1 - shard_of(name, 2)}/2", path).stdout == b""


def test_a_local_folder_is_sharded_by_the_names_inside_it(folder, sha256sum):
    for index in range(3):
        paths = [bytes(folder) + b"/" + name for name in NAMES if shard_of(name, 3) == index]
        done = hashlane("sum", "-ra", "sha256", f"--shard={index}/3", folder)
        assert done.stdout == sha256sum(*paths)


def etag(content):
    """An uploader sends a file that is smaller than one part whole."""
    if len(content) < MIB:
        return hashlib.md5(content).hexdigest()
    value, count = digest_of_parts(content, MIB, "md5")
    return f"{value.hex()}-{count}"


def etag_lines(files, names):
    return b"".join(b"%s  %s\n" % (etag(files[name]).encode(), name) for name in names)


def test_a_crc64_is_of_the_whole_object_beside_composite_digests(source_sum, files):
    printed = source_sum("-a", "crc64nvme,md5", "--part-bytes=1MiB", *SIZES).stdout.decode()
    crcs = [f"{crc64nvme(files[name]):016x}" for name in SIZES]
    assert printed.split()[3::8] == crcs
    assert printed.split()[7::8] == [etag(files[name]) for name in SIZES]


def test_parts_print_as_etags(source_sum, files):
    flags = ["-a", "md5", "--part-bytes=1MiB"]
    assert source_sum(*flags, *SIZES).stdout == etag_lines(files, SIZES)
    [result] = json.loads(source_sum(*flags, "--json", "sizes/parts").stdout)
    value, count = digest_of_parts(files[b"sizes/parts"], MIB, "md5")
    assert (result["hex"], result["part_count"]) == (value.hex(), count)


def test_parts_of_local_files_and_folders(folder, files):
    def printed(*words):
        return hashlane("sum", "-a", "md5", "--part-bytes=1MiB", *words, cwd=folder).stdout

    assert printed(*SIZES) == etag_lines(files, SIZES)
    assert printed("-r", "sizes") == etag_lines(files, [n for n in NAMES if b"sizes/" in n])
    for path in (folder / "sizes/parts", f"../{folder.name}/sizes/parts"):
        assert printed(path).split()[0] == etag_lines(files, [b"sizes/parts"]).split()[0]


@pytest.mark.parametrize(
    "words",
    [
        *("", "--expect=00 --shard=0/2", "-r --part-bytes=1023KiB"),
        *("-r --shard=2/2", "-r --shard=0/0", "-r --shard=1", "-r --shard=a/b", "-r -a whirlpool"),
    ],
)
def test_wrong_usage(source_sum, words):
    assert source_sum(*words.split(), code=2).stdout == b""


@pytest.mark.parametrize("flag", ["--shard=0/2", "--part-bytes=1MiB"])
def test_uploads_have_no_shards_or_parts(served, folder, flag):
    assert hashlane("sum", "--server", served.address, flag, folder / "a/b", code=2).stdout == b""


def test_a_source_that_does_not_exist_is_named(served, tmp_path):
    for where in ([], ["--server", served.address]):
        done = hashlane("sum", *where, "--source=absent", "-r", cwd=tmp_path, code=None)
        assert done.returncode and done.stdout == b"" and b"absent" in done.stderr


@pytest.mark.parametrize("mode", ["listed", "sharded", "named"])
def test_a_run_outlives_its_server(start_server, tmp_path, mode):
    """An endless file in the middle holds the first server up. It is short for the second."""
    names = [b"%s/\xff%03d" % (part, index) for part in (b"a", b"z") for index in range(400)]
    write_files(tmp_path, {name: name for name in names})
    middle = write_sparse(tmp_path / "middle")
    names.insert(400, b"middle")
    words = ["-r"] if mode != "named" else names
    if mode != "listed":
        shard = shard_of(b"middle", 2)
        words = [f"--shard={shard}/2", *words]
        names = [name for name in names if shard_of(name, 2) == shard]

    first = start_server(*serving(tmp_path))
    flags = ["sum", "-a", "sha256", "--server", first.address, "--source", SOURCE, *words]
    pipes = {"stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([HASHLANE, *flags], env=ENVIRONMENT, **pipes) as process:
        try:
            printed = process.stdout.readline()
            eventually(lambda: middle in open_below(first, tmp_path))
            first.process.kill()
            first.process.wait()
            os.truncate(middle, MIB)
            second = start_server(*serving(tmp_path), "--listen", first.address)
            printed += process.communicate(timeout=60)[0]
        finally:
            process.kill()
    assert process.returncode == 0
    assert 0 < second.metric("hashlane_source_objects_total") < len(names)
    assert printed == hashlane(*flags).stdout
    assert printed == run(program("sha256sum"), *names, cwd=tmp_path).stdout
