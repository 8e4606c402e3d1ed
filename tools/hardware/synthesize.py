"""Measures the variants, keeps the figures in synthesis.json, and puts them in the docs.

A figure is measured again only when its RTL has changed, so an interrupted run resumes.
"""

import argparse
import fcntl
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tools.figures import record
from tools.hardware import chart, tables, timing
from tools.hardware.circuits import (
    BACKENDS,
    FPGA,
    VARIANTS,
    WORK,
    Variant,
    checksum,
    interface_name,
    sources,
)
from tools.hardware.flow import place_and_route
from tools.hardware.simulation import CoreSimulation, Simulation
from tools.hardware.yosys import ToolError, gate_depth
from tools.served import ROOT

DATA = FPGA / "synthesis.json"
# These go first, since `Describe` has no projection for a circuit whose figures are stale.
SERVED = ["interleaved/axis64", "sha256-folded/axis32", "keccak/axis64", "hls-1/axis64"]
Figures = dict[str, Any]


@dataclass
class Run:
    """A variant with one of its interfaces."""

    variant: Variant
    # None is the core without its wrapper.
    bus: int | None

    @property
    def interface(self) -> str:
        return interface_name(self.bus)

    @property
    def name(self) -> str:
        return f"{self.variant.name}/{self.interface}"

    @property
    def seeds(self) -> int:
        return self.variant.seeds if self.bus == self.variant.buses[0] else 1

    def identity(self) -> Figures:
        design = self.variant.design(self.bus)
        files = sources(design.top)
        return {
            "sources": [str(file.relative_to(BACKENDS)) for file in files],
            "checksum": checksum(files),
            "parameters": design.parameters,
        }

    def is_current(self, data: Figures) -> bool:
        figures = data.get(self.variant.name, {}).get(self.interface, {})
        measured = len(figures.get("mhz_by_seed", []))
        return measured == self.seeds and figures | self.identity() == figures

    def measure(self) -> Figures:
        identity, design = self.identity(), self.variant.design(self.bus)
        simulation = (
            Simulation(self.variant, self.bus) if self.bus else CoreSimulation(self.variant)
        )
        placed = place_and_route(design, (self.variant.first_seed + n for n in range(self.seeds)))
        if not placed.pop("fits"):
            raise ToolError(f"{design.name} does not fit the chip")
        figures = placed | {
            "cycles_per_block": simulation.cycles_per_block(),
            "cycles_per_short_message": simulation.cycles_per_short_message(),
            **({} if self.bus else {"gate_depth": gate_depth(design)}),
        }
        megabits = tables.Row(self.variant, self.interface, figures).megabits()
        return figures | identity | {"mbit_per_second": round(megabits)}


RUNS = [Run(variant, bus) for variant in VARIANTS.values() for bus in variant.measured_buses]
# With those that are measured only when they are named.
EVERY_RUN = [Run(variant, bus) for variant in VARIANTS.values() for bus in [*variant.buses, None]]


def save(path: Path, name: str, part: str, figures: object) -> None:
    """Runs in other threads and processes save to the same file."""
    with (WORK / "figures.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        data = json.loads(path.read_text())
        data.setdefault(name, {})[part] = figures
        whole = path.with_suffix(".new")
        whole.write_text(json.dumps(data, indent=1, sort_keys=True) + "\n")
        whole.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names",
        nargs="*",
        help=f"any of {', '.join(VARIANTS)}, perhaps with an interface, as in basic/axis32",
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    wanted: dict[str, Run] = {}
    for name in arguments.names or [*SERVED, *VARIANTS]:
        named = {run.name: run for run in RUNS if run.variant.name == name}
        named |= {run.name: run for run in EVERY_RUN if run.name == name}
        if not named and name not in VARIANTS:
            parser.error(f"nothing to measure is named {name}")
        wanted |= named

    def measure(run: Run) -> None:
        print(f"measuring {run.name}\n", end="", flush=True)
        try:
            figures = run.measure()
        except ToolError as error:
            # The other runs go on, perhaps for hours, before this is raised.
            print(f"{run.name}: {error}", file=sys.stderr)
            raise
        save(DATA, run.variant.name, run.interface, figures)
        print(f"{run.name}: {figures['mbit_per_second']} Mbit/s\n", end="", flush=True)

    stale = [run for run in wanted.values() if not run.is_current(json.loads(DATA.read_text()))]
    with ThreadPoolExecutor(arguments.jobs) as pool:
        # Unlike with `map`, a failure does not cancel the runs that are still waiting.
        outcomes = [pool.submit(measure, run) for run in stale]
    for outcome in outcomes:
        outcome.result()
    data = json.loads(DATA.read_text())
    chart.draw_variants(tables.rows(data), ROOT / "docs/studies/synthesis.svg")
    chart.draw_array(tables.array_rows(data), ROOT / "docs/array.svg")
    timing.draw(ROOT / "docs/timing.svg")
    for name, text in tables.sections(data).items():
        record(name, text)
        print(f"\n{text}", end="")


if __name__ == "__main__":
    main()
