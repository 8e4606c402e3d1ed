"""Measures hashlane beside its peers, and prints each section as Markdown."""

import argparse
import contextlib
import io
import re
from concurrent.futures import ProcessPoolExecutor

from bench import (
    baseline,
    chunking,
    cycles,
    dedup,
    digests,
    files,
    generator,
    jobs,
    kernels,
    matrix,
    one_job,
    packs,
    plot,
    python_client,
    scan,
    service,
    signing,
    simulators,
    sources,
    tenants,
    transport,
    update,
)
from bench.measure import NOT_RECORDED, UnmeasurableError, machine
from tools.figures import record

SECTIONS = {
    "matrix": matrix.run,
    "one_job": one_job.run,
    "kernels": kernels.run,
    "avx512": kernels.run_avx512,
    "sha3": kernels.run_sha3,
    "lanes": kernels.run_lanes,
    "digests": digests.run,
    "transport": transport.run,
    "framing": transport.run_framing,
    "service": service.run,
    "tenants": tenants.run,
    "caller": files.run_caller,
    "cycles": cycles.run,
    "plot": plot.run,
    "files": files.run,
    "audit": files.run_audit,
    "compare": jobs.run_compare,
    "resume": jobs.run_resume,
    "job_scale": jobs.run_scale,
    "sources": sources.run,
    "source_scale": sources.run_scale,
    "python": python_client.run,
    "signing": signing.run,
    "dedup": dedup.run,
    "chunking": chunking.run,
    "savings": chunking.run_savings,
    "scan": scan.run,
    "update": update.run,
    "packs": packs.run,
    "pack_memory": packs.run_memory,
    "generator": generator.run,
    "simulators": simulators.run,
    "baseline": baseline.run,
}
# They guard targets, but would give the manual a second figure for the same work.
ONLY_PRINTED = {"baseline", "caller", "digests", "framing", "service"}


def measure(name: str, is_recorded: bool) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as table:
        SECTIONS[name]()
    if name == "plot" and is_recorded:
        plot.record()
    figures, marker, rest = table.getvalue().partition(NOT_RECORDED)
    return f"{figures}\n`make bench SECTIONS={name}` on {machine()}.\n{marker}{rest}"


def without_targets(text: str) -> str:
    """The manual says what the product does, and not what it aims for."""
    return "\n\n".join(
        re.sub(r"(?m)^(\|.*\|)[^|]*\|$", r"\1", table) if "| Target |" in table else table
        for table in text.split("\n\n")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}")
    parser.add_argument("--record", action="store_true", help="put the figures in the docs")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"unknown section {', '.join(unknown)}")
    for name in arguments.sections or SECTIONS:
        print(f"\n## {name}\n", flush=True)
        # In a process of its own, since a command's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as process:
            try:
                text = process.submit(measure, name, arguments.record).result()
            except UnmeasurableError as reason:
                print(f"Skipped: {reason}.")
                continue
        print(text, end="", flush=True)
        if arguments.record and name not in ONLY_PRINTED:
            record(name, without_targets(text.partition(NOT_RECORDED)[0]))


if __name__ == "__main__":
    main()
