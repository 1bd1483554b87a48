import bz2
import gzip
import hashlib
import io
import lzma
import os
import subprocess
import sys
import tarfile
import zipfile
from compression import zstd

import pytest

from graphgauge.errors import InputError
from graphgauge.files import read_graph

EDGES = b"".join(b"%d %d\n" % (n, n + 1) for n in range(5000))


def zipped(content, name="data/edges.txt", beside=("readme.html", "__MACOSX/._edges.txt")):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for other in beside:
            archive.writestr(other, "text")
        archive.writestr(name, content)
    return packed.getvalue()


def tarred(content):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:bz2") as archive:
        for name, data in [("net/README.net", b"text"), ("net/out.net", content), ("net/meta.net", b"text")]:
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


packers = pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zstd.compress, zipped, tarred])


@packers
def test_a_packed_file_is_read_and_hashed_as_given(read, pack):
    packed = pack(EDGES)
    summary = read(packed).summary
    assert (summary.edges, summary.sha256) == (5000, hashlib.sha256(packed).hexdigest())


@packers
def test_a_download_cut_short_is_refused(read, pack):
    with pytest.raises(InputError, match="cut short"):
        read(pack(EDGES)[:-40])


@packers
def test_the_cap_is_on_the_unpacked_size(read, pack):
    with pytest.raises(InputError, match="limit of 100,000 bytes"):
        read(pack(b"1 2\n" * 30_000), max_bytes=100_000)


def test_the_name_inside_tells_the_format(read):
    assert read(zipped("1 2 3\n4 5\n", "g.adjlist"), name="download.zip").graph.edges == 3
    assert read(gzip.compress(b"1 2 3\n4 5\n"), name="g.adjlist.GZ").graph.edges == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped(EDGES, beside=["nodes.csv"]), "one graph file, but it holds 'nodes.csv' and 'data/edges.txt'"),
        (zipped("<x/>", "[Content_Types].xml"), "as a workbook"),
        (gzip.compress(gzip.compress(gzip.compress(gzip.compress(EDGES)))), "layers deep"),
        (b"7z\xbc\xaf\x27\x1c\x00\x04", "Unpack it"),
        (b"1 " * 9_000_000, "Line 1: it is longer than the limit"),
    ],
    ids=["two files", "workbook", "nested", "7z", "long line"],
)
def test_what_cannot_be_read_is_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_missing_file_a_folder_and_an_unknown_format_are_named(tmp_path):
    for path, format, message in [("gone.csv", None, "gone.csv: No such"), ("", None, "directory"), ("", "x", "gexf")]:
        with pytest.raises(InputError, match=message):
            read_graph(tmp_path / path, format=format)


def test_a_pipe_is_read():
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb"):
        with os.fdopen(writing, "wb") as pipe:
            pipe.write(b"a b\nb c\n")
        assert read_graph(f"/dev/fd/{reading}").graph.edges == 2


def test_the_summary_is_importable_without_numpy():
    check = "import sys, graphgauge.files; print('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, text=True).stdout == "False\n"


def test_a_killed_reader_leaves_nothing_in_the_temporary_folder(tmp_path):
    reading = "import graphgauge.files; graphgauge.files.read_graph('/dev/stdin')"
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", reading], stdin=subprocess.PIPE, env=environment) as reader:
        reader.stdin.write(EDGES * 100)  # more than a pipe holds, so the copy has begun
        reader.stdin.flush()
        reader.terminate()
    assert reader.returncode < 0
    assert not any(tmp_path.iterdir())
