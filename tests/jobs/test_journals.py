"""Jobs that are split into shards, are stopped, and go on from their journals."""

import fcntl
import json
import random
import re
import shutil
import subprocess

import pytest

from tests.support.jobs import COMPOSED, DECOMPOSED, reported
from tests.support.mock_bucket import MockBucket, hang
from tests.support.sources import digest_of_parts, write_files
from tests.support.tools import eventually, hashlane, program, run
from tests.support.wire import MIB
from tools.seaweed import aws_settings
from tools.served import ENVIRONMENT, HASHLANE

FILES = {f"{n % 7}/{n}": random.Random(n).randbytes(10 + n * 997 % 9000) for n in range(300)}
FILES |= {f"{DECOMPOSED}/{n}": b"accent %d" % n for n in range(8)}
JOBS = {
    "check": ["sum", "-c", "SUMS"],
    "audit": ["sum", "-c", "SUMS", "--audit", "tree"],
    "comparison": ["compare", "original", "tree"],
}
each_job = pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)


@pytest.fixture
def here(tmp_path):
    shutil.copytree(write_files(tmp_path / "original", FILES), tmp_path / "tree")
    listed = hashlane("sum", "-r", "-asha256", "tree", cwd=tmp_path).stdout
    (tmp_path / "SUMS").write_bytes(listed)
    return tmp_path


def change(tree):
    for number in range(8):
        (tree / f"0/{7 * number}").write_text("changed")
        (tree / f"1/{7 * number + 1}").unlink()
        (tree / f"2/{7 * number + 2}").rename(tree / f"moved {number}")
        (tree / f"new {number}").write_text(f"new {number}")
    (tree / DECOMPOSED).rename(tree / COMPOSED)
    (tree / COMPOSED / "0").write_text("changed")


def shards(here, job, count=4, **options):
    journals = [f"{index}.journal" for index in range(count)]
    for index, journal in enumerate(journals):
        flags = [f"--shard={index}/{count}", "--journal", journal]
        assert hashlane(*job, *flags, cwd=here, code=None, **options).returncode in (0, 1)
    return journals


@each_job
def test_shards_that_are_cut_off_anywhere_give_the_unsharded_report(here, job):
    change(here / "tree")
    hashlane(*job, "--journal=whole", cwd=here, code=1)
    whole = reported("whole", "--all", cwd=here, code=1)
    moves = 8 * (job != JOBS["check"])
    assert {status: each["files"] for status, each in whole["totals"].items()} == {
        "ok": 283,
        "changed": 9,
        "missing": 16 - moves,
        "new": moves,
        "moved": moves,
        "unreadable": 0,
        "unchecked": 0,
    }
    journals, rng = shards(here, job), random.Random(1)
    for _ in range(3):
        assert reported(*reversed(journals), "--all", cwd=here, code=1) == whole
        for journal in journals:
            text = (here / journal).read_bytes()
            (here / journal).write_bytes(text[: rng.randrange(len(text))])
        hashlane("report", *journals, cwd=here, code=3)
        shards(here, job)
    assert reported(*journals, "--all", cwd=here, code=1) == whole


@each_job
def test_names_in_another_unicode_form_pass_across_shards(here, job):
    (here / "tree" / DECOMPOSED).rename(here / "tree" / COMPOSED)
    report = reported(*shards(here, job), cwd=here, code=0)
    assert report["totals"]["ok"] == {"files": 308, "bytes": sum(map(len, FILES.values()))}
    assert report["remarks"][0].startswith("8 files were found under another Unicode form")


def test_a_multipart_etag_pairs_across_forms_and_shards(tmp_path):
    data = bytes(6 * MIB)
    value, count = digest_of_parts(data, 5 * MIB, "md5")
    write_files(tmp_path / "tree", {COMPOSED: data})
    (tmp_path / "SUMS").write_text(f"{value.hex()}-{count}  tree/{DECOMPOSED}\n")
    hashlane("report", *shards(tmp_path, JOBS["audit"], 5), cwd=tmp_path)


def test_the_shards_of_a_servers_source(here, start_server):
    change(here / "tree")
    server = start_server(f"--source=data={here}")
    job = [*JOBS["audit"], "--source=data", "--server", server.address]
    hashlane(*JOBS["audit"], "--journal=local", cwd=here, code=1)
    local = reported("local", cwd=here, code=1)
    assert reported(*shards(here, job), cwd=here, code=1)["findings"] == local["findings"]


@each_job
def test_a_finished_journal_is_no_fresh_check(here, job):
    hashlane(*job, "--journal=j", cwd=here)
    before = (here / "j").read_bytes()
    done = hashlane(*job, "--journal=j", cwd=here, code=4)
    assert b"nothing was checked now" in done.stderr and not done.stdout
    assert (here / "j").read_bytes() == before


def unfinished(here, *job):
    hashlane(*job, "--journal=j", cwd=here, code=None)
    lines = (here / "j").read_bytes().splitlines(keepends=True)[:40]
    (here / "j").write_bytes(b"".join(lines))
    return lines


@each_job
def test_a_run_that_goes_on_prints_every_file_and_reads_only_the_rest(here, job):
    done = {json.loads(line)["path"] for line in unfinished(here, *job) if b'"path"' in line}
    for path in done:
        (here / "tree" / path.removeprefix("tree/")).write_text("it would not match")
    printed = hashlane(*job, "--journal=j", "--json", cwd=here).stdout
    assert len({each["path"] for each in json.loads(printed)}) == len(FILES)


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ("sum -c OTHER --audit tree", "the list SUMS"),
        ("sum -c SUMS --audit original", "it is of tree"),
        ("sum -c SUMS --audit tree --shard 0/2", "shard 0/1, not 0/2"),
        ("sum -c SUMS --audit tree --exclude 3", "--exclude=3"),
        ("sum -c SUMS --audit tree --ignore-missing", "--ignore-missing"),
        ("sum -c SUMS", "another command"),
        ("compare original tree", "another command"),
    ],
)
def test_the_journal_of_another_job_is_refused_and_kept(here, other, cause):
    before = b"".join(unfinished(here, *JOBS["audit"]))
    shutil.copy(here / "SUMS", here / "OTHER")
    done = hashlane(*other.split(), "--journal=j", cwd=here, code=2)
    assert cause in done.stderr.decode() and (here / "j").read_bytes() == before


def test_an_edited_list_or_another_folder_of_that_name_is_another_job(here):
    unfinished(here, *JOBS["check"])
    shutil.copy(here / "SUMS", here / "original")
    hashlane(*JOBS["check"], "--journal=../j", cwd=here / "original", code=2)
    with (here / "SUMS").open("a") as listed:
        listed.write("# A comment\n")
    hashlane(*JOBS["check"], "--journal=j", cwd=here, code=2)


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        ("-c SUMS --journal SUMS", 2, "not a journal"),
        ("-c SUMS --journal tree", 2, "regular file"),
        ("-c SUMS --journal /dev/null", 2, "regular file"),
        ("-c - --journal j", 2, "a list must be a regular file"),
        ("-c SUMS --audit tree --journal tree/j", 2, "lies among the files"),
        ("SUMS --journal j", 2, "--check"),
        ("-c absent --journal j", 3, "absent: No such file"),
        ("-c SUMS --journal absent/j", 3, "absent/j: No such file"),
        ("-c tree/0/0 --audit tree --journal j", 3, "nothing was audited"),
    ],
)
def test_a_mistake_is_named_and_loses_nothing(here, words, code, cause):
    before = (here / "SUMS").read_bytes()
    assert cause in hashlane("sum", *words.split(), cwd=here, code=code).stderr.decode()
    assert (here / "SUMS").read_bytes() == before


def test_two_runs_cannot_share_a_journal(here):
    with (here / "j").open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert b"another run" in hashlane(*JOBS["audit"], "--journal=j", cwd=here, code=3).stderr


@pytest.mark.parametrize("damage", ["edit", "drop", "zeros"])
def test_a_damaged_journal_gives_no_verdict_and_is_done_again(here, damage):
    (here / "tree/0/0").write_text("changed")
    hashlane(*JOBS["audit"], "--journal=j", cwd=here, code=1)
    whole = reported("j", cwd=here, code=1)
    lines = (here / "j").read_bytes().splitlines(keepends=True)
    place = next(index for index, line in enumerate(lines) if b'"changed"' in line)
    edited = lines[place].replace(b"tree/0/0", b"tree/0/1")
    lines[place] = {"edit": edited, "drop": b"", "zeros": bytes(4096)}[damage]
    (here / "j").write_bytes(b"".join(lines))
    assert "damaged" in reported("j", cwd=here, code=3)["gaps"][0]
    assert b"damaged" in hashlane(*JOBS["audit"], "--journal=j", cwd=here, code=1).stderr
    assert reported("j", cwd=here, code=1) == whole


@each_job
def test_it_goes_on_after_a_full_disk(here, job):
    limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 20; exec "$@"', "sh", HASHLANE]
    done = run(*limited, *job, "--journal=j", cwd=here, code=3)
    assert b"cannot write to the journal j" in done.stderr
    assert b"going on" in hashlane(*job, "--journal=j", cwd=here).stderr
    assert reported("j", cwd=here, code=0)["totals"]["ok"]["files"] == len(FILES)


@pytest.mark.parametrize("kind", JOBS)
def test_a_kill_loses_only_the_file_in_hand_though_it_is_the_first(here, kind):
    with MockBucket() as bucket:
        bucket.start()
        bucket.objects = {f"/b/{name}": data for name, data in FILES.items()}
        env = aws_settings(bucket.port)
        listed = hashlane("sum", "-r", "--tag", "s3://b", env=env).stdout
        (here / "SUMS").write_bytes(listed)
        job = [word.replace("tree", "s3://b") for word in JOBS[kind]] + ["--journal=j"]
        job += ["--download"] * (kind == "comparison")
        bucket.script["GET"] = [hang]
        with subprocess.Popen([HASHLANE, *job, "-q"], cwd=here, env=ENVIRONMENT | env) as first:
            journal = here / "j"
            eventually(lambda: journal.exists() and journal.read_text().count('{"path":') == 307)
            first.kill()
        bucket.requests.clear()
        hashlane(*job, cwd=here, env=env)
        assert len(bucket.seen("GET")) == 1


@pytest.mark.parametrize("is_in_parts", [False, True])
@pytest.mark.parametrize("has_changed", [False, True])
def test_a_large_file_goes_on_from_its_bookmark_unless_it_has_changed(
    tmp_path, is_in_parts, has_changed
):
    data = random.Random(1).randbytes(MIB) * 200
    write_files(tmp_path, {"large": data})
    flags = ["-amd5", *["--part-bytes=1MiB"] * is_in_parts]
    (tmp_path / "SUMS").write_bytes(hashlane("sum", *flags, "large", cwd=tmp_path).stdout)
    job = ["sum", "-c", "SUMS", *flags, "--journal=j"]
    hashlane(*job, cwd=tmp_path)
    *kept, _finding, _end = (tmp_path / "j").read_bytes().splitlines(keepends=True)
    assert b"bookmark" in kept[-1]
    (tmp_path / "j").write_bytes(b"".join(kept))
    if has_changed:
        write_files(tmp_path, {"large": b"!" + data[1:]})
    trace = [program("strace"), "-f", "-etrace=pread64,preadv2", "-o", "trace"]
    run(*trace, HASHLANE, *job, cwd=tmp_path, code=int(has_changed))
    sizes = re.findall(r"= (\d+)$", (tmp_path / "trace").read_text(), re.MULTILINE)
    assert (sum(map(int, sizes)) >= len(data)) == has_changed


def test_a_lists_faults_reach_the_report_once(here):
    with (here / "SUMS").open("a") as listed:
        listed.write(f"{'5' * 63}  tree/cut\n")
    for job in (JOBS["check"], JOBS["audit"]):
        journals = shards(here, job)
        (finding,) = reported(*journals, cwd=here, code=1)["findings"]
        assert finding["status"] == "unchecked" and "line 309 of SUMS" in finding["error"]
        for journal in journals:
            (here / journal).unlink()


def test_an_empty_shard_passes_but_a_job_that_proves_nothing_does_not(here):
    (here / "SUMS").write_bytes((here / "SUMS").read_bytes().splitlines(keepends=True)[0])
    for index in range(3):
        hashlane(*JOBS["check"], f"--shard={index}/3", cwd=here)
    shutil.rmtree(here / "tree")
    journals = shards(here, [*JOBS["check"], "--ignore-missing"])
    assert reported(*journals, cwd=here, code=1)["findings"] == []


def test_an_audit_of_more_names_than_it_holds_at_once(tmp_path):
    """The list is in no order, and longer than a stretch and than what is sorted in memory."""
    numbers = random.Random(1).sample(range(120_000), 120_000)
    (folder := tmp_path / "tree").mkdir()
    for number in numbers[:50]:
        (folder / f"{number:0120}").touch()
    empty = hashlane("sum", "-amd5").stdout.split()[0].decode()
    (tmp_path / "SUMS").write_text("".join(f"{empty}  {number:0120}\n" for number in numbers))
    done = hashlane(*JOBS["audit"], "-q", cwd=tmp_path, code=1)
    assert b"50 ok, 0 changed, 119950 missing, 0 new" in done.stderr
