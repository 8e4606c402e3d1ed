"""`hash_objects` of both Python clients, against hashlib and against a scripted server."""

import asyncio
import hashlib
import itertools
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest

import hashlane
from hashlane import ObjectSummary
from tests.support.python_clients import Scripted
from tests.support.script import Always, Script
from tests.support.signing import ML_DSA_KEY
from tests.support.tools import eventually
from tests.support.wire import MIB, SERVICE, Code, digest, pb
from tools.served import Served

NOT_UTF8 = os.fsdecode(b"odd/\xff\xfe")
SMALL = ["a", "empty", "odd/two words", "odd/é", NOT_UTF8, "sub-file", "sub/deep/x", "sub/y"]
MANY = [f"many/{number:03}" for number in range(200)]


def raw(name):
    return name.encode("utf-8", "surrogateescape")


def shard_of(name, count):
    return int.from_bytes(hashlib.sha256(raw(name)).digest()[:8]) % count


def pairs(results):
    return [(each.path, each.digest) for each in results]


@pytest.fixture(scope="module")
def files(data):
    files = {name: raw(name) * 50 for name in SMALL + MANY} | {"empty": b"", "large": data[1:]}
    return dict(sorted(files.items(), key=lambda item: raw(item[0])))


@pytest.fixture(scope="module")
def sources(files, tmp_path_factory):
    root = tmp_path_factory.mktemp("source")
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return {"data": root}


@pytest.fixture(scope="module")
def server(sources):
    with Served(f"--source=data={sources['data']}") as running:
        yield running


@pytest.fixture
def wanted(files):
    return lambda names: [(name, digest(files[name])) for name in names]


def test_a_whole_source(client, files, wanted):
    read = []
    objects = client.hash_objects("data", extra_algorithms=["md5"], progress=read.append)
    with pytest.raises(RuntimeError, match="no summary"):
        _ = objects.summary
    results = list(objects)
    assert pairs(results) == wanted(files)
    for each, content in zip(results, files.values(), strict=True):
        assert (each.algorithm, each.hex) == ("sha512/256", digest(content).hex())
        assert (each.size_bytes, each.part_count) == (len(content), 0)
        assert (each.error, each.error_kind) == (None, None)
        assert each.extra_digests == (hashlane.ExtraDigest("md5", hashlib.md5(content).digest()),)
    size = sum(map(len, files.values()))
    assert objects.summary == ObjectSummary(len(files), 0, size, True)
    assert read == sorted(read) and read[-1] == size
    assert list(objects) == []


def test_a_prefix_and_a_start(client, wanted):
    def listed(**options):
        return pairs(client.hash_objects("data", **options))

    assert listed(prefix="sub/") == wanted(["sub/deep/x", "sub/y"])
    assert listed(prefix=b"odd/\xff") == wanted([NOT_UTF8])
    assert listed(start_after=NOT_UTF8) == wanted(["sub-file", "sub/deep/x", "sub/y"])
    assert listed(prefix="sub", start_after=Path("sub/deep/x")) == wanted(["sub/y"])
    nothing = client.hash_objects("data", prefix="nowhere/")
    assert (list(nothing), nothing.summary) == ([], ObjectSummary(0, 0, 0, False))


@pytest.mark.parametrize(
    ("prefix", "exclude", "names"),
    [
        ("sub", ["deep"], ["sub-file", "sub/y"]),
        ("sub", ("x", "*-file"), ["sub/y"]),
        ("sub/", ["sub"], ["sub/deep/x", "sub/y"]),
        ("sub/", ["./x", "./y"], ["sub/deep/x"]),
    ],
)
def test_exclusions_match_below_the_prefix(client, wanted, prefix, exclude, names):
    assert pairs(client.hash_objects("data", prefix=prefix, exclude=exclude)) == wanted(names)


@pytest.mark.parametrize(
    ("skip_links", "names", "skipped_link_count"),
    [(False, ["file", "link"], 3), (True, ["file"], 0)],
)
def test_links_and_special_files(connect, tmp_path, skip_links, names, skipped_link_count):
    (tmp_path / "outside").write_bytes(b"secret")
    (root := tmp_path / "source").mkdir()
    (root / "file").write_bytes(b"abc")
    links = {"link": "file", "broken": "absent", "folder": ".", "out": "../outside"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe")
    with Served(f"--source=data={root}") as server:
        objects = connect(server.address).hash_objects("data", skip_links=skip_links)
        assert pairs(objects) == [(name, digest(b"abc")) for name in names]
    assert objects.summary.skipped_link_count == skipped_link_count
    assert objects.summary.special_file_count == 1


def test_names_of_every_type(client, wanted):
    names = [NOT_UTF8, raw(NOT_UTF8), Path("sub/y"), "odd/é", b"a"]
    results = client.hash_objects("data", iter(names))
    assert pairs(results) == wanted([NOT_UTF8, NOT_UTF8, "sub/y", "odd/é", "a"])


def test_a_failed_object_has_no_digest(client, files):
    objects = client.hash_objects("data", ["gone", "../out", "sub", "a"])
    *failed, last = objects
    assert [each.error_kind for each in failed] == ["missing", "denied", "folder"]
    for each, name in itertools.product(failed, ["digest", "hex", "extra_digests", "size_bytes"]):
        with pytest.raises(hashlane.ObjectError) as caught:
            getattr(each, name)
        assert each.path in str(caught.value) and each.error in str(caught.value)
    assert last.digest == digest(files["a"])
    assert objects.summary == ObjectSummary(4, 3, len(files["a"]), True)


def test_more_paths_than_one_call_takes(client, wanted):
    names = MANY * 51
    objects = client.hash_objects("data", names)
    assert pairs(objects) == wanted(names)
    assert objects.summary.object_count == len(names) > 10_000


@pytest.mark.parametrize("paths", [None, [*reversed(MANY), *SMALL, *SMALL]], ids=["all", "paths"])
def test_shards(client, files, wanted, paths):
    for index in range(3):
        mine = [name for name in paths or files if shard_of(name, 3) == index]
        assert pairs(client.hash_objects("data", paths, shard=(index, 3))) == wanted(mine)


def test_parts(client, files):
    large, empty = client.hash_objects(
        "data", ["large", "empty"], algorithm="md5", part_bytes=2 * MIB
    )
    parts = [files["large"][start * MIB : (start + 2) * MIB] for start in (0, 2, 4)]
    for result, pieces in ((large, parts), (empty, [b""])):
        joined = b"".join(hashlib.md5(piece).digest() for piece in pieces)
        assert (result.digest, result.part_count) == (hashlib.md5(joined).digest(), len(pieces))


def test_the_prehash_of_an_object(client, files):
    for scheme, options in (("ecdsa", {}), ("ml-dsa", {"public_key": ML_DSA_KEY})):
        expected = client.prehash(files["large"], scheme, **options)
        assert client.prehash_object("data", "large", scheme, **options) == expected
    for name, kind in (("absent", hashlane.NotFound), ("../outside", hashlane.PermissionDenied)):
        with pytest.raises(kind, match=name):
            client.prehash_object("data", name, "ecdsa")
    with pytest.raises(hashlane.Unsupported, match="directory"):
        client.prehash_object("data", "sub", "ecdsa")


def test_sources_are_described(client):
    assert [(each.name, each.kind) for each in client.describe().sources] == [("data", "folder")]
    with pytest.raises(hashlane.NotFound, match="nope"):
        list(client.hash_objects("nope"))


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ({"paths": "a"}, TypeError),
        ({"paths": [1]}, TypeError),
        ({"shard_count": 2}, TypeError),
        ({"extra_algorithms": "md5"}, TypeError),
        ({"paths": [], "prefix": "a"}, hashlane.InvalidArgument),
        ({"exclude": "*.tmp"}, TypeError),
        ({"exclude": iter(["*.tmp"])}, TypeError),
        ({"paths": ["a"], "exclude": ["a"]}, hashlane.InvalidArgument),
        ({"paths": [], "skip_links": True}, hashlane.InvalidArgument),
        ({"shard": (0, 0)}, hashlane.InvalidArgument),
        ({"shard": (2, 2)}, hashlane.InvalidArgument),
        ({"part_bytes": 1}, hashlane.InvalidArgument),
        ({"algorithm": "whirlpool"}, hashlane.InvalidArgument),
    ],
)
def test_wrong_arguments(client, options, kind):
    with pytest.raises(kind):
        list(client.hash_objects("data", **options))


@pytest.mark.parametrize("is_named", [False, True])
def test_a_job_survives_a_killed_server(connect, tmp_path, is_named):
    # The server cannot finish the sparse file, so the job is sure to be running at the kill.
    names = [f"{number:04}" for number in range(900)]
    for name in names:
        (tmp_path / name).write_text(name)
    os.truncate(tmp_path / "0800", 1 << 40)
    flag = f"--source=data={tmp_path}"
    with Served(flag) as first:
        objects = connect(first.address).hash_objects("data", names if is_named else None)
        results = [next(objects)]
    (tmp_path / "0800").write_text("0800")
    with Served(flag, env={"HASHLANE_LISTEN": first.address}) as second:
        results += objects
        assert 0 < second.metric("hashlane_source_objects_total") < len(names)
    assert pairs(results) == [(name, digest(name.encode())) for name in names]
    assert objects.summary == ObjectSummary(900, 0, 3600, True)


def page(*names, is_last=False, lists_links=True, **fields):
    objects = [pb.HashedObject(path=name, digest=b"d", size_bytes=1) for name in names]
    summary = pb.ObjectSummary(found_any=True) if is_last else None
    return pb.HashObjectsResponse(
        objects=objects, summary=summary, lists_links=lists_links, **fields
    )


LAST = page(is_last=True)
STALL = object()


class ScriptedPages(Scripted):
    """Answers each call by the next script: pages, and then perhaps a status code or `STALL`."""

    def __init__(self, *scripts):
        super().__init__()
        self._scripts = Script(scripts)
        self.ended = threading.Event()
        handler = grpc.unary_stream_rpc_method_handler(
            self._hash_objects, pb.HashObjectsRequest.FromString
        )
        service = grpc.method_handlers_generic_handler(SERVICE.full_name, {"HashObjects": handler})
        self._server.add_generic_rpc_handlers([service])

    def check_used(self):
        self._scripts.check_used()

    def _hash_objects(self, request, context):
        self.calls.append(request)
        self.seconds_allowed = context.time_remaining()
        context.add_callback(self.ended.set)
        for step in self._scripts.take(otherwise=[Code.FAILED_PRECONDITION]):
            if step is STALL:
                self.ended.wait(60)
            elif isinstance(step, Code):
                context.abort(step, "scripted")
            else:
                yield step.SerializeToString()


def paths_of(objects):
    return [each.path for each in objects]


def test_a_stream_without_a_summary_is_an_error(connect):
    with ScriptedPages([page("a")]) as mock:
        objects = connect(mock.address).hash_objects("data")
        assert next(objects).path == "a"
        for _ in range(2):
            with pytest.raises(hashlane.Error, match="without a summary"):
                next(objects)
        with pytest.raises(RuntimeError, match="no summary"):
            _ = objects.summary


def test_a_listing_resumes_after_its_last_name(connect):
    scripts = [[page(name, read_bytes=5), Code.UNAVAILABLE] for name in "bc"]
    with ScriptedPages(*scripts, [page("d", read_bytes=1, is_last=True)]) as mock:
        client, read = connect(mock.address, retries=1), []
        objects = client.hash_objects("data", start_after="a", progress=read.append)
        assert paths_of(objects) == ["b", "c", "d"]
        assert [call.start_after_bytes for call in mock.calls] == [b"a", b"b", b"c"]
        assert (read, objects.summary) == ([5, 10, 11], ObjectSummary(3, 0, 3, True))


def test_a_resumed_listing_keeps_its_options_and_sums_what_it_passed_over(connect):
    heeded = {"exclude_count": 2, "lists_links": False}
    broken = [page("a", skipped_link_count=1, special_file_count=2, **heeded), Code.UNAVAILABLE]
    rest = [
        page("b", skipped_link_count=10, **heeded),
        page(is_last=True, special_file_count=20, **heeded),
    ]
    with ScriptedPages(broken, rest) as mock:
        objects = connect(mock.address).hash_objects("data", exclude=["x", "*.y"], skip_links=True)
        assert paths_of(objects) == ["a", "b"]
    assert [(call.exclude, call.skip_links) for call in mock.calls] == [(["x", "*.y"], True)] * 2
    assert objects.summary == ObjectSummary(2, 0, 2, True, 11, 22)


@pytest.mark.parametrize(
    ("options", "heeded", "unheeded", "phrase"),
    [
        ({"exclude": ["x", "y"]}, {"exclude_count": 2}, {}, "ignored exclude"),
        ({"exclude": ["x", "y"]}, {"exclude_count": 2}, {"exclude_count": 1}, "ignored exclude"),
        ({"skip_links": True}, {"lists_links": False}, {}, "ignored skip_links"),
        ({}, {}, {"lists_links": False}, "ignored the links"),
    ],
)
@pytest.mark.parametrize("names", [["b"], []])
def test_each_page_of_a_listing_is_checked(connect, options, heeded, unheeded, phrase, names):
    with ScriptedPages([page("a", **heeded), page(*names, is_last=True, **unheeded)]) as mock:
        objects = connect(mock.address).hash_objects("data", **options)
        assert next(objects).path == "a"
        with pytest.raises(hashlane.Unsupported, match=phrase):
            next(objects)


def test_named_paths_need_no_word_on_links(connect):
    with ScriptedPages([page("a", is_last=True, lists_links=False)]) as mock:
        assert paths_of(connect(mock.address).hash_objects("data", ["a"])) == ["a"]


def test_paths_resume_past_other_shards_and_never_become_a_listing(connect):
    with ScriptedPages(*[[page("b"), Code.UNAVAILABLE]] * 2) as mock:
        objects = connect(mock.address).hash_objects("data", list("abcb"), shard=(0, 2))
        assert paths_of(objects) == ["b", "b"]
        assert [b"".join(call.paths_bytes) for call in mock.calls] == [b"abcb", b"cb"]


def test_an_empty_page_is_not_progress(connect):
    with ScriptedPages(Always([page(read_bytes=9), Code.UNAVAILABLE])) as mock:
        with pytest.raises(hashlane.Unavailable):
            list(connect(mock.address, retries=1).hash_objects("data"))
        assert len(mock.calls) == 2


@pytest.mark.parametrize(
    ("paths", "counts"),
    [([], []), (["a"] * 10_001, [10_000, 1]), (["a" * 4088] * 61, [60, 1])],
)
def test_how_paths_are_split(connect, paths, counts):
    with ScriptedPages(*[[LAST]] * len(counts)) as mock:
        assert list(connect(mock.address).hash_objects("data", paths, shard=(0, 2))) == []
        assert [len(call.paths_bytes) for call in mock.calls] == counts


def test_replies_that_make_no_sense(connect):
    odd = [pb.HashedObject(path="a"), pb.HashedObject(path="b", digest=b"d", failure=99)]
    with ScriptedPages([pb.HashObjectsResponse(objects=odd), page("z"), LAST]) as mock:
        objects = connect(mock.address).hash_objects("data", list("abc"))
        assert [next(objects).error_kind for _ in odd] == ["other", "other"]
        with pytest.raises(hashlane.Error, match="not due"):
            next(objects)


def test_a_call_that_the_server_lacks_is_unsupported(connect):
    with Scripted() as mock, pytest.raises(hashlane.Unsupported) as caught:
        list(connect(mock.address).hash_objects("data"))
    assert caught.value.code == Code.UNIMPLEMENTED


def test_only_the_jobs_own_timeout_applies(connect):
    with ScriptedPages([STALL]) as mock:
        client = connect(mock.address, timeout=30)
        with pytest.raises(hashlane.DeadlineExceeded):
            list(client.hash_objects("data", timeout=0.2))
    with ScriptedPages([LAST]) as mock:
        list(connect(mock.address, timeout=30).hash_objects("data"))
        assert mock.seconds_allowed > 3600


@pytest.mark.parametrize("how", ["close", "drop", "close the client"])
def test_an_abandoned_job_is_cancelled(connect, how):
    with ScriptedPages([page("a"), STALL]) as mock:
        client = connect(mock.address)
        objects = client.hash_objects("data")
        next(objects)
        if how == "drop":
            del objects
        else:
            (objects if how == "close" else client).close()
            with pytest.raises(hashlane.Error, match="closed") as caught:
                next(objects)
            assert caught.value.code == Code.CANCELLED
        assert mock.ended.wait(20)


def test_another_thread_can_close_a_job():
    with ScriptedPages([STALL]) as mock, hashlane.Client(mock.address) as client:
        with ThreadPoolExecutor() as pool, client.hash_objects("data") as objects:
            waiting = pool.submit(next, objects)
            eventually(lambda: mock.calls)
        assert waiting.exception().code == Code.CANCELLED


def test_cancelling_a_task_ends_its_job():
    async def main():
        async with hashlane.AsyncClient(mock.address) as client:
            objects = client.hash_objects("data")
            task = asyncio.ensure_future(anext(objects))
            await asyncio.to_thread(eventually, lambda: mock.calls)
            with pytest.raises(RuntimeError, match="already waiting"):
                await anext(objects)
            task.cancel()
            assert await asyncio.to_thread(mock.ended.wait, 20)
            with pytest.raises(hashlane.Error, match="interrupted"):
                await anext(objects)

    with ScriptedPages([STALL]) as mock:
        asyncio.run(main())
