"""The server's digests, against NIST, published answers and hashlib."""

import hashlib
import random
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from tests.support import cavp
from tests.support.wire import KIB, MIB, digest, split

ALL_BYTES = bytes(range(256))
KNOWN_ANSWERS = [
    ("sha512/256", b"abc", "53048e2681941ef99b2e29b76b4c7dabe4c2d0c634fc6d46e0e2f13107e7af23"),
    ("sha512/256", b"a" * 111, "0239e429f98d0ed61ee8e2a7c30afe98c1c3a80ce5dff62a107e9c538f7632ce"),
    ("sha512/256", b"a" * 112, "9216b5303edb66504570bee90e48ea5beaa5e9fe9f760bbd3e0460559fc005f6"),
    ("sha512/256", ALL_BYTES, "0837a11d994d5aa860d06917a8a0f63e3111b95633deeb15eed9949376f37d36"),
    ("sha512/8", b"abc", "c5"),
    ("sha512/12", b"abc", "1ac0"),
    ("sha512/104", b"abc", "456045a75a5d7e0ea4af09dfce"),
    ("sha512/160", b"abc", "0a74fe1b43eecbea62182658da8a68b8acef25bf"),
    ("sha512/255", b"abc", "1ac8d311ed8bc4af193e7e95d98d2133c181f27e0b96594d68597d96f945423c"),
    (
        "sha512/256-draft-primes",
        ALL_BYTES,
        "4ff7ecb3e7c23b559974eba17a3d1a620504f18be2e472eac5c5cbf75b3b7550",
    ),
    (
        "sha512/256-draft",
        ALL_BYTES,
        "50a201a0449a061743e22f5c48eff1253ef8380002ae56552b8c57b60cce2f2e",
    ),
]


def fips_algorithms(stub, backend):
    (offered,) = (each.algorithms for each in stub.describe().backends if each.name == backend)
    assert set(cavp.FIPS) <= set(offered)
    return cavp.FIPS


@pytest.mark.parametrize("kind", ["ShortMsg", "LongMsg"])
def test_cavp_messages(stub, backend, kind):
    for algorithm in fips_algorithms(stub, backend):
        messages, digests = map(list, zip(*cavp.messages(algorithm, kind), strict=True))
        options = {"algorithm": algorithm, "backend": backend}
        assert [stub.hash(message, **options).digest for message in messages] == digests
        assert stub.batch(messages, **options).digests == digests
        assert stub.stream(split(messages[-1], 37), **options).digest == digests[-1]


@pytest.mark.long
def test_cavp_monte_carlo(stub, backend):
    for algorithm in fips_algorithms(stub, backend):
        batch = partial(stub.batch, algorithm=algorithm, backend=backend)
        cavp.check_monte_carlo(algorithm, lambda items, batch=batch: batch(items).digests)


def test_known_answers(stub, backend):
    for algorithm, message, expected in KNOWN_ANSWERS:
        reply = stub.hash(message, algorithm=algorithm, backend=backend)
        assert (reply.algorithm, reply.hex, reply.digest.hex()) == (algorithm, expected, expected)
        assert (reply.backend, reply.backends_used) == (backend, [backend])
        assert reply.size_bytes == len(message)


@pytest.mark.long
def test_a_message_of_2_to_the_32_bits(stub, backend):
    reply = stub.stream([bytes(MIB)] * 512, backend=backend)
    assert reply.hex == "4f1638d0e630925a88b39d42f1f54adedfd112592354ad8920b5170573f338ca"


@pytest.mark.full
def test_5_gib_in_little_memory(start_server, data):
    server, pieces, expected = start_server(), [data[:MIB]] * 5120, hashlib.new("sha512_256")
    for piece in pieces:
        expected.update(piece)
    reply = server.stub.stream(pieces)
    assert (reply.digest, reply.size_bytes) == (expected.digest(), 5 << 30)
    assert server.peak_memory_mib() < 100


def test_every_t_has_its_length_and_a_digest_of_its_own(stub, backend):
    legal = [t for t in range(1, 512) if t != 384]
    digests = {t: stub.hash(b"abc", algorithm=f"sha512/{t}", backend=backend).digest for t in legal}
    for t, value in digests.items():
        assert len(value) == (t + 7) // 8
        assert value[-1] % (1 << -t % 8) == 0
    assert len({digests[t][:8] for t in legal if t >= 64}) == len(legal) - 63


@pytest.mark.parametrize(
    "name", ["", "SHA-512/256", "sha512-256", "sha512_256", "SHA2-512/256", "SHA512t256", "512256"]
)
def test_other_spellings_give_the_canonical_name(stub, name):
    reply = stub.hash(b"abc", algorithm=name, backend="AUTO")
    assert (reply.algorithm, reply.digest) == ("sha512/256", digest(b"abc"))
    assert (reply.backend, reply.simulated_cycles) == ("cpu", 0)


def test_concurrent_streams_of_mixed_lengths_splits_and_algorithms(stub, backend, data):
    algorithms = fips_algorithms(stub, backend)

    def upload(seed):
        rng = random.Random(seed)
        algorithm = rng.choice(algorithms)
        message = data[seed : seed + rng.randrange(MIB)]
        pieces = split(message, rng.choice([1001, 5000, 64 * KIB, 300_001]))
        reply = stub.stream(pieces, algorithm=algorithm, backend=backend)
        assert reply.digest == digest(message, algorithm)

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(upload, range(48)))


def test_100_000_messages_of_40_bytes(stub, backend, data):
    message = data[:4_000_000]
    assert stub.stream(split(message, 40), backend=backend).digest == digest(message)


def test_requests_at_the_default_limits(stub, backend, data):
    assert stub.hash(data[: 4 * MIB], backend=backend).digest == digest(data[: 4 * MIB])
    items = split(data[: 50_000 * 83], 83)
    reply = stub.batch(items, algorithm="sha512", backend=backend)
    assert reply.digests == [digest(item, "sha512") for item in items]
    assert reply.size_bytes == 50_000 * 83


def test_empty_messages_and_batches(stub, backend):
    assert stub.stream([], backend=backend).digest == digest(b"")
    assert stub.batch([], backend=backend).digests == []
    items = [b"", b"a", b""]
    assert stub.batch(items, backend=backend).digests == [digest(item) for item in items]


@pytest.mark.parametrize("algorithm", ["sha256", "sha224"])
@pytest.mark.parametrize("backend", ["cpu", "openssl", "fpga"])
def test_sha256_at_the_limits_in_tiny_pieces_and_empty(stub, backend, data, algorithm):
    options, message = {"algorithm": algorithm, "backend": backend}, data[: 4 * MIB]
    assert stub.hash(message, **options).digest == digest(message, algorithm)
    for pieces in ([], split(data[:400_000], 40)):
        assert stub.stream(pieces, **options).digest == digest(b"".join(pieces), algorithm)
    items = [b"", *split(data[: 49_999 * 57], 57)]
    assert stub.batch(items, **options).digests == [digest(item, algorithm) for item in items]
