"""Stops or kills hashlane at one of its system calls, by strace."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

from tests.support.tools import eventually, program
from tools.served import ENVIRONMENT, HASHLANE


def _start(folder, call, number, action, arguments, path=None):
    """At the `number`th such call of any one thread. `?` allows a call that this CPU lacks."""
    calls = ",".join(f"?{name}" for name in call.split(","))
    log = folder / "strace.log"
    log.write_text("")
    flags = ["-f", "-o", log, f"-etrace={calls}", f"-einject={calls}:signal={action}:when={number}"]
    flags += ["-P", path] if path else []
    command = [program("strace"), *flags, HASHLANE, *map(str, arguments)]
    quiet = {"stdout": subprocess.DEVNULL, "stdin": subprocess.DEVNULL}
    return subprocess.Popen(command, env=ENVIRONMENT, start_new_session=True, **quiet), log


def killed_at(folder, call, number, *arguments):
    """Returns whether it came that far."""
    process, _ = _start(folder, call, number, "KILL", arguments)
    return process.wait(60) != 0


@contextlib.contextmanager
def stopped_at(folder, call, number, *arguments, code=0, path=None):
    """Gives whether it came that far. It goes on when the block ends, and must end with `code`.

    With a `path`, only the calls on that file count.
    """
    process, log = _start(folder, call, number, "STOP", arguments, path)
    try:
        eventually(lambda: process.poll() is not None or "stopped by" in Path(log).read_text())
        yield process.poll() is None
        # Each thread stops it once.
        eventually(lambda: process.poll() is not None or os.killpg(process.pid, signal.SIGCONT))
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
    assert process.wait() == code
