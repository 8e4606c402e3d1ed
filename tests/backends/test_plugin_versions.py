"""Plugins and hosts that were built against different versions of the header."""

import ctypes

import pytest

from tests.support.plugins import EXAMPLE, compile_plugin, families_of
from tests.support.tools import hashlane
from tests.support.wire import MIB, Code, digest, refused, split
from tools.served import ROOT

RELEASED = ROOT / "tests/fixtures/released/plugin"
RELEASED_CAPABILITIES_BYTES = 56


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    library = tmp_path_factory.mktemp("released") / "libreleased.so"
    return compile_plugin(RELEASED / "openssl.c", library, include=RELEASED)


def test_the_released_plugin_passes_selftest(released):
    done = hashlane("selftest", "--plugin", released, "--backend", "openssl")
    assert done.stdout.count(b": ok\n") == 5


def test_the_plugin_of_release_0_2_passes_selftest_with_its_named_family(tmp_path):
    folder = RELEASED.with_name("plugin-0.2")
    library = compile_plugin(folder / "openssl.c", tmp_path / "plugin.so", include=folder)
    flags = ["--plugin", library, "--backend", "openssl"]
    assert hashlane("selftest", *flags).stdout.count(b": ok\n") == 5
    printed = hashlane("sum", *flags, "-a", "sha3-256").stdout
    assert printed.startswith(digest(b"", "sha3-256").hex().encode())


def test_the_released_plugin_serves_sha2_and_auto_routes_sha3_around(start_server, released, data):
    server = start_server("--route", "openssl,cpu", env={"HASHLANE_PLUGIN": str(released)})
    assert list(families_of(server.stub, "openssl")) == ["sha512", "sha256"]
    for algorithm, used in [("sha512/256", "openssl"), ("sha256", "openssl"), ("sha3-256", "cpu")]:
        reply = server.stub.stream(split(data[:MIB], 50_001), algorithm=algorithm)
        assert (reply.digest, reply.backends_used) == (digest(data[:MIB], algorithm), [used])
    assert server.metric("hashlane_failovers_total") == 0
    with refused(Code.FAILED_PRECONDITION, "does not have sha3-256", "cpu"):
        server.stub.hash(algorithm="sha3-256", backend="openssl")


@pytest.mark.parametrize("room", [0, 4, 8])
def test_the_example_lists_its_named_families_only_if_the_host_has_room(room):
    class Table(ctypes.Structure):
        _fields_ = (
            ("size_and_version", ctypes.c_uint32 * 2),
            ("open", ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)),
            ("submit_and_poll", ctypes.c_void_p * 2),
            ("close", ctypes.CFUNCTYPE(None, ctypes.c_void_p)),
        )

    entry = ctypes.CDLL(str(EXAMPLE)).hashlane_plugin_entry
    entry.restype = ctypes.POINTER(Table)
    table, error = entry().contents, ctypes.c_char_p()
    capabilities = (ctypes.c_uint32 * 32)(RELEASED_CAPABILITIES_BYTES + room)
    table.close(table.open(capabilities, ctypes.byref(error)))
    assert any(bytes(capabilities)[RELEASED_CAPABILITIES_BYTES:]) == (room == 8)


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
