"""hashlane sum -c, on lists as people have them."""

import json
from unittest.mock import ANY

import pytest

from tests.support.cavp import FIPS
from tests.support.tools import hashlane
from tests.support.wire import MIB, digest
from tools.served import ROOT

HEX = digest(b"abc").hex()
TWO_LINES = f"{HEX}  name\nSHA512/256 (naïve name) = {HEX}\n"
SIGNED = (
    "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA512\n\n- {}"
    "-----BEGIN PGP SIGNATURE-----\nComment: none\n\nAAAA\n=AAAA\n-----END PGP SIGNATURE-----\n"
)
FILES = {
    "crlf": TWO_LINES.replace("\n", "\r\n").encode(),
    "cr": TWO_LINES.replace("\n", "\r").encode(),
    "utf-8 bom": TWO_LINES.encode("utf-8-sig"),
    "utf-16le": ("\ufeff" + TWO_LINES.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf-16be": ("\ufeff" + TWO_LINES).encode("utf-16-be"),
    "no last newline": TWO_LINES.strip().encode(),
    "blanks and comments": f"# made by hand\n\n \t\n{TWO_LINES}\r\n".encode(),
    "signed": SIGNED.format(TWO_LINES).encode(),
    "signed crlf": SIGNED.format(TWO_LINES).replace("\n", "\r\n").encode(),
}


@pytest.fixture
def check(tmp_path):
    for name in ("name", "naïve name", "back\\slash\nnewline"):
        (tmp_path / name).write_bytes(b"abc")

    def run(listed, *flags, **options):
        listed = listed if isinstance(listed, bytes) else listed.encode()
        return hashlane("sum", "-c", *flags, input=listed, cwd=tmp_path, **options)

    return run


@pytest.mark.parametrize("flags", [[], ["-a", "sha512/256"]])
def test_every_form_of_line_verifies(check, flags):
    lines = [
        *(f"{HEX}  name", f"{HEX} *name", f"{HEX} name", f"{HEX.upper()}  naïve name"),
        *(f"SHA512/256 (name) = {HEX}", f"SHA512t256 (name) = {HEX}", f"SHA2-512/256(name)= {HEX}"),
        rf"\{HEX}  back\\slash\nnewline",
    ]
    assert check("\n".join(lines), "--strict", *flags).stdout.count(b": OK\n") == len(lines)


@pytest.mark.parametrize("flags", [[], ["-a", "sha512/256"]])
@pytest.mark.parametrize("kind", FILES)
def test_every_form_of_file_verifies(check, kind, flags):
    done = check(FILES[kind], "--strict", *flags)
    assert done.stdout.decode() == "name: OK\nnaïve name: OK\n"
    assert (b"signature was not checked" in done.stderr) == ("signed" in kind)


def test_a_signed_list_written_by_other_tools():
    done = hashlane("sum", "-c", "--strict", "CHECKSUMS.asc", cwd=ROOT / "tests/fixtures/sum")
    assert done.stdout.decode() == "abc.txt: OK\nempty: OK\ndos lines.txt: OK\n" * 2
    assert done.stderr.decode().splitlines() == [
        "hashlane: CHECKSUMS.asc: the PGP signature was not checked; use gpg --verify",
        "hashlane: CHECKSUMS.asc: 1 untagged line matched as sha256",
        "hashlane: CHECKSUMS.asc: 1 untagged line matched as sha512",
        "hashlane: CHECKSUMS.asc: 1 untagged line matched as sha512/256",
    ]


@pytest.mark.parametrize("algorithm", ["sha512/256", "sha256", "sha512/224", "sha224"])
def test_both_candidates_come_from_one_read(where, tmp_path, data, algorithm):
    contents = {"small": b"abc", "large": data[:MIB], "-": data[: MIB + 1]}
    for name in ("small", "large"):
        (tmp_path / name).write_bytes(contents[name])
    lines = [f"{digest(content, algorithm).hex()}  {name}\n" for name, content in contents.items()]
    (tmp_path / "list").write_text("".join(lines))
    done = hashlane("sum", "-c", "list", *where, input=contents["-"], cwd=tmp_path)
    assert done.stderr.decode() == f"hashlane: list: 3 untagged lines matched as {algorithm}\n"


def test_an_algorithm_that_is_named_is_the_only_candidate(check):
    assert check(f"{HEX}  name", "-a", "sha256", code=1).stdout == b"name: FAILED\n"
    check(f"{digest(b'abc', 'sha256').hex()}  name", "-a", "sha512/256", code=1)


@pytest.mark.parametrize("algorithm", [*FIPS, "sha512/12", "sha512/256-draft-primes"])
def test_its_own_lists_verify(check, tmp_path, algorithm):
    tagged = hashlane("sum", "-a", algorithm, "--tag", "-r", cwd=tmp_path).stdout
    named = ["-a", algorithm] if algorithm == "sha512/12" else []
    assert check(tagged, "--strict", *named).stdout.count(b": OK\n") == 3
    plain = hashlane("sum", "-a", algorithm, "-r", cwd=tmp_path).stdout
    assert check(plain, "--strict", "-a", algorithm).stdout.count(b": OK\n") == 3


def test_a_name_that_ends_in_cr_does_not_hide_a_change_behind_a_crlf_list(check, tmp_path):
    (tmp_path / "Icon\r").write_bytes(b"abc")
    assert check(f"{HEX}  Icon\r\n").stdout == b"Icon\r: OK\n"
    (tmp_path / "Icon").write_bytes(b"changed")
    assert check(f"{HEX}  Icon\r\n", code=1).stdout == b"Icon: FAILED\n"


@pytest.mark.parametrize("kind", ["empty", "comment", "wrapper", "unknown", "huge line", "itself"])
def test_a_list_with_no_valid_line_fails(check, kind):
    listed = {
        "empty": "",
        "comment": "# nothing\n",
        "wrapper": SIGNED.format("\n"),
        "unknown": f"{HEX[:44]}  name\nWHIRLPOOL (name) = {HEX * 2}\n",
        "huge line": "0" * 3 * MIB,
        "itself": f"{HEX}  -\n",
    }[kind]
    assert b"no properly formatted" in check(listed, "--ignore-missing", code=1).stderr


def test_a_list_made_with_zero_does_not_pass_on_its_first_line(check):
    check(f"{HEX}  name\0{HEX}  absent\0", code=1)


def test_a_list_that_is_absent_is_reported_and_the_rest_go_on(check):
    done = check(f"{HEX}  name\n", "absent", "-", code=1)
    assert done.stdout == b"name: OK\n" and b"absent: No such file" in done.stderr


def test_a_space_after_a_name_counts_only_as_shasum_reads_it(check):
    assert check(f"{HEX}  name \n").stdout == b"name: OK\n"
    assert b"ends in white space" in check(f"{HEX}  name \n", "-a", "512256", code=1).stderr


def test_warn_names_the_line_and_status_says_nothing(check):
    listed = f"# comment\n{HEX}  name\nnonsense\n"
    assert b"standard input: 3: improperly formatted" in check(listed, "-w").stderr
    done = check(SIGNED.format(listed), "--status")
    assert done.stdout + done.stderr == b""


def test_json_gives_each_verdict(check):
    done = check(f"{HEX}  name\n{HEX[::-1]}  name\n{HEX}  absent\n", "--json", code=1)
    assert json.loads(done.stdout) == [
        {"path": "name", "status": "ok", "algorithm": "sha512/256"},
        {
            "path": "name",
            "status": "failed",
            "algorithm": "sha512/256",
            "expected": HEX[::-1],
            "actual": HEX,
            "extra_digests": ANY,
        },
        {"path": "absent", "status": "unreadable", "error": "No such file or directory"},
    ]
