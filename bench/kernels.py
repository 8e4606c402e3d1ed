"""The kernels alone, beside Intel's multi-buffer library and OpenSSL."""

import json

from measure import Speed, compare, heading, openssl, output
from served import BUILD, HASHLANE

LONG = 60 * 1024
# Each side gets one CPU second. OpenSSL's limit is in wall time, on a core that it has half of.
OPENSSL_SECONDS = 2


def ours(kernel: str, message_bytes: int, at_once: int, algorithm: str = "sha512/256") -> Speed:
    return Speed([BUILD / "hashlane-bench", "kernel", kernel, algorithm, message_bytes, at_once, 1])


def run() -> None:
    def title(kernel: str, lanes: str, size: int) -> str:
        return f"{kernel}, {lanes}, {size} B, MB per CPU second"

    heading()
    best = json.loads(output(HASHLANE, "backends", "--json"))["backends"][0]["kernel"]
    if best in ("avx2", "avx512"):
        for size, target in ((LONG, 1.07), (1024, 1), (64, 1)):
            ipsec_mb = Speed([BUILD / "ipsec_mb", size, 1])
            compare(
                title("avx2", "full lanes", size),
                ours("avx2", size, 16),
                "ipsec-mb",
                ipsec_mb,
                target,
            )
    full = title(best, "full lanes", LONG), ours(best, LONG, 16)
    if best == "avx512":
        compare(*full, "avx2", ours("avx2", LONG, 16), 1)
    same = openssl(LONG, seconds=OPENSSL_SECONDS)
    compare(*full, "OpenSSL", same)
    compare(title(best, "one stream", LONG), ours(best, LONG, 1), "OpenSSL", same, 0.97)
    compare(*full, "OpenSSL's SHA-256", openssl(LONG, "sha256", OPENSSL_SECONDS))
