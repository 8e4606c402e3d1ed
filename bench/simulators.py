"""The simulated backends, through gRPC."""

import statistics

from measure import ROUNDS, heading, output, report
from served import BUILD, Served
from service import MIB, streams

TARGETS = {"fpga": 25, "hls": 6}


def run() -> None:
    heading()
    with Served() as server:
        for name, target in TARGETS.items():
            speed = statistics.median(streams(server, name, 8, MIB) for _ in range(ROUNDS))
            report(f"`{name}`, simulator speed, MB per server CPU second", speed, at_least=target)
            cycles = server.metric("hashlane_simulated_cycles_total", backend=name)
            blocks = server.metric("hashlane_bytes_total", backend=name) / 128
            report(f"`{name}`, cycles a block, with filling and draining", cycles / blocks)
        micros = float(output(BUILD / "hashlane-bench", "latency", server.address, "fpga", 2))
        report("1 KiB on `cpu` beside 16 `fpga` streams on its connection, median ms", micros / 1e3)
