"""Graph files in the formats people have. Importing this package loads no numeric library."""

from graphgauge.files.reading import MAX_BYTES, GraphFile, read_graph
from graphgauge.files.summary import Format, GraphSummary

__all__ = ["MAX_BYTES", "Format", "GraphFile", "GraphSummary", "read_graph"]
