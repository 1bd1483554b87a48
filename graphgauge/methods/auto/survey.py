"""What the walks show, as sums over blocks. `fit.py` has the formulas that turn them into estimates.

For a step, the far blocks split the graph in three: the vertices they *visited*, the *fringe* that they listed
and did not visit, and the *unseen* rest. The first two are counted exactly. The step does not depend on them, and is
at a vertex of degree d with chance d/D, where D is the sum of all degrees. So for any set A of vertices and any
function f, the sum of f/d over r steps, counting only those in A, has mean (r/D) x (the sum of f over A).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from graphgauge.methods.auto.blocks import MOST_BLOCKS, Blocks, Far, Floats, Masks
from graphgauge.methods.auto.hints import usable_hints
from graphgauge.walks.known_graph import IntArray, KnownGraph, first_places
from graphgauge.walks.nonbacktracking import NOWHERE, Steps

Tables = dict[str, Floats]

_CHUNK = 1 << 15
"""List entries worked on at once: few enough to stay in the processor's cache."""
_LONG = 200


class Sums(NamedTuple):
    """Each is a sum over steps; d is the degree of the step's vertex."""

    steps: Floats
    moves: Floats
    # What the far blocks counted.
    listed: Floats
    """Visited and fringe vertices of the population."""
    entries: Floats
    """The same, with the unreadable ones."""
    volume: Floats
    """The visited vertices' degrees."""
    fringe_size: Floats
    fringe_links: Floats
    """Edges from visited vertices to the fringe."""
    fringe_hints: Floats
    """The fringe's total of hints."""
    # Where the steps fell.
    in_fringe: Floats
    in_unseen: Floats
    size_met: Floats
    """1/d in the fringe."""
    links_met: Floats
    """(visited neighbors)/d in the fringe."""
    hints_met: Floats
    """hint/d in the fringe."""
    unseen_met: Floats
    """1/d among the unseen."""
    hinted_met: Floats
    """1/hint of the entry tried, among the unseen."""
    # Looking ahead: a mean over the step's whole list, less the value at the entry that it tried. Both have mean 0.
    unseen_ahead: Floats
    """Of the indicator of the unseen."""
    hinted_ahead: Floats
    """Of 1/hint among the unseen."""
    # A step to a vertex that no earlier list had named is a sample of the listed vertices.
    fresh: Floats
    fresh_degrees: Floats
    position: Floats
    """On numbered pages, how far past the middle of its list the slot drawn lay. Its mean is 0."""


@dataclass(frozen=True, slots=True)
class Evidence:
    sums: Floats
    """A row for each field of `Sums`, a column for each block after the burn-in."""
    closeness: Floats
    """How far the errors of two blocks are taken to go together."""
    pair_covariance: Floats
    """Covariance of the sums that arises because two blocks are each other's reference."""
    count_covariance: Floats
    """Covariance of the sums that arises because part of the fringe is unreadable, or wrongly hinted."""
    probe_variances: Floats
    """For each sum, the part of its variance, already in the above, that probing every entry would remove."""
    pocket: float
    """The most vertices that one block's finding one vertex added to those listed."""
    pocket_steps: float = 0
    """On numbered pages, the largest share of the steps that one block spent going back and forth at one vertex."""
    fringe_is_counted: bool = True
    """If not, `listed` has the visited vertices alone: see `mutual_survey.py`."""


class Survey:
    """Which blocks visited and listed each vertex. Arrays follow the walks' order, never the vertex numbers."""

    def __init__(self, known: KnownGraph, steps: Steps) -> None:
        self.known, self.steps = known, steps
        self.blocks = blocks = Blocks(steps.lengths, steps.forks, steps.origins)
        self.degree = known.slots[steps.at].astype(float)

        # A stay is all the visits of one block to one vertex.
        _, firsts, counts = np.unique(steps.at * MOST_BLOCKS + blocks.of_step, return_index=True, return_counts=True)
        order = firsts.argsort()
        self._stay, self._stay_visits = firsts[order], counts[order]
        self._visited_by: Masks = np.zeros(known.size, np.uint64)
        np.add.at(self._visited_by, steps.at[self._stay], blocks.bits[blocks.of_step[self._stay]])

        self._is_visited = self._visited_by != 0
        self.visited = steps.at[first_places(steps.at, known.size)]
        self._lengths = known.slots[self.visited]
        self._note_lists()
        self._listed = self._named[first_places(self._named, known.size)]
        self._namings = np.bincount(self._named, minlength=known.size)
        self.hints = usable_hints(known, steps, self.visited, self._listed, self._namings)

    def _note_lists(self) -> None:
        known, visited, is_long = self.known, self.visited, self._lengths > _LONG
        self._named, self.listed_by = known.entries(visited), self._visited_by.copy()
        for vertex in visited[is_long].tolist():  # several times faster than `at`
            self.listed_by[known.neighbors(vertex).astype(np.intp)] |= self._visited_by[vertex]
        short = visited[~is_long]
        np.bitwise_or.at(self.listed_by, known.entries(short), self._visited_by[short].repeat(known.degree[short]))

    def unseen_steps(self, margin: int) -> Floats:
        """For each block, its steps at vertices that no block beyond the margin listed."""
        block = self.blocks.of_step
        unseen = self.listed_by[self.steps.at] & ~self.blocks.within(margin)[block] == 0
        return np.bincount(block, unseen).astype(float)

    def evidence(self, margin: int, memory: int) -> Evidence:
        """Both are in blocks. Errors go together for `memory` blocks, and so many are left out as the burn-in."""
        blocks, used = self.blocks, np.flatnonzero(self.blocks.depth >= memory)
        found, counts = self._tables(Far(blocks, margin), used)
        tables = np.array([found[name][used] if name in found else 0 * found["steps"][used] for name in Sums._fields])
        closeness = blocks.closeness(memory + 1)[np.ix_(used, used)]
        # With T(b, c) for what block b's sums lose when block c is left out of its reference, a meeting of the two
        # moves both blocks' sums at once. That adds the sum of T(b, c) T(c, b) over all pairs to the covariance.
        losses = closeness @ (tables[:, :, -1:] - tables[:, :, used])
        pairs = losses.reshape(len(losses), -1) @ losses.transpose(0, 2, 1).reshape(len(losses), -1).T
        counts = counts * blocks.steps[used].sum() ** 2
        probes = np.zeros((len(tables), 1))
        if self.hints is not None:
            Sums(*probes).fringe_hints[:] = self.hints.degree_variance * blocks.steps[used].sum() ** 2
            Sums(*probes).hinted_ahead[:] = self.hints.inverse_variance
        return Evidence(tables[:, :, -1].copy(), closeness, pairs, counts, probes[:, 0], self._largest_pocket())

    def _tables(self, far: Far, used: IntArray) -> tuple[Tables, Floats]:
        """The sums by name, and the covariance of the counts. `used` are the blocks after the burn-in."""
        unreadable, stands_for = self._unreadable()
        found = self._fallen(far) | self._looked_ahead(far) | self._fresh(far)
        found |= {name: found["steps"] * count for name, count in self._counted(far, unreadable, stands_for).items()}
        return found, self._count_covariance(unreadable, stands_for)

    def _largest_pocket(self) -> float:
        """A vertex's pocket is the entries that no other list has, shared among the blocks that visited it."""
        alone = (self._namings == 1)[self._named]
        sizes = np.add.reduceat(alone, self._lengths.cumsum() - self._lengths, dtype=np.int64)
        return float((sizes / np.bitwise_count(self._visited_by[self.visited])).max())

    def _fallen(self, far: Far) -> Tables:
        at, block = self.steps.at, self.blocks.of_step
        weights = [np.ones(len(at)), 1 / self.degree]
        if self.hints is not None:
            weights.append(self.hints.degree[at] / self.degree)
        unvisited = far.unseen(block, self._visited_by[at], *weights)
        unseen = far.unseen(block, self.listed_by[at], *weights)
        names = ("in_fringe", "size_met", "hints_met")
        return {name: outer - inner for name, outer, inner in zip(names, unvisited, unseen, strict=False)} | {
            "steps": far.everything(block, weights[0]),
            "moves": far.everything(block, self.steps.ends),
            "in_unseen": unseen[0],
            "unseen_met": unseen[1],
        }

    def _looked_ahead(self, far: Far) -> Tables:
        known, at, block = self.known, self.steps.at, self.blocks.of_step
        # A move is as likely as its reverse, so its origin can stand for its end, and the sums then match exactly.
        tried = np.where(self.steps.moved, at, self.steps.tried)
        inverse = [] if self.hints is None else [self.hints.inverse]
        went = far.unseen(block, self.listed_by[tried], np.ones(len(at)), *(each[tried] for each in inverse))
        ahead, links = -np.array(went), np.zeros_like(went[0])
        # A vertex that two far blocks visited adds nothing here, which spares going through the hubs' lists again.
        keep = np.bitwise_count(self._visited_by[at[self._stay]] & far.masks[block[self._stay]]) <= 1
        stays, visits = self._stay[keep], self._stay_visits[keep]
        cuts = np.flatnonzero(np.diff(self.degree[stays].cumsum() // _CHUNK)) + 1
        for stay, count in zip(np.split(stays, cuts), np.split(visits, cuts), strict=True):
            lengths, arcs = known.degree[at[stay]], known.arcs(at[stay])
            neighbor = known.targets.take(arcs).astype(np.intp)
            owner, share = block[stay].repeat(lengths), (count / lengths).repeat(lengths)
            ahead += far.unseen(owner, self.listed_by.take(neighbor), share, *(share * x[neighbor] for x in inverse))
            inner = np.flatnonzero(self._is_visited.take(neighbor))
            inner = inner[~known.refused[arcs[inner]]]
            own, owner, share = self._visited_by[at[stay]].repeat(lengths)[inner], owner[inner], share[inner]
            links += far.unseen(owner, own, share)[0]
            links -= far.unseen(owner, own | self._visited_by[neighbor[inner]], share)[0]
        hinted = {"hinted_met": went[1], "hinted_ahead": ahead[1]} if inverse else {}
        return hinted | {"unseen_ahead": ahead[0], "links_met": links}

    def _fresh(self, far: Far) -> Tables:
        """A walk is as good backward as forward, so both directions of time are used."""
        at, fresh, degrees = self.steps.at, np.zeros(len(self.degree)), np.zeros(len(self.degree))
        is_target = np.zeros(self.known.size, np.bool_)
        is_target[self.steps.tried] = is_target[self.steps.came] = True
        entries = np.flatnonzero(is_target[self._named])
        for target, order in ((self.steps.tried, -1), (self.steps.came, 1)):
            earliness = np.arange(1, len(at) + 1, dtype=np.int32)[::order]
            earliest = np.zeros(self.known.size, np.int32)
            np.maximum.at(earliest, at, earliness)
            np.maximum.at(earliest, self._named[entries], earliest[self._owners(entries)])
            stands_for = (self.degree - 1) * ((earliest[target] == earliness) & (target != NOWHERE))
            fresh += stands_for
            degrees += stands_for * self.known.degree[np.where(target == NOWHERE, at, target)]
        block = self.blocks.of_step
        return {"fresh": far.everything(block, fresh), "fresh_degrees": far.everything(block, degrees)}

    def _counted(self, far: Far, unreadable: IntArray, stands_for: Floats) -> Tables:
        listed, visited, steps = self._listed, self.visited, self.steps
        inner = np.flatnonzero(self._is_visited[self._named])
        namers, ones = self._namers(inner), np.ones(len(inner))
        (either,) = far.seen(namers | self._visited_by[self._named[inner]], ones)
        size, volume = far.seen(self._visited_by[visited], np.ones(len(visited)), self._lengths.astype(float))
        links = volume - 2 * far.seen(namers, ones)[0] + either
        hints = [] if self.hints is None else [self.hints.degree]
        of_parts = [
            far.seen(self.listed_by.take(part), np.ones(len(part)), *(each.take(part) for each in hints))
            for part in np.array_split(listed, len(listed) // (8 * _CHUNK) + 1)
        ]
        entries, *hints_listed = np.sum(of_parts, axis=0)
        counts = {"entries": entries, "listed": entries, "volume": volume, "fringe_links": links}
        if self.known.refusals:
            counts["listed"] = entries - far.seen(self.listed_by[unreadable], stands_for)[0]
            lost = np.bincount(unreadable, stands_for, self.known.size).astype(float)[self._named]
            lost_at = np.flatnonzero(lost)
            two_way = steps.moved.sum() / max(1, int(np.count_nonzero(self.known.degree[steps.tried])))
            counts["fringe_links"] = two_way * (links - far.seen(self._namers(lost_at), lost[lost_at])[0])
        if hints:
            masks = np.concatenate([self.listed_by[unreadable], self._visited_by[visited]])
            weights = np.concatenate([hints[0][unreadable] * stands_for, hints[0][visited]])
            counts["fringe_hints"] = hints_listed[0] - far.seen(masks, weights)[0]
        return counts | {"fringe_size": counts["listed"] - size}

    def _namers(self, entries: IntArray) -> Masks:
        return self._visited_by[self._owners(entries)]

    def _owners(self, entries: IntArray) -> IntArray:
        """For these positions in the visited vertices' lists, whose list it is."""
        return self.visited[self._lengths.cumsum().searchsorted(entries, "right")]

    def _unreadable(self) -> tuple[IntArray, Floats]:
        """The unreadable vertices that steps tried, and how many listed vertices each try stands for.

        Only a walker's first try after it arrives counts: its chance is known, and owes nothing to the outcome.
        """
        known, steps = self.known, self.steps
        arrived = np.roll(steps.moved, 1) & (steps.came != NOWHERE)
        unreadable = steps.tried[arrived & (known.degree[steps.tried] == 0)]
        if not len(unreadable):
            return unreadable, np.zeros(0)
        chances = np.bincount(steps.at, arrived / np.maximum(self.degree - 1, 1), known.size)
        expected_tries = np.bincount(self._named, chances[self.visited].repeat(self._lengths), known.size)
        return unreadable, 1 / expected_tries[unreadable]

    def _count_covariance(self, unreadable: IntArray, stands_for: Floats) -> Floats:
        """The covariance of the counts. Each column of effects is one independent source of error."""
        effects = np.zeros((len(Sums._fields), len(unreadable) + 1))
        effect = Sums(*effects)
        if len(unreadable):
            effect.listed[:-1] = effect.fringe_size[:-1] = stands_for
            effect.fringe_links[:-1] = stands_for * self._namings[unreadable]
        if self.hints is not None:
            effect.fringe_hints[:-1] = stands_for * self.hints.degree[unreadable]
            # The implausible part counts twice over: it is a bias, which should cost the hints their weight.
            effect.fringe_hints[-1] = np.hypot(2 * self.hints.implausible, self.hints.degree_variance**0.5)
        return effects @ effects.T
