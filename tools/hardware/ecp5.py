"""Yosys and nextpnr for the Lattice ECP5-85F, speed grade 8."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path

from tools.hardware.circuits import Design
from tools.hardware.yosys import read_design, tool

DEVICE = ["--85k", "--speed", "8", "--package", "CABGA381", "--freq", "200"]


@dataclass
class Placed:
    mhz: float
    # Carry and RAM cells count as the LUTs that they occupy.
    lut4: int
    flip_flops: int


class Netlist:
    """A design between two shift registers, which stand in for the rest of a chip. So every port
    is timed, and no pin pulls the design apart. They are left out of the area."""

    def __init__(self, folder: Path, design: Design) -> None:
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        read = f"{read_design(folder, design)}; rename -top design_under_test"
        tool("yosys", folder, "-p", f"{read}; proc; write_json ports.json")
        modules = json.loads((folder / "ports.json").read_text())["modules"]
        self._bits = {"input": 0, "output": 0}
        connections = []
        for name, port in modules["design_under_test"]["ports"].items():
            if name in ("clk_i", "clk"):
                connections.append(f".{name}(clk_i)")
            else:
                side, width = port["direction"], len(port["bits"])
                connections.append(f".{name}({side}s[{self._bits[side]}+:{width}])")
                self._bits[side] += width
        (folder / "shell.sv").write_text(f"""
            module shell (input logic clk_i, input logic in_i, output logic out_o);
              (* keep *) logic [{self._bits["input"] - 1}:0] inputs;
              logic [{self._bits["output"] - 1}:0] outputs, mixed;
              design_under_test u_design ({", ".join(connections)});
              always_ff @(posedge clk_i) inputs <= {{inputs, in_i}};
              always_ff @(posedge clk_i) {{out_o, mixed}} <= {{mixed, 1'b0}} ^ outputs;
            endmodule
        """)
        script = f"{read}; read_verilog -sv shell.sv; synth_ecp5 -top shell -json netlist.json"
        tool("yosys", folder, "-l", "yosys.log", "-p", script)

    def place_and_route(self, seed: int, extra_flags: list[str]) -> Placed:
        flags = [*DEVICE, "--timing-allow-fail", "--lpf-allow-unconstrained", "--seed", str(seed)]
        flags += extra_flags
        # A run is repeatable, so an edit that leaves the netlist as it was needs no new one.
        inputs = (self._folder / "netlist.json").read_bytes() + " ".join(flags).encode()
        log = self._folder / f"nextpnr-{seed}-{hashlib.sha256(inputs).hexdigest()[:16]}.log"
        if not (log.exists() and "Program finished normally" in log.read_text()):
            tool("nextpnr-ecp5", self._folder, *flags, "--json", "netlist.json", "-l", log.name)
        text = log.read_text()

        def last(pattern: str) -> float:
            return float(re.findall(pattern, text)[-1])

        if last(r"DP16KD:\s+(\d+)/") or last(r"MULT18X18D:\s+(\d+)/"):
            raise RuntimeError(f"{log} shows block RAM or multipliers, which the area leaves out")
        return Placed(
            mhz=last(r"Max frequency for clock .*: ([\d.]+) MHz"),
            lut4=int(last(r"Total LUT4s:\s+(\d+)/")) - self._bits["output"],
            flip_flops=int(last(r"Total DFFs:\s+(\d+)/")) - sum(self._bits.values()),
        )
