"""A private server, for scripts and tests."""

import contextlib
import os
import re
import shutil
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from ._errors import Unavailable
from ._sources import StrPath

_START_SECONDS = 60
_SETTINGS = ("HASHLANE_", "OTEL_")
# In either format of the log.
_LISTENING = re.compile(r'listening\W+address[=":]+([^"\s]+)["\s]')


class PrivateAddress(str):
    """The address of a `local_server`, to which the TLS variables do not apply."""


@contextlib.contextmanager
def local_server(*flags: str, executable: StrPath | None = None) -> Iterator[str]:
    """Runs `hashlane serve` with these flags on a free loopback port, and gives its address."""
    # Settings meant for a real server must not reach this one.
    env = {name: value for name, value in os.environ.items() if not name.startswith(_SETTINGS)}
    env |= {"HASHLANE_LISTEN": "127.0.0.1:0", "HASHLANE_METRICS_LISTEN": "off"}
    command = [executable or _find_command(), "serve", *flags]
    # A file, because a pipe that nobody reads would fill and stop the server.
    with tempfile.NamedTemporaryFile("ab", prefix="hashlane-", suffix=".log") as log:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=log, env=env)
        try:
            yield _address(process, Path(log.name))
        finally:
            process.kill()  # It keeps nothing, so there is nothing to wait for.
            process.wait()


def _find_command() -> str:
    # The wheel puts it beside Python, which is not on PATH unless the environment is activated.
    found = shutil.which("hashlane", path=sysconfig.get_path("scripts")) or shutil.which("hashlane")
    if not found:
        raise Unavailable("the hashlane command is not on PATH; install it, or pass executable=")
    return found


def _address(process: subprocess.Popen[bytes], log: Path) -> str:
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if found := _LISTENING.search(log.read_text(errors="replace")):
            return PrivateAddress(found[1])
        time.sleep(0.005)
    raise Unavailable(f"the local server did not start:\n{log.read_text(errors='replace')}")
