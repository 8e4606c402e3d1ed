"""The proofs in formal/. Yosys proves the wrapper by induction, and prepares the rest for Z3."""

import re
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import z3

from tools.hardware.circuits import FPGA, WORK, Design, sources
from tools.hardware.yosys import ToolError, read_design, yosys

CELLS = ["carry_save_adder", "parallel_counter", "kogge_stone_adder"]
ROUNDS = [
    "sha2_round_plain",
    "sha2_round_tree",
    "sha2_round_fused",
    "sha512_interleaved_round",
    "sha1_round",
]
PREPARE = (
    "setattr -mod -unset keep_hierarchy; proc; flatten; memory; opt_clean; async2sync; dffunmap"
)
SOLVER_SECONDS = 300
# An edit to the RTL, with which a test shows that a proof can fail.
Fault = tuple[str, str]


@dataclass(frozen=True)
class Proof:
    design: Design
    # For a round: the clock cycles after which its assertions hold, from any state.
    cycles: int = 0

    def holds(self, fault: Fault | None = None) -> bool:
        folder = WORK / f"proof-{self.design.name}"
        folder.mkdir(parents=True, exist_ok=True)
        if self.design.top.endswith("_rules"):
            return self._by_induction(folder, fault)
        files = _copy(folder, ROUNDS, ["cells.sv", "rounds.sv"], fault)
        yosys(folder, "-p", f"{self._read(folder, files)}; write_smt2 design.smt2")
        return _is_valid((folder / "design.smt2").read_text(), self.design.top, self.cycles)

    def _read(self, folder: Path, files: list[Path], flags: str = "") -> str:
        read = read_design(folder, self.design, files, f"-formal {flags}")
        return f"{read}; {PREPARE}; select -assert-min 1 t:$assert"

    def _by_induction(self, folder: Path, fault: Fault | None) -> bool:
        files = _copy(
            folder, ["sha_framer", "keccak_padder", "state_sender"], ["wrapper.sv"], fault
        )
        # A fault must break one of the rules themselves, on a path from reset.
        flags, method = ("", "-seq 20") if fault else ("-DINDUCTION", "-tempinduct -maxsteps 12")
        prove = f"sat {method} -prove-asserts -set-assumes -verify"
        read = self._read(folder, files, flags)
        try:
            yosys(folder, "-l", "yosys.log", "-p", f"{read}; {prove}")
        except ToolError as error:
            if "proof did fail" not in str(error):
                raise
            return False
        return True


def _copy(folder: Path, tops: list[str], harnesses: list[str], fault: Fault | None) -> list[Path]:
    texts = {file.name: file.read_text() for top in tops for file in sources(top)}
    if fault and not any(fault[0] in text for text in texts.values()):
        raise ValueError(f"the RTL has no {fault[0]}")
    for name, text in texts.items():
        renamed = re.sub(rf"module ({'|'.join(CELLS)})\b", r"module real_\1", text)
        (folder / name).write_text(renamed.replace(*fault or ("", "")))
    return [folder / name for name in texts] + [FPGA / "formal" / name for name in harnesses]


def _is_valid(smt2: str, top: str, cycles: int) -> bool:
    query = [f"(declare-const s{n} |{top}_s|)" for n in range(cycles + 1)]
    query += [f"(assert (|{top}_t| s{n} s{n + 1}))" for n in range(cycles)]
    query += [f"(assert (not (|{top}_a| s{cycles})))"]
    formula = z3.And(z3.parse_smt2_string(smt2 + "".join(query)))
    # Yosys makes each signal a function of the state. Z3 eliminates only plain variables.
    state, pairs = z3.DeclareSort(f"{top}_s"), []
    for name, bits in re.findall(r"\(declare-fun \|(.*?)\| \S+ (?:Bool|\(_ BitVec (\d+))", smt2):
        sort = z3.BitVecSort(int(bits)) if bits else z3.BoolSort()
        signal = z3.Function(name, state, sort)
        pairs += [
            (signal(z3.Const(f"s{n}", state)), z3.FreshConst(sort)) for n in range(cycles + 1)
        ]
    solver = z3.Then("simplify", "solve-eqs", "simplify", "qfbv").solver()
    solver.set(timeout=1000 * SOLVER_SECONDS)
    solver.add(z3.substitute(formula, *pairs))
    if (answer := solver.check()) == z3.unknown:
        raise TimeoutError(f"Z3 did not finish {top}")
    return bool(answer == z3.unsat)


def _proof(top: str, cycles: int = 0, **parameters: int) -> Proof:
    name = "-".join([top, *(f"{key}{value}" for key, value in parameters.items())])
    return Proof(Design(name, top, parameters), cycles)


# Word, Bus and StateWords.
WRAPPERS = [(64, 64, 8), (64, 32, 8), (32, 32, 8), (32, 32, 5), (64, 64, 25), (64, 32, 25)]
# Word, Inputs, Folded and Counters.
TREES = [(64, 1, 1, 0), (64, 1, 0, 0), (64, 1, 1, 1), (32, 2, 0, 0), (32, 2, 1, 0)]
PROOFS = {
    proof.design.name: proof
    for proof in [
        *(_proof("sender_rules", Word=w, Bus=b, StateWords=s) for w, b, s in WRAPPERS),
        *(_proof("framer_rules", Word=w, Bus=b, StateWords=s, Slots=1) for w, b, s in WRAPPERS),
        *(_proof("framer_rules", Bus=bus, Slots=4) for bus in (64, 32)),
        _proof("framer_rules", Slots=16),
        *(_proof("cells_agree", Word=word, Cell=cell) for word, cell in product((32, 64), (3, 5))),
        *(_proof("cells_agree", Word=32, Cell=sigma) for sigma in (0, 1)),
        *(_proof("tree_round", Word=w, Inputs=i, Folded=f, Counters=c) for w, i, f, c in TREES),
        _proof("fused_round"),
        _proof("interleaved_round", cycles=4),
        *(_proof("sha1_tree_round", Folded=f, Counters=c) for f, c in [(0, 0), (1, 0), (1, 1)]),
    ]
}
