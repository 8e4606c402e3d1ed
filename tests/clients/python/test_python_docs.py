"""The generated messages, and the examples of the Python client's page as printed."""

import asyncio
import sys

import pytest
from aiohttp.test_utils import TestClient, TestServer

import hashlane
from hashlane import messages
from tests.support.examples import examples, run_examples
from tests.support.tools import run
from tests.support.wire import digest
from tools import python_messages
from tools.served import ROOT

PYTHON = examples("docs/python.md")
(REGISTRY,) = PYTHON.pop("A registry")
ABC = digest(b"abc").hex()


def test_the_messages_are_those_of_the_schema():
    for path, text in python_messages.generate().items():
        assert path.read_text() == text, "run make python-messages"


@pytest.mark.parametrize("name", ["Hash", "Prehash"])
@pytest.mark.parametrize("side", ["Request", "Response"])
def test_the_upload_calls_share_their_field_numbers(name, side):
    """The client uses a stream's messages for its unary twin, and HashStream's where it can."""

    def fields(call):
        return {
            (f.name, f.number, f.type) for f in getattr(messages, call + side).DESCRIPTOR.fields
        }

    assert fields(name) <= fields(f"{name}Stream")
    only_hash = fields("HashStream") - fields("PrehashStream")
    assert {field[0] for field in only_hash} <= {
        "extra_algorithms",
        "expected_digests",
        "extra_digests",
        "expected_digest_count",
    }
    assert not {field[1] for field in only_hash} & {field[1] for field in fields("PrehashStream")}


@pytest.mark.parametrize("heading", PYTHON)
def test_a_python_example(server, data, tmp_path, heading):
    (tmp_path / "release.tar").write_bytes(data)
    env = {"HASHLANE_SERVER": server.address, "PYTHONPATH": str(ROOT / "clients/python")}
    printed = run_examples(PYTHON[heading], tmp_path, env)
    assert (ABC if heading in ("Python", "Columns") else digest(data).hex()) in printed


@pytest.mark.parametrize("is_remote", [False, True])
def test_the_registry(server, data, tmp_path, is_remote):
    example = {"__name__": "registry"}
    exec(REGISTRY.code, example)  # noqa: S102 - it is the manual's
    packages = [data[: len(data) >> shift] for shift in range(0, 24, 2)]

    async def main():
        kind = hashlane.AsyncClient
        async with (
            kind(server.address) if is_remote else kind.in_process() as client,
            TestClient(TestServer(example["registry"](client, tmp_path))) as uploader,
        ):

            async def upload(package, claimed):
                query = {"digest": f"sha1:{digest(claimed, 'sha1').hex()}"}
                reply = await uploader.put("/packages", data=package, params=query)
                return await reply.json() if reply.ok else reply.status

            return await asyncio.gather(upload(b"forged", b"abc"), *map(upload, packages, packages))

    names = ("sha512", "md5", "sha1", "sha256")
    answers = [{name: digest(package, name).hex() for name in names} for package in packages]
    assert asyncio.run(main()) == [422, *answers]
    stored = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    assert stored == {digest(package, "sha512").hex(): package for package in packages}


def test_the_registry_passes_mypy(tmp_path):
    (tmp_path / "registry.py").write_text(REGISTRY.code)
    check = [sys.executable, "-m", "mypy", "--strict", "registry.py"]
    checked = run(*check, cwd=tmp_path, env={"MYPYPATH": str(ROOT / "clients/python")}, code=None)
    assert checked.returncode == 0, checked.stdout.decode()
