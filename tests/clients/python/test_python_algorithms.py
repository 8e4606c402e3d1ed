"""Both Python clients learn what they need of an algorithm from the server."""

import hashlib
import itertools

import pytest
from blake3 import blake3

import hashlane
from hashlane._remote.service import Remote
from tests.support.algorithms import EXAMPLES, WITH_PEER
from tests.support.wire import MIB, digest

LONGEST = "shake256/1024"
ROWS = [b"%d" % number for number in range(50_000)]


def block_size(algorithm):
    """The server describes BLAKE3 by its chunks, which are not its blocks."""
    return blake3().block_size if algorithm == "blake3" else EXAMPLES[algorithm].block_bytes


def calls(server):
    methods = ("Describe", "Hash", "HashBatch")
    return [server.metric("hashlane_requests_total", method=method) for method in methods]


def describe_no_algorithm_once(monkeypatch):
    describe = Remote.describe
    call_numbers = itertools.count()

    async def edited(self, deadline):
        reply = await describe(self, deadline)
        if next(call_numbers) == 0:
            reply.ClearField("algorithms")
        return reply

    monkeypatch.setattr(Remote, "describe", edited)


@pytest.mark.parametrize("algorithm", WITH_PEER)
def test_every_call(client, data, algorithm):
    for message in (b"abc", data[: MIB + 1]):
        assert client.hash(message, algorithm=algorithm).digest == digest(message, algorithm)
    # Enough of each length to fill the widest lanes, and some too long to be grouped.
    items = [data[size : 2 * size] for size in (*range(300), *range(300, 2000, 13))]
    assert client.hash_batch(items, algorithm=algorithm) == [digest(i, algorithm) for i in items]
    (chunk,) = client.chunks(b"abc", algorithm=algorithm)
    assert chunk.digest == digest(b"abc", algorithm)
    resumed = client.new(checkpoint=client.new(algorithm, data[:200]).suspend())
    resumed.update(data[200:500])
    assert resumed.copy().digest() == digest(data[:500], algorithm)
    assert resumed.copy().block_size == block_size(algorithm)


def test_hash_objects_have_their_sizes_from_one_description(connect, start_server):
    server = start_server()
    client = connect(server.address)
    for name, row in [*EXAMPLES.items()] * 2:
        hasher = client.new(name.upper())
        assert (hasher.name, hasher.block_size) == (name, block_size(name))
        assert hasher.digest_size == (row.digest_bits + 7) // 8
    assert calls(server) == [1, len(EXAMPLES), 0]


@pytest.mark.parametrize("algorithm", ["sha3-224", "md5", "sha1", "blake2b", "blake3"])
def test_the_block_size_is_that_of_other_libraries(client, algorithm):
    peer = blake3 if algorithm == "blake3" else getattr(hashlib, algorithm.replace("-", "_"))
    assert client.new(algorithm).block_size == peer().block_size


def test_a_block_size_is_never_guessed(remote_client, monkeypatch):
    """As when a balancer sends Describe to a replica that lacks the algorithm."""
    describe_no_algorithm_once(monkeypatch)
    with pytest.raises(hashlane.Unavailable, match="sha3-256"):
        remote_client.new("sha3-256")
    assert remote_client.new("sha3-256").block_size == 136


def test_only_a_large_batch_asks_for_the_length_of_a_digest(connect, start_server):
    server = start_server()
    client = connect(server.address, retries=0)
    expected = [digest(row, LONGEST) for row in ROWS]
    most = server.stub.describe().limits.max_batch_digest_bytes // (128 + 3)
    assert client.hash_batch(ROWS[:most], algorithm=LONGEST) == expected[:most]
    assert calls(server) == [2, 0, 1]
    assert client.hash_batch(iter(ROWS), algorithm=LONGEST) == expected
    assert calls(server) == [2, 1, 3]
    assert client.hash_batch(ROWS[: most + 1], algorithm=LONGEST) == expected[: most + 1]
    assert calls(server) == [2, 1, 5]
    # Short digests still fill a batch.
    assert len(client.hash_batch(ROWS)) == 50_000
    assert calls(server) == [2, 2, 6]
