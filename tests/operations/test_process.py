"""The server's process stays up, and ends, whatever its log, its signals and its devices do."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import threading
import time

import pytest

from tests.support.plugins import HANGS, compile_plugin
from tests.support.tools import eventually, hashlane, is_listening, run
from tests.support.wire import Code, Stub, digest, open_channel, pb, refused
from tools.served import ENVIRONMENT, HASHLANE, ROOT


@contextlib.contextmanager
def full_disk(_):
    with open("/dev/full", "wb") as log:
        yield log


@contextlib.contextmanager
def reader_gone(_):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as log:
        yield log


@contextlib.contextmanager
def reader_stalled(_):
    reader, writer = os.pipe()
    with open(reader, "rb"), open(writer, "wb", buffering=0) as log:
        os.set_blocking(writer, False)
        while log.write(b"x"):
            pass
        os.set_blocking(writer, True)
        yield log


@contextlib.contextmanager
def size_limit(folder):
    with (folder / "log").open("wb") as log:
        yield log


@pytest.mark.parametrize("broken_log", [full_disk, reader_gone, reader_stalled, size_limit])
def test_a_log_that_cannot_be_written(broken_log, faulty, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    command = [HASHLANE, "serve", "--listen", address, "--metrics-listen=off", "--route=faulty,cpu"]
    if broken_log is size_limit:
        # Not by preexec_fn, since a fork of this process can die in gRPC's handlers.
        command = ["prlimit", "--fsize=10", *command]
    with (
        broken_log(tmp_path) as log,
        subprocess.Popen(command, env=ENVIRONMENT | faulty.env(), stderr=log) as process,
        open_channel(address) as channel,
    ):
        try:
            eventually(lambda: is_listening(address))
            faulty.control.error_every = 1  # Its quarantine is logged.
            assert {Stub(channel).hash(b"abc").digest for _ in range(9)} == {digest(b"abc")}
            process.terminate()
            assert process.wait(timeout=60) == 0
        finally:
            process.kill()


def call_with(server, token):
    return server.stub.Hash(pb.HashRequest(), metadata=[("authorization", f"Bearer {token}")])


def test_a_hangup_reloads(start_server, tmp_path):
    (tmp_path / "tokens").write_text("old\n")
    server = start_server("--token-file", tmp_path / "tokens")
    (tmp_path / "next").write_text("new\n")
    (tmp_path / "next").replace(tmp_path / "tokens")
    server.process.send_signal(signal.SIGHUP)
    eventually(lambda: "SIGHUP" in server.log() and "reloaded" in server.log())
    assert call_with(server, "new").digest == digest(b"")


def test_a_pipe_of_tokens_is_read_once(start_server, tmp_path):
    os.mkfifo(pipe := tmp_path / "tokens")
    threading.Thread(target=pipe.write_text, args=["secret\n"], daemon=True).start()
    server = start_server("--token-file", pipe)
    time.sleep(2.5)  # Files are read again every second.
    assert call_with(server, "secret").digest == digest(b"")
    with refused(Code.UNAUTHENTICATED):
        call_with(server, "other")
    server.process.terminate()
    assert server.process.wait(timeout=60) == 0 and "reload" not in server.log()


def test_a_token_file_that_becomes_a_pipe_changes_nothing(start_server, tmp_path):
    (tmp_path / "tokens").write_text("secret\n")
    server = start_server("--token-file", tmp_path / "tokens")
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "pipe").replace(tmp_path / "tokens")
    eventually(lambda: "no longer a regular file" in server.log())
    assert call_with(server, "secret").digest == digest(b"")


@pytest.mark.parametrize("hang", HANGS)
def test_a_hung_device_does_not_hold_up_the_exit(start_server, faulty, hang):
    server = start_server("--watchdog", "1h", env=faulty.env())
    setattr(faulty.control, hang, 1)
    call = server.stub.Hash.future(pb.HashRequest(backend="faulty"))
    eventually(lambda: faulty.control.hangs)
    call.cancel()
    server.process.terminate()
    assert server.process.wait(timeout=60) == 0 and faulty.control.closes == 0


def test_an_idle_device_is_closed(start_server, faulty):
    server = start_server(env=faulty.env())
    server.stub.hash(backend="faulty")
    server.process.terminate()
    assert server.process.wait(timeout=60) == 0 and faulty.control.closes == 1


def test_a_backend_that_was_built_and_does_not_work_is_loud(start_server, tmp_path):
    library = compile_plugin(ROOT / "tests/plugins/stalled_devices.c", tmp_path / "stalled.so")
    stalled, watchdog = {"LD_PRELOAD": str(library)}, "--watchdog=50ms"
    log = start_server(watchdog, env=stalled | {"HASHLANE_PLUGIN": ""}).log()
    selftest = hashlane("selftest", watchdog, env=stalled, code=1).stdout.decode()
    for backend in ("fpga", "hls"):
        assert f"ERROR was built, but does not work backend={backend}" in log
        assert f"{backend}: start: FAILED" in selftest
    demo = run(sys.executable, "-m", "tools.demo", watchdog, cwd=ROOT, env=stalled, code=1)
    assert b"ERROR: backend fpga does not work: it did not open" in demo.stderr
