"""The candidates' circuits, with their assertions on and their registers starting as noise."""

import hashlib
import re

import pytest

from tests.support.candidates import EVERY_ANSWER, MESSAGES, reference
from tests.support.tools import program
from tools.hardware.circuits import CANDIDATES, CANDIDATES_FOLDER
from tools.hardware.simulation import Job, Simulation

pytestmark = pytest.mark.full
# The padding, rate or rounds of these differ between the two sizes of a pair.
ALONE = "blake|echo|keccak|shavite|fugue-512|luffa-512"


@pytest.fixture(scope="module", params=CANDIDATES)
def circuit(request):
    program("verilator")
    return Simulation(CANDIDATES[request.param], 32)


def wrong_states(circuit, cases, **conditions):
    """Each case is an algorithm, a count of bytes before, and data that ends a message."""
    pairs = list(zip(cases, reference(cases), strict=True))
    assert {answer.family for _, answer in pairs} == {circuit.variant.format.family().name}
    jobs = [Job(answer.first_state, data, before) for (_, before, data), answer in pairs]
    states = circuit.run(jobs, **conditions).states
    found = zip(pairs, states, strict=True)
    return [(*case[:2], len(case[2])) for (case, answer), state in found if state != answer.state]


def test_the_messages_of_nist_with_stalls_and_resets(circuit):
    name = circuit.variant.name
    cases = [(name, 0, message) for message in MESSAGES]
    assert wrong_states(circuit, cases, stall_percent=30, resets=20) == []
    # NIST's answers for Skein's 256 bits were made with a narrower state.
    if name != "skein-256-round2":
        digests = b"".join(answer.digest for answer in reference(cases))
        assert hashlib.sha256(digests).hexdigest() == EVERY_ANSWER[name]


@pytest.mark.parametrize("stall_percent", [0, 80])
def test_both_sizes_of_a_pair_around_the_ends_of_blocks(circuit, data, stall_percent):
    name, block = circuit.variant.name, circuit.variant.block_bytes
    other = name.replace("256", "224").replace("512", "384")
    names = [name] if re.match(ALONE, name) else [name, other]
    lengths = [0, 3 * block - 1, 3 * block, 3 * block + 1, 40 * block]
    cases = [(each, 0, data[:length]) for each in names for length in lengths]
    assert wrong_states(circuit, cases, stall_percent=stall_percent) == []


def test_counts_that_cross_2_to_the_32_and_end_near_2_to_the_64_bits(circuit, data):
    block = circuit.variant.block_bytes
    cases = [
        (circuit.variant.name, (boundary // block - 1) * block, data[:length])
        for boundary in [1 << 29, 1 << 32, 1 << 40, (1 << 61) - 3 * block]
        for length in [1, block - 1, block, 2 * block + 3]
    ]
    assert wrong_states(circuit, cases, stall_percent=30) == []


def test_a_message_goes_on_from_the_state_that_a_job_gave(circuit, data):
    start = data[: 3 * circuit.variant.block_bytes]
    (answer,) = reference([(circuit.variant.name, 0, start + b"rest")])
    (state,) = circuit.run([Job(answer.first_state, start, last=False)], stall_percent=30).states
    assert circuit.run([Job(state, b"rest", len(start))]).states == [answer.state]


def test_a_flipped_constant_fails_every_message(tmp_path):
    program("verilator")
    source = (CANDIDATES_FOLDER / "rtl/jh_axis.sv").read_text()
    (tmp_path / "jh_axis.sv").write_text(source.replace("0667322a", "0667322b"))
    circuit = Simulation(CANDIDATES["jh-256-round2"], 32, replacements=tmp_path)
    cases = [("jh-256-round2", 0, message) for message in MESSAGES]
    assert len(wrong_states(circuit, cases)) == len(cases)
