"""The figures of synthesis.json, as the docs show them."""

from typing import Any

from circuits import VARIANTS
from figures import record


def table(data: dict[str, Any]) -> str:
    lines = [
        "| Core | Cycles/block | LUT4 | Flip-flops | MHz | Projected Mbit/s | Per 1,000 LUT4 |",
        "|---|---|---|---|---|---|---|",
    ]
    for name, variant in VARIANTS.items():
        if run := data.get(name, {}).get("axis64"):
            speed = run["mbit_per_second"]
            lines.append(
                f"| {variant.title} | {run['cycles_per_block']:g} | {run['lut4']:,} "
                f"| {run['flip_flops']:,} | {run['mhz']:.0f} | {speed:,} "
                f"| {1000 * speed / run['lut4']:.0f} |"
            )
    return "\n".join(lines) + "\n"


def publish(data: dict[str, Any]) -> str:
    record("synthesis", table(data))
    return table(data)
