"""One file at a time: a small job starts no thread, and a large one may take all cores."""

import hashlib
import itertools
import random

import pytest

from tests.support.tools import hashlane, program, run
from tools.served import HASHLANE

MIB = 1 << 20
DATA = random.Random(1).randbytes(37 * MIB)


@pytest.mark.parametrize("ranges", [1, 2, 3, 4, 8, 9])
def test_blake3_in_ranges_is_b3sums(tmp_path, ranges):
    files = []
    for more in (-1, 0, 1, 1024, 1025, 2048, 300_000):
        files.append(tmp_path / str(more))
        files[-1].write_bytes(DATA[: ranges * 4 * MIB + more])
    expected = run(program("b3sum"), *files).stdout
    assert hashlane("sum", "-a", "blake3", *files).stdout == expected
    assert b"".join(hashlane("sum", "-a", "blake3", file).stdout for file in files) == expected


@pytest.mark.parametrize("size", [100, 100_000, MIB + 77, 33 * MIB + 511])
def test_any_of_the_stitched_digests_are_hashlibs(tmp_path, size):
    file = tmp_path / "file"
    file.write_bytes(DATA[:size])
    others = ("sha1", "sha224", "sha256", "sha512")
    expected = {name: hashlib.new(name, DATA[:size]).hexdigest() for name in (*others, "md5")}
    for count in range(1, 5):
        for chosen in itertools.combinations(others, count):
            names = (*chosen, "md5")
            lines = hashlane("sum", "-a", ",".join(names), file).stdout.decode().splitlines()
            assert [line.split()[-1] for line in lines] == [expected[name] for name in names]


@pytest.mark.parametrize("command", [("sum",), ("prehash", "--scheme", "ecdsa"), ("dedup", "scan")])
def test_a_small_job_starts_no_thread(tmp_path, command):
    file, trace = tmp_path / "file", tmp_path / "trace"
    file.write_bytes(DATA[:MIB])
    run(program("strace"), "-o", trace, "-e", "clone,clone3,openat", HASHLANE, *command, file)
    assert str(file) in trace.read_text()
    assert "clone" not in trace.read_text().replace(str(file), "")
