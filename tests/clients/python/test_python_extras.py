"""Several digests of one message, and expectations, in both Python clients."""

import base64
import pickle

import pytest

import hashlane
from hashlane._remote import upload as _upload
from tests.support.forgetful import Forgetful
from tests.support.python_clients import Scripted
from tests.support.wire import KIB, MIB, Code, digest

EXTRAS = ["md5", "sha1", "sha256"]


def extras_of(message, algorithms=EXTRAS):
    return tuple(hashlane.ExtraDigest(name, digest(message, name)) for name in algorithms)


def expectation(message, algorithm="sha512/256"):
    return f"{algorithm}:{digest(message, algorithm).hex()}"


@pytest.fixture
def short_segments(monkeypatch):
    """Segments of 600 bytes, which is no multiple of a block."""
    monkeypatch.setattr(_upload, "FRAME_BYTES", 200)
    monkeypatch.setattr(_upload, "SEGMENT_BYTES", 600)


@pytest.mark.parametrize("size", [0, 3, MIB + 1, 8 * MIB + 5])
def test_extras_come_in_order_and_then_those_of_expectations(client, data, size):
    message = (data * 2)[:size]
    integrity = "sha384-" + base64.b64encode(digest(message, "sha384")).decode()
    expected = [integrity, expectation(message, "md5"), expectation(message)]
    result = client.hash(
        message, extra_algorithms=("MD5", "SHA-1", "sha256"), expected_digests=expected
    )
    assert result.digest == digest(message)
    assert result.extra_digests == extras_of(message, [*EXTRAS, "sha384"])
    assert result.extra_digests[0].hex == digest(message, "md5").hex()


def test_files(client, tmp_path):
    (path := tmp_path / "file").write_bytes(b"abc")
    result = client.hash_file(path, extra_algorithms=EXTRAS, expected_digests=[expectation(b"abc")])
    assert result.extra_digests == extras_of(b"abc")
    assert list(client.hash_files([path] * 2, extra_algorithms=EXTRAS)) == [(path, result)] * 2
    with pytest.raises(hashlane.DataLoss):
        client.hash_file(path, expected_digests=[expectation(b"other")])


@pytest.mark.parametrize("size", [3, 1500])
def test_a_mismatch_gives_both_digests(client, data, short_segments, size):
    right, wrong = expectation(data[:size], "sha1"), expectation(b"other", "sha1")
    with pytest.raises(hashlane.DataLoss) as caught:
        client.hash(data[:size], expected_digests=[right, wrong])
    assert caught.value.code == Code.DATA_LOSS
    assert right in str(caught.value) and wrong in str(caught.value)


@pytest.mark.parametrize("text", ["differs", "Stream removed"])
def test_a_mismatch_is_never_retried(connect, text):
    with Scripted((Code.DATA_LOSS, text)) as server, pytest.raises(hashlane.DataLoss):
        connect(server.address).hash(b"")
    assert len(server.calls) == 1


def test_a_list_of_algorithms_is_pointed_to_the_right_option(client):
    with pytest.raises(TypeError, match="extra_algorithms"):
        client.hash(b"", algorithm=["md5", "sha1"])


@pytest.mark.parametrize("names", ["md5", "", b"md5", iter(["md5"]), {"md5"}])
def test_only_a_sequence_of_strings_is_taken(client, names):
    for call in (
        lambda: client.hash(b"", extra_algorithms=names),
        lambda: client.hash(b"", expected_digests=names),
        lambda: client.new(extra_algorithms=names),
        lambda: client.new(expected_digests=names),
        lambda: client.hash_batch([], extra_algorithms=names),
        lambda: list(client.hash_files([__file__], extra_algorithms=names)),
    ):
        with pytest.raises(TypeError, match="list or tuple"):
            call()


def test_the_calls_that_lack_an_option_refuse_it(client):
    expected = [expectation(b"")]
    for call in (
        lambda: client.prehash(b"", "ecdsa", extra_algorithms=EXTRAS),
        lambda: client.prehash(b"", "ecdsa", expected_digests=expected),
        lambda: client.chunks(b"", extra_algorithms=EXTRAS),
        lambda: client.chunks(b"", expected_digests=expected),
        lambda: client.hash_batch([b""], expected_digests=expected),
        lambda: list(client.hash_files([__file__], expected_digests=expected)),
    ):
        with pytest.raises(TypeError, match=r"extra_algorithms|expected_digests"):
            call()


def test_results_keep_their_released_positions():
    facts = (b"d", "sha256", "cpu", ("cpu",), 3, 0)
    assert hashlane.Digest(*facts).extra_digests == ()
    assert hashlane.Digest(*facts) != hashlane.Digest(*facts, extra_digests=extras_of(b""))
    assert hashlane.Prehash(*facts, b"input", {}).signer_input == b"input"
    assert hashlane.ChunkSummary(*facts, 7).chunk_count == 7
    assert hashlane.ChunkSummary.__match_args__[6:] == ("chunk_count",)


def test_a_hash_object_is_copied_and_resumed_with_its_extras(client, data, short_segments):
    start, whole = data[:1500], data[:3000]
    options = {"extra_algorithms": EXTRAS, "expected_digests": [expectation(whole, "sha1")]}
    hasher = client.new("sha512", start, **options)
    assert (hasher.name, hasher.digest_size, hasher.block_size) == ("sha512", 64, 128)
    checkpoint = hasher.suspend()
    verified = [hasher, hasher.copy(), client.new(checkpoint=checkpoint, **options)]
    for each in verified:
        with pytest.raises(hashlane.DataLoss):
            each.digest()
    for each in [*verified, client.new(checkpoint=checkpoint)]:
        each.update(whole[1500:])
        result = each.result()
        assert (result.digest, result.extra_digests) == (digest(whole, "sha512"), extras_of(whole))
    assert client.hash(whole[1500:], checkpoint=checkpoint, extra_algorithms=["sha1"]) == result
    with pytest.raises(hashlane.InvalidArgument, match="lacks sha384"):
        client.new(checkpoint=checkpoint, extra_algorithms=["sha384"])


@pytest.mark.parametrize(
    "options",
    [
        {"expected_digests": ["nonsense"]},
        {"expected_digests": ["sha256:00"]},
        {"expected_digests": ["whirlpool:00"]},
        {"extra_algorithms": ["whirlpool"]},
    ],
)
def test_a_hash_object_refuses_bad_options_at_once(client, options):
    checkpoint = client.new().suspend()  # The client now remembers the default algorithm.
    for start in (None, checkpoint):
        with pytest.raises(hashlane.InvalidArgument):
            client.new(checkpoint=start, **options)


def test_extras_survive_a_killed_server(connect, start_server, data, short_segments):
    first, message = start_server(), data[:3000]

    def source():
        yield message[:1300]
        first.process.kill()
        first.process.wait()
        start_server(env={"HASHLANE_LISTEN": first.address})
        yield message[1300:]

    result = connect(first.address).hash(
        source(), extra_algorithms=EXTRAS, expected_digests=[expectation(message, "sha384")]
    )
    assert result.extra_digests == extras_of(message, [*EXTRAS, "sha384"])


def test_a_batch_keeps_the_extras_of_streamed_items(connect, start_server, data):
    server = start_server("--max-batch-items", 3, "--max-message-bytes", "256KiB")
    client = connect(server.address)
    items = [data[:size] for size in (0, 1, 2, 3, 256 * KIB + 1, 4)]
    for some in (items, items[4:5], []):
        results = client.hash_batch(iter(some), extra_algorithms=["MD5", "sha1", "md5"])
        assert isinstance(results, list) and results == [digest(item) for item in some]
        expected = {name: [digest(item, name) for item in some] for name in ("md5", "sha1")}
        assert results.extra_digests == expected
        assert pickle.loads(pickle.dumps(results)).extra_digests == expected
    assert client.hash_batch(items, extra_algorithms=[]).extra_digests == {}
    assert type(client.hash_batch(items)) is list


def test_a_batch_is_split_by_the_digests_of_all_its_algorithms(connect, start_server):
    server = start_server()
    client, extras = connect(server.address, retries=0), ["sha512", "sha384", "md5"]
    most = server.stub.describe().limits.max_batch_digest_bytes // (32 + 64 + 48 + 16 + 4 * 3)
    rows = [b"%d" % number for number in range(most + 1)]
    for count, batches_so_far in ((most, 1), (most + 1, 3)):
        results = client.hash_batch(rows[:count], extra_algorithms=extras)
        assert results.extra_digests["md5"] == [digest(row, "md5") for row in rows[:count]]
        assert server.metric("hashlane_requests_total", method="HashBatch") == batches_so_far


def test_a_server_that_ignores_the_fields_gives_no_digest(connect, stub):
    with Forgetful(stub) as forgetful:
        client = connect(forgetful.address)
        for field, value in (
            ("extra_algorithms", EXTRAS),
            ("expected_digests", [expectation(b"other")]),
        ):
            for call, first in ((client.hash, b""), (client.hash, bytes(MIB)), (client.new, "")):
                with pytest.raises(hashlane.Unsupported, match=f"ignored {field}"):
                    call(first, **{field: value})
        with pytest.raises(hashlane.Unsupported, match="ignored extra_algorithms"):
            client.hash(b"c", checkpoint=client.new().suspend(), extra_algorithms=EXTRAS)
        for items in ([], [b"abc"]):
            with pytest.raises(hashlane.Unsupported, match="ignored extra_algorithms"):
                client.hash_batch(items, extra_algorithms=EXTRAS)
        assert client.hash(b"abc").digest == digest(b"abc")


@pytest.mark.parametrize("segment", range(3))
def test_the_reply_to_each_segment_is_checked(connect, stub, short_segments, segment):
    with Forgetful(stub, lambda number: number == segment) as forgetful:
        with pytest.raises(hashlane.Unsupported, match="ignored expected_digests"):
            connect(forgetful.address).hash(bytes(1500), expected_digests=[expectation(b"other")])
        assert forgetful.calls == segment + 1
