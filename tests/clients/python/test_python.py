"""The calls of both Python clients, beside hashlib and stock grpcio."""

import array
import io
import mmap
import os
import re
from pathlib import Path

import pytest

import hashlane
from tests.support.cavp import FIPS
from tests.support.signing import SCHEMES, prehash
from tests.support.wire import KIB, MIB, SERVICE, digest, pb, requests, split


@pytest.mark.parametrize("algorithm", FIPS)
def test_a_digest_comes_with_its_facts(client, algorithm):
    result = client.hash(b"abc", algorithm=algorithm.upper(), backend="cpu")
    assert result == hashlane.Digest(digest(b"abc", algorithm), algorithm, "cpu", ("cpu",), 3, 0)
    assert result.hex == result.digest.hex()


@pytest.mark.parametrize("size", [0, 127, 256 * KIB, MIB + 1, 8 * MIB, 16 * MIB + 5])
def test_sizes_around_a_request_and_a_segment(client, data, size):
    message = (data * 4)[:size]
    result = client.hash(message)
    assert (result.digest, result.size_bytes) == (digest(message), size)


def test_every_kind_of_source(client, data, tmp_path):
    message, path = data[: 600 * KIB], tmp_path / "file"
    path.write_bytes(message)
    spread = bytearray(2 * len(message))
    spread[::2] = message
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as mapped:
        buffers = [bytearray(message), array.array("I", message), memoryview(spread)[::2], mapped]
        iterables = [split(message, 100), iter([b"", message, b""])]
        for source in (*buffers, *iterables, path, file, io.BytesIO(message)):
            assert client.hash(source).digest == digest(message), type(source)
    assert client.hash_file(str(path)).digest == digest(message)


def test_what_is_not_bytes_is_refused(client):
    for source in ("text", ["text"], io.StringIO(""), 5, [5], None):
        with pytest.raises(TypeError):
            client.hash(source)


@pytest.mark.parametrize(
    ("item", "named"), [(None, "None"), ("text", "of type str"), (5, "of type int")]
)
@pytest.mark.parametrize("container", [list, iter])
def test_a_wrong_item_is_named_with_its_position(client, container, item, named):
    items = [*[b"row"] * 60_000, bytearray(3), item]
    for call in CALLS.values():
        with pytest.raises(TypeError, match=f"item 60001 is {named}"):
            call(client, container(items))
    with pytest.raises(TypeError, match="item 1 is None"):
        list(client.hash_files([__file__, None]))


def test_a_pipe_that_would_block_is_not_taken_for_its_end(client):
    reading, writing = os.pipe2(os.O_NONBLOCK)
    with open(reading, "rb") as pipe, open(writing, "wb"), pytest.raises(TypeError, match="mode"):
        client.hash(pipe)


CALLS = {
    "hash": lambda client, source: client.hash(source).digest,
    "batch": lambda client, source: client.hash_batch(source),
    "prehash": lambda client, source: client.prehash(source, "ed25519ph").digest,
    "chunks": lambda client, source: list(client.chunks(source)),
}


@pytest.mark.parametrize("call", CALLS)
def test_a_failing_source_raises_its_own_error(client, data, call):
    def source():
        yield from split(data * 2, MIB)
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        CALLS[call](client, source())


@pytest.mark.parametrize("call", CALLS)
def test_a_source_may_reuse_its_buffer(client, data, call):
    parts = [data[:10], data[: 300 * KIB], data[:7], data[MIB : 2 * MIB]]

    def source():
        buffer = bytearray()
        for part in parts:
            buffer[:] = part
            yield buffer

    assert CALLS[call](client, source()) == CALLS[call](client, parts)


def test_many_files_keep_their_order(client, data, tmp_path):
    contents = {tmp_path / str(index): data[: MIB >> index % 21] for index in range(30)}
    for path, content in contents.items():
        path.write_bytes(content)
    missing, errors = tmp_path / "missing", []
    paths = [missing, *contents, tmp_path]
    results = client.hash_files(paths, concurrency=3, on_error=lambda *e: errors.append(e))
    assert [(p, r.digest) for p, r in results] == [(p, digest(c)) for p, c in contents.items()]
    kinds = [(path, type(error)) for path, error in errors]
    assert kinds == [(missing, FileNotFoundError), (tmp_path, IsADirectoryError)]
    with pytest.raises(FileNotFoundError):
        list(client.hash_files(paths))


def test_files_have_the_errors_and_the_names_of_open(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    readable = ["-", "s3:", os.fsdecode(b"\xff"), "/proc/version", "/dev/null"]
    for name in readable[:3]:
        Path(name).write_bytes(os.fsencode(name))
    os.symlink("loop", "loop")
    errors = {}
    unreadable = ["loop", "-/x", "n" * 300, "n/" * 3000, "s3://bucket/key", ""]
    results = client.hash_files([*unreadable, *readable], on_error=errors.__setitem__)
    assert [(name, result) for name, result in results] == [
        (name, client.hash(Path(name).read_bytes())) for name in readable
    ]
    for name in unreadable:
        with pytest.raises(OSError) as expected:
            open(name).close()
        assert (type(errors[name]), str(errors[name])) == (expected.type, str(expected.value))


def test_thousands_of_small_files(client, tmp_path):
    paths = [tmp_path / str(number) for number in range(100)]
    for number, path in enumerate(paths):
        path.write_bytes(b"x" * number)
    results = client.hash_files(iter(paths * 90), algorithm="md5", extra_algorithms=["sha1"])
    found = [(path, r.size_bytes, r.digest, r.extra_digests[0].digest) for path, r in results]
    of_each = [
        (p, n, digest(b"x" * n, "md5"), digest(b"x" * n, "sha1")) for n, p in enumerate(paths)
    ]
    assert found == of_each * 90


def test_small_files_share_calls(connect, start_server):
    server = start_server()
    assert len(list(connect(server.address).hash_files([__file__] * 50))) == 50
    assert server.metric("hashlane_requests_total", method="HashBatch") == 1


def test_batches_are_split_to_the_limits(connect, start_server, data):
    server = start_server("--max-batch-items", 7, "--max-message-bytes", "256KiB")
    sizes = [*range(30), *[100 * KIB] * 5, 256 * KIB, 0, 256 * KIB + 1, 1]
    items = [data[index : index + size] for index, size in enumerate(sizes)]
    client = connect(server.address)
    assert client.hash_batch(iter(items), algorithm="sha384") == [
        digest(item, "sha384") for item in items
    ]
    assert client.hash_batch([]) == []


def test_a_server_that_takes_only_small_requests(connect, start_server, data):
    server = start_server("--max-message-bytes", "256KiB")
    client = connect(server.address, retries=0)
    for message in (data * 4, data[: 256 * KIB], data[: 256 * KIB + 1]):
        assert client.hash(message).digest == digest(message)
    assert sum(chunk.size_bytes for chunk in client.chunks(data)) == len(data)


def test_chunks_are_those_of_a_stock_client(client, stub, data):
    options = {"average_bytes": 1024, "whole_digest": True}
    pages = stub.Chunk(requests(pb.ChunkRequest, split(data, MIB), **options))
    expected = [(c.offset, c.size_bytes, c.digest) for page in pages for c in page.chunks]
    chunks = client.chunks(data, **options)
    with pytest.raises(RuntimeError, match="no summary"):
        _ = chunks.summary
    assert list(chunks) == expected
    assert (chunks.summary.digest, chunks.summary.chunk_count) == (digest(data), len(expected))
    assert list(client.chunks(b"")) == []


@pytest.mark.parametrize("scheme", SCHEMES)
def test_prehash_is_that_of_a_stock_client(client, stub, data, scheme):
    for message in (b"abc", data[:MIB]):
        expected = prehash(stub, scheme, message, **SCHEMES[scheme][1])
        result = client.prehash(message, scheme, **SCHEMES[scheme][1])
        assert result.signer_input == expected.signer_input
        assert result.signer_parameters == dict(expected.signer_parameters)


def test_prehash_of_several_segments_and_from_a_checkpoint(client, data):
    assert client.prehash([data, data], "ed25519ph").digest == digest(data * 2, "sha512")
    checkpoint = client.new("sha384", b"ab").suspend()
    assert client.prehash(b"c", "ecdsa", checkpoint=checkpoint).digest == digest(b"abc", "sha384")


def test_describe(client, stub):
    ours, theirs = client.describe(), stub.describe()
    for field in ("algorithms", "schemes", "version"):
        assert str(getattr(ours, field)) == str(getattr(theirs, field))
    assert ours.backends[0].algorithms == theirs.backends[0].algorithms
    if client.address:
        assert str(ours.limits) == str(theirs.limits)


def test_refusals_have_their_own_exceptions(client, data):
    for source in (b"", [data] * 4):
        with pytest.raises(hashlane.InvalidArgument, match="choose sha512/256"):
            client.hash(source, algorithm="whirlpool")
    with pytest.raises(hashlane.InvalidArgument, match="fastcdc"):
        list(client.chunks(data, chunker="other"))
    with pytest.raises(hashlane.Unsupported):
        client.hash(b"", algorithm="md5", backend="hls")


@pytest.mark.parametrize("size", [3, 2 << 20])
def test_an_expected_size_is_checked(client, size):
    assert client.hash(bytes(size), expected_size_bytes=size).digest == digest(bytes(size))
    with pytest.raises(hashlane.InvalidArgument, match="expected_size_bytes"):
        client.hash(bytes(size), expected_size_bytes=size + 1)
    with pytest.raises(hashlane.InvalidArgument, match="expected_size_bytes"):
        client.prehash(bytes(size), "ecdsa", expected_size_bytes=0)


def test_another_calls_option_is_refused(client):
    with pytest.raises(TypeError, match="unknown option curve; choose algorithm"):
        client.hash(b"", curve="P-256")
    with pytest.raises(TypeError, match="unknown option data"):
        list(client.chunks(b"", data=b"x"))


def test_results_are_equal_wherever_they_were_made(remote_client):
    client = remote_client
    results = {client.prehash(b"abc", "ecdsa", backend=name) for name in ("cpu", "fpga")}
    assert len(results) == 1 and client.hash(b"a") != client.hash(b"b")


def test_each_call_is_offered_under_the_services_name(client):
    for name in set(SERVICE.methods_by_name) - {"PrehashStream"}:  # `prehash` streams when it must.
        assert callable(getattr(client, re.sub(r"\B([A-Z])", r"_\1", name).lower()))
    assert client.hash_stream([b"a", b"bc"]).digest == digest(b"abc")
    assert list(client.chunk(b"abc")) == [(0, 3, digest(b"abc"))]
