"""Each kind of checksum that S3 stores spares a download, and none lets a change pass."""

import random

import pytest

from tests.support.attesting_bucket import DIGESTS, AttestingBucket
from tests.support.buckets import s3_client
from tests.support.jobs import COMPOSED, DECOMPOSED, compared, statuses
from tests.support.mock_bucket import refuse
from tests.support.sources import write_files
from tests.support.tools import hashlane
from tests.support.wire import MIB
from tools.seaweed import KEY, SECRET, aws_settings

DATA = random.Random(1).randbytes(11 * MIB)
FLIPPED = DATA[: 7 * MIB] + bytes([DATA[7 * MIB] ^ 1]) + DATA[7 * MIB + 1 :]
USUAL = [5 * MIB, 5 * MIB, MIB]
ODD = [4_000_000, 4_000_000, len(DATA) - 8_000_000]
# Its first part makes it look even.
UNEVEN = [4 * MIB, 5 * MIB + 1, 2 * MIB - 1]


@pytest.fixture
def bucket():
    with AttestingBucket() as server:
        server.start()
        yield server


@pytest.fixture
def compare(bucket, tmp_path):
    def run(*sides, code=0):
        bucket.requests.clear()
        sides = sides or (tmp_path, "s3://b/copy")
        return compared(*sides, code=code, env=aws_settings(bucket.port))

    return run


def proofs(found):
    return {path: (each["proof"], each["algorithm"]) for path, each in found.items()}


def test_amazons_client_reads_the_stand_in(bucket):
    bucket.put("/b/key", DATA, UNEVEN, "SHA256", composite=True)
    client, place = s3_client(bucket.port), {"Bucket": "b", "Key": "key"}
    head = client.head_object(**place, ChecksumMode="ENABLED")
    assert head["ChecksumSHA256"].endswith("=-3") and head["ChecksumType"] == "COMPOSITE"
    assert client.head_object(**place, PartNumber=2)["ContentLength"] == UNEVEN[1]
    page = client.get_object_attributes(**place, ObjectAttributes=["ObjectParts"])["ObjectParts"]
    assert [part["Size"] for part in page["Parts"]] == UNEVEN[:2] and page["IsTruncated"]


@pytest.mark.parametrize("parts", [[], [len(DATA)], USUAL, ODD, UNEVEN])
def test_an_etag(bucket, compare, tmp_path, parts):
    write_files(tmp_path, {"large": DATA})
    bucket.put("/b/copy/large", DATA, parts)
    for sides in ((tmp_path, "s3://b/copy"), ("s3://b/copy/", tmp_path)):
        assert proofs(compare(*sides)) == {"large": ("stored", "md5")} and not bucket.downloads()
    bucket.put("/b/copy/large", FLIPPED, parts)
    assert statuses(compare(code=1)) == {"large": "changed"} and bucket.downloads()


@pytest.mark.parametrize("algorithm", DIGESTS)
def test_a_checksum_proves_an_object_whose_etag_is_no_md5(bucket, compare, tmp_path, algorithm):
    uploads = {"small": (b"abc", [], False), "whole": (DATA, [], False)}
    if algorithm.startswith("CRC"):
        uploads["full"] = (DATA, UNEVEN, False)
    if algorithm != "CRC64NVME":
        uploads |= {"even": (DATA, ODD, True), "uneven": (DATA, UNEVEN, True)}
        uploads["tiny"] = (b"abcdef", [1, 3, 2], True)
    for name, (data, parts, composite) in uploads.items():
        write_files(tmp_path, {name: data})
        bucket.put(f"/b/copy/{name}", data, parts, algorithm, composite=composite, encrypted=True)
    assert proofs(compare()) == dict.fromkeys(uploads, ("stored", algorithm.lower()))
    assert not bucket.downloads()
    write_files(tmp_path, {name: b"!" + data[1:] for name, (data, *_) in uploads.items()})
    assert statuses(compare(code=1)) == dict.fromkeys(uploads, "changed")


def test_a_small_object_costs_no_request(bucket, compare, tmp_path):
    for name in ("a", "empty"):
        write_files(tmp_path, {name: b"abc" * (name == "a")})
        bucket.put(f"/b/copy/{name}", b"abc" * (name == "a"))
    assert len(compare()) == 2 and [request.method for request in bucket.requests] == ["LIST"]


def test_what_no_checksum_proves_is_read(bucket, compare, tmp_path):
    bucket.tells_parts = False
    for name, parts in {"usual": USUAL, "odd": ODD}.items():
        bucket.put(f"/b/copy/{name}", DATA, parts)
    bucket.put("/b/copy/encrypted", b"abc", encrypted=True)
    write_files(tmp_path, {"usual": DATA, "odd": DATA, "encrypted": b"abc"})
    read = ("read", "blake3")
    assert proofs(compare()) == {"usual": ("stored", "md5"), "odd": read, "encrypted": read}
    assert bucket.downloads() == {"/b/copy/odd", "/b/copy/encrypted"}
    bucket.script["GET"] = [refuse(403, "AccessDenied")]
    (tmp_path / "odd").unlink()
    del bucket.objects["/b/copy/odd"], bucket.objects["/b/copy/usual"]
    assert compare(code=1)["encrypted"]["error"].startswith("in s3://b/copy: the service answered")


def test_only_a_download_finds_rot_and_the_output_says_so(bucket, compare, tmp_path):
    write_files(tmp_path, {"large": DATA})
    bucket.put("/b/copy/large", DATA, USUAL)
    bucket.objects["/b/copy/large"] = FLIPPED
    done = hashlane("compare", tmp_path, "s3://b/copy", env=aws_settings(bucket.port))
    assert done.stdout == b"large: OK (stored ETag)\n" and b"only reading" in done.stderr
    assert statuses(compare(tmp_path, "s3://b/copy", "--download", code=1)) == {"large": "changed"}


def test_a_checksum_counts_only_with_the_size(bucket, compare, tmp_path):
    write_files(tmp_path, {"cut": b"abc"})
    bucket.put("/b/copy/cut", b"abc")
    bucket.objects["/b/copy/cut"] = b"ab"
    assert statuses(compare(code=1)) == {"cut": "changed"}


def test_two_buckets_download_only_what_their_checksums_leave_open(bucket, compare):
    bucket.put("/b/old/same", DATA, USUAL)
    bucket.put("/b/new/same", DATA, USUAL)
    bucket.put("/b/old/crc", DATA, USUAL, "CRC64NVME")
    bucket.put("/b/new/crc", DATA, ODD, "CRC64NVME", encrypted=True)
    bucket.put("/b/old/recut", DATA, USUAL)
    bucket.put("/b/new/recut", DATA, UNEVEN)
    assert proofs(compare("s3://b/old", "s3://b/new")) == {
        "same": ("both-stored", "md5"),
        "crc": ("both-stored", "crc64nvme"),
        "recut": ("stored", "md5"),
    }
    assert bucket.downloads() == {"/b/old/recut"}
    for side, data in {"old": DATA, "new": FLIPPED}.items():
        bucket.put(f"/b/{side}/same", data)
        bucket.uploads[f"/b/{side}/same"].e_tag = '"any-etag"'
    assert statuses(compare("s3://b/old", "s3://b/new", code=1)) == {"same": "changed"}


def test_moved_respelled_and_new_objects_need_no_download(bucket, compare, tmp_path):
    write_files(tmp_path, {"before": DATA, "small": b"abc", DECOMPOSED: b"accent", "gone": b"xyz"})
    bucket.put("/b/copy/after", DATA, USUAL)
    for name, data in {"little": b"abc", COMPOSED: b"accent", "new": b"uvw"}.items():
        bucket.put(f"/b/copy/{name}", data)
    found = compare(code=1)
    assert statuses(found) == {"after": "moved", "little": "moved", "gone": "missing", "new": "new"}
    assert not bucket.downloads()


def test_a_servers_source_is_read_for_a_buckets_checksums(bucket, compare, tmp_path, start_server):
    write_files(tmp_path, {"odd": DATA, "uneven": DATA, "small": b"abc"})
    for name, parts in {"odd": ODD, "uneven": UNEVEN}.items():
        bucket.put(f"/b/copy/{name}", DATA, parts)
    bucket.put("/b/copy/small", b"abc")
    server = start_server(f"--source=data={tmp_path}")
    assert len(compare("source://data", "s3://b/copy", "--server", server.address)) == 3
    assert bucket.downloads() == {"/b/copy/uneven"}


def test_each_side_may_have_a_service_of_its_own(bucket, tmp_path):
    with AttestingBucket() as other:
        other.start()
        bucket.put("/b/a", b"abc")
        other.put("/b/a", b"abd")
        (tmp_path / "config").write_text(
            f"[profile new]\nendpoint_url = http://127.0.0.1:{other.port}\n"
            f"aws_access_key_id = other-{KEY}\naws_secret_access_key = {SECRET}\n"
        )
        env = aws_settings(bucket.port) | {"AWS_CONFIG_FILE": str(tmp_path / "config")}
        found = compared("s3://b", "s3://b", "--profile-b=new", env=env, code=1)
    assert statuses(found) == {"a": "changed"}
    assert all("other-" in request.headers["Authorization"] for request in other.requests)
    assert not any("other-" in request.headers["Authorization"] for request in bucket.requests)


def test_a_wrong_prefix_lacks_every_file_and_a_failed_listing_is_no_verdict(
    bucket, compare, tmp_path
):
    write_files(tmp_path, {"a": b"abc"})
    assert statuses(compare(code=1)) == {"a": "missing"}
    bucket.script["LIST"] = [refuse(403, "AccessDenied")]
    done = hashlane("compare", tmp_path, "s3://b", env=aws_settings(bucket.port), code=3)
    assert b"AccessDenied" in done.stderr and not done.stdout
