"""`hashlane dedup` on one store, and casync's formats in plain Python."""

import contextlib
import json
import os
import shutil
import struct
import subprocess
import tempfile
from itertools import accumulate, pairwise
from pathlib import Path

from tests.support.tools import hashlane, run, skip_outside_ci
from tests.support.wire import digest
from tools.served import ENVIRONMENT, HASHLANE

IS_ROOT = os.geteuid() == 0
OTHER_USER = {"user": 54321, "group": 54321, "extra_groups": []} if IS_ROOT else {}


def index_bytes(chunks, sizes=(1, 65536, 262144)):
    """The index of these pairs of a size and a digest."""
    head = struct.pack("<6Q", 48, 0x96824D9C7B129FF9, 0xB << 60, *sizes)
    head += struct.pack("<2Q", 2**64 - 1, 0xE75B9E112F17417D)
    ends = accumulate(size for size, _ in chunks)
    table = b"".join(struct.pack("<Q", e) + id_ for e, (_, id_) in zip(ends, chunks, strict=True))
    return head + table + struct.pack("<5Q", 0, 0, 48, 56 + len(table), 0x4B4F050E5549ECD1)


def entries(index):
    rows = [(0, b""), *struct.iter_unpack("<Q32s", index.read_bytes()[64:-40])]
    return [(end - start, id_) for (start, _), (end, id_) in pairwise(rows)]


def overwrite(path, data):
    """Chunk files are read-only."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_bytes(data)


def age(folder):
    """Everything in it is then older than any grace."""
    for path in folder.rglob("*"):
        os.utime(path, (1_000_000_000, 1_000_000_000))


def on_small_disk(folder, size, script):
    """Runs a shell script in the folder, with a disk of this size at `disk`. `$0` is hashlane."""
    private = ("unshare", "--map-root-user", "--mount")
    if run(*private, "true", code=None).returncode:
        skip_outside_ci("this system allows no private mount for a small disk")
    (folder / "disk").mkdir()
    mount = f"mount -t tmpfs -o size={size} none disk\n"
    return run(*private, "sh", "-ec", mount + script, HASHLANE, cwd=folder)


class Dedup:
    def __init__(self, folder, store=None, env=None):
        self.folder = folder
        self.store = store or folder / "store"
        self.env = env or {}

    def index(self, name="a"):
        return self.folder / f"{name}.caibx"

    def chunk(self, id_):
        return self.store / id_.hex()[:4] / f"{id_.hex()}.cacnk"

    def chunk_files(self):
        return sorted(self.store.glob("*/*.cacnk"))

    def run(self, *arguments, **options):
        return hashlane("dedup", *arguments, "--store", self.store, env=self.env, **options)

    def add(self, data, name="a", *flags):
        done = self.run("add", "-", "--index", self.index(name), "--json", *flags, input=data)
        return json.loads(done.stdout)

    def start_add(self, name, *flags):
        """An `add` that the test feeds."""
        command = [HASHLANE, "dedup", "add", "-", "--store", self.store, *flags]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command += ["--index", self.index(name)]
        return subprocess.Popen(command, env=ENVIRONMENT | self.env, **pipes)

    def restore(self, name="a", *flags):
        out = self.folder / "restored"
        self.run("restore", self.index(name), out, *flags)
        data = out.read_bytes()
        out.unlink()
        return data

    def report(self, command, *arguments):
        return json.loads(self.run(command, *arguments, "--json").stdout)

    def prune(self, *arguments):
        return self.report("prune", *arguments)

    def refusal(self, name="a"):
        """The message of a restore that must fail, and leave nothing."""
        before = set(self.folder.iterdir())
        done = self.run("restore", self.index(name), self.folder / "out", code=1, timeout=60)
        assert set(self.folder.iterdir()) == before
        return done.stderr.decode()

    def verify(self, *names, code=0):
        return self.run("verify", *map(self.index, names), code=code).stdout.decode()

    def plant(self, data, frame):
        """Index `a` is of the one chunk `data`, and the store holds `frame` for it."""
        self.index().write_bytes(index_bytes([(len(data), digest(data))]))
        overwrite(self.chunk(digest(data)), frame)


@contextlib.contextmanager
def open_to_all():
    """Any user can write in its folder, and run the command there."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        shutil.copy(HASHLANE, name)
        Path(name).chmod(0o777)
        yield Dedup(Path(name))


def unprivileged(dedup, *arguments, **options):
    command = ["./hashlane", "dedup", *arguments, "--store=store"]
    return run(*command, cwd=dedup.folder, **OTHER_USER, **options)
