"""The packed form of HashBatch, from a stock client."""

import pytest

from tests.support.wire import KIB, Code, digest, packed, packed_ends, pb, refused


@pytest.mark.parametrize("count", [1, 400])
def test_each_backend_gives_the_digests_in_one_buffer(stub, backend, data, count):
    items = [data[size : 2 * size] for size in range(count)]
    reply = stub.HashBatch(packed(items, backend=backend, extra_algorithms=["sha256"]))
    (extra,) = reply.extra_digests
    assert reply.packed_digests == b"".join(map(digest, items))
    assert extra.packed_digests == b"".join(digest(item, "sha256") for item in items)
    assert (extra.algorithm, reply.backend) == ("sha256", backend)
    assert (reply.size_bytes, list(reply.digests)) == (sum(range(count)), [])


@pytest.mark.parametrize(
    ("fields", "phrase"),
    [
        ({"packed_items": b"abc"}, "last 3 bytes"),
        ({"packed_items": b"abc", "packed_ends": packed_ends(2)}, "last 1 bytes"),
        ({"packed_items": b"abc", "packed_ends": packed_ends(2, 1, 3)}, "1 for item 1"),
        ({"packed_items": b"abc", "packed_ends": packed_ends(4)}, "4 for item 0"),
        ({"packed_items": b"abc", "packed_ends": b"\x03"}, "4 for each item"),
        ({"packed_ends": packed_ends(0), "items": [b""]}, "not both"),
    ],
)
def test_ends_that_do_not_fit_are_refused(stub, fields, phrase):
    with refused(Code.INVALID_ARGUMENT, phrase):
        stub.HashBatch(pb.HashBatchRequest(**fields))


def test_the_limits_and_the_metrics_hold(start_server):
    server = start_server("--max-batch-items", 700, "--max-message-bytes", "256KiB")
    for items, limit in (
        ([b""] * 701, "max_batch_items"),
        ([bytes(257 * KIB)], "max_message_bytes"),
    ):
        with refused(Code.RESOURCE_EXHAUSTED, limit):
            server.stub.HashBatch(packed(items))
    server.stub.HashBatch(packed([b"abc"] * 700))
    assert server.metric("hashlane_bytes_total", backend="cpu") == 2100
    assert server.metric("hashlane_digests_total", backend="cpu") == 700
