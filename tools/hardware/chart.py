"""Plots the tables of synthesis figures."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from tools.hardware.tables import Row

INTERFACES = {
    "core": ("No wrapper", "#009e73"),
    "axis64": ("64-bit wrapper", "#0072b2"),
    "axis32": ("32-bit wrapper", "#d55e00"),
}
BAR = 0.27


def draw_variants(rows: list[Row], path: Path) -> None:
    """Throughput, and throughput per area, of each variant with each interface."""
    variants = list({row.variant.name: row.variant for row in rows}.values())
    figure = Figure(figsize=(10, 1.2 + 0.45 * len(variants)), layout="constrained")
    speed_axes, density_axes = figure.subplots(1, 2, sharey=True)
    for row in rows:
        siblings = [other for other in rows if other.variant == row.variant]
        y = variants.index(row.variant) + BAR * (siblings.index(row) - (len(siblings) - 1) / 2)
        colour = INTERFACES[row.interface][1]
        for axes, scale in [(speed_axes, 1), (density_axes, 1000 / row.figures["lut4"])]:
            axes.barh(y, scale * row.megabits(), 0.9 * BAR, color=colour, alpha=0.4)
            axes.barh(y, scale * row.megabits("cycles_per_short_message"), 0.9 * BAR, color=colour)

    names = [f"{v.format.title}: {v.title}" for v in variants]
    speed_axes.set_yticks(range(len(variants)), names)
    speed_axes.set_ylim(len(variants) - 0.5, -0.5)
    speed_axes.set_xlabel("Projected Mbit/s on an ECP5")
    density_axes.set_xlabel("Projected Mbit/s per 1,000 LUT4")
    for axes in (speed_axes, density_axes):
        axes.grid(axis="x", alpha=0.3)
        axes.set_axisbelow(True)
    keys = [Patch(color=colour, label=label) for label, colour in INTERFACES.values()]
    keys.append(Patch(color="grey", label="One-block messages"))
    keys.append(Patch(color="grey", alpha=0.4, label="Long messages"))
    figure.legend(handles=keys, loc="outside upper center", ncols=len(keys), frameon=False)
    save(figure, path)


def draw_array(rows: list[Row], path: Path) -> None:
    """Speed and clock rate against the number of cores."""
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    speed_axes, clock_axes = figure.subplots(1, 2, sharex=True)
    cores = [row.cores for row in rows]
    for label, cycles, colour in [
        ("Long messages", "cycles_per_block", "#0072b2"),
        ("One-block messages", "cycles_per_short_message", "#d55e00"),
    ]:
        speeds = [row.megabits(cycles) / 1000 for row in rows]
        speed_axes.plot(cores, speeds, "o-", label=label, color=colour)
    ideal = [count * rows[0].megabits() / rows[0].cores / 1000 for count in cores]
    speed_axes.plot(cores, ideal, ":", label="At one core's clock rate", color="grey")
    speed_axes.legend(frameon=False)
    clock_axes.plot(cores, [row.figures["mhz"] for row in rows], "o-", color="#0072b2")
    for axes, label in [(speed_axes, "Projected Gbit/s on an ECP5"), (clock_axes, "MHz")]:
        axes.set(xlabel="Cores", ylabel=label, xticks=cores, ylim=(0, 1.05 * axes.get_ylim()[1]))
        axes.grid(alpha=0.3)
    save(figure, path)


def save(figure: Figure, path: Path) -> None:
    # The same figures then give the same file.
    with matplotlib.rc_context({"svg.hashsalt": "hashlane", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
