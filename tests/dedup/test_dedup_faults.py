"""Nothing is lost: crashes, full disks, races, damage and lies."""

import gzip
import lzma
import random
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.dedup import Dedup, entries, index_bytes, on_small_disk, overwrite
from tests.support.tools import eventually, run
from tests.support.wire import KIB, MIB, digest
from tools.served import HASHLANE

OLD = random.Random(2).randbytes(300 * KIB)


@pytest.fixture(scope="module")
def long():
    """Far more than is ever in flight."""
    return random.Random(3).randbytes(32 * MIB)


@pytest.fixture
def dedup(tmp_path):
    """Whatever a test does, an older index must still restore."""
    dedup = Dedup(tmp_path)
    dedup.add(OLD, "old")
    yield dedup
    assert dedup.restore("old") == OLD


def feed_until_stored(dedup, process, data):
    before = len(dedup.chunk_files())
    process.stdin.write(data)
    eventually(lambda: len(dedup.chunk_files()) > before)


def assert_a_rerun_completes(dedup, data):
    assert not dedup.index().exists()
    # Nothing to repair means that every chunk appeared whole.
    assert dedup.add(data, "a")["repaired_chunks"] == 0
    assert dedup.restore() == data


def test_kill_9(dedup, long):
    for size in (16 * MIB, 32 * MIB):
        with dedup.start_add("a") as process:
            feed_until_stored(dedup, process, long[:size])
            process.kill()
    assert_a_rerun_completes(dedup, long)


def test_a_lost_server(dedup, long, start_server):
    server = start_server()
    with dedup.start_add("a", "--server", server.address) as process:
        feed_until_stored(dedup, process, long)
        server.process.kill()
        server.process.wait()
        assert b"server" in process.communicate()[1]
    assert process.returncode == 1
    assert_a_rerun_completes(dedup, long)


def test_writes_that_fail_halfway(dedup, data):
    def run_limited(*arguments, **options):
        # With SIGXFSZ ignored, a write past 80 KiB gets an error, as from a full disk.
        shell = ("bash", "-c", 'trap "" XFSZ; ulimit -f 80; exec "$@"', "bash")
        return run(*shell, HASHLANE, "dedup", *arguments, "--store", dedup.store, code=1, **options)

    done = run_limited("add", "-", "--index", dedup.index(), input=data)
    assert b".cacnk: File too large" in done.stderr
    assert_a_rerun_completes(dedup, data)
    run_limited("restore", dedup.index(), dedup.folder / "out")
    assert {path.name for path in dedup.folder.iterdir()} == {"a.caibx", "old.caibx", "store"}


@pytest.mark.full
def test_a_full_disk(tmp_path, data):
    (tmp_path / "old").write_bytes(OLD)
    (tmp_path / "new").write_bytes(data)
    script = """
        dedup() { "$0" dedup "$@" --store disk/store; }
        dedup add old --index disk/old.caibx
        dedup add new --index disk/new.caibx && exit 1
        dedup restore disk/old.caibx disk/out && exit 1
        test "$(ls -A disk | xargs)" = "old.caibx store"
        dedup restore disk/old.caibx - | cmp - old
        mount -o remount,size=16m disk
        dedup add new --index disk/new.caibx
        dedup restore disk/new.caibx - | cmp - new
    """
    done = on_small_disk(tmp_path, "2m", script)
    assert done.stderr.count(b"No space left on device") == 2


def test_writers_share_a_store(dedup, long):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: dedup.add(long, name), "aab"))
    assert dedup.restore("a") == dedup.restore("b") == long


def test_the_slower_writer_does_not_take_the_name(dedup, long):
    with dedup.start_add("a") as slower:
        feed_until_stored(dedup, slower, long)
        dedup.add(b"faster")
        assert b"--force" in slower.communicate()[1]
    assert slower.returncode == 1
    assert dedup.restore() == b"faster"


@pytest.mark.parametrize("other", [b"", b"other", OLD + b"more"], ids=["empty", "other", "longer"])
def test_only_force_replaces_an_index(dedup, other):
    dedup.add(OLD)
    dedup.add(OLD)
    files = dedup.chunk_files()
    done = dedup.run("add", "-", "--index", dedup.index(), input=other, code=1)
    assert b"--force" in done.stderr
    assert (dedup.restore(), dedup.chunk_files()) == (OLD, files)
    dedup.add(other, "a", "--force")
    assert dedup.restore() == other


@pytest.mark.parametrize("flags", [[], ["--trust-store"]])
def test_short_chunk_files_are_not_reused(dedup, data, flags):
    dedup.add(data)
    files = [dedup.chunk(id_) for _, id_ in entries(dedup.index())]
    for file, end in zip(files, [0, 3, 9, 5000, -1], strict=False):
        overwrite(file, file.read_bytes()[:end])
    overwrite(files[5], bytes(files[5].stat().st_size))
    overwrite(files[6], files[6].read_bytes()[:4096].ljust(files[6].stat().st_size, b"\0"))
    assert dedup.add(data, "b", *flags)["repaired_chunks"] == 7
    assert dedup.restore("a") == data


@pytest.mark.parametrize("flags", [[], ["--repair"]])
def test_verify_names_the_damage_and_add_mends_it(dedup, data, flags):
    dedup.add(data)
    dedup.add(data[:MIB], "b")
    (_, shared), *_, (_, last) = entries(dedup.index())
    frame = bytearray(dedup.chunk(shared).read_bytes())
    frame[1000] ^= 1
    overwrite(dedup.chunk(shared), frame)
    dedup.chunk(last).unlink()
    a, b, old, absent = map(dedup.index, names := ("a", "b", "old", "absent"))
    assert dedup.verify(*names, code=1).splitlines() == [
        f"chunk {shared.hex()} is damaged: its contents have another digest",
        *(f"  needed by {a}", f"  needed by {b}"),
        *(f"chunk {last.hex()} is missing", f"  needed by {a}"),
        *(f"{a}: FAILED", f"{b}: FAILED", f"{old}: OK", f"{absent}: FAILED"),
    ]
    assert shared.hex() in dedup.refusal()
    assert dedup.add(data[:MIB], "b", "--trust-store")["repaired_chunks"] == 0
    report = dedup.add(data, "a", *flags)
    assert (report["new_chunks"], report["repaired_chunks"]) == (2, 1)
    dedup.verify("a", "b")


def test_a_link_that_leads_nowhere_is_no_chunk(dedup):
    chunk = dedup.chunk(digest(b"hello"))
    chunk.parent.mkdir(exist_ok=True)
    chunk.symlink_to("nowhere")
    dedup.add(b"hello")
    assert dedup.restore() == b"hello"


def test_a_failed_restore_keeps_the_earlier_file(dedup, data):
    dedup.add(data)
    dedup.chunk(entries(dedup.index())[-1][1]).unlink()
    assert "is missing" in dedup.refusal()
    (out := dedup.folder / "out").write_bytes(b"earlier")
    dedup.run("restore", dedup.index(), out, code=1)
    assert out.read_bytes() == b"earlier"


def test_a_wrong_store_is_named(dedup):
    elsewhere = Dedup(dedup.folder, dedup.folder / "typo")
    assert "typo: No such file" in elsewhere.refusal("old")


ONE = index_bytes([(5, digest(b"hello"))])
LIES = {
    "empty": (b"", "truncated"),
    "no tail": (ONE[:-40], "truncated"),
    "last byte gone": (ONE[:-1], "truncated"),
    "entry gone": (ONE[:64] + ONE[-40:], "tail does not fit"),
    "two indexes": (ONE + ONE, "follow its tail"),
    "huge chunk": (index_bytes([(1 << 62, digest(b"hello"))]), "must hold 1 to"),
    "huge maximum": (index_bytes([(1 << 40, bytes(32))], (1, 1, 1 << 40)), "128 MiB"),
    "backwards": (index_bytes([(5, bytes(32)), (-1, bytes(32))]), "from byte 5 to 4"),
    "too long": (index_bytes([(6, digest(b"hello"))]), "holds 5 bytes, not the stated 6"),
    "too short": (index_bytes([(4, digest(b"hello"))]), "past its stated size"),
    "two sizes": (index_bytes([(size, digest(b"hello")) for size in (5, 9)]), "stated 9"),
}


@pytest.mark.parametrize("lie", LIES)
def test_a_lying_index(dedup, lie):
    contents, phrase = LIES[lie]
    dedup.add(b"hello")
    dedup.index().write_bytes(contents)
    assert phrase in dedup.refusal()
    dedup.verify("a", code=1)


def zstd_of_zeros(blocks):
    """Each block is 4 bytes, and stands for a run of 128 KiB."""
    block = 128 * KIB << 3 | 2
    return b"\x28\xb5\x2f\xfd\0\x58" + struct.pack(
        f"<{blocks}I", *[block] * (blocks - 1), block | 1
    )


@pytest.mark.parametrize(
    "bomb",
    [
        pytest.param(lambda: zstd_of_zeros(50_000), id="zstd"),
        pytest.param(lambda: lzma.compress(bytes(16 * MIB), preset=0), id="xz"),
        pytest.param(lambda: gzip.compress(bytes(16 * MIB)), id="gzip"),
        pytest.param(lambda: bytes(16 * MIB), id="long file"),
    ],
)
def test_a_chunk_that_inflates(dedup, bomb):
    dedup.plant(bytes(256 * KIB), bomb())
    assert "inflates past its stated size of 262144 bytes" in dedup.refusal()
    assert dedup.add(bytes(256 * KIB), "b")["repaired_chunks"] == 1


@pytest.mark.parametrize("compress", [lzma.compress, gzip.compress], ids=["xz", "gzip"])
def test_a_short_frame_of_casyncs_is_rewritten(dedup, compress):
    dedup.plant(b"hello", compress(b"hello")[:-1])
    assert "does not decompress" in dedup.refusal()
    assert dedup.add(b"hello", "b", "--trust-store")["repaired_chunks"] == 1


def test_the_few_new_chunks_of_an_empty_image_do_not_each_keep_a_buffer(dedup):
    flags = ["--chunker=fixed", "--average-bytes=4096"]
    with dedup.start_add("sparse", *flags) as adding:
        for number in range(1000):
            adding.stdin.write(f"{number:16}".encode().ljust(256 * KIB, b"\0"))
        status = Path(f"/proc/{adding.pid}/status").read_text()
        adding.communicate()
    assert adding.returncode == 0
    assert int(status.split("VmHWM:")[1].split()[0]) * KIB < 100 * MIB
