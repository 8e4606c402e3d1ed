"""`Chunk` of an object in a source, and samples of objects."""

import contextlib
import hashlib
import os
import random
import subprocess

import grpc
import pytest

import hashlane as package
from tests.support.http import request
from tests.support.mock_bucket import MockBucket, after, hang
from tests.support.sources import SOURCE, Job, open_below, serving, write_files, write_sparse
from tests.support.tools import eventually, hashlane
from tests.support.wire import KIB, MIB, Code, Server, digest, pb, refused, requests, split
from tools.seaweed import aws_settings
from tools.served import ENVIRONMENT, HASHLANE

CHUNKERS = ["fastcdc", "mincdc", "casync", "fixed"]
NOISE = random.Random(2).randbytes(3 * MIB)
# Neither in zeros nor in a short pattern do two chains of cuts ever meet.
MIXED = NOISE + bytes(7 * MIB + 1) + NOISE[7:] + b"abcdefg" * (MIB // 2) + NOISE[: MIB + 3]
FILES = {b"mixed": MIXED, b"noise": NOISE, b"empty": b"", b"short": b"abc", b"odd-\xff": b"abc"}


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    top = write_files(tmp_path_factory.mktemp("top"), {b"secret": b"secret"})
    folder = write_files(top / "source", FILES | {b"folder/file": b""})
    (folder / "link").symlink_to("../secret")
    os.mkfifo(folder / "pipe")
    return {SOURCE: folder}


@pytest.fixture(scope="module")
def server(sources):
    with Server("--workers", 3, *serving(sources[SOURCE])) as running:
        yield running


def start(server, **fields):
    first = pb.ChunkRequest(**{"source": SOURCE, "finish": True} | fields)
    return server.stub.Chunk(iter([first]), timeout=60)


def chunks_in(pages):
    return [(each.offset, each.size_bytes, each.digest) for page in pages for each in page.chunks]


def uploaded(server, data, **options):
    return chunks_in(server.stub.Chunk(requests(pb.ChunkRequest, split(data, MIB), **options)))


def triples(chunks):
    return [(each.offset, each.size_bytes, each.digest) for each in chunks]


@pytest.mark.parametrize("average_bytes", [KIB, 0])
@pytest.mark.parametrize("chunker", CHUNKERS)
@pytest.mark.parametrize("name", [b"mixed", b"empty", b"odd-\xff"])
def test_the_chunks_are_those_of_an_upload(server, name, chunker, average_bytes):
    options = {"chunker": chunker, "average_bytes": average_bytes, "algorithm": "sha256"}
    pages = list(start(server, path_bytes=name, **options))
    chunks = chunks_in(pages)
    assert chunks == uploaded(server, FILES[name], **options)
    assert all(own == digest(FILES[name][at : at + size], "sha256") for at, size, own in chunks)
    summary = pages[-1].summary
    assert (summary.chunk_count, summary.size_bytes) == (len(chunks), len(FILES[name]))
    assert all(page.source == SOURCE and len(page.chunks) <= 4096 for page in pages)


def test_over_http_with_a_digest_of_the_whole(server):
    reply = request(server, f"/v1/chunk?source={SOURCE}&path=noise&whole_digest=true", b"")
    sizes = [int(each["sizeBytes"]) for page in reply.lines for each in page.get("chunks", [])]
    assert sizes == [size for _, size, _ in uploaded(server, NOISE)]
    assert reply.lines[-1]["summary"]["hex"] == digest(NOISE).hex()
    assert request(server, f"/v1/chunk?source={SOURCE}&path=absent", b"").status == 404


@pytest.mark.parametrize("name", ["mixed", "empty", os.fsdecode(b"odd-\xff")])
def test_in_python(client, server, name):
    data = FILES[os.fsencode(name)]
    chunks = client.chunk_object(SOURCE, name, chunker="mincdc", average_bytes=KIB)
    expected = uploaded(server, data, chunker="mincdc", average_bytes=KIB)
    assert triples(chunks) == expected
    assert (chunks.summary.chunk_count, chunks.summary.size_bytes) == (len(expected), len(data))


@pytest.mark.parametrize(
    ("source", "name", "error"),
    [
        (SOURCE, "absent", package.NotFound),
        ("other", "noise", package.NotFound),
        (SOURCE, "link", package.PermissionDenied),
        (SOURCE, "", package.InvalidArgument),
    ],
)
def test_pythons_errors(client, source, name, error):
    with pytest.raises(error):
        list(client.chunk_object(source, name))


@pytest.mark.parametrize(
    ("fields", "code", "cause"),
    [
        ({"path": "absent"}, Code.NOT_FOUND, "absent"),
        ({"path": "noise", "source": "other"}, Code.NOT_FOUND, "other"),
        ({"path": "link"}, Code.PERMISSION_DENIED, "link"),
        ({"path": "folder"}, Code.FAILED_PRECONDITION, "directory"),
        ({"path": "pipe"}, Code.FAILED_PRECONDITION, "not a regular file"),
        ({}, Code.INVALID_ARGUMENT, "path"),
        ({"path": "noise", "source": ""}, Code.INVALID_ARGUMENT, "source"),
        ({"path": "noise", "data": b"abc"}, Code.INVALID_ARGUMENT, "no data"),
        ({"path": "noise", "start_offset": 5}, Code.INVALID_ARGUMENT, "version"),
        ({"path": "noise", "expected_size_bytes": 5}, Code.FAILED_PRECONDITION, "expected_size"),
    ],
)
def test_refusals(server, fields, code, cause):
    with refused(code, cause):
        list(start(server, **fields))


def test_no_name_leaves_the_source(server, sources):
    for name in ("../secret", "folder/../../secret", str(sources[SOURCE].parent / "secret")):
        with pytest.raises(grpc.RpcError):
            next(start(server, path=name))


@pytest.mark.parametrize("chunker", CHUNKERS)
def test_another_replica_goes_on_from_a_cut_of_the_same_version(start_server, tmp_path, chunker):
    write_files(tmp_path, {b"file": NOISE})
    first, second = (start_server(*serving(tmp_path)) for _ in range(2))
    pages = list(start(first, path="file", chunker=chunker))
    chunks = chunks_in(pages)
    rest = {"path": "file", "chunker": chunker, "version": pages[0].version}
    assert chunks_in(start(second, **rest, start_offset=chunks[9][0])) == chunks[9:]
    assert not chunks_in(start(second, **rest, start_offset=len(NOISE)))

    times = (tmp_path / "file").stat()
    (tmp_path / "file").write_bytes(NOISE[::-1])
    os.utime(tmp_path / "file", ns=(times.st_atime_ns, times.st_mtime_ns))
    with refused(Code.FAILED_PRECONDITION, "changed"):
        next(start(second, **rest, start_offset=chunks[9][0]))


def test_a_cancelled_call_lets_go_of_its_file(start_server, tmp_path):
    write_sparse(tmp_path / "endless")
    server = start_server(*serving(tmp_path))
    call = start(server, path="endless")
    next(call)
    call.cancel()
    eventually(lambda: not open_below(server, tmp_path))


@pytest.fixture
def stalled():
    """A bucket whose first download stops half-way, so that a call is sure to be running.

    That half is more than a call reads ahead of its pages, so some chunks come before the stop.
    """
    with MockBucket() as bucket:
        bucket.objects = {"/bucket/file": MIXED}
        bucket.script["GET"] = [after(0.5, hang)]
        bucket.start()
        yield bucket


def serving_bucket(bucket, **env):
    return Server(*serving("s3://bucket"), env=aws_settings(bucket.port) | env)


@pytest.mark.parametrize("is_replaced", [False, True])
def test_python_goes_on_across_a_killed_server(connect, server, stalled, is_replaced):
    with serving_bucket(stalled) as first:
        chunks = connect(first.address).chunk_object(SOURCE, "file")
        got = [next(chunks)]
    assert len(stalled.seen("GET")) == 1
    if is_replaced:
        stalled.objects["/bucket/file"] = MIXED[::-1]
    failure = pytest.raises(package.Error, match="changed")
    with (
        serving_bucket(stalled, HASHLANE_LISTEN=first.address),
        failure if is_replaced else contextlib.nullcontext(),
    ):
        got.extend(chunks)
    expected = uploaded(server, MIXED)
    assert triples(got) == (expected[: len(got)] if is_replaced else expected)


def test_the_command_goes_on_across_a_killed_server(stalled):
    with serving_bucket(stalled) as first:
        command = [HASHLANE, "dedup", "chunks", "file", "--source", SOURCE, "--server"]
        running = subprocess.Popen(
            [*command, first.address], stdout=subprocess.PIPE, env=ENVIRONMENT
        )
        printed = running.stdout.readline()
    with serving_bucket(stalled, HASHLANE_LISTEN=first.address), running:
        printed += running.stdout.read()
    assert running.returncode == 0
    assert printed == hashlane("dedup", "chunks", "-", input=MIXED).stdout


@pytest.mark.parametrize("head_bytes", [0, 2, 4 * KIB, MIB + 1])
def test_a_head_is_hashed_and_the_whole_size_given(server, head_bytes):
    names = ["empty", "noise", "short"]
    request = pb.HashObjectsRequest(
        source=SOURCE, paths=names, algorithm="sha256", head_bytes=head_bytes
    )
    pages = list(server.stub.HashObjects(request))
    assert [(each.size_bytes, each.digest) for page in pages for each in page.objects] == [
        (len(data), hashlib.sha256(data[:head_bytes]).digest())
        for data in (FILES[name.encode()] for name in names)
    ]
    assert all(page.HasField("head_bytes") for page in pages)


def test_a_head_has_no_parts(server):
    with refused(Code.INVALID_ARGUMENT, "head_bytes"):
        Job(server, head_bytes=1, part_bytes=5 * MIB)
