"""Finds the rows of a Parquet data set that have the same text, on a Ray cluster.

    python duplicate_rows.py INPUT OUTPUT --key id --column text

OUTPUT gets a row for each text that stands more than once: its SHA-256, and the keys of its rows.
Only keys and digests cross the network. Rows whose text is null are no duplicates.
"""

import argparse
import functools

import pyarrow as pa
import pyarrow.compute as pc
import ray

import hashlane


def hash_rows(rows: pa.Table, key: str, column: str) -> pa.Table:
    # Every client of a worker shares one engine, so making one for each block costs nothing.
    with hashlane.Client.in_process() as client:
        digests = pa.array(client.hash_column(rows[column], algorithm="sha256", encoding="hex"))
    # Equal texts land in the same group. Take more digits if a group outgrows a worker's memory.
    groups = pc.utf8_slice_codeunits(digests, 0, 2)
    hashed = pa.table({"group": groups, "sha256": digests, "key": rows[key]})
    return hashed.filter(digests.is_valid())


def keep_duplicates(group: pa.Table) -> pa.Table:
    texts = group.group_by("sha256").aggregate([("key", "list")])
    repeated = texts.filter(pc.greater(pc.list_value_length(texts["key_list"]), 1))
    return repeated.rename_columns({"key_list": "keys"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input")
    parser.add_argument("output")
    parser.add_argument("--key", default="id", help="the column that names a row")
    parser.add_argument("--column", default="text", help="the strings or binaries to compare")
    arguments = parser.parse_args()

    # Ray can repeat the tasks of this shuffle if their worker dies.
    context = ray.data.DataContext.get_current()
    context.shuffle_strategy = ray.data.context.ShuffleStrategy.SORT_SHUFFLE_PULL_BASED

    rows = ray.data.read_parquet(arguments.input).select_columns([arguments.key, arguments.column])
    work = functools.partial(hash_rows, key=arguments.key, column=arguments.column)
    hashed = rows.map_batches(work, batch_format="pyarrow", batch_size=None)
    duplicates = hashed.groupby("group").map_groups(keep_duplicates, batch_format="pyarrow")
    duplicates.write_parquet(arguments.output, mode=ray.data.SaveMode.ERROR)


if __name__ == "__main__":
    main()
