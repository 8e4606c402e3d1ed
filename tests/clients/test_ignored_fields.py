"""A reply that does not answer its request gives no result, in Python or on the command line."""

import pytest

from hashlane import Unsupported
from tests.support.forgetful import Forgetful
from tests.support.signing import STORED
from tests.support.tools import hashlane
from tests.support.wire import MIB

THREE_SEGMENTS = 17 * MIB


@pytest.fixture
def forgetful(stub):
    with Forgetful(stub) as server:
        yield server.address


@pytest.mark.parametrize("name", ["file", "-"])
@pytest.mark.parametrize("size", [0, 3, MIB, THREE_SEGMENTS])
def test_sum_with_two_algorithms(forgetful, tmp_path, size, name):
    (tmp_path / "file").write_bytes(bytes(size))
    piped = bytes(size) if name == "-" else b""
    flags = ["-a", "sha256,sha512", "--server", forgetful]
    done = hashlane("sum", *flags, name, input=piped, cwd=tmp_path, code=1)
    assert b"ignored extra_algorithms" in done.stderr and not done.stdout


def test_pythons_prehash_of_an_object(connect, forgetful):
    with pytest.raises(Unsupported, match="ignored the source"):
        connect(forgetful).prehash_object("data", "file", "ecdsa")


def test_pythons_prehash_with_a_key(connect, forgetful):
    key = (STORED / "key.pub").read_bytes()
    with pytest.raises(Unsupported, match="ignored public_key"):
        connect(forgetful).prehash(b"abc", "sshsig", namespace="file", public_key=key)


def test_pythons_files_and_large_items(connect, forgetful):
    client = connect(forgetful)
    with pytest.raises(Unsupported, match="ignored extra_algorithms"):
        client.hash_batch([bytes(THREE_SEGMENTS)], extra_algorithms=["sha512"])
    with pytest.raises(Unsupported, match="ignored extra_algorithms"):
        list(client.hash_files([__file__], extra_algorithms=["sha512"], on_error=print))


def test_packed_batches(connect, forgetful, tmp_path):
    with pytest.raises(Unsupported, match="ignored packed_items"):
        connect(forgetful).hash_batch([b"abc"])
    (tmp_path / "file").write_bytes(b"abc")
    done = hashlane("sum", "--server", forgetful, tmp_path / "file", code=1)
    assert b"ignored packed_items" in done.stderr and not done.stdout


def test_chunks_of_an_object(connect, forgetful):
    with pytest.raises(Unsupported, match="ignored the source"):
        list(connect(forgetful).chunk_object("data", "file"))
    done = hashlane("dedup", "chunks", "file", "--source=data", "--server", forgetful, code=1)
    assert b"ignored the source" in done.stderr and not done.stdout
