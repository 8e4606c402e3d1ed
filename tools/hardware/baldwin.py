"""The candidates' figures beside Baldwin's, as the docs show them."""

import json
from dataclasses import dataclass
from itertools import combinations

from matplotlib.figure import Figure

from tools.figures import record, table
from tools.hardware import synthesize
from tools.hardware.baldwin_paper import PAPER
from tools.hardware.chart import save
from tools.hardware.circuits import CANDIDATES, VARIANTS
from tools.hardware.tables import Data
from tools.served import ROOT

# The SHA-2 circuits' own figures lack these cycles, so they are kept with the candidates'.
SHA2_FINISH_KEY = "sha2_cycles_to_finish"
LONG, SHORT = 0, 1
MEASURES = {
    "Throughput, long": (LONG, False),
    "Throughput for area, long": (LONG, True),
    "Throughput, short": (SHORT, False),
    "Throughput for area, short": (SHORT, True),
}


@dataclass
class Result:
    block_bits: int
    # For a block of a long message, and for a short message.
    cycles: tuple[float, float]
    area: int
    mhz: float | None

    def megabits(self, length: int, for_area: bool = False) -> float:
        speed = self.block_bits * (self.mhz or 0) / self.cycles[length]
        return 1000 * speed / self.area if for_area else speed

    def speeds(self, for_area: bool) -> str:
        both = (self.megabits(length, for_area) for length in (LONG, SHORT))
        return " / ".join(f"{speed:,.0f}" for speed in both) if self.mhz else ""


@dataclass
class Comparison:
    title: str
    paper: Result
    ours: Result
    figures: Data


def comparisons(data: Data, bits: int) -> list[Comparison]:
    sha2, found = json.loads(synthesize.DATA.read_text()), []
    for name, row in PAPER[bits].items():
        if name in VARIANTS:
            figures = sha2[name]["axis32"] | {"cycles_to_finish": data[SHA2_FINISH_KEY][name]}
        elif name in data:
            figures = data[name]["axis32"]
        else:
            continue
        block_bits, long = (
            8 * (VARIANTS | CANDIDATES)[name].block_bytes,
            figures["cycles_per_block"],
        )
        loaded = max(row.load_cycles, row.long_cycles), max(row.load_cycles, row.short_cycles)
        cycles = long, long + figures["cycles_to_finish"]
        paper = Result(block_bits, loaded, row.slices, row.mhz)
        ours = Result(block_bits, cycles, figures["lut4"], figures.get("mhz"))
        found.append(Comparison(row.title, paper, ours, figures))
    return found


def _why_no_clock(figures: Data) -> str:
    reason = f"Not routed in {figures['minutes']} min" if figures["minutes"] else "Not tried"
    return f"{reason if figures['fits'] else 'Does not fit'}; {figures['gate_depth']} gates deep"


def results_table(data: Data, bits: int) -> str:
    heading = ["Cycles", "Area", "MHz", "Mbit/s", "For 1,000 of area"]
    lines = [["Hash", "On", *heading]]
    for row in comparisons(data, bits):
        for title, chip, result in [(row.title, "Virtex-5", row.paper), ("", "ECP5", row.ours)]:
            cycles = " / ".join(f"{count:g}" for count in result.cycles)
            clock = f"{result.mhz:.0f}" if result.mhz else _why_no_clock(row.figures)
            speeds = [result.speeds(for_area) for for_area in (False, True)]
            lines.append([title, chip, cycles, f"{result.area:,}", clock, *speeds])
    absent = [f"`{name}`" for name in PAPER[bits] if name in CANDIDATES and name not in data]
    return table(lines) + (f"\nNot measured yet: {', '.join(absent)}.\n" if absent else "")


def ranking_table(data: Data) -> str:
    lines = [["Measure", "Bits", "Pairs in the same order", "First three, Virtex-5", "On an ECP5"]]
    for measure, kind in MEASURES.items():
        for bits in PAPER:
            rows = [row for row in comparisons(data, bits) if row.ours.mhz]
            paper = {row.title: row.paper.megabits(*kind) for row in rows}
            ours = {row.title: row.ours.megabits(*kind) for row in rows}
            same = [(paper[a] > paper[b]) == (ours[a] > ours[b]) for a, b in combinations(ours, 2)]
            best = (sorted(side, key=side.__getitem__, reverse=True)[:3] for side in (paper, ours))
            lines.append([measure, str(bits), f"{sum(same)} of {len(same)}", *map(", ".join, best)])
    return table(lines)


def misprints() -> str:
    found = []
    for bits, rows in PAPER.items():
        for name, row in rows.items():
            block_bits = 8 * (VARIANTS | CANDIDATES)[name].block_bytes
            derived = block_bits * row.mhz / max(row.load_cycles, row.long_cycles)
            if abs(row.long_megabits / derived - 1) > 0.01:
                found.append(f"{row.long_megabits:,} for {row.title}-{bits}")
    return f"For long messages its Table 4 prints other figures: {', '.join(found)}.\n"


def sections(data: Data) -> dict[str, str]:
    results = {f"baldwin_{bits}": results_table(data, bits) for bits in PAPER}
    return results | {"baldwin_ranking": ranking_table(data), "baldwin_misprints": misprints()}


def draw(data: Data) -> None:
    """Slices and LUTs do not compare, but each side's ratios to its own SHA-2 do."""
    figure = Figure(figsize=(11, 8), layout="constrained")
    for bits, panels in zip(PAPER, figure.subplots(2, 4, sharex=True, sharey="row"), strict=True):
        benchmark, *rows = (row for row in comparisons(data, bits) if row.ours.mhz)
        rows.sort(key=lambda row: row.ours.megabits(LONG, True))
        for axes, (measure, kind) in zip(panels, MEASURES.items(), strict=True):
            titles = [row.title for row in rows]
            paper = [row.paper.megabits(*kind) / benchmark.paper.megabits(*kind) for row in rows]
            ours = [row.ours.megabits(*kind) / benchmark.ours.megabits(*kind) for row in rows]
            axes.hlines(titles, paper, ours, color="lightgrey")
            axes.semilogx(paper, titles, "s", color="#d55e00", label="The paper, on a Virtex-5")
            axes.semilogx(ours, titles, "o", color="#0072b2", label="Projected, on an ECP5")
            axes.axvline(1, color="grey", linestyle=":")
            axes.xaxis.set_major_formatter("{x:g}")
            axes.set_title(measure, fontsize="medium")
            axes.set_xlabel(f"Times {benchmark.title}'s")
    keys = figure.axes[0].get_legend_handles_labels()
    figure.legend(*keys, loc="outside upper center", ncols=2, frameon=False)
    save(figure, ROOT / "docs/studies/baldwin.svg")


def publish(data: Data) -> None:
    draw(data)
    for name, text in sections(data).items():
        record(name, text)
        print(f"\n{text}", end="")
