"""What a graph file held, and what was left out of the graph."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from graphgauge.schema.choices import Direction
lazy from graphgauge.graphs.graph import Graph

Format = Literal[
    "edgelist", "adjlist", "mtx", "metis", "dimacs", "pajek", "gml", "graphml", "gexf", "matrix", "nodelink"
]
Columns = str | Sequence[str | int]  # two names or positions from 1; as one text, with a comma between them
RECORDED = {"format", "direction", "sha256", "columns", "encoding", "sheet", "table_sha256"}  # what a result keeps


class GraphSummary(BaseModel, frozen=True):
    """Exact counts of a graph file."""

    vertices: int = Field(description="All vertices, declared isolated ones included.")
    edges: int = Field(description="Distinct undirected edges, without loops.")
    components: int = Field(description="Connected components, isolated vertices included.")
    component_vertices: int = Field(description="Vertices of the largest component.")
    component_edges: int = Field(description="Edges of the largest component.")
    format: Format
    direction: Direction = "either"
    sha256: str = Field(description="Of the file as given, before decompression.")
    loops: int = Field(0, description="Entries dropped because they join a vertex to itself.")
    duplicates: int = Field(0, description="Entries that repeat an edge, in either direction.")
    one_way: int = Field(0, description="Edges dropped by direction 'mutual'.")
    title_lines: int = Field(0, description="Lines skipped above the header or the first edge.")
    header: list[str] | None = Field(None, description="Column names, if there was a header.")
    columns: list[str] | None = Field(None, description="The two read as the edge: by name, or by position from 1.")
    encoding: str | None = Field(None, description="The encoding in which the text was read.")
    sheet: str | None = Field(None, description="The sheet that was read, in a workbook.")
    ignored_columns: list[str] = Field([], description="By name, or by position from 1.")
    attributes: list[str] = Field([], description="The columns of its table of vertices that a job reports by default.")
    table_sha256: str | None = None
    notes: list[str] = Field([], description="What was dropped, skipped or assumed, in words.")


class GraphFile(NamedTuple):
    graph: "Graph"  # noqa: UP037 - unquoted, it would be looked up, and so load numpy
    summary: GraphSummary
