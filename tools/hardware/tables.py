"""The figures of synthesis.json, as the docs show them."""

import re
from dataclasses import dataclass
from typing import Any

from tools.figures import table
from tools.hardware.circuits import BACKENDS, VARIANTS, Variant, interface_name, sources

Data = dict[str, Any]
INTERFACES = {"core": "None", "axis64": "64 bits", "axis32": "32 bits"}
KINDS = ["cycles_per_block", "cycles_per_short_message"]
# What seeds alone do to a clock rate.
NOISE = 0.06
CHIP_FLIP_FLOPS = 83_640


@dataclass
class Row:
    variant: Variant
    interface: str
    figures: Data

    @property
    def cores(self) -> int:
        return self.variant.parameters.get("Cores", 1)

    def megabits(self, cycles: str = "cycles_per_block") -> float:
        return float(8 * self.variant.block_bytes * self.figures["mhz"] / self.figures[cycles])

    def bits_per_gate_delay(self) -> float:
        bits_per_cycle = 8 * self.variant.block_bytes / self.figures["cycles_per_block"]
        return float(bits_per_cycle / self.figures["gate_depth"])


def rows(data: Data) -> list[Row]:
    return [
        Row(variant, interface, data[name][interface])
        for name, variant in VARIANTS.items()
        for interface in INTERFACES
        if interface in data.get(name, {})
    ]


def array_rows(data: Data) -> list[Row]:
    """The array at each size, after the core that it is made of."""
    return [
        Row(variant, interface, data[name][interface])
        for name, variant in VARIANTS.items()
        if (name == "interleaved" or "Cores" in variant.parameters)
        and (interface := interface_name(variant.buses[0])) in data.get(name, {})
    ]


def array_table(data: Data) -> str:
    heading = ["Cores", "Port", "LUT4", "FF", "Of the chip's FF", "MHz", "Cycles"]
    lines = [[*heading, "Projected Gbit/s", "Link in, Gbit/s", "Link out, Gbit/s"]]
    for row in array_rows(data):
        figures, form, block = row.figures, row.variant.format, row.variant.block_bytes
        long, short = (row.megabits(kind) / 1000 for kind in KINDS)
        short_job_bytes = form.header_bytes + block - form.padding_bytes
        lines.append(
            [
                str(row.cores),
                f"{row.variant.buses[0]} bits",
                f"{figures['lut4']:,}",
                f"{figures['flip_flops']:,}",
                f"{figures['flip_flops'] / CHIP_FLIP_FLOPS:.0%}",
                f"{figures['mhz']:.0f}",
                " / ".join(f"{figures[kind]:g}" for kind in KINDS),
                f"{long:.1f} / {short:.1f}",
                f"{long:.1f} / {short * short_job_bytes / block:.1f}",
                f"0 / {short * form.state_bytes / block:.1f}",
            ]
        )
    return table(lines)


def variants_table(data: Data) -> str:
    heading = ["Variant", "Wrapper", "LUT4", "FF", "MHz", "Cycles", "Projected Mbit/s"]
    lines, previous = [[*heading, "Per 1,000 LUT4", "Gate depth"]], None
    for row in rows(data):
        figures, lut4 = row.figures, row.figures["lut4"]
        lines.append(
            [
                f"`{row.variant.name}`" if row.variant != previous else "",
                INTERFACES[row.interface],
                f"{lut4:,}",
                f"{figures['flip_flops']:,}",
                f"{figures['mhz']:.0f}",
                " / ".join(f"{figures[kind]:g}" for kind in KINDS),
                " / ".join(f"{row.megabits(kind):,.0f}" for kind in KINDS),
                " / ".join(f"{1000 * row.megabits(kind) / lut4:.0f}" for kind in KINDS),
                str(figures.get("gate_depth", "")),
            ]
        )
        previous = row.variant
    return table(lines)


# The claim, the paper's figure and its least ratio, and the two variants that it compares.
CLAIMS = [
    ("SHA-512 over SHA-1, both with counters", "1.26 to 1.33", 1.26, "counters", "sha1-counters"),
    ("SHA-256 folded over basic", "1.11", 1.11, "sha256-folded", "sha256-basic"),
    ("SHA-256 fused over basic", "1.18", 1.18, "sha256-fused", "sha256-basic"),
    ("SHA-1 unrolled by 5 over not", "2, an estimate", 2, "sha1-unrolled-5", "sha1"),
    ("SHA-512 unrolled by 5 over not", "SHA-1's 2", 2, "unrolled-5", "precomputed"),
    ("SHA-512 counters over carry-save adders", "Over 1, argued", 1, "counters", "precomputed"),
]


def _verdict(ratio: float, claimed: float, noise: float) -> str:
    if abs(ratio / claimed - 1) < noise:
        return f"{ratio:.2f}: within noise"
    return f"{ratio:.2f}: {'holds' if ratio > claimed else '**no**'}"


def claims(data: Data) -> str:
    found = {(row.variant.name, row.interface): row for row in rows(data)}
    lines = [
        ["Throughput of", "Paper", "ECP5, no wrapper", "ECP5, 32-bit wrapper", "By gate depth"]
    ]
    for title, stated, least, new, old in CLAIMS:
        cells = [title, stated]
        for interface, speed, noise in [
            ("core", Row.megabits, NOISE),
            ("axis32", Row.megabits, NOISE),
            ("core", Row.bits_per_gate_delay, 0),
        ]:
            ours, base = (found.get((name, interface)) for name in (new, old))
            cells.append(_verdict(speed(ours) / speed(base), least, noise) if ours and base else "")
        lines.append(cells)
    return table(lines)


def source_lines() -> str:
    """What was written for each core alone, without comments and blank lines."""
    shared = set(sources("sha_wide_wrapper"))
    cores = {
        "the HLS core": {BACKENDS / "hls/sha2.py", BACKENDS / "hls/sha512.py"},
        "the interleaved core": set(sources("sha512_interleaved")) - shared,
        "the Keccak core": set(sources("keccak")),
        "all the one-message SHA cores together": set(sources("sha_iterative")) - shared,
    }
    counts = []
    for name, files in cores.items():
        code = re.sub(r'(?s:""".*?""")|(//|# ).*', "", "".join(file.read_text() for file in files))
        counts.append(f"{len(code.replace(' ', '').split())} for {name}")
    return f"Lines of source: {', '.join(counts)}.\n"


def missing(data: Data) -> str:
    """A run of `make synth` can be cut short, and the table must not look whole then."""
    wanted = [
        (name, interface_name(bus)) for name, v in VARIANTS.items() for bus in v.measured_buses
    ]
    absent = [f"`{name}` ({each})" for name, each in wanted if each not in data.get(name, {})]
    return f"Not measured yet: {', '.join(absent)}.\n\n" if absent else ""


def sections(data: Data) -> dict[str, str]:
    return {
        "synthesis": f"{variants_table(data)}\n{missing(data)}{source_lines()}",
        "array": array_table(data),
        "claims": claims(data),
    }
