"""`hashlane sum` on cached files, beside the usual commands."""

import os
import tempfile
from pathlib import Path

from measure import compare, heading, timed
from served import HASHLANE

OPENSSL = ("openssl", "dgst", "-sha512-256")


def run() -> None:
    heading()
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, str(index)) for index in range(16)]
        for file in files:
            file.write_bytes(os.urandom(64 << 20))
        os.sync()
        megabytes = 16 * (64 << 20) / 1e6
        compare(
            "16 files of 64 MiB, MB per CPU second",
            lambda: megabytes / timed(HASHLANE, "sum", *files).cpu,
            "`openssl dgst`",
            lambda: megabytes / timed(*OPENSSL, *files).cpu,
            at_least=1.5,
        )
        for clock in ("wall", "cpu"):
            compare(
                f"One file of 64 MiB, {clock} ms",
                lambda: 1e3 * getattr(timed(HASHLANE, "sum", files[0]), clock),  # noqa: B023
                "`openssl dgst`",
                lambda: 1e3 * getattr(timed(*OPENSSL, files[0]), clock),  # noqa: B023
                at_most=1.15,
            )
