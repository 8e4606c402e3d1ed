"""`extra_algorithms`: several digests for one upload."""

import hashlib
import random
import subprocess
import zlib
from concurrent.futures import ThreadPoolExecutor

import google_crc32c
import pytest
from awscrt.checksums import crc64nvme

from tests.support.algorithms import WITH_PEER
from tests.support.plugins import FOR_EVER_MS
from tests.support.tools import eventually, program
from tests.support.wire import (
    KIB,
    MIB,
    Code,
    OpenStream,
    asking,
    digest,
    digests_in,
    digests_of,
    pb,
    refused,
    refused_before_the_upload,
    split,
    suspend,
)

FOUR = ["md5", "sha1", "sha256", "sha512"]
# Blocks of many sizes, and both families that hold their last block back.
EIGHT = ["crc32c", "sha3-256", "blake3", "md5", "blake2b", "sha512/256", "sha1", "shake128"]


def columns(reply):
    return [(each.algorithm, list(each.digests)) for each in (reply, *reply.extra_digests)]


@pytest.mark.parametrize("main", WITH_PEER)
def test_random_sets_in_every_call(stub, data, main):
    rng = random.Random(main)
    names = [main, *rng.sample(WITH_PEER, rng.randint(1, 7))]
    sizes = [0, 128, KIB, rng.randrange(300), rng.randrange(5000), rng.randrange(300_000)]
    messages = [data[size : 2 * size] for size in sizes]
    for message in messages:
        cuts = sorted(rng.choices(range(len(message) + 1), k=5))
        pieces = [message[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
        for reply in (stub.hash(message, **asking(names)), stub.stream(pieces, **asking(names))):
            assert digests_in(reply) == digests_of(message, names)
            assert reply.size_bytes == len(message)
    reply = stub.batch(messages, **asking(names))
    assert columns(reply) == [(name, [digest(each, name) for each in messages]) for name in names]
    assert reply.size_bytes == sum(sizes)


def test_concurrent_streams_with_pieces_of_every_size(stub, data):
    def upload(seed):
        rng, pieces, at = random.Random(seed), [], 0
        for _ in range(40):
            size = rng.randrange(1 << rng.choice([1, 7, 12, 17]))
            pieces.append(data[at : at + size])
            at += size
        names = rng.choice([FOUR, EIGHT])
        assert digests_in(stub.stream(pieces, **asking(names))) == digests_of(data[:at], names)

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(upload, range(40)))


def test_the_order_is_the_requests_and_then_the_expectations(stub):
    expected = [f"{name}:{digest(b'a', name).hex()}" for name in ("sha1", "md5", "sha256", "crc32")]
    options = asking(["SHA-256", "BLAKE2b-256", "MD5", "md5"]) | {"expected_digests": expected * 2}
    order = ["sha256", "blake2b/256", "md5", "md5", "sha1", "crc32"]
    for reply in (stub.hash(b"a", **options), stub.stream([b"a"], **options)):
        assert (digests_in(reply), reply.expected_digest_count) == (digests_of(b"a", order), 8)


def test_an_empty_batch_still_names_its_algorithms(stub):
    assert columns(stub.batch([], **asking(FOUR))) == [(name, []) for name in FOUR]


@pytest.mark.parametrize(
    ("options", "code", "phrases"),
    [
        (asking([*EIGHT, "sha256"]), Code.INVALID_ARGUMENT, ["8 algorithms, not 9"]),
        (asking(["md5", "whirlpool"]), Code.INVALID_ARGUMENT, ["whirlpool", "sha256"]),
        (asking(["md5", ""]), Code.INVALID_ARGUMENT, ["algorithm"]),
        (asking(["sha512", "md5"]) | {"backend": "fpga"}, Code.FAILED_PRECONDITION, ["md5", "cpu"]),
    ],
)
def test_refusals(stub, options, code, phrases):
    refused_before_the_upload(stub, options, code, *phrases)
    with refused(code, *phrases):
        stub.batch([b"a"], **options)


def test_a_later_request_may_repeat_the_algorithms_but_not_change_them(stub):
    def ending_with(*extras):
        last = pb.HashStreamRequest(extra_algorithms=extras, finish=True)
        return stub.HashStream(iter([pb.HashStreamRequest(**asking(FOUR[:3])), last]))

    assert digests_in(ending_with("SHA-1", "SHA256")) == digests_of(b"", FOUR[:3])
    for changed in (["sha1"], ["sha256", "sha1"], FOUR[1:]):
        with refused(Code.INVALID_ARGUMENT, "extra_algorithms", "mid-stream"):
            ending_with(*changed)


def test_the_limit_on_a_batchs_reply_counts_every_digest(stub):
    most = stub.describe().limits.max_batch_digest_bytes // (16 + 20 + 32 + 64 + 4 * 3)
    reply = stub.batch([b"a"] * most, **asking(FOUR))
    assert columns(reply) == [(name, [digest(b"a", name)] * most) for name in FOUR]
    with refused(Code.RESOURCE_EXHAUSTED, f"at most {most}"):
        stub.batch([b"a"] * (most + 1), **asking(FOUR))


def test_auto_puts_each_algorithm_on_the_first_backend_that_has_it(start_server, data):
    server, message = start_server("--route", "hls,openssl,fpga,cpu"), data[:5000]
    places = {"sha512": "hls", "sha3-512": "fpga", "sha3-256": "openssl", "md5": "cpu"}
    names, stub = list(places), server.stub
    unary, stream = stub.hash(message, **asking(names)), stub.stream([message], **asking(names))
    batch = stub.batch([message], **asking(names))
    assert digests_in(unary) == digests_in(stream) == digests_of(message, names)
    assert columns(batch) == [(name, [digest(message, name)]) for name in names]
    for reply in (unary, stream, batch):
        assert sorted(reply.backends_used) == sorted(places.values())
    for name, backend in places.items():
        assert server.metric("hashlane_bytes_total", backend=backend, algorithm=name) == 15_000
        assert server.metric("hashlane_digests_total", backend=backend, algorithm=name) == 3
    assert server.metric("hashlane_bytes_total") == 4 * 15_000
    assert server.metric("hashlane_requests_total", code="OK") == 3
    assert server.metric("hashlane_failovers_total") == 0


def test_one_algorithm_fails_over_while_the_others_go_on(start_server, faulty, data):
    server = start_server("--route", "faulty,cpu", env=faulty.env())
    faulty.control.error_every = 5
    reply = server.stub.stream(split(data[:MIB], 50_001), **asking(FOUR))
    assert digests_in(reply) == digests_of(data[:MIB], FOUR)
    assert server.metric("hashlane_failovers_total") > 0
    assert server.metric("hashlane_bytes_total") == 4 * MIB


@pytest.mark.parametrize("names", [FOUR, EIGHT, ["sha256", "sha512"]], ids="+".join)
def test_random_splits_across_checkpoints(stub, data, names):
    rng, at = random.Random(len(names)), 0
    token = suspend(stub, [], **asking(names)).checkpoint
    for _ in range(30):
        block = rng.choice([64, 128, 136, KIB])
        size = rng.choice([0, max(0, -at % block + rng.randint(-1, 1)), rng.randrange(20_000)])
        reply = suspend(stub, split(data[at : at + size], size // 3 + 1), checkpoint=token)
        token, at = reply.checkpoint, at + size
        assert (digests_in(reply), reply.size_bytes) == ([(name, b"") for name in names], at)
        assert token[0] == 2 and len(token) <= 8 * KIB
        assert digests_in(stub.stream([], checkpoint=token)) == digests_of(data[:at], names)


def test_a_resumed_stream_has_exactly_its_checkpoints_algorithms(stub):
    token = suspend(stub, [b"ab"], **asking(FOUR)).checkpoint
    for extras in ([], FOUR[1:], FOUR[:0:-1], ["sha256"]):
        reply = stub.stream([b"c"], checkpoint=token, extra_algorithms=extras)
        assert digests_in(reply) == digests_of(b"abc", FOUR)
    for options, phrase in [
        ({"extra_algorithms": ["sha1", "blake3"]}, "lacks blake3"),
        ({"expected_digests": ["crc32:00000000"]}, "lacks crc32"),
        ({"algorithm": "sha1"}, "is for md5"),
    ]:
        with refused(Code.INVALID_ARGUMENT, phrase):
            stub.stream([], checkpoint=token, **options)
    with refused(Code.INVALID_ARGUMENT, "lacks md5"):
        stub.stream([], checkpoint=suspend(stub, []).checkpoint, extra_algorithms=["md5"])


@pytest.mark.parametrize("ending", ["finish", "cancel"])
def test_the_memory_budget_counts_shared_data_once(start_server, faulty, data, ending):
    """The device hangs on its first job, so the server holds all that it was sent."""

    def held_for(names):
        faulty.control.block_poll_every = 1
        stream = OpenStream(server.stub, data=data[: 2 * MIB], backend="faulty", **asking(names))
        eventually(lambda: faulty.control.held and server.metric(gauge) >= 2 * MIB)
        held = max(server.metric(gauge) for _ in range(10))
        if ending == "cancel":
            stream.call.cancel()
            stream.close()
        faulty.control.block_poll_every, faulty.control.hang_ms = 0, 0
        if ending == "finish":
            assert digests_in(stream.finish()) == digests_of(data[: 2 * MIB], names)
        eventually(lambda: server.metric(gauge) == 0 == faulty.control.held)
        faulty.control.hang_ms = FOR_EVER_MS
        return held

    server, gauge = start_server("--watchdog=10m", env=faulty.env()), "hashlane_buffered_bytes"
    alone = held_for(["sha512"])
    assert held_for(["sha512", "sha384", "sha256", "sha224"]) < alone + MIB


@pytest.mark.full
def test_every_family_past_4_gib(stub, data):
    """The Keccak families differ only in their rate and padding, so one stands for all."""
    pieces = split(data, MIB + 1)[:4] * 1025
    hashers = {name: hashlib.new(name) for name in [*FOUR, "blake2b", "sha3-256"]}
    crcs = {"crc32": zlib.crc32, "crc32c": lambda d, crc: google_crc32c.extend(crc, d)}
    crcs["crc64nvme"] = crc64nvme
    values = dict.fromkeys(crcs, 0)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([program("b3sum"), "--raw"], **pipes) as b3sum:
        for piece in pieces:
            b3sum.stdin.write(piece)
            for hasher in hashers.values():
                hasher.update(piece)
            values = {name: crc(piece, values[name]) for name, crc in crcs.items()}
        expected = {"blake3": b3sum.communicate()[0]}
    expected |= {name: hasher.digest() for name, hasher in hashers.items()}
    expected |= {name: value.to_bytes(len(digest(b"", name))) for name, value in values.items()}

    for names in split(list(expected), 8):
        paused = suspend(stub, pieces[:-2], **asking(names))
        assert paused.size_bytes > 1 << 32
        reply = stub.stream(pieces[-2:], checkpoint=paused.checkpoint)
        assert digests_in(reply) == [(name, expected[name]) for name in names]
