"""The part of a result that goes beyond the size. Under a lower bound, that is shares and means at most."""

from typing import Any

import numpy as np

from graphgauge.evidence.values import range_names
from graphgauge.methods.auto.assessment import Assessment
from graphgauge.methods.auto.attributes import allowances, sampling, shape, shares
from graphgauge.methods.auto.attributes.lingering import MOST_LINGERING, may_have_shares
from graphgauge.methods.auto.attributes.strata import Strata
from graphgauge.methods.auto.attributes.stretches import Stretches
from graphgauge.methods.base import Goal
from graphgauge.schema.attributes import MISSING
from graphgauge.schema.findings import AttributeReport, DegreeBin, SampledVertex
from graphgauge.walks.known_graph import KnownGraph
from graphgauge.walks.nonbacktracking import Steps

NO_SAMPLE = "A sample is given only once the size has an interval."
NO_SHARES = (
    "Shares are given only once the walks have been seen to move freely from one part of the network to another."
)
ONE_COMMUNITY = (
    "The walks are short, and their shares cannot allow for a large community that they never left or entered. Before "
    "you publish them, give the run more requests, or starts in different parts of the network."
)
FROM_OLDER_REPLIES = "Attributes are left out, since some lists were fetched without them."
SHORT_RUN, SHORT_WITH_A_SIZE = 2_500, 1_000
"""In steps. Inside one community a share soon looks precise, and there is soon a rough size. So no run under the first
ends on its shares alone, and one under the second has a note even if it has a size."""
MOST_UNREACHED = 0.5
"""Without a size, the part of the population that a `SHORT_RUN` may have missed falls evenly from this to 0."""


class Answers:
    def __init__(self, known: KnownGraph, steps: Steps, assessment: Assessment, goal: Goal) -> None:
        assert assessment.quantities.vertices
        self._known, self._goal, self._size, basis = known, goal, assessment.quantities.vertices, assessment.basis
        self._mean_degree = assessment.quantities.mean_degree
        self._members = known.order[known.member[known.order]]
        self._sized, self._steps = assessment.precision is not None, len(steps.at)
        self._walks, self._strata, self._names = None, None, known.values.reported()
        if basis and (self._sized or (self._names and may_have_shares(assessment, self._steps))):
            self._walks = Stretches(known, steps, basis.burn_in, goal.confidence)
            if self._names or goal.sample:
                self._strata = Strata(self._walks, basis, sized=self._sized)
        self.attributes: dict[str, AttributeReport] = {}
        self._step_weight = self._walks.weight if self._walks else None
        self._looked_up, self._reducible, self._unvaried = False, 0.0, list[str]()
        self._has_shares = self._sized or bool(self._strata and self._strata.lingering <= MOST_LINGERING)
        for name in self._names if self._has_shares else ():
            self._add(name)

    def shortfall(self) -> float:
        """The largest half-width of a share, over the one that was asked for; 0 if none was."""
        return self._over_the_goal(max(map(_widest, self.attributes.values()), default=0))

    def growth(self) -> float | None:
        """How many times the requests so far would make the shares precise. None while not all are given."""
        if not self._sized and (self._goal.sample or not self.attributes or len(self.attributes) < len(self._names)):
            return None
        # No step narrows the allowance for profiles that did not come, so it must not keep the walks going.
        growth: float = min(self.shortfall(), 2 * self._over_the_goal(self._reducible)) ** 1.6
        return max(growth, SHORT_RUN / self._steps) if self._goal.shares_alone else growth

    def _over_the_goal(self, half_width: float) -> float:
        if not self._goal.share_precision or self._known.values.incomplete:
            return 0
        unreported = len(self.attributes) < len(self._names)
        return max(half_width, unreported / 2) / self._goal.share_precision

    def without_a_size(self, reasons: list[str]) -> dict[str, Any]:
        """As `fields`, for a lower bound."""
        if not self._has_shares and self._names and not self._known.values.by_default:
            reasons.append(NO_SHARES)
        reasons += self._notes() + [NO_SAMPLE] * bool(self._goal.sample)
        return {"attributes": self.attributes}

    def fields(self, degrees: list[DegreeBin], reasons: list[str]) -> dict[str, Any]:
        """Of `Findings`. Adds its notes to `reasons`."""
        sample = self._sample()
        reasons += self._notes()
        if sample and len(sample) < (self._goal.sample or 0):
            reasons.append(f"The sample has only {len(sample):,} vertices, which is all that the run could offer.")
        effective = sampling.effective_size(sample) if sample else None
        found = {"attributes": self.attributes, "sample": sample, "sample_effective_size": effective}
        return found | self._shape(degrees)

    def _notes(self) -> list[str]:
        values, notes = self._known.values, []
        if self.attributes and not self._unvaried and (shortfall := self.shortfall()) > 1:
            points = shortfall * (self._goal.share_precision or 0) * 100
            notes.append(f"The least precise share is at ±{points:.1f} points.")
        if self.attributes and self._strata and (self._steps < SHORT_WITH_A_SIZE or not self._sized):
            notes.append(ONE_COMMUNITY)
        if values.incomplete and not values.by_default:
            notes.append(FROM_OLDER_REPLIES)
        elif self._unvaried:
            notes.append(
                f"The walks have met hardly more than one value of {', '.join(self._unvaried)}, as they would inside "
                "one community, so those shares wait for more requests."
            )
        elif self._has_shares and (lacking := [name for name in self._names if name not in self.attributes]):
            notes.append(f"The run stopped before it had the profiles for {', '.join(lacking)}.")
        if unanswered := len(values.lookups.unanswered()):
            notes.append(
                f"The look-up of profiles gave nothing for {unanswered:,} of {values.lookups.count:,} vertices. "
                + (
                    "It may have been banned or down, so its attributes are left out; measure again."
                    if values.lookups.failed
                    else "They count as missing, and the intervals allow for any value that they may have."
                )
            )
        if lapsed := values.lapsed():
            notes.append(
                f"Many lists in a row came without {', '.join(lapsed)}, which the others had, so that is left out. The "
                "source may have changed what it shows; measure again."
            )
        uncut = [
            name
            for name, report in self.attributes.items()
            if (asked := values.asked[name]).ranges and report.groups.keys().isdisjoint(range_names(asked, values.now))
        ]
        if uncut:
            notes.append(f"The ranges do not fit the values of {', '.join(uncut)}, which must be numbers or ISO dates.")
        empty = [name for name, report in self.attributes.items() if [*report.groups] == [MISSING] and not report.mean]
        if empty:
            notes.append(f"No vertex met has a value for {', '.join(empty)}. Check the path.")
        return notes

    def _shape(self, degrees: list[DegreeBin]) -> dict[str, Any]:
        known, walks, members = self._known, self._walks, self._members
        reciprocity = shape.sampled_reciprocity(walks) if walks else shape.counted_reciprocity(known, members)
        return {
            "degree_distribution": shape.degrees_with_intervals(degrees, walks),
            "clustering": shape.sampled_clustering(walks) if walks else shape.counted_clustering(known, members),
            "reciprocity": reciprocity,
            "mean_out_degree": reciprocity
            and self._mean_degree
            and shape.mean_out_degree(self._mean_degree, reciprocity),
        }

    def _add(self, name: str) -> None:
        grouped = self._known.values.grouped(name, self._known.size)
        if not self._strata:
            report = shares.counted(self._members, grouped)
            vertices, weight = self._members, np.ones(len(self._members))
        elif not (self._sized or shares.varies(self._strata, grouped)):
            self._unvaried.append(name)
            return
        else:
            report = shares.estimated(self._strata, grouped, self._size)
            vertices, weight = self._strata.walks.steps.at, shares.weight_of_known_steps(self._strata, grouped)
            if grouped.looked_up and report:
                self._looked_up, self._step_weight = True, weight
        if report:
            self._reducible = max(self._reducible, _widest(report))
            numbers = np.full(1, np.nan) if grouped.numbers is None else grouped.numbers[vertices[weight > 0]]
            unanswered = allowances.unanswered_share(grouped, vertices, weight)
            report = allowances.with_unanswered(report, numbers, unanswered, self._size)
            unreached = 0 if self._sized else max(0, 1 - self._steps / SHORT_RUN) * MOST_UNREACHED
            self.attributes[name] = allowances.with_a_part_unreached(report, numbers, unreached)

    def _sample(self) -> list[SampledVertex] | None:
        size, seed = self._goal.sample, self._goal.seed
        if not size:
            return None
        if not self._strata or self._step_weight is None:
            return sampling.from_members(self._known, self._members, size, seed)
        counted = self._strata.counts_listed and not self._looked_up
        return sampling.from_walks(self._strata, self._step_weight, size, seed, self._size.figure, counted=counted)


def _widest(report: AttributeReport) -> float:
    """Of its shares' half-widths."""
    return max((group.share.high or 0) - group.share.low for group in (*report.groups.values(), report.unmet)) / 2
