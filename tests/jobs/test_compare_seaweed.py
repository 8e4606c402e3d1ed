"""`hashlane compare` against a real service, after uploads by Amazon's client and by rclone."""

import random
import re

import boto3.s3.transfer
import pytest

from tests.support.buckets import s3_client
from tests.support.jobs import compared, statuses
from tests.support.sources import write_files
from tests.support.tools import hashlane, program, run
from tests.support.wire import MIB
from tools.seaweed import aws_settings, rclone, seaweed
from tools.served import HASHLANE

pytestmark = pytest.mark.full

# SeaweedFS lists the first four folder by folder, and so not in byte order.
SIZES = {"a-b": 1, "a.txt": 0, "a/b": 70_000, "a0": 3 * MIB, "é +%/c": 9, "gone": 77, "moves": 78}
SIZES |= {"large/one": 17 * MIB + 3, "large/exact": 16 * MIB}
FILES = {name: random.Random(name).randbytes(size) for name, size in SIZES.items()}


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    program("weed")
    with seaweed(tmp_path_factory.mktemp("weed")) as server:
        s3_client(server.port).create_bucket(Bucket="bucket")
        yield server.port


def by_boto3(port, folder, prefix, part_bytes):
    config = boto3.s3.transfer.TransferConfig(part_bytes, 1, part_bytes)
    with boto3.s3.transfer.S3Transfer(s3_client(port), config) as transfer:
        for file in filter(lambda path: path.is_file(), folder.rglob("*")):
            transfer.upload_file(str(file), "bucket", f"{prefix}/{file.relative_to(folder)}")


def by_rclone(port, folder, prefix, part_bytes):
    parts = [f"--s3-{flag}={part_bytes}B" for flag in ("chunk-size", "upload-cutoff")]
    one_by_one = ["--transfers=1", "--s3-upload-concurrency=1"]
    run(*rclone(port), "copy", *parts, *one_by_one, folder, f":s3:bucket/{prefix}")


def objects_requested(port, tmp_path, *arguments):
    """The targets of a comparison's GETs, as they leave the process."""
    trace = tmp_path / "trace"
    tracer = [program("strace"), "-f", "-s200", "-etrace=write,writev,sendto", "-o", trace]
    run(*tracer, HASHLANE, "compare", *arguments, env=aws_settings(port))
    targets = re.findall(r"GET (\S+) HTTP", trace.read_text())
    assert targets
    return [target for target in targets if "?" not in target]


@pytest.mark.parametrize("upload", [by_boto3, by_rclone])
@pytest.mark.parametrize("part_bytes", [5 * MIB, 8 * MIB, 7 * MIB + 1024])
def test_an_intact_copy_needs_no_download_and_each_change_is_found(
    port, tmp_path, upload, part_bytes
):
    original, prefix = write_files(tmp_path / "a", FILES), f"{upload.__name__}-{part_bytes}"
    upload(port, original, prefix, part_bytes)
    copy = f"s3://bucket/{prefix}"
    assert objects_requested(port, tmp_path, original, copy) == []
    assert len(objects_requested(port, tmp_path, original, copy, "--download")) == len(FILES)
    (tmp_path / "SUMS").write_bytes(hashlane("sum", "-r", cwd=original).stdout)
    hashlane("sum", "-c", tmp_path / "SUMS", "--audit", copy, env=aws_settings(port))

    flipped = bytearray(FILES["large/one"])
    flipped[9 * MIB] ^= 1
    changed = {"large/one": flipped, "a/b": FILES["a/b"][:-1], "moved": FILES["moves"], "new": b"n"}
    upload(port, write_files(tmp_path / "changes", changed), prefix, part_bytes)
    for name in ("gone", "moves"):
        s3_client(port).delete_object(Bucket="bucket", Key=f"{prefix}/{name}")
    for flags in ([], ["--download"]):
        assert statuses(compared(original, copy, *flags, env=aws_settings(port), code=1)) == {
            "large/one": "changed",
            "a/b": "changed",
            "gone": "missing",
            "moved": "moved",
            "new": "new",
        }


def test_uneven_parts_and_a_second_bucket_need_no_download(port, tmp_path):
    data, client = FILES["large/one"], s3_client(port)
    for prefix in ("uneven", "twin"):
        place = {"Bucket": "bucket", "Key": f"{prefix}/one"}
        place["UploadId"] = client.create_multipart_upload(**place)["UploadId"]
        pieces = enumerate([data[: 6 * MIB], data[6 * MIB : 15 * MIB], data[15 * MIB :]], 1)
        parts = [
            {"PartNumber": n, "ETag": client.upload_part(**place, PartNumber=n, Body=piece)["ETag"]}
            for n, piece in pieces
        ]
        client.complete_multipart_upload(**place, MultipartUpload={"Parts": parts})
    for original in (write_files(tmp_path / "a", {"one": data}), "s3://bucket/twin"):
        assert objects_requested(port, tmp_path, original, "s3://bucket/uneven") == []
