"""The manual's registry, as a process that takes real files. The uploader's time does not count."""

import contextlib
import hashlib
import http.client
import json
import math
import os
import random
import re
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, Self

from aiohttp import web

import hashlane
from bench.load import cpu_seconds
from bench.matrix import Cost
from bench.matrix.jobs import FOLDER
from bench.measure import ROUNDS
from bench.python_client.jobs import Targets
from tools.served import ROOT, Served

LEAST_BYTES = 11_000
MOST_BYTES = 63_000_000
FILE_COUNT = 32
TARGETS: dict[int, Targets] = {1: (0.85, 1.15, None), 32: (0.75, 0.9, None)}


class WithHashlib:
    """What the registry uses of a client and its hash object."""

    def __init__(self, names: Sequence[str] = ()) -> None:
        self._hashers = [hashlib.new(name) for name in names]

    async def new(self, algorithm: str, extra_algorithms: Sequence[str], **_: object) -> Self:
        return type(self)([algorithm, *extra_algorithms])

    async def update(self, data: bytes) -> None:
        for hasher in self._hashers:
            hasher.update(data)

    async def result(self) -> hashlane.Digest:
        main, *others = self._hashers
        extras = tuple(hashlane.ExtraDigest(other.name, other.digest()) for other in others)
        return hashlane.Digest(main.digest(), main.name, "", (), 0, 0, extra_digests=extras)


class Registry:
    def __init__(self, folder: Path, way: str) -> None:
        self._folder = folder
        command = [sys.executable, "-c", f"import {__name__} as own; own.serve()", str(folder), way]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert self._process.stdout
        self._port = int(self._process.stdout.readline())

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()

    def take(self, packages: list[bytes], at_once: int) -> tuple[float, list[Any]]:
        """Its CPU time, and its answers."""
        clock = partial(time.clock_gettime, ~self._process.pid << 3 | 2)
        start = clock()
        with ThreadPoolExecutor(at_once) as uploaders:
            answers = list(uploaders.map(self._upload, packages))
        seconds = clock() - start
        for file in self._folder.iterdir():
            file.unlink()
        return seconds, answers

    def _upload(self, package: bytes) -> Any:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self._port)) as connection:
            connection.request("PUT", "/packages", package)
            return json.load(connection.getresponse())


def serve() -> None:
    folder, way = sys.argv[1:]
    page = (ROOT / "docs/python.md").read_text()
    (code,) = re.findall(r"### A registry.*?```python\n(.*?)```", page, re.DOTALL)
    example: dict[str, Any] = {"__name__": "registry"}
    exec(code, example)  # noqa: S102 - it is the manual's
    clients: dict[str, Callable[[], object]] = {
        "hashlib": WithHashlib,
        "in process": hashlane.AsyncClient.in_process,
    }
    client = clients.get(way, partial(hashlane.AsyncClient, way))()
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    web.run_app(example["registry"](client, Path(folder)), sock=listener, print=None)


def _packages() -> list[bytes]:
    """Files whose sizes spread evenly over the orders of magnitude."""
    files = (Path(folder, name) for folder, _, names in os.walk(FOLDER) for name in names)
    sizes = {file: file.lstat().st_size for file in files if os.access(file, os.R_OK)}
    fitting = {file: size for file, size in sizes.items() if LEAST_BYTES <= size <= MOST_BYTES}
    packages = []
    for step in range(FILE_COUNT):
        share = (step + random.random()) / FILE_COUNT
        wanted = LEAST_BYTES * (MOST_BYTES / LEAST_BYTES) ** share
        nearest = min(fitting, key=lambda file: abs(math.log(fitting[file] / wanted)))
        packages.append(nearest.read_bytes())
    return packages


def measure(folder: Path, server: Served) -> Iterator[tuple[str, list[list[Cost]], Targets]]:
    """Gives each row's rounds, in process and through the server."""
    (store := folder / "registry").mkdir()
    packages = _packages()
    with contextlib.ExitStack() as stack:
        ways = ("hashlib", "in process", server.address)
        peer, *ours = (
            stack.enter_context(contextlib.closing(Registry(store, way))) for way in ways
        )
        for registry in (peer, *ours):
            registry.take(packages[:16], 4)
        for at_once, targets in TARGETS.items():
            # Enough to keep so many under way until nearly the end.
            uploads = packages * (1 if at_once == 1 else 4)
            rounds: list[list[Cost]] = [[] for _ in ours]
            for _ in range(min(ROUNDS, 3)):
                random.shuffle(uploads)
                peer_seconds, expected = peer.take(uploads, at_once)
                for costs, registry in zip(rounds, ours, strict=True):
                    before = cpu_seconds(server)
                    caller, answers = registry.take(uploads, at_once)
                    if answers != expected:
                        raise SystemExit("the registry's digests are not hashlib's")
                    whole = caller + cpu_seconds(server) - before
                    costs.append(Cost(whole / peer_seconds, caller / peer_seconds))
            yield f"The registry, four digests, {at_once} at once", rounds, targets
