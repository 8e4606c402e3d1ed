"""`hashlane bench`: what it sends, counts and reports. No test here asks for any speed."""

import json
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.algorithms import BEYOND_SHA2
from tests.support.bench import BRIEF, bench, results
from tests.support.plugins import EXAMPLE
from tests.support.signing import SCHEMES
from tests.support.slow_server import Slow
from tests.support.tools import eventually, hashlane
from tests.support.wire import KIB, MIB
from tools.served import ENVIRONMENT, HASHLANE, ROOT

STORED = ROOT / "tests/fixtures/released/bench-v1.json"
METHODS = {
    ("unary", 100): "Hash",
    ("auto", 100): "Hash",
    ("auto", 300 * KIB): "HashStream",
    ("stream", 0): "HashStream",
    ("batch", 100): "HashBatch",
    ("chunk", MIB): "Chunk",
    ("prehash", 100): "Prehash",
    ("prehash", 300 * KIB): "PrehashStream",
}


def test_with_no_arguments_it_tables_every_backend_beside_openssl():
    table = hashlane("bench", "--repeats=1", "--duration=20ms").stdout.decode()
    starts = [line.split("  ")[0] for line in table.splitlines()]
    assert [starts.count(name) for name in ("cpu", "fpga (sim)", "hls (sim)")] == [6, 6, 6]
    for heading in ("p99.9", "CPU ns/B", "LANES", "Simulator speed", "PROJECTED HARDWARE MB/s"):
        assert heading in table
    assert table.count("OpenSSL") == 3


@pytest.mark.parametrize(("call", "size"), METHODS)
def test_its_counts_are_the_servers(start_server, call, size):
    server = start_server()
    (row,) = results(server, "--warmup=0", "--repeats=2", calls=call, sizes=size, concurrency=3)
    method = METHODS[call, size]
    # One empty Hash asks whether the backend has the algorithm.
    served = server.metric("hashlane_requests_total", method=method) - (method == "Hash")
    assert row["calls"] == served >= 6 and row["errors"] == row["wrong"] == 0
    assert row["bytes"] == server.metric("hashlane_bytes_total") == served * size * row["items"]
    latency, rate = row["latency_seconds"], row["calls_per_second"]
    assert 0 < latency["p50"] <= latency["p99"] <= latency["p999"] <= latency["max"]
    assert 0 < rate["min"] <= rate["median"] <= rate["max"]
    if size:
        assert 0 < row["server_cpu_seconds_per_byte"]["min"] * row["bytes"] < server.cpu_seconds()


def test_it_sweeps_algorithms_and_plugins_and_says_what_it_skips():
    names = "sha512/256,sha512/224,sha512,sha384,sha256,sha224,md5,sha512/13,sha512/256-draft"
    flags = {"backends": "cpu,openssl,hls", "calls": "stream,prehash", "sizes": 1000}
    report = bench(None, "--plugin", EXAMPLE, "--duration=1ms", algorithms=names, **flags)
    cases = {(row["backend"], row["algorithm"], row["call"]) for row in report["results"]}
    assert len(cases) == 3 * (8 + 6) + 1 and ("openssl", "sha224", "prehash") in cases
    assert [why.split(":")[0] for why in report["skipped"]] == [
        "md5 on openssl",
        "md5 on hls",
        "prehash calls with md5",
        "prehash calls with sha512/13",
        "prehash calls with sha512/256-draft",
    ]


def test_every_algorithm_beyond_sha2_in_every_call(server):
    calls = ["unary", "stream", "batch", "chunk", "prehash"]
    flags = ["--duration=1ms", "--warmup=0", "--batch-items=9"]
    lists = {"algorithms": ",".join(BEYOND_SHA2), "calls": ",".join(calls), "backends": "cpu,hls"}
    report = bench(server, *flags, **lists)
    signed = SCHEMES["rsa-pkcs1"][0]
    assert {(row["backend"], row["algorithm"], row["call"]) for row in report["results"]} == {
        ("cpu", name, call)
        for name in BEYOND_SHA2
        for call in calls
        if call != "prehash" or name in signed
    }
    assert all(row["calls"] > 0 == row["wrong"] == row["errors"] for row in report["results"])
    assert {f"{name} on hls" for name in BEYOND_SHA2} <= {
        why.split(":")[0] for why in report["skipped"]
    }


def test_several_algorithms_in_each_call(server):
    calls, flags = "unary,stream,batch,chunk,prehash", ["--warmup=0", "--batch-items=9"]
    report = bench(server, *flags, algorithms="sha512+md5+blake3", calls=calls, backends="cpu,hls")
    assert [(row["backend"], row["algorithm"], row["call"]) for row in report["results"]] == [
        ("cpu", "sha512+md5+blake3", call) for call in ("unary", "stream", "batch")
    ]
    assert all(row["calls"] > 0 == row["wrong"] == row["errors"] for row in report["results"])
    assert len(report["skipped"]) == 3


@pytest.mark.parametrize("call", ["unary", "stream", "batch"])
def test_several_algorithms_count_their_bytes_once_and_have_a_cpu_time(start_server, call):
    server = start_server()
    (row,) = results(server, "--warmup=0", algorithms="md5+sha256", calls=call)
    assert 2 * row["bytes"] == server.metric("hashlane_bytes_total")
    assert row["server_cpu_seconds_per_byte"]


@pytest.mark.parametrize("call", ["unary", "stream", "batch"])
def test_a_wrong_extra_digest_fails_the_run(start_server, faulty, call):
    server = start_server("--route=faulty,cpu", env=faulty.env())
    faulty.control.flip_every = 1
    (row,) = results(server, backends="auto", calls=call, algorithms="md5+sha512", code=1)
    assert row["wrong"] > 0 == row["calls"]


def test_a_batch_of_long_digests_keeps_within_one_reply(server):
    flags = ["--duration=1ms", "--warmup=0", "--batch-items=50000"]
    (row,) = results(server, *flags, algorithms="shake128/1024", calls="batch", sizes=8)
    assert row["items"] == server.stub.describe().limits.max_batch_digest_bytes // (128 + 3)
    assert row["calls"] > 0 == row["errors"]


def test_long_messages_of_an_algorithm_that_no_library_has(server):
    (row,) = results(server, algorithms="sha512/200", sizes=5 * MIB + 1)
    assert row["calls"] > 0 == row["wrong"]


def test_it_keeps_within_the_servers_limits(start_server):
    server = start_server("--max-message-bytes=256KiB", "--max-batch-items=10")
    report = bench(server, calls="batch,unary", sizes="64,100KiB,1MiB")
    assert [row["items"] for row in report["results"]] == [10, 2, 1, 1]
    assert len(report["skipped"]) == 2 and "max_message_bytes" in report["skipped"][0]


def test_a_model_has_its_three_figures(server):
    report = bench(server, backends="fpga", sizes="64KiB", concurrency="1,16")
    alone, full = (row["simulated"] for row in report["results"])
    assert alone["cycles_per_byte"] * 128 == pytest.approx(4 * 84, rel=0.05)
    assert 84 <= full["cycles_per_byte"] * 128 < 2 * 84
    (fpga,) = (backend for backend in server.stub.describe().backends if backend.name == "fpga")
    projected = alone["projected_hardware_bytes_per_second"]
    assert projected == pytest.approx(fpga.projected_bytes_per_second / 4, rel=0.05)
    assert report["results"][0]["lane_occupancy"] == 0.25


@pytest.mark.parametrize("call", ["unary", "stream", "batch", "chunk", "prehash"])
def test_a_wrong_digest_fails_the_run(start_server, faulty, call):
    server = start_server(env=faulty.env())
    faulty.control.flip_every = 1
    report = bench(server, backends="cpu,faulty", calls=call, algorithms="sha512", code=1)
    right, wrong = report["results"]
    assert right["wrong"] == 0 < wrong["wrong"] and wrong["calls"] == 0


def test_one_wrong_digest_among_many_right_ones_is_named(start_server, faulty):
    server = start_server(env=faulty.env())
    faulty.control.flip_every = 50
    flags = ["--backends=faulty", "-a", "sha512", "--rates=1000", "--duration=0.2s", "--warmup=0"]
    done = hashlane("bench", "--server", server.address, *BRIEF, "--sizes=64", *flags, code=1)
    assert f"+ {faulty.control.flips} WRONG" in done.stdout.decode()
    assert "faulty sha512 unary 64 B, 1000/s: WRONG DIGESTS" in done.stderr.decode()


def test_errors_are_counted_and_not_retried(start_server, faulty):
    server = start_server(env=faulty.env())
    faulty.control.error_every = 10
    report = bench(server, "--warmup=0", "--duration=0.2s", backends="faulty", rates=200)
    (row,) = report["results"]
    assert row["errors"] == faulty.control.errors > 0 and "error 5" in row["first_error"]
    assert any("error 5" in warning for warning in report["warnings"])


def test_at_a_fixed_rate_latency_counts_from_the_intended_start():
    with Slow(0.02) as server:
        (closed,) = results(server, "--warmup=0")
        report = bench(server, "--duration=1s", "--warmup=0", rates=200, concurrency=1)
    (row,) = report["results"]
    assert row["calls"] + row["unsent"] == 200 and row["calls"] <= 51
    # At most a quarter can be served, so the middle call has waited for a quarter of the run.
    assert row["latency_seconds"]["p50"] > 0.25 and closed["latency_seconds"]["p50"] >= 0.02
    assert "rate was not reached" in str(report["warnings"])


def test_a_rate_that_is_missed_is_named_and_a_slow_one_is_not_overstated():
    with Slow(0.1) as server:
        report = bench(server, "--duration=0.2s", "--warmup=0", rates="0.5,100")
    slow, missed = report["results"]
    assert slow["calls"] == 1 and slow["calls_per_second"]["median"] <= 0.5
    assert missed["calls"] > 4 and any(
        "not reached" in w and "100/s" in w for w in report["warnings"]
    )


def test_a_server_that_is_lost_in_the_last_run_fails_it(start_server):
    server = start_server()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(bench, server, "--duration=3s", "--warmup=0", code=1)
        eventually(lambda: server.metric("hashlane_bytes_total") > 10_000)
        server.process.kill()
    assert not running.result()["complete"] and running.result()["results"][0]["calls"] > 0


def test_each_backend_goes_first_in_turn():
    with Slow(0.01) as server:
        bench(server, "--duration=1ms", "--warmup=0", "--repeats=3", backends="a,b,c")
    assert "".join(server.backends) == "abc" + "bca" + "cab"


def test_a_server_that_never_answers_fails_the_run():
    with Slow(3) as server:
        (row,) = results(server, "--timeout=1s", "--warmup=0", concurrency=2, code=1)
    assert (row["calls"], row["errors"]) == (0, 2) and "--timeout" in row["first_error"]


def test_without_metrics_the_servers_figures_are_left_out(start_server):
    report = bench(start_server("--metrics-listen=off"))
    assert report["results"][0]["server_cpu_seconds_per_byte"] is None
    assert "They need metrics" in report["warnings"][-1]


def test_it_takes_a_token_for_calls_and_metrics_alike(start_server, tmp_path):
    (tmp_path / "tokens").write_text("secret\n")
    server = start_server("--token-file", tmp_path / "tokens")
    assert b"token" in hashlane("bench", "--server", server.address, code=1).stderr
    (row,) = results(server, env={"HASHLANE_TOKEN": "secret"})
    assert row["server_cpu_seconds_per_byte"]


def test_without_openssl_the_baseline_says_what_stood_in(server):
    flags = [flag for flag in BRIEF if flag != "--no-baseline"]
    command = ["bench", "--server", server.address, *flags, "--sizes=64", "--backends=cpu"]
    (local,) = json.loads(hashlane(*command, "--json=-", env={"PATH": ""}).stdout)["local"]
    assert local["implementation"] == "the sha2 crate"


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_its_server_ends_with_it_and_an_interrupt_keeps_the_results(tmp_path, ending):
    flags = ["--backends=cpu", "--duration=100s", "--warmup=0", "--json", tmp_path / "out.json"]
    with subprocess.Popen([HASHLANE, "bench", *flags], env=ENVIRONMENT) as running:
        children = Path(f"/proc/{running.pid}/task/{running.pid}/children")
        status = Path(f"/proc/{eventually(children.read_text).strip()}/stat")
        eventually(lambda: int(status.read_text().split()[13]) > 30)  # Its CPU time, in ticks.
        running.send_signal(ending)
    eventually(lambda: not status.exists() or " Z " in status.read_text())
    if ending == signal.SIGINT:
        report = json.loads((tmp_path / "out.json").read_text())
        assert running.returncode == 1 and not report["complete"]
        assert report["results"][0]["calls"] > 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_stored_report_is_compared_however_it_was_saved(server, tmp_path, encoding):
    old = json.loads(STORED.read_text())
    old["results"][0]["calls_per_second"] = dict.fromkeys(["median", "min", "max"], 1e-3)
    path = tmp_path / "old.json"
    path.write_text(json.dumps(old, indent=1), encoding, newline="\r\n")
    flags = ["--backends=cpu", "--sizes=64,65", "--concurrency=1", "--repeats=2"]
    command = ["bench", "--server", server.address, *BRIEF, *flags]
    printed = hashlane(*command, "--compare", path, "--json", path).stdout.decode()
    (line,) = (line for line in printed.splitlines() if line.startswith("cpu sha512/256 unary"))
    change = next(word for word in line.split() if word.endswith("%"))
    new = json.loads(path.read_text())["results"][0]["calls_per_second"]["median"]
    assert float(change[:-1]) == pytest.approx(100 * new / 1e-3, rel=1e-3)
    assert f"{change} ~" not in line
    assert f"{len(old['results']) - 1} only in the old run, 1 only in the new" in printed


def test_version_1_opens_and_todays_reports_have_all_its_fields(server):
    def fields(value, path=""):
        if isinstance(value, list):
            return {field for item in value for field in fields(item, path)}
        items = value.items() if isinstance(value, dict) else []
        return {path}.union(*(fields(item, f"{path}.{name}") for name, item in items))

    flags = [flag for flag in BRIEF if flag != "--no-baseline"]
    command = ["bench", "--server", server.address, *flags, "--sizes=64", "--compare", STORED]
    today = json.loads(hashlane(*command, "--json=-").stdout)
    assert fields(json.loads(STORED.read_text())) <= fields(today)


@pytest.mark.parametrize(
    ("flags", "code", "words"),
    [
        (["--backends=gpu"], 2, "cpu"),
        (["--calls=soap"], 2, "unary, stream"),
        (["--sizes=5GiB"], 2, "4GiB"),
        (["--concurrency=0"], 2, "from 1"),
        (["--rates=nan"], 2, "calls per second"),
        (["--rates=5", "--concurrency=1,2"], 2, "one number"),
        (["--kernel=abacus"], 2, "unknown kernel"),
        (["--json=x", "--html=./x"], 2, "same file"),
        (["--csv=x", "--html=./x"], 2, "--html and --csv name"),
        (["--backends=cpu/abacus"], 2, "unknown kernel"),
        (["--backends=fpga/basic,fpga/abacus"], 2, "hls/hls-2"),
        (["--mix=1KiB:0"], 2, "weight above 0"),
        (["--mix=missing"], 2, "neither a folder nor a list"),
        (["--source=a=."], 2, "--calls objects"),
        (["--saturate", "--rates=5"], 2, "cannot be used with"),
        (["--max-regression=10%"], 2, "--compare"),
        (["--max-regression=10%", f"--compare={STORED}", "--repeats=1"], 2, "spread"),
        (["--plugin=missing.so"], 1, "refused plugin"),
        (["--json=missing/x.json"], 1, "No such file"),
        (["--compare=missing.json"], 1, "No such file"),
        (["--compare=text"], 1, "not JSON"),
        (["--compare=other.json"], 1, "not what hashlane bench"),
        (["--compare=later.json"], 1, "version 2"),
        (["--backends=hls", "-a", "md5"], 1, "nothing was measured"),
    ],
)
def test_mistakes_are_refused_before_any_load(tmp_path, flags, code, words):
    later = json.dumps({"format": "hashlane-bench", "version": 2})
    for name, text in {"text": "hello", "other.json": "[]", "later.json": later}.items():
        (tmp_path / name).write_text(text)
    done = hashlane("bench", "--duration=1h", *flags, code=code, cwd=tmp_path, timeout=60)
    assert words in done.stderr.decode() and len(list(tmp_path.iterdir())) == 3
