"""Generated networks as a job names them: a family and its parameters."""

import asyncio
from abc import abstractmethod
from math import comb
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from graphgauge.oracles.base import Environment, Oracle, Source
from graphgauge.oracles.local import LocalOracle
lazy from graphgauge.graphs import families
lazy from graphgauge.graphs.graph import Graph
lazy from graphgauge.graphs.lifts import FOLLOWER_BASE, follower_network
lazy from graphgauge.oracles.on_demand import LiftOracle, OnDemandNetwork

MOST_EDGES = 10**7
"""In a family that is built whole in memory."""


def _even(count: int) -> int:
    if count % 2:
        raise ValueError("it must be even, as the vertices of a graph with all degrees 3 are")
    return count


def _one_past_a_multiple_of_four(length: int) -> int:
    if length % 4 != 1:
        raise ValueError("it must be 1, 5, 9, 13 or so on, so that chords can pair off a path's inner vertices")
    return length


Seed = Annotated[int, Field(ge=0, lt=2**63, description="Fixes the network; the job's seed fixes the walks.")]
Size = Annotated[int, Field(ge=3, le=MOST_EDGES)]
Length = Annotated[int, Field(ge=1, le=MOST_EDGES, description="Edges in a path.")]
Cubic = Annotated[int, Field(ge=4, le=MOST_EDGES, description="An even number."), AfterValidator(_even)]


class OnDemandSource(Source):
    """A random network computed list by list: `even` has Poisson degrees, `heavy-tailed` a power law."""

    kind: Literal["generated"]
    family: Literal["even", "heavy-tailed"]
    vertices: int = Field(ge=16, le=10**12)
    mean_degree: float = Field(20, ge=3, le=500)
    seed: Seed = 0

    async def open(self, environment: Environment) -> Oracle:
        heavy_tailed = self.family == "heavy-tailed"
        return await asyncio.to_thread(
            OnDemandNetwork, self.vertices, self.mean_degree, heavy_tailed=heavy_tailed, seed=self.seed
        )


class FollowersSource(Source):
    """A modelled follower network with a few huge lists, read and paid for in numbered pages of 100."""

    kind: Literal["generated"]
    family: Literal["followers"]
    vertices: int = Field(40_000_000, ge=200_000, le=10**11, multiple_of=50_000, description="A multiple of 50,000.")
    seed: Seed = 0

    async def open(self, environment: Environment) -> Oracle:
        return LiftOracle(await asyncio.to_thread(follower_network, self.vertices // FOLLOWER_BASE, self.seed), 100)


class Family(Source):
    """Built by the function of `graphgauge.graphs.families` that has the family's name and parameters."""

    kind: Literal["generated"]
    family: str

    @property
    @abstractmethod
    def edges(self) -> int: ...

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.edges > MOST_EDGES:
            raise ValueError(
                f"this {self.family} would have {self.edges:,} edges, and the most is {MOST_EDGES:,}. Make it "
                "smaller, or use the family 'even' or 'heavy-tailed', which are computed on demand"
            )
        return self

    def graph(self) -> Graph:
        graph: Graph = getattr(families, self.family.replace("-", "_"))(**self.model_dump(exclude={"kind", "family"}))
        return graph

    async def open(self, environment: Environment) -> Oracle:
        return LocalOracle(await asyncio.to_thread(self.graph))


class CycleSource(Family):
    """A cycle, on which the bound of section 4 is tight."""

    family: Literal["cycle"]
    vertices: Size

    @property
    def edges(self) -> int:
        return self.vertices


class TorusSource(Family):
    """A grid whose sides wrap around."""

    family: Literal["torus"]
    side: Size
    dimensions: int = Field(2, ge=1, le=16)

    @property
    def edges(self) -> int:
        return self.dimensions * int(self.side**self.dimensions)


class HypercubeSource(Family):
    """The corners and edges of a cube."""

    family: Literal["hypercube"]
    dimensions: int = Field(ge=1, le=64)

    @property
    def edges(self) -> int:
        return self.dimensions << self.dimensions - 1


class RandomRegularSource(Family):
    """A random connected graph with one degree: an expander."""

    family: Literal["random-regular"]
    vertices: Size
    degree: Size = 3
    seed: Seed = 0

    @property
    def edges(self) -> int:
        return self.vertices * self.degree // 2

    @model_validator(mode="after")
    def _exists(self) -> Self:
        if self.degree >= self.vertices or self.vertices * self.degree % 2:
            raise ValueError("a regular graph needs a degree below its vertices, and one of the two even")
        return self


class BarbellSource(Family):
    """Section 5.2: two cliques joined by a path."""

    family: Literal["barbell"]
    clique_size: Size
    path_length: Length | None = Field(None, description="Edges in the path; the clique's size when missing.")

    @property
    def edges(self) -> int:
        return 2 * comb(self.clique_size, 2) + (self.path_length or self.clique_size)


class StretchedExpanderSource(Family):
    """G(k, ℓ) of section 4.2: a cubic expander on k vertices, each edge stretched to a path of length ℓ."""

    family: Literal["stretched-expander"]
    expander_vertices: Cubic
    path_length: Annotated[Length, AfterValidator(_one_past_a_multiple_of_four)]
    seed: Seed = 0

    @property
    def edges(self) -> int:
        return 3 * self.expander_vertices * (3 * self.path_length - 1) // 4


class ExpanderOfCliquesSource(Family):
    """Section 5.2: cliques joined like the vertices of a cubic expander, by paths as long as a clique is large."""

    family: Literal["expander-of-cliques"]
    cliques: Cubic
    clique_size: Size
    seed: Seed = 0

    @property
    def edges(self) -> int:
        return self.cliques * comb(self.clique_size, 2) + 3 * self.cliques // 2 * self.clique_size


class CliqueWithPathsSource(Family):
    """Section 5.3: a clique with a path hanging from each vertex; its edges are easier to count than its vertices."""

    family: Literal["clique-with-paths"]
    clique_size: Size
    path_length: Length

    @property
    def edges(self) -> int:
        return comb(self.clique_size, 2) + self.clique_size * self.path_length


class ExpanderOfExpandersSource(Family):
    """Section 6: copies of one cubic expander, each with three edges to others. It fools stopping rules."""

    family: Literal["expander-of-expanders"]
    expander_vertices: Cubic
    copies: Cubic
    seed: Seed = 0

    @property
    def edges(self) -> int:
        return 3 * self.copies * (self.expander_vertices + 1) // 2


GeneratedSource = Annotated[
    OnDemandSource
    | FollowersSource
    | CycleSource
    | TorusSource
    | HypercubeSource
    | RandomRegularSource
    | BarbellSource
    | StretchedExpanderSource
    | ExpanderOfCliquesSource
    | CliqueWithPathsSource
    | ExpanderOfExpandersSource,
    Field(discriminator="family"),
]
