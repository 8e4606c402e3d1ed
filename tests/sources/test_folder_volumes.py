"""A source's folder is replaced, is very large, or lies on a volume that hangs."""

import os
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.support.sources import (
    Job,
    listing_of,
    meanwhile,
    objects_request,
    open_below,
    serving,
    shard_of,
    start_job,
    write_files,
    write_sparse,
)
from tests.support.tenants import as_tenant, reload, write_tenants
from tests.support.tools import eventually, hashlane, program, run
from tests.support.wire import MIB, Code, digest, refused

FROZEN_SECONDS = int(os.environ.get("FROZEN_SECONDS", "30"))


@pytest.mark.parametrize("how", ["renamed", "remade", "link"])
def test_each_call_reads_what_is_at_the_path_now(tmp_path, start_server, how):
    old, new, path = (tmp_path / name for name in ("old", "new", "current"))
    write_files(old, {b"a": b"old"})
    write_files(new, {b"a": b"new", b"b": b"more"})
    path.symlink_to(old) if how == "link" else old.rename(path)
    server = start_server(*serving(path))
    assert Job(server).digests == listing_of({b"a": b"old"})
    eventually(lambda: not open_below(server, tmp_path))

    shutil.rmtree(path) if how == "remade" else path.rename(tmp_path / "retired")
    for fields in ({}, {"paths": ["a"]}):
        with refused(Code.UNAVAILABLE, "its folder cannot be opened"):
            Job(server, **fields)
    path.symlink_to(new) if how == "link" else new.rename(path)
    assert Job(server).digests == listing_of({b"a": b"new", b"b": b"more"})


def flat_folder(folder, count, width):
    """Links are quicker to make than files."""
    (folder / "flat").mkdir()
    names = [f"{index:0{width}}" for index in range(count)]
    for index, name in enumerate(names):
        original = folder / f"original-{index // 50_000}"
        if index % 50_000 == 0:
            original.touch()
        os.link(original, folder / "flat" / name)
    return [name.encode() for name in names]


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Its names take 26 MB to sort."""
    folder = tmp_path_factory.mktemp("large")
    yield folder / "flat", flat_folder(folder, 85_000, 250)
    shutil.rmtree(folder)


def test_listings_that_do_not_fit_take_more_passes_and_no_more_memory(large, start_server):
    folder, names = large
    server = start_server(*serving(folder), "--max-buffered-bytes=128MiB")
    with ThreadPoolExecutor(4) as threads:
        listings = threads.map(lambda _: Job(server).names == names, range(4))
        assert all(listings)
    assert server.peak_memory_mib() < 128


def test_cancelled_listings_stop(large, start_server):
    server = start_server(*serving(large[0]), "--max-buffered-bytes=128MiB")
    for _ in range(60):
        job = start_job(server)
        time.sleep(0.01)
        job.cancel()
    eventually(lambda: server.metric("hashlane_buffered_bytes") == 0)
    eventually(lambda: not open_below(server, large[0].parent))
    assert server.peak_memory_mib() < 128


def test_listing_counts_against_a_tenants_rate(large, start_server, tmp_path):
    slow = {"tokens": ["slow"], "sources": ["data"], "max_bytes_per_second": 1_000_000}
    server = start_server(*serving(large[0]), "--tenant-file", write_tenants(tmp_path, slow=slow))
    job = as_tenant(server, "slow").HashObjects(objects_request(prefix="none"), timeout=60)
    eventually(lambda: server.metric("hashlane_tenant_throttled_seconds_total") > 0.5)
    assert job.cancel()


@pytest.mark.full
def test_the_shards_of_a_million_files_all_finish(tmp_path, start_server):
    names = flat_folder(tmp_path, 1_000_000, 40)
    server = start_server(*serving(tmp_path / "flat"))

    def shard(index):
        flags = ["--server", server.address, "--source=data", f"--shard={index}/32"]
        return [line.split()[1] for line in hashlane("sum", "-r", *flags).stdout.splitlines()]

    with ThreadPoolExecutor(32) as threads:
        shards = list(threads.map(shard, range(32)))
    assert sorted(name for shard in shards for name in shard) == names
    assert {shard_of(name, 32) for name in shards[5]} == {5}
    print(f"peak: {server.peak_memory_mib():.0f} MiB")
    assert server.peak_memory_mib() < 1024
    shutil.rmtree(tmp_path / "flat")


@pytest.fixture
def volume(tmp_path):
    """A FUSE mount of `real`. It hangs while its process is stopped."""
    if not os.access("/dev/fuse", os.W_OK):
        pytest.skip("this user cannot mount with FUSE")
    mounted = tmp_path / "mounted"
    mounted.mkdir()
    write_files(tmp_path / "real", {b"small": b"abc"})
    for index in range(100):
        write_sparse(tmp_path / f"real/large/{index}", 64 * MIB)
    command = [program("bindfs"), "-f", "--no-allow-other", tmp_path / "real", mounted]
    with subprocess.Popen(command) as process:
        try:
            eventually(mounted.is_mount)
            yield mounted, process
        finally:
            process.kill()
            run("fusermount", "-uz", mounted, code=None)


def health_of(server, service):
    request = health_pb2.HealthCheckRequest(service=service)
    status = health_pb2_grpc.HealthStub(server.stub.channel).Check(request).status
    return status == health_pb2.HealthCheckResponse.SERVING


def threads_and_mib(server):
    lines = Path(f"/proc/{server.process.pid}/status").read_text().splitlines()
    status = {name: value.split() for name, _, value in (line.partition(":") for line in lines)}
    return int(status["Threads"][0]), int(status["VmRSS"][0]) >> 10


@pytest.mark.full
@pytest.mark.timeout(FROZEN_SECONDS + 300)
def test_a_volume_that_hangs_harms_only_its_own_calls(volume, tmp_path, start_server):
    mounted, fuse = volume
    files = {b"small": b"abc", b"large": bytes(4 * MIB)}
    user = {"tokens": ["user"], "sources": ["nfs", "data"]}
    tenants = write_tenants(tmp_path, user=user, leaver={"tokens": ["leaver"]})
    sound = write_files(tmp_path / "sound", files)
    server = start_server(*serving(sound), f"--source=nfs={mounted}", "--tenant-file", tenants)
    token = [("authorization", "Bearer user")]
    sound_calls, failures = [], []

    def call_sound():
        try:
            sound_calls.append(Job(server, metadata=token).digests == listing_of(files))
        except grpc.RpcError as error:
            failures.append(error.details())
        time.sleep(0.02)

    def call_frozen():
        jobs = [start_job(server, token, source="nfs") for _ in range(20)]
        time.sleep(0.3)
        for job in jobs:
            job.cancel()

    with meanwhile(call_sound), meanwhile(call_frozen):
        waiting = start_job(server, token, source="nfs")
        eventually(lambda: server.metric("hashlane_source_bytes_total", source="nfs") > 64 * MIB)
        fuse.send_signal(signal.SIGSTOP)
        eventually(lambda: server.metric("hashlane_source_stuck", source="nfs"), seconds=20)
        for job in (waiting, start_job(server, token, source="nfs", paths=["small"])):
            with refused(Code.UNAVAILABLE, "source nfs is stuck"):
                list(job)
        eventually(lambda: "the source is stuck" in server.log())
        services = ("", "hashlane.source.data", "hashlane.source.nfs")
        assert [health_of(server, service) for service in services] == [True, True, False]
        hashlane("health", "--metrics-listen", server.metrics_address)
        reload(server, lambda: write_tenants(tmp_path, user=user))
        with refused(Code.UNAUTHENTICATED):
            as_tenant(server, "leaver").hash()
        early = threads_and_mib(server)
        time.sleep(FROZEN_SECONDS)
        late = threads_and_mib(server)
    print(f"threads and MiB: {early}, then {late}; {len(sound_calls)} sound calls")
    assert not failures and all(sound_calls) and sound_calls
    assert late[0] <= early[0] + 4 and late[1] <= early[1] + 16

    fuse.send_signal(signal.SIGCONT)
    eventually(lambda: health_of(server, "hashlane.source.nfs"))
    assert Job(server, metadata=token, source="nfs", paths=["small"]).digests == [
        (b"small", digest(b"abc"))
    ]
    eventually(lambda: run("fusermount", "-u", mounted, code=None).returncode == 0)
