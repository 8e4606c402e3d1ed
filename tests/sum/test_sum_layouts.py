"""hashlane sum -c, on lists as other tools write them."""

import json
import random

import pytest

from tests.support.layouts import FILES, LAYOUTS, TARGET, fill, write_list
from tests.support.tools import hashlane, program, run
from tests.support.wire import digest


@pytest.fixture
def check(tmp_path):
    fill(tmp_path)
    return lambda *arguments, **options: hashlane("sum", "-c", *arguments, cwd=tmp_path, **options)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_intact_file_passes_and_a_changed_truncated_or_missing_one_fails(
    check, tmp_path, layout
):
    listed, target = write_list(layout, tmp_path), tmp_path / TARGET
    names = [TARGET] if listed.startswith(TARGET) else FILES
    verdicts = check("--strict", listed).stdout.decode().splitlines()
    assert set(verdicts) == {f"{name}: OK" for name in names}
    intact = target.read_bytes()
    for damaged in (b"!" + intact[1:], intact[:-1]):
        target.write_bytes(damaged)
        verdicts = check("--quiet", "--ignore-missing", listed, code=1).stdout.decode().splitlines()
        assert set(verdicts) == {f"{TARGET}: FAILED"}
    target.unlink()
    assert b": FAILED open or read\n" in check(listed, code=1).stdout


@pytest.mark.parametrize(
    "layout", ["bare", "gpg SHA512", "gpg --print-mds", "bagit", "gentoo", "rhash --all"]
)
def test_an_algorithm_may_be_named(check, tmp_path, layout):
    listed = write_list(layout, tmp_path)
    assert f"{TARGET}: OK" in check("--strict", "-a", "sha512", listed).stdout.decode()
    assert b": OK" not in check("-a", "keccak-256", listed, code=1).stdout


def mutated(text, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        at, other = (rng.randrange(len(text) + 1) for _ in range(2))
        size = rng.choice([1, 1, 2, 8, 32, 64, 200])
        noise = bytes(rng.choices(b" \t\r\n\\*#;:,=()-%0aF/\xff", k=rng.randrange(3)))
        text = (
            text[:at]
            + rng.choice([noise, text[other:][:size]])
            + text[at:][rng.choice([0, size]) :]
        )
    return text


@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_mutation_of_a_list_passes_a_changed_file(check, tmp_path, layout):
    name, rng = write_list(layout, tmp_path), random.Random(layout)
    original, lists = (tmp_path / name).read_bytes(), []
    for file in FILES:
        (tmp_path / file).write_bytes(b"!" + (tmp_path / file).read_bytes()[1:])
    for number in range(150):
        # Each keeps its name, and has the file of that name beside it.
        copy = tmp_path / str(number) / name
        (tmp_path / str(number) / "data").mkdir(parents=True)
        (tmp_path / str(number) / TARGET).symlink_to(tmp_path / TARGET)
        copy.write_bytes(mutated(original, rng))
        lists.append(copy)
    for flags in ([], ["-a", "sha512/256"], ["-a", "sha512"]):
        done = check("--json", "--ignore-missing", *flags, *lists, code=1)
        assert "ok" not in {verdict["status"] for verdict in json.loads(done.stdout)}


def test_a_lacking_stanza_is_skipped_and_never_damaged(check, tmp_path):
    done = check("--json", write_list("gentoo", tmp_path))
    assert b"skipped 3 digests of WHIRLPOOL" in done.stderr
    statuses = [verdict["status"] for verdict in json.loads(done.stdout)]
    assert statuses == ["ok"] * 6 + ["skipped"] * 3
    listed = run("sha256sum", TARGET, cwd=tmp_path).stdout + b"# WHIRLPOOL HASH\n"
    listed += run(program("rhash"), "--whirlpool", FILES[0], cwd=tmp_path).stdout
    done = check(input=listed, code=1)
    assert done.stdout.decode() == f"{TARGET}: OK\n"
    assert f"{FILES[0]} was NOT checked: WHIRLPOOL is lacking" in done.stderr.decode()


def test_a_comment_that_only_looks_like_a_stanza_hides_nothing(check, tmp_path):
    listed = b"# FIRMWARE HASH\n" + run("sha256sum", TARGET, cwd=tmp_path).stdout
    assert check(input=listed).stdout.decode() == f"{TARGET}: OK\n"


def test_in_a_row_a_weak_digest_never_excuses_a_sound_one(check, tmp_path):
    content = (tmp_path / TARGET).read_bytes()
    row = f"{TARGET}  {digest(content, 'md5').hex()}  {digest(b'other', 'sha512').hex()}\n"
    check(input=row.encode(), code=1)


def test_a_name_in_sfv_may_start_like_a_comment(check, tmp_path):
    (tmp_path / "#1").write_bytes(b"a")
    listed = run(program("rhash"), "--sfv", TARGET, "#1", cwd=tmp_path).stdout
    (tmp_path / "#1").write_bytes(b"b")
    assert b"#1: FAILED" in check(input=listed, code=1).stdout


def test_a_stanza_decides_and_a_name_only_guesses(check, tmp_path):
    listed = hashlane("sum", TARGET, cwd=tmp_path).stdout
    for name in ("SHA256SUMS", "x.sha3-256", "B3SUMS", "MD5SUMS"):
        (tmp_path / name).write_bytes(listed)
        assert b"matched as sha512/256" in check(name).stderr
    check(input=b"# SHA256 HASH\n" + listed, code=1)


def test_an_untagged_list_of_a_rare_algorithm_gets_advice(check, tmp_path):
    listed = hashlane("sum", "-a", "keccak-256", TARGET, cwd=tmp_path).stdout
    assert b"-a names any other" in check(input=listed, code=1).stderr


def test_a_route_that_lacks_a_guess_still_checks_sha2(check, tmp_path):
    check("--route=fpga", input=run("sha512sum", TARGET, cwd=tmp_path).stdout)


@pytest.mark.parametrize("flags", [[], ["-a", "sha256"]])
def test_prose_beside_a_list_is_only_improper(check, tmp_path, flags):
    prose = f"{TARGET} 20260101\ncommit {'5e' * 20}\nFingerprint: {'A1B2 ' * 10}\nFiles:\n".encode()
    done = check(*flags, input=prose + run("sha256sum", TARGET, cwd=tmp_path).stdout)
    assert done.stdout.decode() == f"{TARGET}: OK\n" and b"4 lines are improperly" in done.stderr


def test_a_backslash_is_tried_as_written_first(check, tmp_path):
    listed = f"{digest((tmp_path / TARGET).read_bytes()).hex()}  {TARGET}\n".replace("/", "\\")
    for flags in ([], ["-a", "sha512/256"], ["--source=."]):
        assert check(*flags, input=listed.encode()).stdout.decode() == f"{TARGET}: OK\n"
    (tmp_path / TARGET.replace("/", "\\")).write_bytes(b"other")
    check("--ignore-missing", input=listed.encode(), code=1)


def test_bagit_encodes_line_breaks_and_the_percent_sign(check, tmp_path):
    (tmp_path / "data/50%\noff").write_bytes(b"")
    (tmp_path / "manifest-md5.txt").write_text(f"{digest(b'', 'md5').hex()} data/50%25%0Aoff\n")
    check("--strict", "manifest-md5.txt")


def test_each_file_is_read_once_however_many_lines_and_lists_name_it(check, tmp_path, start_server):
    for name in ("md5sum", "sha256sum"):
        lines = run(name, "--tag", *FILES, *(f"./{file}" for file in FILES), cwd=tmp_path).stdout
        (tmp_path / name).write_bytes(lines)
    server = start_server(f"--source=here={tmp_path}")
    done = check("--server", server.address, "--source=here", "md5sum", "sha256sum")
    assert done.stdout.count(b": OK\n") == 12 and b"weak" not in done.stderr
    size = sum((tmp_path / file).stat().st_size for file in FILES)
    assert server.metric("hashlane_source_bytes_total") == size


@pytest.mark.parametrize("layout", ["md5sum", "sha1sum", "sfv", "hashdeep with tiger", "hashdeep"])
def test_a_match_by_a_weak_digest_alone_is_pointed_out(check, tmp_path, layout):
    listed = write_list(layout, tmp_path)
    is_weak = layout != "hashdeep"
    assert (b"3 files were matched only by a weak digest" in check(listed).stderr) == is_weak
    check("-a", "sha512/256", listed, code=int(is_weak))
    assert b"weak" not in check("-a", "md5,sha1,crc32", listed).stderr
