"""Every command's progress bar behaves alike."""

import contextlib
import os
import pty
import subprocess
import termios
import time

import pytest

from tests.support.tools import hashlane
from tests.support.wire import KIB
from tools.served import ENVIRONMENT, HASHLANE


@pytest.mark.parametrize(
    ("command", "activity"),
    [
        ("sum", b"hashing"),
        ("prehash --scheme=ecdsa -", b"hashing"),
        ("dedup add - --store=store --index=index", b"adding"),
        ("dedup scan -", b"scanning"),
    ],
)
def test_a_terminal_shows_progress_while_the_work_is_slow(tmp_path, command, activity):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    options = {"env": ENVIRONMENT | {"TERM": "xterm"}, "cwd": tmp_path, "bufsize": 0}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": terminal}
    with subprocess.Popen([HASHLANE, *command.split()], **options, **pipes) as process:
        os.close(terminal)
        os.set_blocking(screen, False)
        shown, sent = b"", 0
        while activity not in shown:
            assert sent < 600 * KIB, "no bar appeared"
            sent += process.stdin.write(bytes(KIB))
            time.sleep(0.05)
            with contextlib.suppress(BlockingIOError):
                shown += os.read(screen, 4096)
        printed = process.communicate()[0]
    assert os.read(screen, 4096).endswith(b"\x1b[2K")
    os.close(screen)

    (quiet := tmp_path / "quiet").mkdir()
    without_terminal = hashlane(*command.split(), input=bytes(sent), cwd=quiet)
    assert (without_terminal.stdout, without_terminal.stderr) == (printed, b"")
