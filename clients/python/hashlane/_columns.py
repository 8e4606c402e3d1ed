"""What `hash_column` takes and returns."""

from typing import Literal, Protocol, TypeAlias

from ._errors import InvalidArgument

Encoding: TypeAlias = Literal["binary", "hex"]


class ArrowData(Protocol):
    def __len__(self) -> int: ...

    def __arrow_c_array__(self) -> tuple[object, object]: ...

    def __arrow_c_stream__(self) -> object: ...


class Column:
    """A digest for each row, which any library with Arrow's PyCapsule interface can take.

    Pass it to `pyarrow.array`, `polars.Series` or `pandas.Series.from_arrow`, for example.
    """

    def __init__(self, data: ArrowData) -> None:
        self._data = data

    def __len__(self) -> int:
        return len(self._data)

    def __repr__(self) -> str:
        return f"<hashlane.Column of {len(self)} digests>"

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._data.__arrow_c_array__()


class ColumnInTable(Column):
    """A table of one column, as DuckDB gives and takes it."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._data.__arrow_c_stream__()


def check_arguments(column: object, encoding: Encoding) -> None:
    if encoding not in ("binary", "hex"):
        raise InvalidArgument(f"unknown encoding {encoding!r}; choose binary, hex")
    # Polars exports the addresses of such objects as if they were binaries.
    if str(getattr(column, "dtype", "")) == "Object":
        raise TypeError("hash_column takes strings or binaries, not a column of type Object")
    if not hasattr(column, "__arrow_c_stream__") and not hasattr(column, "__arrow_c_array__"):
        raise TypeError(
            f"hash_column takes an Arrow column, not {type(column).__name__}; "
            "hash_batch takes other items"
        )
