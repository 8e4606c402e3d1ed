"""Each way to install the last commit, outside the checkout and in a clean environment."""

import hashlib
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support.bench import BRIEF
from tests.support.examples import examples
from tests.support.tools import run
from tools.served import BUILD, ENVIRONMENT, ROOT

# One folder for all the builds, so that the dependencies are compiled once.
BUILDING = {"CARGO_TARGET_DIR": str(BUILD.parent / "install"), "HASHLANE_REQUIRE_SIMULATORS": "1"}
CLEAN = {"PYTHONPATH": "", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
USE_THE_PACKAGE = """
import pathlib, sys, hashlane
assert hashlane.__file__.startswith(sys.prefix)
assert all(pathlib.Path(*hashlane.__path__, n).is_file() for n in ("py.typed", "messages.pyi"))
with hashlane.local_server() as address, hashlane.Client(address) as client:
    print(client.hash_file("file").hex)
"""
USE_IT_IN_PROCESS = """
import asyncio, hashlib, sys
import hashlane

async def with_asyncio() -> str:
    async with hashlane.AsyncClient.in_process(sources={"here": "."}) as client:
        return (await anext(client.hash_objects("here", ["file"]))).hex

with hashlane.Client.in_process() as client:
    hasher: hashlane.Hasher = client.new("sha256", b"abc")
    digests: list[bytes] = client.hash_batch([b"abc"], algorithm="sha256")
    assert digests == [hasher.digest()] == [hashlib.sha256(b"abc").digest()]
    ((name, result),) = client.hash_files(["file"])
    assert (name.upper(), result.hex) == ("FILE", asyncio.run(with_asyncio()))
    assert "grpc" not in sys.modules
    print(result.hex)
"""
PACKAGE = [sys.executable, "-m", "build"]
pytestmark = [pytest.mark.full, pytest.mark.timeout(3600)]


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    run("git", "clone", "--quiet", ROOT, folder)
    return folder


@pytest.fixture(scope="module")
def sdist(clone, tmp_path_factory):
    """The sdist, unpacked."""
    folder = tmp_path_factory.mktemp("sdist")
    run(*PACKAGE, "--sdist", "--outdir", folder, cwd=clone, env=CLEAN | BUILDING)
    (archive,) = folder.glob("*.tar.gz")
    # With the archive's own old dates, cargo would take an earlier run's build for this one's.
    run("tar", "--extract", "--touch", "--file", archive, cwd=folder)
    return folder / archive.name.removesuffix(".tar.gz")


@pytest.fixture
def expected(tmp_path):
    """The digest of a file that is long enough to need a checkpoint."""
    (tmp_path / "file").write_bytes(data := os.urandom(9 << 20))
    return hashlib.new("sha512_256", data).hexdigest()


def check_command(command, folder, expected):
    serve = [command, "serve", "--listen", "127.0.0.1:0", "--metrics-listen", "off"]
    options = {"cwd": folder, "env": ENVIRONMENT, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(serve, **options) as server:
        try:
            found = (re.search(r"listening address=(\S+)", line) for line in server.stderr)
            address = next(filter(None, found))[1]
            printed = run(command, "sum", "--server", address, "file", cwd=folder).stdout
        finally:
            server.kill()
    assert printed.decode().split() == [expected, "file"]


def check_package(folder, expected):
    programs = folder / "venv/bin"
    check_command(programs / "hashlane", folder, expected)
    printed = run(programs / "python", "-c", USE_THE_PACKAGE, cwd=folder, env=CLEAN).stdout
    assert printed.decode().strip() == expected
    assert (programs / "hashlane").read_bytes().startswith(b"\x7fELF")
    (folder / "program.py").write_text(USE_IT_IN_PROCESS)
    printed = run(programs / "python", "program.py", cwd=folder, env=CLEAN).stdout
    assert printed.decode().strip() == expected
    check_types = [sys.executable, "-m", "mypy", "--strict", "--python-executable"]
    checked = run(*check_types, programs / "python", "program.py", cwd=folder, env=CLEAN, code=None)
    assert checked.returncode == 0, checked.stdout.decode()


def check_pip_install(folder, expected, *requirements):
    run(sys.executable, "-m", "venv", folder / "venv", env=CLEAN)
    run(folder / "venv/bin/pip", "install", *requirements, cwd=folder, env=CLEAN | BUILDING)
    check_package(folder, expected)


def test_the_sdist_has_all_that_builds_read(clone, sdist):
    folders = ["Cargo.lock", "backends", "cli", "clients", "engine", "proto", "server", "storage"]
    folders += ["apps", "files", "hashes", "signing"]
    tracked = run("git", "ls-files", *folders, cwd=clone).stdout.decode().splitlines()
    assert [name for name in tracked if not (sdist / name).exists()] == []
    run("cargo", "metadata", "--locked", "--format-version=1", cwd=sdist, env=BUILDING)


def check_side_by_side(command, folder):
    """Kernels, circuits and a user's RTL in one run, with nothing but what is installed."""
    env = CLEAN | {"HASHLANE_MODEL_CACHE": str(folder / "cache")}
    backends = (
        "cpu/auto,cpu/portable,fpga/sha256-basic,fpga/sha256-folded,hls/sha256-hls,small-sha256"
    )
    run(command, "model", "example", "core", cwd=folder)
    bench = [command, "bench", *BRIEF, "--plugin=core", f"--backends={backends}", "-a", "sha256"]
    for builds in (4, 0):
        done = run(*bench, "--sizes=1KiB", "--html=page.html", cwd=folder, env=env)
        assert done.stderr.count(b"building") == builds
        assert all(name in (folder / "page.html").read_text() for name in backends.split(","))


def test_the_readmes_commands_in_the_sdist(sdist, tmp_path, expected):
    run(sys.executable, "-m", "venv", tmp_path / "venv", env=CLEAN)
    path = f"{tmp_path / 'venv/bin'}{os.pathsep}{os.environ['PATH']}"
    env = CLEAN | BUILDING | {"PATH": path, "CARGO_INSTALL_ROOT": str(tmp_path)}
    for block in examples("README.md")["Install"]:
        run("bash", "-ec", block.code, cwd=sdist, env=env)
    check_package(tmp_path, expected)
    check_command(tmp_path / "bin/hashlane", tmp_path, expected)


def test_the_wheel_with_the_oldest_protobuf(sdist, tmp_path, expected):
    # From the sdist, as releases are built. That also reuses the last test's build.
    run(*PACKAGE, "--wheel", "--outdir", tmp_path, cwd=sdist, env=CLEAN | BUILDING)
    check_pip_install(tmp_path, expected, *tmp_path.glob("*-cp311-abi3-*.whl"), "protobuf==4.22.0")
    check_side_by_side(tmp_path / "venv/bin/hashlane", tmp_path)


def test_the_pure_client_beside_the_wheel_and_either_removed(sdist, tmp_path, expected):
    run(*PACKAGE, "--wheel", "--outdir", tmp_path, cwd=sdist, env=CLEAN | BUILDING)
    (wheel,), pure = tmp_path.glob("*.whl"), sdist / "clients/python"
    check_pip_install(tmp_path, expected, wheel, pure)
    python = tmp_path / "venv/bin/python"
    # The pure client has no command, so it gets a copy of the wheel's on its PATH.
    shutil.copy(tmp_path / "venv/bin/hashlane", tmp_path)
    run(python, "-m", "pip", "uninstall", "--yes", "hashlane", env=CLEAN)
    run(python, "-c", USE_THE_PACKAGE, cwd=tmp_path, env=CLEAN | {"PATH": str(tmp_path)})
    run(python, "-m", "pip", "install", wheel, env=CLEAN)
    run(python, "-m", "pip", "uninstall", "--yes", "hashlane-client", env=CLEAN)
    run(python, "-c", USE_THE_PACKAGE, cwd=tmp_path, env=CLEAN)


def test_pip_from_git(clone, tmp_path, expected):
    check_pip_install(tmp_path, expected, f"git+{clone.as_uri()}")


def test_cargo_from_git(clone, tmp_path, expected):
    # Cargo never looks for changes in a Git checkout, so it would reuse another build's crates.
    for fingerprint in (BUILD.parent / "install/release/.fingerprint").glob("hashlane*"):
        shutil.rmtree(fingerprint)
    install = ["cargo", "install", "--locked", "--git", clone.as_uri(), "hashlane"]
    run(*install, "--root", tmp_path, cwd=tmp_path, env=BUILDING)
    check_command(tmp_path / "bin/hashlane", tmp_path, expected)
