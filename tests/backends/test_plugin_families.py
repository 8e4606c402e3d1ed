"""The families that a plugin declares, by bit or by name, and the states that it returns."""

import pytest

from tests.support.plugins import families_of
from tests.support.tools import hashlane
from tests.support.wire import KIB, MIB, Code, digest, pb, refused, requests, split

SHA3 = "sha3-256"


def test_the_example_has_sha3_256_as_a_named_family(stub, data):
    assert list(families_of(stub, "openssl")) == ["sha512", "sha256", SHA3]
    items = [data[:size] for size in (0, 135, 136, 137, 100 * KIB)]
    reply = stub.batch(items, algorithm=SHA3, backend="openssl")
    assert reply.digests == [digest(item, SHA3) for item in items]
    # SHAKE256 has the same block, but other padding.
    with refused(Code.FAILED_PRECONDITION, "does not have shake256"):
        stub.hash(algorithm="shake256", backend="openssl")


def test_unknown_null_and_repeated_names_are_passed_over(start_server, faulty):
    env = faulty.env(named="of-a-later-host:99,:,sha3-256:2,sha3-256:3,sha512:1")
    families = families_of(start_server(env=env).stub, "faulty")
    lanes = {name: lanes for name, (lanes, _, _) in families.items()}
    assert lanes == {"sha512": 4, "sha256": 4, SHA3: 2}


def test_a_plugin_with_only_unknown_names_is_refused(faulty):
    done = hashlane("backends", env=faulty.env(families=0, named="of-a-later-host"), code=1)
    assert b"no known family" in done.stderr


def test_a_plugin_with_only_a_named_family_serves_it(start_server, faulty, data):
    stub = start_server("--route", "faulty,cpu", env=faulty.env(families=0, named=SHA3)).stub
    message = data[: 200 * KIB]
    reply = stub.stream(split(message, 50_001), algorithm=SHA3)
    assert (reply.digest, reply.backends_used) == (digest(message, SHA3), ["faulty"])
    assert stub.hash(b"abc").backends_used == ["cpu"]
    with refused(Code.FAILED_PRECONDITION, "does not have sha512/256"):
        stub.hash(backend="faulty")


def test_named_families_of_unlike_states_and_lanes_pass_selftest(faulty):
    env = faulty.env(families=0, named="sha3-256:2,sha512,sha256:1")
    assert hashlane("selftest", "--backend", "faulty", env=env).stdout.count(b": ok\n") == 5


@pytest.mark.parametrize("model", [{"projected": 1}, {}], ids=["simulated", "real"])
def test_each_familys_lanes_kernel_and_clock_reach_describe(start_server, faulty, model):
    named = "sha3-256:2:250e6:one round a cycle,sha256"
    env = faulty.env(families=1, named=named, slots=6, kernel="board", **model)
    assert families_of(start_server(env=env).stub, "faulty") == {
        "sha512": (6, "board", 0),
        SHA3: (2, "one round a cycle", 250e6 if model else 0),
        "sha256": (6, "board", 0),
    }


@pytest.mark.parametrize("flags", [[], ["--cross-check"]], ids=["unchecked", "cross-checked"])
def test_junk_in_the_unused_halves_of_sha256_is_dropped(start_server, faulty, data, flags):
    stub = start_server(*flags, env=faulty.env()).stub
    faulty.control.junk_every = 1
    start, end = data[:100_000], data[100_000:101_000]

    def checkpoint(backend):
        upload = requests(
            pb.HashStreamRequest, [start], end="suspend", algorithm="sha256", backend=backend
        )
        return stub.HashStream(upload).checkpoint

    saved = checkpoint("faulty")
    assert saved == checkpoint("cpu")
    reply = stub.stream([end], checkpoint=saved, backend="faulty")
    assert reply.digest == digest(start + end, "sha256")


def test_auto_routes_around_a_plugin_that_lacks_the_family(start_server, faulty, data):
    server = start_server("--route", "faulty,cpu", env=faulty.env())
    assert list(families_of(server.stub, "faulty")) == ["sha512", "sha256"]
    for algorithm, used in [("sha512/256", "faulty"), ("sha256", "faulty"), ("sha3-256", "cpu")]:
        reply = server.stub.stream(split(data[:MIB], 50_001), algorithm=algorithm)
        assert (reply.digest, reply.backends_used) == (digest(data[:MIB], algorithm), [used])
    assert server.metric("hashlane_failovers_total") == 0
    with refused(Code.FAILED_PRECONDITION, "does not have sha3-256", "cpu"):
        server.stub.hash(algorithm="sha3-256", backend="faulty")
