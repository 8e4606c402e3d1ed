"""The examples of deploy/ray on a real cluster, beside hashlib."""

import hashlib
import random
import re
import sys
from collections import defaultdict

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.tools import program, run
from tools.served import ROOT

pytestmark = [pytest.mark.full, pytest.mark.timeout(900)]
ADDRESS = re.compile(r'(?:inet_addr\(|AF_INET6, )"([^"]+)"')


def quiet_settings(home):
    """Even with its reports off, Ray sends one, and asks three clouds which of them it is on."""
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    return {
        "HOME": str(home),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9/",
        # Otherwise it finds its own address by the route to a public one.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "PYTHONPATH": f"{ROOT}:{ROOT / 'clients/python'}",
    }


def test_both_examples_survive_a_killed_worker(tmp_path):
    program("weed")
    numbers = random.Random(1)
    texts = [f"row {numbers.randrange(3_000_000)}" if n % 97 else None for n in range(1_000_000)]
    rows = pa.table({"id": range(len(texts)), "text": texts})
    (tmp_path / "rows").mkdir()
    for start in range(0, len(texts), 125_000):
        pq.write_table(rows.slice(start, 125_000), tmp_path / f"rows/{start}.parquet")
    objects = {f"{n} é": numbers.randbytes(n * n * 200) for n in range(120)}
    (tmp_path / "objects").mkdir()
    for name, data in objects.items():
        (tmp_path / "objects" / name).write_bytes(data)

    alone = [program("unshare"), "--net", "--map-root-user"]
    with_loopback = ["sh", "-c", f'{program("ip")} link set lo up && exec "$@"', "sh"]
    watched = [
        program("strace"),
        "-f",
        "--seccomp-bpf",
        "-e",
        "trace=connect",
        "-o",
        tmp_path / "calls",
    ]
    cluster = [sys.executable, "-m", "tests.support.ray_cluster", tmp_path]
    run(*alone, *with_loopback, *watched, *cluster, env=quiet_settings(tmp_path))

    keys = defaultdict(list)
    for key, text in enumerate(texts):
        if text is not None:
            keys[hashlib.sha256(text.encode()).hexdigest()].append(key)
    found = pq.read_table(tmp_path / "duplicates").to_pylist()
    assert sorted((row["sha256"], sorted(row["keys"])) for row in found) == sorted(
        (digest, same) for digest, same in keys.items() if len(same) > 1
    )
    listed = pq.read_table(tmp_path / "digests").to_pylist()
    assert sorted(tuple(row.values()) for row in listed) == sorted(
        (name, len(data), hashlib.sha256(data).hexdigest(), None) for name, data in objects.items()
    )
    called = set(ADDRESS.findall((tmp_path / "calls").read_text()))
    assert "127.0.0.1" in called and called <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
