"""SHA-512's compression function, untimed. Polyphony compiles it, and it also runs as Python.

No name may end in a digit: the compiler numbers its copies of a variable, and `t` would become
`t2` and merge with a variable of that name.
"""

from polyphony import module
from polyphony.modules import Handshake
from polyphony.typing import bit64, bit512, bit1024

MASK = 0xFFFFFFFFFFFFFFFF
# fmt: off
K = (
    0x428A2F98D728AE22, 0x7137449123EF65CD, 0xB5C0FBCFEC4D3B2F, 0xE9B5DBA58189DBBC,
    0x3956C25BF348B538, 0x59F111F1B605D019, 0x923F82A4AF194F9B, 0xAB1C5ED5DA6D8118,
    0xD807AA98A3030242, 0x12835B0145706FBE, 0x243185BE4EE4B28C, 0x550C7DC3D5FFB4E2,
    0x72BE5D74F27B896F, 0x80DEB1FE3B1696B1, 0x9BDC06A725C71235, 0xC19BF174CF692694,
    0xE49B69C19EF14AD2, 0xEFBE4786384F25E3, 0x0FC19DC68B8CD5B5, 0x240CA1CC77AC9C65,
    0x2DE92C6F592B0275, 0x4A7484AA6EA6E483, 0x5CB0A9DCBD41FBD4, 0x76F988DA831153B5,
    0x983E5152EE66DFAB, 0xA831C66D2DB43210, 0xB00327C898FB213F, 0xBF597FC7BEEF0EE4,
    0xC6E00BF33DA88FC2, 0xD5A79147930AA725, 0x06CA6351E003826F, 0x142929670A0E6E70,
    0x27B70A8546D22FFC, 0x2E1B21385C26C926, 0x4D2C6DFC5AC42AED, 0x53380D139D95B3DF,
    0x650A73548BAF63DE, 0x766A0ABB3C77B2A8, 0x81C2C92E47EDAEE6, 0x92722C851482353B,
    0xA2BFE8A14CF10364, 0xA81A664BBC423001, 0xC24B8B70D0F89791, 0xC76C51A30654BE30,
    0xD192E819D6EF5218, 0xD69906245565A910, 0xF40E35855771202A, 0x106AA07032BBD1B8,
    0x19A4C116B8D2D0C8, 0x1E376C085141AB53, 0x2748774CDF8EEB99, 0x34B0BCB5E19B48A8,
    0x391C0CB3C5C95A63, 0x4ED8AA4AE3418ACB, 0x5B9CCA4F7763E373, 0x682E6FF3D6B2B8A3,
    0x748F82EE5DEFB2FC, 0x78A5636F43172F60, 0x84C87814A1F0AB72, 0x8CC702081A6439EC,
    0x90BEFFFA23631E28, 0xA4506CEBDE82BDE9, 0xBEF9A3F7B2C67915, 0xC67178F2E372532B,
    0xCA273ECEEA26619C, 0xD186B8C721C0C207, 0xEADA7DD6CDE0EB1E, 0xF57D4F7FEE6ED178,
    0x06F067AA72176FBA, 0x0A637DC5A2C898A6, 0x113F9804BEF90DAE, 0x1B710B35131C471B,
    0x28DB77F523047D84, 0x32CAAB7B40C72493, 0x3C9EBE0A15C9BEBC, 0x431D67C49C100D4C,
    0x4CC5D4BECB3E42B6, 0x597F299CFC657E2A, 0x5FCB6FAB3AD6FAEC, 0x6C44198C4A475817,
)
# fmt: on


def rotr(x: bit64, n: int) -> bit64:
    return (x >> n | x << (64 - n)) & MASK


def word(bits: bit1024, from_right: int) -> bit64:
    return bits >> 64 * from_right & MASK


def next_word(oldest: bit64, x: bit64, y: bit64, z: bit64) -> bit64:
    """W[t+16], from W[t], W[t+1], W[t+9] and W[t+14]."""
    sigma_x: bit64 = rotr(x, 1) ^ rotr(x, 8) ^ x >> 7
    sigma_z: bit64 = rotr(z, 19) ^ rotr(z, 61) ^ z >> 6
    return (oldest + sigma_x + y + sigma_z) & MASK


def append(bits: bit512, x: bit64, y: bit64) -> bit512:
    total: bit64 = (x + y) & MASK
    return bits << 64 | total


def compress(state: bit512, block: bit1024) -> bit512:
    # fmt: off
    a, b, c, d = word(state, 7), word(state, 6), word(state, 5), word(state, 4)
    e, f, g, h = word(state, 3), word(state, 2), word(state, 1), word(state, 0)
    # The schedule's window. As a list it would become a RAM, and cost two cycles a round.
    wa, wb, wc, wd = word(block, 15), word(block, 14), word(block, 13), word(block, 12)
    we, wf, wg, wh = word(block, 11), word(block, 10), word(block, 9), word(block, 8)
    wi, wj, wk, wl = word(block, 7), word(block, 6), word(block, 5), word(block, 4)
    wm, wn, wo, wp = word(block, 3), word(block, 2), word(block, 1), word(block, 0)

    for t in range(80):
        sigma_e: bit64 = rotr(e, 14) ^ rotr(e, 18) ^ rotr(e, 41)
        sigma_a: bit64 = rotr(a, 28) ^ rotr(a, 34) ^ rotr(a, 39)
        common: bit64 = (K[t] + wa + h + (g ^ e & (f ^ g)) + sigma_e) & MASK
        new_a: bit64 = (common + sigma_a + (a & b | c & (a | b))) & MASK
        new_e: bit64 = (common + d) & MASK
        new_w: bit64 = next_word(wa, wb, wj, wo)
        a, b, c, d, e, f, g, h = new_a, a, b, c, new_e, e, f, g
        wa, wb, wc, wd, we, wf, wg, wh = wb, wc, wd, we, wf, wg, wh, wi
        wi, wj, wk, wl, wm, wn, wo, wp = wj, wk, wl, wm, wn, wo, wp, new_w

    result: bit512 = append(append(0, a, word(state, 7)), b, word(state, 6))
    result = append(append(result, c, word(state, 5)), d, word(state, 4))
    result = append(append(result, e, word(state, 3)), f, word(state, 2))
    return append(append(result, g, word(state, 1)), h, word(state, 0))
    # fmt: on


@module
class Core:
    def __init__(self) -> None:
        self.start = Handshake(bit512, "in")
        self.block = Handshake(bit1024, "in")
        # A plain port would be read whenever the compiler likes, even after the block.
        self.last = Handshake(bool, "in")
        self.result = Handshake(bit512, "out")
        self.append_worker(self.job, loop=True)  # type: ignore[attr-defined]

    def job(self) -> None:
        state: bit512 = self.start.rd()
        done = False
        while not done:
            done = self.last.rd()
            state = compress(state, self.block.rd())
        self.result.wr(state)


core = Core()
