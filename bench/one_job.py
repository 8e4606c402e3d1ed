"""One job at a time, where there are no lanes to fill, beside the usual local tools."""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import grpc

from bench.digests import FOUR
from bench.files import cpu_ms
from bench.kernels import LONG, OPENSSL_SECONDS, kernel_names, ours
from bench.load import KIB, MIB, cpu_seconds
from bench.matrix.callers import GrpcCaller, HttpCaller, batch_in_json
from bench.measure import (
    ROUNDS,
    compare,
    heading,
    on_one_core,
    openssl,
    output,
    print_pairs,
    report,
    timed,
)
from hashlane import messages
from tools.served import HASHLANE, Served

THREE = FOUR[:3]
MORE_ROUNDS = 2 * ROUNDS + 1


def run() -> None:
    heading()
    for kernel in kernel_names():
        stitched_kernels(kernel)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        large = folder / "large"
        with large.open("wb") as file:
            file.writelines(os.urandom(MIB) for _ in range(512))
        os.sync()
        several_digests(large)
        start_up(folder)
        fast_hashes(large)
        many_uploads(folder)
        over_tls(folder, large)
    json_batches()


def stitched_kernels(kernel: str) -> None:
    for name, algorithms, peer_name, peers, target in (
        ("MD5, SHA-1 and SHA-256", THREE, "OpenSSL's MD5", THREE[:1], 1.05),
        ("with SHA-512 too", FOUR, "OpenSSL's four", FOUR, 0.68),
    ):
        speeds = [ours(kernel, LONG, 1, "+".join(algorithms))]
        speeds += [openssl(LONG, peer, OPENSSL_SECONDS) for peer in peers]
        rounds = [[1e6 / speed for speed in on_one_core(*speeds)] for _ in range(ROUNDS)]
        pairs = [[mine, sum(theirs)] for mine, *theirs in rounds]
        print_pairs(f"{kernel} kernel, {name}, CPU µs for a MB", peer_name, pairs, at_most=target)


def both_sides_ms(server: Served, *flags: object) -> float:
    before = cpu_seconds(server)
    caller = cpu_ms(HASHLANE, "sum", "--server", server.address, *flags)
    return caller + 1e3 * (cpu_seconds(server) - before)


def several_digests(file: Path) -> None:
    def by_rhash(algorithms: tuple[str, ...]) -> Callable[[], float]:
        return partial(cpu_ms, "rhash", *(f"--{name}" for name in algorithms), file)

    for count, algorithms, target in (("three", THREE, 0.62), ("four", FOUR, 0.75)):
        local = partial(cpu_ms, HASHLANE, "sum", "-a", ",".join(algorithms), file)
        title = f"`sum` of 512 MiB, {count} digests, CPU ms"
        compare(title, local, "`rhash`", by_rhash(algorithms), at_most=target)
    with Served() as server:
        served = partial(both_sides_ms, server, "-a", ",".join(FOUR), file)
        title = "The four through a server, CPU ms of both"
        compare(title, served, "`rhash`", by_rhash(FOUR), at_most=1)


def start_up(folder: Path) -> None:
    tiny = folder / "tiny"
    tiny.write_bytes(os.urandom(100))
    compare(
        "`sum` of 100 bytes, CPU ms",
        partial(cpu_ms, HASHLANE, "sum", tiny),
        "`openssl dgst`",
        partial(cpu_ms, "openssl", "dgst", "-sha512-256", tiny),
        at_most=1,
        rounds=60 * ROUNDS,
    )


def fast_hashes(file: Path) -> None:
    def wall_ms(*command: object) -> float:
        return 1e3 * timed(*command).wall

    def of_file(measure: Callable[..., float], *command: object) -> Callable[[], float]:
        return partial(measure, *command, file)

    def of_pipe(measure: Callable[..., float], *command: object) -> Callable[[], float]:
        return partial(measure, "sh", "-c", 'cat "$0" | "$@"', file, *command)

    for title, algorithm, peer, feed, measure, target in (
        ("BLAKE3 of 512 MiB, CPU ms", "blake3", "b3sum", of_file, cpu_ms, 1.1),
        ("BLAKE3 of 512 MiB, wall ms", "blake3", "b3sum", of_file, wall_ms, 1.2),
        ("BLAKE3 of a pipe, CPU ms with `cat`", "blake3", "b3sum", of_pipe, cpu_ms, 1.1),
        ("CRC-32 of 512 MiB, CPU ms", "crc32", "cksum", of_file, cpu_ms, 1.1),
        ("CRC-32C of 512 MiB, CPU ms", "crc32c", "cksum", of_file, cpu_ms, 1.1),
        ("CRC-64/NVME of 512 MiB, CPU ms", "crc64nvme", "cksum", of_file, cpu_ms, 1.1),
        ("CRC-32 of a pipe, CPU ms with `cat`", "crc32", "cksum", of_pipe, cpu_ms, 1.1),
    ):
        mine = feed(measure, HASHLANE, "sum", "-a", algorithm)
        compare(title, mine, f"`{peer}`", feed(measure, peer), at_most=target, rounds=MORE_ROUNDS)


def many_uploads(folder: Path) -> None:
    files = [folder / str(index) for index in range(64)]
    for file in files:
        file.write_bytes(os.urandom(4 * MIB))
    os.sync()
    with Served() as server:
        compare(
            "`sum --server`, SHA-256 of 64 × 4 MiB, CPU ms of both",
            partial(both_sides_ms, server, "-a", "sha256", *files),
            "`rhash`",
            partial(cpu_ms, "rhash", "--sha256", *files),
            at_most=1.5,
            rounds=MORE_ROUNDS,
        )
        timing = timed(HASHLANE, "sum", "--server", server.address, "-a", "sha256", *files)
        report("The same, the command's peak MiB", timing.peak_mib, at_most=64)


def over_tls(folder: Path, file: Path) -> None:
    certificate, key = folder / "tls.pem", folder / "tls.key"
    new_key = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", key)
    names = ("-subj", "/CN=bench", "-addext", "subjectAltName=IP:127.0.0.1")
    as_leaf = ("-addext", "basicConstraints=critical,CA:FALSE")
    output("openssl", "req", "-x509", *new_key, *names, *as_leaf, "-out", certificate)
    with Served() as plain, Served("--tls-cert", certificate, "--tls-key", key) as secured:
        compare(
            "An upload of 512 MiB over TLS, CPU ms of both",
            partial(both_sides_ms, secured, "--tls-ca", certificate, file),
            "without TLS",
            partial(both_sides_ms, plain, file),
            at_most=1.3,
            rounds=MORE_ROUNDS,
        )


def json_batches() -> None:
    with Served() as server, grpc.insecure_channel(server.address) as channel:

        def server_ms(call: Callable[[], object]) -> float:
            call()
            before = cpu_seconds(server)
            for _ in range(50):
                call()
            return 1e3 * (cpu_seconds(server) - before) / 50

        for name, size, count, target in (("16 KiB", 16 * KIB, 100, 3), ("64 B", 64, 10_000, 3.5)):
            items = [os.urandom(size) for _ in range(count)]
            in_json = partial(HttpCaller(server.address).post, "batch", batch_in_json("", items))
            request = messages.HashBatchRequest(items=items)
            in_grpc = partial(GrpcCaller(channel).call, "unary_unary", "HashBatch", request)
            compare(
                f"`/v1/batch` of {count:,} × {name}, CPU ms of the server",
                partial(server_ms, in_json),
                "in gRPC",
                partial(server_ms, in_grpc),
                at_most=target,
            )
