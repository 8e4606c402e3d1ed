"""Other people's implementations of the candidates: sphlib 3.0 and librhash."""

import ctypes
from collections.abc import Callable

from tools.served import ROOT

FOLDER = ROOT / ".tools/sphlib"
RHASH_IDS = {"edonr-256": 0x100000, "edonr-512": 0x200000}
# Larger than any of sphlib's contexts.
CONTEXT_BYTES = 4096


def oracle(algorithm: str, optimized: bool = False) -> Callable[[bytes], bytes]:
    """The optimized build has only BMW, Shabal and Skein, and its digests may be wrong."""
    name, bits = algorithm.split("-")
    digest = ctypes.create_string_buffer(int(bits) // 8)
    if algorithm in RHASH_IDS:
        rhash = ctypes.CDLL("librhash.so.0")
        rhash.rhash_library_init()

        def by_rhash(message: bytes) -> bytes:
            rhash.rhash_msg(RHASH_IDS[algorithm], message, ctypes.c_size_t(len(message)), digest)
            return digest.raw

        return by_rhash

    library = ctypes.CDLL(str(FOLDER / ("optimized.so" if optimized else "oracle.so")))
    start, update, close = (library[f"sph_{name}{bits}{end}"] for end in ("_init", "", "_close"))
    context = ctypes.create_string_buffer(CONTEXT_BYTES)

    def by_sphlib(message: bytes) -> bytes:
        start(context)
        update(context, message, ctypes.c_size_t(len(message)))
        close(context, digest)
        return digest.raw

    return by_sphlib
