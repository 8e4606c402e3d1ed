"""The source and the `hashlane` command of the first release, from Git's history."""

import fcntl
import os
from pathlib import Path

from tests.support.tools import program, run, skip_outside_ci
from tools.served import BUILD, ROOT

COMMIT = "dd1a5fd"
CACHE = BUILD.parent / f"released-{COMMIT}"


def first_source() -> Path:
    return _once(CACHE / "source", _unpack)


def first_release() -> Path:
    """The binary that HASHLANE_RELEASED names, or else one that is built once."""
    if named := os.environ.get("HASHLANE_RELEASED"):
        return Path(named).resolve()
    source = first_source()
    return _once(CACHE / "hashlane", lambda: _build(source))


def _once(path: Path, make) -> Path:
    """Test files that run side by side wait for each other."""
    with open(__file__) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            make().replace(path)
    return path


def _unpack() -> Path:
    archive = run(program("git"), "archive", COMMIT, cwd=ROOT, code=None)
    if archive.returncode:
        skip_outside_ci(f"this checkout lacks {COMMIT}; fetch it")
    (folder := CACHE / "unpacking").mkdir(parents=True, exist_ok=True)
    run("tar", "--extract", input=archive.stdout, cwd=folder)
    return folder


def _build(source: Path) -> Path:
    stubs, target = CACHE / "stubs", CACHE / "target"
    stubs.mkdir(exist_ok=True)
    # That commit leaves the simulators out only if Verilator does not answer.
    (stubs / "verilator").write_text("#!/bin/sh\nexit 1\n")
    (stubs / "verilator").chmod(0o755)
    env = {"CARGO_TARGET_DIR": str(target), "PATH": f"{stubs}{os.pathsep}{os.environ['PATH']}"}
    build = [program("cargo"), "build", "--release", "--locked", "--package=hashlane"]
    run(*build, cwd=source, env=env)
    return target / "release/hashlane"
