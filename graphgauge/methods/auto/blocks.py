"""The walks cut into at most 64 blocks, so that a set of blocks is one machine word.

Every statistic of `auto` asks of some set of blocks (those that visited a vertex, or listed it) whether it holds
one that is *far* from the block in hand. Each answer comes as a table: row b is the sum for block b, in column c
with block c left out as well, and in the last column with nothing left out. The variance needs the other columns.
"""

import numpy as np
from numpy.typing import NDArray

from graphgauge.walks.known_graph import IntArray
from graphgauge.walks.nonbacktracking import Fork

Floats = NDArray[np.float64]
Masks = NDArray[np.uint64]

MOST_BLOCKS = 64


class Blocks:
    """Each walker's steps in pieces of about equal length, and how far apart those lie along the walks.

    Along a single path, `distance` is 1 for neighbors, 2 with one block between, and so on. Walkers that branch off
    one another form a tree, where many more blocks lie within a block's length of each other. Pairs are then ranked
    by the steps between them, and as many get each distance as would along a path. A margin thus costs the same
    share of the pairs, and leaves out those that are closest, whatever the number of walkers.
    """

    def __init__(self, lengths: list[int], forks: list[Fork | None], origins: list[int]) -> None:
        """`lengths` are the walkers' steps; none is 0. See `Steps`."""
        # A walker's first block from a start, which is no sample, is half as long as its others.
        from_start = np.array([fork is None for fork in forks])
        counts = _shared_out(np.array(lengths), from_start)
        firsts = np.cumsum([0, *counts])
        self.count = int(firsts[-1])
        self.of_step: IntArray = np.concatenate(
            [
                first + (np.arange(length) * (2 * count - half) // length + half) // 2
                for first, count, length, half in zip(firsts, counts, lengths, from_start.astype(int), strict=False)
            ]
        )
        self.steps = np.bincount(self.of_step)
        self.bits: Masks = np.uint64(1) << np.arange(self.count, dtype=np.uint64)
        self.walker = np.repeat(np.arange(len(counts)), counts)
        gaps, from_origin = _steps_between(self.walker, self.steps, forks, origins)
        self.depth = from_origin.argsort(kind="stable").argsort() // np.count_nonzero(from_start)
        """Blocks between this one and the start."""
        ranked = np.sort(gaps[np.triu_indices(self.count, 1)])
        farthest_at_each_distance = ranked[np.arange(self.count - 1, 0, -1).cumsum() - 1]
        self.distance = 1 + farthest_at_each_distance.searchsorted(gaps) - np.eye(self.count, dtype=int)

    def within(self, distance: int) -> Masks:
        masks: Masks = (self.bits * (self.distance <= distance)).sum(axis=1, dtype=np.uint64)
        return masks

    def closeness(self, reach: int) -> Floats:
        """Bartlett's weights for the covariance of two blocks: 1 for a block with itself, 0 from `reach` on."""
        weights: Floats = np.maximum(0, 1 - self.distance / reach)
        return weights


class Far:
    """Sums over what the blocks beyond a margin have seen."""

    def __init__(self, blocks: Blocks, margin: int) -> None:
        self._count = blocks.count
        self.masks = ~blocks.within(margin)
        self._is_far = blocks.distance > margin
        self._twice_as_far: Masks = ~(blocks.bits * (~self._is_far @ ~self._is_far)).sum(axis=1, dtype=np.uint64)

    def everything(self, block: IntArray, weights: Floats) -> Floats:
        """The weights of each block's own items, which no other block can change."""
        return np.bincount(block, weights, self._count)[:, None].repeat(self._count + 1, axis=1).astype(float)

    def unseen(self, block: IntArray, masks: Masks, *weights: Floats) -> list[Floats]:
        """The weights of each block's own items whose masks hold no far block."""
        far = masks & self.masks[block]
        few = np.flatnonzero(np.bitwise_count(far) <= 1)
        cells = block[few] * (self._count + 1) + np.minimum(_lowest(far[few]), self._count)
        tables = []
        for each in weights:
            sums = np.bincount(cells, each[few], self._count * (self._count + 1)).astype(float)
            table = sums.reshape(self._count, -1)
            table[:, :-1] += table[:, -1:]
            tables.append(table)
        return tables

    def seen(self, masks: Masks, *weights: Floats) -> list[Floats]:
        """For each block, the weights of all items whose masks hold a far block. No mask is empty."""
        lowest = _lowest(masks)
        single = np.bitwise_count(masks) == 1
        # Of the other masks, only the few whose blocks lie close together can fit inside one margin.
        close = np.flatnonzero(~single & (masks & self._twice_as_far[lowest] == 0))
        kinds, kind = np.unique(masks[close], return_inverse=True)
        hidden = self.masks[:, None] & kinds == 0
        tables = []
        for each in weights:
            alone = np.bincount(lowest, each * single, self._count)
            total = each.sum() - ~self._is_far @ alone - hidden @ np.bincount(kind, each[close], len(kinds))
            tables.append(np.column_stack([total[:, None] - self._is_far * alone, total]))
        return tables


def _shared_out(lengths: IntArray, from_start: NDArray[np.bool_]) -> list[int]:
    """How many blocks each walker gets: one, and the others go one by one to whoever has the longest."""
    counts = np.ones(len(lengths), int)
    for _ in range(MOST_BLOCKS - len(lengths)):
        sizes = lengths / (counts - from_start / 2) * (2 * counts + 2 <= lengths)
        counts[sizes.argmax()] += sizes.any()
    shares: list[int] = counts.tolist()
    return shares


def _steps_between(
    walker: IntArray, steps: IntArray, forks: list[Fork | None], origins: list[int]
) -> tuple[Floats, Floats]:
    """The steps between each two blocks along the walks, and from each block back to its start."""
    ends = steps.cumsum()
    ends -= (ends - steps)[walker.searchsorted(walker)]
    begins = ends - steps
    # In a tree, the way between two blocks leads through the last place that their ways from the start share.
    # So note, for each block and each walker, the stretch of that walker's steps where the block's way leaves it.
    depth_of_walker: list[int] = []
    low, high = np.full((2, len(walker), len(forks)), np.nan)
    for number, fork in enumerate(forks):
        depth_of_walker.append(depth_of_walker[fork[0]] + fork[1] if fork else 0)
        own = walker == number
        low[own, number], high[own, number] = begins[own], ends[own]
        while fork:
            low[own, fork[0]] = high[own, fork[0]] = fork[1]
            fork = forks[fork[0]]
    from_origin = np.array(depth_of_walker)[walker] + begins.astype(float)
    off_the_walker = from_origin[:, None] - (np.array(depth_of_walker) + low)
    along_it = np.maximum(0, np.maximum(low[:, None] - high, low - high[:, None]))
    through_a_walker = np.fmin.reduce(off_the_walker[:, None] + off_the_walker + along_it, axis=2)
    origin = np.array(origins)[walker]
    through_the_start = from_origin[:, None] + from_origin + (origin[:, None] != origin) * steps.sum()
    return np.fmin(through_a_walker, through_the_start), from_origin


def _lowest(masks: Masks) -> IntArray:
    """The number of the lowest bit that is set, or 64."""
    return np.bitwise_count(~masks & (masks - np.uint64(1))).astype(np.intp)
