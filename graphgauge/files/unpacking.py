"""Compression and archives, recognised by their first bytes and undone under a size cap."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from contextlib import ExitStack
from itertools import islice
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO, Any

from graphgauge.errors import InputError
from graphgauge.files.text import Content, quote_all

_MAX_LAYERS = 3  # enough for a gzip inside a tar inside a gzip; an archive can be made to contain itself
_MAX_MEMBERS = 1000
_STREAMS: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh\d(1AY&SY|\x17rE8P)": bz2, rb"\xfd7zXZ\x00": lzma}
# What data set publishers, and macOS, pack beside the graph itself.
_COMPANION = re.compile(r"(?i)\.|(readme|licen[cs]e|citation)\b|(meta|ent)\.")
# zipfile raises RuntimeError for a password, or a method that it lacks.
_DAMAGE = (OSError, EOFError, KeyError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


class Scratch(ExitStack):
    """Keeps open the files of one reading. Copies have no name on disk, so a killed process leaves none behind."""

    def __init__(self, max_bytes: int) -> None:
        super().__init__()
        self.max_bytes = max_bytes

    def check(self, size: int) -> None:
        if size > self.max_bytes:
            cause = f"The file is larger than the limit of {self.max_bytes:,} bytes, uncompressed."
            raise InputError(f"{cause} Drop unused columns.")

    def new(self) -> IO[bytes]:
        return self.enter_context(TemporaryFile())

    def open(self, source: str | Path) -> IO[bytes]:
        try:
            file = self.enter_context((path := Path(source).expanduser()).open("rb"))
        except OSError as error:
            raise InputError(f"Cannot read {source}: {error.strerror}. Check the path.") from error
        self.check(path.stat().st_size)
        return file if path.is_file() else self.copy(file)  # a pipe can be read only once

    def copy(self, source: Any) -> IO[bytes]:
        target = self.new()
        while piece := source.read(2**20):
            self.check(target.tell() + len(piece))
            target.write(piece)
        return target


def unpack(file: Any, name: str, scratch: Scratch) -> tuple[Any, str, Content]:
    """The plain content of `file`, its name and its kind. A frame is a Parquet file."""
    try:
        for _ in range(_MAX_LAYERS + 1):
            file.seek(0)
            start = file.read(512)
            file.seek(0)
            if codec := next((codec for magic, codec in _STREAMS.items() if re.match(magic, start)), None):
                inner, name = codec.open(file), re.sub(r"(?i)\.(gz|gzip|bz2|xz)$", "", name)
            elif start.startswith(b"PK\x03\x04"):
                archive = zipfile.ZipFile(file)
                if {"[Content_Types].xml", "mimetype"} & {*archive.namelist()}:
                    scratch.check(sum(member.file_size for member in archive.infolist()))
                    return file, name, "workbook"
                name = _only_graph([member.filename for member in archive.infolist() if not member.is_dir()])
                inner = archive.open(name)
            elif start[257:263] in (b"ustar\x00", b"ustar ") and b"\x00" in start:
                tar = tarfile.TarFile(fileobj=file)
                members = [member.name for member in islice(tar, _MAX_MEMBERS) if member.isreg()]
                name = _only_graph([*members, "many more"] if tar.next() else members)
                inner = tar.extractfile(name)
            elif re.match(rb"PAR1[\x00-\x08\x0e-\x1f]", start):
                return file, name, "frame"
            else:
                return file, name, "workbook" if start.startswith(b"\xd0\xcf\x11\xe0") else "text"
            file = scratch.copy(inner)
    except _DAMAGE as error:
        cause = f"The file cannot be decompressed; it may be cut short or damaged ({error})."
        raise InputError(f"{cause} Fetch it again, or unpack it first.") from error
    raise InputError(f"The file is packed more than {_MAX_LAYERS} layers deep. Unpack it first.")


def _only_graph(members: list[str]) -> str:
    graphs = [member for member in members if not _COMPANION.match(PurePosixPath(member).name)]
    if len(graphs) != 1:
        listed = quote_all(members) or "nothing"
        raise InputError(f"The archive must hold one graph file, but it holds {listed}. Unpack it and give that file.")
    return graphs[0]
