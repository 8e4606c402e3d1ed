"""The kernels alone, beside Intel's multi-buffer library and OpenSSL."""

import json
from functools import partial

from measure import compare, heading, openssl_speed, output
from served import BUILD, HASHLANE

LONG = 60 * 1024


def ours(kernel: str, message_bytes: int, at_once: int) -> float:
    return (
        float(output(BUILD / "hashlane-bench", "kernel", kernel, message_bytes, at_once, 1)) / 1e6
    )


def ipsec_mb(message_bytes: int) -> float:
    return float(output(BUILD / "ipsec_mb", message_bytes, 1)) / 1e6


def run() -> None:
    heading()
    best = json.loads(output(HASHLANE, "backends", "--json"))["backends"][0]["kernel"]
    if best in ("avx2", "avx512"):
        for size, target in ((LONG, 1.03), (1024, None), (64, None)):
            lanes = partial(ours, "avx2", size, 16)
            compare(
                f"avx2, full lanes, {size} B, MB per CPU second",
                lanes,
                "ipsec-mb",
                partial(ipsec_mb, size),
                target,
            )
    full, openssl = partial(ours, best, LONG, 16), partial(openssl_speed, LONG)
    if best == "avx512":
        compare(
            f"avx512, full lanes, {LONG} B, MB per CPU second",
            full,
            "avx2",
            partial(ours, "avx2", LONG, 16),
            1,
        )
    compare(f"{best}, full lanes, {LONG} B, MB per CPU second", full, "OpenSSL", openssl)
    compare(
        f"{best}, one stream, {LONG} B, MB per CPU second",
        partial(ours, best, LONG, 1),
        "OpenSSL",
        openssl,
        0.9,
    )
