"""Starts a server, hashes real files through it, checks them against hashlib, and stops.

Its arguments are flags for the server.
"""

import hashlib
import json
import subprocess
import sys
import time
from pathlib import Path

from tools.served import BUILD, ENVIRONMENT, HASHLANE, ROOT, Served

LIBRARIES = BUILD / "deps"
FOUR = ["md5", "sha1", "sha256", "sha512"]


def hashlane(server: Served, *arguments: str | Path) -> str:
    command = [HASHLANE, *arguments, "--server", server.address]
    return subprocess.check_output(command, cwd=ROOT, env=ENVIRONMENT, text=True)


def checked_sum(
    server: Served, files: list[Path], algorithms: list[str], *arguments: str | Path
) -> tuple[list[str], str]:
    """Runs `sum`, whose arguments must name these files. Gives the digests, and their speed."""
    cpu_start, start = server.cpu_seconds(), time.perf_counter()
    printed = hashlane(server, "sum", "--json", "-a", ",".join(algorithms), *arguments)
    wall, cpu = time.perf_counter() - start, server.cpu_seconds() - cpu_start
    results = json.loads(printed)
    digests = [
        digest["hex"] for result in results for digest in (result, *result.get("extra_digests", []))
    ]
    contents = map(Path.read_bytes, files)
    if digests != [hashlib.new(name, data).hexdigest() for data in contents for name in algorithms]:
        raise SystemExit(f"ERROR: hashlib disagrees with sum {arguments[0]} {arguments[1]} ...")
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    speed = f"{megabytes:.1f} MB at {megabytes / wall:.0f} MB/s"
    return digests, f"{speed}, {megabytes / cpu:.0f} MB per server CPU second"


def show_each_backend(server: Served) -> None:
    print(hashlane(server, "backends"))
    # It is so small that a simulator takes under a second for it.
    library = max(LIBRARIES.glob("libhashlane_engine-*.rlib"))
    print("SHA-512/256 of the engine's own library, on each backend:")
    for backend in json.loads(hashlane(server, "backends", "--json"))["backends"]:
        name = backend["name"]
        # `make` builds every backend, so one that is not available is broken.
        if not backend["available"]:
            raise SystemExit(
                f"ERROR: backend {name} does not work: {backend['unavailable_reason']}"
            )
        (digest,), speed = checked_sum(
            server, [library], ["sha512_256"], "--backend", name, library
        )
        label = " (simulator speed)" if backend["simulated"] else ""
        print(f"  {name:5}{digest}  {speed}{label}")


def show_four_digests(server: Served) -> None:
    print("\nFour digests of README.md, from one upload:")
    digests, _ = checked_sum(server, [ROOT / "README.md"], FOUR, "--backend", "cpu", "README.md")
    for algorithm, digest in zip(FOUR, digests, strict=True):
        print(f"  {algorithm:7}{digest}")


def show_many_files(server: Served) -> None:
    files = sorted(LIBRARIES.glob("*.rlib"))
    by_name = ["--source", "build", *(file.name for file in files)]
    print(f"\nThe build's {len(files)} libraries at once, which fills the lanes:")
    for title, algorithms, arguments in [
        ("SHA-512/256, uploaded", ["sha512_256"], [str(file) for file in files]),
        ("SHA-512/256, from a source that the server reads", ["sha512_256"], by_name),
        ("Four digests, from that source", FOUR, by_name),
    ]:
        _, speed = checked_sum(server, files, algorithms, "--backend", "cpu", *arguments)
        print(f"  {title}: {speed}")


def main() -> None:
    with Served(f"--source=build={LIBRARIES}", *sys.argv[1:]) as server:
        print(f"A server is listening on {server.address}.\n")
        show_each_backend(server)
        show_four_digests(server)
        show_many_files(server)
    print("\nEvery digest matches Python's hashlib. The server has stopped.")


if __name__ == "__main__":
    main()
