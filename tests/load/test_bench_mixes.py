"""Mixed sizes, HashObjects calls and CSV in `hashlane bench`."""

import csv
import io

import pytest

from tests.support.bench import BRIEF, bench, results
from tests.support.tools import hashlane
from tests.support.wire import KIB, MIB


def test_a_weighted_mix_has_a_latency_for_each_size(start_server):
    server = start_server()
    flags = ["--warmup=0", "--duration=0.5s"]
    (row,) = results(server, *flags, mix="300KiB:1, 100:9", rates=400, algorithms="md5+sha256")
    small, large = row["classes"]
    assert (small["max_size_bytes"], large["max_size_bytes"]) == (100, 300 * KIB)
    assert large["calls"] == pytest.approx(row["calls"] / 10, abs=2)
    assert large["calls"] == server.metric("hashlane_requests_total", method="HashStream")
    assert row["bytes"] == 100 * small["calls"] + 300 * KIB * large["calls"]
    assert 2 * row["bytes"] == server.metric("hashlane_bytes_total")
    assert row["size_bytes"] == 90 + 30 * KIB and row["server_cpu_seconds_per_byte"]
    assert small["latency_seconds"]["p50"] > 0


@pytest.fixture
def folder(tmp_path, data):
    (tmp_path / "files/inner").mkdir(parents=True)
    for index, size in enumerate([0, 10, 1000, 5000, 100 * KIB, 2 * MIB]):
        (tmp_path / "files" / ("inner" * (index % 2)) / f"{index} é").write_bytes(data[:size])
    (tmp_path / "files/loop").symlink_to(tmp_path)
    return tmp_path / "files"


def test_a_folder_gives_its_sizes_to_every_kind_of_call(server, folder):
    calls = ["auto", "stream", "batch", "chunk", "prehash"]
    rows = results(server, mix=folder, calls=",".join(calls), concurrency=16)
    assert [row["call"] for row in rows if row["calls"] > 0 == row["errors"]] == calls
    limits = [each["max_size_bytes"] for each in rows[0]["classes"]]
    assert limits == [KIB, 16 * KIB, 256 * KIB, 4 * MIB]


def test_objects_on_its_own_server_are_files_that_it_writes_and_removes(tmp_path):
    lists = {"calls": "objects", "sizes": "0,1000", "mix": "10,70KiB", "algorithms": "md5+sha256"}
    rows = results(None, "--batch-items=20", env={"TMPDIR": str(tmp_path)}, **lists)
    assert [row["items"] for row in rows if row["calls"] > 0 == row["errors"]] == [20] * 3
    assert rows[1]["bytes"] == rows[1]["calls"] * 20_000 and not list(tmp_path.iterdir())


def test_objects_of_a_source_are_checked_against_a_copy(start_server, folder, tmp_path):
    server = start_server("--source", f"files={folder}")
    (row,) = results(server, calls="objects", source=f"files={folder}")
    assert row["items"] == 6 and row["server_cpu_seconds_per_byte"]
    assert "no such source" in bench(server, calls="objects", code=1)["skipped"][0]
    (tmp_path / "other").mkdir()
    (tmp_path / "other/2 é").write_bytes(b"other data")
    (row,) = results(server, calls="objects", source=f"files={tmp_path / 'other'}", code=1)
    assert row["wrong"] > 0


def test_csv_has_a_line_for_each_row_and_class_and_no_formula(server, tmp_path):
    (tmp_path / '=SUM(1,"2")').mkdir()
    (tmp_path / '=SUM(1,"2")/file').write_bytes(b"abc")
    flags = ["--backends=cpu", "--concurrency=1", "--sizes=64", '--mix==SUM(1,"2")', "--csv=-"]
    done = hashlane("bench", "--server", server.address, *BRIEF, *flags, cwd=tmp_path)
    plain, mix, small = csv.DictReader(io.StringIO(done.stdout.decode()))
    assert (plain["backend"], plain["size_bytes"], plain["mix"]) == ("cpu", "64", "")
    assert float(plain["bytes_per_second_median"]) > 0 < float(plain["latency_seconds_p99"])
    assert mix["mix"] == small["mix"] == '\'=SUM(1,"2")'
    assert (mix["max_size_bytes"], small["max_size_bytes"]) == ("", "1024")
