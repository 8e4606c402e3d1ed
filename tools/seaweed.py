"""SeaweedFS as an S3 server, on loopback only, for the tests and the benchmarks."""

import contextlib
import json
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from tools.ports import reserve_port

KEY, SECRET = "test-key", "test-secret"
PARTS = ("master", "volume", "filer", "s3")
START_SECONDS = 120


def aws_settings(port: int, key: str = KEY, secret: str = SECRET) -> dict[str, str]:
    """Overrides the caller's own, so that no request can go anywhere else."""
    addresses = ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_METADATA_ENDPOINT")
    return dict.fromkeys(addresses, f"http://127.0.0.1:{port}") | {
        "AWS_ACCESS_KEY_ID": key,
        "AWS_SECRET_ACCESS_KEY": secret,
        "NO_PROXY": "127.0.0.1",
    }


def rclone(port: int) -> list[str]:
    """The start of a command in which `:s3:BUCKET` is on this port. It sees no other settings."""
    return [
        *("env", "-i", shutil.which("rclone") or "rclone"),
        "--config=/dev/null",
        "--s3-provider=SeaweedFS",
        f"--s3-endpoint=http://127.0.0.1:{port}",
        f"--s3-access-key-id={KEY}",
        f"--s3-secret-access-key={SECRET}",
    ]


class Seaweed:
    """Uploads create their bucket. A restart keeps the ports and the data."""

    def __init__(self, folder: Path) -> None:
        keys = [{"accessKey": KEY, "secretKey": SECRET}]
        actions = ["Admin", "Read", "Write", "List"]
        identity = {"name": "test", "credentials": keys, "actions": actions}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        names = [f"{part}.port{kind}" for part in PARTS for kind in ("", ".grpc")]
        self.reservations = {name: reserve_port() for name in names}
        ports = {name: held.getsockname()[1] for name, held in self.reservations.items()}
        self.folder = folder
        self.port = ports["s3.port"]
        self.flags = ports | {
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "dir": folder,
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 64,
            "filer.localSocket": "filer.sock",
            "s3": "true",
            "s3.config": "s3.json",
            "s3.localSocket": "s3.sock",
            "s3.port.iceberg": 0,
        }
        self.process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        command = ["weed", "server", *(f"-{name}={value}" for name, value in self.flags.items())]
        log = self.folder / "log"
        with log.open("ab") as output:
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=output, stderr=output)
        deadline = time.monotonic() + START_SECONDS
        while not self._is_listening():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"SeaweedFS did not start:\n{log.read_text()}")
            time.sleep(0.01)

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()

    def _is_listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@contextlib.contextmanager
def seaweed(folder: Path) -> Iterator[Seaweed]:
    server = Seaweed(folder)
    try:
        server.start()
        yield server
    finally:
        server.kill()
        for reservation in server.reservations.values():
            reservation.close()
