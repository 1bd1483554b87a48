"""Huge networks of known size, held as a small base graph.

A cyclic lift has L copies of each base vertex, and a base edge (u, v) with shift s joins copy i of u to copy
(i + s) mod L of v. So it has exactly L times the base's vertices and edges, keeps who links to whom by degree, and
mixes like a random graph. Copy i of base vertex u has the number i × (base vertices) + u.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
lazy from scipy.special import ndtri

Numbers = NDArray[np.int64]

FOLLOWER_BASE = 50_000
MEDIAN_DEGREE, SPREAD, LARGEST_DEGREE = 8, 2.1, 20_000
"""Of the modelled follower network, whose degrees are lognormal with a mean of about 71."""


@dataclass(frozen=True, slots=True)
class Lift:
    offsets: Numbers
    targets: NDArray[np.int32]
    shifts: NDArray[np.int32]
    copies: int

    @property
    def base_vertices(self) -> int:
        return len(self.offsets) - 1

    @property
    def vertices(self) -> int:
        return self.base_vertices * self.copies

    @property
    def edges(self) -> int:
        return len(self.targets) * self.copies // 2

    def degree(self, vertex: int) -> int:
        original = vertex % self.base_vertices
        return int(self.offsets[original + 1] - self.offsets[original])

    def degrees(self, vertices: Numbers) -> Numbers:
        originals = vertices % self.base_vertices
        degrees: Numbers = self.offsets[originals + 1] - self.offsets[originals]
        return degrees

    def neighbors(self, vertex: int, first: int = 0, last: int | None = None) -> Numbers:
        """The slice ``[first:last]`` of the vertex's list."""
        copy, original = divmod(vertex, self.base_vertices)
        arcs = slice(*self.offsets[original : original + 2])
        copies = (self.shifts[arcs][first:last].astype(np.int64) + copy) % self.copies
        neighbors: Numbers = copies * self.base_vertices + self.targets[arcs][first:last]
        return neighbors


def is_vertex(text: str, vertices: int) -> bool:
    """Whether it is a vertex's number, written the one way."""
    return text.isdecimal() and len(text) < 20 and str(int(text)) == text and int(text) < vertices


def follower_degrees() -> Numbers:
    """Of the base vertices, in rising order."""
    quantiles = ndtri(np.linspace(0, 1, 2 * FOLLOWER_BASE + 1)[1::2])
    degrees: Numbers = np.rint(MEDIAN_DEGREE * np.exp(SPREAD * quantiles)).clip(1, LARGEST_DEGREE).astype(np.int64)
    degrees[-1] -= degrees.sum() & 1
    return degrees


def follower_edges(copies: int, random: np.random.Generator) -> tuple[Numbers, Numbers]:
    """The base edges of a modelled follower network, the smaller account first, and their shifts.

    Accounts of up to the median degree link only to larger ones, and to some of those far more than to others.
    There are no communities. Below about 500 copies the largest hubs have no room for all their links to one another.
    """
    degrees, accounts = follower_degrees(), np.arange(FOLLOWER_BASE)
    fans, others = np.split(accounts.repeat(degrees), [degrees[degrees <= MEDIAN_DEGREE].sum()])
    # Steps of the golden ratio spread the appeal evenly over each range of degrees, the few largest hubs too.
    appeal = degrees**0.3 * np.exp(1.9 * ndtri((0.5 + accounts * (5**0.5 - 1) / 2) % 1))
    race = np.argsort(random.exponential(1 / appeal[others]))
    followed, paired = np.split(others[race], [len(fans)])
    ends = np.sort(np.hstack([[fans, random.permutation(followed)], random.permutation(paired).reshape(2, -1)]), axis=0)

    # Parallel edges get different shifts, between 0 and half the copies, so that the lift has no repeat or loop.
    pairs, choices = np.sort(ends[0] * FOLLOWER_BASE + ends[1]), (copies - 1) // 2
    leader = np.searchsorted(pairs, pairs)
    place = np.arange(len(pairs)) - leader
    shifts = 1 + random.permutation(choices)[(random.integers(choices, size=len(pairs))[leader] + place) % choices]
    return np.array(np.divmod(pairs[place < choices], FOLLOWER_BASE)), shifts[place < choices]


def follower_network(copies: int, seed: int = 0) -> Lift:
    random = np.random.default_rng(seed)
    return undirected(*follower_edges(copies, random), copies, random)


def undirected(ends: Numbers, shifts: Numbers, copies: int, random: np.random.Generator) -> Lift:
    """`ends` has two rows."""
    tails, heads = ends.ravel(), ends[::-1].ravel()
    return _lift(tails, heads, np.append(shifts, -shifts), copies, np.bincount(tails), random)


def directed(ends: Numbers, shifts: Numbers, copies: int, random: np.random.Generator) -> tuple[Lift, Lift]:
    """Out-lists and in-lists. The smaller account follows the larger, and is followed back if they are of a size."""
    degrees = np.bincount(ends.ravel())
    rising = degrees[ends[0]] <= degrees[ends[1]]
    ends, shifts = np.where(rising, ends, ends[::-1]), np.where(rising, shifts, -shifts)
    back = random.random(len(shifts)) < 0.6 * np.sqrt(degrees[ends[0]] / degrees[ends[1]])
    (tails, heads), shifts = np.hstack([ends, ends[::-1, back]]), np.append(shifts, -shifts[back])
    return _lift(tails, heads, shifts, copies, degrees, random), _lift(heads, tails, -shifts, copies, degrees, random)


def _lift(
    tails: Numbers, heads: Numbers, shifts: Numbers, copies: int, degrees: Numbers, random: np.random.Generator
) -> Lift:
    """Small accounts tend to come first in a list, as they do under "newest first"."""
    age = random.normal(np.log(degrees)[heads], 2)
    order = np.argsort(tails + (age - age.min()) / (np.ptp(age) + 1))
    offsets = np.append(0, np.bincount(tails, minlength=len(degrees)).cumsum())
    return Lift(offsets, heads[order].astype(np.int32), (shifts[order] % copies).astype(np.int32), copies)
