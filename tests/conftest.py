import contextlib
import random

import pytest

from support.wire import MIB, Server

BACKENDS = ["cpu"]


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running


@pytest.fixture(scope="session")
def stub(server):
    return server.stub


@pytest.fixture(params=BACKENDS)
def backend(request):
    """Each backend passes the same tests."""
    return request.param


@pytest.fixture
def start_server():
    """Starts servers that only this test uses."""
    with contextlib.ExitStack() as stack:
        yield lambda *flags, **settings: stack.enter_context(Server(*flags, **settings))


@pytest.fixture(scope="session")
def data():
    return random.Random(1).randbytes(5 * MIB)
