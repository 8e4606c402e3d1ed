"""The formal proofs of the RTL, and that each kind fails on a fault."""

import re

import pytest

from tools.hardware.circuits import VARIANTS, WORK, Design
from tools.hardware.prove import PROOFS
from tools.hardware.yosys import read_design, yosys

# For a proof that starts with this name: an edit to the RTL that it must catch.
FAULTS = [
    ("sender_rules", "if (m_tready_i) m_tvalid_o <= 1'b0;", "m_tvalid_o <= 1'b0;"),
    ("sender_rules", "(!m_tvalid_o || m_tready_i)", "m_tready_i"),
    ("sender_rules", "m_tlast_o     <= index_q == Last;", "m_tlast_o <= index_q == 0;"),
    ("framer_rules", "if (!full_q[slot_q]) begin", "begin"),
    ("cells_agree-Word32-Cell3", "z_i & (x_i | y_i)", "z_i & x_i"),
    ("cells_agree-Word32-Cell5", "second_two) << 2", "second_two) << 1"),
    ("cells_agree-Word32-Cell0", "span < Word;", "span < Word / 2;"),
    ("tree_round", "{sigma1, choice, d, early_e}", "{sigma1, choice, c, early_e}"),
    ("fused_round", "{add_e2, add_e1, d,", "{add_a2, add_e1, d,"),
    ("interleaved_round", "rotated_e_q : abcd_q[14]", "rotated_e_q : abcd_q[13]"),
    ("sha1_tree_round", "quarter_i[0] ?", "quarter_i == 1 ?"),
]


@pytest.mark.parametrize("name", PROOFS)
def test_it_holds(name):
    assert PROOFS[name].holds()


@pytest.mark.parametrize(("kind", "right", "wrong"), FAULTS)
def test_it_fails_on_a_fault(kind, right, wrong):
    proof = next(proof for name, proof in PROOFS.items() if name.startswith(kind))
    assert not proof.holds((right, wrong))


def inputs_that_reach_an_output(design):
    WORK.mkdir(parents=True, exist_ok=True)
    script = "setattr -mod -unset keep_hierarchy; proc; flatten; select -count o:* %cie* i:* %i"
    yosys(WORK, "-l", "paths.log", "-p", f"{read_design(WORK, design)}; {script}")
    return int(re.search(r"^(\d+) objects", (WORK / "paths.log").read_text(), re.MULTILINE)[1])


@pytest.mark.parametrize("name", ["basic", "interleaved", "hls-1", "keccak", "array-2"])
def test_no_output_depends_on_an_input_in_the_same_cycle(name):
    for bus in VARIANTS[name].buses:
        assert inputs_that_reach_an_output(VARIANTS[name].design(bus)) == 0


def test_a_path_from_input_to_output_would_be_found():
    assert inputs_that_reach_an_output(Design("round", "sha2_round_plain", {})) == 3
