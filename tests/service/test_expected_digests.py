"""`expected_digests`: the server compares, and a mismatch is DATA_LOSS."""

import base64

import pytest

from tests.support.algorithms import WITH_PEER
from tests.support.tools import eventually
from tests.support.wire import (
    Code,
    OpenStream,
    asking,
    digest,
    digests_in,
    digests_of,
    pb,
    refused,
    refused_before_the_upload,
    requests,
)


def in_hex(message, algorithm="sha256"):
    return f"{algorithm}:{digest(message, algorithm).hex()}"


def as_integrity(message, algorithm):
    return f"{algorithm}-{base64.b64encode(digest(message, algorithm)).decode()}"


def both_calls(stub):
    return stub.hash, lambda data, **options: stub.stream([data[:1], data[1:]], **options)


@pytest.mark.parametrize("algorithm", WITH_PEER)
def test_both_forms_match_and_mismatch(stub, algorithm):
    plain, integrity = in_hex(b"abc", algorithm), as_integrity(b"abc", algorithm)
    for call in both_calls(stub):
        for form in (plain, plain.upper(), integrity, integrity.rstrip("=")):
            reply = call(b"abc", expected_digests=[form])
            assert reply.expected_digest_count == 1
            assert dict(digests_in(reply)) == dict(digests_of(b"abc", ["sha512/256", algorithm]))
            with refused(Code.DATA_LOSS, plain, in_hex(b"abd", algorithm)):
                call(b"abd", expected_digests=[form])


@pytest.mark.parametrize("place", range(4))
@pytest.mark.parametrize("algorithm", ["md5", "sha256", "sha1"])
def test_all_must_match(stub, algorithm, place):
    expected = [in_hex(b"abc", name) for name in ("md5", "sha256", "sha1")]
    expected.insert(place, in_hex(b"other", algorithm))
    for call in both_calls(stub):
        with refused(Code.DATA_LOSS, expected[place]):
            call(b"abc", expected_digests=expected, **asking(["md5", "sha256"]))


@pytest.mark.parametrize(
    ("expected", "phrase"),
    [
        ([""], "ALGORITHM:HEX"),
        # Ignoring SRI's options would drop a digest after them.
        ([f"{as_integrity(b'abc', 'sha256')}?x {as_integrity(b'', 'sha512')}"], "expected digest"),
        (["00" * 32], "ALGORITHM:HEX"),
        ([":" + "00" * 32], "in an expected digest"),
        (["sha256:" + "0" * 63], "ALGORITHM:HEX"),
        (["sha256:" + "g" * 64], "ALGORITHM:HEX"),
        (["sha256-!!!!"], "ALGORITHM-BASE64"),
        (["sha256:"], "must have 32"),
        (["sha256:" + "00" * 31], "must have 32"),
        (["sha256:" + "00" * 500], "must have 32"),
        (["sha512-AAAA"], "must have 64"),
        (["whirlpool:00"], "whirlpool"),
        ([in_hex(b"")] * 65, "64 expected digests"),
        ([in_hex(b"", name) for name in WITH_PEER[1:9]], "8 algorithms"),
    ],
)
def test_a_malformed_one_is_refused_at_once(stub, expected, phrase):
    refused_before_the_upload(stub, {"expected_digests": expected}, Code.INVALID_ARGUMENT, phrase)


def test_a_named_backend_must_have_the_expected_algorithm(stub):
    options = {"backend": "hls", "expected_digests": [in_hex(b"", "md5")]}
    refused_before_the_upload(stub, options, Code.FAILED_PRECONDITION, "hls", "md5")


def test_they_are_compared_only_at_finish(stub):
    expected = {"expected_digests": [in_hex(b"abc")]}
    paused = stub.HashStream(requests(pb.HashStreamRequest, [b"ab"], "suspend", **expected))
    assert digests_in(paused) == [("sha512/256", b""), ("sha256", b"")]
    assert paused.expected_digest_count == 1
    assert stub.stream([b"c"], checkpoint=paused.checkpoint, **expected).expected_digest_count == 1
    with refused(Code.DATA_LOSS, in_hex(b"abc"), in_hex(b"abd")):
        stub.stream([b"d"], checkpoint=paused.checkpoint, **expected)
    # A checkpoint keeps the algorithm, but not the expectation.
    assert stub.stream([b"d"], checkpoint=paused.checkpoint).expected_digest_count == 0


def test_one_that_comes_late_is_refused_and_not_ignored(stub):
    stream = OpenStream(stub, algorithm="sha256", data=b"abc")
    stream.send(expected_digests=[in_hex(b"other")])
    with refused(Code.INVALID_ARGUMENT, "expected_digests", "mid-stream"):
        stream.finish()


def test_a_mismatch_is_no_fault_of_a_backend(start_server):
    server = start_server("--route", "openssl,cpu")
    for call in both_calls(server.stub) * 3:
        with refused(Code.DATA_LOSS):
            call(b"abc", expected_digests=[in_hex(b"")])
    eventually(lambda: server.metric("hashlane_requests_total", code="DATA_LOSS") == 6)
    assert server.metric("hashlane_backend_faults_total") == 0
    assert server.metric("hashlane_failovers_total") == 0
    eventually(lambda: server.metric("hashlane_buffered_bytes") == 0)
