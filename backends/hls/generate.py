"""Compiles sha2.py to Verilog with Polyphony, and repairs what it gets wrong.

With --check it writes nothing, and fails if the committed Verilog differs.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HLS = Path(__file__).resolve().parent
POLYPHONY = HLS.parent.parent / ".tools/hls/bin/polyphony"
# Each hash, and its rounds in an iteration.
CORES = [("sha512", 1), ("sha512", 2), ("sha256", 1)]
COMPILE_SECONDS = 300
HEADER = """\
// Generated from backends/hls/sha2.py by Polyphony 0.4.2. Do not edit: run `make hls`.
// verilator lint_off WIDTH
// verilator lint_off UNUSED
// verilator lint_off CASEINCOMPLETE
"""


def unrolled(source: str, rounds: int) -> str:
    """Polyphony's own `unroll` drops the updates of shift registers, so the text is repeated."""
    (body,) = re.findall(r"while goes_on:\n((?: {8}.*\n)+)", source)
    return source.replace(body, body * rounds)


def compile_source(sha: str, rounds: int) -> str:
    source = unrolled((HLS / "sha2.py").read_text(), rounds).replace("sha512", sha)
    if sha == "sha256":
        source = re.sub(r"bit(64|512|1024)\b", lambda bits: f"bit{int(bits[1]) // 2}", source)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sha2.py").write_text(source)
        shutil.copy(HLS / f"{sha}.py", folder)
        same_every_time = os.environ | {"PYTHONHASHSEED": "0"}
        command = [str(POLYPHONY), "sha2.py"]
        # On source that it does not understand, it may never end.
        subprocess.run(
            command, cwd=folder, env=same_every_time, check=True, timeout=COMPILE_SECONDS
        )
        return Path(folder, "Core_0.v").read_text()


def repair(verilog: str, module: str) -> str:
    # Verilog cuts a number without a size, and the result of this table, to 32 bits.
    verilog = re.sub(r"(?<![\w'])(\d{10,})\b", r"64'd\1", verilog)
    if module.startswith("sha512"):
        verilog = verilog.replace("function [31:0] sha_K", "function [63:0] sha_K")
    verilog = verilog.replace("module Core_0", f"module {module}")
    return HEADER + re.sub(r"(?m) +$", "", verilog).strip() + "\n"


if __name__ == "__main__":
    for sha, rounds in CORES:
        file = HLS / f"rtl/{sha}_hls_generated_{rounds}.v"
        verilog = repair(compile_source(sha, rounds), file.stem)
        if sys.argv[1:] != ["--check"]:
            file.write_text(verilog)
        elif verilog != file.read_text():
            sys.exit(f"{file.name} is not what sha2.py compiles to; run make hls")
