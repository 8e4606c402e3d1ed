"""Runs the examples of deploy/ray on two nodes, and kills a worker in the middle of each.

It is a program, so that it can have a network of its own, with nothing but loopback. Its folder has
the rows in `rows`, and the files for the bucket in `objects`.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
from ray.cluster_utils import Cluster

from tests.support.buckets import s3_client
from tools.seaweed import aws_settings, seaweed
from tools.served import ROOT


def run_and_kill_a_worker(task, script, *arguments):
    command = [sys.executable, ROOT / "deploy/ray" / script, *arguments]
    with subprocess.Popen(command) as job:
        while not (worker := worker_in(task)):
            assert job.poll() is None, f"{script} ended before a worker was killed"
            time.sleep(0.002)
        worker.kill()
    assert job.returncode == 0


def worker_in(task):
    """A worker's title names its task."""
    for process in psutil.Process().children(recursive=True):
        try:
            if task in " ".join(process.cmdline()):
                return process
        except psutil.NoSuchProcess:
            continue
    return None


def main():
    os.chdir(sys.argv[1])
    Path("weed").mkdir()
    with seaweed(Path("weed").absolute()) as bucket:
        s3 = s3_client(bucket.port)
        s3.create_bucket(Bucket="bucket")
        for file in Path("objects").iterdir():
            s3.put_object(Bucket="bucket", Key=f"data/{file.name}", Body=file.read_bytes())
        os.environ |= aws_settings(bucket.port)

        node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 1 << 30}
        cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
        try:
            cluster.add_node(**node)
            os.environ["RAY_ADDRESS"] = cluster.address
            rows, duplicates, digests = map(os.path.abspath, ("rows", "duplicates", "digests"))
            run_and_kill_a_worker("hash_rows", "duplicate_rows.py", rows, duplicates)
            place = "s3://bucket/data"
            run_and_kill_a_worker("hash_shards", "bucket_digests.py", place, digests, "--shards=6")
        finally:
            cluster.shutdown()


if __name__ == "__main__":
    main()
