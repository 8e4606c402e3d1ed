"""Every algorithm through every call, beside code that hashlane does not contain."""

import hashlib
import json
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.conftest import SIMULATED
from tests.support.algorithms import BEYOND_SHA2, EXAMPLES, ROWS, WITH_PEER, boundary_sizes
from tests.support.tools import hashlane, program, run
from tests.support.wire import KIB, MIB, Code, digest, pb, refused, requests, split

each_algorithm = pytest.mark.parametrize("algorithm", WITH_PEER)


@each_algorithm
def test_hash_stream_and_batch(stub, data, algorithm):
    messages = [data[size : 2 * size] for size in [*boundary_sizes(algorithm), 5000, 300_001]]
    for message in messages:
        expected = (algorithm, digest(message, algorithm), digest(message, algorithm).hex())
        for reply in (
            stub.hash(message, algorithm=algorithm.upper()),
            stub.stream(split(message, len(message) // 3 + 1), algorithm=algorithm),
        ):
            assert (reply.algorithm, reply.digest, reply.hex) == expected
    messages += [data[:size] for size in range(350)]
    reply = stub.batch(messages, algorithm=algorithm)
    assert reply.digests == [digest(message, algorithm) for message in messages]


@each_algorithm
def test_chunks_and_their_whole(stub, data, algorithm):
    message, options = data[:300_001], {"average_bytes": 8 * KIB, "whole_digest": True}
    sent = requests(pb.ChunkRequest, split(message, 70_001), algorithm=algorithm, **options)
    pages = list(stub.Chunk(sent))
    chunks = [chunk for page in pages for chunk in page.chunks]
    contents = [message[chunk.offset : chunk.offset + chunk.size_bytes] for chunk in chunks]
    assert b"".join(contents) == message and len(chunks) > 8
    assert [chunk.digest for chunk in chunks] == [digest(each, algorithm) for each in contents]
    assert pages[-1].summary.digest == digest(message, algorithm)


@each_algorithm
def test_http(server, data, algorithm):
    url = f"http://{server.address}/v1/hash?algorithm={algorithm}"
    curl = [program("curl"), "-sS", "--noproxy", "*", "--data-binary", "@-", url]
    reply = json.loads(run(*curl, input=data[:100_001]).stdout)
    assert (reply["algorithm"], reply["hex"]) == (
        algorithm,
        digest(data[:100_001], algorithm).hex(),
    )


def test_concurrent_streams_of_all_algorithms_share_the_lanes(stub, data):
    def upload(seed):
        rng, algorithm = random.Random(seed), WITH_PEER[seed % len(WITH_PEER)]
        message = data[seed : seed + rng.randrange(MIB)]
        pieces = split(message, rng.choice([5000, 64 * KIB, 300_001]))
        assert stub.stream(pieces, algorithm=algorithm).digest == digest(message, algorithm)

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(upload, range(3 * len(WITH_PEER))))


@pytest.mark.parametrize(
    ("canonical", "spellings"),
    [
        ("sha3-256", "SHA3_256 SHA-3-256"),
        ("shake128", "SHAKE-128 shake_128 shake128/256"),
        ("shake256", "SHAKE-256 shake256-512"),
        ("shake256/200", "SHAKE-256/200 shake256-200"),
        ("keccak-256", "Keccak256 keccak_256"),
        ("sha1", "SHA-1 sha_1"),
        ("blake2b", "BLAKE2b blake2b512 blake2b-512 blake2b/512"),
        ("blake2b/256", "BLAKE2b-256 blake2b_256 blake2b256"),
        ("crc32c", "CRC-32C"),
        ("crc64nvme", "CRC-64/NVME crc64-nvme"),
    ],
)
def test_other_spellings(stub, canonical, spellings):
    assert {stub.hash(algorithm=name).algorithm for name in spellings.split()} == {canonical}


def test_blake2b_at_every_length_and_no_other(stub):
    for bits in range(8, 513, 8):
        expected = hashlib.blake2b(b"abc", digest_size=bits // 8).digest()
        assert stub.hash(b"abc", algorithm=f"blake2b/{bits}").digest == expected
    for bits in (0, 12, 520):
        with refused(Code.INVALID_ARGUMENT, "blake2b"):
            stub.hash(algorithm=f"blake2b/{bits}")


def test_a_batch_is_refused_only_if_its_reply_would_pass_4_mib(stub):
    algorithm, limit = "shake256/1024", stub.describe().limits.max_batch_digest_bytes
    items = [b"%d" % number for number in range(limit // (128 + 3))]
    reply = stub.batch(items, algorithm=algorithm)
    assert reply.digests == [digest(item, algorithm) for item in items]
    assert 4 * MIB - 64 * KIB < reply.ByteSize() <= 4 * MIB
    with refused(Code.RESOURCE_EXHAUSTED, "max_batch_digest_bytes", f"at most {len(items)}"):
        stub.batch([*items, b""], algorithm=algorithm)


def test_a_full_page_of_the_longest_digests(stub, data):
    options = {"algorithm": "shake128/1024", "chunker": "fixed", "average_bytes": 1}
    pages = stub.Chunk(requests(pb.ChunkRequest, [data[:10_000]], **options))
    expected = [digest(byte, "shake128/1024") for byte in split(data[:10_000], 1)]
    assert [chunk.digest for page in pages for chunk in page.chunks] == expected


def is_on_fpga(name):
    return name.startswith(("sha3-", "shake", "keccak"))


@pytest.mark.parametrize("simulated", SIMULATED)
def test_a_backend_says_that_it_lacks_a_family(stub, simulated):
    for algorithm in (name for name in BEYOND_SHA2 if simulated == "hls" or not is_on_fpga(name)):
        for call, argument in ((stub.hash, b"a"), (stub.stream, [b"a"]), (stub.batch, [b"a"])):
            with refused(Code.FAILED_PRECONDITION, simulated, algorithm, "auto, cpu"):
                call(argument, algorithm=algorithm, backend=simulated)
    done = hashlane("sum", "-a", "md5", "--backend", simulated, code=None)
    assert done.returncode and not done.stdout and b"does not have" in done.stderr


def test_auto_goes_round_the_backends_that_lack_a_family(start_server, data):
    server = start_server("--route", ",".join([*SIMULATED, "cpu"]))
    stub, message = server.stub, data[: 20 * KIB]
    assert stub.hash(b"abc").backends_used == SIMULATED[:1]
    for algorithm in BEYOND_SHA2:
        expected = digest(message, algorithm)
        unary = stub.hash(message, algorithm=algorithm)
        stream = stub.stream([message], algorithm=algorithm)
        batch = stub.batch([message], algorithm=algorithm)
        assert unary.digest == stream.digest == batch.digests[0] == expected
        used = ["fpga" if is_on_fpga(algorithm) else "cpu"]
        assert unary.backends_used == stream.backends_used == batch.backends_used == used
    assert server.metric("hashlane_failovers_total") == 0


def test_describe_lists_every_algorithm(stub):
    listed = stub.describe().algorithms
    assert [(a.name, a.family, a.digest_bits, a.block_bytes) for a in listed] == [
        (name, row.family, row.digest_bits, row.block_bytes) for name, row in ROWS.items()
    ]
    assert [(a.broken, a.checksum) for a in listed] == [
        (row.broken, row.checksum) for row in ROWS.values()
    ]


def test_describe_lists_the_families_of_each_backend(stub):
    backends = {backend.name: backend for backend in stub.describe().backends}
    families = {name: {f.name: f for f in each.families} for name, each in backends.items()}
    assert set(families["cpu"]) == {row.family for row in ROWS.values()}
    sponges = {name for name in families["cpu"] if is_on_fpga(name)}
    assert set(families["hls"]) == {"sha512", "sha256"}
    assert set(families["fpga"]) == {"sha512", "sha256"} | sponges
    for name, backend in backends.items():
        offered = [each for each, row in ROWS.items() if row.family in families[name]]
        assert sorted(backend.algorithms) == sorted(offered)
        assert families[name]["sha512"].lanes == backend.lanes
        assert families[name]["sha512"].projected_clock_hz == backend.projected_clock_hz
        for family in backend.families:
            assert family.kernel and family.lanes
            assert bool(family.projected_clock_hz) == backend.simulated


def test_the_metrics_have_a_label_for_each_row_and_none_for_a_length(start_server):
    server = start_server()
    for algorithm in EXAMPLES:
        server.stub.hash(b"abc", algorithm=algorithm)
    families = text_string_to_metric_families(server.scrape())
    samples = [sample for family in families for sample in family.samples]
    expected = Counter(row.label for row in EXAMPLES.values())
    assert {s.labels["algorithm"] for s in samples if "algorithm" in s.labels} == set(expected)
    for label, count in expected.items():
        assert server.metric("hashlane_digests_total", backend="cpu", algorithm=label) == count
        assert server.metric("hashlane_bytes_total", backend="cpu", algorithm=label) == 3 * count
