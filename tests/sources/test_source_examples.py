"""The examples of docs/sources.md, exactly as printed."""

import hashlib

import pytest

from tests.support.buckets import s3_client
from tests.support.examples import examples, in_one_shell, run_examples
from tests.support.tools import program
from tests.support.wire import MIB, digest
from tools.seaweed import aws_settings, seaweed

PAGE = examples("docs/sources.md")
RAW = b"".join(b"%d\n" % number for number in range(1, 2_000_001))


def test_the_examples_with_a_server(fixed_ports, tmp_path):
    blocks = [block for heading in PAGE if heading != "Buckets" for block in PAGE[heading]]
    lines = run_examples(in_one_shell(blocks), tmp_path).splitlines()

    parts = b"".join(hashlib.md5(part).digest() for part in (RAW[: 8 * MIB], RAW[8 * MIB :]))
    assert lines[:8] == [
        "serving",
        f"{digest(b'abc').hex()}  notes.txt",
        f"{digest(RAW).hex()}  photos/raw",
        "notes.txt: OK",
        "photos/raw: OK",
        f"{hashlib.md5(parts).hexdigest()}-2  photos/raw",
        "notes.txt: OK (read, blake3)",
        "photos/raw: OK (read, blake3)",
    ]
    chunks = [line.split() for line in lines[8:]]
    pieces = [RAW[int(offset) :][: int(size)] for offset, size, _ in chunks]
    assert b"".join(pieces) == RAW
    assert [own for *_, own in chunks] == [digest(piece).hex() for piece in pieces]


@pytest.mark.full
def test_the_examples_with_a_bucket(tmp_path):
    program("weed")
    with seaweed(tmp_path) as service:
        s3_client(service.port).put_object(Bucket="archive", Key="photos/raw", Body=b"abc")
        printed = run_examples(PAGE["Buckets"], tmp_path, aws_settings(service.port))
    names = ["s3://archive/photos/raw", "raw"]
    sums = [f"{digest(b'abc').hex()}  {name}" for name in names]
    assert printed.splitlines() == [*sums, "raw: OK"]
