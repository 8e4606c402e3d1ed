"""The CPU time of `hashlane bench` over HTTP, beside k6's. Both check every digest."""

import json
import shutil
import tempfile
from functools import partial
from pathlib import Path

from bench.measure import UnmeasurableError, compare, heading, timed
from tools.served import HASHLANE, Served

SECONDS = 10
# The size of a message, and the calls in a second.
LOADS = ((1 << 10, 2000), (256 << 10, 200))
# It must report to nobody, fetch nothing and listen nowhere.
K6 = [
    *("env", "K6_AUTO_EXTENSION_RESOLUTION=false", "k6", "run", "--no-usage-report", "--address="),
    *("--quiet", "--summary-mode=compact"),
]
SCRIPT = """
import { check } from "k6";
import crypto from "k6/crypto";
import http from "k6/http";

const { url, size, rate, seconds } = SETTINGS;
const body = crypto.randomBytes(size);
const expected = crypto.sha256(body, "hex");
const arrivals = { executor: "constant-arrival-rate", rate, duration: `${seconds}s` };
export const options = {
  scenarios: { load: { ...arrivals, preAllocatedVUs: 16, maxVUs: 256 } },
  thresholds: { checks: ["rate==1"], iterations: [`count>=${0.95 * rate * seconds}`] },
};
export default function () {
  check(http.post(url, body), { digest: (reply) => reply.json("hex") === expected });
}
"""


def milliseconds_a_second(*command: object) -> float:
    return 1e3 * timed(*command).cpu / SECONDS


def run() -> None:
    if not shutil.which("k6"):
        raise UnmeasurableError("it needs k6")
    heading()
    with Served() as server, tempfile.TemporaryDirectory() as folder:
        for size, rate in LOADS:
            url = f"http://{server.address}/v1/hash?algorithm=sha256"
            settings = {"url": url, "size": size, "rate": rate, "seconds": SECONDS}
            script = Path(folder, "load.js")
            script.write_text(SCRIPT.replace("SETTINGS", json.dumps(settings)))
            flags = [f"--server={server.address}", "--calls=http", "-asha256", f"--sizes={size}"]
            flags += [f"--stages={rate}:{SECONDS}s", "--max-errors=0", "--no-baseline"]
            compare(
                f"{rate:,} uploads of {size >> 10} KiB a second, the generator's CPU ms a second",
                partial(milliseconds_a_second, HASHLANE, "bench", *flags),
                "k6",
                partial(milliseconds_a_second, *K6, script),
                at_most=0.4,
            )
