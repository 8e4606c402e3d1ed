"""Stores on services that differ from the usual S3 and web servers."""

import contextlib
import json
import random
import subprocess
import time
from email.utils import formatdate
from pathlib import Path

import pytest

from tests.support.dedup import Dedup
from tests.support.mock_bucket import MockBucket, refuse
from tests.support.script import Always
from tests.support.tools import hashlane
from tests.support.wire import MIB
from tools.seaweed import aws_settings
from tools.served import ENVIRONMENT, HASHLANE

OLD, NEW = (random.Random(seed).randbytes(200_000) for seed in (1, 2))
PRUNE = ("--grace=0s", "--forget-unnamed")


@pytest.fixture
def bucket():
    with MockBucket() as bucket:
        bucket.start()
        yield bucket


@pytest.fixture
def dedup(tmp_path, bucket):
    return Dedup(tmp_path, "s3://chunks/store", aws_settings(bucket.port))


def add_both(dedup, bucket):
    dedup.add(OLD, "old")
    dedup.add(NEW)
    bucket.times.clear()


def test_a_service_without_conditional_uploads(dedup, bucket):
    bucket.has_conditions = False
    add = ["add", "-", "--index=s3://chunks/old.caibx"]
    dedup.run(*add, input=OLD)
    assert b"exists" in dedup.run(*add, input=NEW, code=1).stderr
    dedup.add(NEW)
    bucket.times.clear()
    assert dedup.prune(dedup.index(), *PRUNE)["deleted_chunks"] > 0
    assert dedup.restore() == NEW


def test_every_write_has_the_checksum_that_object_lock_demands(dedup, bucket):
    writes = []
    bucket.before_each = lambda ask: writes.append((ask.command, {*map(str.lower, ask.headers)}))
    add_both(dedup, bucket)
    dedup.prune(dedup.index(), *PRUNE)
    writes = [(method, names) for method, names in writes if method in ("PUT", "POST")]
    assert {method for method, _ in writes} == {"PUT", "POST"}
    assert all(names & {"content-md5", "x-amz-checksum-sha256"} for _, names in writes)


@pytest.mark.parametrize("version", [None, "null", "3sL4kqtJ"])
def test_a_prune_frees_nothing_in_a_versioned_bucket(dedup, bucket, version):
    bucket.common_headers = {"x-amz-version-id": version} if version else {}
    add_both(dedup, bucket)
    for flags in (["--dry-run"], []):
        done = dedup.run("prune", dedup.index(), *PRUNE, "--json", *flags)
        report, is_versioned = json.loads(done.stdout), version == "3sL4kqtJ"
        assert report["freed_bytes"] == (0 if is_versioned else report["deleted_bytes"])
        assert report["deleted_bytes"] > 0 and (b"frees nothing" in done.stderr) == is_versioned


def test_an_archived_chunk_is_named_and_never_counted_on(dedup, bucket):
    count = dedup.add(NEW)["new_chunks"]
    bucket.common_headers = {"x-amz-storage-class": "DEEP_ARCHIVE"}
    bucket.script["GET"] = [Always(refuse(403, "InvalidObjectState"))]
    assert "it is archived" in dedup.refusal()
    done = dedup.run("info", dedup.index(), "--json")
    assert json.loads(done.stdout)["missing_chunks"] == count and b"archived" in done.stderr
    assert dedup.add(NEW, "again")["new_chunks"] == count


@pytest.mark.parametrize("form", ["seconds", "date"])
def test_a_pause_that_the_service_asks_for_is_kept(dedup, bucket, form):
    def slow_down(exchange):
        when = 2 if form == "seconds" else formatdate(time.time() + 3, usegmt=True)
        refuse(429, "SlowDown", {"Retry-After": when})(exchange)

    bucket.script["PUT"] = [slow_down]
    dedup.add(b"one chunk")
    first, second = bucket.seen("PUT")
    assert second.time - first.time >= 2


def test_a_pause_beyond_the_retry_time_fails_at_once(dedup, bucket):
    bucket.script["PUT"] = [refuse(503, "SlowDown", {"Retry-After": 3600})]
    done = dedup.run("add", "-", "--index", dedup.index(), input=b"a", code=1, timeout=30)
    assert b"a pause of 3600 s" in done.stderr


@pytest.mark.parametrize(
    ("status", "code"), [(301, "PermanentRedirect"), (400, "AuthorizationHeaderMalformed")]
)
@pytest.mark.parametrize("method", ["HEAD", "LIST"])
def test_a_wrong_region_is_named_with_the_bucket_and_the_endpoint(
    dedup, bucket, status, code, method
):
    bucket.script[method] = [refuse(status, code, {"x-amz-bucket-region": "eu-central-1"})]
    if method == "LIST":
        done = hashlane("sum", "-r", dedup.store, env=dedup.env, code=1)
    else:
        done = dedup.run("add", "-", "--index", dedup.index(), input=b"a", code=1)
    assert b"in region eu-central-1; set AWS_REGION" in done.stderr
    assert f"bucket chunks at http://127.0.0.1:{bucket.port}" in done.stderr.decode()


def test_a_directory_bucket_is_refused(dedup, bucket):
    done = hashlane("sum", "-r", "s3://logs--usw2-az1--x-s3", env=dedup.env, code=1)
    assert b"directory bucket" in done.stderr and bucket.requests == []


def test_info_does_without_the_sizes_that_a_chunk_server_hides(dedup, bucket):
    count = dedup.add(NEW)["new_chunks"]
    bucket.script["HEAD"] = [Always(lambda ask: ask.begin(200, headers={"Content-Length": None}))]
    web = Dedup(dedup.folder, f"http://127.0.0.1:{bucket.port}/chunks/store", dedup.env)
    report = web.report("info", web.index())
    assert (report["download_bytes"], report["missing_chunks"]) == (None, 0)
    assert report["origins"][0]["chunk_count"] == count


@pytest.mark.parametrize("has_length", [True, False])
def test_an_index_past_the_limit_is_never_held_twice(dedup, bucket, has_length):
    def endless(exchange):
        exchange.close_connection = True
        exchange.begin(200, headers={"Content-Length": 300 * MIB if has_length else None})
        for _ in range(300):
            exchange.wfile.write(bytes(MIB))

    bucket.script["GET"] = [endless]
    command = [HASHLANE, "dedup", "info", f"http://127.0.0.1:{bucket.port}/index.caibx"]
    with subprocess.Popen(command, env=ENVIRONMENT | dedup.env, stderr=subprocess.PIPE) as process:
        peak_mib = 0
        while process.poll() is None:
            with contextlib.suppress(OSError, IndexError):
                status = Path(f"/proc/{process.pid}/status").read_text()
                peak_mib = int(status.split("VmHWM:")[1].split()[0]) >> 10
            time.sleep(0.002)
        assert b"the limit for an index" in process.stderr.read()
    assert peak_mib < (320 if not has_length else 64)
