"""SHA-2's compression function, untimed. Polyphony compiles it, and it also runs as Python.
For SHA-256, generate.py changes the import and halves the types, which the compiler cannot alias.

No name may end in a digit: the compiler numbers its copies of a variable, and `t` would become
`t2` and merge with a variable of that name.
"""

import sha512 as sha
from polyphony import module
from polyphony.modules import Handshake
from polyphony.typing import bit7, bit64, bit512, bit1024


def rotr(x: bit64, n: int) -> bit64:
    return (x >> n | x << (sha.BITS - n)) & sha.MASK


def word(bits: bit1024, from_right: int) -> bit64:
    return bits >> sha.BITS * from_right & sha.MASK


def next_word(oldest: bit64, x: bit64, y: bit64, z: bit64) -> bit64:
    """W[t+16], from W[t], W[t+1], W[t+9] and W[t+14]."""
    sigma_x: bit64 = rotr(x, sha.X_FIRST) ^ rotr(x, sha.X_SECOND) ^ x >> sha.X_THIRD
    sigma_z: bit64 = rotr(z, sha.Z_FIRST) ^ rotr(z, sha.Z_SECOND) ^ z >> sha.Z_THIRD
    return (oldest + sigma_x + y + sigma_z) & sha.MASK


def append(bits: bit512, x: bit64, y: bit64) -> bit512:
    total: bit64 = (x + y) & sha.MASK
    return bits << sha.BITS | total


def compress(state: bit512, block: bit1024) -> bit512:
    # fmt: off
    a, b, c, d = word(state, 7), word(state, 6), word(state, 5), word(state, 4)
    e, f, g, h = word(state, 3), word(state, 2), word(state, 1), word(state, 0)
    # The schedule's window. As a list it would become a RAM, and cost two cycles a round.
    wa, wb, wc, wd = word(block, 15), word(block, 14), word(block, 13), word(block, 12)
    we, wf, wg, wh = word(block, 11), word(block, 10), word(block, 9), word(block, 8)
    wi, wj, wk, wl = word(block, 7), word(block, 6), word(block, 5), word(block, 4)
    wm, wn, wo, wp = word(block, 3), word(block, 2), word(block, 1), word(block, 0)

    # An iteration takes one cycle, however long its slowest chain of operations. So whatever can
    # be is worked out ahead: the constant by two rounds, and K + W + h and the loop's test by one.
    first: bit64 = sha.K[0]  # Used in a sum directly, it would be cut to 32 bits.
    early: bit64 = (first + wa + h) & sha.MASK
    constant: bit64 = sha.K[1]
    ahead: bit7 = 2
    goes_on = True
    while goes_on:
        sigma_a: bit64 = rotr(a, sha.A_FIRST) ^ rotr(a, sha.A_SECOND) ^ rotr(a, sha.A_THIRD)
        sigma_e: bit64 = rotr(e, sha.E_FIRST) ^ rotr(e, sha.E_SECOND) ^ rotr(e, sha.E_THIRD)
        choice: bit64 = g ^ e & (f ^ g)
        majority: bit64 = a & b | c & (a | b)
        # The sums share nothing, so that each becomes one carry-save tree and one carry chain.
        new_a: bit64 = (early + majority + sigma_a + choice + sigma_e) & sha.MASK
        new_e: bit64 = (early + d + choice + sigma_e) & sha.MASK
        early = (constant + wb + g) & sha.MASK
        constant = sha.K[ahead]
        goes_on = ahead != sha.ROUNDS + 1
        ahead += 1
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
