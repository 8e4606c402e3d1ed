"""The first release's own clients with today's server, and what it stored with today's program."""

import json
import sys

import pytest

from tests.support.bench import BRIEF
from tests.support.dedup import Dedup
from tests.support.examples import examples, run_examples
from tests.support.first_release import first_release, first_source
from tests.support.plugins import compile_plugin
from tests.support.tools import hashlane, run
from tests.support.wire import MIB, Server, digest
from tools.served import HASHLANE

pytestmark = [pytest.mark.full, pytest.mark.timeout(3600)]
ONE_CASE = [*BRIEF, "--backends=cpu", "--sizes=1000", "--concurrency=2"]
# Suspends with one server, and finishes with the other.
MOVE_AN_UPLOAD = """
import sys, hashlane
message = open("file", "rb").read()
with hashlane.Client(sys.argv[1]) as one, hashlane.Client(sys.argv[2]) as other:
    checkpoint = one.new("sha512/256", message[:9_000_001]).suspend()
    print(hashlane.__file__, other.hash(message[9_000_001:], checkpoint=checkpoint).hex)
"""


@pytest.fixture(scope="module")
def released():
    return first_release()


@pytest.fixture(scope="module")
def with_its_package():
    return {"PYTHONPATH": str(first_source() / "clients/python")}


@pytest.fixture
def message(data, tmp_path):
    """It is also in `file`, and takes three segments."""
    (tmp_path / "file").write_bytes(message := (data * 4)[: 17 * MIB])
    return message


@pytest.fixture
def old(released, tmp_path):
    return lambda *arguments: run(released, *arguments, cwd=tmp_path).stdout


def test_its_python_page_runs_as_printed(server, with_its_package, data, tmp_path):
    (tmp_path / "release.tar").write_bytes(data)
    env = with_its_package | {"HASHLANE_SERVER": server.address}
    printed = {
        heading: run_examples(blocks, tmp_path, env)
        for heading, blocks in examples(first_source() / "docs/python.md").items()
        # That example is of a refusal of MD5, which today's server has.
        if heading != "Errors"
    }
    wanted = dict.fromkeys(("First steps", "Checkpoints"), digest(b"abc").hex())
    wanted |= {"Batches": "100000", "Prehash": digest(data, "sha512").hex()}
    assert len(printed) == 8
    for heading, text in printed.items():
        assert wanted.get(heading, digest(data).hex()) in text, heading


def test_its_python_moves_an_upload_both_ways(
    released, server, with_its_package, message, tmp_path
):
    with Server(program=released) as older:
        for addresses in ((older.address, server.address), (server.address, older.address)):
            command = [sys.executable, "-c", MOVE_AN_UPLOAD, *addresses]
            package, found = run(*command, cwd=tmp_path, env=with_its_package).stdout.split()
            assert package.decode().startswith(with_its_package["PYTHONPATH"])
            assert found.decode() == digest(message).hex()


def test_its_commands_on_todays_server(old, server, backend, message, tmp_path):
    (tmp_path / "small").write_bytes(small := message[:100_000])
    where = ["--server", server.address]
    assert backend.encode() in old("backends", *where)
    where += ["--backend", backend]
    assert old("sum", *where, "small").split()[0].decode() == digest(small).hex()
    signed = old("prehash", *where, "--scheme=ecdsa", "small").strip().decode()
    assert signed == digest(small, "sha512").hex()
    old("dedup", "add", "small", "--store=store", "--index=a.caibx", *where)
    assert old("dedup", "restore", "a.caibx", "-", "--store=store", *where) == small


def test_its_load_test_and_health_check_on_todays_server(old, server):
    calls = "--calls=unary,stream,batch,chunk,prehash"
    report = json.loads(old("bench", "--server", server.address, *ONE_CASE, calls, "--json=-"))
    assert [(it["calls"] > 0, it["wrong"]) for it in report["results"]] == [(True, 0)] * 5
    old("health", "--metrics-listen", server.metrics_address)


@pytest.mark.parametrize("flags", [[], ["--chunker=fixed"], ["-a", "sha256"]], ids=str)
def test_its_store_restores_is_reused_and_survives_a_prune(old, message, tmp_path, flags):
    old("dedup", "add", "file", "--store=store", "--index=a.caibx", *flags)
    dedup = Dedup(tmp_path)
    assert dedup.restore() == message
    assert dedup.add(message, "b", *flags)["new_chunks"] == 0
    assert dedup.index("b").read_bytes() == dedup.index("a").read_bytes()
    assert dedup.prune(dedup.index("a"), "--grace=0")["deleted_chunks"] == 0
    assert old("dedup", "restore", "b.caibx", "-", "--store=store") == message


@pytest.mark.parametrize("flags", [[], ["--tag"], ["-b", "-a", "sha384"]], ids=str)
def test_its_lists(old, message, tmp_path, flags):
    listed = old("sum", *flags, "file")
    assert hashlane("sum", *flags, "file", cwd=tmp_path).stdout == listed
    assert hashlane("sum", "-c", "--strict", input=listed, cwd=tmp_path).stdout == b"file: OK\n"


def test_each_release_compares_with_the_others_benchmark(released, tmp_path):
    for writer, reader in ((released, HASHLANE), (HASHLANE, released)):
        run(writer, "bench", *ONE_CASE, "--json=old.json", cwd=tmp_path)
        printed = run(reader, "bench", *ONE_CASE, "--compare=old.json", cwd=tmp_path).stdout
        assert b"CHANGE" in printed


def test_its_example_plugin(tmp_path):
    plugin = first_source() / "backends/plugin"
    library = compile_plugin(plugin / "example/openssl.c", tmp_path / "old.so", plugin / "include")
    printed = hashlane("sum", "--plugin", library, "--backend=openssl", input=b"abc").stdout
    assert printed.split()[0].decode() == digest(b"abc").hex()
