"""A graph held in memory."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field, JsonValue

from graphgauge.errors import InputError
from graphgauge.oracles.base import Environment, FreeOracle, Listing, Meter, Source
from graphgauge.schema.attributes import Attribute
lazy from graphgauge.evidence.values import Values
lazy from graphgauge.files.vertices import chosen
lazy from graphgauge.graphs.graph import Graph


class LocalOracle(FreeOracle):
    default_budget = None

    def __init__(self, graph: Graph, facts: dict[str, JsonValue] | None = None) -> None:
        self.graph = graph
        self._facts = facts or {}

    async def resolve(self, start: str | None, meter: Meter) -> str:
        if not self.graph.vertices:
            raise InputError("The graph has no vertices.", field="source")
        if start is None:
            return self.graph.name(self.graph.largest_component_start())
        try:
            self.graph.number(start)
        except KeyError:
            raise InputError(
                f"The graph has no vertex {start!r}. Name one that it has, such as {self.graph.name(0)!r}, "
                "or leave the start out.",
                field="start",
            ) from None
        return start

    def listing(self, vertex: str) -> Listing:
        number, graph = self.graph.number(vertex), self.graph
        targets = graph.targets[graph.offsets[number] : graph.offsets[number + 1]]
        return Listing([graph.name(target) for target in targets.tolist()])

    def population(self, start: str) -> str:
        reached, _ = self.graph.component(self.graph.number(start))
        if reached == self.graph.vertices:
            return f"vertices reachable from {start}: the whole graph, which is connected"
        largest, _ = self.graph.component(self.graph.largest_component_start())
        which = "the largest component" if reached == largest else "one component, not the largest,"
        return f"vertices reachable from {start}: {which} of a disconnected graph"

    def choose_attributes(self, asked: Mapping[str, Attribute] | None) -> Values | None:
        return Values(*chosen(self.graph, asked)) if asked or (asked is None and self.graph.table) else None

    def facts(self) -> dict[str, JsonValue]:
        return self._facts


class GraphSource(Source):
    """A graph uploaded with POST /graphs."""

    kind: Literal["graph"]
    id: str = Field(pattern=r"^[0-9A-Za-z_-]{1,128}$")

    async def open(self, environment: Environment) -> LocalOracle:
        if environment.load_graph is None:
            raise InputError(
                "An uploaded graph lives on its server. Submit the job there, or give the file's path.",
                field="source.id",
            )
        return LocalOracle(await environment.load_graph(self.id))
