"""Verilator's lint with -Wall, on every circuit at every bus width, and on the example."""

from tools.hardware.circuits import CANDIDATES, FPGA, VARIANTS
from tools.hardware.verilator import SEARCH_PATH, design_flags, run

if __name__ == "__main__":
    # Candidates of one format are one circuit.
    candidates = {variant.algorithm: variant for variant in CANDIDATES.values()}
    for variant in [*VARIANTS.values(), *candidates.values()]:
        for bus in variant.buses:
            run(["verilator", "--lint-only", "-Wall", *design_flags(variant.design(bus))])
    example = ["-y", FPGA / "example", *SEARCH_PATH, "small_sha256_axis"]
    run(["verilator", "--lint-only", "-Wall", *example])
