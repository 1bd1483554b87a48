"""What a run keeps. It holds no mass and no name: work in progress is done again from its seed and the lists read."""

from typing import Literal

from pydantic import BaseModel

from graphgauge.methods.auto.sweep import Sweep
from graphgauge.methods.mixing.overlap import Overlaps
from graphgauge.methods.mixing.search import Search
from graphgauge.methods.mixing.spectrum import Decay
from graphgauge.schema.findings import Quantities, Verdict

VERSION = 3
"""A stored state of another version is dropped, and the run goes on over the lists that it has."""


class Size(Quantities):
    """What `auto` concluded."""

    verdict: Verdict
    reasons: list[str]


class Pass(BaseModel):
    """One flow from one start, until the distance is within δ."""

    start: int
    """Its place among the starts."""
    effort: float
    """Its parcels in a step are in proportion to this."""
    reads: int
    """The lists that were read when it began."""


class Followed(BaseModel):
    """The finished passes from one start, together."""

    passes: int = 0
    effort: float = 0
    parcels: int = 0
    overlaps: Overlaps = Overlaps()


class State(BaseModel):
    version: int = VERSION
    stage: Literal["size", "flow", "search", "count", "solve", "decide"] = "size"
    first_aim: float
    """The precision that the run began with."""
    size_precision: float
    size: Size | None = None
    live: Pass | None = None
    pieces: int = 0
    """Of the live pass or the live spectrum, done so far."""
    followed: dict[int, Followed] = {}
    """By the start's place."""
    search: Search | None = None
    """The latest."""
    searched: int = 0
    """The lists that were read when a search last ended with nothing found."""
    sweep: Sweep = Sweep()
    pending: list[int] = []
    solved: list[Decay] = []
