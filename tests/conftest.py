import contextlib
import fcntl
import random
import socket

import pytest

from tests.support.plugins import EXAMPLE, Faulty, compile_plugin
from tests.support.python_clients import KINDS, connected
from tests.support.tools import skip_outside_ci
from tests.support.wire import MIB, Server
from tools.ports import reserve_port
from tools.served import ROOT

SIMULATED = ["fpga", "hls"]
BACKENDS = ["cpu", "openssl", *SIMULATED]
WITH_EXAMPLE = {"HASHLANE_PLUGIN": str(EXAMPLE)}

EXAMPLE_PORTS = (50051, 50052, 9464, 8000)


@pytest.fixture(scope="session")
def server():
    with Server(env=WITH_EXAMPLE) as running:
        yield running


@pytest.fixture(scope="session")
def stub(server):
    return server.stub


@pytest.fixture(params=["in process", "server"])
def where(request, server):
    return ["--server", server.address] if request.param == "server" else []


@pytest.fixture(params=BACKENDS)
def backend(request):
    """Each backend passes the same tests."""
    return request.param


def pytest_collection_modifyitems(items):
    for item in items:
        parameters = getattr(getattr(item, "callspec", None), "params", {})
        if parameters.get("backend") in SIMULATED and item.get_closest_marker("long"):
            item.add_marker(pytest.mark.full)
    # The slowest files start first, so that no worker is left alone with one at the end.
    allowed_more_time = {item.path for item in items if item.get_closest_marker("timeout")}
    items.sort(key=lambda item: item.path not in allowed_more_time)


@pytest.fixture
def start_server():
    """Starts servers that only this test uses. Naming other plugins replaces the example."""
    with contextlib.ExitStack() as stack:

        def start(*flags, env=None):
            return stack.enter_context(Server(*flags, env=WITH_EXAMPLE | (env or {})))

        yield start


@pytest.fixture(scope="session", autouse=True)
def reserved_ports():
    """Otherwise the kernel may give an example's port to a client, which keeps it for a minute."""
    with contextlib.ExitStack() as held:
        for port in EXAMPLE_PORTS:
            with contextlib.suppress(OSError):
                held.enter_context(reserve_port(port))
        yield


@pytest.fixture
def fixed_ports():
    """The ports that the manual's examples name, for one test of any worker at a time."""
    with open(__file__) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for port in EXAMPLE_PORTS:
            try:
                socket.create_server(("127.0.0.1", port)).close()
            except OSError:
                skip_outside_ci(f"something else is listening on port {port}")
        yield


@pytest.fixture(scope="session")
def faulty_library(tmp_path_factory):
    library = tmp_path_factory.mktemp("plugins") / "libfaulty.so"
    return compile_plugin(ROOT / "tests/plugins/faulty.c", library)


@pytest.fixture(scope="session")
def delayed(tmp_path_factory):
    """Gives the variables that load the plugin of plugins/delayed.c."""
    library = tmp_path_factory.mktemp("plugins") / "libdelayed.so"
    compile_plugin(ROOT / "tests/plugins/delayed.c", library)

    def env(milliseconds=0, whole=False):
        own = {"DELAYED_MICROSECONDS": str(round(1000 * milliseconds))}
        return own | {"HASHLANE_PLUGIN": str(library)} | ({"DELAYED_WHOLE": "1"} if whole else {})

    return env


@pytest.fixture
def faulty(faulty_library, tmp_path):
    return Faulty(faulty_library, tmp_path / "control")


@pytest.fixture(scope="session")
def data():
    return random.Random(1).randbytes(5 * MIB)


@pytest.fixture(params=KINDS)
def connect(request):
    """Opens Python clients. The blocking and the asyncio one pass the same tests."""
    with contextlib.ExitStack() as stack:
        yield lambda *a, **k: stack.enter_context(connected(request.param, *a, **k))


@pytest.fixture
def remote_client(connect, server):
    return connect(server.address)


@pytest.fixture
def sources():
    """Those of a client in process. A file that gives its server some names them here too."""
    return {}


@pytest.fixture(params=["server", "in process"])
def client(request, connect, server, sources):
    """A client of a server and one in process pass the same tests too."""
    if request.param == "server":
        return connect(server.address)
    return connect(in_process=True, sources=sources)
