"""From a path to a graph and its summary."""

from __future__ import annotations

import gzip
import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from graphgauge.errors import InputError
from graphgauge.files.summary import Format, GraphSummary

if TYPE_CHECKING:
    from graphgauge.graph import Direction, Graph

MAX_BYTES = 4 * 2**30


@dataclass(frozen=True)
class GraphFile:
    graph: Graph
    summary: GraphSummary


def read_graph(
    path: str | os.PathLike[str],
    *,
    name: str | None = None,
    format: Format | None = None,
    direction: Direction = "either",
    max_bytes: int = MAX_BYTES,
) -> GraphFile:
    """Read an edge list, plain or gzip."""
    import numpy as np

    from graphgauge.graph import Graph

    try:
        raw = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {name or path}: {error.strerror}.") from error
    text = (gzip.decompress(raw) if raw.startswith(b"\x1f\x8b") else raw).decode()
    numbers: dict[str, int] = {}
    ends = []
    for number, line in enumerate(text.splitlines(), 1):
        fields = line.split()
        if not fields or line[0] in "#%":
            continue
        if len(fields) < 2:
            raise InputError(f"Line {number} has one id, but an edge needs two.")
        ends += [numbers.setdefault(field, len(numbers)) for field in fields[:2]]
    pairs = np.array(ends, np.int32)
    graph = Graph.from_edges(pairs[::2], pairs[1::2], numbers, direction=direction)
    vertices, edges = graph.component(graph.largest_component_start())
    summary = GraphSummary(
        vertices=graph.vertices,
        edges=graph.edges,
        components=graph.components,
        component_vertices=vertices,
        component_edges=edges,
        format="edgelist",
        direction=direction,
        sha256=hashlib.sha256(raw).hexdigest(),
    )
    return GraphFile(graph, summary)
