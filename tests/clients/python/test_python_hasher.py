"""The hashlib-like object, and its checkpoints."""

import hashlib
import io
import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import hashlane
from hashlane._remote import upload as _upload
from tests.support.cavp import FIPS
from tests.support.wire import MIB, digest


@pytest.mark.parametrize("algorithm", FIPS)
def test_it_has_the_attributes_of_hashlib(client, algorithm):
    ours, theirs = client.new(algorithm.upper(), b"a"), hashlib.new(algorithm.replace("/", "_"))
    theirs.update(b"a")
    assert ours.name == algorithm
    assert (ours.digest_size, ours.block_size) == (theirs.digest_size, theirs.block_size)
    assert ours.hexdigest() == theirs.hexdigest()


@pytest.mark.parametrize("flag", [True, False])
def test_usedforsecurity_changes_nothing(client, flag):
    assert client.new("sha512", b"a", usedforsecurity=flag).digest() == digest(b"a", "sha512")


@pytest.mark.parametrize("is_remote", [True, False])
def test_the_standard_library_takes_it(server, data, tmp_path, is_remote):
    (tmp_path / "file").write_bytes(data * 2)
    client = hashlane.Client(server.address) if is_remote else hashlane.Client.in_process()
    with client, (tmp_path / "file").open("rb") as file:
        assert hashlib.file_digest(file, client.new).digest() == digest(data * 2)
        assert hashlib.file_digest(io.BytesIO(b"abc"), client.new).digest() == digest(b"abc")


STEPS = st.one_of(st.integers(0, 1500), st.sampled_from(["digest", "copy", "resume"]))


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
@given(algorithm=st.sampled_from(FIPS), steps=st.lists(STEPS, max_size=12))
def test_any_use_matches_hashlib(client, data, monkeypatch, algorithm, steps):
    # Small, and no multiple of a block, so that short messages cross every boundary.
    monkeypatch.setattr(_upload, "FRAME_BYTES", 200)
    monkeypatch.setattr(_upload, "SEGMENT_BYTES", 600)
    hasher, size, left_behind = client.new(algorithm), 0, []
    for step in steps:
        if step == "digest":
            assert hasher.digest() == digest(data[:size], algorithm)
        elif step in ("copy", "resume"):
            left_behind.append((hasher, size))
            hasher = hasher.copy() if step == "copy" else client.new(checkpoint=hasher.suspend())
        else:
            buffer = bytearray(data[size : size + step])
            hasher.update(buffer)
            buffer[:] = b"reused"
            size += step
    for each, length in [*left_behind, (hasher, size)]:
        result = each.result()
        assert (result.digest, result.size_bytes) == (digest(data[:length], algorithm), length)


@pytest.mark.parametrize("algorithm", ["sha256", "blake3", "blake2b"])
@pytest.mark.parametrize("extras", [[], ["md5"]])
def test_large_and_small_writes_of_a_buffer_that_is_reused(client, data, algorithm, extras):
    hasher, buffer, written = client.new(algorithm, extra_algorithms=extras), bytearray(), b""
    for size in (MIB + 1, 2 * MIB, 100, 20_000, MIB, *[10_000] * 30, 3 * MIB + 7):
        buffer[:] = data[size % 99 :][:size]
        hasher.update(buffer)
        written += buffer
        buffer.clear()  # Python refuses this while anybody still has the buffer.
        if size % 2:
            assert hasher.copy().digest() == digest(written, algorithm)
    assert hasher.digest() == digest(written, algorithm)


def test_a_slow_writer_of_small_pieces_makes_one_call(connect, start_server):
    server = start_server("--idle-timeout", "500ms")
    hasher = connect(server.address).new()
    for _ in range(2000):
        hasher.update(b"line\n")
    time.sleep(0.7)
    before = server.metric("hashlane_bytes_total")
    assert (before, hasher.digest()) == (0, digest(b"line\n" * 2000))


def test_a_checkpoint_moves_to_another_server_and_backend(connect, client, start_server, data):
    checkpoint = client.new("sha384", data[: MIB + 1]).suspend()
    other = connect(start_server().address)
    result = other.hash(b"rest", checkpoint=checkpoint, backend="openssl")
    assert result.digest == digest(data[: MIB + 1] + b"rest", "sha384")
    assert other.new(checkpoint=checkpoint).name == "sha384"


def test_a_bad_checkpoint_is_refused(client):
    checkpoint = client.new("sha384", b"abc").suspend()
    flipped = checkpoint[:20] + bytes([checkpoint[20] ^ 1]) + checkpoint[21:]
    for algorithm, bad in (("", flipped), ("", checkpoint[:-1]), ("", b""), ("sha512", checkpoint)):
        with pytest.raises(hashlane.InvalidArgument, match="checkpoint"):
            client.new(algorithm, checkpoint=bad)
