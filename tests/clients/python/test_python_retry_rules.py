"""The retry rules, against the table of cases that the Rust client passes too."""

import json

import pytest

from hashlane._remote.retry import Lost, NeverAnswered, ProxyPage, RetryState, Status, Unsent
from tools.served import ROOT

CASES = json.loads((ROOT / "tests/fixtures/retry-cases.json").read_text())


def failure(fields):
    if "transport" in fields:
        kinds = {"lost": Lost(), "never answered": NeverAnswered(), "unsent": Unsent()}
        return kinds[fields["transport"]]
    return ProxyPage(fields["http"]) if "http" in fields else Status(**fields)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_case_of_the_table(case):
    state, others = RetryState(case["retries"], is_chunk_upload=case["chunks"]), False
    for step in case["steps"]:
        if step == {"progress": "own"}:
            state.progressed()
        elif step == {"progress": "others"}:
            others = True
        else:
            wanted = None if step["pause_ms"] is None else pytest.approx(step["pause_ms"] / 1000)
            for _ in range(step.get("repeat", 1)):
                pause = state.failed(
                    failure(step["fail"]), others_progressed=others, random=step["random"]
                )
                assert pause == wanted, step
                others = False
