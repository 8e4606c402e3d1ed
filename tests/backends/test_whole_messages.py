"""A backend that cannot load a state, and so takes only whole messages."""

import pytest

from tests.support.bench import bench
from tests.support.tools import eventually, hashlane
from tests.support.wire import (
    KIB,
    MIB,
    Code,
    OpenStream,
    Server,
    digest,
    pb,
    refused,
    requests,
    suspend,
)

ON = {"backend": "delayed"}
WHOLE = "takes only whole messages"


@pytest.fixture(scope="module")
def whole(delayed):
    with Server("--cross-check", env=delayed(whole=True)) as running:
        yield running


def test_describe_says_what_it_takes(whole):
    described = whole.stub.describe()
    (backend,) = (each for each in described.backends if each.whole_messages_only)
    assert (backend.name, list(backend.algorithms)) == ("delayed", ["sha512/256", "sha256"])
    assert list(described.route) == ["cpu"]


@pytest.mark.parametrize("size", [0, 1, 128, 100 * KIB, 4 * MIB])
def test_each_call_gives_it_whole_messages(whole, data, size):
    message, stub = data[:size], whole.stub
    pieces = [message[at : at + 30_001] for at in range(0, size, 30_001)]
    assert stub.stream(pieces, **ON).digest == digest(message)
    both = stub.stream(pieces, extra_algorithms=["sha256"], **ON)
    assert [both.digest, both.extra_digests[0].digest] == [
        digest(message),
        digest(message, "sha256"),
    ]
    assert stub.hash(message[:MIB], **ON).digest == digest(message[:MIB])
    items = [message[:MIB], b"", b"abc"]
    assert list(stub.batch(items, **ON).digests) == [digest(item) for item in items]
    assert whole.metric("hashlane_backend_faults_total") == 0


def test_what_it_cannot_do_is_refused(whole, data):
    stub = whole.stub
    with refused(Code.FAILED_PRECONDITION, "does not have sha512;"):
        stub.hash(algorithm="sha512", **ON)
    with refused(Code.FAILED_PRECONDITION, WHOLE, "4194304 bytes"):
        stub.stream([data[:MIB]] * 4 + [b"x"], **ON)
    with refused(Code.FAILED_PRECONDITION, WHOLE, "give a checkpoint"):
        suspend(stub, [b"abc"], **ON)
    with refused(Code.FAILED_PRECONDITION, WHOLE, "from a checkpoint"):
        stub.stream([], checkpoint=suspend(stub, [b"abc"]).checkpoint, **ON)
    another_state = suspend(stub, []).checkpoint[:-17] + b"\0"
    with refused(Code.FAILED_PRECONDITION, WHOLE, "from a checkpoint"):
        stub.stream([], checkpoint=another_state + digest(another_state)[:16], **ON)
    with refused(Code.FAILED_PRECONDITION, WHOLE, "chunks"):
        list(stub.Chunk(requests(pb.ChunkRequest, [b"abc"], **ON)))
    assert stub.hash(b"abc", **ON).digest == digest(b"abc")


def test_the_command_line_says_so_too(delayed, tmp_path):
    env = delayed(whole=True)
    (tmp_path / "large").write_bytes(bytes(9 * MIB))
    for flags in [["--backend=delayed", tmp_path / "large"], ["--route=delayed,cpu"]]:
        assert WHOLE in hashlane("sum", *flags, env=env, code=1).stderr.decode()
    done = hashlane("sum", "--backend=delayed", "large", "-", cwd=tmp_path, env=env, code=1)
    assert done.stderr.startswith(b"hashlane: large: ") and done.stdout.endswith(b"  -\n")
    done = hashlane("selftest", "--backend=delayed", env=env)
    assert (done.stdout.count(b": ok\n"), done.stderr.count(b"skipped")) == (3, 2)


def test_bench_skips_what_it_cannot_do(whole):
    report = bench(whole, backends="delayed", calls="stream,chunk", sizes="1MiB,5MiB")
    assert [(row["call"], row["size_bytes"]) for row in report["results"]] == [("stream", MIB)]
    assert len(report["skipped"]) == 2


def test_gathered_data_counts_as_backlog_until_its_stream_ends(start_server, delayed, data):
    server = start_server("--max-backlog-bytes=2MiB", env=delayed(whole=True))
    stream = OpenStream(server.stub, **ON)
    stream.send(data=data[: 2 * MIB])
    eventually(lambda: server.metric("hashlane_buffered_bytes") >= 2 * MIB)
    with refused(Code.RESOURCE_EXHAUSTED, "backlog"):
        server.stub.hash(b"abc", **ON)
    stream.call.cancel()
    stream.close()
    eventually(lambda: server.metric("hashlane_buffered_bytes") < MIB)
    assert server.stub.stream([data[:MIB]] * 3, **ON).digest == digest(data[:MIB] * 3)
