"""The ways to do a job by starting a program."""

import json
import re
import resource
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.matrix.jobs import FOLDER, SOURCE, Feature, Job
from tools.served import BUILD, ENVIRONMENT, HASHLANE


@dataclass
class Outcome:
    cpu_seconds: float
    # In hex and in any order. Only `dedup scan` shows none.
    digests: list[str] | None


def _commands(job: Job, *commands: Sequence[object]) -> Outcome:
    """One at a time is a command for each call, and many at once is one command for all."""
    groups = job.calls if job.case.at_once == 1 else [[f for call in job.calls for f in call]]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = ""
    for files in groups:
        names = [file.relative_to(FOLDER) for file in files]
        for command in commands:
            words = [str(word) for word in (*command, *names)]
            printed += subprocess.check_output(words, cwd=FOLDER, env=ENVIRONMENT, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Outcome(seconds, re.findall(r"(?m)(?:^\\?|= )([0-9a-f]{32,})(?= |$)", printed))


def by_command(job: Job, *flags: object) -> Outcome:
    algorithms = ("-a", ",".join(job.algorithms))
    words = {
        Feature.PREHASH: ("prehash", "--scheme", "ecdsa"),
        Feature.CHUNK: ("dedup", "scan"),
        Feature.SOURCE: ("sum", "--source", SOURCE),
    }.get(job.feature, ("sum",))
    if job.feature == Feature.CHUNK:
        return Outcome(_commands(job, (HASHLANE, *words, *flags)).cpu_seconds, None)
    return _commands(job, (HASHLANE, *words, *algorithms, *flags))


def by_local_command(job: Job) -> Outcome:
    """The faster of two."""
    if job.feature == Feature.CHUNK:
        return _commands(job, (BUILD / "hashlane-bench", "local-chunks"))
    outcomes = (
        _commands(job, ("rhash", "--bsd", *(f"--{name}" for name in job.algorithms))),
        _commands(job, *(("openssl", "dgst", f"-{name}") for name in job.algorithms)),
    )
    return min(outcomes, key=lambda outcome: outcome.cpu_seconds)


def _in_rust(job: Job, *arguments: object) -> Outcome:
    """The program times its calls itself, without its start and its connection."""

    def name(file: Path) -> str:
        return str(file.relative_to(FOLDER))

    words = [str(word) for word in (BUILD / "hashlane-bench", "calls", *arguments)]
    calls = json.dumps([list(map(name, call)) for call in job.calls])
    printed = subprocess.check_output(words, input=calls, cwd=FOLDER, env=ENVIRONMENT, text=True)
    seconds, *digests = printed.split()
    return Outcome(float(seconds), digests)


def by_rust_client(job: Job, address: str) -> Outcome:
    feature = job.feature.name.lower()
    return _in_rust(job, "--server", address, "--source", SOURCE, feature, job.case.at_once)


def by_fastcdc(job: Job) -> Outcome:
    return _in_rust(job, "chunk", 1)
