"""Each refusal has its code, and names the cause and the choices."""

import pytest

from tests.support.tools import eventually
from tests.support.wire import MIB, Code, OpenStream, Stub, digest, open_channel, pb, refused

CALLS = {
    "Hash": lambda stub, **options: stub.hash(b"abc", **options),
    "HashStream": lambda stub, **options: stub.stream([b"abc"], **options),
    "HashBatch": lambda stub, **options: stub.batch([b"abc"], **options),
}
UNKNOWN = [
    *("whirlpool", "sha512/0", "sha512/384", "sha512/512"),
    *("sha3", "sha3-128", "shake128/0", "shake128/12", "shake256/1032"),
]
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


@each_call
@pytest.mark.parametrize("name", UNKNOWN)
def test_an_unknown_algorithm(stub, call, name):
    with refused(Code.INVALID_ARGUMENT, name, "sha512/256"):
        call(stub, algorithm=name)


@each_call
def test_an_unknown_backend(stub, call):
    with refused(Code.INVALID_ARGUMENT, "gpu", "auto, cpu"):
        call(stub, backend="gpu")


@each_call
def test_a_backend_that_lacks_the_algorithm(stub, call):
    with refused(Code.FAILED_PRECONDITION, "hls", "md5", "auto, cpu"):
        call(stub, backend="hls", algorithm="md5")


def test_a_hostile_name_comes_back_short_and_escaped(stub):
    with refused(Code.INVALID_ARGUMENT, r"\r\né") as caught:
        stub.hash(algorithm="\r\né" * 3000)
    assert len(caught.value.details()) < 1000


@pytest.mark.parametrize(
    ("requests", "cause"),
    [
        ([], "without finish"),
        ([{"data": b"abc"}], "without finish"),
        ([{"finish": True}, {}], "after"),
        ([{}, {"algorithm": "sha512", "finish": True}], "algorithm changed"),
        ([{"backend": "auto"}, {"backend": "cpu", "finish": True}], "backend changed"),
        ([{}, {"expected_size_bytes": 0, "finish": True}], "expected_size_bytes changed"),
        ([{"expected_size_bytes": 4, "data": b"abc", "finish": True}], "got 3 bytes"),
        ([{"expected_size_bytes": 0}, {"data": b"abc"}], "got 3 bytes"),
    ],
)
def test_a_stream_that_breaks_the_rules(stub, requests, cause):
    with refused(Code.INVALID_ARGUMENT, cause):
        stub.HashStream(pb.HashStreamRequest(**fields) for fields in requests)


def test_options_may_be_repeated(stub):
    options = {"algorithm": "sha384", "backend": "cpu", "expected_size_bytes": 2, "data": b"a"}
    requests = (pb.HashStreamRequest(finish=last, **options) for last in (False, True))
    assert stub.HashStream(requests).digest == digest(b"aa", "sha384")


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ({"algorithm": "sha512/256", "backend": "cpu"}, {"algorithm": "SHA512/256"}),
        ({"algorithm": "512256", "backend": "cpu"}, {"algorithm": "SHA-512/256", "backend": "CPU"}),
        ({}, {"algorithm": "sha512/256", "backend": "auto"}),
    ],
)
def test_a_repeated_option_may_be_spelt_differently(stub, first, later):
    requests = [pb.HashStreamRequest(**first), pb.HashStreamRequest(finish=True, **later)]
    assert stub.HashStream(iter(requests)).digest == digest(b"")


def test_a_bad_option_is_refused_before_the_upload_ends(stub):
    stream = OpenStream(stub, algorithm="whirlpool")
    with refused(Code.INVALID_ARGUMENT, "whirlpool"):
        stream.call.result()
    stream.close()


@pytest.mark.parametrize("size", [4 * MIB + 1, 40 * MIB])
def test_too_much_data_in_a_request(stub, size):
    for call in (stub.hash, lambda data: stub.stream([data]), lambda data: stub.batch([data])):
        with refused(Code.RESOURCE_EXHAUSTED, "max_message_bytes", "4194304"):
            call(bytes(size))


def test_too_many_items(stub):
    with refused(Code.RESOURCE_EXHAUSTED, "max_batch_items", "50000"):
        stub.batch([b""] * 50_001)


def test_too_many_streams(start_server):
    server = start_server("--max-streams", 2)
    streams = [OpenStream(server.stub) for _ in range(2)]
    eventually(lambda: server.metric("hashlane_active_streams") == 2)
    with refused(Code.RESOURCE_EXHAUSTED, "max_streams"):
        server.stub.hash()
    assert server.stub.describe().limits.max_streams == 2
    assert [stream.finish().digest for stream in streams] == [digest(b"")] * 2
    assert server.stub.hash().digest == digest(b"")


def test_too_many_connections(start_server):
    server = start_server("--max-connections", 1)
    server.stub.hash()
    with (
        open_channel(server.address) as second,
        refused(Code.RESOURCE_EXHAUSTED, "max_connections"),
    ):
        Stub(second).hash()
    assert server.stub.hash().digest == digest(b"")


def test_a_silent_client(start_server):
    stream = OpenStream(start_server("--idle-timeout", "200ms").stub, data=b"abc")
    with refused(Code.DEADLINE_EXCEEDED, "idle_timeout"):
        stream.call.result()
    stream.close()


@pytest.mark.parametrize("encoded", [b"\xff", b"\x1a\x05abc", b"\x0a\x01\xff", b"\x18\x01"])
def test_a_request_that_is_not_protobuf(stub, encoded):
    with refused(Code.INVALID_ARGUMENT, "protobuf"):
        stub.channel.unary_unary("/hashlane.v1.HashService/Hash")(encoded)


@pytest.mark.parametrize("count", [0, 2])
def test_a_unary_call_with_other_than_one_request(stub, count):
    with refused(Code.INVALID_ARGUMENT, "exactly one"):
        stub.channel.stream_unary("/hashlane.v1.HashService/Hash")(iter([b""] * count))


def test_an_unknown_call(stub):
    with refused(Code.UNIMPLEMENTED, "HashStream"):
        stub.channel.unary_unary("/hashlane.v1.HashService/Encrypt")(b"")
