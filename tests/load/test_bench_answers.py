"""What `hashlane bench` concludes. Its delays are so long that a busy machine cannot hide them."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.bench import BRIEF, bench
from tests.support.slow_server import Slow
from tests.support.tools import eventually, hashlane

REPEATED = [*BRIEF, "--repeats=3"]
ONE_CASE = [*REPEATED, "--backends=any", "--sizes=64", "--concurrency=1"]


def test_several_servers_are_compared_and_the_winner_is_named():
    with Slow(0.01) as fast, Slow(0.2) as slow:
        servers = [f"--server={slow.address}", f"--server={fast.address}"]
        printed = hashlane("bench", *servers, *ONE_CASE).stdout.decode()
        report = json.loads(hashlane("bench", *servers, *ONE_CASE, "--json=-").stdout)
    title, _, verdict = printed.splitlines()[:3]
    assert title == "Fastest, as measured"
    assert re.search(rf"any at {fast.address} +[\d.]+×.* any at {slow.address} ", verdict)
    addresses = [slow.address, fast.address]
    assert [row["server"] for row in report["results"]] == addresses
    assert [server["address"] for server in report["servers"]] == addresses
    assert report["server"] == report["servers"][0]


def test_each_server_goes_first_in_turn():
    with Slow(0.01) as one, Slow(0.01) as other:
        bench(one, "--server", other.address, "--duration=1ms", "--warmup=0", "--repeats=3")
    turns = sorted([(time, "a") for time in one.times] + [(time, "b") for time in other.times])
    assert "".join(name for _, name in turns) == "ab" + "ba" + "ab"


def test_a_backend_that_only_one_server_has_is_skipped_on_the_other(server, start_server):
    other = start_server("--variant=cpu/portable")
    report = bench(server, "--server", other.address, backends="cpu,cpu/portable")
    assert len(report["results"]) == 3
    assert f"cpu/portable at {server.address}" in report["skipped"][0]
    flags = [f"--server={other.address}", f"--server={server.address}", "--max-regression=99"]
    done = hashlane("bench", *flags, *REPEATED, "--backends=cpu,cpu/portable", "--sizes=64", code=1)
    assert f"cpu/portable at {server.address} no longer runs" in done.stderr.decode()


def test_it_says_where_curves_cross(start_server, delayed):
    # The plugin needs 50 ms for any message, and the other server more for 40 KiB.
    server = start_server(env=delayed(50, whole=True))
    with Slow(0.01, seconds_per_mib=1) as other:
        flags = [f"--server={server.address}", f"--server={other.address}", *BRIEF]
        flags += ["--backends=delayed", "--sizes=1KiB,256KiB", "--concurrency=1", "--repeats=2"]
        printed = hashlane("bench", *flags).stdout.decode()
    crossing = f"delayed at {server.address} overtakes delayed at {other.address} at about"
    assert re.search(rf"{crossing} [\d.]+ KiB\.", printed)
    assert "is estimated from the measured points" in printed


def test_a_simulator_competes_only_by_its_projection(server):
    flags = [*BRIEF, "--backends=cpu,fpga,hls", "--sizes=64KiB", "--concurrency=1"]
    printed = hashlane("bench", "--server", server.address, *flags).stdout.decode()
    title, _, verdict = printed.splitlines()[:3]
    # One message uses a quarter of the interleaved core.
    assert "projected" in title and re.search(r" hls +2\.\d+× +fpga ", verdict)
    assert "as measured" not in printed


@pytest.mark.parametrize(
    ("repeats", "tolerance"), [(1, 0.4), pytest.param(3, 0.1, marks=pytest.mark.full)]
)
def test_saturate_finds_the_capacity_of_a_plugin(start_server, delayed, repeats, tolerance):
    server = start_server(env=delayed(30))
    flags = ["--saturate", "--max-p99=2s", f"--repeats={repeats}"]
    found = bench(server, *flags, backends="delayed", sizes=64)["results"][0]["saturation"]
    assert found["calls_per_second"]["median"] == pytest.approx(1000 / 30, rel=tolerance)
    assert found["limit"] == "throughput"


@pytest.mark.full
def test_saturate_has_no_answer_if_its_repeats_disagree():
    """With two servers the searches take turns, so the second one's calls mark a repeat's end."""
    with Slow(0.02) as noisy, Slow(0.02) as steady, ThreadPoolExecutor(1) as thread:
        flags = ["--server", steady.address, "--saturate", "--max-p99=2s", "--repeats=2"]
        run = thread.submit(bench, noisy, *flags, backends="any", code=1)
        eventually(lambda: steady.times, seconds=120)
        noisy.seconds = 0.05
        row = run.result()["results"][0]
    assert row["saturation"]["repeats_disagree"] and row["rate"] is None


def test_saturate_fails_if_no_rate_keeps_the_p99():
    with Slow(0.005) as server:
        flags = ["--saturate", "--max-p99=1ms", "--sizes=64", "--backends=any"]
        done = hashlane("bench", "--server", server.address, *BRIEF, *flags, code=1)
    assert b"no rate held" in done.stderr and b"latency" in done.stdout


@pytest.mark.parametrize("load", ["--concurrency=1", "--rates=4"])
def test_a_regression_fails_the_run_and_an_improvement_does_not(tmp_path, load):
    def run(server, *flags, code=0):
        command = [
            "bench",
            "--server",
            server.address,
            *REPEATED,
            "--backends=any",
            "--sizes=64",
            load,
        ]
        return hashlane(*command, *flags, cwd=tmp_path, code=code).stderr.decode()

    with Slow(0.05) as fast, Slow(0.2) as slow:
        run(fast, "--json=fast")
        run(slow, "--json=slow")
        assert "regression: any" in run(slow, "--compare=fast", "--max-regression=10%", code=1)
        assert "regression" not in run(fast, "--compare=slow", "--max-regression=10%")
        both = run(fast, "--server", slow.address, "--max-regression=10", code=1)
        assert f"regression: any at {slow.address}" in both
        both = run(slow, "--server", fast.address, "--compare=fast", "--max-regression=50", code=1)
        assert f"regression: any at {slow.address}" in both
        other_case = [
            "--compare=slow",
            "--max-regression=10%",
            "-a",
            "sha512/256",
            "--calls=stream",
        ]
        assert "share no case" in run(fast, *other_case, code=1)


@pytest.mark.parametrize(
    ("least", "median", "most", "threshold", "code"),
    [(2, 2, 2, 10, 1), (2, 2, 2, 90, 0), (0.1, 2, 9, 10, 0)],
)
def test_a_regression_must_pass_the_threshold_and_the_spread(
    tmp_path, least, median, most, threshold, code
):
    with Slow(0.1) as server:
        command = ["bench", "--server", server.address, *ONE_CASE]
        old = json.loads(hashlane(*command, "--json=-").stdout)
        speed = old["results"][0]["bytes_per_second"]
        factors = {"min": least, "median": median, "max": most}
        speed |= {name: factor * speed["median"] for name, factor in factors.items()}
        (tmp_path / "old").write_text(json.dumps(old))
        hashlane(
            *command, "--compare", tmp_path / "old", f"--max-regression={threshold}", code=code
        )
