"""The real docker-compose.yml, on stand-in images and without Grafana, which has none."""

import contextlib
import json
import re
import shlex
import shutil
import time
import urllib.parse
import urllib.request

import pytest

from tests.support.examples import Block, run_examples
from tests.support.tools import run
from tools.served import ROOT

PROJECT = "hashlane-test"
REPLICAS = 3


def docker(*arguments):
    return run("docker", *arguments, timeout=120).stdout.decode().strip()


def inspect(container):
    return json.loads(docker("inspect", container))[0]


def get(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=10) as page:
        return page.read().decode()


def settles(condition, seconds=90):
    """Like `eventually`, for conditions that are costly or start as a refused connection."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            if result := condition():
                return result
        time.sleep(0.25)
    pytest.fail("the condition never held")


def _address(container):
    (network,) = inspect(container)["NetworkSettings"]["Networks"].values()
    return network["IPAddress"]


def _gauge(container, port, series):
    host = _address(container)
    assert host, inspect(container)["State"]
    page = get(f"http://{host}:{port}/metrics")
    return float(re.search(rf"^{re.escape(series)} (\S+)$", page, re.MULTILINE)[1])


def compose_command():
    if not shutil.which("docker") or run("docker", "info", code=None, timeout=60).returncode:
        pytest.skip("no Docker engine is running")
    if run("docker", "compose", "version", code=None).returncode == 0:
        return ["docker", "compose"]
    return [shutil.which("docker-compose") or pytest.skip("Docker Compose is not installed")]


class Stack:
    network = f"{PROJECT}_default"

    def __init__(self):
        self._command = [*compose_command(), "-p", PROJECT, "-f", ROOT / "docker-compose.yml"]
        images = run(ROOT / "scripts/stand-ins", timeout=1800).stdout.decode().split()
        self._env = dict(line.split("=") for line in images)
        self._env |= {"REPLICAS": str(REPLICAS), "GRPC_PORT": "0", "PROMETHEUS_PORT": "0"}

    def compose(self, *arguments, timeout=300, **env):
        command = [*self._command, "--profile", "bench", *arguments]
        return run(*command, env=self._env | env, timeout=timeout).stdout.decode().strip()

    def up(self):
        self.compose("build", "--force-rm", "hashlane", "bench", timeout=3000)
        self.compose("up", "-d", "hashlane", "haproxy", "prometheus")
        self.replicas = self.compose("ps", "-q", "hashlane").split()
        self.haproxy = self.compose("ps", "-q", "haproxy")
        self.address = self.compose("port", "haproxy", "50051")
        self.prometheus = self.compose("port", "prometheus", "9090")
        self.wait_for_rotation(REPLICAS)
        settles(lambda: self.query('sum(up{job="hashlane"})') == [REPLICAS])

    def down(self):
        self.compose("down", "--volumes", "--timeout", "2")

    def run_as_printed(self, blocks):
        """The blocks run on the stand-ins, with a second Prometheus in the place of Grafana."""
        env = self._env | {
            "COMPOSE_PROJECT_NAME": PROJECT,
            "GRPC_PORT": "",
            "GRAFANA_IMAGE": self._env["PROMETHEUS_IMAGE"],
            "GRAFANA_PORT": "0",
        }
        compose = f'docker() {{ shift; command {shlex.join(compose_command())} "$@"; }}\n'
        return run_examples([Block("sh", compose + block.code) for block in blocks], ROOT, env)

    def bench(self, backend, stream_bytes, seconds):
        """The bytes that the bench profile sent."""
        flags = f"--backends={backend} --sizes={stream_bytes} --duration={seconds} --concurrency=16"
        flags += " --calls=stream --warmup=0 --repeats=1 --no-baseline --json=-"
        report = self.compose("run", "--rm", "--no-deps", "-T", "bench", *flags.split())
        (row,) = json.loads(report)["results"]
        return row["bytes"]

    def query(self, expression):
        """The value of each series that Prometheus finds."""
        parameters = urllib.parse.urlencode({"query": expression})
        reply = json.loads(get(f"http://{self.prometheus}/api/v1/query?{parameters}"))
        return [float(series["value"][1]) for series in reply["data"]["result"]]

    def open_streams(self, replica):
        return _gauge(replica, 9464, "hashlane_active_streams")

    def wait_for_rotation(self, count):
        series = 'haproxy_backend_active_servers{proxy="replicas"}'
        settles(lambda: _gauge(self.haproxy, 8404, series) == count)
