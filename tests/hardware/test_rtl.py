"""One test bench for every circuit, with its assertions on and its registers starting as noise."""

import hashlib
import random

import pytest
from Crypto.Hash import keccak

from tests.support import cavp, model
from tests.support.tools import program
from tools.hardware.circuits import FPGA, VARIANTS, Variant
from tools.hardware.simulation import Job, Simulation

# The array with one core, and with feeders that have unequal numbers of them.
ODD_ARRAYS = [
    Variant(f"array-{n}", "", "sha512_array_axis", "", {"Cores": n}, 4 * n, widths=[bus])
    for n, bus in [(1, 512), (5, 256)]
]
CIRCUITS = [
    pytest.param(
        (variant, bus),
        id=f"{variant.name}-{bus}",
        marks=[pytest.mark.full] * (variant.parameters.get("Cores", 2) not in (2, 5)),
    )
    for variant in [*VARIANTS.values(), *ODD_ARRAYS]
    for bus in variant.buses
]
COUNTING_CIRCUITS = [each for each in CIRCUITS if each.values[0][0].format.length_bytes]
NIST = {
    "sha512": cavp.FIPS[:4],
    "sha256": cavp.FIPS[4:],
    "sha1": ["sha1"],
    "keccak": ["sha3-224", "sha3-256", "sha3-384", "sha3-512", "shake128", "shake256"],
}


@pytest.fixture(scope="module", params=CIRCUITS)
def circuit(request):
    program("verilator")
    return Simulation(*request.param)


def packed(circuit, words):
    return b"".join(word.to_bytes(circuit.variant.format.word_bytes) for word in words)


def job(circuit, algorithm, message):
    if circuit.variant.algorithm == "keccak":
        return Job(bytes(200), message, family=algorithm)
    return Job(packed(circuit, model.INITIAL[algorithm]), message)


def wrong_digests(circuit, cases, **conditions):
    """Each case is an algorithm, a message and its digest."""
    results = circuit.run([job(circuit, *case[:2]) for case in cases], **conditions)
    pairs = zip(cases, results.states, strict=True)
    return [(case[0], len(case[1])) for case, state in pairs if not state.startswith(case[2])]


def digest(algorithm, message):
    if algorithm.startswith("keccak"):
        return keccak.new(data=message, digest_bits=int(algorithm[-3:])).digest()
    hashed = hashlib.new(algorithm, message)
    return hashed.digest(hashed.block_size) if "shake" in algorithm else hashed.digest()


def nist_cases(circuit, kind):
    algorithms = NIST[circuit.variant.algorithm]
    return [(name, *vector) for name in algorithms for vector in cavp.messages(name, kind)]


@pytest.mark.parametrize(("stall_percent", "resets"), [(0, 0), (30, 0), (80, 0), (0, 99), (30, 99)])
def test_every_length_with_stalls_and_resets(circuit, data, stall_percent, resets):
    cases = [
        (family.name, data[length : 2 * length], digest(family.name, data[length : 2 * length]))
        for family in circuit.variant.format.families
        for length in range(max(301, 2 * family.block_bytes + 2))
    ]
    random.Random(stall_percent).shuffle(cases)
    conditions = {"seed": stall_percent + resets, "stall_percent": stall_percent, "resets": resets}
    assert wrong_digests(circuit, cases, **conditions) == []


@pytest.mark.parametrize("kind", ["ShortMsg", "LongMsg"])
def test_cavp(circuit, kind):
    assert wrong_digests(circuit, nist_cases(circuit, kind), stall_percent=10, resets=9) == []


def test_a_message_goes_on_from_the_state_that_a_job_gave(circuit, data):
    for family in circuit.variant.format.families:
        first = job(circuit, family.name, data[: 3 * family.block_bytes])
        first.last = False
        (state,) = circuit.run([first], stall_percent=30).states
        rest = Job(state, b"rest", len(first.data), family=family.name)
        (state,) = circuit.run([rest], stall_percent=30).states
        assert state.startswith(digest(family.name, first.data + b"rest"))


@pytest.mark.parametrize("circuit", COUNTING_CIRCUITS, indirect=True)
def test_any_state_and_lengths_that_cross_2_to_the_32_and_64_bits(circuit, data):
    form, block, rng = circuit.variant.format, circuit.variant.block_bytes, random.Random(1)
    bits, words = 8 * form.word_bytes, form.state_bytes // form.word_bytes
    cases = [
        ([rng.getrandbits(bits) for _ in range(words)], data[:size], boundary - back * block, last)
        for boundary in [1 << 29, 1 << 32] + [1 << 61, (1 << 64) - block] * (bits == 64)
        for back in (0, 1, 2)
        for size, last in [(0, True), (block - 1, True), (300, True), (2 * block, False)]
    ]
    jobs = [Job(packed(circuit, state), *rest) for state, *rest in cases]
    expected = [packed(circuit, model.advance(*case, bits)) for case in cases]
    assert circuit.run(jobs, stall_percent=30).states == expected


@pytest.mark.parametrize(
    ("name", "file", "right", "wrong"),
    [
        ("array-2", "sha2_constant.sv", "6c44198c4a475817", "6c44198c4a475816"),
        ("keccak", "keccak.sv", "8'h71", "8'h70"),
    ],
)
def test_a_flipped_constant_fails_every_vector(tmp_path, name, file, right, wrong):
    program("verilator")
    (tmp_path / file).write_text((FPGA / "rtl" / file).read_text().replace(right, wrong))
    circuit = Simulation(VARIANTS[name], VARIANTS[name].buses[0], replacements=tmp_path)
    cases = nist_cases(circuit, "ShortMsg")
    assert len(wrong_digests(circuit, cases)) == len(cases)
