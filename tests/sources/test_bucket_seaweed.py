"""A real bucket as a source, beside rclone and Amazon's own client."""

import hashlib
import random

import pytest

from tests.support.buckets import hashed, outcomes, s3_client
from tests.support.tools import hashlane, program, run
from tests.support.wire import MIB, Code, Server, digest, refused, split
from tools.seaweed import aws_settings, rclone, seaweed

pytestmark = pytest.mark.full

# The last five differ where `/` sorts, and so show a listing that goes folder by folder.
AWKWARD = [
    *("a b", "a+b", "a%20b", "100%", "a#b", "a?b=c&d", "it's", '"quoted"', "<a>;,:@$*[]~"),
    *("é", "日本語/ファイル", "🙂", "a-b", "a.txt", "a/b", "a/c/d", "a0"),
]
FOLDERS = [f"many/{style}{n}" for n in range(30) for style in ("", " ", "+%#?", "ü")]
NAMES = [*AWKWARD, "many.txt", *(f"{folder}/{name}" for folder in FOLDERS for name in AWKWARD)]
OBJECTS = {name: random.Random(name).randbytes(n * 37 % 5000) for n, name in enumerate(NAMES)}
LOCATION = "s3://bucket/names"
PART_BYTES = 5 * MIB


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    program("weed")
    with seaweed(tmp_path_factory.mktemp("weed")) as server:
        yield server.port


@pytest.fixture(scope="module")
def s3(port):
    client = s3_client(port)
    client.create_bucket(Bucket="bucket")
    # One at a time, because SeaweedFS fails some of the uploads that overlap.
    for name, data in OBJECTS.items():
        client.put_object(Bucket="bucket", Key=f"names/{name}", Body=data)
    return client


@pytest.fixture(scope="module")
def server(port, s3):
    sources = {"HASHLANE_SOURCE": f"data={LOCATION};parts=s3://bucket/parts;absent=s3://absent"}
    with Server(env=aws_settings(port) | sources) as running:
        yield running


@pytest.fixture(scope="module")
def whole(server):
    return outcomes(server)


def test_every_object_is_hashed_once(whole):
    assert len(whole) > 2000
    assert sorted(whole) == sorted((name, digest(data)) for name, data in OBJECTS.items())


@pytest.mark.parametrize("algorithm", ["md5", "sha256"])
def test_digests_equal_rclones(port, server, algorithm):
    def lines(*arguments):
        done = hashlane("sum", "-a", algorithm, "-r", *arguments, env=aws_settings(port))
        return sorted(done.stdout.replace(f"{LOCATION}/".encode(), b"").splitlines())

    program("rclone")
    peer = run(*rclone(port), "hashsum", algorithm, "--download", ":s3:bucket/names")
    expected = sorted(peer.stdout.splitlines())
    assert len(expected) == len(NAMES)
    assert lines("--server", server.address, "--source", "data") == expected
    assert lines(LOCATION) == expected


def test_named_objects_come_in_the_order_asked_for(server):
    expected = [(name, digest(OBJECTS[name])) for name in AWKWARD] + [("absent", "MISSING")]
    assert outcomes(server, paths=[*AWKWARD, "absent"]) == expected


@pytest.mark.parametrize("size", [1, PART_BYTES, 2 * PART_BYTES, 3 * PART_BYTES + 1])
def test_e_tags_equal_those_of_multipart_uploads(port, s3, server, size):
    target = {"Bucket": "bucket", "Key": f"parts/{size}"}
    upload = target | {"UploadId": s3.create_multipart_upload(**target)["UploadId"]}
    parts = [
        {"PartNumber": n, "ETag": s3.upload_part(**upload, PartNumber=n, Body=part)["ETag"]}
        for n, part in enumerate(split(random.Random(size).randbytes(size), PART_BYTES), 1)
    ]
    s3.complete_multipart_upload(**upload, MultipartUpload={"Parts": parts})
    e_tag = s3.head_object(**target)["ETag"].strip('"')

    fields = {"source": "parts", "algorithm": "md5", "part_bytes": PART_BYTES}
    [result] = hashed(server, paths=[str(size)], **fields)
    assert f"{result.hex}-{result.part_count}" == e_tag
    address = f"s3://bucket/parts/{size}"
    done = hashlane("sum", "-a", "md5", "--part-bytes", "5MiB", address, env=aws_settings(port))
    # Uploaders send a file that is smaller than a part whole, and then its ETag is its MD5.
    whole = digest(random.Random(size).randbytes(size), "md5").hex()
    assert done.stdout.decode() == f"{whole if size < PART_BYTES else e_tag}  {address}\n"
    hashlane("sum", "-c", input=f"{e_tag}  {address}\n".encode(), env=aws_settings(port))


def test_four_shards_give_the_whole(server, whole):
    def shard_of(name):
        return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8]) % 4

    for index in range(4):
        expected = [result for result in whole if shard_of(result[0]) == index]
        assert outcomes(server, shard_index=index, shard_count=4) == expected


def test_a_job_resumes_after_any_name(server, whole):
    # The last folder has every awkward name, and little after it to hash again.
    for index in [0, 999, 1000, *range(len(whole) - 2 * len(AWKWARD), len(whole))]:
        name = whole[index][0]
        assert outcomes(server, start_after=name) == whole[index + 1 :], name


@pytest.mark.parametrize("prefix", ["a", "a/", "many/+%#?7/", "many/ 7/a"])
def test_a_job_under_a_prefix_resumes_after_any_name(server, whole, prefix):
    expected = [result for result in whole if result[0].startswith(prefix)]
    assert outcomes(server, prefix=prefix) == expected
    for index, (name, _) in enumerate(expected):
        assert outcomes(server, prefix=prefix, start_after=name) == expected[index + 1 :], name


def test_a_prefix_that_names_a_folder_reaches_past_it(server, whole):
    """If a page ends inside that folder, SeaweedFS leaves out the keys after the folder."""
    assert outcomes(server, prefix="many") == [r for r in whole if r[0].startswith("many")]


def test_a_missing_bucket_fails_the_call(server):
    with refused(Code.FAILED_PRECONDITION, "NoSuchBucket"):
        hashed(server, source="absent")


def test_a_wrong_secret_is_refused_and_not_shown(port, s3):
    done = hashlane("sum", "-r", LOCATION, env=aws_settings(port, secret="mistyped"), code=1)
    assert b"403" in done.stderr
    assert b"mistyped" not in done.stderr
