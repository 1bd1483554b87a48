"""Compression and archives, recognised by their first bytes and undone under a size cap."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, cast

from graphgauge.errors import InputError

# Enough for a gzip inside a tar inside a gzip; an archive can be made to contain itself.
_MAX_LAYERS = 3
_MAX_MEMBERS = 1000

_STREAMS = (
    (re.compile(rb"\x1f\x8b"), gzip.open),
    (re.compile(rb"BZh\d(1AY&SY|\x17rE8P)"), bz2.open),
    (re.compile(rb"\xfd7zXZ\x00"), lzma.open),
)
# What data set publishers, and macOS, pack beside the graph itself.
_COMPANION = re.compile(r"\.|(readme|licen[cs]e|citation)\b|(meta|ent)\.", re.IGNORECASE)
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


def check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise InputError(f"The file is larger than the limit of {max_bytes:,} bytes, uncompressed.")


def copy_capped(source: IO[bytes], target: Path, max_bytes: int) -> None:
    with target.open("wb") as copy:
        while piece := source.read(2**20):
            check_size(copy.tell() + len(piece), max_bytes)
            copy.write(piece)


def unpack(path: Path, name: str, scratch: Path, max_bytes: int) -> tuple[Path, str]:
    """The plain content of `path` and its name; any copy is made in `scratch`."""
    for layer in range(_MAX_LAYERS + 1):
        try:
            with _inside(path, name) as inside:
                if inside is None:
                    return path, name
                path, name = scratch / str(layer), inside[1]
                copy_capped(inside[0], path, max_bytes)
        except _DAMAGE as error:
            raise InputError(f"The file cannot be decompressed; it may be cut short or damaged ({error}).") from error
    raise InputError(f"The file is packed more than {_MAX_LAYERS} layers deep. Unpack it first.")


@contextmanager
def _inside(path: Path, name: str) -> Iterator[tuple[IO[bytes], str] | None]:
    """Open the outermost layer, if there is one."""
    with path.open("rb") as file:
        start = file.read(512)
    opener = next((opener for magic, opener in _STREAMS if magic.match(start)), None)
    if opener is not None:
        with opener(path) as stream:
            inner_name = re.sub(r"(?i)\.(gz|gzip|bz2|xz)$", "", name)
            yield cast(IO[bytes], stream), inner_name
    elif start.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(path) as archive:
            if "[Content_Types].xml" in archive.namelist() or "mimetype" in archive.namelist():
                raise InputError("This is a spreadsheet or office document. Save the edges as CSV.")
            member = _only_graph([m.filename for m in archive.infolist() if not m.is_dir()])
            try:
                content = archive.open(member)
            except RuntimeError as error:  # a password, or a method that zipfile lacks
                raise InputError(f"The zip cannot be opened ({error}). Unpack it first.") from error
            with content:
                yield content, member
    elif start[257:263] in (b"ustar\x00", b"ustar ") and b"\x00" in start:
        with tarfile.open(path, "r:") as tar:
            files = {m.name: m for _, m in zip(range(_MAX_MEMBERS), tar, strict=False) if m.isreg()}
            if tar.next() is not None:
                raise InputError(f"The archive holds over {_MAX_MEMBERS:,} files. Unpack it first.")
            member = _only_graph(list(files))
            yield cast(IO[bytes], tar.extractfile(files[member])), member
    else:
        yield None


def _only_graph(members: list[str]) -> str:
    graphs = [member for member in members if not _COMPANION.match(PurePosixPath(member).name)]
    if len(graphs) != 1:
        listed = ", ".join(repr(member) for member in members[:5]) or "nothing"
        raise InputError(
            f"The archive must hold one graph file, but it holds {listed}"
            f"{' and more' if len(members) > 5 else ''}. Unpack it and give the file of edges."
        )
    return graphs[0]
