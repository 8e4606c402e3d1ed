"""A store in a bucket."""

import select
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.dedup import Dedup, index_bytes
from support.seaweed import aws_settings, seaweed
from support.wire import digest


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    with seaweed(tmp_path_factory.mktemp("weed")) as port:
        yield port


@pytest.fixture
def dedup(tmp_path, port):
    return Dedup(tmp_path, f"s3://chunks/{tmp_path.name}/nested", aws_settings(port))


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


def test_a_bucket_that_is_down_leaves_no_index(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        dedup = Dedup(tmp_path, "s3://chunks", aws_settings(closed.getsockname()[1]))
        done = dedup.run("add", "-", "--index", dedup.index(), input=b"x", code=1)
    assert b"s3://chunks: " in done.stderr
    assert not dedup.index().exists()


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
