"""The client's own distribution, which needs no compiler."""

import shutil
import sys
import tomllib
import zipfile

import pytest

from tests.support.tools import run
from tests.support.wire import digest
from tools.served import ROOT

CLEAN = {"PYTHONPATH": "", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
PROGRAM = """
import sys

import hashlane
from hashlane.messages import DescribeResponse

assert hashlane.__file__.startswith(sys.prefix)
with hashlane.Client(sys.argv[1]) as client:
    assert isinstance(client.describe(), DescribeResponse)
    digest: hashlane.Digest = client.hash(b"abc")
    print(digest.hex)
try:
    hashlane.Client.in_process()
except ImportError as error:
    print(error, file=sys.stderr)
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT / "clients/python"]
    run(*build, cwd=folder, env=CLEAN)
    (built,) = folder.glob("*-py3-none-any.whl")
    return built


def test_it_installs_and_hashes_with_no_rust_on_the_path(wheel, server, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "venv", env=CLEAN)
    env, python = CLEAN | {"PATH": str(tmp_path / "venv/bin")}, tmp_path / "venv/bin/python"
    assert not shutil.which("cargo", path=env["PATH"])
    run(python, "-m", "pip", "install", "--only-binary=:all:", wheel, env=env)
    (tmp_path / "program.py").write_text(PROGRAM)
    done = run(python, "program.py", server.address, cwd=tmp_path, env=env)
    assert done.stdout.decode().strip() == digest(b"abc").hex()
    assert b"install the distribution hashlane" in done.stderr
    check_types = [
        sys.executable,
        "-m",
        "mypy",
        "--strict",
        "--python-executable",
        python,
        "program.py",
    ]
    checked = run(*check_types, cwd=tmp_path, env=CLEAN, code=None)
    assert checked.returncode == 0, checked.stdout.decode()


def test_it_has_the_whole_package_and_no_file_of_the_roots_distribution(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    package = ROOT / "clients/python/hashlane"
    sources = [*package.rglob("*.py"), *package.glob("*.pyi"), package / "py.typed"]
    assert {f"hashlane_client/{file.relative_to(package)}" for file in sources} <= set(names)
    assert not [name for name in names if name.startswith("hashlane/") or name.endswith(".so")]


def test_it_keeps_in_step_with_the_root():
    ours, root, cargo = (
        tomllib.loads((ROOT / name).read_text())
        for name in ("clients/python/pyproject.toml", "pyproject.toml", "Cargo.toml")
    )
    assert ours["project"]["version"] == cargo["workspace"]["package"]["version"]
    # That extra is for the command, which the pure client lacks.
    del root["project"]["optional-dependencies"]["synth"]
    for key in ("version", "dependencies", "optional-dependencies", "requires-python"):
        assert ours["project"][key] == root["project"][key]
