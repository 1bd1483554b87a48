"""The lazy walk's law from one start, followed step by step in several copies that share the lists read.

Over the region, mass is spread exactly, and it stays put at arcs that are known to be refused.
What flows along open arcs is gathered into a few equal parcels, placed by
systematic sampling, and the vertices where they land are read and join the region. So each copy is the true law p_t
on average, whatever the others drew, and for two copies A and B

    E Σ_v p_A(v) p_B(v) / d(v) = Σ_v p_t(v)² / d(v),

the *overlap*, which is (1 + D(t)) / 2m.
"""

from collections.abc import Generator

import numpy as np

from graphgauge.methods.mixing.kernel import COPIES, Masses, gathered, spread
from graphgauge.methods.mixing.region import Region
from graphgauge.walks.known_graph import IntArray, KnownGraph


class Flow:
    def __init__(self, known: KnownGraph, start: int, reads: int, random: np.random.Generator) -> None:
        """It begins with the first `reads` lists, and looks at no other that it has not asked for itself."""
        self._known, self._random = known, random
        self.region = Region(known, known.order[:reads])
        self.mass: Masses = np.zeros((len(self.region), COPIES), np.float32)
        self.mass[self.region.place(np.array([start]))] = 1
        self.steps = self.parcels = 0
        self.refused = 0.0
        """The share of the last step's tries that were refused."""

    def step(self, parcels: float) -> Generator[IntArray]:
        """One step, with so many parcels if all that moves leaves the region. Yields the lists that it must have."""
        known, region = self._known, self.region
        offsets = self._random.random(COPIES)
        per_arc, copies, origins, shares, weights = gathered(self.mass, region.degree, region.open, parcels, offsets)
        turn = (np.arange(COPIES) - self.steps) % COPIES
        order = np.argsort(turn[copies], kind="stable")
        copies, origins, shares, weights = copies[order], origins[order], shares[order], weights[order]
        arcs = region.open_arcs(origins, shares)
        targets = known.targets[arcs]
        yield targets[np.sort(np.unique(targets, return_index=True)[1])]

        stays = known.refused[arcs]
        landed, first, which = np.unique(targets[~stays], return_index=True, return_inverse=True)
        arrival = np.argsort(first)
        self.mass, earlier = np.zeros((len(region) + len(landed), COPIES), np.float32), self.mass
        moved, fresh = self.mass[: len(region)], self.mass[len(region) :]
        np.multiply(earlier, 0.5, out=moved)
        region.spread(per_arc, moved)
        self.refused = 0.0
        if known.refusals:
            # Left to parcels, what a vertex with few readable neighbors holds would mostly be lost and seldom be huge.
            held = per_arc * region.shut[:, None]
            np.add.at(held, (origins[stays], copies[stays]), weights[stays])
            moved += held
            self.refused = 2 * float(held.sum()) / COPIES
            region.refuse(origins[stays], arcs[stays])
        new, old = region.add(landed[arrival])

        # The copies draw in turn. A vertex is read for all that come after the first to land on it, so these get
        # their exact inflow. Two parcels on one vertex, which are rare and weigh heavily, then never happen.
        spread(old, new - len(moved), per_arc, fresh)
        finder = copies[~stays][first]
        fresh *= turn > turn[finder[arrival], None]
        own = copies[~stays] == finder[which]
        fresh[np.arange(len(landed)), finder[arrival]] = np.bincount(which, weights[~stays] * own)[arrival]

        self.mass *= COPIES / self.mass.sum()  # that exchange keeps the mass only on average
        self.steps += 1
        self.parcels += len(arcs)
