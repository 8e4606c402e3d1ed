"""`hashlane sum` with several algorithms, and beside rhash and b3sum."""

import json

import pytest

from tests.support.algorithms import tag
from tests.support.tools import hashlane, program, run
from tests.support.wire import MIB, digest

SIZES = {"empty": 0, "two words": 1024, "medium": 70_001, "large": 3 * MIB + 1}
EIGHT = ["md5", "sha256", "blake3", "sha1", "crc32c", "blake2b/256", "sha3-256", "crc64nvme"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("files")
    for name, size in SIZES.items():
        (folder / name).write_bytes(data[:size])
    return folder


@pytest.fixture
def printed(folder):
    def run_sum(*arguments, listed=b"", code=0):
        return hashlane("sum", *arguments, input=listed, cwd=folder, code=code).stdout

    return run_sum


def line(algorithm, name="empty", content=b""):
    return f"{tag(algorithm)} ({name}) = {digest(content, algorithm).hex()}\n".encode()


@pytest.mark.parametrize("names", [EIGHT[:2], EIGHT], ids=len)
def test_files_and_pipes_get_a_tagged_line_for_each(printed, where, data, names):
    flags = ["-a", ",".join(names), *where]
    listed = b"".join(line(a, name, data[:size]) for name, size in SIZES.items() for a in names)
    assert printed(*flags, *SIZES) == listed
    for given in (flags, where):
        checked = printed("-c", "--strict", *given, listed=listed)
        assert checked.count(b": OK\n") == len(SIZES) * len(names)
    for piped in (b"", data[:3], data * 2):
        assert printed(*flags, listed=piped) == b"".join(line(a, "-", piped) for a in names)


def test_each_file_is_sent_once(printed, start_server):
    def calls_for(names):
        with_server = start_server()
        printed("-a", names, "--server", with_server.address, "large")
        assert with_server.metric("hashlane_bytes_total", algorithm="md5") == SIZES["large"]
        return with_server.metric("hashlane_requests_total", method="HashStream")

    assert calls_for("md5,sha1,sha256") == calls_for("md5") > 0


def test_json(printed, where, data):
    def fields(name, size):
        return {"algorithm": name, "hex": digest(data[:size], name).hex()}

    assert json.loads(printed("-a", ",".join(EIGHT), "--json", *where, *SIZES)) == [
        {"path": path, "size_bytes": size, **fields(EIGHT[0], size)}
        | {"extra_digests": [fields(name, size) for name in EIGHT[1:]]}
        for path, size in SIZES.items()
    ]
    assert "extra_digests" not in json.loads(printed("-a", "md5", "--json", *where))[0]


def test_the_list_of_algorithms(printed, where):
    assert printed("-a", "md5,SHA-1,MD5", "empty") == line("md5") + line("sha1")
    assert printed("-a", "md5,sha1", "-a", "sha256", "--tag", "empty") == line("sha256")
    for wrong in ("md5,", "md5,whirlpool", ",".join([*EIGHT, "sha512"])):
        assert printed("-a", wrong, "empty", code=2) == b""
    done = hashlane("sum", "-a", "sha512,md5", "--backend=hls", *where, code=None)
    assert done.returncode and not done.stdout and b"does not have md5" in done.stderr


def test_only_the_named_algorithms_count(printed):
    flags, other = ["-c", "-a", "md5,sha256"], line("sha1", content=b"wrong")
    assert printed(*flags, listed=line("sha256") + other) == b"empty: OK\n"
    assert printed(*flags, "--strict", listed=line("sha256") + other, code=1) == b"empty: OK\n"
    assert printed(*flags, listed=line("sha1"), code=1) == b""
    untagged = "".join(f"{digest(b'', a).hex()}  empty\n" for a in ("md5", "sha256", "sha512/256"))
    assert printed(*flags, listed=untagged.encode(), code=1) == b"empty: OK\n" * 2 + (
        b"empty: FAILED\n"
    )


def test_one_wrong_line_of_a_file_fails_the_list(printed):
    listed = line("md5") + line("sha256", content=b"wrong")
    assert printed("-c", listed=listed, code=1) == b"empty: OK\nempty: FAILED\n"


@pytest.mark.parametrize("weak", ["md5", "sha1", "crc32", "crc32c", "crc64nvme"])
def test_a_weak_line_never_stands_in_for_a_named_algorithm(printed, weak):
    assert printed("-c", listed=line(weak)) == b"empty: OK\n"
    for sound in ("sha512/256", "sha512/224", "sha256", "sha256,blake3"):
        assert printed("-c", "-a", sound, listed=line(weak), code=1) == b""


def test_a_pipe_is_read_once_for_its_lines(printed, where, tmp_path, data):
    listed = tmp_path / "list"
    listed.write_bytes(printed("-a", "md5,sha256", listed=data))
    assert printed("-c", listed, *where, listed=data) == b"-: OK\n" * 2
    listed.write_bytes(line("md5", "-", data) + line("sha256", "-"))
    assert printed("-c", listed, *where, listed=data, code=1) == b"-: OK\n-: FAILED\n"


def test_a_line_is_not_passed_by_its_neighbours_algorithm(printed):
    swapped = f"SHA3-256 (empty) = {digest(b'', 'sha256').hex()}\n".encode()
    assert printed("-c", listed=line("sha256") + swapped, code=1) == b"empty: OK\nempty: FAILED\n"


@pytest.mark.parametrize("named", ["blake2b", "blake2b,md5", "shake128", "shake128,md5"])
def test_a_name_without_a_length_covers_the_others(printed, named):
    algorithm = named.split(",")[0]
    shorter = {"blake2b": "blake2b/256", "shake128": "shake128/200"}[algorithm]
    listed = line(algorithm) + line(shorter, content=b"wrong")
    assert printed("-c", "-a", named, listed=listed, code=1) == b"empty: OK\nempty: FAILED\n"


@pytest.mark.parametrize("short", ["shake256/8", "blake2b/8"])
def test_a_short_digest_never_stands_in_for_a_named_algorithm(printed, short):
    for sound in ("sha512/256", "blake2b", "shake256,sha512"):
        assert printed("-c", "-a", sound, listed=line(short), code=1) == b""


def test_an_unnamed_algorithm_that_the_backend_lacks_is_improper(printed, where):
    flags, listed = ["-c", "--backend=fpga", *where], line("md5") + line("sha512")
    assert printed(*flags, listed=listed) == b"empty: OK\n"
    assert printed(*flags, "--strict", listed=listed, code=1) == b"empty: OK\n"


def test_beside_rhash(printed, folder):
    names = ["crc32", "crc32c", "md5", "sha1", "sha256", "sha512", "sha3-256", "blake2b"]
    listed = run(program("rhash"), "--bsd", *(f"--{a}" for a in names), *SIZES, cwd=folder).stdout
    ours = printed("-a", ",".join(names), *SIZES)
    # rhash pads a short tag with spaces, and has an order of its own.
    words = [sorted(each.lower().split() for each in text.splitlines()) for text in (ours, listed)]
    assert words[0] == words[1]
    run("rhash", "-c", "-", input=ours, cwd=folder)
    assert printed("-c", "--strict", listed=listed).count(b": OK\n") == len(SIZES) * len(names)


def test_beside_b3sum(printed, folder, where):
    listed = run(program("b3sum"), *SIZES, cwd=folder).stdout
    assert printed("-a", "blake3", *where, *SIZES) == listed
    checked = run("b3sum", "-c", input=listed, cwd=folder).stdout
    assert printed("-a", "blake3", "-c", *where, listed=listed) == checked
