"""Runs `hashlane bench` briefly."""

import json

from tests.support.tools import hashlane

BRIEF = ["--duration=20ms", "--warmup=5ms", "--repeats=1", "--no-baseline"]


def bench(server, *flags, code=0, env=None, **lists):
    """The report. Without a server it starts its own."""
    one_case = {"backends": "cpu"} | ({} if {"mix", "source"} & lists.keys() else {"sizes": 1000})
    has_rate = {"rates", "stages"} & lists.keys() or "--saturate" in flags
    one_case |= {} if has_rate else {"concurrency": 1}
    words = [f"--{name}={value}" for name, value in (one_case | lists).items()]
    where = ["--server", server.address] if server else []
    brief = BRIEF[1:] if "stages" in lists else BRIEF
    return json.loads(
        hashlane("bench", *where, *brief, *flags, *words, "--json=-", code=code, env=env).stdout
    )


def results(server, *flags, **options):
    return bench(server, *flags, **options)["results"]
