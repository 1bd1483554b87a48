"""What a graph file held, and what was left out of the graph."""

from collections.abc import Sequence
from typing import Literal
from unicodedata import normalize

from pydantic import BaseModel, ConfigDict, Field

from graphgauge.files.text import quote_all
from graphgauge.schema.choices import Direction

Format = Literal[
    "edgelist", "adjlist", "mtx", "metis", "dimacs", "pajek", "gml", "graphml", "gexf", "matrix", "nodelink"
]
Columns = str | Sequence[str | int]
"""Two names or positions from 1; as one text, with a comma between them."""

RECORDED = {"format", "direction", "sha256", "columns", "encoding", "sheet", "table_sha256"}
"""The fields of a summary that a result keeps, to say how its input was read."""


class GraphSummary(BaseModel):
    """Exact counts of a graph file."""

    model_config = ConfigDict(frozen=True)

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


def notes_on(summary: GraphSummary, ids: list[str]) -> list[str]:
    def counted(number: int, thing: str) -> str:
        return f"1 {thing}" if number == 1 else f"{number:,} {thing}s"

    folded: dict[str, list[str]] = {}
    for name in ids:  # all are kept, because some networks do tell "Ab" from "ab"
        folded.setdefault(normalize("NFKC", name).casefold().replace("’", "'").rstrip("."), []).append(name)
    twins = next((names for names in folded.values() if len(names) > 1), [])
    ignored = "the column" if len(summary.ignored_columns) == 1 else "the columns"
    largest = f"The largest holds {summary.component_vertices:,} of its {summary.vertices:,} vertices."
    notes = [
        (twins, f"{quote_all(twins[:2])} look alike, but were read as two vertices."),
        (summary.sheet, f"Read the sheet {summary.sheet!r}."),
        (summary.encoding not in (None, "utf-8"), f"Read the text as {summary.encoding}."),
        (summary.header or summary.ignored_columns, f"Read edges from the columns {quote_all(summary.columns or [])}."),
        (summary.title_lines, f"Skipped {counted(summary.title_lines, 'title line')} at the top."),
        (summary.ignored_columns, f"Ignored {ignored} {quote_all(summary.ignored_columns)}."),
        (summary.loops, f"Dropped {counted(summary.loops, 'loop')}."),
        (summary.duplicates, f"Dropped {counted(summary.duplicates, 'repeat')} of an edge, in either direction."),
        (summary.one_way, f"Dropped {counted(summary.one_way, 'edge')} listed one way only."),
        (summary.components > 1, f"The graph has {summary.components:,} components. {largest}"),
    ]
    return [note for holds, note in notes if holds]
