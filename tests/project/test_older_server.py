"""Today's clients with a real server of the first release, which ignores the newer fields."""

import pytest

import hashlane
from tests.support import tools
from tests.support.bench import results
from tests.support.dedup import Dedup
from tests.support.first_release import first_release
from tests.support.http import request
from tests.support.proxies import haproxy
from tests.support.signing import STORED
from tests.support.wire import MIB, Server, digest

pytestmark = [pytest.mark.full, pytest.mark.timeout(3600)]
# Three segments.
LARGE = 17 * MIB
# By the main algorithm, so that the checkpoints are of version 1 and both releases take them.
WRONG = f"sha512/256:{digest(b'other').hex()}"
IGNORED = {"extra_algorithms": ["sha512"], "expected_digests": [WRONG]}
TWO_SUMS = ["sum", "-a", "sha256,sha512"]


@pytest.fixture(scope="module")
def released():
    return first_release()


@pytest.fixture(scope="module")
def older(released):
    with Server(program=released) as running:
        yield running


@pytest.fixture(scope="module")
def large(data):
    return (data * 4)[:LARGE]


@pytest.fixture(params=["older first", "newer first"])
def mixed(request, older, server, tmp_path):
    """HAProxy's address. It gives calls that do not overlap to the two replicas in turn."""
    replicas = [older, server] if request.param == "older first" else [server, older]
    with haproxy(tmp_path, replicas) as address:
        yield address


def bytes_hashed(*replicas):
    return [replica.metric("hashlane_bytes_total") for replica in replicas]


def segments(replica):
    """How many it has answered, and how many it has refused."""
    return [
        replica.metric("hashlane_requests_total", method="HashStream", code=code)
        for code in ("OK", "INVALID_ARGUMENT")
    ]


def check_mixed_outcome(older, before, error):
    """The older replica ignores a first segment's extras, and refuses a later one's checkpoint.

    HAProxy may turn that early refusal into a reset. The client then rightly tries again, and may
    get every segment hashed by the newer replica.
    """
    answered, refused = (now - then for now, then in zip(segments(older), before, strict=True))
    if answered:
        assert "ignored extra_algorithms" in error
    else:
        assert refused and (not error or "checkpoint" in error)


def error_of_two_sums(address, message, folder, is_pipe):
    """`sum` must print both right digests, or else fail and print neither."""
    (folder / "file").write_bytes(message)
    name, piped = ("-", message) if is_pipe else ("file", b"")
    done = tools.hashlane(*TWO_SUMS, "--server", address, name, input=piped, cwd=folder, code=None)
    printed = [line.split()[-1] for line in done.stdout.decode().splitlines()]
    right = [digest(message, algorithm).hex() for algorithm in ("sha256", "sha512")]
    assert printed == ([] if done.returncode else right), done.stderr
    return done.stderr.decode() if done.returncode else ""


def test_it_would_seem_to_approve(older):
    reply = older.stub.hash(b"abc", **IGNORED)
    assert (reply.digest, list(reply.extra_digests)) == (digest(b"abc"), [])


@pytest.mark.parametrize("field", IGNORED)
def test_python_refuses_its_answers(connect, older, large, tmp_path, field):
    client, options = connect(older.address), {field: IGNORED[field]}
    (tmp_path / "file").write_bytes(large[:MIB])
    for call in (
        lambda: client.hash(b"abc", **options),
        lambda: client.hash(large, **options),
        lambda: client.hash_file(tmp_path / "file", **options),
        lambda: client.hash(b"c", checkpoint=client.new().suspend(), **options),
        lambda: client.new(**options),
    ):
        with pytest.raises(hashlane.Unsupported, match=f"ignored {field}"):
            call()


def test_python_refuses_its_prehash_of_an_object(connect, older):
    with pytest.raises(hashlane.Unsupported, match="ignored the source"):
        connect(older.address).prehash_object("data", "file", "ecdsa")


def test_python_is_told_what_it_lacks(connect, older, server):
    client = connect(older.address)
    newer_checkpoint = connect(server.address).new("sha3-256", b"ab").suspend()
    for error, cause, call in (
        (hashlane.Unsupported, "HashObjects", lambda: list(client.hash_objects("data"))),
        (hashlane.InvalidArgument, "md5", lambda: client.hash(b"abc", algorithm="md5")),
        (hashlane.InvalidArgument, "minisign", lambda: client.prehash(b"abc", "minisign")),
        (hashlane.InvalidArgument, "casync", lambda: list(client.chunks(b"a", chunker="casync"))),
        (
            hashlane.InvalidArgument,
            "checkpoint",
            lambda: client.hash(b"c", checkpoint=newer_checkpoint),
        ),
    ):
        with pytest.raises(error, match=cause):
            call()


def test_python_refuses_its_prehash_with_a_key(connect, older):
    key = (STORED / "key.pub").read_bytes()
    with pytest.raises(hashlane.Unsupported, match="public_key"):
        connect(older.address).prehash(b"abc", "sshsig", namespace="file", public_key=key)


@pytest.mark.parametrize(
    ("command", "code", "cause"),
    [
        ("sum -a sha3-256 file", 2, "sha3-256"),
        ("sum --source=data file", 1, "older release"),
        ("sum --source=data -r", 1, "older release"),
        ("sum --backend=cpu/portable file", 2, "cpu/portable"),
        ("prehash --scheme=minisign file", 2, "blake2b"),
        ("prehash --scheme=ecdsa --source=data file", 1, "older release"),
        ("dedup add file --chunker=casync --store=store --index=a.caibx", 2, "casync"),
    ],
)
def test_a_command_is_told_what_it_lacks(older, tmp_path, command, code, cause):
    (tmp_path / "file").write_bytes(b"abc")
    done = tools.hashlane(*command.split(), "--server", older.address, cwd=tmp_path, code=code)
    assert cause in done.stderr.decode() and not done.stdout
    assert not (tmp_path / "a.caibx").exists()


@pytest.mark.parametrize("parameter", ["extra_algorithms=sha512", f"expected_digests={WRONG}"])
def test_it_refuses_the_newer_parameters_over_http(older, parameter):
    reply = request(older, f"/v1/hash?{parameter}", b"abc")
    assert reply.status == 400 and parameter.split("=")[0] in reply.text


def test_todays_commands_on_it(older, large, tmp_path):
    where, dedup = ["--server", older.address], Dedup(tmp_path)
    dedup.add(large, "local")
    assert dedup.add(large, "a", *where)["new_chunks"] == 0
    assert dedup.restore("a", *where) == large
    printed = tools.hashlane("prehash", "--scheme=ecdsa", *where, "-", input=large).stdout
    assert printed.decode().strip() == digest(large, "sha512").hex()
    assert b"cpu" in tools.hashlane("backends", *where).stdout
    cases = results(older, calls="unary,stream,batch,chunk,prehash")
    assert [(case["calls"] > 0, case["wrong"]) for case in cases] == [(True, 0)] * 5


def test_python_refuses_its_batches_and_files(connect, older, large):
    client, extras = connect(older.address), ["sha512"]
    for call in (
        lambda: client.hash_batch([b"abc"], extra_algorithms=extras),
        lambda: client.hash_batch([large], extra_algorithms=extras),
        lambda: list(client.hash_files([__file__], extra_algorithms=extras, on_error=print)),
    ):
        with pytest.raises(hashlane.Unsupported, match="ignored extra_algorithms"):
            call()


@pytest.mark.parametrize("is_pipe", [False, True], ids=["file", "pipe"])
@pytest.mark.parametrize("size", [0, 3, MIB, LARGE])
def test_sum_refuses_its_answers(older, large, tmp_path, size, is_pipe):
    error = error_of_two_sums(older.address, large[:size], tmp_path, is_pipe)
    assert "ignored extra_algorithms" in error


def test_python_expectations_over_mixed_replicas(connect, mixed, large):
    with pytest.raises(hashlane.Unsupported, match="ignored expected_digests"):
        connect(mixed).hash(large, expected_digests=[WRONG])


def test_python_extras_over_mixed_replicas(connect, mixed, older, large):
    before = segments(older)
    try:
        result, error = connect(mixed).hash(large, extra_algorithms=["sha512"]), ""
    except (hashlane.Unsupported, hashlane.InvalidArgument) as caught:
        error = str(caught)
    else:
        assert result.digest == digest(large)
        assert [extra.digest for extra in result.extra_digests] == [digest(large, "sha512")]
    check_mixed_outcome(older, before, error)


@pytest.mark.parametrize("is_pipe", [False, True], ids=["file", "pipe"])
def test_sum_over_mixed_replicas(mixed, older, large, tmp_path, is_pipe):
    before = segments(older)
    error = error_of_two_sums(mixed, large, tmp_path, is_pipe)
    check_mixed_outcome(older, before, error)


def test_a_plain_python_upload_crosses_both_releases(connect, mixed, older, server, large):
    before = bytes_hashed(older, server)
    assert connect(mixed).hash(large).digest == digest(large)
    assert all(now > then for now, then in zip(bytes_hashed(older, server), before, strict=True))


def test_a_plain_sum_crosses_both_releases(mixed, older, server, large):
    before = bytes_hashed(older, server)
    printed = tools.hashlane("sum", "--server", mixed, input=large).stdout
    assert digest(large).hex().encode() in printed
    assert all(now > then for now, then in zip(bytes_hashed(older, server), before, strict=True))


def test_plain_python_calls(connect, older):
    client = connect(older.address)
    assert client.hash(b"abc", extra_algorithms=[], expected_digests=[]).digest == digest(b"abc")
    assert client.hash_batch([b"a", b"b"]) == [digest(b"a"), digest(b"b")]
    assert client.new("sha256").block_size == 64
    assert client.prehash(b"abc", "ecdsa").digest == digest(b"abc", "sha512")
    assert [chunk.digest for chunk in client.chunks(b"abc")] == [digest(b"abc")]


@pytest.mark.parametrize("size", [3, LARGE])
def test_each_release_sums_on_the_other(released, older, server, large, tmp_path, size):
    (tmp_path / "file").write_bytes(large[:size])
    for done in (
        tools.hashlane("sum", "--server", older.address, "file", cwd=tmp_path),
        tools.run(released, "sum", "--server", server.address, "file", cwd=tmp_path),
    ):
        assert digest(large[:size]).hex().encode() in done.stdout


@pytest.mark.parametrize("algorithm", ["sha256", "sha512/256"])
def test_version_1_checkpoints_move_both_ways(connect, older, server, data, algorithm):
    old, new = connect(older.address), connect(server.address)
    for one, other in ((old, new), (new, old)):
        checkpoint = one.new(algorithm, data[:200]).suspend()
        assert checkpoint[0] == 1
        assert other.hash(data[200:500], checkpoint=checkpoint).digest == digest(
            data[:500], algorithm
        )
