"""hashlane sum with the algorithms beyond SHA-2, beside hashlib, pycryptodome and OpenSSL."""

import pytest

from tests.support.algorithms import BEYOND_SHA2, tag
from tests.support.tools import hashlane, program, run
from tests.support.wire import MIB, digest

SIZES = {"empty": 0, "two words": 137, "large": MIB + 1}
ALL_OK = "".join(f"{name}: OK\n" for name in SIZES)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("files")
    for name, size in SIZES.items():
        (folder / name).write_bytes(data[:size])
    return folder


@pytest.fixture
def printed(folder):
    def run_sum(*arguments, listed="", code=0):
        done = hashlane("sum", *arguments, input=listed.encode(), cwd=folder, code=code)
        return done.stdout.decode()

    return run_sum


def lines(form, data, algorithm):
    hexes = {name: digest(data[:size], algorithm).hex() for name, size in SIZES.items()}
    return "".join(form.format(tag=tag(algorithm), name=n, hex=h) for n, h in hexes.items())


PLAIN, TAGGED = "{hex}  {name}\n", "{tag} ({name}) = {hex}\n"


@pytest.mark.parametrize("algorithm", BEYOND_SHA2)
def test_lists_are_written_and_checked(printed, server, data, algorithm):
    plain, tagged = lines(PLAIN, data, algorithm), lines(TAGGED, data, algorithm)
    assert printed("-a", algorithm, *SIZES) == plain
    assert printed("-a", algorithm, "--tag", "--server", server.address, *SIZES) == tagged
    assert printed("-c", "--strict", "-a", algorithm, listed=plain + tagged) == ALL_OK * 2
    is_guessed = algorithm in ("md5", "sha1", "blake2b", "blake3")
    assert ("OK" in printed("-c", listed=plain, code=int(not is_guessed))) == is_guessed


def test_a_tagged_list_may_mix_them(printed, where, data):
    # A digest that is cut this short counts only if -a names it.
    algorithms = [algorithm for algorithm in BEYOND_SHA2 if not algorithm.endswith("/8")]
    listed = "".join(lines(TAGGED, data, algorithm) for algorithm in algorithms)
    assert printed("-c", "--strict", *where, listed=listed) == ALL_OK * len(algorithms)


def test_the_digest_of_another_padding_fails(printed):
    listed = f"SHA3-256 (empty) = {digest(b'', 'keccak-256').hex()}\n"
    assert printed("-c", listed=listed, code=1) == "empty: FAILED\n"


@pytest.mark.parametrize(
    ("algorithm", "flags"),
    [
        *((name, f"-{name}") for name in BEYOND_SHA2 if name.startswith(("sha3", "keccak"))),
        ("shake128", "-shake128 -xoflen 32"),
        ("shake256", "-shake256 -xoflen 64"),
    ],
)
def test_the_lines_of_openssl_verify(printed, folder, algorithm, flags):
    dgst = [program("openssl4"), "dgst", *flags.split()]
    tagged = run(*dgst, *SIZES, cwd=folder).stdout.decode()
    assert printed("-c", "--strict", listed=tagged) == ALL_OK
    assert printed("-c", "--strict", "-a", algorithm, listed=tagged) == ALL_OK
    assert (
        printed("-a", algorithm, "-b", *SIZES)
        == run(*dgst, "-r", *SIZES, cwd=folder).stdout.decode()
    )


@pytest.mark.parametrize(("name", "size"), [("shake128", 16), ("shake256", 32)])
def test_a_shake_line_of_openssl_has_the_length_of_its_digest(printed, folder, name, size):
    """The tag never has the length, and OpenSSL 3.0 writes these two unless told otherwise."""
    dgst = [program("openssl"), "dgst", f"-{name}", "-xoflen", size]
    tagged = run(*dgst, *SIZES, cwd=folder).stdout.decode()
    assert printed("-c", "--strict", listed=tagged) == ALL_OK
    assert printed("-c", "--strict", "-a", f"{name}/{8 * size}", listed=tagged) == ALL_OK


def test_more_long_digests_than_one_reply_holds(server, tmp_path):
    (tmp_path / "a").write_bytes(b"a")
    listed = f"SHAKE256/1024 (a) = {digest(b'a', 'shake256/1024').hex()}\n".encode() * 33_000
    done = hashlane("sum", "-c", "--server", server.address, input=listed, cwd=tmp_path)
    assert done.stdout == b"a: OK\n" * 33_000
