"""A file that changes while either Python client reads it gives no result."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import hashlane
from hashlane import _sources
from tests.support.tools import eventually
from tests.support.wire import KIB, MIB, digest

CALLS = {
    "hash": lambda client, path: client.hash(path),
    "hash_file": lambda client, path: client.hash_file(str(path)),
    "prehash": lambda client, path: client.prehash(path, "ecdsa"),
    "chunks": lambda client, path: list(client.chunks(path)),
}


def append(path):
    with path.open("ab") as file:
        file.write(b"more")


def truncate(path):
    os.truncate(path, 1)


def overwrite(path):
    with path.open("r+b") as file:
        file.write(b"other")


def overwrite_and_restore_the_time(path):
    before = path.stat()
    # The file system's clock may tick only every few milliseconds.
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        overwrite(path)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.fixture
def changing(tmp_path, monkeypatch):
    """Makes a file, to which the given change happens just after its first read."""

    def make(change):
        path = tmp_path / "changing"
        path.write_bytes(b"x" * (MIB + 1))
        os.utime(path, (0, 0))
        pending = [change]
        view = _sources.view

        def view_and_change(data):
            if pending:
                pending.pop()(path)
            return view(data)

        monkeypatch.setattr(_sources, "view", view_and_change)
        return path

    return make


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize("change", [append, truncate, overwrite, overwrite_and_restore_the_time])
def test_a_change_is_an_error(client, changing, call, change):
    path = changing(change)
    with pytest.raises(hashlane.FileChanged, match="changed while it was read") as caught:
        call(client, path)
    assert caught.value.filename == str(path)


@pytest.mark.parametrize("size", [200 * KIB, 4 * MIB])
def test_one_of_many_files_changes_and_the_others_go_on(client, tmp_path, size):
    """Rust may read these, so another process writes until a read meets a write."""
    busy, steady = tmp_path / "busy", tmp_path / "steady"
    busy.write_bytes(bytes(size))
    steady.write_bytes(b"abc")
    write = f"f = open({str(busy)!r}, 'r+b', 0)\nwhile True: f.seek(0); f.write(b'x')"
    errors = {}

    def has_met_a_write():
        results = dict(client.hash_files([busy, steady] * 20, on_error=errors.__setitem__))
        assert results[steady].digest == digest(b"abc")
        return errors

    with subprocess.Popen([sys.executable, "-c", write]) as writer:
        try:
            eventually(has_met_a_write)
        finally:
            writer.kill()
    assert list(errors) == [busy] and isinstance(errors[busy], hashlane.FileChanged)
    assert errors[busy].filename == str(busy)


def test_a_pipe_is_read_to_its_end(client, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")

    def write():
        with pipe.open("wb", buffering=0) as file:
            for byte in b"abc":
                file.write(bytes([byte]))
                time.sleep(0.02)  # Each write then gives the pipe another modification time.

    threading.Thread(target=write, daemon=True).start()
    assert client.hash_file(pipe).digest == digest(b"abc")


@pytest.mark.parametrize("name", ["/dev/null", "/proc/version", "/proc/self/cmdline"])
def test_devices_and_the_files_of_proc(client, name):
    assert client.hash_file(name).digest == digest(Path(name).read_bytes())
