"""Yosys and nextpnr for the Lattice ECP5-85F, speed grade 8."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path

from tools.hardware.circuits import Design
from tools.hardware.floorplan import pin_cores, space_out
from tools.hardware.yosys import read_design, tool

DEVICE = ["--85k", "--speed", "8", "--package", "CABGA381", "--freq", "200"]


@dataclass
class Area:
    # Carry and RAM cells count as the LUTs that they occupy.
    lut4: int
    flip_flops: int
    fits: bool


@dataclass
class Placed:
    mhz: float
    area: Area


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
        # Two cores stay apart by themselves, and closer to the port.
        if design.parameters.get("Cores", 1) > 2:
            pin_cores(folder / "netlist.json")
        self._spacers = space_out(folder / "netlist.json") if design.spaced else 0

    def area(self) -> Area:
        return self._area(self._nextpnr(["--seed", "1", "--pack-only"]))

    def place_and_route(self, seed: int, seconds: int | None = None) -> Placed:
        log = self._nextpnr(["--seed", str(seed)], seconds)
        mhz = float(re.findall(r"Max frequency for clock .*: ([\d.]+) MHz", log)[-1])
        return Placed(mhz, self._area(log))

    def _nextpnr(self, extra_flags: list[str], seconds: int | None = None) -> str:
        flags = [*DEVICE, "--timing-allow-fail", "--lpf-allow-unconstrained", *extra_flags]
        # A run is repeatable, so an edit that leaves the netlist as it was needs no new one.
        inputs = (self._folder / "netlist.json").read_bytes() + " ".join(flags).encode()
        log = self._folder / f"nextpnr-{hashlib.sha256(inputs).hexdigest()[:16]}.log"
        if not (log.exists() and "Program finished normally" in log.read_text()):
            files = ["--json", "netlist.json", "-l", log.name]
            tool("nextpnr-ecp5", self._folder, *flags, *files, seconds=seconds)
        return log.read_text()

    def _area(self, log: str) -> Area:
        counts = re.findall(r"(\w+):\s+(\d+)/\s*(\d+)", log)
        used = {kind: int(count) for kind, count, _ in counts}
        if used["DP16KD"] or used["MULT18X18D"]:
            raise RuntimeError(f"the area in {self._folder} leaves out block RAM or multipliers")
        return Area(
            lut4=used["LUT4s"] - self._bits["output"] - self._spacers,
            flip_flops=used["DFFs"] - sum(self._bits.values()),
            fits=all(int(count) <= int(total) for _, count, total in counts),
        )
