"""The examples of docs/api.md, as printed."""

import pytest

from tests.support.examples import examples, run_examples
from tests.support.tools import program
from tests.support.wire import digest
from tools.served import ROOT

EXAMPLES = examples("docs/api.md")
GO = EXAMPLES.pop("Go")
ABC = digest(b"abc").hex()


@pytest.fixture
def printed(server, tmp_path):
    (tmp_path / "proto").symlink_to(ROOT / "proto")
    return lambda blocks: run_examples(blocks, tmp_path, {"HASHLANE_SERVER": server.address})


@pytest.mark.parametrize("heading", EXAMPLES)
def test_an_example(printed, heading):
    program("grpcurl")
    assert ABC in printed(EXAMPLES[heading])


@pytest.mark.full
def test_the_go_recipe_builds_a_working_client(printed):
    for name in ("go", "protoc", "protoc-gen-go", "protoc-gen-go-grpc"):
        program(name)
    assert printed(GO) == f"{ABC}\n"
