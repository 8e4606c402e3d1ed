"""Draws the ports during one job, as the simulation of the interleaved core gives them."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from vcd.reader import TokenKind, tokenize

from tools.hardware.chart import save
from tools.hardware.circuits import VARIANTS, WORK
from tools.hardware.simulation import Job, Simulation

MESSAGE = b"hello world"
SIGNALS = [
    *("s_tvalid_i", "s_tready_o", "s_tdata_i", "s_tkeep_i", "s_tlast_i", "s_tuser_i"),
    *("m_tvalid_o", "m_tready_i", "m_tdata_o", "m_tlast_o"),
]
STATE = [f"H{word}" for word in range(8)]
BEATS = {"s": [*STATE, "Lhi", "Llo", "D0", "D1"], "m": STATE}
# For each signal: its level, or the label of its value, or None while it means nothing.
Cycle = dict[str, int | str | None]


def _levels(waveform: Path) -> Iterator[dict[str, int]]:
    """Those of the ports, before each rising edge of the clock after the reset."""
    names: dict[str, str] = {}
    levels: dict[str, int] = {}
    with waveform.open("rb") as file:
        for token in tokenize(file):
            if token.kind is TokenKind.VAR and token.var.reference not in names.values():
                names.setdefault(token.var.id_code, token.var.reference)
            elif token.kind is TokenKind.CHANGE_TIME:
                if levels and not (levels["clk_i"] or levels["rst_i"]):
                    yield levels
            elif token.kind in (TokenKind.CHANGE_SCALAR, TokenKind.CHANGE_VECTOR):
                is_scalar = token.kind is TokenKind.CHANGE_SCALAR
                code, value = token.scalar_change if is_scalar else token.vector_change
                levels[names.get(code, code)] = int(value)


def _cycles() -> list[Cycle]:
    """From the job's first offer to its last result."""
    file = WORK / "timing.vcd"
    Simulation(VARIANTS["interleaved"], 64, trace=True).run(
        [Job(bytes(64), MESSAGE)], waveform=file
    )
    cycles: list[Cycle] = []
    beats = {side: list(labels) for side, labels in BEATS.items()}
    for levels in _levels(file):
        cycle: Cycle = {name: levels[name] for name in SIGNALS}
        cycle["s_tkeep_i"] = f"{cycle['s_tkeep_i']:02x}"
        for side, way, back in [("s", "i", "o"), ("m", "o", "i")]:
            if not cycle[f"{side}_tvalid_{way}"]:
                payload = ("tdata", "tkeep", "tlast", "tuser")
                cycle |= {f"{side}_{name}_{way}": None for name in payload}
                continue
            cycle[f"{side}_tdata_{way}"] = beats[side][0]
            if cycle[f"{side}_tready_{back}"]:
                beats[side].pop(0)
        if not cycle["s_tlast_i"]:
            cycle["s_tuser_i"] = None
        if cycles or cycle["s_tvalid_i"]:
            cycles.append(cycle)
    return cycles


def _draw_signal(axes: Axes, y: float, values: list[int | str | None]) -> None:
    left = 0
    before = None
    for value, run in groupby(values):
        right = left + len(list(run))
        if value is None:
            axes.fill_between([left, right], y, y + 0.6, color="0.9", linewidth=0)
        elif isinstance(value, str):
            xs = [left, left + 0.1, right - 0.1, right, right - 0.1, left + 0.1]
            ys = [y + height for height in (0.3, 0.6, 0.6, 0.3, 0, 0)]
            axes.fill(xs, ys, facecolor="#dcecf7", edgecolor="#0072b2")
            axes.text((left + right) / 2, y + 0.28, value, ha="center", va="center", size=8)
        else:
            levels = [before if isinstance(before, int) else value, value, value]
            axes.plot([left, left, right], [y + 0.6 * level for level in levels], color="#0072b2")
        left, before = right, value


def draw(path: Path) -> None:
    # Of many cycles that are alike, the first and the last are shown.
    columns: list[tuple[str, Cycle]] = []
    for _, alike in groupby(enumerate(_cycles()), key=lambda numbered: numbered[1]):
        run = [(str(number), cycle) for number, cycle in alike]
        columns += run if len(run) <= 3 else [run[0], ("…", run[0][1]), run[-1]]

    figure = Figure(figsize=(11, 3.8), layout="constrained")
    axes = figure.subplots()
    for row, name in enumerate(SIGNALS):
        _draw_signal(axes, -row, [cycle[name] for _, cycle in columns])
    axes.set_yticks([0.3 - row for row in range(len(SIGNALS))], SIGNALS)
    axes.set_xticks([x + 0.5 for x in range(len(columns))], [number for number, _ in columns])
    axes.set_xticks(range(len(columns) + 1), minor=True)
    axes.set(xlim=(0, len(columns)), xlabel="Clock cycle", axisbelow=True)
    axes.grid(which="minor", alpha=0.3)
    axes.tick_params(which="both", length=0, labelsize=9)
    save(figure, path)
