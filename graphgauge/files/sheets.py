"""Workbooks, Parquet files and data frames as rows of values, written out as CSV so that one reader serves all."""

import csv
from collections.abc import Iterable, Iterator
from functools import partial
from importlib.util import find_spec
from math import isnan
from typing import IO, Any

from graphgauge.errors import InputError
from graphgauge.files.text import quote, quote_all
from graphgauge.files.unpacking import Scratch


def write_csv(rows: Iterable[Iterable[Any]], scratch: Scratch) -> IO[bytes]:
    file, size = scratch.new(), 0
    with open(file.fileno(), "w", encoding="utf-8", errors="backslashreplace", newline="", closefd=False) as text:
        writer = csv.writer(text)
        for row in rows:
            size += writer.writerow(map(_cell, row))
            scratch.check(size)
    return file


def _cell(value: Any) -> Any:
    if isinstance(value, float):  # 7.0 is the id 7; a number too long to be exact keeps its exponent
        return "" if isnan(value) else f"{value:.15g}"
    return "" if type(value).__name__ in ("NAType", "NaTType") else value


def frame_rows(frame: Any) -> Iterator[Iterable[Any]]:
    """Of pandas or polars. Row labels are a column if they have a name, or may be those of a square matrix."""
    if is_pandas := hasattr(frame, "itertuples"):
        labels, square = frame.index, frame.shape[0] == frame.shape[1] > 2
        of_matrix = square and (labels.dtype.kind not in "iu" or {*labels} == {*frame.columns})
        if any(labels.names) or (of_matrix and type(labels).__name__ != "RangeIndex"):
            frame = frame.reset_index(names=[name or "" for name in labels.names], allow_duplicates=True)
    yield frame.columns
    yield from frame.itertuples(index=False, name=None) if is_pandas else frame.iter_rows()


def parquet_rows(file: IO[bytes]) -> Iterator[Iterable[Any]]:
    if not find_spec("pyarrow"):
        raise InputError("Reading Parquet needs an extra: pip install 'graphgauge[parquet]'. Or save it as CSV.")
    from pyarrow import ArrowException, parquet

    try:
        table = parquet.ParquetFile(file)
        labels = (table.schema_arrow.pandas_metadata or {}).get("index_columns", [])  # pandas stores these last
        names = [name for name in table.schema_arrow.names if "__index_level_" not in name]
        names.sort(key=lambda name: name not in labels)
        yield names
        for batch in table.iter_batches(2**14, columns=names):
            yield from zip(*batch.to_pydict().values(), strict=True)
    except (ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"The Parquet file cannot be read ({quote(str(error))}). Save it again, or as CSV.") from None


def sheet_rows(file: IO[bytes], wanted: str) -> tuple[str, Iterator[Iterable[Any]]]:
    """The name and rows of the sheet called `wanted`, or else of the only one with two or more columns."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        sheet = partial(book.get_sheet_by_name, load_merged_cells=False)
        names = [name for name in book.sheet_names if name.strip().lower() == wanted.lower()]
        names = names or [name for name in book.sheet_names if sheet(name).width > 1]
        if len(names) != 1:
            has = f"several tables: {quote_all(names)}" if names else "no sheet with two columns"
            raise InputError(f"The workbook has {has}. Put the one to read on a sheet called {wanted!r}.")
        return names[0], sheet(names[0]).iter_rows()
    except CalamineError as error:
        raise InputError(f"The file cannot be read as a workbook ({quote(str(error))}). Save it as CSV.") from None
