"""Figures 7 and 8 of Gligoroski and others (2011), on today's processor."""

import hashlib
import os
import statistics
import sys
import time

from matplotlib.figure import Figure

from bench.measure import ROUNDS, Speed, machine, on_one_core, output, verdict
from tools.figures import record, table
from tools.hardware.chart import save
from tools.served import CANDIDATES_BUILD, ROOT
from tools.sphlib import RHASH_IDS, oracle

Rates = dict[str, dict[str, list[float]]]
TIMER = CANDIDATES_BUILD / "hashlane-bench"
SIZES = {"0": 0} | {f"{n} KiB": n << 10 for n in (16, 32, 64, 128, 256, 512)}
SIZES |= {f"{n} MiB": n << 20 for n in (1, 4, 10)}
SCHEMES = {"rsa1536": "RSA-1536", "ecdsa192": "ECDSA-192"}
# Each has its algorithm, and the files that are hashed together.
HASHES = {
    "Edon-R-512": ("edonr-512", 1),
    "BMW-512": ("bmw-512", 1),
    "Skein-512": ("skein-512", 1),
    "Shabal-512": ("shabal-512", 1),
    "SHA-512": ("sha512", 1),
    "SHA-256": ("sha256", 1),
    "BLAKE3": ("blake3", 1),
    "SHA-512, lanes": ("sha512", 8),
}
# Verifications a second on one core of a Core i7-920XM at 2 GHz, for each size.
PAPER: Rates = {
    "rsa1536": {
        "Edon-R-512": [22018, 14092, 10527, 6831, 4036, 2176, 1140, 585, 142, 57],
        "BMW-512": [22656, 12534, 8753, 5448, 3055, 1623, 841, 428, 107, 42],
        "Skein-512": [22418, 10004, 6519, 3821, 2101, 1097, 562, 280, 70, 28],
        "Shabal-512": [21834, 9290, 6205, 3617, 1945, 1015, 519, 262, 66, 26],
        "SHA-512": [22515, 7026, 4221, 2337, 1231, 633, 321, 160, 40, 16],
        "SHA-256": [21516, 5157, 2942, 1580, 820, 418, 211, 105, 26, 11],
    },
    "ecdsa192": {
        "Edon-R-512": [1222, 1203, 1148, 1095, 997, 836, 642, 423, 139, 61],
        "BMW-512": [1229, 1184, 1120, 1041, 901, 716, 516, 320, 98, 41],
        "Skein-512": [1204, 1126, 1060, 924, 749, 540, 348, 199, 57, 23],
        "Shabal-512": [1213, 1163, 1063, 970, 783, 574, 373, 219, 62, 26],
        "SHA-512": [1221, 1104, 988, 829, 629, 423, 257, 142, 39, 16],
        "SHA-256": [1205, 1015, 890, 684, 487, 303, 174, 93, 25, 10],
    },
}
PAPER_HERTZ = 2e9
GOAL_CYCLES_PER_BYTE = 2
TUNED = [f"{name}-{bits}" for name in ("edonr", "bmw", "skein", "shabal") for bits in (512, 256)]
MOST_TIME_OVER_PEER = 1.25
LONG_BYTES = 60 << 10
SECONDS = 0.1


def verifications() -> Rates:
    """Every round times everything, so that drift reaches all cells alike."""
    cases = [(scheme, name, size) for scheme in SCHEMES for name in HASHES for size in SIZES]

    def rate(scheme: str, name: str, size: str) -> float:
        algorithm, at_once = HASHES[name]
        return float(output(TIMER, "verify", scheme, algorithm, SIZES[size], at_once, SECONDS))

    rounds = [{case: rate(*case) for case in cases} for _ in range(ROUNDS)]
    medians = {case: statistics.median(each[case] for each in rounds) for case in cases}
    return {
        scheme: {name: [medians[scheme, name, size] for size in SIZES] for name in HASHES}
        for scheme in SCHEMES
    }


def rates_table(today: Rates) -> str:
    shown = [list(SIZES).index(size) for size in ("0", "16 KiB", "256 KiB", "10 MiB")]
    lines = [["Signature", "Hash", *(list(SIZES)[index] for index in shown)]]
    for scheme, title in SCHEMES.items():
        for name in HASHES:
            sides = [rates[scheme][name] for rates in (today, PAPER) if name in rates[scheme]]
            cells = (" / ".join(f"{side[index]:,.0f}" for side in sides) for index in shown)
            lines.append([title * (name == next(iter(HASHES))), name, *cells])
    return table(lines)


def draw(today: Rates) -> None:
    figure = Figure(figsize=(10, 7), layout="constrained")
    rows = figure.subplots(2, 2, sharex=True, sharey="row")
    for (scheme, title), row in zip(SCHEMES.items(), rows, strict=True):
        for axes, (when, rates) in zip(row, [("2011", PAPER), ("today", today)], strict=True):
            for index, (name, values) in enumerate(rates[scheme].items()):
                axes.semilogy(list(SIZES), values, marker="os^vD<>P"[index], ms=4, label=name)
            axes.set_title(f"{title}, {when}")
            axes.tick_params(axis="x", rotation=45)
            axes.grid(alpha=0.3)
        row[0].set_ylabel("Verifications a second on one core")
    figure.legend(
        *rows[0][1].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False
    )
    save(figure, ROOT / "docs/studies/gligoroski.svg")


def ours(algorithm: str, at_once: int = 1) -> Speed:
    return Speed([TIMER, "kernel", "auto", algorithm, LONG_BYTES, at_once, 0.5])


def cycles_table() -> str:
    hertz = statistics.median(float(output(TIMER, "clock")) for _ in range(5))
    lines = [["Hash", "Cycles a byte, 2011", "Today", f"Under {GOAL_CYCLES_PER_BYTE}"]]
    for name, case in HASHES.items():
        cycles = hertz / 1e6 / statistics.median(ours(*case)() for _ in range(ROUNDS))
        then = PAPER["rsa1536"].get(name)
        before = f"{PAPER_HERTZ / then[-1] / SIZES['10 MiB']:.1f}" if then else ""
        lines.append([name, before, f"{cycles:.2f}", "Yes" * (cycles < GOAL_CYCLES_PER_BYTE)])
    return f"{table(lines)}\nToday's clock ran at {hertz / 1e9:.2f} GHz.\n"


def is_right_when_optimized(algorithm: str) -> bool:
    message = hashlib.shake_128().digest(1000)
    return oracle(algorithm, optimized=True)(message) == oracle(algorithm)(message)


def peer_speed(algorithm: str) -> float:
    """Bytes in a CPU second, of calls so long that Python's part does not show."""
    hashed, message = oracle(algorithm, is_right_when_optimized(algorithm)), os.urandom(1 << 18)
    start, calls = time.process_time(), 0
    while (spent := time.process_time() - start) < 0.5:
        hashed(message)
        calls += 1
    return calls * len(message) / spent


def peers_table() -> str:
    lines = [["Algorithm", "hashlane, MB per CPU second", "Peer", "Our time over the peer's"]]
    for algorithm in TUNED:
        peer = Speed([sys.executable, "-m", "bench.gligoroski", algorithm])
        pairs = [on_one_core(ours(algorithm), peer) for _ in range(ROUNDS)]
        mine, theirs = (statistics.median(side) for side in zip(*pairs, strict=True))
        ratio = statistics.median(theirs / mine for mine, theirs in pairs)
        level = "-O3" if is_right_when_optimized(algorithm) else "-O1"
        name = "librhash" if algorithm in RHASH_IDS else f"sphlib {level}"
        lines.append([f"`{algorithm}`", f"{mine:,.0f}", f"{theirs:,.0f} {name}", f"{ratio:.2f}"])
        print(f"{algorithm}: {ratio:.2f}, {verdict(ratio, None, MOST_TIME_OVER_PEER)}", flush=True)
    return table(lines)


def main() -> None:
    sections = {"gligoroski_peers": peers_table(), "gligoroski_cycles": cycles_table()}
    today = verifications()
    draw(today)
    sections["gligoroski"] = f"{rates_table(today)}\n`make gligoroski` on {machine()}.\n"
    for name, text in sections.items():
        record(name, text)
        print(f"\n{text}", end="")


if __name__ == "__main__":
    # With an algorithm it is the peer's side of a pair, which needs a process of its own.
    if sys.argv[1:]:
        print(peer_speed(sys.argv[1]))
    else:
        main()
