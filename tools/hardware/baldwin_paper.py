"""Tables 3 and 4 of Baldwin and others (2010), for a Virtex-5 and with their wrapper."""

from typing import NamedTuple


class Published(NamedTuple):
    title: str
    load_cycles: int
    long_cycles: int
    short_cycles: int
    slices: int
    mhz: float
    # As printed. A few do not follow from the paper's own cycles and clock rate.
    long_megabits: int


# By the name of our variant. The first of each size is the benchmark.
PAPER = {
    256: {
        "sha256-basic": Published("SHA-256", 16, 65, 65, 1019, 125.063, 985),
        "blake-256-round2": Published("BLAKE", 16, 40, 40, 1653, 91.349, 1169),
        "bmw-256": Published("BMW", 16, 4, 7, 5584, 14.306, 457),
        "cubehash-256": Published("CubeHash", 8, 17, 178, 1025, 166.667, 2509),
        "echo-256": Published("ECHO", 48, 8, 9, 8798, 161.212, 5373),
        "fugue-256": Published("Fugue", 1, 7, 98, 2046, 200, 914),
        "groestl-256-round2": Published("Grøstl", 16, 10, 10, 2579, 78.064, 3242),
        "hamsi-256": Published("Hamsi", 1, 6, 31, 1664, 67.195, 358),
        "jh-256-round2": Published("JH", 16, 38, 38, 1763, 144.113, 1941),
        "keccak-256-round2": Published("Keccak", 34, 25, 25, 1971, 195.733, 6263),
        "luffa-256": Published("Luffa", 8, 8, 16, 2796, 166.667, 5333),
        "shabal-256": Published("Shabal", 16, 50, 200, 2512, 143.472, 1469),
        "shavite-256": Published("SHAvite-3", 16, 36, 37, 3776, 82.277, 1170),
        "simd-256": Published("SIMD", 16, 41, 45, 24536, 107.2, 1338),
        "skein-256-round2": Published("Skein", 16, 22, 44, 2756, 83.577, 1945),
    },
    512: {
        "basic": Published("SHA-512", 32, 81, 81, 1771, 100.04, 1264),
        "blake-512-round2": Published("BLAKE", 32, 56, 56, 2888, 71.048, 1299),
        "bmw-512": Published("BMW", 32, 4, 7, 9902, 8.985, 287),
        "cubehash-512": Published("CubeHash", 8, 17, 178, 1025, 166.667, 2509),
        "echo-512": Published("ECHO", 32, 10, 11, 9130, 166.667, 18133),
        "fugue-512": Published("Fugue", 1, 13, 277, 3137, 195.81, 481),
        "groestl-512-round2": Published("Grøstl", 32, 14, 14, 4525, 113.122, 3619),
        "hamsi-512": Published("Hamsi", 2, 12, 61, 7364, 14.931, 79),
        "jh-512-round2": Published("JH", 16, 38, 38, 1763, 144.113, 1941),
        "keccak-512-round2": Published("Keccak", 18, 25, 25, 1971, 195.733, 8518),
        "luffa-512": Published("Luffa", 8, 8, 24, 4593, 166.667, 5336),
        "shabal-512": Published("Shabal", 16, 50, 200, 2512, 143.472, 1469),
        "shavite-512": Published("SHAvite-3", 32, 70, 71, 11443, 63.666, 931),
        "simd-512": Published("SIMD", 32, 41, 45, 44673, 107.2, 2677),
        "skein-512-round2": Published("Skein", 16, 22, 44, 2756, 83.577, 1945),
    },
}
