"""A `hashlane serve` process on free loopback ports, for the demo, benchmarks and tests."""

import os
import re
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import Self

ROOT = Path(__file__).resolve().parent.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
BUILD = TARGET / os.environ.get("HASHLANE_PROFILE", "release")
HASHLANE = BUILD / "hashlane"
# Where `make candidates` puts the programs that have the SHA-3 candidates.
CANDIDATES_BUILD = TARGET / "candidates"
# The caller's own settings must not reach the processes under test.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not re.search("HASHLANE_|^OTEL_|^AWS_", name)
} | {
    "HASHLANE_MODEL_CACHE": str(TARGET / "models"),
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
}
START_SECONDS = 60
# In either format of the log.
LISTENING = re.compile(r'listening\W+address[=":]+([^"\s]+)(?:\W+metrics[=":]+([^"\s]+))?.*\n')


class Served:
    def __init__(
        self, *flags: object, env: dict[str, str] | None = None, program: Path = HASHLANE
    ) -> None:
        self._log = tempfile.NamedTemporaryFile("ab")  # noqa: SIM115 - closed in `stop`
        ports = {"HASHLANE_LISTEN": "127.0.0.1:0", "HASHLANE_METRICS_LISTEN": "127.0.0.1:0"}
        self.process = subprocess.Popen(
            [program, "serve", *map(str, flags)],
            stderr=self._log,
            env=ENVIRONMENT | ports | (env or {}),
        )
        deadline = time.monotonic() + START_SECONDS
        while not (found := LISTENING.search(self.log())):
            if self.process.poll() is not None or time.monotonic() > deadline:
                log = self.log()
                self.stop()
                raise RuntimeError(f"the server did not start:\n{log}")
            time.sleep(0.005)
        self.address: str = found[1]
        self.metrics_address: str = found[2]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self._log.close()

    def log(self) -> str:
        return Path(self._log.name).read_text()

    def scrape(self) -> str:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{self.metrics_address}/metrics") as reply:
            return str(reply.read().decode())

    def metric(self, name: str, **labels: str) -> float:
        """The sum of the series that have these labels."""
        wanted = [f'{label}="{value}"' for label, value in labels.items()]
        series = re.findall(rf"^{name}(\{{.*\}})? (\S+)$", self.scrape(), re.MULTILINE)
        return sum(float(value) for have, value in series if all(w in have for w in wanted))

    def cpu_seconds(self) -> float:
        return self.metric("process_cpu_seconds_total")

    def peak_memory_mib(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024
