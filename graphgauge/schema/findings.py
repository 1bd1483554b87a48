"""What a run reports: its progress while it works and its result when it stops."""

import math
from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, Field, JsonValue, model_validator

Verdict = Literal["exact", "converged", "imprecise", "lower_bound"]
StopReason = Literal[
    "precision", "exhausted", "finished", "budget", "steps", "memory", "one_way", "deadline", "cancelled", "error"
]
"""``exhausted``: every vertex was read. ``finished``: a method of the paper ran to its end.
``steps``: the walks took their most free steps without needing a new list.
``one_way``: so many edges are listed from one end only that walking on could not bound the size."""


class Interval(BaseModel):
    estimate: int | float | None = Field(None, description="Null when only a lower bound is known.")
    low: int | float
    high: int | float | None = Field(description="Null when only a lower bound is known.")
    guess: int | float | None = Field(None, description="Under a lower bound, a figure that nothing supports.")

    @model_validator(mode="after")
    def _no_estimate_without_an_upper_end(self) -> Self:
        if self.high is None and self.estimate is not None:
            self.estimate, self.guess = None, self.estimate
        return self

    @classmethod
    def exactly(cls, value: float) -> Self:
        return cls(estimate=value, low=value, high=value)

    @property
    def figure(self) -> float:
        """The estimate, or else the guess: for planning a run, never for showing."""
        return self.estimate or self.guess or self.low

    @property
    def precision(self) -> float:
        """Half the width over the estimate."""
        return math.inf if self.high is None else (self.high - self.low) / 2 / (self.figure or 1)

    def at_least(self, floor: float) -> Self:
        """The same interval with nothing below a count that was seen."""
        high = None if self.high is None else max(self.high, floor)
        return type(self)(estimate=max(self.figure, floor), low=max(self.low, floor), high=high)

    def withdrawn(self, floor: float) -> Self:
        """What is left of an interval that can no longer be believed."""
        return type(self)(guess=max(self.figure, floor), low=floor, high=None)


class Seen(BaseModel):
    """Counted, not estimated: a floor under the size of the population."""

    vertices: int = 0
    edges: int = 0


class BehindCut(BaseModel):
    """By the stated lengths of the hubs that were met, and cut off for their lists' length."""

    edges: int = Field(description="The hubs' edges. One between two of them counts twice.")
    most_vertices: int = Field(description="The hubs, and the most vertices that can be linked to them alone.")


class Skipped(BaseModel):
    """What the walks met and left out of the population."""

    private: int = 0
    missing: int = 0
    hidden: int = Field(0, description="Listed by a neighbor, but answered with an empty list.")
    too_long: int = Field(0, description="Longer than `max_neighbors`, or than the source will serve.")
    behind_cut: BehindCut | None = Field(None, description="Null unless the source states the lengths of those lists.")
    broken: int = Field(0, description="Answered with an error every time, while other vertices worked.")
    broken_vertices: list[str] = Field([], description="The first hundred of those.")
    one_way_edges: int = Field(0, description="Listed from one end only. They count as edges.")

    @property
    def vertices(self) -> int:
        return self.private + self.missing + self.hidden + self.too_long + self.broken


class DegreeBin(BaseModel):
    """The share of all vertices whose degree lies from ``low`` to ``high``, both included."""

    low: int
    high: int
    share: float
    share_low: float | None = Field(None, description="Null where lists do not show the degrees well enough.")
    share_high: float | None = None


class Round(BaseModel):
    """One round of a self-stopping algorithm of the paper."""

    algorithm: Literal[1, 2]
    q: int
    guess: int
    walk_length: int
    walkers: int = Field(description="Walks in one experiment.")
    experiments: int = Field(description="R, the experiments that the round asks for.")
    finished: int
    successes: int
    statistic: float | None = Field(description="The median over the finished experiments.")
    threshold: float


class PaperReport(BaseModel):
    """What the paper promises for this run, and its own unadjusted figures."""

    guarantee: str
    assumption: str
    values: dict[str, int | float | None] = {}
    rounds: list[Round] = []


class Quantities(BaseModel):
    """A quantity that the method does not estimate is null."""

    vertices: Interval | None = None
    edges: Interval | None = None
    mean_degree: Interval | None = None
    mixing_time: Interval | None = Field(
        None, description="t_x(δ): steps of the lazy walk from the record's start; with several, from the slowest."
    )


class Outlook(Quantities):
    """A method's part of the progress."""

    stage: str = Field("walking", description="What the method is doing, in a few words.")
    precision: float | None = Field(None, description="The relative half-width reached so far.")
    requests_left: int | None = Field(None, description="A forecast; null while there is no basis for one.")
    rounds: list[Round] = []


class FromOneStart(BaseModel):
    start: str
    vertices: Interval
    edges: Interval


class Starts(BaseModel):
    """Whether several starts tell of one network. Where they do not, the result is a lower bound."""

    met: bool = Field(description="The walks from every start came to vertices that the others had listed.")
    agree: bool = Field(
        description="They met as often as in one network, and each start's interval fits the joint one."
    )
    each: list[FromOneStart]


class Forecast(BaseModel):
    """What a finer precision would take, usually to within a factor of two."""

    precision: float
    requests: int = Field(description="In all, with those already sent.")
    hours: float | None = Field(None, description="For all of those, at the source's rate limit; null if it has none.")
    exact: bool = Field(False, description="Reading every list would be cheaper than walking, and this is its cost.")


class Group(BaseModel):
    share: Interval = Field(description="Of all the population's vertices, from 0 to 1.")
    vertices: Interval


class AttributeReport(BaseModel):
    groups: dict[str, Group] = Field(description="By value or range, with `(missing)` and `(other)` where they occur.")
    mean: Interval | None = Field(None, description="Of a number, among the vertices that have it.")
    unmet: Group = Field(description="The bound for any one value that was never met.")


class SampledVertex(BaseModel):
    id: str
    weight: float = Field(description="The vertices of the population that it stands for.")
    attributes: dict[str, str | int | float | None] = {}
    stretch: int | None = Field(None, description="The part of the walks that met it. Null: drawn from a known list.")


class DistanceAt(BaseModel):
    steps: int | float
    distance: Interval = Field(description="Squared ℓ², from the lazy walk's law to the stationary law.")


class MixingFrom(BaseModel):
    start: str
    mixing_time: Interval
    curve: list[DistanceAt] = []


class Findings(Quantities):
    """A method's part of the result."""

    verdict: Verdict
    reasons: list[str] = []
    degree_distribution: list[DegreeBin] | None = None
    clustering: Interval | None = Field(None, description="The mean of the vertices' own clustering coefficients.")
    reciprocity: Interval | None = Field(
        None, description="Of a directed network: the share of links that are returned."
    )
    mean_out_degree: Interval | None = None
    forecast: list[Forecast] = Field([], description="Empty for an exact count, and where the walks give no basis.")
    attributes: dict[str, AttributeReport] = Field({}, description="Under a lower bound, so are the counts.")
    sample: list[SampledVertex] | None = Field(None, description="In random order. Null under a lower bound.")
    sample_effective_size: float | None = Field(None, description="Equally weighted vertices that would tell as much.")
    paper: PaperReport | None = None
    mixing_times: list[MixingFrom] = Field([], description="From `auto-mixing-time`: one for each start.")
    starts: Starts | None = Field(None, description="Null with one start.")


class Waiting(BaseModel):
    reason: str
    until: datetime


class Point(BaseModel):
    """The estimate as it stood after so many requests."""

    requests: int
    vertices: Interval | None
    edges: Interval | None


class Progress(Outlook):
    requests: int = 0
    max_requests: int | None = None
    steps: int = 0
    intersections: int = 0
    target_precision: float | None = None
    seen: Seen = Seen()
    waiting: Waiting | None = None
    unanswered_since: datetime | None = Field(None, description="Requests have gone without a reply since then.")
    history: list[Point] = Field([], description="An interval that was later withdrawn shows as a lower bound.")

    @model_validator(mode="after")
    def _withdraw_intervals_that_came_before_a_lower_bound(self) -> Self:
        floors: dict[str, float] = {}
        history = []
        for point in reversed(self.history):
            for name in ("vertices", "edges"):
                if (found := getattr(point, name)) and found.high is None:
                    floors[name] = found.low
                elif found and name in floors:
                    point = point.model_copy(update={name: found.withdrawn(min(found.low, floors[name]))})
            history.append(point)
        self.history = history[::-1]
        return self


class Record(BaseModel):
    """What a publication needs to cite and repeat the run."""

    version: str
    source: dict[str, JsonValue] = Field(description="The input, without credentials.")
    start: str | list[str] | None
    method: dict[str, JsonValue]
    precision: float | None
    confidence: float
    max_requests: int | None
    attributes: dict[str, JsonValue] = Field({}, description="What each reported attribute is.")
    share_precision: float | None = None
    started_at: datetime
    finished_at: datetime
    oldest_list_at: datetime | None = Field(None, description="When the oldest list used was fetched.")
    reused_requests: int = Field(0, description="Replies taken from the disk cache; not in `requests`.")


class Measurement(Findings):
    """The fields of a `Result`."""

    stop_reason: StopReason
    requests: int
    steps: int
    intersections: int
    seen: Seen
    skipped: Skipped
    population: str
    seed: int
    record: Record
    methods_paragraph: str = ""
