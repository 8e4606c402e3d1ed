"""Only the signed part of a clear-signed list counts."""

import shutil
import subprocess
import tempfile
import time

import pytest

from tests.support.tools import hashlane, program, run
from tests.support.wire import digest
from tools.served import ENVIRONMENT, HASHLANE

GOOD, ADDED = (f"{digest(name.encode()).hex()}  {name}\n".encode() for name in ("good", "added"))


@pytest.fixture(scope="module")
def signed():
    # The agent's socket needs a short path.
    home = tempfile.mkdtemp(dir="/tmp")
    gpg = [
        program("gpg"),
        "--homedir",
        home,
        "--batch",
        "--pinentry-mode=loopback",
        "--passphrase=",
    ]
    try:
        run(*gpg, "--quick-generate-key", "test", "ed25519")
        yield run(*gpg, "--clearsign", input=GOOD).stdout
    finally:
        run("gpgconf", "--homedir", home, "--kill", "gpg-agent")
        shutil.rmtree(home, ignore_errors=True)


@pytest.fixture
def check(tmp_path):
    for name in ("good", "added"):
        (tmp_path / name).write_text(name)

    def run_check(listed, *flags, code=0):
        (tmp_path / "list").write_bytes(listed)
        return hashlane("sum", "-c", *flags, "list", cwd=tmp_path, code=code)

    return run_check


@pytest.mark.parametrize("flags", [[], ["-a", "sha512/256"]])
@pytest.mark.parametrize(
    "before", [b"-----BEGIN PGP SIGNED", b"Hash:", b"-----END PGP", None], ids=str
)
def test_a_line_outside_it_is_not_checked(check, signed, before, flags):
    assert check(signed, "--strict", *flags).stdout == b"good: OK\n"
    listed = signed.replace(before, ADDED + before) if before else signed + ADDED
    # With a single -a, such a line is only improper.
    done = check(listed, *flags, code=0 if flags else 1)
    assert done.stdout == b"good: OK\n" and b"is outside the signed part" in done.stderr
    check(listed, "--strict", *flags, code=1)


def test_a_stanza_above_it_has_no_say(check, signed):
    assert check(b"# WHIRLPOOL HASH\n" + signed).stdout == b"good: OK\n"


def test_a_blank_after_a_name_is_not_signed_and_does_not_count(check, signed, tmp_path):
    (tmp_path / "good").rename(tmp_path / "good ")
    check(signed.replace(b"good\n", b"good \n"), code=1)


def test_a_second_message_fails_the_list(check, signed):
    forged = b"\xef\xbb\xbf" + signed.replace(GOOD, ADDED)
    assert check(signed + forged, code=1).stdout == b"good: OK\n"
    assert b"more than one signed message" in check(forged + signed, code=1).stderr


def test_a_cut_signature_is_a_flaw(check, signed):
    listed = signed[: signed.index(GOOD)] + GOOD
    assert b"breaks off" in check(listed, code=1).stderr
    assert b"WARNING" in check(listed, "-a", "sha512/256").stderr
    check(listed, "-a", "sha512/256", "--strict", code=1)


def test_lines_that_had_their_verdicts_before_it_began_fail_the_list(check, signed, tmp_path):
    assert b"are not signed" in check(ADDED * 100_000 + signed, "--quiet", code=1).stderr
    pipe = subprocess.PIPE
    command = [HASHLANE, "sum", "-c"]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=tmp_path, env=ENVIRONMENT) as slow:
        slow.stdin.write(ADDED)
        slow.stdin.flush()
        time.sleep(0.5)
        printed = slow.communicate(signed)[0]
    assert slow.returncode == (b"added" in printed)
