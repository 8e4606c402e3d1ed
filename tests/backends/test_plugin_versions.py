"""Plugins that were built against another version of the header."""

import pytest

from tests.support.plugins import compile_plugin, families_of
from tests.support.tools import hashlane
from tests.support.wire import digest
from tools.served import ROOT

RELEASED = ROOT / "tests/fixtures/released/plugin-0.2"


def test_a_plugin_built_with_the_released_header_passes_selftest(tmp_path):
    library = compile_plugin(RELEASED / "openssl.c", tmp_path / "plugin.so", include=RELEASED)
    flags = ["--plugin", library, "--backend", "openssl"]
    assert hashlane("selftest", *flags).stdout.count(b": ok\n") == 5
    printed = hashlane("sum", *flags, "-a", "sha3-256").stdout
    assert printed.startswith(digest(b"", "sha3-256").hex().encode())


# The faulty plugin's structs end at a page that cannot be read, so one byte too far is a crash.


@pytest.mark.parametrize("size", [4, 8, 16, 32])
def test_a_short_table_is_refused_without_a_read_past_its_end(faulty, size):
    done = hashlane("backends", env=faulty.env(table_size=size), code=1)
    assert f"its table has {size} bytes".encode() in done.stderr


@pytest.mark.parametrize("size", [40, 64], ids=["released", "later"])
def test_a_whole_table_loads_without_a_read_past_its_end(faulty, size):
    done = hashlane("sum", "--backend", "faulty", env=faulty.env(table_size=size))
    assert done.stdout.startswith(digest(b"").hex().encode())


@pytest.mark.parametrize(
    ("size", "kernel", "clock_hz"),
    [
        (16, "board", 0),
        (20, "board", 0),
        (24, "sponge", 0),
        (32, "sponge", 1e8),
        (64, "sponge", 1e8),
    ],
)
def test_a_family_has_only_the_fields_within_its_size(start_server, faulty, size, kernel, clock_hz):
    env = faulty.env(named="sha3-256:2:1e8:sponge", family_size=size, kernel="board", projected=1)
    stub = start_server(env=env).stub
    assert families_of(stub, "faulty")["sha3-256"] == (2, kernel, clock_hz)
    reply = stub.hash(b"abc", algorithm="sha3-256", backend="faulty")
    assert reply.digest == digest(b"abc", "sha3-256")


@pytest.mark.parametrize("size", [4, 8, 12])
def test_a_family_that_ends_before_its_name_is_passed_over(start_server, faulty, size):
    stub = start_server(env=faulty.env(named="sha3-256", family_size=size)).stub
    assert list(families_of(stub, "faulty")) == ["sha512", "sha256"]
