"""Writes the SHA-256 of every object in a bucket to Parquet, on a Ray cluster.

    python bucket_digests.py s3://BUCKET/PREFIX OUTPUT --shards 64

Each task reads one shard of the names, with the AWS settings of its own node. An object that cannot
be read has an error and no digest. The job then exits with 1, as it does if it finds no object.
"""

import argparse
import functools
import itertools
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
import ray

import hashlane

SCHEMA = pa.schema(
    {"path": pa.string(), "size_bytes": pa.int64(), "sha256": pa.string(), "error": pa.string()}
)
BLOCK_ROWS = 100_000


def row_of(found: hashlane.HashedObject) -> dict[str, object]:
    if found.error:
        return {"path": found.path, "error": found.error}
    return {"path": found.path, "size_bytes": found.size_bytes, "sha256": found.hex}


def hash_shards(shards: pa.Table, bucket: str, shard_count: int) -> Iterator[pa.Table]:
    with hashlane.Client.in_process(sources={"bucket": bucket}) as client:
        for index in shards["id"].to_pylist():
            objects = client.hash_objects("bucket", shard=(index, shard_count), algorithm="sha256")
            while rows := list(map(row_of, itertools.islice(objects, BLOCK_ROWS))):
                yield pa.Table.from_pylist(rows, SCHEMA)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bucket")
    parser.add_argument("output")
    parser.add_argument("--shards", type=int, default=64, help="each lists the whole bucket")
    arguments = parser.parse_args()

    shards = ray.data.range(arguments.shards, override_num_blocks=arguments.shards)
    work = functools.partial(hash_shards, bucket=arguments.bucket, shard_count=arguments.shards)
    digests = shards.map_batches(work, batch_format="pyarrow", batch_size=None).materialize()
    if not digests.count():
        raise SystemExit(f"{arguments.bucket} has no objects")
    digests.write_parquet(arguments.output, mode=ray.data.SaveMode.ERROR)

    blocks = digests.select_columns("error").iter_batches(batch_format="pyarrow", batch_size=None)
    if failed_count := sum(pc.count(block["error"]).as_py() for block in blocks):
        raise SystemExit(f"{failed_count} objects could not be read; the column error says why")


if __name__ == "__main__":
    main()
