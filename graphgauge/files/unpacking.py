"""Any source as a text file: archives are undone, and workbooks, Parquet and frames are written out as CSV."""

import csv
import hashlib
import io
import re
from collections.abc import Iterable, Iterator
from compression import bz2, gzip, lzma, zlib, zstd
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tarfile import TarError, TarFile
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

lazy from pyarrow import ArrowException, parquet
lazy from python_calamine import CalamineError, CalamineWorkbook

from graphgauge.errors import InputError
from graphgauge.files.text import TextFile, find_encoding, quote

MAX_BYTES = 4 * 2**30
_CODECS: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh\d1AY&SY": bz2, rb"\xfd7zXZ\x00": lzma, rb"\(\xb5/\xfd": zstd}
_DAMAGE = (zlib.error, lzma.LZMAError, zstd.ZstdError, BadZipFile, TarError)
_TABLES = {rb"PAR1[\x00-\x08\x0e-\x1f]": "frame", rb"\xd0\xcf\x11\xe0": "workbook"}  # Parquet, and old Excel
_COMPANION = re.compile(r"(?i)\.|(readme|licen[cs]e|citation)\b|(meta|ent)\.")  # packed by publishers and by macOS


def is_frame(source: object) -> bool:
    return type(source).__module__.split(".")[0] in ("pandas", "polars") and type(source).__name__ == "DataFrame"


class Source(ExitStack):
    """Keeps open the files of one reading. Copies have no name on disk, so a killed process leaves none behind."""

    def __init__(self, max_bytes: int, name: str | None = None) -> None:
        super().__init__()
        self.max_bytes, self.name, self.facts = max_bytes, name or "", dict[str, Any]()

    def text(self, source: Any, sheet: str, encoding: str | None = None) -> TextFile:
        file: Any = self._keep(_frame_lines(source)) if is_frame(source) else self._open(Path(source).expanduser())
        self.facts["sha256"] = hashlib.file_digest(file, "sha256").hexdigest()
        if is_frame(source):
            return TextFile(file, "frame")
        file, kind = self.unpack(file)
        if kind == "text":
            self.facts["encoding"] = encoding.replace("\0", "") if encoding else find_encoding(file)
            return TextFile(file, kind, self.facts["encoding"])
        return TextFile(self._keep(_parquet_lines(file) if kind == "frame" else self._sheet_lines(file, sheet)), kind)

    def unpack(self, file: Any) -> tuple[Any, str]:
        """The plain content, and whether it is "text", a "workbook" or a "frame" in Parquet."""
        try:
            for _ in range(4):  # enough for a gzip in a tar in a gzip; an archive can be made to contain itself
                file.seek(0)
                start = file.peek(512)
                if codecs := [codec for magic, codec in _CODECS.items() if re.match(magic, start)]:
                    inner, self.name = codecs[0].open(file), re.sub(r"(?i)\.(gz|gzip|bz2|xz|zst)$", "", self.name)
                elif start.startswith(b"PK\x03\x04"):
                    if {"[Content_Types].xml", "mimetype"} & {*(archive := ZipFile(file)).namelist()}:
                        self._check(sum(member.file_size for member in archive.infolist()))
                        return file, "workbook"
                    inner = archive.open(self._choose(name for name in archive.namelist() if not name.endswith("/")))
                elif start[257:263] in (b"ustar\x00", b"ustar ") and b"\x00" in start:
                    tar = TarFile(fileobj=file)
                    inner = tar.extractfile(self._choose(member.name for member in tar if member.isreg()))
                else:
                    return file, next((kind for magic, kind in _TABLES.items() if re.match(magic, start)), "text")
                file = self._keep(iter(partial(inner.read, 2**20), b""))
        except (*_DAMAGE, OSError, EOFError, KeyError, RuntimeError, UnicodeError) as error:
            raise InputError(f"The file is cut short or damaged ({error}). Fetch it again, or unpack it.") from error
        raise InputError("The file is packed more than 3 layers deep. Unpack it first.")

    def _choose(self, members: Iterable[str]) -> str:
        graphs = [member for member in members if not _COMPANION.match(Path(member).name)]
        if len(graphs) != 1:
            raise InputError(f"An archive must hold one graph file, but it holds {quote(*graphs)}. Unpack it.")
        self.name = graphs[0]
        return self.name

    def _check(self, size: int) -> None:
        if size > self.max_bytes:
            raise InputError(f"Unpacked, the file is over the limit of {self.max_bytes:,} bytes. Drop unused columns.")

    def _keep(self, pieces: Iterable[bytes]) -> IO[bytes]:
        file, size = self.enter_context(TemporaryFile()), 0  # noqa: SIM115
        for piece in pieces:
            self._check(size := size + file.write(piece))
        file.seek(0)
        return file

    def _open(self, path: Path) -> IO[bytes]:
        try:
            file, self.name = self.enter_context(path.open("rb")), self.name or path.name
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
        self._check(path.stat().st_size)
        return file if path.is_file() else self._keep(iter(partial(file.read, 2**20), b""))  # a pipe is read once

    def _sheet_lines(self, file: IO[bytes], wanted: str) -> Iterator[bytes]:
        try:
            file.seek(0)
            book = CalamineWorkbook.from_filelike(file)
            names = [name for name in book.sheet_names if name.strip().lower() == wanted.lower()] or book.sheet_names
            sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
            tables = {sheet.name: sheet for sheet in sheets if sheet.width > 1}
        except CalamineError as error:
            raise InputError(f"The file cannot be read as a workbook ({quote(str(error))}). Save it as CSV.") from None
        if len(tables) != 1:
            raise InputError(f"The workbook's tables: {quote(*tables)}. Call the sheet to be read {wanted!r}.")
        self.facts["sheet"], sheet = tables.popitem()
        return map(_csv_line, sheet.iter_rows())


def _csv_line(row: Iterable[Any]) -> bytes:
    """7.0 is the id 7, and a number too long to be exact keeps its exponent. NaN and pandas' gaps are empty."""
    cells = (f"{cell:.15g}".replace("nan", "") if isinstance(cell, float) else cell for cell in row)
    csv.writer(line := io.StringIO()).writerow("" if type(c).__name__ in ("NAType", "NaTType") else c for c in cells)
    return line.getvalue().encode(errors="backslashreplace")


def _frame_lines(frame: Any) -> Iterator[bytes]:
    if is_pandas := hasattr(frame, "itertuples"):  # its row labels are a column, unless they only count the rows
        is_shuffled = {*frame.index[: frame.shape[1] + 1]} == {*frame.columns} and not frame.index.equals(frame.columns)
        if any(frame.index.names) or frame.index.dtype.kind not in "iu" or is_shuffled:  # as a matrix's may be
            frame = frame.reset_index(names=[name or "" for name in frame.index.names], allow_duplicates=True)
    yield _csv_line(frame.columns)
    yield from map(_csv_line, frame.itertuples(index=False, name=None) if is_pandas else frame.iter_rows())


def _parquet_lines(file: IO[bytes]) -> Iterator[bytes]:
    try:
        table = parquet.ParquetFile(file)
        yield _csv_line(names := [name for name in table.schema_arrow.names if "__index_level_" not in name])
        for batch in table.iter_batches(2**14, columns=names):
            yield from map(_csv_line, zip(*batch.to_pydict().values(), strict=True))
    except ImportError:
        raise InputError("Parquet needs an extra: pip install 'graphgauge[parquet]'. Or save it as CSV.") from None
    except (ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"The Parquet file cannot be read ({quote(str(error))}). Save it again, or as CSV.") from None
