"""Yosys finds the RTL wherever the clone and the target folder are, though YoWASP hides /tmp."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.tools import run
from tools.hardware.circuits import Design
from tools.hardware.yosys import read_design
from tools.served import ROOT

PLACES = ["/tmp", "/var/tmp"]
# The wrapper needs the include folder, and a proof reads files from the clone and from the target.
USE_YOSYS = """
from tools.hardware.circuits import VARIANTS, WORK
from tools.hardware.prove import PROOFS
from tools.hardware.yosys import read_design, yosys

assert PROOFS["cells_agree-Word32-Cell3"].holds()
yosys(WORK, "-p", read_design(WORK, VARIANTS["sha256-basic"].design(32)))
"""


def folder_in(place):
    if not os.access(place, os.W_OK):
        pytest.skip(f"{place} cannot be written")
    return tempfile.TemporaryDirectory(dir=place)


@pytest.mark.parametrize("target_place", PLACES)
@pytest.mark.parametrize("clone_place", PLACES)
def test_yosys_finds_its_files(clone_place, target_place):
    with folder_in(clone_place) as clone, folder_in(target_place) as target:
        for part in ("backends/candidates", "backends/fpga", "backends/hls", "tools"):
            shutil.copytree(ROOT / part, Path(clone, part))
        Path(clone, ".tools").symlink_to(ROOT / ".tools")
        run(sys.executable, "-c", USE_YOSYS, cwd=clone, env={"CARGO_TARGET_DIR": target})


def test_a_path_that_yosys_can_see_is_passed_as_it_is():
    script = read_design(Path("/tmp/target"), Design("top", "top", {}), [Path("/tmpfs/top.sv")])
    assert '"/tmpfs/top.sv"' in script
