"""--expect, --encoding, --exclude and --relative-to-list."""

import base64

import pytest

from tests.support.tools import hashlane, program, run
from tests.support.wire import digest


@pytest.fixture
def printed(tmp_path):
    (tmp_path / "top/.git").mkdir(parents=True)
    for name in ("f", "top/f", "top/f.log", "top/.git/f"):
        (tmp_path / name).write_bytes(b"abc")

    def run_sum(*arguments, code=0, **options):
        return hashlane("sum", *arguments, cwd=tmp_path, code=code, **options).stdout.decode()

    return run_sum


def in_base64(algorithm):
    return base64.b64encode(digest(b"abc", algorithm)).decode()


@pytest.mark.parametrize(
    "expected",
    [
        *(digest(b"abc", name).hex() for name in ("sha256", "sha512/256", "md5", "blake2b")),
        digest(b"abc", "sha1").hex().upper(),
        f"sha3-256:{digest(b'abc', 'sha3-256').hex()}",
        f"sha384-{in_base64('sha384')}",
        in_base64("sha256"),
    ],
)
def test_expect(printed, expected):
    assert printed("--expect", expected, "f") == "f: OK\n"
    assert printed("--expect", expected, "--quiet", input=b"abc") == ""
    assert printed("--expect", expected, input=b"abd", code=1) == "-: FAILED\n"
    assert printed("--expect", expected, "absent", code=1) == "absent: FAILED open or read\n"


def test_every_expect_must_match(printed):
    def flags(*names, of=b"abc"):
        return [f"--expect={name}:{digest(of, name).hex()}" for name in names]

    right, wrong = flags("md5", "sha256"), flags("sha256", of=b"abd")
    assert printed(*right, input=b"abc") == "-: OK\n"
    for mixed in (wrong + right, right + wrong):
        assert printed(*mixed, "f", code=1) == "f: FAILED\n"
    many = [
        "md5",
        "sha1",
        "sha224",
        "sha256",
        "sha384",
        "sha512",
        "sha3-256",
        "sha3-384",
        "sha3-512",
    ]
    assert printed(*flags(*many[:8]), "f") == "f: OK\n"
    printed(*flags(*many), "f", code=2)


def test_expect_refuses_what_it_cannot_check(printed):
    whole = digest(b"abc", "sha256").hex()
    for wrong in (["", "f"], [whole[:-1], "f"], [whole[:8], "f"], [whole, "f", "f"], [whole, "-r"]):
        printed("--expect", *wrong, code=2)
    printed("-a", "sha256", "--expect", f"md5:{digest(b'abc', 'md5').hex()}", "f", code=2)


def test_encodings_are_those_of_other_tools_and_can_be_checked(printed, tmp_path):
    for flags, theirs in [
        ("-a sha256 --encoding base64", "--sha256 --base64"),
        ("-a sha256 --encoding base64 --tag", "--sha256 --base64 --bsd"),
        ("-a sha256 --encoding upper-hex", "--sha256 --uppercase"),
        ("--encoding sri", r"--printf=sha384-%B{sha-384}\x20\x20%p\n"),
    ]:
        listed = printed(*flags.split(), "f")
        assert listed == run(program("rhash"), *theirs.split(), "f", cwd=tmp_path).stdout.decode()
        assert printed("-c", "--strict", input=listed.encode()) == "f: OK\n"
    printed("--encoding=sri", "-a", "sha512/256", "f", code=2)


@pytest.mark.parametrize("flags", [[], ["--source=."]])
@pytest.mark.parametrize(
    ("patterns", "left"),
    [
        (["*.log", ".git/"], ["top/f"]),
        (["f"], ["top/f.log"]),
        (["./f*"], ["top/.git/f"]),
        ([".git/f"], ["top/f", "top/f.log"]),
        (["top/f*", "top/**"], ["top/.git/f", "top/f", "top/f.log"]),
        (["top", "log"], ["top/.git/f", "top/f", "top/f.log"]),
    ],
)
def test_exclude(printed, patterns, left, flags):
    listed = printed("-r", "top", *(f"--exclude={pattern}" for pattern in patterns), *flags)
    assert listed.split()[1::2] == left


def test_exclude_needs_a_walk_and_a_sound_pattern(printed):
    printed("--exclude=f", "f", code=2)
    for pattern in ("[", "./", "/elsewhere/f"):
        printed(f"--exclude={pattern}", "-r", code=2)


def test_an_absolute_pattern_is_anchored_at_its_argument(printed, tmp_path):
    listed = printed("-r", tmp_path / "top", f"--exclude={tmp_path}/top/f*")
    assert listed.split()[1::2] == [f"{tmp_path}/top/.git/f"]


def test_names_relative_to_the_list(printed, tmp_path):
    (tmp_path / "top/SUMS").write_text(printed("f"))
    (tmp_path / "f").write_bytes(b"changed")
    assert printed("-c", "--relative-to-list", "top/SUMS") == "top/f: OK\n"
    assert printed("-c", "top/SUMS", code=1) == "f: FAILED\n"
