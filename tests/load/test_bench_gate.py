"""`hashlane bench` accepts or rejects a deployment: its limits, stages and timeline."""

import contextlib
import json
import re
import signal
import subprocess
import time

import pytest

from tests.support.bench import BRIEF, bench, results
from tests.support.pki import Authority
from tests.support.proxies import haproxy
from tests.support.slow_server import Slow
from tests.support.tools import eventually, hashlane
from tools.served import ENVIRONMENT, HASHLANE

ANY = ["--backends=any", "--sizes=64", *BRIEF[1:]]


def against(server, *flags, code):
    done = hashlane("bench", "--server", server.address, *ANY, *flags, code=code)
    return done.stdout.decode(), done.stderr.decode()


@pytest.mark.parametrize("load", ["--rates=20", "--concurrency=2", "--stages=10:200ms,20:200ms"])
def test_the_p99_is_a_limit_in_every_mode(load):
    with Slow(0.02) as server:
        against(server, load, "--max-p99=20s", "--max-errors=0", code=0)
        printed, said = against(server, load, "--max-p99=5ms", code=1)
    assert re.search(r"which is [\d.]+ m?s over the --max-p99 of 5.00 ms", said)
    assert "Breaches of the limits" in printed


def test_unsent_calls_are_shown_and_count_as_errors():
    flags = ["--rates=1000", "--concurrency=1", "--duration=200ms", "--warmup=0"]
    with Slow(0.5) as server:
        printed, said = against(server, *flags, code=0)
        assert "0 + 199 unsent" in printed and "199 of its calls were never sent" in said
        against(server, *flags, "--max-errors=99.6%", code=0)
        _, said = against(server, *flags, "--max-errors=10%", code=1)
    assert "99.5%, and 179 more than the --max-errors of 10% allows" in said


def test_refusals_count_as_errors(start_server):
    server = start_server("--max-streams=1")
    load = {"calls": "stream", "sizes": "4MiB", "concurrency": 8}
    (row,) = results(server, "--duration=300ms", "--max-errors=1%", code=1, **load)
    assert row["errors"] > 0 and row["breaches"][0]["errors"] > 0


def test_a_skipped_case_does_not_pass_the_limits(server):
    lists = {"backends": "cpu,hls", "algorithms": "md5"}
    bench(server, **lists)
    assert bench(server, "--max-errors=0", code=1, **lists)["lacks_cases"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--rates=10,100,10", "--stages runs rates"),
        ("--stages=10:1s --duration=1s", "cannot be used with"),
        ("--stages=10:1s --rates=5", "cannot be used with"),
        ("--stages=10", "RATE:TIME"),
        ("--stages=0:1s", "only pauses"),
        ("--stages=1:1s --concurrency=1,2", "one number"),
        ("--max-errors=5", "with its sign"),
        ("--batch-items=5", "--calls batch"),
        ("--metrics=127.0.0.1:1", "--server"),
        ("--tls-ca=ca.pem", "--server"),
        ("--calls=objects --source=a=. --sizes=1", "their own sizes"),
    ],
)
def test_no_flag_is_ignored(words, cause):
    assert cause in hashlane("bench", *words.split(), code=2).stderr.decode()


def test_no_value_is_dropped_in_silence():
    with Slow(0) as server:
        _, said = against(server, "--sizes=64", "--max-p99=1ms", "--max-p99", "1m", code=0)
    assert (
        "--sizes or --mix has a value twice" in said and "--max-p99 is given more than once" in said
    )


def test_stages_follow_one_another_and_each_second_has_its_figures(server):
    (row,) = results(server, stages="20:1s,0:1s,100:500ms,40:500ms", calls="unary")
    offered = [second["offered_per_second"] for second in row["timeline"]]
    assert offered[:3] == [20, 0, 70] and row["calls"] == 90 and row["rate"] == 30
    assert sum(second["answered_per_second"] for second in row["timeline"]) == 90
    first, pause, *_ = row["timeline"]
    assert 0 < first["p50_seconds"] <= first["p99_seconds"] and pause["p99_seconds"] is None


@contextlib.contextmanager
def under_load(address, *flags, has_begun):
    command = [HASHLANE, "bench", "--server", address, "--no-baseline", "--warmup=0", "--json=-"]
    with subprocess.Popen([*command, *flags], env=ENVIRONMENT, stdout=subprocess.PIPE) as process:
        eventually(has_begun)
        yield process


@pytest.mark.parametrize("call", ["unary", "http"])
def test_a_server_that_stops_for_two_seconds_shows_a_breach_of_two(start_server, call):
    server = start_server()
    flags = ["--stages=100:6s", f"--calls={call}", "--max-p99=500ms"]
    with under_load(
        server.address, *flags, has_begun=lambda: server.metric("hashlane_bytes_total") > 1e6
    ) as load:
        server.process.send_signal(signal.SIGSTOP)
        time.sleep(2)
        server.process.send_signal(signal.SIGCONT)
        (row,) = json.load(load.stdout)["results"]
    (breach,) = row["breaches"]
    assert load.returncode == 1 and abs(breach["seconds"] - 2) <= 1 and breach["has_ended"]
    assert min(second["answered_per_second"] for second in row["timeline"]) == 0


@pytest.mark.parametrize(("max_errors", "code"), [("20%", 0), ("0", 1)])
def test_a_spike_at_three_replicas_of_which_one_is_killed(
    start_server, delayed, tmp_path, max_errors, code
):
    # Each call takes a while, so the killed replica has some in hand.
    replicas = [start_server(env=delayed(2)) for _ in range(3)]
    flags = [f"--metrics={replica.metrics_address}" for replica in replicas]
    flags += ["--stages=30:1s,300:2s,30:2s", "--backends=delayed", "--sizes=64"]
    flags += [f"--max-errors={max_errors}", "--html", tmp_path / "page.html"]

    def is_in_spike():
        return replicas[0].metric("hashlane_bytes_total") > 100 * 64

    with (
        haproxy(tmp_path, replicas) as address,
        under_load(address, *flags, has_begun=is_in_spike) as load,
    ):
        replicas[0].process.send_signal(signal.SIGSTOP)
        time.sleep(0.2)
        replicas[0].process.kill()
        (row,) = json.load(load.stdout)["results"]
    assert load.returncode == code and row["errors"] > 0 and row["timeline"][4]["errors"] == 0
    assert all(breach["has_ended"] for breach in row["breaches"]) and (row["breaches"] or not code)
    assert "Timeline: delayed" in (tmp_path / "page.html").read_text()


def test_the_replicas_metrics_give_the_cores_unless_one_is_left_out(start_server, tmp_path):
    replicas = [start_server() for _ in range(2)]
    flags = [f"--metrics=http://{replica.metrics_address}/metrics" for replica in replicas]
    with haproxy(tmp_path, replicas) as address:

        def row(*metrics):
            load = {"stages": "100:2s", "sizes": "1MiB"}
            return results(None, "--server", address, *metrics, **load)[0]

        before = sum(replica.cpu_seconds() for replica in replicas)
        cores = row(*flags)["server_cores"]
        spent = sum(replica.cpu_seconds() for replica in replicas) - before
        assert 2 * cores["mean"] == pytest.approx(spent, rel=0.3) and cores["peak"] > 0
        assert row(flags[0])["server_cores"] is None
    done = hashlane("bench", "--server", replicas[0].address, f"--metrics={address}", code=1)
    assert f"--metrics http://{address}/metrics" in done.stderr.decode()


@pytest.mark.parametrize("way", ["plain", "unix", "tls"])
def test_http_calls_check_every_digest(start_server, tmp_path, way):
    authority = Authority(tmp_path, "authority")
    certificate, key = authority.issue("server")
    (tmp_path / "tokens").write_text("a-token-for-this-test\n")
    flags = {
        "unix": [f"--listen=unix:{tmp_path}/s"],
        "tls": ["--tls-cert", certificate, "--tls-key", key],
    }
    server = start_server("--token-file", tmp_path / "tokens", *flags.get(way, []))
    where = ["--server", server.address]
    where += ["--tls-ca", authority.certificate] * (way == "tls")
    lists = {"calls": "http", "sizes": "0,1000,1MiB", "algorithms": "sha512/256,md5+sha256"}
    rows = results(None, *where, env={"HASHLANE_TOKEN": "a-token-for-this-test"}, **lists)
    assert len(rows) == 6 and all(row["calls"] > 0 == row["errors"] + row["wrong"] for row in rows)


@pytest.mark.full
def test_saturate_warns_when_the_generator_gives_out(server):
    """On one thread, making a small call costs more than answering it."""
    flags = ["--saturate", "--duration=300ms", "--connections=1", "--max-p99=1s"]
    report = bench(server, *flags, sizes=0)
    assert report["results"][0]["saturation"]["limit"] == "generator"
    assert any("gave out first" in warning for warning in report["warnings"])


def test_calls_that_fail_do_not_keep_a_p99(start_server):
    server = start_server("--max-streams=1")
    load = ["--server", server.address, "--backends=fpga", "--sizes=256KiB", "--stages=400:500ms"]
    said = hashlane("bench", *load, *BRIEF[1:], "--max-p99=1m", code=1).stderr
    assert b"--max-p99's remainder" in said
    hashlane("bench", *load, *BRIEF[1:], "--max-p99=1m", "--max-errors=99.9%")
