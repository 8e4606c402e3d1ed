"""Suspending a stream, and going on elsewhere."""

import hashlib
import random
import subprocess

import pytest

from tests.conftest import BACKENDS
from tests.support.algorithms import BEYOND_SHA2, EXAMPLES, WITH_PEER
from tests.support.tools import eventually, hashlane
from tests.support.wire import KIB, MIB, Code, digest, pb, refused, requests
from tools.served import ENVIRONMENT, HASHLANE


def suspend(stub, pieces, **options):
    reply = stub.HashStream(requests(pb.HashStreamRequest, pieces, "suspend", **options))
    assert (reply.digest, reply.hex) == (b"", "")
    version, max_bytes = (2, 8192) if reply.algorithm in BEYOND_SHA2 else (1, 256)
    assert reply.checkpoint[0] == version and len(reply.checkpoint) <= max_bytes
    return reply


@pytest.mark.parametrize("algorithm", ["sha512/256", "sha384", "sha224"])
def test_a_message_moves_between_servers_and_backends(stub, start_server, data, algorithm):
    stubs, token, at = [stub, start_server().stub], b"", 0
    backends = BACKENDS if algorithm != "sha224" else BACKENDS[:3]
    for leg, size in enumerate([0, 1, 63, 64, 127, 128, 129, 4095, 0, 4097, 300_001]):
        options = {"backend": backends[leg % len(backends)], "algorithm": "" if leg else algorithm}
        reply = suspend(stubs[leg % 2], [data[at : at + size]], checkpoint=token, **options)
        token, at = reply.checkpoint, at + size
        assert (reply.size_bytes, reply.algorithm) == (at, algorithm)
    # A token can be used any number of times.
    for ending in (b"", b"end"):
        reply = stub.stream([ending], checkpoint=token, expected_size_bytes=at + len(ending))
        assert reply.digest == digest(data[:at] + ending, algorithm)


@pytest.mark.parametrize("algorithm", WITH_PEER)
def test_random_splits(stub, data, algorithm):
    rng, block, token, at = random.Random(algorithm), EXAMPLES[algorithm].block_bytes, b"", 0
    for _ in range(20):
        near_a_boundary = max(0, -at % block + rng.choice([-1, 0, 1, block]))
        size = rng.choice([0, near_a_boundary, near_a_boundary, rng.randrange(20_000)])
        pieces = [data[at : at + size // 3], data[at + size // 3 : at + size]]
        reply = suspend(stub, pieces, checkpoint=token, algorithm="" if token else algorithm)
        token, at = reply.checkpoint, at + size
        assert (reply.size_bytes, reply.algorithm) == (at, algorithm)
        assert stub.stream([], checkpoint=token).digest == digest(data[:at], algorithm)


@pytest.mark.parametrize("algorithm", ["blake2b", "blake3"])
def test_a_last_block_that_is_held_back_and_the_edges_of_subtrees(stub, data, algorithm):
    """Neither hash can take a whole block until it knows whether more will follow."""
    block = EXAMPLES[algorithm].block_bytes
    counts = [1, 2, 3, 4, 5, 7, 8, 15, 16, 17, 31, 32, 33, 63, 64, 96, 255, 256, 1024]
    for size in (count * block + extra for count in counts for extra in (-1, 0, 1)):
        assert stub.hash(data[:size], algorithm=algorithm).digest == digest(data[:size], algorithm)
        token = suspend(stub, [data[:size]], algorithm=algorithm).checkpoint
        for end in (size, size + 1, size + block, 2 * size, size + 67 * KIB):
            reply = stub.stream([data[size:end]], checkpoint=token)
            assert reply.digest == digest(data[:end], algorithm), (size, end)


def test_a_prehash_continues_from_a_checkpoint(stub):
    first = stub.PrehashStream(requests(pb.PrehashStreamRequest, [b"a"], "suspend", scheme="ecdsa"))
    assert first.signer_input == b""
    rest = requests(pb.PrehashStreamRequest, [b"bc"], scheme="ecdsa", checkpoint=first.checkpoint)
    assert stub.PrehashStream(rest).signer_input == digest(b"abc", "sha512")


@pytest.mark.parametrize("algorithm", ["sha512/256", "sha3-512"])
def test_any_damage_is_refused(stub, algorithm):
    token = suspend(stub, [b"abc" * 25], algorithm=algorithm).checkpoint
    flipped = [token[:at] + bytes([token[at] ^ 1]) + token[at + 1 :] for at in range(len(token))]
    for damaged in [*flipped, token[:-1], token[1:], token + b"\0", b"x", token * 50]:
        with refused(Code.INVALID_ARGUMENT, "damaged"):
            stub.stream([], checkpoint=damaged)


def test_a_token_with_a_right_checksum_and_wrong_content_is_refused(stub):
    content = suspend(stub, []).checkpoint[:-16]
    endless = content[:12] + (2**64 - 128).to_bytes(8) + content[20:]
    for forged, cause in [(endless, "damaged"), (b"\4" + content[1:], "version 4")]:
        with refused(Code.INVALID_ARGUMENT, cause):
            stub.stream([bytes(300)], checkpoint=forged + digest(forged)[:16])


def version_2(size_bytes, states, tail):
    """A token as docs/architecture.md lays it out."""
    parts = (bytes([len(name)]) + name + len(state).to_bytes(2) + state for name, state in states)
    content = b"\2" + size_bytes.to_bytes(8) + bytes([len(states)]) + b"".join(parts) + tail
    return content + digest(content)[:16]


def test_version_2_is_as_documented_and_is_checked(stub):
    fresh = (b"sha3-256", b"")
    assert suspend(stub, [b"abc"], algorithm="sha3-256").checkpoint == version_2(3, [fresh], b"abc")
    for forged in [
        version_2(3, [fresh], b"ab"),
        version_2(3, [fresh], b"abcd"),
        version_2(136 << 54, [fresh], b""),
        version_2(0, [], b""),
        version_2(0, [fresh] * 9, b""),
        version_2(0, [(b"sha3-256", b"\1" * 201)], b""),
    ]:
        with refused(Code.INVALID_ARGUMENT, "checkpoint"):
            stub.stream([], checkpoint=forged)
    with refused(Code.INVALID_ARGUMENT, "an algorithm that this build lacks"):
        stub.stream([], checkpoint=version_2(0, [(b"jh-256", b"")], b""))


def test_a_token_keeps_to_its_algorithm_and_to_backends_that_have_it(stub):
    token = suspend(stub, [b"abc"], algorithm="shake256").checkpoint
    for other in ("sha3-256", "keccak-256", "shake256/8"):
        with refused(Code.INVALID_ARGUMENT, "is for shake256"):
            stub.stream([], checkpoint=token, algorithm=other)
    with refused(Code.FAILED_PRECONDITION, "hls", "shake256"):
        stub.stream([], checkpoint=token, backend="hls")


def test_misuse_is_refused(stub):
    token = suspend(stub, [b"abc"], expected_size_bytes=9).checkpoint
    for messages, cause in [
        ([{"checkpoint": token, "algorithm": "sha512", "finish": True}], "is for sha512/256"),
        ([{"finish": True, "suspend": True}], "not both"),
        ([{"suspend": True}, {"finish": True}], "after"),
        ([{}, {"checkpoint": token, "finish": True}], "checkpoint changed"),
        ([{"checkpoint": token, "expected_size_bytes": 2, "suspend": True}], "got 3 bytes"),
    ]:
        with refused(Code.INVALID_ARGUMENT, cause):
            stub.HashStream(pb.HashStreamRequest(**fields) for fields in messages)


@pytest.mark.parametrize("mebibytes", [64, pytest.param(2048, marks=pytest.mark.full)])
def test_a_piped_upload_outlives_its_server(start_server, data, mebibytes):
    first, expected = start_server(), hashlib.new("sha512_256")
    command = [HASHLANE, "sum", "--server", first.address]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=ENVIRONMENT, **pipes) as client:
        for index in range(mebibytes):
            client.stdin.write(data[index : index + MIB])
            expected.update(data[index : index + MIB])
            if index == mebibytes // 2 + 3:
                first.stop()
                second = start_server("--listen", first.address)
        assert client.communicate()[0].split()[0].decode() == expected.hexdigest()
    assert second.metric("hashlane_bytes_total") <= (mebibytes // 2 + 8) * MIB


def test_a_pipe_may_pause_for_longer_than_the_idle_timeout(start_server, data):
    server = start_server("--idle-timeout", "200ms")
    command = [HASHLANE, "sum", "--server", server.address]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=ENVIRONMENT, **pipes) as client:
        client.stdin.write(data[:MIB])
        client.stdin.flush()
        eventually(lambda: server.metric("hashlane_requests_total", code="DEADLINE_EXCEEDED"))
        assert client.communicate(data[MIB:])[0].split()[0].decode() == digest(data).hex()


def test_retries_are_bounded(start_server, data):
    server = start_server()
    command = [HASHLANE, "sum", "--server", server.address, "--retries", "2"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=ENVIRONMENT, **pipes) as client:
        client.stdin.write(data)
        server.stop()
        output, error = client.communicate()
    assert (client.returncode, output) == (1, b"") and b"lost the server" in error


def test_more_files_than_the_server_has_streams(start_server, tmp_path, data):
    server, file = start_server("--max-streams", 2), tmp_path / "file"
    file.write_bytes(data)
    lines = hashlane("sum", "--server", server.address, *[file] * 6).stdout.decode().splitlines()
    assert lines == [f"{digest(data).hex()}  {file}"] * 6
