"""`hash_column`, on what pyarrow, Polars, pandas and DuckDB give, beside hashlib."""

import random
import struct

import duckdb
import pandas
import polars
import pyarrow as pa
import pytest

import hashlane
from tests.support.wire import KIB, digest

# Around the inline limit of a view, and around one and two blocks.
TEXTS = ["", None, "é日本", "a" * 12, "a" * 13, None, *("x" * n for n in range(50, 140)), "a" * 12]
BINARIES = [text if text is None else text.encode() for text in TEXTS]


def expected(values, algorithm="sha256"):
    encoded = (value.encode() if isinstance(value, str) else value for value in values)
    return [None if value is None else digest(value, algorithm) for value in encoded]


def hashed(client, column, **options):
    result = pa.array(client.hash_column(column, **{"algorithm": "sha256"} | options))
    result.validate(full=True)
    return result.to_pylist()


def dictionary_of(values, index_type):
    return pa.array(values).dictionary_encode().cast(pa.dictionary(index_type, pa.string()))


LAYOUTS = {
    "string": pa.array(TEXTS),
    "large string": pa.array(TEXTS, pa.large_string()),
    "string view": pa.array(TEXTS, pa.string_view()),
    "binary": pa.array(BINARIES),
    "large binary": pa.array(BINARIES, pa.large_binary()),
    "binary view": pa.array(BINARIES, pa.binary_view()),
    "fixed size": pa.array([None, b"abc", b"def"] * 30, pa.binary(3)),
    "dictionary": dictionary_of(TEXTS * 3, pa.int8()),
    "dictionary with a null": pa.array(TEXTS).dictionary_encode(null_encoding="encode"),
    "dictionary of nothing": pa.array([None] * 20, pa.string()).dictionary_encode(),
    "dictionary of views": pa.DictionaryArray.from_arrays(
        [2, None, 4, 1, 6] * 9, pa.array(TEXTS, pa.string_view())
    ),
    "extension": pa.array(["1", None, "[]"] * 9, pa.json_()),
    "nulls": pa.nulls(20),
    "empty strings": pa.array([""] * 40),
}
SHAPES = {
    "whole": lambda array: array,
    "sliced": lambda array: array[3:14],
    "no rows": lambda array: array[:0],
    "chunked": lambda array: pa.chunked_array([array[5:], array[:0], array[:1], array]),
    "no chunks": lambda array: pa.chunked_array([], array.type),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_in_each_shape(client, layout):
    for name, shape in SHAPES.items():
        column = shape(LAYOUTS[layout])
        digests = expected(column.to_pylist())
        assert hashed(client, column) == digests, name
        assert hashed(client, column, encoding="hex") == [d and d.hex() for d in digests], name


@pytest.mark.parametrize("algorithm", ["sha512/256", "sha512/224", "md5", "sha3-256", "crc32"])
def test_more_rows_than_a_batch_takes(client, algorithm):
    numbers = random.Random(1)
    values = [numbers.randbytes(numbers.choice([0, 9, 33, 70, 200])) for _ in range(3000)]
    values[7::50] = [None] * 60
    column = pa.array(values * 20)
    assert hashed(client, column, algorithm=algorithm) == expected(values, algorithm) * 20


def test_values_past_a_servers_limits(connect, start_server, data):
    server = start_server("--max-batch-items", 7, "--max-message-bytes", "256KiB")
    sizes = [*range(9), *[100 * KIB] * 5, 256 * KIB, 0, 256 * KIB + 1, 600 * KIB, 1]
    values = [data[index : index + size] for index, size in enumerate(sizes)]
    for client in (connect(server.address), connect(in_process=True)):
        assert hashed(client, pa.array(values)) == expected(values)


def test_the_bytes_under_a_null_are_not_sent(connect, start_server):
    server = start_server()
    buffers = [b"\x01", struct.pack("3i", 0, 1, 7), b"asecret"]
    column = pa.Array.from_buffers(pa.string(), 2, list(map(pa.py_buffer, buffers)))
    assert hashed(connect(server.address), column) == expected(["a", None])
    assert server.metric("hashlane_bytes_total") == 1


@pytest.mark.parametrize("encoding", ["binary", "hex"])
def test_each_library_takes_the_result_of_its_own_column(client, encoding):
    wanted = [d.hex() if d and encoding == "hex" else d for d in expected(TEXTS)]

    def of(column):
        return client.hash_column(column, algorithm="sha256", encoding=encoding)

    assert pa.chunked_array(of(pa.chunked_array([TEXTS]))).to_pylist() == wanted
    assert pa.table(of(pa.table({"text": TEXTS}))).to_pydict() == {"text": wanted}
    for kind in (polars.String, polars.Categorical):
        assert polars.Series(of(polars.Series(TEXTS, dtype=kind))).to_list() == wanted
    assert polars.Series(of(polars.Series([None, None]))).to_list() == [None, None]
    assert polars.DataFrame(of(polars.DataFrame({"t": TEXTS})))["t"].to_list() == wanted
    for kind in ("str", "category", object):
        series = pandas.Series.from_arrow(of(pandas.Series(TEXTS, dtype=kind)))
        assert [None if pandas.isna(value) else value for value in series] == wanted
    with duckdb.connect() as database:
        digests = of(database.sql("select unnest(?) as text", params=[TEXTS]))
        assert len(digests) == len(TEXTS)
        assert database.sql("select text from digests").fetchall() == [(d,) for d in wanted]


@pytest.mark.parametrize(
    ("column", "named"),
    [
        (pa.array([1]), "int64"),
        (pa.chunked_array([], pa.bool_()), "bool"),
        (pa.array([["a"]]), "list"),
        (pa.array([1]).dictionary_encode(), "dictionary"),
        (pa.table({"a": [1]}), "int64"),
        (pa.table({"a": ["a"], "b": ["b"]}), "table or struct of 2"),
        (polars.Series(["a"], dtype=polars.Object), "Object"),
        (["a"], "not list"),
        (None, "not NoneType"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_type_is_refused_by_name(client, column, named):
    with pytest.raises(TypeError, match=named):
        client.hash_column(column)


@pytest.mark.parametrize("key", [2, -1])
def test_a_key_outside_its_dictionary_is_refused(client, key):
    column = pa.DictionaryArray.from_arrays(pa.array([0, key]), pa.array(["a", "b"]), safe=False)
    with pytest.raises((ValueError, IndexError), match="out of bounds"):
        client.hash_column(column)


def test_wrong_options(client):
    column = pa.array([], pa.string())
    for options in ({"encoding": "base64"}, {"algorithm": "whirlpool"}, {"backend": "other"}):
        with pytest.raises(hashlane.InvalidArgument, match=next(iter(options.values()))):
            client.hash_column(column, **options)
    with pytest.raises(TypeError, match="extra_algorithms"):
        client.hash_column(column, extra_algorithms=["md5"])


def test_a_stream_that_breaks_off_gives_no_column(client):
    def batches():
        yield pa.record_batch({"text": ["a"]})
        raise OSError("the disk is gone")

    stream = pa.RecordBatchReader.from_batches(pa.schema({"text": pa.string()}), batches())
    with pytest.raises(OSError, match="the disk is gone"):
        client.hash_column(stream)
