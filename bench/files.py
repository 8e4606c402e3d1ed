"""`hashlane sum` on cached files, beside the usual commands."""

import contextlib
import itertools
import os
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.measure import ROUNDS, compare, heading, output, timed
from tools.planted_tree import Findings, by_hashdeep, by_hashlane, plant_changes, write_tree
from tools.served import HASHLANE, Served

OPENSSL = ("openssl", "dgst", "-sha512-256")
SENT_BYTES = 512 << 20
TREE_FILES = 20_000
# Headers, manuals, scripts and data: files of the sizes that people have.
TREE_SOURCES = ("/usr/include", "/usr/share", "/usr/lib")


def run() -> None:
    heading()
    large_files()
    tree()


def run_caller() -> None:
    """What the command itself pays to have a server hash a file."""
    heading()
    with tempfile.TemporaryDirectory() as folder, Served() as server:
        file = Path(folder, "data")
        file.write_bytes(os.urandom(SENT_BYTES))
        os.sync()
        compare(
            "`sum --server` on one file of 512 MiB, MB per CPU second of the command",
            lambda: SENT_BYTES / 1e6 / timed(HASHLANE, "sum", "--server", server.address, file).cpu,
            "`openssl dgst`",
            lambda: SENT_BYTES / 1e6 / timed(*OPENSSL, file).cpu,
            at_least=1.9,
            rounds=2 * ROUNDS + 1,
        )


def run_audit() -> None:
    heading()
    check_large_file()
    with tempfile.TemporaryDirectory() as name, contextlib.chdir(name):
        write_tree(Path("tree"), max_bytes=256 << 10)
        Path("known").write_text(output("hashdeep", "-r", "-l", "tree"))
        planted = plant_changes(Path(), "tree")
        megabytes = sum(file.stat().st_size for file in Path("tree").glob("*/*")) / 1e6
        os.sync()

        def audit_ms(findings_in: Callable[[bytes], Findings], *command: object) -> float:
            timing = timed("sh", "-c", '"$@" > found 2> /dev/null; test $? = 1', "sh", *command)
            if findings_in(Path("found").read_bytes()) != planted:
                raise SystemExit(f"{command[0]} did not find the planted changes")
            return 1e3 * timing.cpu

        compare(
            f"Audit of 20,000 files by MD5 and SHA-256, {megabytes:.0f} MB, CPU ms",
            partial(
                audit_ms, by_hashlane, HASHLANE, "sum", "-c", "known", "--audit=tree", "--json"
            ),
            "`hashdeep -a`",
            partial(audit_ms, by_hashdeep, "hashdeep", "-r", "-l", "-avvv", "-k", "known", "tree"),
            at_most=0.5,
        )


def check_large_file() -> None:
    """The lists are untagged, so only their names tell the algorithm."""
    with tempfile.TemporaryDirectory() as name, contextlib.chdir(name):
        Path("image").write_bytes(os.urandom(SENT_BYTES))
        os.sync()
        for algorithm in ("sha256", "sha512", "md5"):
            listed = Path(f"{algorithm.upper()}SUMS")
            listed.write_text(output(f"{algorithm}sum", "image"))
            compare(
                f"`sum -c {listed}` on one file of 512 MiB, CPU ms",
                partial(cpu_ms, HASHLANE, "sum", "-c", "--status", listed),
                "`rhash -c`",
                # Without the flag, rhash tries every algorithm of that length.
                partial(cpu_ms, "rhash", "-c", f"--{algorithm}", listed),
                at_most=1.05,
            )


def cpu_ms(*command: object) -> float:
    return 1e3 * timed(*command).cpu


def large_files() -> None:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, str(index)) for index in range(16)]
        for file in files:
            file.write_bytes(os.urandom(64 << 20))
        os.sync()
        megabytes = 16 * (64 << 20) / 1e6
        compare(
            "16 files of 64 MiB, MB per CPU second",
            lambda: megabytes / timed(HASHLANE, "sum", *files).cpu,
            "`openssl dgst`",
            lambda: megabytes / timed(*OPENSSL, *files).cpu,
            at_least=1.5,
        )
        for clock in ("wall", "cpu"):
            compare(
                f"One file of 64 MiB, {clock} ms",
                lambda: 1e3 * getattr(timed(HASHLANE, "sum", files[0]), clock),  # noqa: B023
                "`openssl dgst`",
                lambda: 1e3 * getattr(timed(*OPENSSL, files[0]), clock),  # noqa: B023
                at_most=1.15,
            )


def tree() -> None:
    paths = (path for source in TREE_SOURCES for path in sorted(Path(source).rglob("*")))
    regular = (path for path in paths if not path.is_symlink() and path.is_file())
    readable = (path for path in regular if os.access(path, os.R_OK))
    files = list(itertools.islice(readable, TREE_FILES))
    with tempfile.TemporaryDirectory() as folder:
        for file in files:
            copy = Path(folder, *file.parts[2:])
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        os.sync()
        megabytes = sum(file.stat().st_size for file in files) / 1e6
        pipeline = 'find "$0" -type f -print0 | xargs -0 sha512sum'
        for clock, target in (("wall", 0.5), ("cpu", None)):
            compare(
                f"`sum -r` on {len(files):,} files from `/usr`, {megabytes:.0f} MB, {clock} ms",
                lambda: 1e3 * getattr(timed(HASHLANE, "sum", "-r", folder), clock),  # noqa: B023
                "`find`, `xargs sha512sum`",
                lambda: 1e3 * getattr(timed("sh", "-c", pipeline, folder), clock),  # noqa: B023
                at_most=target,
            )
