"""What holds of the candidates without building them."""

import json

from tests.support.tools import hashlane
from tests.support.wire import Code, refused
from tools.hardware import baldwin, candidates
from tools.hardware.circuits import CANDIDATES
from tools.served import ROOT


def test_the_default_build_has_none(stub):
    assert not any(algorithm.candidate for algorithm in stub.describe().algorithms)
    with refused(Code.INVALID_ARGUMENT, "unknown algorithm"):
        stub.hash(algorithm="jh-256")
    assert b"round2" not in hashlane("model", "list").stdout


def test_the_figures_are_those_of_todays_rtl():
    data = json.loads(candidates.DATA.read_text())
    stale = [name for name, each in CANDIDATES.items() if not candidates.is_current(each, data)]
    assert not stale, "run make baldwin"
    for text in baldwin.sections(data).values():
        assert text in (ROOT / "docs/studies/candidates.md").read_text()
