"""Variants as backends, and `hashlane model`."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.support.bench import BRIEF, results
from tests.support.tools import hashlane, program
from tests.support.wire import Code, digest, refused
from tools.hardware import synthesize
from tools.hardware.circuits import VARIANTS

NO_TOOLS = {"PATH": ""}


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    program("verilator")
    return {"HASHLANE_MODEL_CACHE": str(tmp_path_factory.mktemp("cache") / "with a space")}


@pytest.fixture
def core(tmp_path):
    hashlane("model", "example", tmp_path / "core")
    return tmp_path / "core"


def change(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def describe(core, **fields):
    file = core / "circuit.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | fields))


def test_a_kernel_is_a_backend_beside_the_plain_one(start_server):
    assert hashlane("sum", "--backend=CPU/Portable").stdout.startswith(digest(b"").hex().encode())
    server = start_server("--variant=cpu/portable")
    described = server.stub.describe()
    assert {each.name: each.kernel for each in described.backends}["cpu/portable"] == "portable"
    assert list(described.route) == ["cpu", "openssl"]
    assert server.stub.hash(b"abc", backend="cpu/portable").backend == "cpu/portable"
    assert server.metric("hashlane_bytes_total", backend="cpu/portable") == 3


def test_a_request_never_starts_a_build(start_server, tmp_path):
    server = start_server("--model-cache", tmp_path / "cache")
    with refused(Code.INVALID_ARGUMENT, "fpga/basic", "--variant"):
        server.stub.hash(backend="fpga/basic")
    assert not (tmp_path / "cache").exists()


def test_circuits_are_built_once_and_run_side_by_side(start_server, cache):
    names = ["fpga/unrolled-2", "hls/hls-1"]
    rows = results(None, backends=",".join(["cpu/portable", *names]), sizes="16KiB", env=cache)
    figures = json.loads(synthesize.DATA.read_text())
    for name, row in zip(names, rows[1:], strict=True):
        own = figures[name.split("/")[1]]["axis64"]
        assert row["backend"] == name and row["simulated"]["area_luts"] == own["lut4"]
        cycles = row["simulated"]["cycles_per_byte"] * 128
        assert cycles == pytest.approx(own["cycles_per_block"], rel=0.03)

    built = hashlane("model", "build", *names, env=cache | NO_TOOLS)
    assert not built.stderr and all(
        map(Path.is_file, map(Path, built.stdout.decode().splitlines()))
    )
    listed = hashlane("model", "list", env=cache).stdout.decode().splitlines()[1:]
    assert len(listed) == len(VARIANTS)
    assert [line.split()[0] for line in listed if " yes " in line] == names
    printed = hashlane("sum", "--backend=hls/hls-1", input=b"abc", env=cache | NO_TOOLS).stdout
    assert printed.startswith(digest(b"abc").hex().encode())
    server = start_server("--route=fpga/unrolled-2", "--variant=hls/hls-1", env=cache | NO_TOOLS)
    assert server.stub.hash(b"abc").backend == "fpga/unrolled-2"


def test_the_example_is_measured_unchanged(core, cache):
    title = 'Ours, "100%" \\n and é'
    describe(core, mhz=100, lut4=2000, title=title)
    lists = {"backends": "small-sha256", "algorithms": "sha256,sha224", "sizes": "64KiB,300KiB"}
    rows = results(None, "--plugin", core, env=cache, **lists)
    assert len(rows) == 4
    for row in rows:
        assert row["calls"] > 0 and row["simulated"]["area_luts"] == 2000
        projected = row["simulated"]["projected_hardware_bytes_per_second"]
        assert projected == pytest.approx(100e6 * 64 / 66, rel=0.01)
    listed = hashlane("backends", "--json", "--plugin", core, env=cache | NO_TOOLS).stdout
    assert json.loads(listed)["backends"][-1]["kernel"] == title
    copy = shutil.copytree(core, core.parent / "copy")
    assert not hashlane("model", "build", copy, env=cache | NO_TOOLS).stderr
    describe(core, mhz=50, lut4=3000)
    listed = hashlane("backends", "--json", "--plugin", core, env=cache | NO_TOOLS).stdout
    (family,) = json.loads(listed)["backends"][-1]["families"]
    assert (family["projected_clock_hz"], family["area_luts"], family["chip"]) == (50e6, 3000, "")
    # An edit makes the cached plugin stale.
    change(core / "small_sha256.v", "endmodule", "endmodule\n")
    assert (
        b"needs Verilator" in hashlane("model", "build", core, env=cache | NO_TOOLS, code=1).stderr
    )


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("32'hc67178f2", "32'hc67178f3", "known-answer test"),
        # Only a message of three blocks or more, and of a certain length, shows this one.
        ("w      <= block;", "w <= block ^ 512'(block[63:0] == 1200);", "every length"),
        pytest.param("round <= round + 7'd1;", "", "hung", marks=pytest.mark.full),
    ],
)
def test_the_example_with_a_planted_fault_is_refused(core, tmp_path, right, wrong, words):
    program("verilator")
    change(core / "small_sha256.v", right, wrong)
    done = hashlane("model", "build", core, "--model-cache", tmp_path / "cache", code=1)
    assert "refused" in done.stderr.decode() and words in done.stderr.decode()
    assert b"look at the glue" in done.stderr
    assert words == "hung" or re.search(rb"gave [0-9a-f]{56,}, not [0-9a-f]{56,}", done.stderr)
    assert not done.stdout and not list((tmp_path / "cache").iterdir())


def test_a_damaged_model_is_built_again_and_crashes_nothing(core, cache):
    library = Path(hashlane("model", "build", core, env=cache).stdout.decode().strip())
    whole = library.read_bytes()
    hashing = ["sum", "--backend=small-sha256", "-asha256", "--plugin"]
    for damaged in (whole[:9000] + bytes(4096) + whole[13096:], b"", whole[: len(whole) // 2]):
        library.write_bytes(damaged)
        assert b"is damaged" in hashlane(*hashing, core, env=cache | NO_TOOLS, code=1).stderr
    assert b"cut short" in hashlane(*hashing, library, code=1).stderr
    assert hashlane(*hashing, core, env=cache).stdout.startswith(
        digest(b"", "sha256").hex().encode()
    )


def test_the_report_says_which_figures_are_typed_and_why_a_circuit_has_no_rank(core, cache):
    flags = [*BRIEF, "--plugin", core, "--backends=small-sha256,fpga,hls", "-asha256"]
    flags += ["--sizes=16KiB", "--concurrency=1"]
    printed = hashlane("bench", *flags, env=cache).stdout.decode()
    assert "small-sha256 is in no verdict for sha256: its clock rate is unknown" in printed
    describe(core, mhz=900, lut4=2000)
    printed = hashlane("bench", *flags, env=cache).stdout.decode()
    assert "small-sha256 (typed)" in printed.splitlines()[2] and "no verdict" not in printed
    assert re.search(r"fpga +sha256 +measured, Lattice ECP5-85F +141 +2667 +2137 ", printed)
    assert printed.split("\n\n")[-1].startswith("Simulator speed")


def test_rtl_that_prints_and_stops_fails_only_its_job(core, cache, start_server):
    noise = 'initial $display("hello");'
    noise += 'always @(posedge clk) if (reset_n && init && block[511:480] == "stop") $stop;'
    change(core / "small_sha256.v", "endmodule", f"{noise} endmodule")
    built = hashlane("model", "build", core, env=cache)
    assert b"hello" in built.stderr and b"hello" not in built.stdout
    stub, on = start_server("--plugin", core, env=cache).stub, {"backend": "small-sha256"}
    with refused(Code.UNAVAILABLE, "error 2"):
        stub.hash(b"stop", algorithm="sha256", **on)
    assert stub.hash(b"go", algorithm="sha256", **on).digest == digest(b"go", "sha256")


@pytest.mark.full
def test_a_core_that_reads_its_block_late(core, cache):
    change(core / "small_sha256_axis.sv", ".Word(32)", ".Word(32), .HoldsBlock(1)")
    change(core / "small_sha256.v", "w      <= block;", "")
    change(core / "small_sha256.v", "round  <= 7'd0;", "round <= 7'd127;")
    late = "end else if (round == 127) begin w <= block; round <= 0; end else if (round < 64)"
    change(core / "small_sha256.v", "end else if (round < 64)", late)
    hashlane("model", "build", core, env=cache)


def test_a_users_core_that_loads_states(tmp_path, cache):
    top = "module mine #(localparam int Bus = 64, SlotBits = 2) (\n"
    top += '`include "axis_ports.svh"\n); sha512_interleaved_axis u_core (.*); endmodule\n'
    (tmp_path / "top.sv").write_text(top)
    fields = {"name": "mine", "top": "mine", "format": "sha512", "slots": 4, "files": ["top.sv"]}
    # As an editor on Windows might save it.
    (tmp_path / "circuit.json").write_text(json.dumps(fields, indent=1), "utf-16", newline="\r\n")
    done = hashlane("selftest", "--plugin", tmp_path, "--backend=mine", env=cache)
    assert done.stdout.count(b": ok\n") == 5


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"slot": 2}, "unknown field `slot`"),
        ({"slots": 0}, "1 to 1024"),
        ({"format": "md5"}, "choose from keccak, sha1"),
        ({"whole_messages": ["sha512"]}, "blocks and padding"),
        ({"whole_messages": ["whirlpool"]}, "whirlpool"),
        ({"whole_messages": []}, "1 to 256"),
        ({"name": "My Core"}, "a-z, 0-9"),
        ({"name": "fpga"}, "reserved"),
        ({"top": "--help"}, "not a name in Verilog"),
        ({"top": "absent"}, "absent"),
        ({"top": "small_sha256"}, "lacks these ports: clk_i, rst_i"),
        ({"files": ["absent.v"]}, "there is no file"),
    ],
)
def test_a_mistake_in_the_description_is_named(core, cache, fields, words):
    describe(core, **fields)
    assert words in hashlane("model", "build", core, env=cache, code=1).stderr.decode()


def test_a_missing_tool_is_named(tmp_path):
    build = ["model", "build", "fpga/basic", "--model-cache", tmp_path / "cache"]
    assert b"needs Verilator 5" in hashlane(*build, env=NO_TOOLS, code=1).stderr
    program("verilator")
    assert b"needs a C++ compiler" in hashlane(*build, env={"CXX": "absent"}, code=1).stderr


def test_other_mistakes(core):
    assert b"fpga/basic" in hashlane("model", "build", "basic", code=2).stderr
    assert b"exists" in hashlane("model", "example", core, code=1).stderr
    shutil.move(core / "circuit.json", core / "other.json")
    assert b"circuit.json: No such file" in hashlane("model", "build", core, code=1).stderr
