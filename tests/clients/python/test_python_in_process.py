"""What only a client in process has to get right: forks, signals, the GIL, keys and imports."""

import asyncio
import hashlib
import hmac
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

import hashlane
from tests.support.tools import run
from tests.support.wire import MIB, Code, digest
from tools.served import ROOT

START = """
import asyncio, hashlib, mmap, os, signal, sys, threading, time
import hashlane
client = hashlane.Client.in_process(sources={"here": "."})
# Minutes of hashing, in memory that costs nothing.
endless = mmap.mmap(-1, 64 << 30, mmap.MAP_PRIVATE, mmap.PROT_READ)
"""


def program(code, folder, **env):
    env |= {"PYTHONPATH": str(ROOT / "clients/python")}
    return run(sys.executable, "-c", START + code, cwd=folder, env=env, timeout=120).stdout.decode()


def test_neither_grpcio_nor_a_thread_comes_before_its_use(tmp_path):
    code = """
assert client.hash_batch([b"a"] * 99, algorithm="md5")[0] == hashlib.md5(b"a").digest()
try:
    client.new("whirlpool")
except hashlane.InvalidArgument as error:
    print("grpc" in sys.modules, "pyarrow" in sys.modules, error.code.name, "grpc" in sys.modules)
"""
    assert program(code, tmp_path).split() == ["False", "False", "INVALID_ARGUMENT", "True"]
    threads = "import os, hashlane; hashlane.Client.in_process().hash(b'a'); "
    threads += "print(len(os.listdir('/proc/self/task')))"
    env = {"PYTHONPATH": str(ROOT / "clients/python")}
    assert run(sys.executable, "-c", threads, env=env).stdout == b"1\n"


def test_children_that_fork_while_the_parent_hashes(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    code = """
data = open("file", "rb").read()
right = hashlib.sha256(data).digest()

def everything():
    hasher = client.new("sha256", data, extra_algorithms=["md5"])
    ((_, of_file),) = client.hash_files(["file"], algorithm="sha256")
    (of_object,) = client.hash_objects("here", algorithm="sha256")
    of_task = asyncio.run(hashlane.AsyncClient.in_process().hash(data, algorithm="sha256"))
    assert {hasher.digest(), of_file.digest, of_object.digest, of_task.digest} == {right}

def keep_busy():
    while True:
        everything()

for _ in range(3):
    threading.Thread(target=keep_busy, daemon=True).start()
for _ in range(20):
    short, paused, in_flight = (client.new("sha256", part) for part in (b"a", data, data))
    paused.suspend()
    objects = client.hash_objects("here", ["file"] * 9999)
    next(objects)
    if child := os.fork():
        objects.close()
        assert os.waitpid(child, 0)[1] == 0
        assert in_flight.digest() == right
        continue
    signal.alarm(60)
    everything()
    assert (short.digest(), paused.digest()) == (hashlib.sha256(b"a").digest(), right)
    for stranded in (in_flight.digest, lambda: list(objects)):
        try:
            stranded()
            os._exit(1)
        except RuntimeError as error:
            assert "forked" in str(error)
    del in_flight, objects
    os._exit(0)
print("done")
"""
    assert program(code, tmp_path) == "done\n"


INTERRUPTED = {
    "a buffer": "client.hash(endless)",
    "an update": "client.new().update(endless)",
    "a batch": "client.hash_batch([bytes(1 << 20)] * 10**6)",
    "files": "list(client.hash_files(['/dev/zero']))",
    "chunks": "list(client.chunks(endless))",
    "a column": "import pyarrow as pa; one = pa.array([bytes(1 << 20)] * 8); "
    "client.hash_column(pa.chunked_array([one] * 10**5))",
    "a task": "asyncio.run(hashlane.AsyncClient.in_process().hash(endless))",
}


@pytest.mark.parametrize("call", INTERRUPTED.values(), ids=INTERRUPTED)
def test_ctrl_c_from_a_thread_that_needs_the_gil(tmp_path, call):
    code = f"""
import pyarrow
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
signal.alarm(20)
try:
    {call}
except KeyboardInterrupt:
    print(client.hash(b"abc").hex)
"""
    assert program(code, tmp_path).strip() == digest(b"abc").hex()


def test_a_timeout_and_closing_end_a_call(connect):
    client = connect(in_process=True, timeout=0.1)
    pieces = [bytes(8 * MIB)] * 100_000
    for call in (client.hash, client.hash_batch, lambda source: list(client.chunks(source))):
        with pytest.raises(hashlane.DeadlineExceeded):
            call(pieces)
    with pytest.raises(hashlane.DeadlineExceeded):
        list(client.hash_files(["/dev/zero"]))
    with hashlane.Client.in_process() as other, pytest.raises(hashlane.Error) as caught:
        threading.Timer(0.1, other.close).start()
        other.hash(pieces)
    assert caught.value.code == Code.CANCELLED


def test_an_interrupted_update_gives_no_digest_and_an_interrupted_digest_does(data):
    async def main():
        client = hashlane.AsyncClient.in_process()
        broken, whole = await client.new("sha3-512"), await client.new("sha3-512", data)
        for call in (broken.update(data * 20), whole.digest()):
            task = asyncio.create_task(call)
            await asyncio.sleep(0)
            task.cancel()
            await asyncio.wait([task])
        with pytest.raises(RuntimeError, match="part of the data is missing"):
            await broken.digest()
        assert await whole.digest() == digest(data, "sha3-512")

    asyncio.run(main())


def test_threads_and_their_loops_share_the_engine(data):
    messages = [data[size:] for size in range(32)]

    async def with_tasks():
        client = hashlane.AsyncClient.in_process()
        return [result.digest for result in await asyncio.gather(*map(client.hash, messages))]

    with hashlane.Client.in_process() as client, ThreadPoolExecutor(34) as threads:
        loops = [threads.submit(asyncio.run, with_tasks()) for _ in range(2)]
        digests = [result.digest for result in threads.map(client.hash, messages)]
    assert [digests] * 2 == [loop.result() for loop in loops] == [list(map(digest, messages))] * 2


@pytest.mark.parametrize("algorithm", ["md5", "sha256", "sha512_256", "sha3_256", "blake2b"])
@pytest.mark.parametrize("key", [b"short", b"longer than a block" * 10])
def test_hmac(data, algorithm, key):
    new = partial(hashlane.Client.in_process().new, algorithm)
    for message in (b"", data):
        right = hmac.digest(key, message, partial(hashlib.new, algorithm))
        assert (
            hmac.digest(key, message, new) == hmac.new(key, message, new).copy().digest() == right
        )


def test_a_hash_object_is_of_the_packages_class():
    hasher = hashlane.Client.in_process().new("md5")
    assert isinstance(hasher, hashlane.Hasher) and isinstance(hasher.copy(), hashlane.Hasher)
    assert repr(hasher) == "<md5 hashlane.Hasher>"


def test_a_source_or_a_setting_that_cannot_work_is_named(tmp_path):
    with pytest.raises(hashlane.InvalidArgument, match=r"source data: .*absent: No such file"):
        hashlane.Client.in_process(sources={"data": tmp_path / "absent"})
    with pytest.raises(hashlane.Unsupported, match="local_server"):
        hashlane.Client.in_process().hash(b"", backend="fpga")
    for name in ("HASHLANE_KERNEL", "HASHLANE_WORKERS"):
        with pytest.raises(AssertionError, match=f"InvalidArgument: {name}"):
            program("", tmp_path, **{name: "wrong"})
    code = "print(client.describe().backends[0].kernel)"
    assert program(code, tmp_path, HASHLANE_KERNEL="portable") == "portable\n"
