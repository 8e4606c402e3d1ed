"""A whole server over loopback, beside OpenSSL hashing locally."""

import hashlib
import os
import subprocess
from functools import partial

from measure import compare, heading, openssl_speed, output, report
from served import BUILD, ENVIRONMENT, HASHLANE, Served

MIB = 1 << 20


def streams(server: Served, backend: str, count: int, stream_bytes: int) -> float:
    """MB per CPU second of the whole server process."""
    start = server.cpu_seconds()
    load = ("streams", server.address, backend, count, stream_bytes, 2)
    return float(output(BUILD / "hashlane-bench", *load)) / 1e6 / (server.cpu_seconds() - start)


def peak_memory_of_long_stream(gibibytes: int) -> float:
    block, expected = os.urandom(MIB), hashlib.new("sha512_256")
    with Served() as server:
        command = [str(HASHLANE), "sum", "--server", server.address]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=ENVIRONMENT) as client:
            assert client.stdin
            for _ in range(gibibytes * 1024):
                client.stdin.write(block)
                expected.update(block)
            if client.communicate()[0].decode().split()[:1] != [expected.hexdigest()]:
                raise SystemExit("the long stream's digest is not hashlib's")
        return server.peak_memory_mib()


def run() -> None:
    heading()
    with Served("--workers", 2) as server:
        ours = partial(streams, server, "cpu", 16, 16 * MIB)
        openssl = partial(openssl_speed, 60 * 1024)
        compare("16 streams, MB per server CPU second", ours, "local OpenSSL", openssl, 1.05)
    memory = peak_memory_of_long_stream(5)
    report("5 GiB stream with hashlib's digest, server's peak MiB", memory, at_most=100)
