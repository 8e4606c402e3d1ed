"""Packs: making them, and updates from a file, nginx, a bucket and servers that misbehave."""

import functools
import hashlib
import http.server
import json
import random
import shutil
import threading

import pytest

from tests.support.buckets import s3_client
from tests.support.dedup import Dedup, entries, overwrite
from tests.support.mock_bucket import MockBucket, after, close, refuse
from tests.support.packs import HEADER, Layout, zstd
from tests.support.tools import hashlane, program, run
from tests.support.wire import KIB, MIB, digest
from tools.seaweed import aws_settings, seaweed
from tools.served import HASHLANE
from tools.web_store import nginx

DIRECT = {"no_proxy": "*"}


def edited(data):
    """No chunk of it survives."""
    return b"".join(data[at : at + 9000] + b"edit" for at in range(0, len(data), 9000))


A, B, C, D = (random.Random(seed).randbytes(3 * MIB) for seed in range(4))
OLD = A + B + bytes(5 * MIB) + C + D
# Edited parts have changed places, so their offsets mislead. The zeros span several batches.
NEW = edited(C) + A[: 2 * MIB] + bytes(5 * MIB) + edited(B) + D + edited(A[2 * MIB :]) + bytes(MIB)
UNNAMED = NEW[: 2 * MIB] + b"other" + NEW[12 * MIB : 14 * MIB]
SMALL_BYTES = 150 * KIB


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    dedup = Dedup(tmp_path_factory.mktemp("published"))
    for name, data in {"old": OLD, "new": NEW, "first": A}.items():
        dedup.add(data, name)
    dedup.packing = (
        "pack",
        dedup.index("new"),
        *(f"--from={dedup.index(n)}" for n in ("first", "old")),
    )
    dedup.pack = dedup.folder / "new.pack"
    dedup.run(*dedup.packing, "-o", dedup.pack)
    return dedup


@pytest.fixture(scope="module")
def layout(published):
    return Layout(published.pack.read_bytes())


@pytest.fixture
def web(published, tmp_path):
    program("nginx")
    with nginx(tmp_path, published.folder) as server:
        yield server


@pytest.fixture
def restore(published, tmp_path):
    """Gives the report, once the output has proved right."""

    def call(pack, *flags, seed=None, out=None, env=None):
        if seed:
            (tmp_path / "seed").write_bytes(seed)
        if out:
            (tmp_path / "out").write_bytes(out)
        flags += ("--seed=seed",) * bool(seed) + ("--in-place",) * bool(out)
        command = ("dedup", "restore", published.index("new"), "out", "--pack", pack, "--json")
        done = hashlane(*command, *flags, cwd=tmp_path, env=DIRECT | (env or {}))
        assert (tmp_path / "out").read_bytes() == NEW
        return json.loads(done.stdout) | {"warnings": done.stderr.decode()}

    return call


def flipped(published, tmp_path, *spans):
    pack = bytearray(published.pack.read_bytes())
    for span in spans:
        pack[(span.start + span.stop) // 2] ^= 0x10
    (tmp_path / "flipped").write_bytes(pack)
    return tmp_path / "flipped"


def test_the_zstd_command_reads_it_as_the_manual_says(published, layout, tmp_path):
    assert layout.index_id == hashlib.sha256(published.index("new").read_bytes()).digest()
    chunks = list(dict.fromkeys(entries(published.index("new"))))
    frames = [published.chunk(id_).read_bytes() for _, id_ in chunks]
    assert [layout.pack[span] for span in layout.frames] == frames
    assert layout.frames[-1].stop == layout.size_bytes == len(layout.pack)

    def joined(numbers):
        ids = ((chunks + layout.old_chunks)[number][1] for number in numbers)
        return zstd(b"".join(published.chunk(id_).read_bytes() for id_ in ids), "-d")

    checksum, deltas = layout.versions[1]
    stored = [layout.pack[delta.stored] for delta in deltas]
    assert hashlib.sha256(b"".join(stored)).digest() == checksum
    for delta, frame in zip(deltas, stored, strict=True):
        (tmp_path / "prefix").write_bytes(joined(delta.bases))
        assert zstd(frame, "-d", f"--patch-from={tmp_path / 'prefix'}") == joined(delta.members)


def test_the_same_inputs_give_the_same_bytes(published, tmp_path):
    command = (HASHLANE, "dedup", *published.packing, "--store", published.store)
    run("taskset", "-c", "0", *command, "-o", tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == published.pack.read_bytes()


@pytest.mark.parametrize("start", ["seed", "out"])
def test_an_update_is_small_and_takes_few_requests(restore, web, start):
    report = restore(f"{web.address}/new.pack", **{start: OLD})
    requests = web.take_requests()
    assert len(requests) <= 5 and {status for _, status, _ in requests} == {206}
    assert report["download_bytes"] == sum(size for *_, size in requests) < SMALL_BYTES


def test_a_first_install_into_a_pipe_reads_each_frame_once(published, layout, web):
    flags = ("--pack", f"{web.address}/new.pack")
    assert (
        hashlane("dedup", "restore", published.index("new"), "-", *flags, env=DIRECT).stdout == NEW
    )
    requests = web.take_requests()
    frame_bytes = layout.size_bytes - layout.frames[0].start
    assert len(requests) <= 3
    assert sum(size for *_, size in requests) <= frame_bytes + layout.body_start + 2 * KIB


@pytest.mark.parametrize("seed", [OLD, A, UNNAMED, b"nothing"], ids=range(4))
def test_info_foretells_a_download_that_is_never_much_over_the_stores(
    published, restore, tmp_path, seed
):
    download_bytes = restore(published.pack, seed=seed)["download_bytes"]
    info = ("info", published.index("new"), "--seed", tmp_path / "seed")
    foretold = hashlane("dedup", *info, "--pack", published.pack, "--json").stdout
    assert json.loads(foretold)["download_bytes"] == download_bytes
    assert download_bytes <= 1.15 * published.report(*info)["download_bytes"]


@pytest.mark.parametrize("has_index", [False, True])
def test_a_damaged_seed_only_costs_more(published, restore, tmp_path, has_index):
    if has_index:
        shutil.copy(published.index("old"), tmp_path / "seed.caibx")
    damaged = OLD[: 4 * MIB] + bytes(100) + OLD[4 * MIB + 100 : -MIB] + bytes(MIB)
    assert MIB < restore(published.pack, seed=damaged)["download_bytes"] < 6 * MIB


def test_a_cache_gives_bases_and_keeps_what_deltas_gave(published, restore, tmp_path):
    published.run(
        "restore", published.index("old"), tmp_path / "old", "--cache", tmp_path / "cache"
    )
    assert restore(published.pack, "--cache=cache")["download_bytes"] < SMALL_BYTES
    assert hashlane("dedup", "verify", published.index("new"), "--store", tmp_path / "cache")


@pytest.mark.parametrize("flags", [(), ("--cache=cache",)])
def test_in_place_finishes_whatever_a_killed_run_has_left(published, restore, flags):
    assert restore(published.pack, *flags, out=OLD)["download_bytes"] < SMALL_BYTES
    for written_bytes in (MIB + 5, 11 * MIB):
        restore(published.pack, *flags, out=NEW[:written_bytes] + OLD[written_bytes:])


def test_in_place_downloads_nothing_of_parts_that_change_places(restore, web):
    swapped = NEW[10 * MIB :] + NEW[: 10 * MIB]
    from_seed = restore(f"{web.address}/new.pack", seed=swapped)["download_bytes"]
    assert restore(f"{web.address}/new.pack", out=swapped)["download_bytes"] < 1.5 * from_seed


def test_a_damaged_delta_gives_way_to_frames_and_a_damaged_frame_to_a_store(
    published, layout, restore, tmp_path
):
    delta = layout.versions[1][1][0]
    _, of_pack = restore(flipped(published, tmp_path, delta.stored), seed=OLD)["origins"]
    assert of_pack["damaged_chunks"] > 0

    pack = flipped(published, tmp_path, layout.frames[3])
    _, store = restore(pack, "--store", published.store)["origins"]
    assert (store["kind"], store["chunk_count"]) == ("store", 1)
    (tmp_path / "out").write_bytes(b"old")
    for flags in ((), ("--in-place",)):
        command = ("dedup", "restore", published.index("new"), "out", "--pack", pack, *flags)
        assert b"is damaged" in hashlane(*command, cwd=tmp_path, code=1).stderr
        assert (tmp_path / "out").read_bytes() == b"old"


def test_verify_finds_damage_that_a_store_would_hide(published, layout, tmp_path):
    verify = ("dedup", "verify", published.index("new"), "--pack")
    assert b"only the checksum" in hashlane(*verify, published.pack).stderr
    assert not hashlane(*verify, published.pack, "--store", published.store).stderr
    pack = flipped(published, tmp_path, layout.frames[3], layout.versions[1][1][0].stored)
    for flags in ((), ("--store", published.store)):
        chunk, deltas, verdict = (
            hashlane(*verify, pack, *flags, code=1).stdout.decode().splitlines()
        )
        assert "is damaged" in chunk and "version 2" in deltas and verdict.endswith("FAILED")


def test_verify_fails_with_a_store_that_lacks_the_bases(published, tmp_path):
    verify = ("dedup", "verify", published.index("new"), "--pack", published.pack)
    assert b"lack of bases" in hashlane(*verify, "--store", tmp_path, code=1).stdout


def test_verify_applies_the_deltas_of_a_table_that_lies(published, layout, tmp_path):
    (_, first), (_, second) = layout.old_chunks[:2]
    sizes = b"".join(size.to_bytes(4, "little") for size, _ in layout.old_chunks[:2])
    table = layout.table.replace(first + second, second + first).replace(
        sizes, sizes[4:] + sizes[:4]
    )
    (tmp_path / "pack").write_bytes(layout.with_table(table))
    done = published.run("verify", published.index("new"), "--pack", tmp_path / "pack", code=1)
    assert b"the deltas from version" in done.stdout


BAD_PACKS = {
    "not a pack": lambda _: b"<html>",
    "truncated": lambda layout: layout.pack[:-1],
    "bytes follow its end": lambda layout: layout.pack + b"\0",
    "needs a newer": lambda layout: layout.pack[:8] + b"\2" + layout.pack[9:],
    "another index": lambda layout: layout.pack[:28] + bytes(32) + layout.pack[HEADER.size :],
    "larger than that of this index": lambda layout: layout.with_table(layout.table, 2**32 - 1),
    "its stated size": lambda layout: layout.with_table(bytes(64 * MIB), KIB),
    "ends early": lambda layout: layout.with_table(b"\xff" * 4 + layout.table[4:]),
    "far larger": lambda layout: layout.with_table(layout.table[:-4] + b"\xff" * 4),
}


@pytest.mark.parametrize("cause", BAD_PACKS)
def test_a_bad_pack_is_refused_unless_a_store_stands_in(
    published, layout, restore, tmp_path, cause
):
    (tmp_path / "pack").write_bytes(BAD_PACKS[cause](layout))
    command = ("dedup", "restore", published.index("new"), "out", "--pack=pack")
    assert cause in hashlane(*command, cwd=tmp_path, code=1, timeout=30).stderr.decode()
    assert not (tmp_path / "out").exists()
    assert cause in restore("pack", "--store", published.store)["warnings"]


@pytest.mark.parametrize("seed", [OLD, UNNAMED, None], ids=range(3))
def test_a_server_that_ignores_ranges(published, layout, restore, seed):
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=published.folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        report = restore(f"http://127.0.0.1:{server.server_port}/new.pack", seed=seed)
        server.shutdown()
    assert report["download_bytes"] < 1.5 * layout.size_bytes


def test_a_bucket_takes_a_pack_and_a_broken_download_resumes(published, restore, layout):
    with MockBucket() as bucket:
        bucket.start()
        env = aws_settings(bucket.port)
        Dedup(published.folder, env=env).run(
            "pack", published.index("first"), "-o", "s3://bucket/a"
        )
        assert Layout(bucket.objects["/bucket/a"]).size_bytes == len(bucket.objects["/bucket/a"])
        bucket.objects["/bucket/pack"] = layout.pack
        bucket.script["GET"] = [refuse(503), *[after(0.5, close)] * 5]
        assert restore("s3://bucket/pack", env=env)["download_bytes"] < layout.size_bytes


@pytest.mark.full
def test_a_large_pack_goes_to_seaweedfs_in_parts(tmp_path):
    program("weed")
    data = random.Random(1).randbytes(40 * MIB)
    (tmp_path / "weed").mkdir()
    with seaweed(tmp_path / "weed") as service:
        dedup = Dedup(tmp_path, env=aws_settings(service.port))
        dedup.add(data)
        dedup.run("pack", dedup.index(), "-o", "s3://chunks/pack")
        assert (
            s3_client(service.port).head_object(Bucket="chunks", Key="pack")["ETag"].endswith('-3"')
        )
        command = ("dedup", "restore", dedup.index(), "-", "--pack=s3://chunks/pack")
        assert digest(hashlane(*command, env=dedup.env).stdout) == digest(data)


def test_pack_refuses_what_would_lose_data_or_give_a_useless_pack(tmp_path):
    dedup = Dedup(tmp_path)
    dedup.add(A)
    dedup.add(A, "small", "--average-bytes=8KiB")
    pack = ("pack", dedup.index(), "-o", tmp_path / "pack")
    assert b"is not a pack" in dedup.run("pack", dedup.index(), "-o", dedup.index(), code=1).stderr
    assert b"other sizes" in dedup.run(*pack, "--from", dedup.index("small"), code=2).stderr
    dedup.run(*pack)
    before = (tmp_path / "pack").read_bytes()
    overwrite(dedup.chunk(entries(dedup.index())[5][1]), zstd(b"rotten"))
    assert b"is damaged" in dedup.run(*pack, code=1).stderr
    assert (tmp_path / "pack").read_bytes() == before


def test_an_empty_file_and_a_private_one(tmp_path):
    dedup = Dedup(tmp_path)
    dedup.add(b"")
    dedup.add(b"abc", "old")
    dedup.index("old").chmod(0o600)
    dedup.run("pack", dedup.index(), "--from", dedup.index("old"), "-o", tmp_path / "pack")
    hashlane("dedup", "restore", dedup.index(), "out", "--pack=pack", cwd=tmp_path)
    assert (tmp_path / "out").read_bytes() == b""
    assert [(tmp_path / name).stat().st_mode & 0o77 for name in ("pack", "out")] == [0, 0]
