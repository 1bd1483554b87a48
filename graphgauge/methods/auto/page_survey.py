"""The sums of `survey.py`, from walks that read one drawn page of each list.

The page stands in for the list. A step draws a slot evenly and reads the page that has it, so a mean over that page
is, on average, the mean over the whole list, whatever its order. A first page that was read only for the list's length
is no such sample, and lists no vertex here. A vertex's slots play the part of its degree.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from graphgauge.evidence.replies import PageOf
from graphgauge.methods.auto.blocks import MOST_BLOCKS, Far, Floats, Masks
from graphgauge.methods.auto.survey import Evidence, Survey, Tables
from graphgauge.walks.known_graph import IntArray, KnownGraph, first_places
from graphgauge.walks.nonbacktracking import NOWHERE
from graphgauge.walks.page_walker import PageSteps

_CHUNK = 1 << 16
"""Entries worked on at once."""


class PageSurvey(Survey):
    def __init__(self, known: KnownGraph, steps: PageSteps) -> None:
        self._drawn = steps
        super().__init__(known, steps)

    def evidence(self, margin: int, memory: int) -> Evidence:
        """A hub's whole list puts its pocket among the listed. Its pages do not, so the pocket counts by its steps."""
        returns = self._stay_visits.max() - 1
        return replace(super().evidence(margin, memory), pocket_steps=float(2 * returns / len(self.degree)))

    def _note_lists(self) -> None:
        self._named = np.concatenate(self._drawn.entries)
        self._counts = np.fromiter(map(len, self._drawn.entries), int)
        self._ends = self._counts.cumsum()
        named_by: Masks = np.zeros(self.known.size, np.uint64)
        for step, named in self._chunks():
            np.bitwise_or.at(named_by, named, self.blocks.bits[self.blocks.of_step[step]])
        self.listed_by = named_by | self._visited_by
        # A vertex that is tried is soon listed again, by its own neighbors. So a spell of blocks counts as one.
        self._spell_starts = named_by & ~(named_by << np.uint64(1))

    def _chunks(self) -> Iterator[tuple[IntArray, IntArray]]:
        """The entries of the pages drawn, each with its step."""
        for steps in np.array_split(np.arange(len(self._ends)), min(len(self._ends), len(self._named) // _CHUNK + 1)):
            named = self._named[self._ends[steps[0]] - self._counts[steps[0]] : self._ends[steps[-1]]]
            yield steps.repeat(self._counts[steps]), named.astype(np.intp)

    def _tables(self, far: Far, used: IntArray) -> tuple[Tables, Floats]:
        steps, block = self._drawn, self.blocks.of_step
        found = self._fallen(far) | self._looked_ahead(far)
        found["position"] = far.everything(block, steps.position - 0.5)
        found["links_met"] += found["steps"] - found["in_fringe"] - found["in_unseen"]

        visited, listed = self.visited, self._listed
        size, volume = far.seen(self._visited_by[visited], np.ones(len(visited)), self._lengths.astype(float))
        weights = [np.ones(len(listed)), np.bitwise_count(self._spell_starts[listed]) - 1.0]
        entries, more_spells = far.seen(self.listed_by[listed], *weights)
        in_use = np.isin(np.arange(self.blocks.count), used) * self.blocks.steps / self.blocks.steps[used].sum()
        totals = in_use @ np.column_stack([entries[:, -1], more_spells[:, -1]])
        unreadable, slots = self._means_of_listed(far, in_use, totals)
        counts = {"entries": entries, "listed": entries * (1 - unreadable), "volume": volume, "fringe_links": volume}
        counts |= {"fringe_size": counts["listed"] - size, "fresh": entries, "fresh_degrees": entries * slots}
        if self.hints is not None:
            counts["fringe_hints"] = self._hints_of_fringe(far)
        none = np.zeros(0, int), np.zeros(0)  # what unreadable vertices add to the variance is in the blocks
        return found | {name: found["steps"] * count for name, count in counts.items()}, self._count_covariance(*none)

    def _looked_ahead(self, far: Far) -> Tables:
        """Means over each step's page, less the values at the entry that it tried. An empty slot counts as 0."""
        steps, block = self._drawn, self.blocks.of_step
        inverse = [] if self.hints is None else [self.hints.inverse]

        def tables(step: IntArray, named: IntArray, share: Floats) -> Floats:
            unseen = far.unseen(block[step], self.listed_by[named], share, *(share * each[named] for each in inverse))
            inner = np.flatnonzero(self._is_visited[named])
            owner, share = block[step[inner]], share[inner]
            visited = far.everything(owner, share) - far.unseen(owner, self._visited_by[named[inner]], share)[0]
            return np.array([visited, *unseen])

        # A move is as likely as its reverse, so its origin can stand for its end, and the sums then match exactly.
        filled = np.flatnonzero(steps.tried != NOWHERE)
        ahead = -tables(filled, np.where(steps.moved, steps.at, steps.tried)[filled], np.ones(len(filled)))
        hinted = {"hinted_met": -ahead[-1]} if inverse else {}
        for step, named in self._chunks():
            ahead += tables(step, named, 1 / steps.width[step])
        if inverse:
            ahead[-1] += self._hinted_on_first_pages(far, *inverse)
        return hinted | dict(zip(("links_met", "unseen_ahead", "hinted_ahead"), ahead, strict=False))

    def _hinted_on_first_pages(self, far: Far, inverse: Floats) -> Floats:
        """Lets the first pages count at every step, by their share of the slots, instead of only when drawn.

        That changes no mean. It steadies the sum of 1/hint, since small accounts crowd on a list's first page.
        """
        steps, known, table = self._drawn, self.known, far.everything(self.blocks.of_step, 0 * self.degree)
        longer = np.flatnonzero(steps.width < self.degree)
        for chunk in np.array_split(longer, len(longer) * (known.access.page_size or 1) // _CHUNK + 1):
            drawn = chunk[steps.number[chunk] == 0]
            firsts = [PageOf(at, side, 0) for side in range(known.access.sides) for at in steps.at[chunk].tolist()]
            pages = [*(known.replies[page].neighbors for page in firsts), *(steps.entries[step] for step in drawn)]
            step = np.concatenate([*[chunk] * known.access.sides, drawn])
            shares = np.concatenate([*[1 / self.degree[chunk]] * known.access.sides, -1 / steps.width[drawn]])
            named, counts = np.concatenate([steps.at[:0], *pages]), np.fromiter(map(len, pages), int)
            block, weights = self.blocks.of_step[step].repeat(counts), shares.repeat(counts) * inverse[named]
            table += far.unseen(block, self.listed_by[named], weights)[0]
        return table

    def _means_of_listed(self, far: Far, in_use: Floats, totals: Floats) -> list[Floats]:
        """Of the vertices that far blocks listed: the share that is unreadable, and the mean slots.

        Each vertex is shared among the spells that list it, and a spell's part goes to its first listing. That part is
        known if a far block visited the vertex. Otherwise it is known if the step tried it, and then also stands for
        the page's other choices. Those are predicted by a line in the number of spells, which grows with the degree.

        Only what the line misses is an error of the mean. It is put on the step's block, for the variance.
        """
        steps, blocks, known = self._drawn, self.blocks, self.known
        is_known = self._is_visited.copy()
        is_known[steps.tried[steps.tried != NOWHERE]] = True
        places = np.flatnonzero(is_known[self._named])
        vertex, step = self._named[places].astype(np.int64), self._ends.searchsorted(places, "right")
        first = np.sort(np.unique(vertex * MOST_BLOCKS + blocks.of_step[step], return_index=True)[1])
        first = first[self._spell_starts[vertex[first]] & blocks.bits[blocks.of_step[step[first]]] != 0]
        vertex, step, block = vertex[first], step[first], blocks.of_step[step[first]]

        spells = np.bitwise_count(self._spell_starts[vertex])
        kinds, kind = np.unique(self.listed_by[vertex], return_inverse=True)
        part = ((kinds[:, None] & far.masks != 0) @ in_use)[kind] / spells
        sure = (self._visited_by[vertex] & far.masks[block] != 0) | (vertex == steps.came[step])
        sampled = ~sure & (vertex == steps.tried[step])
        stands_for = sampled * part * (steps.choices[step] - 1)
        values = np.column_stack([known.slots[vertex] == 0, known.slots[vertex]]).astype(float)
        predictors = np.column_stack([np.ones(len(vertex)), spells - 1.0])
        weighted = predictors.T * stands_for
        line = np.linalg.lstsq(weighted @ predictors, weighted @ values)[0]
        misses = values - predictors @ line
        means = (totals @ line + (part * (sure | sampled)) @ misses) / max(totals[0], 1)
        found = []
        for mean, miss in zip(means, misses.T, strict=True):
            errors = np.bincount(block, stands_for * miss, blocks.count) * (in_use > 0) / max(totals[0], 1)
            found.append((mean + errors / np.where(in_use, in_use, 1) - errors.sum())[:, None])
        return found

    def _hints_of_fringe(self, far: Far) -> Floats:
        assert self.hints is not None
        hints = self.hints.degree
        masks = np.concatenate([self.listed_by[self._listed], self._visited_by[self.visited]])
        return far.seen(masks, np.concatenate([hints[self._listed], -hints[self.visited]]))[0]

    def _largest_pocket(self) -> float:
        """As for whole lists, with the share of such entries on the pages drawn standing for the whole list."""
        steps = self._drawn
        owners = steps.at.astype(np.int32).repeat(self._counts)
        first_owner, shared = np.zeros(self.known.size, np.int32), np.zeros(self.known.size, np.bool_)
        firsts = first_places(self._named, self.known.size)
        first_owner[self._named[firsts]] = owners[firsts]
        shared[self._named[first_owner[self._named] != owners]] = True
        alone = np.bincount(owners[~shared[self._named]], minlength=self.known.size)[self.visited]
        sizes = alone / np.bincount(steps.at, steps.width)[self.visited] * self._lengths
        return float((sizes / np.bitwise_count(self._visited_by[self.visited])).max())
