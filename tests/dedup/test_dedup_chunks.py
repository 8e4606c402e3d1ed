"""`hashlane dedup chunks`."""

import json
import random
from itertools import accumulate

import pytest

from tests.support.dedup import Dedup, entries
from tests.support.mock_bucket import MockBucket
from tests.support.tools import hashlane, program, run
from tests.support.wire import MIB, digest
from tools.seaweed import aws_settings

CHUNKERS = ["fastcdc", "mincdc", "casync", "fixed"]


def chunks(*arguments, **options):
    lines = hashlane("dedup", "chunks", *arguments, **options).stdout.decode().splitlines()
    return [(int(at), int(size), bytes.fromhex(own)) for at, size, own in map(str.split, lines)]


def check_against_hashlib(listed, data, algorithm="sha512/256"):
    assert [at for at, _, _ in listed] + [len(data)] == [0, *accumulate(c[1] for c in listed)]
    assert all(own == digest(data[at : at + size], algorithm) for at, size, own in listed)


@pytest.mark.parametrize("algorithm", ["sha512/256", "md5", "sha3-512"])
def test_a_file_a_pipe_and_json_agree(tmp_path, where, data, algorithm):
    (tmp_path / "file").write_bytes(data)
    flags = ("-a", algorithm, *where)
    listed = chunks(tmp_path / "file", *flags)
    check_against_hashlib(listed, data, algorithm)
    assert chunks("-", *flags, input=data) == listed
    as_json = hashlane("dedup", "chunks", "-", "--json", *flags, input=data).stdout
    assert json.loads(as_json) == [
        {"offset": at, "size_bytes": size, "hex": own.hex()} for at, size, own in listed
    ]


def test_nothing_has_no_chunks():
    assert chunks("-") == []
    assert json.loads(hashlane("dedup", "chunks", "-", "--json").stdout) == []


@pytest.mark.parametrize("chunker", CHUNKERS)
@pytest.mark.parametrize("seed", range(3))
def test_cuts_do_not_depend_on_the_workers(tmp_path, chunker, seed):
    """Runs of zeros and of one pattern keep a range's first guess from ever being met."""
    chance = random.Random(seed)
    makers = (chance.randbytes, bytes, lambda size: chance.randbytes(13) * (size // 13))
    data = b"".join(chance.choice(makers)(chance.randrange(3 * MIB)) for _ in range(8))
    (tmp_path / "file").write_bytes(data)
    flags = (f"--chunker={chunker}", "--average-bytes=512")
    in_order = chunks("-", *flags, input=data)
    check_against_hashlib(in_order, data)
    for workers in (1, 2, 5):
        assert chunks(tmp_path / "file", *flags, "--workers", workers) == in_order


def test_casyncs_own_index_lists_the_same_chunks(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    run(program("casync"), "make", "--store=store", "file.caibx", "file", cwd=tmp_path)
    listed = chunks(tmp_path / "file", "--chunker=casync")
    assert [(size, own) for _, size, own in listed] == entries(tmp_path / "file.caibx")
    assert chunks(tmp_path / "file.caibx") == listed
    assert chunks((tmp_path / "file.caibx").rename(tmp_path / "other"), "--index") == listed


def test_an_object_in_a_bucket(data):
    with MockBucket() as bucket:
        bucket.objects = {"/bucket/file": data}
        bucket.start()
        listed = chunks("s3://bucket/file", env=aws_settings(bucket.port))
    assert listed == chunks("-", input=data)


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["absent"], 1, "absent: No such file"),
        (["."], 1, "Is a directory"),
        (["a.caibx", "--chunker=fixed"], 2, "has its cuts already"),
        (["a.caibx", "-a", "md5"], 2, "not md5"),
        (["-", "--chunker=mincdc", "--min-bytes=100000"], 2, "min_bytes"),
    ],
)
def test_refusals(tmp_path, arguments, code, cause):
    Dedup(tmp_path).add(b"abc")
    done = hashlane("dedup", "chunks", *arguments, "--json", cwd=tmp_path, code=code)
    assert cause in done.stderr.decode() and not done.stdout


def test_mincdcs_chunks_have_the_average_size(data):
    sizes = [
        size for _, size, _ in chunks("-", "--chunker=mincdc", "--average-bytes=4KiB", input=data)
    ]
    assert 0.97 < len(data) / len(sizes) / 4096 < 1.03


def test_a_restore_cuts_its_seed_like_an_index_of_mincdc(tmp_path, data):
    dedup = Dedup(tmp_path)
    (tmp_path / "seed").write_bytes(b"shifted" + data)
    dedup.add(data, "a", "--chunker=mincdc")
    report = dedup.report("restore", dedup.index(), tmp_path / "out", "--seed", tmp_path / "seed")
    assert (tmp_path / "out").read_bytes() == data
    assert report["download_bytes"] < len(data) / 10


def test_a_file_that_states_no_size_is_read_in_a_source_too():
    assert chunks("--source=/proc", "version") == chunks("/proc/version") != []
