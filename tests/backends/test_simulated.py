"""What is special about the simulated backends. The other files treat them like any backend."""

import json
import shutil
import sys

import pytest

from tests.support import model
from tests.support.bench import results
from tests.support.tools import eventually, hashlane, program, run
from tests.support.wire import KIB, MIB, OpenStream, digest
from tools.hardware import synthesize, tables
from tools.hardware.circuits import VARIANTS
from tools.served import BUILD, ROOT

SERVED = {"fpga": "interleaved", "hls": "hls-1"}
HLS = ROOT / "backends/hls"
FIGURES = json.loads(synthesize.DATA.read_text())
each_model = pytest.mark.parametrize("name", SERVED)


def test_the_synthesis_figures_are_those_of_todays_rtl():
    kept = [
        run for run in synthesize.EVERY_RUN if run.interface in FIGURES.get(run.variant.name, {})
    ]
    stale = [run.name for run in synthesize.RUNS + kept if not run.is_current(FIGURES)]
    assert not stale, "run make synth"
    pages = [ROOT / "docs/hardware.md", ROOT / "docs/studies/synthesis.md"]
    for text in tables.sections(FIGURES).values():
        assert any(text in page.read_text() for page in pages)


@each_model
def test_describe_projects_from_the_synthesis_figures(stub, name):
    (backend,) = (backend for backend in stub.describe().backends if backend.name == name)
    assert backend.available and backend.simulated
    megabits = FIGURES[SERVED[name]]["axis64"]["mbit_per_second"]
    assert backend.projected_bytes_per_second == megabits * 1e6 / 8


@pytest.mark.parametrize(
    ("backend", "algorithm", "variant", "block_cycles", "size", "tolerance"),
    [
        ("fpga", "sha256", "sha256-folded", 64, "64KiB", 0.02),
        ("fpga", "sha224", "sha256-folded", 64, "64KiB", 0.02),
        # Each job also moves its state of 200 bytes in and out.
        ("fpga", "sha3-256", "keccak", 25, "256KiB", 0.04),
        ("hls", "sha256", "sha256-hls", 69, "64KiB", 0.02),
    ],
)
def test_each_family_runs_on_its_own_core(
    server, data, backend, algorithm, variant, block_cycles, size, tolerance
):
    def cycles(blocks):
        message = data[: VARIANTS[variant].block_bytes * blocks]
        reply = server.stub.hash(message, algorithm=algorithm, backend=backend)
        assert reply.digest == digest(message, algorithm)
        return reply.simulated_cycles

    assert cycles(30) - cycles(10) == 20 * block_cycles
    (row,) = results(server, backends=backend, algorithms=algorithm, sizes=size)
    megabits = row["simulated"]["projected_hardware_bytes_per_second"] * 8e-6
    figures = FIGURES[variant][f"axis{VARIANTS[variant].buses[0]}"]
    assert megabits == pytest.approx(figures["mbit_per_second"], rel=tolerance)


@pytest.mark.full
def test_an_operator_chooses_the_variant_at_build_time():
    check = [program("cargo"), "run", "--locked", "-p", "hashlane-fpga", "--example", "check"]
    for variant, code, words in [
        ("sha1", 101, b"choose from basic, precomputed"),
        (
            "array-2",
            0,
            b"Array of 2 interleaved cores; SHA-256: Folded; Keccak: A round a cycle: ok",
        ),
    ]:
        done = run(*check, cwd=ROOT, env={"HASHLANE_FPGA_VARIANT": variant}, code=code)
        assert words in done.stdout + done.stderr


@each_model
def test_selftest(name):
    assert hashlane("selftest", "--backend", name).stdout.count(b": ok\n") == 5


def test_the_committed_verilog_is_what_the_hls_source_compiles_to():
    run(sys.executable, HLS / "generate.py", "--check")


def test_the_hls_source_runs_as_plain_python():
    state = int.from_bytes(b"".join(word.to_bytes(8) for word in model.INITIAL["sha512"]))
    block = int.from_bytes(b"abc\x80".ljust(127, b"\0") + b"\x18")
    script = f"import sha2; print(sha2.compress({state}, {block}))"
    result = int(run(ROOT / ".tools/hls/bin/python", "-B", "-c", script, cwd=HLS).stdout)
    assert result.to_bytes(64) == digest(b"abc", "sha512")


@each_model
def test_cycles_come_from_the_models_clock(start_server, data, name):
    server = start_server()
    (lanes,) = (b.lanes for b in server.stub.describe().backends if b.name == name)
    per_block = FIGURES[SERVED[name]]["axis64"]["cycles_per_block"]

    def cycles(blocks):
        return server.stub.hash(data[: 128 * blocks], backend=name).simulated_cycles

    assert cycles(30) - cycles(10) == pytest.approx(20 * per_block * lanes, abs=16)

    # The reply gives a latency for each item, and the metric counts each busy cycle once.
    before = server.metric("hashlane_simulated_cycles_total", backend=name)
    reply = server.stub.batch([data[: 8 * KIB]] * lanes, backend=name)
    busy = server.metric("hashlane_simulated_cycles_total", backend=name) - before
    assert busy == pytest.approx(65 * per_block * lanes, rel=0.03)
    assert reply.simulated_cycles == pytest.approx(busy * lanes, rel=0.03)


def test_a_saturated_simulator_does_not_hold_up_its_connection(start_server, data):
    server = start_server()
    streams = [OpenStream(server.stub, backend="fpga") for _ in range(16)]
    for stream in streams:
        for _ in range(16):
            stream.send(data=data[:MIB])
    eventually(lambda: server.metric("hashlane_bytes_total", backend="fpga") > 4 * MIB)
    for _ in range(20):
        assert server.stub.hash(b"abc", backend="cpu").digest == digest(b"abc")
    assert server.metric("hashlane_bytes_total", backend="fpga") < 128 * MIB, "they had to wait"
    for stream in streams:
        stream.call.cancel()
        stream.close()


def test_the_waveform_shows_one_request():
    output = run("make", "-s", "-C", ROOT, "waveform", "MESSAGE=it's $$1").stdout
    assert digest(b"it's $1").hex().encode() in output
    waveform = (BUILD.parent / "waveform.vcd").read_text()
    assert "s_tvalid_i" in waveform and "t1_q" in waveform and waveform.count("\n#") > 600


@pytest.mark.full
@pytest.mark.timeout(3600)
def test_a_build_without_verilator_serves_the_cpu_and_says_why(tmp_path):
    absent = tmp_path / "verilator"
    absent.symlink_to(shutil.which("false"))
    path = {"PATH": f"{tmp_path}:{run('printenv', 'PATH').stdout.decode().strip()}"}
    target = BUILD.parent / "without-verilator"
    build = [program("cargo"), "build", "--locked", "-p", "hashlane", "--target-dir", target]
    required = path | {"HASHLANE_REQUIRE_SIMULATORS": "1"}
    assert b"Verilator was not installed" in run(*build, cwd=ROOT, env=required, code=101).stderr
    assert b"building without the fpga backend" in run(*build, cwd=ROOT, env=path).stderr
    command = target / "debug/hashlane"
    assert b"Verilator was not installed" in run(command, "backends").stdout
    assert run(command, "sum").stdout.startswith(digest(b"").hex().encode())
    assert b"not available" in run(command, "sum", "--backend", "fpga", code=1).stderr
