"""FIPS 180-4 in plain Python, for the states and lengths that hashlib cannot start from."""

from math import isqrt

PRIMES = [n for n in range(2, 410) if all(n % d for d in range(2, n))]


def _cube_root(n):
    root = 0
    for bit in reversed(range(n.bit_length() // 3 + 1)):
        root |= ((root | 1 << bit) ** 3 <= n) << bit
    return root


CONSTANTS = [_cube_root(prime << 192) % 2**64 for prime in PRIMES]
ROOTS = [isqrt(prime << 128) % 2**64 for prime in PRIMES[:16]]
# The amounts of the two big sigmas and the two small ones, for each word size.
AMOUNTS = {
    64: [(28, 34, 39), (14, 18, 41), (1, 8, 7), (19, 61, 6)],
    32: [(2, 13, 22), (6, 11, 25), (7, 18, 3), (17, 19, 10)],
}


def _sha1_block(state, w):
    def left(x, bits):
        return (x << bits | x >> 32 - bits) % 2**32

    a, b, c, d, e = state
    for t in range(80):
        w.append(left(w[t] ^ w[t + 2] ^ w[t + 8] ^ w[t + 13], 1))
        mixed = [b & c ^ ~b & d, b ^ c ^ d, b & c ^ b & d ^ c & d, b ^ c ^ d][t // 20]
        constant = isqrt([2, 3, 5, 10][t // 20] << 60)
        a, b, c, d, e = (left(a, 5) + mixed + e + constant + w[t]) % 2**32, a, left(b, 30), c, d
    return [sum(pair) % 2**32 for pair in zip(state, (a, b, c, d, e), strict=True)]


def advance(state, data, bytes_before=0, last=True, bits=64):
    size, mask = bits // 8, (1 << bits) - 1
    if last:
        length = (8 * (bytes_before + len(data))).to_bytes(2 * size)
        data += b"\x80" + bytes(-(len(data) + 1 + 2 * size) % (16 * size)) + length

    def sigma(which, x):
        first, second, third = AMOUNTS[bits][which]
        twice = x << bits | x
        return (twice >> first ^ twice >> second ^ (twice if which < 2 else x) >> third) & mask

    words = [int.from_bytes(data[at : at + size]) for at in range(0, len(data), size)]
    for start in range(0, len(words), 16):
        w = words[start : start + 16]
        if len(state) == 5:
            state = _sha1_block(state, w)
            continue
        a, b, c, d, e, f, g, h = state
        for t in range(80 if bits == 64 else 64):
            w.append((w[t] + sigma(2, w[t + 1]) + w[t + 9] + sigma(3, w[t + 14])) & mask)
            t1 = h + sigma(1, e) + (e & f ^ ~e & g) + (CONSTANTS[t] >> 64 - bits) + w[t]
            t2 = sigma(0, a) + (a & b ^ a & c ^ b & c)
            a, b, c, d, e, f, g, h = (t1 + t2) & mask, a, b, c, (d + t1) & mask, e, f, g
        state = [sum(pair) & mask for pair in zip(state, (a, b, c, d, e, f, g, h), strict=True)]
    return state


def _truncated(t):
    return advance([word ^ 0xA5A5A5A5A5A5A5A5 for word in ROOTS[:8]], f"SHA-512/{t}".encode())


INITIAL = {
    "sha1": [0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0],
    "sha512": ROOTS[:8],
    "sha384": ROOTS[8:],
    "sha512/256": _truncated(256),
    "sha512/224": _truncated(224),
    "sha256": [word >> 32 for word in ROOTS[:8]],
    "sha224": [word % 2**32 for word in ROOTS[8:]],
}
