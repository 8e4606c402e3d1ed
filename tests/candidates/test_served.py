"""The build that has the candidates, beside other people's implementations."""

import json
import random

import pytest

from tests.support.bench import BRIEF
from tests.support.candidates import KNOWN
from tests.support.examples import Block, every_block, run_examples
from tests.support.tools import program, run
from tests.support.wire import Code, Server, pb, refused, suspend
from tools.hardware.circuits import CANDIDATES
from tools.served import CANDIDATES_BUILD
from tools.sphlib import oracle

pytestmark = pytest.mark.full
HASHLANE = CANDIDATES_BUILD / "hashlane"
WITH_ORACLE = [name for name in KNOWN if "round2" not in name]


@pytest.fixture(scope="module")
def stub():
    with Server(program=HASHLANE) as server:
        yield server.stub


def test_the_pages_example(tmp_path):
    (tmp_path / "README.md").write_bytes(b"abc")
    first_on_the_path = f'PATH="{CANDIDATES_BUILD}:$PATH"\n'
    blocks = [
        Block("sh", first_on_the_path + it.code) for it in every_block("docs/studies/candidates.md")
    ]
    printed = run_examples(blocks, tmp_path)
    assert oracle("jh-256")(b"abc").hex() in printed and "fpga/luffa-256" in printed


@pytest.mark.parametrize("name", WITH_ORACLE)
def test_every_length_and_a_long_message_agree_with_the_oracle(stub, data, name):
    expected, messages = oracle(name), [data[length : 2 * length] for length in range(400)]
    assert list(stub.batch(messages, algorithm=name).digests) == list(map(expected, messages))
    # From 512 KiB on, sphlib's SIMD puts some bits of the length in two places.
    long = data[: 500_003 if "simd" in name else 1_000_003]
    assert stub.stream([long[:77], long[77:]], algorithm=name).digest == expected(long)


@pytest.mark.parametrize("name", KNOWN)
def test_a_message_goes_on_from_checkpoints(stub, data, name):
    assert stub.hash(algorithm=name).hex == KNOWN[name]
    (block,) = (each.block_bytes for each in stub.describe().algorithms if each.name == name)
    rng, token, at = random.Random(name), b"", 0
    for _ in range(12):
        size = rng.choice([0, max(0, -at % block + rng.choice([-1, 0, 1])), rng.randrange(3000)])
        options = {"checkpoint": token} if token else {"algorithm": name}
        token, at = suspend(stub, [data[at : at + size]], **options).checkpoint, at + size
        whole = stub.hash(data[:at], algorithm=name)
        assert stub.stream([], checkpoint=token).digest == whole.digest


def test_describe_marks_them_and_no_scheme_takes_them(stub):
    described = stub.describe()
    marked = {each.name for each in described.algorithms if each.candidate}
    every = KNOWN.keys() | {"skein-224-round2", "skein-256-round2"}
    assert marked == every - {"keccak-256", "keccak-512"}
    for scheme in described.schemes:
        assert not marked & set(scheme.algorithms)
        with refused(Code.INVALID_ARGUMENT, "skein-512"):
            stub.Prehash(pb.PrehashRequest(scheme=scheme.name, algorithm="skein-512"))


def test_a_match_by_a_candidate_alone_is_pointed_out(tmp_path):
    (tmp_path / "a").write_bytes(b"abc")
    for name in ("jh-256", "sha256"):
        listed = run(HASHLANE, "sum", "-a", name, "a", cwd=tmp_path).stdout
        (tmp_path / "a.jh-256").write_bytes(listed)
        warnings = run(HASHLANE, "sum", "-c", "a.jh-256", cwd=tmp_path).stderr
        assert (b"weak digest" in warnings) == (name == "jh-256")


def test_every_circuit_is_a_variant():
    listed = run(HASHLANE, "model", "list").stdout.decode().split()
    assert {f"fpga/{name}" for name in CANDIDATES} <= set(listed)


@pytest.mark.parametrize(
    ("variant", "name"),
    [("skein-512-round2", "skein-384-round2"), ("hamsi-256", "hamsi-224"), ("bmw-256", "bmw-224")],
)
def test_bench_runs_a_circuit_at_the_other_size_of_its_pair(variant, name):
    program("verilator")
    flags = [*BRIEF, f"--algorithms={name}", "--sizes=4KiB", "--concurrency=1", "--json=-"]
    done = run(HASHLANE, "bench", "--backends", f"cpu,fpga/{variant}", *flags)
    rows = json.loads(done.stdout)["results"]
    assert [(row["backend"], row["errors"]) for row in rows] == [("cpu", 0), (f"fpga/{variant}", 0)]
