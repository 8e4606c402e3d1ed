"""Runs `hashlane bench` briefly."""

import json

from tests.support.tools import hashlane

BRIEF = ["--duration=20ms", "--warmup=5ms", "--repeats=1", "--no-baseline"]


def bench(server, *flags, code=0, env=None, **lists):
    """The report. Without a server it starts its own."""
    one_case = {"backends": "cpu"} | ({} if "mix" in lists else {"sizes": 1000})
    one_case |= {} if "rates" in lists or "--saturate" in flags else {"concurrency": 1}
    words = [f"--{name}={value}" for name, value in (one_case | lists).items()]
    where = ["--server", server.address] if server else []
    return json.loads(
        hashlane("bench", *where, *BRIEF, *flags, *words, "--json=-", code=code, env=env).stdout
    )


def results(server, *flags, **options):
    return bench(server, *flags, **options)["results"]
