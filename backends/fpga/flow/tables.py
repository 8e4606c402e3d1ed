"""The figures of synthesis.json, as the docs show them."""

import re
from typing import Any

from circuits import BACKENDS, VARIANTS, Variant, sources
from figures import record


def source_lines(variant: Variant) -> int:
    """What was written for the core alone, without comments and blank lines."""
    files = set(sources(variant.top)) - set(sources("sha_wide_wrapper"))
    if any("generated" in file.name for file in files):
        files = {BACKENDS / "hls/sha512.py"}
    text = "".join(file.read_text() for file in files if not file.stem.endswith("_axis"))
    return len(re.sub(r'(?s:""".*?""")|(//|# ).*', "", text).replace(" ", "").split())


def table(data: dict[str, Any]) -> str:
    lines = [
        "| Core | Cycles | LUT4 | FF | MHz | Projected Mbit/s | Per 1,000 LUT4 | Source lines |",
        "|---|---|---|---|---|---|---|---|",
    ]
    for name, variant in VARIANTS.items():
        if run := data.get(name, {}).get("axis64"):
            speed = run["mbit_per_second"]
            lines.append(
                f"| {variant.title} | {run['cycles_per_block']:g} | {run['lut4']:,} "
                f"| {run['flip_flops']:,} | {run['mhz']:.0f} | {speed:,} "
                f"| {1000 * speed / run['lut4']:.0f} | {source_lines(variant)} |"
            )
    return "\n".join(lines) + "\n"


def publish(data: dict[str, Any]) -> str:
    record("synthesis", table(data))
    return table(data)
