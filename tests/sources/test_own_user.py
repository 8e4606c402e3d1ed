"""Without credentials, a source is served only to the user that the server runs as."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.support.sources import serving
from tests.support.tools import program, run
from tests.support.wire import digest
from tools.served import HASHLANE, Served

OTHER_UID = 54321
PIN = b"4821"
OBJECTS = ("/v1/objects", "-d", '{"source": "data"}')
PREHASH = ("/v1/prehash?scheme=ecdsa&source=data&path=pin", "-X", "POST")
# Where the server listens, and the host that its client names.
WAYS = {
    "IPv4": ("127.0.0.1:0", "127.0.0.1"),
    "another IPv4 address": ("127.0.0.2:0", "127.0.0.2"),
    "IPv6": ("[::1]:0", "[::1]"),
    "mapped client": ("127.0.0.1:0", "[::ffff:127.0.0.1]"),
    "mapped server": ("[::ffff:127.0.0.1]:0", "127.0.0.1"),
    "Unix socket": ("unix:FOLDER/socket", None),
}


def as_user(uid: int) -> list[str]:
    """The words before a command that run it as this user."""
    if uid == os.geteuid():
        return []
    if os.geteuid() != 0:
        pytest.skip("only root can act as another user")
    return [program("setpriv"), f"--reuid={uid}", f"--regid={uid}", "--clear-groups"]


@pytest.fixture(scope="module")
def public() -> Iterator[Path]:
    """A folder that every user can enter, with the command and a source in it."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(HASHLANE, folder)
        (folder / "source").mkdir()
        (folder / "source/pin").write_bytes(PIN)
        for path in (folder, *folder.rglob("*")):
            path.chmod(0o755)
        yield folder


@pytest.fixture(params=WAYS)
def address(request: pytest.FixtureRequest, public: Path) -> Iterator[str]:
    listen, host = WAYS[request.param]
    if "[" in f"{listen}{host}":
        try:
            socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        except OSError:
            pytest.skip("this machine has no IPv6 loopback")
    listen = listen.replace("FOLDER", str(public))
    with Served(*serving(public / "source"), "--listen", listen) as server:
        if host:
            yield f"{host}:{server.address.rpartition(':')[2]}"
        else:
            (public / "socket").chmod(0o777)
            yield server.address


def curl(user: list[str], address: str, path: str, *flags: str) -> tuple[int, str]:
    if address.startswith("unix:"):
        flags += ("--unix-socket", address.removeprefix("unix:"))
        address = "localhost"
    command = [program("curl"), "-qsSg", "--noproxy", "*", "-w", "%{http_code}", *flags]
    printed = run(*user, *command, f"http://{address}{path}").stdout.decode()
    return int(printed[-3:]), printed[:-3]


def sum_of_source(
    user: list[str], public: Path, address: str, code: int
) -> subprocess.CompletedProcess[bytes]:
    command = [public / "hashlane", "sum", "--server", address, "--source", "data", "-r"]
    return run(*user, *command, code=code, cwd=public)


def behind(words: list[str], public: Path, tmp_path: Path) -> Path:
    """A program that runs hashlane after these words."""
    script = tmp_path / "wrapped"
    script.write_text(f'#!/bin/sh\nexec {" ".join(words)} {public}/hashlane "$@"\n')
    script.chmod(0o755)
    return script


def test_the_own_user_is_served(public: Path, address: str) -> None:
    listed = sum_of_source([], public, address, code=0).stdout.decode()
    assert listed == f"{digest(PIN).hex()}  pin\n"
    assert digest(PIN).hex() in curl([], address, *OBJECTS)[1]
    assert digest(PIN, "sha512").hex() in curl([], address, *PREHASH)[1]
    for path in ("/v1/describe", "/metrics"):
        assert '"data"' in curl([], address, path)[1]


def test_another_user_learns_nothing_of_a_source(public: Path, address: str) -> None:
    other = as_user(OTHER_UID)
    refused = sum_of_source(other, public, address, code=1)
    assert not refused.stdout
    assert b"another user" in refused.stderr and b"--token-file" in refused.stderr
    for version in ("--http1.1", "--http2-prior-knowledge"):
        known = curl(other, address, *OBJECTS, version)
        assert known[0] == 403
        assert curl(other, address, "/v1/objects", "-d", '{"source": "guess"}', version) == known
        assert curl(other, address, *PREHASH, version) == known
        for path in ("/v1/describe", "/metrics"):
            status, page = curl(other, address, path, version)
            assert status == 200 and '"data"' not in page
        own_data = curl(other, address, "/v1/hash", "-d", "abc", version)[1]
        assert json.loads(own_data)["hex"] == digest(b"abc").hex()


def test_the_metrics_port_shows_sources_only_to_the_own_user(public: Path) -> None:
    with Served(*serving(public / "source")) as server:
        assert '"data"' in curl([], server.metrics_address, "/metrics")[1]
        page = curl(as_user(OTHER_UID), server.metrics_address, "/metrics")[1]
    assert "hashlane_build_info" in page and '"data"' not in page


@pytest.mark.parametrize("flag", ["--allow-unauthenticated", "--token-file=tokens"])
def test_a_token_or_the_flag_shares_a_source(public: Path, tmp_path: Path, flag: str) -> None:
    other = as_user(OTHER_UID)
    (tmp_path / "tokens").write_text("right\n")
    with Served(*serving(public / "source"), flag.replace("=", f"={tmp_path}/")) as server:
        reply = curl(other, server.address, *OBJECTS, "-H", "Authorization: Bearer right")[1]
        assert digest(PIN).hex() in reply
        assert '"data"' in curl(other, server.metrics_address, "/metrics")[1]


def test_root_is_another_user_too(public: Path, tmp_path: Path) -> None:
    owner = as_user(OTHER_UID)
    with Served(*serving(public / "source"), program=behind(owner, public, tmp_path)) as server:
        assert curl(owner, server.address, *OBJECTS)[0] == 200
        assert curl([], server.address, *OBJECTS)[0] == 403


def test_users_that_a_namespace_cannot_tell_apart_are_refused(public: Path, tmp_path: Path) -> None:
    unshared = [program("unshare"), "--user"]
    if run(*unshared, "true", code=None).returncode:
        pytest.skip("this machine gives no user namespace")
    with Served(*serving(public / "source"), program=behind(unshared, public, tmp_path)) as server:
        status, text = curl([], server.address, *OBJECTS)
    assert status == 403 and "user namespace" in text
