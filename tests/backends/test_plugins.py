"""Loading plugins, refusing them, and living with one that fails."""

import json
import re
import signal
import time

import grpc
import pytest

from tests.support.plugins import EXAMPLE, HANGS, compile_plugin
from tests.support.tools import eventually, hashlane
from tests.support.wire import MIB, Code, digest, refused, split

WATCHDOG = ["--watchdog", "1s"]


def refusal(*arguments, **options):
    done = hashlane(*arguments, code=1, **options)
    assert done.stdout == b"" and b"refused plugin" in done.stderr
    return done.stderr.decode()


def listed(*flags, **options):
    backends = json.loads(hashlane("backends", "--json", *flags, **options).stdout)["backends"]
    return {backend["name"]: backend for backend in backends}


def answers(stub):
    try:
        return stub.hash(b"abc", backend="faulty").digest == digest(b"abc")
    except grpc.RpcError:
        return False


def test_the_example_passes_selftest():
    lines = hashlane("selftest", "--plugin", EXAMPLE, "--backend", "openssl").stdout.splitlines()
    assert len(lines) == 5
    assert all(line.startswith(b"openssl (") and line.endswith(b": ok") for line in lines)


@pytest.mark.parametrize("slots", [1, 7])
def test_the_host_fills_the_slots_keeps_its_promises_and_closes(faulty, slots):
    hashlane("selftest", "--backend", "faulty", env=faulty.env(slots=slots))
    assert (faulty.control.most_held, faulty.control.closes) == (slots, 1)


def test_sum_closes_the_device_before_it_exits(faulty):
    done = hashlane("sum", "--backend", "faulty", input=b"abc", env=faulty.env())
    assert done.stdout.split()[0].decode() == digest(b"abc").hex()
    assert faulty.control.closes == 1


def test_selftest_finds_a_fault_too_rare_for_the_known_answers(faulty):
    faulty.control.flip_every = 500
    done = hashlane("selftest", "--backend", "faulty", env=faulty.env(), code=1)
    assert re.search(rb"FAILED: .* [0-9a-f]{56,}.* [0-9a-f]{56,}", done.stdout)


def test_a_bare_name_is_a_file_in_the_current_folder():
    assert "openssl" in listed("--plugin", EXAMPLE.name, cwd=EXAMPLE.parent)
    assert "No such file" in refusal("backends", "--plugin", "libc.so.6")


def test_several_plugins_by_flags_or_by_the_variable(faulty):
    both = {"openssl", "faulty"}
    assert both <= set(listed("--plugin", EXAMPLE, "--plugin", faulty.library, env=faulty.env()))
    variable = {"HASHLANE_PLUGIN": f":{EXAMPLE}:{faulty.library}"}
    assert both <= set(listed(env=faulty.env() | variable))
    assert not both & set(listed(env={"HASHLANE_PLUGIN": ""}))


def test_a_model_reports_its_cycles_and_projected_speed(start_server, faulty, data):
    server = start_server(env=faulty.env(projected=312e6, families=1))
    described = {b.name: b.projected_bytes_per_second for b in server.stub.describe().backends}
    assert (described["cpu"], described["faulty"]) == (0, 312e6)
    assert listed("--server", server.address)["faulty"]["projected_bytes_per_second"] == 312e6
    assert b" 312 MB/s " in hashlane("backends", "--server", server.address).stdout
    assert server.stub.hash(data[:MIB], backend="faulty").simulated_cycles == MIB
    assert server.metric("hashlane_simulated_cycles_total", backend="faulty") == MIB
    with refused(Code.FAILED_PRECONDITION, "does not have sha256"):
        server.stub.hash(algorithm="sha256", backend="faulty")


@pytest.mark.parametrize("command", ["serve", "sum", "backends", "selftest"])
def test_a_missing_plugin_stops_every_command(command, tmp_path):
    error = refusal(command, "--plugin", tmp_path / "absent.so")
    assert "absent.so" in error and "No such file" in error


def test_a_file_that_is_no_library_is_refused():
    assert "cannot be loaded" in refusal("backends", "--plugin", __file__)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("int other;", "does not define hashlane_plugin_entry"),
        ("void absent(void); void hashlane_plugin_entry(void) { absent(); }", "symbol: absent"),
    ],
)
def test_a_library_that_lacks_a_symbol_is_refused(tmp_path, source, reason):
    (tmp_path / "other.c").write_text(source)
    library = compile_plugin(tmp_path / "other.c", tmp_path / "other.so")
    assert reason in refusal("backends", "--plugin", library)


@pytest.mark.parametrize(
    ("setting", "value", "reason"),
    [
        ("defect", "no-table", "no table"),
        ("defect", "version", "ABI version 99"),
        *[("defect", f"null-{f}", f"{f} function") for f in ("open", "submit", "poll", "close")],
        ("defect", "open-fails", "no board in slot 3"),
        ("defect", "open-fails-silently", "no reason"),
        ("defect", "open-hangs", "did not open within"),
        ("defect", "no-name", "1 to 32"),
        *[("name", name, "1 to 32") for name in ("", "Board", "my board", "x" * 33)],
        *[("name", name, f"{name} is reserved") for name in ("auto", "cpu", "fpga", "hls")],
        *[("slots", slots, f"{slots} slots") for slots in (0, 1025)],
        *[("families", bits, "no known family") for bits in (0, 4)],
        *[("projected", speed, "projected speed") for speed in ("-1", "nan", "inf")],
        ("named", "sha3-256:5", "5 lanes are more than its 4 slots"),
        *[("named", f"sha3-256:0:{hz}", "projected clock rate") for hz in ("-1", "nan", "inf")],
    ],
)
def test_a_defective_plugin_is_refused(faulty, setting, value, reason):
    assert reason in refusal("backends", *WATCHDOG, env=faulty.env(**{setting: value}))


def test_two_plugins_of_one_name_are_refused(faulty):
    flags = ["--plugin", EXAMPLE, "--plugin", faulty.library]
    error = refusal("backends", *flags, env=faulty.env(name="openssl"))
    assert "already has the name openssl" in error and faulty.library.name in error


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("flip_every", "bytes gave"),
        ("error_every", "error 5"),
        ("stray_every", "did not hold"),
        *[(hang, "hung") for hang in HANGS],
    ],
)
def test_a_plugin_that_fails_its_known_answers_is_refused(faulty, fault, reason):
    setattr(faulty.control, fault, 1)
    error = refusal("backends", *WATCHDOG, env=faulty.env())
    assert "known-answer test" in error and reason in error


def test_an_error_fails_only_its_own_request(start_server, faulty, data):
    stub = start_server(env=faulty.env()).stub
    faulty.control.error_every = faulty.control.jobs + 10
    with refused(Code.UNAVAILABLE, "faulty", "error 5"):
        stub.stream(split(data[:MIB], 50_000), backend="faulty")
    assert answers(stub) and faulty.control.errors == 1


@pytest.mark.parametrize("hang", HANGS)
def test_a_hang_fails_requests_until_the_device_recovers(start_server, faulty, data, hang):
    stub = start_server(*WATCHDOG, "--retest-interval", "20ms", env=faulty.env()).stub
    known_answers = faulty.control.jobs
    setattr(faulty.control, hang, 1)
    with refused(Code.UNAVAILABLE, "faulty", "hung"):
        stub.batch(split(data[:1000], 10), backend="faulty")
    jobs = faulty.control.jobs
    # Thirty more watchdogs would outlast the deadline.
    deadline = time.monotonic() + 20
    assert not any(answers(stub) for _ in range(30)) and time.monotonic() < deadline
    assert stub.hash(b"abc").backend == "cpu"

    setattr(faulty.control, hang, 0)
    faulty.control.hang_ms = 0
    eventually(lambda: answers(stub))
    assert faulty.control.jobs == jobs + known_answers + 1, "the rest of the batch must not run"
    assert stub.hash(data[:MIB], backend="faulty").digest == digest(data[:MIB])


def test_a_slow_device_that_keeps_finishing_jobs_is_not_hung(start_server, faulty):
    stub = start_server(*WATCHDOG, env=faulty.env(slots=16)).stub
    faulty.control.hang_ms, faulty.control.block_poll_every = 100, 1
    assert stub.batch([b"abc"] * 16, backend="faulty").digests == [digest(b"abc")] * 16


def test_a_lost_job_is_polled_slowly_and_does_not_delay_the_exit(start_server, faulty):
    server = start_server(*WATCHDOG, env=faulty.env())
    faulty.control.withhold_every = 1
    assert not answers(server.stub)
    polls, start = faulty.control.polls, time.monotonic()
    time.sleep(0.5)
    assert faulty.control.polls - polls < 100 * (time.monotonic() - start)
    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait() == 0 and faulty.control.closes == 0


def test_a_device_that_returns_a_stray_job_is_never_used_again(start_server, faulty):
    stub = start_server(env=faulty.env()).stub
    jobs = faulty.control.jobs
    for faulty.control.stray_every in (1, 0):
        with refused(Code.UNAVAILABLE, "no longer used"):
            stub.hash(backend="faulty")
    assert (faulty.control.jobs, faulty.control.closes) == (jobs + 1, 0)
