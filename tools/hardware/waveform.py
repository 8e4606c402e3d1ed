"""Writes the waveform of one SHA-512/256 request. Its arguments are MESSAGE OUT.vcd."""

import os
import sys
from pathlib import Path

from tools.hardware.circuits import VARIANTS
from tools.hardware.simulation import Job, Simulation

# FIPS 180-4, section 5.3.6.2.
INITIAL = bytes.fromhex(
    "22312194fc2bf72c 9f555fa3c84c64c2 2393b86b6f53b151 963877195940eabd"
    "96283ee2a88effe3 be5e1e2553863992 2b0199fc2c85b8aa 0eb72ddc81c52ca2"
)

if __name__ == "__main__":
    message, out = os.fsencode(sys.argv[1]), Path(sys.argv[2])
    simulation = Simulation(VARIANTS["interleaved"], 64, trace=True)
    results = simulation.run([Job(INITIAL, message)], waveform=out)
    digest = results.states[0][:32].hex()
    print(f"{digest} after {results.latencies[0]} cycles; the waveform is in {out}")
