"""Places and routes a module of this checkout, with the flow of `hashlane model synth`."""

import json
import os
import subprocess
from collections.abc import Iterable
from typing import Any

from tools.hardware.circuits import BACKENDS, Design
from tools.hardware.yosys import TOOLS, ToolError
from tools.served import HASHLANE


def place_and_route(
    design: Design, seeds: Iterable[int], cpu_seconds: int | None = None
) -> dict[str, Any]:
    """Gives `lut4`, `flip_flops`, `fits`, `mhz_by_seed`, and `mhz` if it routed or else None."""
    flags = [f"--parameter={name}={value}" for name, value in design.parameters.items()]
    flags += [f"--seed={seed}" for seed in seeds]
    flags += ["--spaced"] * design.spaced + [f"--cpu-seconds={cpu_seconds}"] * bool(cpu_seconds)
    done = subprocess.run(
        [HASHLANE, "model", "flow", BACKENDS, design.top, *flags],
        env=os.environ | {"PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise ToolError(f"{design.name}: {done.stderr}")
    return dict(json.loads(done.stdout))
