"""Reads an uploaded file in a process of its own, unless it is small.

A parser holds the interpreter's lock for seconds and can run out of memory; neither may befall the API.
The child answers through files beside the upload.
"""

import asyncio
import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from app.runtime.children import child
from graphgauge.errors import InputError
from graphgauge.files import GraphFile, GraphSummary, read_graph
from graphgauge.files.unpacking import Source
lazy from graphgauge.graphs.graph import Graph

SMALL_BYTES = 2**20
"""Any format of this size, once unpacked, is read in less time than a process takes to start."""


async def parse_upload(upload: Path, options: dict[str, Any]) -> GraphFile:
    """`options` are `read_graph`'s. Leaves files in the upload's folder, which the caller removes."""
    with suppress(InputError):  # too large for this, or broken: the child finds out which
        if file := await asyncio.to_thread(_read_small_text, upload, options):
            return file
    async with child(__name__, str(upload), json.dumps(options)) as parser:
        if await parser.wait():
            raise InputError(
                "The file could not be read; it may need more memory than the server has. "
                "Try it with `graphgauge inspect`."
            )
    return await asyncio.to_thread(_collect, upload)


def _read_small_text(upload: Path, options: dict[str, Any]) -> GraphFile | None:
    """A workbook or Parquet file is left to the child, since a small one can claim any amount of memory."""
    with upload.open("rb") as file, Source(SMALL_BYTES) as source:
        content = source.unpack(file)[1]
    if_small: dict[str, Any] = options | {"max_bytes": SMALL_BYTES}
    return read_graph(upload, **if_small) if content == "text" else None


def _collect(upload: Path) -> GraphFile:
    answer = json.loads(upload.with_name("answer").read_bytes())
    if "error" in answer:
        raise InputError(answer["error"], field=answer["field"])
    return GraphFile(Graph.from_bytes(upload.with_name("graph").read_bytes()), GraphSummary.model_validate(answer))


def _parse(upload: Path, options: dict[str, Any]) -> None:
    try:
        file = read_graph(upload, **options)
        upload.with_name("graph").write_bytes(file.graph.to_bytes())
        answer = file.summary.model_dump()
    except InputError as error:
        answer = {"error": str(error), "field": error.field}
    upload.with_name("answer").write_text(json.dumps(answer), encoding="ascii")


if __name__ == "__main__":
    _parse(Path(sys.argv[1]), json.loads(sys.argv[2]))
