"""Measures the SHA-3 candidates' circuits, and puts them in the docs beside Baldwin's.

A figure is measured again only when its RTL has changed, so an interrupted run resumes.
"""

import argparse
import json
import os
from concurrent.futures import ThreadPoolExecutor

from tools.hardware import baldwin
from tools.hardware.baldwin_paper import PAPER
from tools.hardware.circuits import CANDIDATES, CANDIDATES_FOLDER, VARIANTS, Variant
from tools.hardware.flow import place_and_route
from tools.hardware.simulation import Simulation
from tools.hardware.synthesize import Figures, Run, save
from tools.hardware.yosys import gate_depth

DATA = CANDIDATES_FOLDER / "synthesis.json"
BUS = 32
# There are 24 different circuits, so with Yosys's share they stay within eight CPU hours.
MINUTES = 15


def is_current(variant: Variant, data: Figures, minutes: int = 0) -> bool:
    """A circuit that ran out of time is tried again if it gets more."""
    figures = data.get(variant.name, {}).get("axis32", {})
    is_done = "mhz" in figures or not figures.get("fits") or figures["minutes"] >= minutes
    return is_done and bool(Run(variant, BUS).identity().items() <= figures.items())


def measure(variant: Variant, minutes: int) -> Figures:
    design, simulation = variant.design(BUS), Simulation(variant, BUS)
    figures = Run(variant, BUS).identity() | {
        "cycles_per_block": simulation.cycles_per_block(),
        "cycles_to_finish": simulation.cycles_to_finish(),
        "cycles_per_short_message": simulation.cycles_per_short_message(),
    }
    placed = place_and_route(design, [1] if minutes else [], 60 * minutes)
    figures |= {"lut4": placed["lut4"], "flip_flops": placed["flip_flops"]}
    if mhz := placed["mhz"]:
        megabits = 8 * variant.block_bytes * mhz / figures["cycles_per_block"]
        return figures | {"mhz": mhz, "mbit_per_second": round(megabits)}
    return figures | {"fits": placed["fits"], "minutes": minutes, "gate_depth": gate_depth(design)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(CANDIDATES)}")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument(
        "--minutes", type=int, default=MINUTES, help="of CPU time to place and route each"
    )
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in CANDIDATES]:
        parser.error(f"nothing to measure is named {unknown[0]}")

    def measure_all_sizes(variant: Variant) -> None:
        print(f"measuring {variant.name}\n", end="", flush=True)
        figures = measure(variant, arguments.minutes)
        for same in CANDIDATES.values():
            if same.algorithm == variant.algorithm:
                save(DATA, same.name, "axis32", figures)

    # Here `algorithm` names a format, and the variants of one format are one circuit.
    wanted = {
        CANDIDATES[name].algorithm: CANDIDATES[name] for name in arguments.names or CANDIDATES
    }
    data = json.loads(DATA.read_text())
    stale = [each for each in wanted.values() if not is_current(each, data, arguments.minutes)]
    with ThreadPoolExecutor(arguments.jobs) as pool:
        outcomes = [pool.submit(measure_all_sizes, variant) for variant in stale]
    for outcome in outcomes:
        outcome.result()
    for name in (name for rows in PAPER.values() for name in rows if name in VARIANTS):
        cycles = Simulation(VARIANTS[name], BUS).cycles_to_finish()
        save(DATA, baldwin.SHA2_FINISH_KEY, name, cycles)
    baldwin.publish(json.loads(DATA.read_text()))


if __name__ == "__main__":
    main()
