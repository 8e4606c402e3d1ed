"""A list passes only if the file of every checksum in it has been checked."""

import hashlib
import json
import os
import re

import pytest

from tests.support.tools import hashlane, program, run
from tests.support.wire import MIB, digest
from tools.served import HASHLANE

GOOD = f"{digest(b'good', 'sha256').hex()}  good\n"
OTHER = digest(b"other", "sha256").hex()
UNCHECKED = {
    "lost digit": f"{OTHER[1:]}  other.txt",
    "wrong letter": f"{OTHER[:9]}!{OTHER[10:]}  other.txt",
    "lost digit, tagged": "SHA256 (other.txt) = ",
    "lost digit, name first": f"other.txt {OTHER[1:]}",
    "lacking algorithm": f"SM3 (other.txt) = {OTHER}",
    "blank": f"{'':32}  other.txt",
    "unsupported": f"{'UNSUPPORTED':>32}  other.txt",
    "tiny": "SHA512/8 (other.txt) = 00",
    "cksum": "4294967295 5 other.txt",
}


@pytest.fixture
def check(tmp_path):
    (tmp_path / "good").write_text("good")
    (tmp_path / "other.txt").write_text("other")

    def run_check(listed, *flags, code=0, name="list"):
        (tmp_path / name).write_text(listed)
        return hashlane("sum", "-c", *flags, name, cwd=tmp_path, code=code)

    return run_check


@pytest.mark.parametrize("kind", UNCHECKED)
def test_a_line_that_cannot_be_checked_fails_and_is_named(check, kind):
    listed = f"{GOOD}{UNCHECKED[kind]}\n"
    assert re.search(rb"list: 2: .*other.txt was NOT checked", check(listed, code=1).stderr)
    check(listed, "--status", "--ignore-missing", code=1)
    last = json.loads(check(listed, "--json", code=1).stdout)[-1]
    assert (last["status"], last["list"], last["line"]) == ("unchecked", "list", 2)


@pytest.mark.parametrize("kind", ["lost digit", "lacking algorithm", "blank", "tiny"])
def test_another_line_for_the_file_makes_up_for_it(check, kind):
    line, sound = f"{UNCHECKED[kind]}\n", f"{OTHER}  other.txt\n"
    for listed in (GOOD + line + sound, sound + GOOD + line):
        assert b"other.txt: OK" in check(listed).stdout


@pytest.mark.parametrize("kind", ["lost digit", "lacking algorithm"])
def test_with_one_algorithm_it_is_as_lenient_as_gnu_but_not_in_an_audit(check, tmp_path, kind):
    listed = f"{GOOD}{UNCHECKED[kind]}\n"
    assert check(listed, "-asha256").stdout == run("sha256sum", "-c", "list", cwd=tmp_path).stdout
    (tmp_path / "other.txt").unlink()
    check(GOOD, "-asha256", "--audit=.")
    check(listed, "-asha256", "--audit=.", code=1)


def test_prose_is_passed_over(check):
    prose = f"Version 2.1 is out.\nIt was built from {OTHER[:40]} on Monday\n\nChecksums:\n"
    assert check(prose + GOOD + "Thanks to all!\n").stdout == b"good: OK\n"


def test_a_cut_digest_counts_if_it_is_named(check, tmp_path):
    listed = hashlane("sum", "-asha512/8", "--tag", "good", cwd=tmp_path).stdout.decode()
    assert b"OK" not in check(listed, code=1).stdout
    assert check(listed, "-asha512/8").stdout == b"good: OK\n"


def etag(content, part_bytes):
    starts = range(0, len(content), part_bytes)
    parts = [hashlib.md5(content[start : start + part_bytes]).digest() for start in starts]
    return f"{hashlib.md5(b''.join(parts)).hexdigest()}-{len(parts)}"


@pytest.mark.parametrize("part_mib", [5, 8, 10, 16])
@pytest.mark.parametrize("flags", [[], ["--source=."], ["--audit=data"]])
def test_an_etag_is_tried_with_the_usual_part_sizes(check, tmp_path, part_mib, flags):
    content, large = os.urandom(11 * MIB), tmp_path / "data/large"
    large.parent.mkdir()
    large.write_bytes(content)
    listed = f"{etag(content, part_mib * MIB)}  data/large\n"
    assert check(listed, *flags).stdout == b"data/large: OK\n"
    large.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    (found,) = json.loads(check(listed, "--json", *flags, code=1).stdout)
    assert found["expected"] == listed.split()[0] != found["actual"]


def test_an_etag_through_a_server(check, tmp_path, start_server):
    content = os.urandom(11 * MIB)
    (tmp_path / "large").write_bytes(content)
    server = start_server(f"--source=here={tmp_path}")
    for flags in (["--server", server.address], ["--server", server.address, "--source=here"]):
        usual, odd = (f"{etag(content, size)}  large\n" for size in (10 * MIB, 3_000_000))
        check(usual, *flags)
        assert b"--part-bytes names any other" in check(odd, *flags, code=1).stderr
        check(GOOD + odd, "--part-bytes=3000000", *flags)


def test_a_file_is_read_again_only_after_a_mismatch(tmp_path):
    def opened(name, listed):
        (tmp_path / name).write_text(listed)
        trace = [program("strace"), "-f", "-e", "trace=openat,openat2"]
        done = run(*trace, HASHLANE, "sum", "-c", name, cwd=tmp_path)
        return done.stderr.count(b'large"')

    content = os.urandom(MIB)
    (tmp_path / "large").write_bytes(content)
    once = opened("tagged", f"SHA256 (large) = {digest(content, 'sha256').hex()}\n")
    assert once > 0
    assert opened("SHA256SUMS", f"{digest(content, 'sha256').hex()}  large\n") == once
    assert opened("SHA256SUMS", f"{digest(content).hex()}  large\n") == 2 * once
    assert opened("SUMS", f"{digest(content, 'sha256').hex()}  large\n") == once


@pytest.mark.parametrize(
    "tail",
    [
        "\0" * 4096,
        f"{OTHER}  other.txt\n".encode("utf-16-le").decode(),
        f"other.txt {OTHER[:20]}",
        "SHA256 hash of other.txt",
        "ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0",
        f"README: {' '.join(OTHER[at : at + 8] for at in range(0, 56, 8))[1:]}\n",
        f"SHA256 dir/my other.txt) = {OTHER}\n",
    ],
    ids=["zeros", "utf-16", "cut", "certutil", "base64", "gpg", "tagged"],
)
def test_what_damage_has_left_of_a_line_is_no_prose(check, tail):
    assert b"good: OK" in check(GOOD + tail, code=1).stdout


def test_text_that_was_appended_to_utf16_is_no_prose(check, tmp_path):
    (tmp_path / "mixed").write_bytes(GOOD.encode("utf-16") + f"{OTHER}  other.txt\n".encode())
    hashlane("sum", "-c", "mixed", cwd=tmp_path, code=1)


@pytest.mark.parametrize(
    ("name", "company"), [("README", "--sha256"), ("a.bin", "--sha256"), (";semi", "--sfv")]
)
def test_a_line_of_sfv_is_checked_in_any_company(check, tmp_path, name, company):
    (tmp_path / name).write_text("intact")
    calls = [["--sfv", name], [company, "good"]]
    listed = "".join(run(program("rhash"), *a, cwd=tmp_path).stdout.decode() for a in calls)
    assert f"{name}: OK" in check(listed).stdout.decode()
    (tmp_path / name).write_text("changed")
    check(listed, code=1)
