"""Compiles sha512.py to Verilog with Polyphony, and repairs what it gets wrong.

With --check it writes nothing, and fails if the committed Verilog differs.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HLS = Path(__file__).resolve().parent
POLYPHONY = HLS.parent.parent / ".tools/hls/bin/polyphony"
ROUNDS_PER_ITERATION = [1, 2]
HEADER = """\
// Generated from backends/hls/sha512.py by Polyphony 0.4.2. Do not edit: run `make hls`.
// verilator lint_off WIDTH
// verilator lint_off UNUSED
// verilator lint_off CASEINCOMPLETE
"""


def unrolled(source: str, rounds: int) -> str:
    """Polyphony's own `unroll` drops the updates of shift registers, so the text is repeated."""
    (body,) = re.findall(r"for t in range\(80\):\n((?: {8}.*\n)+)", source)
    copies = "".join(body.replace("K[t]", f"K[t + {step}]") for step in range(rounds))
    return source.replace(body, copies).replace("range(80)", f"range(0, 80, {rounds})")


def compile_source(rounds: int) -> str:
    source = unrolled((HLS / "sha512.py").read_text(), rounds)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sha512.py").write_text(source)
        same_every_time = os.environ | {"PYTHONHASHSEED": "0"}
        subprocess.run([POLYPHONY, "sha512.py"], cwd=folder, env=same_every_time, check=True)
        return Path(folder, "Core_0.v").read_text()


def repair(verilog: str, module: str) -> str:
    # Verilog cuts a number without a size, and the result of this table, to 32 bits.
    verilog = re.sub(r"(?<![\w'])(\d{10,})\b", r"64'd\1", verilog)
    verilog = verilog.replace("function [31:0] K", "function [63:0] K")
    verilog = verilog.replace("module Core_0", f"module {module}")
    return HEADER + re.sub(r"(?m) +$", "", verilog).strip() + "\n"


if __name__ == "__main__":
    for rounds in ROUNDS_PER_ITERATION:
        file = HLS / f"rtl/sha512_hls_generated_{rounds}.v"
        verilog = repair(compile_source(rounds), file.stem)
        if sys.argv[1:] != ["--check"]:
            file.write_text(verilog)
        elif verilog != file.read_text():
            sys.exit(f"{file.name} is not what sha512.py compiles to; run make hls")
