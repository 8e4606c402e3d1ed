"""A chunk upload resumes from its last confirmed cut, with the results of an undisturbed run."""

import itertools
import queue
import threading

import pytest

import hashlane
from hashlane._remote import chunks as _chunks
from tests.support import python_proxies as proxies
from tests.support.python_proxies import Answering
from tests.support.script import Always
from tests.support.tools import eventually
from tests.support.wire import KIB, MIB, Code, OpenStream, digest, pb, split


class Pipe:
    """A source that blocks until the test writes to it."""

    def __init__(self):
        self._pieces = queue.SimpleQueue()
        self.write = self._pieces.put

    def __iter__(self):
        return iter(self._pieces.get, None)

    def end(self, last=b""):
        self.write(last)
        self.write(None)


def results(chunks, taken=()):
    return [*taken, *chunks], chunks.summary, chunks.summary.backends_used


def restart(server, start_server):
    server.process.kill()
    server.process.wait()
    return start_server(env={"HASHLANE_LISTEN": server.address})


def ended_with(server, code):
    return server.metric("hashlane_requests_total", method="Chunk", code=code.name)


@pytest.mark.parametrize(
    "options",
    [{}, {"average_bytes": 1024}, {"chunker": "FIXED", "average_bytes": 300_001}],
    ids=str,
)
def test_it_survives_killed_servers(connect, client, start_server, data, options):
    server, pipe, taken = start_server(), Pipe(), []
    chunks = connect(server.address).chunks(pipe, expected_size_bytes=len(data), **options)
    for start in (0, 2 * MIB):
        pipe.write(data[start : start + 2 * MIB])
        while not taken or taken[-1].offset < start + MIB:
            taken.append(next(chunks))
        server = restart(server, start_server)
    pipe.end(data[4 * MIB :])
    assert results(chunks, taken) == results(client.chunks(data, **options))
    assert server.metric("hashlane_bytes_total") <= 2 * MIB


def test_it_survives_a_loss_between_the_last_cut_and_the_summary(connect, client, start_server):
    server, pipe, options = start_server(), Pipe(), {"chunker": "fixed", "average_bytes": MIB}
    chunks = connect(server.address).chunks(pipe, expected_size_bytes=MIB, **options)
    pipe.write(bytes(MIB))
    taken = [next(chunks)]
    restart(server, start_server)
    pipe.end()
    assert results(chunks, taken) == results(client.chunks(bytes(MIB), **options))


def test_a_wrong_size_is_noticed_after_resuming(connect, start_server, data):
    server, pipe = start_server(), Pipe()
    chunks = connect(server.address).chunks(pipe, expected_size_bytes=MIB + 1)
    pipe.write(data[:MIB])
    next(chunks)
    restart(server, start_server)
    pipe.end()
    with pytest.raises(hashlane.InvalidArgument, match=r"(?s)expected_size_bytes.*from byte"):
        list(chunks)


def test_a_source_may_pause_any_number_of_times(connect, client, start_server, data):
    server, message = start_server("--idle-timeout", "150ms"), data[: 3 * MIB]
    # A cut needs four of the pieces, so an attempt for each would use up the one retry.
    options = {"average_bytes": 256 * KIB}

    def source():
        for piece in split(message, 256 * KIB):
            yield piece
            threading.Event().wait(0.25)

    chunks = connect(server.address, retries=1).chunks(source(), **options)
    assert results(chunks) == results(client.chunks(message, **options))
    assert ended_with(server, Code.DEADLINE_EXCEEDED) > 1


def test_it_waits_out_an_overload(connect, client, start_server, data):
    server = start_server("--max-streams", 1)
    other = OpenStream(server.stub)
    eventually(lambda: server.metric("hashlane_active_streams") == 1)
    chunks = connect(server.address, retries=1).chunks(data, whole_digest=True)
    eventually(lambda: ended_with(server, Code.RESOURCE_EXHAUSTED) >= 3)
    other.finish()
    assert results(chunks) == results(client.chunks(data, whole_digest=True))


def test_a_whole_digest_is_retried_only_before_the_first_cut(connect, start_server, data):
    server, early, late = start_server(), Pipe(), Pipe()
    client = connect(server.address)
    before, after = (client.chunks(pipe, whole_digest=True) for pipe in (early, late))
    early.write(data[:KIB])
    late.write(data[:MIB])
    next(after)
    restart(server, start_server)
    early.end(data[KIB:])
    assert results(before)[1].digest == digest(data)
    with pytest.raises(hashlane.Error, match="cannot resume"):
        list(after)
    late.end()


def test_a_short_message_is_sent_again_whole():
    part = pb.ChunkResponse(chunks=[{"size_bytes": 1}]).SerializeToString()
    whole = pb.ChunkResponse(chunks=[{"size_bytes": 4}], summary={"size_bytes": 4})
    replies = (
        proxies.reply(part, Code.UNAVAILABLE),
        proxies.reply(whole.SerializeToString(), Code.OK),
    )
    with Answering(*replies) as proxy, hashlane.Client(proxy.address) as client:
        assert [chunk.size_bytes for chunk in client.chunks(b"abcd")] == [4]


def test_each_confirmed_cut_resets_the_count(connect):
    page = pb.ChunkResponse(chunks=[{"size_bytes": 1}]).SerializeToString()
    with Answering(*[proxies.reply(page, Code.UNAVAILABLE)] * 3, proxies.hang_up) as proxy:
        chunks = connect(proxy.address, retries=1).chunks([b"abcd"])
        assert [next(chunks).offset for _ in range(3)] == [0, 1, 2]
        with pytest.raises(hashlane.Unavailable):
            next(chunks)
    assert proxy.calls == 4


def test_the_source_is_read_only_so_far_past_the_last_cut(connect):
    mebibytes = itertools.count()
    with Answering(Always(proxies.page(503))) as proxy, pytest.raises(hashlane.Unavailable):
        list(connect(proxy.address, retries=2).chunks(bytes(MIB) for _ in mebibytes))
    assert next(mebibytes) <= 9


def test_a_caller_that_reads_late_holds_the_upload_back(connect, start_server, data, monkeypatch):
    monkeypatch.setattr(_chunks, "MAX_UNREAD_CHUNKS", 1)
    monkeypatch.setattr(_chunks, "READ_AHEAD_BYTES", MIB)
    server = start_server("--idle-timeout", "200ms")
    client = connect(server.address)
    chunks = client.chunks(data)
    eventually(lambda: ended_with(server, Code.DEADLINE_EXCEEDED))
    assert server.metric("hashlane_bytes_total") < len(data)
    assert results(chunks) == results(client.chunks(data))


def test_the_wait_for_the_source_ends_with_its_error_or_the_timeout(connect):
    def failing():
        eventually(lambda: proxy.calls)
        raise KeyError("mine")
        yield

    with Answering(Always(proxies.goaway)) as proxy:
        client, silent = connect(proxy.address), Pipe()
        with pytest.raises(KeyError, match="mine"):
            list(client.chunks(failing()))
        with pytest.raises(hashlane.DeadlineExceeded):
            list(client.chunks(silent, timeout=0.2))
        silent.end()


@pytest.mark.parametrize("closed", ["chunks", "client"])
@pytest.mark.parametrize("waits_for", ["pause", "source"])
def test_closing_ends_the_wait_between_attempts(connect, closed, waits_for):
    later = proxies.status(Code.UNAVAILABLE, "later", grpc_retry_pushback_ms="300000")
    with Answering(later if waits_for == "pause" else Always(proxies.goaway)) as proxy:
        client, silent = connect(proxy.address), Pipe()
        before = set(threading.enumerate())
        chunks = client.chunks(silent)
        uploading = [each for each in set(threading.enumerate()) - before if "(_run)" in each.name]
        eventually(lambda: proxy.calls)
        (chunks if closed == "chunks" else client).close()
        eventually(lambda: not any(each.is_alive() for each in uploading))
        silent.end()
    assert uploading and proxy.calls == 1
