"""Graph files and tables in the formats people have. Importing this package loads no numeric library."""

from graphgauge.files.reading import read_graph
from graphgauge.files.summary import Columns, Format, GraphFile, GraphSummary
from graphgauge.files.unpacking import MAX_BYTES
lazy from graphgauge.files.vertices import read_table

__all__ = ["MAX_BYTES", "Columns", "Format", "GraphFile", "GraphSummary", "read_graph", "read_table"]
