"""Our clients send a token without TLS only to loopback, a Unix socket or an `http://` address.

Tests that connect name 0.0.0.0. That is no loopback address, yet Linux connects it to loopback, so
not even a client that broke the rule would send anything away.
"""

import json
import select
import socket
import sys
from pathlib import Path

import pytest

from hashlane import AsyncClient, Client
from tests.support.pki import Authority
from tests.support.tools import hashlane, run
from tests.support.wire import digest
from tools.served import HASHLANE, ROOT, Served

TOKEN = "s3cret-token"
CASES = json.loads((ROOT / "tests/fixtures/token-addresses.json").read_text())
ENV = {"HASHLANE_TOKEN": TOKEN, "PYTHONPATH": str(ROOT / "clients/python")}
SCRIPT = "import hashlane; print(hashlane.Client(retries=0, timeout=9).hash(b'abc').digest.hex())"
BENCH = "--backends=cpu --sizes=1KiB --calls=unary --concurrency=1 --repeats=1 --no-baseline"
# Each takes its server from HASHLANE_SERVER.
COMMANDS = {
    "sum": [HASHLANE, "sum"],
    "backends": [HASHLANE, "backends"],
    "bench": [HASHLANE, "bench", *BENCH.split()],
    "python": [sys.executable, "-c", SCRIPT],
}


def unspecified(server: Served) -> str:
    return server.address.replace("127.0.0.1", "0.0.0.0")


@pytest.fixture
def tokens(tmp_path: Path) -> Path:
    (tmp_path / "tokens").write_text(TOKEN)
    return tmp_path / "tokens"


@pytest.mark.parametrize("command", COMMANDS)
def test_the_refusal_comes_before_any_connection_and_says_what_to_do(command: str) -> None:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"0.0.0.0:{listener.getsockname()[1]}"
        env = ENV | {"HASHLANE_SERVER": address}
        done = run(*COMMANDS[command], env=env, code=None, timeout=60)
        assert not select.select([listener], [], [], 0)[0]
    message = done.stderr.decode()
    assert done.returncode and TOKEN not in message
    assert f"https://{address}" in message and f"http://{address}" in message


@pytest.mark.parametrize("command", COMMANDS)
def test_an_address_that_says_http_gets_the_token(command: str, tokens: Path) -> None:
    with Served("--token-file", tokens) as server:
        run(*COMMANDS[command], env=ENV | {"HASHLANE_SERVER": f"http://{unspecified(server)}"})


@pytest.mark.parametrize("command", ["sum", "python"])
def test_tls_lets_it_go_anywhere(command: str, tokens: Path, tmp_path: Path) -> None:
    authority = Authority(tmp_path, "authority")
    certificate, key = authority.issue("server", "IP:0.0.0.0")
    with Served("--token-file", tokens, "--tls-cert", certificate, "--tls-key", key) as server:
        env = {"HASHLANE_SERVER": unspecified(server), "HASHLANE_TLS_CA": authority.certificate}
        printed = run(*COMMANDS[command], env=ENV | env, input=b"abc").stdout
    assert printed.decode().startswith(digest(b"abc").hex())


@pytest.mark.parametrize("kind", [Client, AsyncClient])
def test_python_follows_the_cases_that_rust_follows(kind: type[Client | AsyncClient]) -> None:
    """A client that makes no call sends nothing, and looks no name up."""
    for address in [*CASES["allowed"], "https://hashlane.invalid:1"]:
        kind(address, token=TOKEN)
    for address in CASES["refused"]:
        kind(address, token="")
        with pytest.raises(ValueError, match="without TLS"):
            kind(address, token=TOKEN)


def test_health_sends_no_token() -> None:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"0.0.0.0:{listener.getsockname()[1]}"
        hashlane("health", "--metrics-listen", address, env=ENV, code=1)
        with listener.accept()[0] as connection:
            sent = connection.makefile("rb").read()
    assert b"/healthz" in sent and TOKEN.encode() not in sent
