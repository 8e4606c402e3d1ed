"""An update in place begins only if it can end, and a cache helps without being needed."""

import os
import random

import pytest

from tests.support.dedup import Dedup, entries, on_small_disk, overwrite
from tests.support.mock_bucket import MockBucket, refuse
from tests.support.script import Always
from tests.support.stopping import stopped_at
from tests.support.tools import hashlane
from tests.support.wire import MIB
from tools.seaweed import aws_settings

OLD, NEW = (random.Random(seed).randbytes(12 * MIB) for seed in (1, 2))


@pytest.fixture
def dedup(tmp_path):
    (tmp_path / "image").write_bytes(OLD)
    return Dedup(tmp_path)


@pytest.fixture
def remote(dedup):
    """A server that holds the store of NEW, as a bucket or on the web."""
    dedup.add(NEW)
    with MockBucket() as server:
        for chunk in dedup.chunk_files():
            server.objects[f"/chunks/{chunk.relative_to(dedup.store)}"] = chunk.read_bytes()
        server.start()
        server.web = Dedup(dedup.folder, f"http://127.0.0.1:{server.port}/chunks")
        server.bucket = Dedup(dedup.folder, "s3://chunks", aws_settings(server.port))
        yield server


def update(dedup, *flags):
    return dedup.report("restore", dedup.index(), dedup.folder / "image", "--in-place", *flags)


def refusal(dedup, *flags):
    """The message of an update that must leave the image as it is."""
    image = dedup.folder / "image"
    written = image.stat().st_mtime_ns
    done = dedup.run("restore", dedup.index(), image, "--in-place", *flags, code=1)
    assert (image.read_bytes(), image.stat().st_mtime_ns) == (OLD, written)
    return done.stderr.decode()


def late_chunk(dedup):
    return dedup.chunk(entries(dedup.index())[-5][1])


def test_a_folders_missing_or_damaged_chunk_stops_it_first(dedup):
    dedup.add(NEW)
    overwrite(late_chunk(dedup), b"rotten")
    assert "damaged" in refusal(dedup)
    late_chunk(dedup).unlink()
    assert "is missing" in refusal(dedup)
    dedup.run("restore", dedup.index(), dedup.folder / "new", "--in-place", code=1)
    assert not (dedup.folder / "new").exists()


@pytest.mark.parametrize("kind", ["web", "bucket"])
def test_a_remote_chunk_is_asked_for_first_and_with_a_cache_checked(dedup, remote, kind):
    key = f"/chunks/{late_chunk(dedup).relative_to(dedup.store)}"
    frame = remote.objects.pop(key)
    assert "is missing" in refusal(getattr(remote, kind))
    assert len(remote.seen("GET")) <= 3
    remote.objects[key] = frame[::-1]
    assert "damaged" in refusal(getattr(remote, kind), "--cache", dedup.folder / "cache")


@pytest.mark.parametrize("has_cache", [True, False])
def test_each_chunk_is_downloaded_and_counted_once(dedup, remote, has_cache):
    report = update(remote.web, *["--cache", dedup.folder / "cache"] * has_cache)
    assert (dedup.folder / "image").read_bytes() == NEW
    assert len(remote.seen("GET")) == len(remote.objects)
    assert report["download_bytes"] == sum(map(len, remote.objects.values()))
    assert report["repeated_bytes"] == 0


def test_a_server_that_takes_no_head_request_will_do(dedup, remote):
    remote.script["HEAD"] = [Always(refuse(405))]
    update(remote.web)
    assert (dedup.folder / "image").read_bytes() == NEW


def test_a_stale_seed_does_not_count_as_having_a_chunk(dedup):
    dedup.add(NEW + b"!", "seed")
    dedup.add(NEW)
    (dedup.folder / "seed").write_bytes(NEW[: 6 * MIB] + bytes(6 * MIB + 1))
    late_chunk(dedup).unlink()
    assert "is missing" in refusal(dedup, "--seed", dedup.folder / "seed")


def test_chunks_that_change_places_are_needed_from_the_store(dedup):
    swapped = OLD[6 * MIB :] + OLD[: 6 * MIB]
    dedup.add(swapped, "a", "--chunker=fixed")
    (dedup.folder / "empty").mkdir()
    assert "is missing" in refusal(Dedup(dedup.folder, dedup.folder / "empty"))
    update(dedup)
    assert (dedup.folder / "image").read_bytes() == swapped


def test_a_second_update_is_refused_while_one_runs(dedup):
    dedup.add(NEW)
    dedup.add(NEW[::-1], "b")
    image = dedup.folder / "image"
    flags = [image, "--in-place", "--store", dedup.store]
    with stopped_at(dedup.folder, "pwrite64", 9, "dedup", "restore", dedup.index(), *flags):
        assert b"locked" in hashlane("dedup", "restore", dedup.index("b"), *flags, code=1).stderr
    assert image.read_bytes() == NEW


def test_zeros_become_holes(dedup):
    new = OLD[:MIB] + bytes(40 * MIB) + NEW[:MIB] + bytes(40 * MIB + 1)
    dedup.add(new)
    update(dedup)
    assert (dedup.folder / "image").read_bytes() == new
    assert (dedup.folder / "image").stat().st_blocks * 512 < 3 * MIB


def test_the_result_must_fit_but_its_holes_need_no_room(dedup):
    dedup.add(NEW + OLD, "large")
    dedup.add(sparse := NEW + bytes(50 * MIB), "sparse")
    dedup.add(NEW + bytes(20 * MIB) + OLD + bytes(18 * MIB), "filled")
    (dedup.folder / "sparse").write_bytes(sparse)
    script = """
        update() { "$0" dedup restore "$1.caibx" disk/image --store store --in-place; }
        cp image disk
        update large && exit 1
        cmp image disk/image
        update sparse
        update filled && exit 1
        cmp sparse disk/image
        test "$(du -m disk/image | cut -f1)" -le 13
    """
    assert on_small_disk(dedup.folder, "16m", script).stderr.count(b"nothing was written") == 2


def test_a_full_cache_fails_only_an_update_in_place(dedup):
    dedup.add(NEW)
    script = """
        "$0" dedup restore a.caibx image --store store --cache disk/cache --in-place && exit 1
        "$0" dedup restore a.caibx out --store store --cache disk/cache
    """
    errors = on_small_disk(dedup.folder, "1m", script).stderr
    assert errors.count(b"--cache") == 2
    assert [(dedup.folder / name).read_bytes() for name in ("image", "out")] == [OLD, NEW]


def test_a_cache_that_cannot_be_created_is_only_named(dedup):
    dedup.add(NEW)
    done = dedup.run("restore", dedup.index(), "-", "--cache", f"{os.devnull}/cache")
    assert done.stdout == NEW and done.stderr.count(b"--cache") == 1
