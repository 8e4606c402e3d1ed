"""A store in a bucket."""

import base64
import random
import select
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from urllib.parse import urlsplit

import pytest

from tests.support.buckets import s3_client
from tests.support.dedup import Dedup, index_bytes
from tests.support.mock_bucket import (
    MockBucket,
    after,
    close,
    hang,
    redirect,
    refuse,
    reset,
    slowly,
)
from tests.support.script import Always
from tests.support.tools import program
from tests.support.wire import MIB, digest
from tools.seaweed import aws_settings, seaweed

ONE_CHUNK = ("--chunker", "fixed", "--average-bytes", "16MiB")
SLOW_DOWN = refuse(503, "SlowDown")


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    program("weed")
    with seaweed(tmp_path_factory.mktemp("weed")) as server:
        yield server.port


@pytest.fixture
def dedup(tmp_path, port):
    return Dedup(tmp_path, f"s3://chunks/{tmp_path.name}/nested", aws_settings(port))


@pytest.fixture
def bucket():
    with MockBucket() as bucket:
        bucket.start()
        yield bucket


@pytest.fixture
def mocked(tmp_path, bucket):
    return Dedup(tmp_path, "s3://chunks", aws_settings(bucket.port))


def noise(size):
    """It does not compress, so a transfer is as large as the input."""
    return random.Random(size).randbytes(size)


def failed_add(dedup, *flags):
    """The message of an `add` that must fail, and leave no index."""
    done = dedup.run("add", "-", "--index", dedup.index(), *flags, input=b"x", code=1, timeout=90)
    assert not dedup.index().exists()
    return done.stderr.decode()


def round_trip(dedup, size):
    data = noise(size)
    dedup.add(data, "a", *ONE_CHUNK)
    assert dedup.restore() == data


@pytest.mark.parametrize(
    ("store", "settings", "phrase"),
    [
        ("s3://chunks", {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}, "no credentials"),
        ("s3://chunks", {"AWS_SECRET_ACCESS_KEY": ""}, "no credentials"),
        ("s3://chunks", {"AWS_ENDPOINT_URL_S3": "127.0.0.1"}, "http:// or https://"),
        ("s3://", {}, "s3://BUCKET/PREFIX"),
        ("gs://chunks", {}, "s3://BUCKET/PREFIX"),
    ],
)
def test_bad_settings_send_nothing(tmp_path, store, settings, phrase):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        dedup = Dedup(tmp_path, store, aws_settings(listener.getsockname()[1]) | settings)
        done = dedup.run("add", "-", "--index", dedup.index(), input=b"x", code=2, timeout=30)
        assert phrase in done.stderr.decode()
        assert select.select([listener], [], [], 0)[0] == []


@pytest.mark.parametrize(
    "name",
    [
        "AWS_SESSION_TOKEN",
        "AWS_REGION",
        "AWS_DEFAULT_REGION",
        "AWS_ENDPOINT_URL_S3",
        "AWS_ENDPOINT_URL",
        "AWS_SERVER_SIDE_ENCRYPTION",
        "AWS_TIMEOUT",
    ],
)
def test_an_empty_variable_is_unset(mocked, bucket, name):
    mocked.env[name] = ""
    mocked.add(b"x")
    [upload] = bucket.seen("PUT")
    assert "/us-east-1/s3/" in upload.headers["Authorization"]
    assert "x-amz-security-token" not in upload.headers


def test_variables_with_values_are_signed(mocked, bucket):
    mocked.env |= {"AWS_SESSION_TOKEN": "t", "AWS_REGION": "", "AWS_DEFAULT_REGION": "eu-west-1"}
    mocked.add(b"x")
    [upload] = bucket.seen("PUT")
    assert "/eu-west-1/s3/" in upload.headers["Authorization"]
    assert upload.headers["x-amz-security-token"] == "t"


def test_an_endpoint_that_never_answered_fails_soon(tmp_path):
    with MockBucket() as closed:
        start = time.monotonic()
        message = failed_add(Dedup(tmp_path, "s3://chunks", aws_settings(closed.port)))
    assert time.monotonic() - start < 30
    assert "s3://chunks: " in message
    assert "Connection refused" in message


def test_a_chosen_retry_time_waits_aloud_for_the_first_answer(tmp_path):
    with MockBucket() as late:
        dedup = Dedup(tmp_path, "s3://chunks", aws_settings(late.port))
        with dedup.start_add("a", "--bucket-retry-time", "1m") as job:
            job.stdin.write(b"x")
            job.stdin.close()
            warning = job.stderr.readline().decode()
            late.start()
            assert job.wait() == 0
    assert "s3://chunks at http://" in warning and "no answer: Connection refused" in warning
    assert "retrying for up to" in warning
    assert len(late.chunks()) == 1


@pytest.mark.parametrize(
    ("method", "status", "code"),
    [
        ("HEAD", 403, ""),
        ("PUT", 403, "SignatureDoesNotMatch"),
        ("PUT", 404, "NoSuchBucket"),
        ("PUT", 400, "ExpiredToken"),
        ("PUT", 501, "Not Implemented"),
    ],
)
def test_a_lasting_refusal_is_not_retried(mocked, bucket, method, status, code):
    bucket.script[method] = [refuse(status, code)]
    message = failed_add(mocked)
    assert str(status) in message
    assert code in message
    assert len(bucket.seen(method)) == 1


@pytest.mark.parametrize(
    "failure",
    [SLOW_DOWN, refuse(429), refuse(500), refuse(400, "RequestTimeout"), close, reset],
    ids=["503", "429", "500", "400 RequestTimeout", "close", "reset"],
)
def test_a_passing_failure_is_retried(mocked, bucket, failure):
    bucket.script.update(PUT=[failure], GET=[failure])
    round_trip(mocked, 1000)
    assert len(bucket.seen("PUT")) == len(bucket.seen("GET")) == 2


@pytest.mark.parametrize(
    ("flags", "seconds"),
    [(["--bucket-retry-time", "3s"], 3), pytest.param([], 60, marks=pytest.mark.full)],
)
def test_retries_last_their_time(mocked, bucket, flags, seconds):
    bucket.script["PUT"] = [Always(SLOW_DOWN)]
    assert "503 Service Unavailable (SlowDown)" in failed_add(mocked, *flags)
    times = [request.time for request in bucket.seen("PUT")]
    assert seconds <= times[-1] - times[0] < seconds + 10
    assert max(later - earlier for earlier, later in pairwise(times)) < 10


def test_a_retry_time_of_zero_tries_once(mocked, bucket):
    mocked.env["HASHLANE_BUCKET_RETRY_TIME"] = "0"
    bucket.script["HEAD"] = [SLOW_DOWN]
    assert "503" in failed_add(mocked)


def test_the_retry_time_starts_at_the_first_failure(mocked, bucket):
    mocked.env["HASHLANE_BUCKET_RETRY_TIME"] = "500ms"
    bucket.script["PUT"] = [lambda exchange: (time.sleep(1), reset(exchange))]
    round_trip(mocked, 1000)


@pytest.mark.parametrize("has_e_tags", [True, False])
@pytest.mark.parametrize("ending", [close, reset])
def test_a_transfer_that_breaks_off_is_retried(mocked, bucket, ending, has_e_tags):
    bucket.has_e_tags = has_e_tags
    bucket.script.update(HEAD=[ending], PUT=[after(0.1, ending)], GET=[after(0.5, ending)])
    round_trip(mocked, 16 * MIB)
    assert ("Range" in bucket.seen("GET")[1].headers) == has_e_tags


def test_a_download_that_advances_uses_no_retry_time(mocked, bucket):
    mocked.env["HASHLANE_BUCKET_RETRY_TIME"] = "0"
    bucket.script["GET"] = [after(0.5, close)] * 8
    round_trip(mocked, 100_000)


def test_a_download_does_not_join_two_versions(mocked, bucket):
    def replace(exchange):
        # As `add --repair` would, this mends the chunk while it is being read.
        bucket.objects[exchange.path] = bucket.objects[exchange.path][8:]
        close(exchange)

    data = noise(100_000)
    mocked.add(data, "a", *ONE_CHUNK)
    [(key, frame)] = bucket.chunks().items()
    bucket.objects[key] = bytes(8) + frame
    bucket.script["GET"] = [after(0.5, replace)]
    assert mocked.restore() == data


def test_silence_is_ended_and_retried(mocked, bucket):
    mocked.env |= {"HASHLANE_BUCKET_TIMEOUT": "300ms", "HASHLANE_BUCKET_RETRY_TIME": "1m"}
    bucket.script.update(HEAD=[hang], PUT=[after(1, hang)], GET=[hang, after(0.5, hang)])
    round_trip(mocked, 1000)


@pytest.mark.full
def test_an_upload_that_is_no_longer_read_is_retried(mocked, bucket):
    """The kernel ends this one, after 30 s."""
    bucket.script["PUT"] = [after(0.1, hang)]
    round_trip(mocked, 16 * MIB)


@pytest.mark.parametrize(
    ("method", "size", "timeout", "seconds"),
    [
        ("GET", MIB, "1s", 2),
        # The first upload vanishes into the kernel's buffers at once. The second is too large to,
        # and outlasts the ten timeouts that its answer may take.
        ("PUT", MIB // 4, "1s", 2),
        ("PUT", 16 * MIB, "200ms", 3),
        pytest.param("GET", MIB, "", 35, marks=pytest.mark.full),
        pytest.param("PUT", MIB, "", 35, marks=pytest.mark.full),
    ],
)
def test_a_slow_transfer_is_left_to_finish(mocked, bucket, method, size, timeout, seconds):
    mocked.env["HASHLANE_BUCKET_TIMEOUT"] = timeout
    bucket.script[method] = [slowly(seconds)]
    round_trip(mocked, size)
    assert len(bucket.seen(method)) == 1


@pytest.mark.full
def test_add_survives_an_outage_of_20_seconds(tmp_path, tmp_path_factory):
    program("weed")
    data = noise(48 * MIB)
    with seaweed(tmp_path_factory.mktemp("weed")) as server, ThreadPoolExecutor() as pool:
        dedup = Dedup(tmp_path, "s3://chunks", aws_settings(server.port))
        job = dedup.start_add("a")
        try:
            # This is more than `add` holds in memory, so chunks are stored and others under way.
            job.stdin.write(data[: 32 * MIB])
            job.stdin.flush()
            server.kill()
            output = pool.submit(job.communicate, data[32 * MIB :])
            time.sleep(20)
            assert not output.done(), output.result()
            server.start()
            _, errors = output.result(timeout=300)
        finally:
            job.kill()
        assert job.returncode == 0, errors.decode()
        assert b"retrying" in errors
        assert dedup.restore() == data


@pytest.mark.full
def test_writers_share_a_bucket(dedup, data):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: dedup.add(data, name), "ab"))
    assert dedup.add(data, "c")["new_chunks"] == 0
    assert dedup.add(data, "c", "--repair")["new_chunks"] == 0
    assert 1 <= dedup.add(b"!" + data, "d")["new_chunks"] <= 3
    assert dedup.restore("a") == dedup.restore("b") == data
    dedup.verify("a", "d")


@pytest.mark.full
def test_missing_and_wrong_chunks_are_named(dedup):
    dedup.add(b"hello")
    dedup.index("lie").write_bytes(index_bytes([(4, digest(b"hello")), (3, digest(b"bye"))]))
    report = dedup.verify("a", "lie", code=1)
    assert "past its stated size" in report
    assert f"{digest(b'bye').hex()} is missing" in report
    assert "NoSuchBucket" in Dedup(dedup.folder, "s3://absent", dedup.env).refusal()


@pytest.mark.full
def test_a_wrong_secret_leaves_no_index(dedup, port):
    dedup.env = aws_settings(port, secret="mistyped")
    done = dedup.run("add", "-", "--index", dedup.index(), input=b"x", code=1)
    assert b"403" in done.stderr
    assert b"mistyped" not in done.stderr
    assert not dedup.index().exists()


@pytest.mark.parametrize("service", ["mocked", pytest.param("dedup", marks=pytest.mark.full)])
def test_indexes_in_a_bucket_and_a_prune(request, service):
    dedup = request.getfixturevalue(service)
    old, new = (f"{dedup.store}/{name}.caibx" for name in ("old", "new"))
    for index, data in [(old, noise(MIB)), (new, noise(MIB + 1)), (new, noise(MIB + 1))]:
        dedup.run("add", "-", "--index", index, input=data)
    assert b"--force" in dedup.run("add", "-", "--index", new, input=b"x", code=1).stderr
    assert dedup.prune(new)["deleted_chunks"] == 0
    time.sleep(1)
    assert old.encode() in dedup.run("prune", new, "--grace=0", code=1).stderr
    pruned = dedup.prune(new, "--grace=0", "--forget", old)
    assert pruned["deleted_chunks"] > 0 == pruned["spared_chunks"]
    assert dedup.run("restore", new, "-").stdout == noise(MIB + 1)
    assert b"is missing" in dedup.run("verify", old, code=1).stdout
    assert b"no such index" in dedup.run("restore", f"{old}x", "-", code=1).stderr


def test_verify_goes_on_after_an_object_that_is_refused(mocked, bucket):
    mocked.add(noise(MIB))
    bucket.script["GET"] = [refuse(403, "AccessDenied")]
    assert mocked.verify("a", code=1).count("is unreadable") == 1


@pytest.mark.parametrize("service", ["mocked", pytest.param("dedup", marks=pytest.mark.full)])
@pytest.mark.parametrize("name", ["1.0~rc1", "größe", "100%", "a%20b", "a b+c", "#[1]?*"])
def test_an_index_has_the_key_that_was_typed(request, service, name):
    dedup = request.getfixturevalue(service)
    store = f"s3://chunks/typed-{digest(name.encode()).hex()}"
    dedup.run("add", "-", "--index", f"{store}/{name}", input=b"data")
    client = s3_client(urlsplit(dedup.env["AWS_ENDPOINT_URL"]).port)
    stored = client.get_object(Bucket="chunks", Key=f"{store}/{name}".removeprefix("s3://chunks/"))
    dedup.index().write_bytes(stored["Body"].read())
    assert dedup.restore() == dedup.run("restore", f"{store}/{name}", "-").stdout == b"data"


@pytest.mark.parametrize(("name", "old_key"), [("größe", "gr%C3%B6%C3%9Fe"), ("a\tb", "a%09b")])
def test_an_index_under_the_escaped_key_of_0_2_opens(mocked, bucket, name, old_key):
    mocked.add(b"old")
    bucket.objects[f"/chunks/{old_key}"] = mocked.index().read_bytes()
    done = mocked.run("restore", f"s3://chunks/{name}", "-")
    assert done.stdout == b"old" and old_key.encode() in done.stderr


def test_the_typed_key_comes_first_and_a_prune_counts_the_escaped_one(mocked, bucket):
    for key, data in [("a%7Eb", b"old"), ("a~b", b"new")]:
        mocked.add(data, key)
        bucket.objects[f"/chunks/{key}"] = mocked.index(key).read_bytes()
    bucket.objects = {key: data for key, data in bucket.objects.items() if ".hashlane" not in key}
    bucket.times.clear()
    done = mocked.run("restore", "s3://chunks/a~b", "-")
    assert (done.stdout, done.stderr) == (b"new", b"")
    assert b"s3://chunks/a%7Eb" in mocked.run("prune", "s3://chunks/a~b", code=1).stderr
    assert mocked.prune("s3://chunks/a~b", "--forget=s3://chunks/a%7Eb")["deleted_chunks"] == 1
    assert mocked.restore("a~b") == b"new"


def test_each_upload_carries_its_checksum(mocked, bucket):
    checksums = {}

    def note(exchange):
        if exchange.command == "PUT":
            checksums[exchange.key] = exchange.headers["x-amz-checksum-sha256"]

    bucket.before_each = note
    mocked.run("add", "-", "--index=s3://chunks/a.caibx", input=noise(MIB))
    assert len(bucket.objects) > 10
    for key, data in bucket.objects.items():
        assert base64.b64decode(checksums[key]) == digest(data, "sha256")


def test_only_repair_downloads_a_buckets_chunks(mocked, bucket):
    mocked.add(data := noise(1000))
    [(key, frame)] = bucket.chunks().items()
    bucket.objects[key] = frame[:-1] + bytes([frame[-1] ^ 1])
    assert (mocked.add(data)["repaired_chunks"], bucket.seen("GET")) == (0, [])
    assert mocked.add(data, "a", "--repair")["repaired_chunks"] == 1
    assert mocked.restore() == data


def test_keys_that_may_not_write_claims_add_nothing(mocked, bucket):
    mocked.add(b"x", "first")
    bucket.is_read_only = True
    assert "must write its claims" in failed_add(mocked)


def test_a_redirect_is_not_followed(mocked, bucket):
    mocked.add(b"x")
    with MockBucket() as elsewhere:
        elsewhere.objects = bucket.objects
        elsewhere.start()
        bucket.script["GET"] = [redirect(elsewhere.port)]
        assert "307" in mocked.refusal()
        bucket.script["PUT"] = [redirect(elsewhere.port, 303)]
        assert (
            b"303"
            in mocked.run("add", "-", "--index", mocked.index("b"), code=1, input=b"y").stderr
        )
    assert elsewhere.requests == []
