"""From whatever a Python caller hands to `estimate` to an oracle."""

import asyncio
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
from pydantic import JsonValue

from graphgauge.errors import InputError
from graphgauge.files.reading import read_graph
from graphgauge.files.summary import RECORDED, Columns, Format
from graphgauge.files.unpacking import is_frame
from graphgauge.files.vertices import attached, read_vertices, with_table
from graphgauge.graphs.graph import Graph
from graphgauge.oracles.base import Environment, Oracle, Source
from graphgauge.oracles.calling import name_of
from graphgauge.oracles.cursors import CursorPages, CursorPagesOracle
from graphgauge.oracles.fields import Fields
from graphgauge.oracles.function import FunctionOracle
from graphgauge.oracles.local import LocalOracle
from graphgauge.oracles.numbered import NumberedPages, NumberedPagesOracle
from graphgauge.schema.attributes import Attribute
from graphgauge.schema.choices import Direction


class ReadingOptions(TypedDict, total=False):
    direction: Direction
    """How to read a directed file, networkx graph or matrix; or a function's out-lists."""
    format: Format | None
    """A file's format, where its name and content leave that open."""
    columns: Columns | None
    """The two columns of a file or a data frame that hold the edge, by name or by position from 1."""
    encoding: str | None
    """A file's text encoding, where it is not recognised."""
    table: Any
    """A file or a data frame with the attributes of a graph's vertices, a row each."""
    profiles: Callable[[list[Any]], Any] | None
    """For a function whose entries lack the attributes: one request, from a list of vertices to their profiles."""
    profiles_per_call: int


def _is_networkx(source: object) -> bool:
    # Whoever holds such a graph has imported networkx; nobody else should wait for it to load.
    return "networkx" in sys.modules and isinstance(source, sys.modules["networkx"].Graph)


async def open_source(
    source: Any, starts: list[Any], options: ReadingOptions, asked: Mapping[str, Attribute]
) -> tuple[Oracle, dict[str, JsonValue]]:
    """The oracle, and the input as the result records it."""
    oracle, written = await _opened(source, starts, options)
    if options.get("direction") == "mutual" and isinstance(oracle, FunctionOracle):
        oracle.access, written["direction"] = replace(oracle.access, mutual_only=True), "mutual"
    if profiles := options.get("profiles"):
        if not isinstance(oracle, FunctionOracle):
            raise InputError("profiles goes with a function. An HTTP source has a field for it.", field="profiles")
        oracle.look_up_with(profiles, options.get("profiles_per_call", 1))
    if (table := options.get("table")) is not None and not (isinstance(oracle, LocalOracle) and oracle.graph.table):
        if not isinstance(oracle, LocalOracle):
            raise InputError(
                "A table of vertices goes with a graph. For this source, give `attributes` as a list of fields.",
                field="attributes",
            )
        oracle.graph = with_table(oracle.graph, *read_vertices(table))[0]
    elif asked and _is_networkx(source) and isinstance(oracle, LocalOracle):
        paths = {each.path: Attribute(path=each.path) for each in asked.values()}
        values = Fields(paths).values([dict(fields) for _, fields in source.nodes(data=True)])
        oracle.graph = attached(oracle.graph, np.arange(len(source)), values, [])
    return oracle, written


async def _opened(source: Any, starts: list[Any], options: ReadingOptions) -> tuple[Oracle, dict[str, JsonValue]]:
    direction = options.get("direction", "either")
    if not (isinstance(source, str | os.PathLike) or is_frame(source)) and (
        options.get("columns") or options.get("encoding")
    ):
        raise InputError("columns and encoding are for a file or a data frame. Leave them out.", field="columns")
    if isinstance(source, Source | Oracle) and direction not in ("either", getattr(source, "direction", None)):
        raise InputError("This source sets its own direction. Give `direction` among its fields.", field="direction")
    if isinstance(source, Source):
        return await source.open(Environment(trust_source_host=True)), source.model_dump(mode="json")
    if isinstance(source, Oracle):
        return source, {"kind": "oracle", "name": type(source).__name__}
    if isinstance(source, str) and source.lower().startswith(("http://", "https://")):
        raise InputError(
            'Text is taken for a path. Give an API as {"kind": "http", "url": ..., "neighbors": ...}, '
            "and download a graph file first.",
            field="source",
        )
    if isinstance(source, str | os.PathLike) or is_frame(source):
        reading: dict[str, Any] = {name: options.get(name) for name in ("format", "columns", "encoding", "table")}
        file = await asyncio.to_thread(read_graph, source, direction=direction, **reading)
        kind = {"kind": "frame"} if is_frame(source) else {"kind": "file", "name": Path(source).name}
        return LocalOracle(file.graph), kind | file.summary.model_dump(mode="json", include=RECORDED, exclude_none=True)
    if isinstance(source, Graph):
        return LocalOracle(source), {"kind": "memory"}
    if _is_networkx(source):
        return LocalOracle(Graph.from_networkx(source, direction=direction)), {"kind": "networkx"}
    if hasattr(source, "tocoo"):
        return LocalOracle(Graph.from_sparse(source, direction=direction)), {"kind": "matrix"}
    if isinstance(source, NumberedPages):
        written: dict[str, JsonValue] = {"kind": "function", "function": name_of(source.page), "size": int(source.size)}
        return NumberedPagesOracle(source, starts), written
    if isinstance(source, CursorPages):
        return CursorPagesOracle(source, starts), {"kind": "function", "function": name_of(source.page)}
    if callable(source):
        return FunctionOracle(source, starts), {"kind": "function", "function": name_of(source)}
    raise InputError(
        f"Cannot walk a {type(source).__name__}. Give a path, a data frame, a networkx graph, a scipy sparse matrix, "
        "a source as in a job, or a function from a vertex to its neighbors.",
        field="source",
    )
