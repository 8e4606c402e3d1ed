"""The cores as another engineer gets them: through FuseSoC, in a clean folder, with other tools."""

import json
import shutil

import pytest

from tests.support.tools import program, run
from tools.hardware.circuits import BACKENDS, VARIANTS, sources

CORES = ["sha_iterative", "sha512_interleaved", "sha512_array", "keccak", "sha2_hls"]


def fusesoc(folder, target, core, *parameters, cores=BACKENDS, code=0):
    command = [program("fusesoc"), "--cores-root", cores, "run", "--work-root", "work"]
    command += ["--target", target, f"hashlane:hash:{core}", *parameters]
    return run(*command, cwd=folder, code=code, env={"PYTHONPATH": "", "HOME": str(folder)})


@pytest.mark.parametrize("core", CORES)
def test_lint_gets_all_of_a_cores_files(tmp_path, core):
    program("verilator")
    fusesoc(tmp_path, "lint", core)
    copied = {file.name for file in (tmp_path / "work/src").rglob("*")}
    assert {file.name for file in sources(f"{core}_axis")} <= copied


def test_every_variant_has_a_core_file():
    assert {variant.top for variant in VARIANTS.values()} == {f"{core}_axis" for core in CORES}


@pytest.mark.parametrize(
    "words",
    [
        *CORES,
        "sha_iterative --Family=256 --Tree=1 --Folded=1",
        "sha2_hls --Family=256",
        pytest.param("sha512_array --Cores=5 --Bus=256", marks=pytest.mark.full),
        pytest.param("keccak --Bus=32", marks=pytest.mark.full),
    ],
)
def test_the_cocotb_bench_passes_under_icarus(tmp_path, words):
    program("iverilog")
    output = fusesoc(tmp_path, "sim", *words.split()).stdout
    # Icarus reports a failed assertion, and goes on.
    assert b"TESTS=3 PASS=3" in output and b"ERROR" not in output


def test_a_wrong_digest_fails_the_run(tmp_path):
    program("iverilog")
    cores = shutil.copytree(BACKENDS / "fpga", tmp_path / "cores")
    constants = cores / "rtl/sha2_constant.sv"
    constants.write_text(constants.read_text().replace("428a2f98", "428a2f99"))
    done = fusesoc(tmp_path, "sim", "sha512_interleaved", cores=cores, code=1)
    assert b"TESTS=3 PASS=0" in done.stdout


@pytest.mark.parametrize(
    "core",
    [pytest.param(core, marks=[pytest.mark.full] * ("interleaved" not in core)) for core in CORES],
)
def test_synthesis_gives_a_netlist(tmp_path, core):
    program("yosys")
    fusesoc(tmp_path, "synth", core)
    (netlist,) = (tmp_path / "work").glob("*.json")
    cells = json.loads(netlist.read_text())["modules"][f"{core}_axis"]["cells"]
    assert "TRELLIS_FF" in {cell["type"] for cell in cells.values()}
