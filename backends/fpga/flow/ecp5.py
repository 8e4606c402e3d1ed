"""Yosys and nextpnr for the Lattice ECP5-85F, speed grade 8."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from circuits import RTL_FOLDERS, sources
from served import ROOT

TOOLS = ROOT / ".tools/synth/bin"
DEVICE = ["--85k", "--speed", "8", "--package", "CABGA381", "--freq", "200"]


@dataclass
class Placed:
    mhz: float
    # Carry and RAM cells count as the LUTs that they occupy.
    lut4: int
    flip_flops: int


def tool(name: str, folder: Path, *arguments: str) -> None:
    command = [str(TOOLS / f"yowasp-{name}"), "--quiet" if "pnr" in name else "-q", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{name} failed in {folder}:\n{done.stdout}{done.stderr}")


def read_design(top: str, parameters: dict[str, int], flags: str = "") -> str:
    """The Yosys commands that elaborate a module."""
    files = " ".join(f'"{file}"' for file in sources(top) if file.suffix != ".svh")
    settings = "".join(f" -chparam {name} {value}" for name, value in parameters.items())
    include = f"-I{RTL_FOLDERS[0]}"
    return f"read_verilog -sv -defer {flags} {include} {files}; hierarchy -top {top}{settings}"


class Netlist:
    """A design between two shift registers, which stand in for the rest of a chip. So every port
    is timed, and no pin pulls the design apart. They are left out of the area."""

    def __init__(self, folder: Path, top: str, parameters: dict[str, int]) -> None:
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        read = f"{read_design(top, parameters)}; rename -top design_under_test"
        tool("yosys", folder, "-p", f"{read}; proc; write_json ports.json")
        modules = json.loads((folder / "ports.json").read_text())["modules"]
        self._bits = {"input": 0, "output": 0}
        connections = [".clk_i"]
        for name, port in modules["design_under_test"]["ports"].items():
            if name != "clk_i":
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

    def place_and_route(self, seed: int, router: str) -> Placed:
        log = self._folder / f"nextpnr-{seed}.log"
        flags = ["--timing-allow-fail", "--lpf-allow-unconstrained", "--seed", str(seed)]
        flags += ["--router", router]
        tool(
            "nextpnr-ecp5", self._folder, *DEVICE, *flags, "--json", "netlist.json", "-l", log.name
        )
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
