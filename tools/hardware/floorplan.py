"""Steers nextpnr's placement. It reads no regions for an ECP5, but it keeps a cell where the
netlist puts it."""

import copy
import json
from math import ceil
from pathlib import Path
from typing import Any

Module = dict[str, Any]
MEMBER = "sha512_array_member"
# The registers that take these signals follow no LUT, so nextpnr packs them with nothing else.
ANCHORS = ["word_i", "u_core.early_constant_q"]
COLUMNS, LAST_ROW = 124, 93
ROWS_WITHOUT_LUTS = [10, 22, 34, 46, 58, 70, 82]
# Halfway between rows of block RAM and multipliers.
ROWS = [28, 64]


def pin_cores(netlist: Path) -> None:
    """Gives each core of an array a part of the chip, by fixing two of its registers there.

    Left alone, nextpnr starts with every core on one spot and spreads each over much of the chip.
    """
    design = json.loads(netlist.read_text())
    modules = design["modules"]
    # By name, those of one feeder are neighbours.
    cores = [
        cell for _, cell in sorted(modules["shell"]["cells"].items()) if cell["type"] == MEMBER
    ]
    width = COLUMNS // ceil(len(cores) / len(ROWS))
    for number, cell in enumerate(cores):
        column, row = divmod(number, len(ROWS))
        cell["type"] = f"{MEMBER}_{number}"
        modules[cell["type"]] = _pinned(modules[MEMBER], width * column + width // 2, ROWS[row])
    netlist.write_text(json.dumps(design))


def _pinned(member: Module, x: int, y: int) -> Module:
    """Each register lies along a row, eight bits to a tile, as a carry chain does."""
    member = copy.deepcopy(member)
    cells = member["cells"].values()
    takers = {cell["connections"]["DI"][0]: cell for cell in cells if cell["type"] == "TRELLIS_FF"}
    for row, name in enumerate(ANCHORS):
        for index, bit in enumerate(member["netnames"][name]["bits"]):
            tile, place = divmod(index, 8)
            site = f"SLICE{'ABCD'[place // 2]}.FF{place % 2}"
            takers[bit]["attributes"]["BEL"] = f"X{x - 2 + tile}/Y{y - 1 + 2 * row}/{site}"
    return member


def space_out(netlist: Path) -> int:
    """Takes every other row of LUTs out of use, and returns how many LUTs that is.

    nextpnr packs logic as densely as it can, which leaves some circuits too few wires.
    """
    design = json.loads(netlist.read_text())
    rows = [row for row in range(2, LAST_ROW + 1) if row not in ROWS_WITHOUT_LUTS][::2]
    sites = [f"SLICE{part}.K{lut}" for part in "ABCD" for lut in (0, 1)]
    places = [f"X{x}/Y{y}/{site}" for x in range(2, COLUMNS + 1) for y in rows for site in sites]
    for place in places:
        design["modules"]["shell"]["cells"][f"spacer {place}"] = {
            "type": "LUT4",
            "attributes": {"BEL": place},
            "port_directions": {},
            "connections": {},
        }
    netlist.write_text(json.dumps(design))
    return len(places)
