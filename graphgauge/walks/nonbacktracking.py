"""A non-backtracking walk, driven by its own random stream.

A walker leaves a vertex by any entry of its list but the one it came in by. A refused arc acts as a loop: the
walker goes out by it and comes back in by it. Either way every arc is equally likely in the long run, so a vertex
is visited in proportion to its listed degree.

Its path depends only on its stream and on the lists, never on what other walkers have read. So it can *scout* ahead
on whatever replies have come, to learn what it will need, while the method *takes* its steps in a fixed order.
"""

from array import array
from collections import deque
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphgauge.evidence.replies import Need
from graphgauge.evidence.walks import Walk
from graphgauge.walks.known_graph import IntArray, KnownGraph
from graphgauge.walks.visits import VisitLog

NOWHERE = -1

Fork = tuple[int, int]
"""A walker, and how many of its steps lie before the place where another branches off."""


@dataclass(frozen=True, slots=True)
class Steps:
    """Steps that are taken, walker after walker."""

    lengths: list[int]
    forks: list[Fork | None]
    """None for a walker that left from a start. Walkers are counted as in `lengths`."""
    origins: list[int]
    """The start that each walker goes back to."""
    at: IntArray
    came: IntArray
    """The entry of `at`'s list that the walker came in by; NOWHERE for its first step."""
    tried: IntArray
    """The entry that it chose next."""
    moved: NDArray[np.bool_]
    edge_ends: IntArray
    """The ends of edges that the tried entry stands for: 1, or 2 if the other end does not list it, or 0 if no edge."""

    @property
    def ends(self) -> NDArray[np.float64]:
        """Their mean, times the slots of all vertices, is twice the edges."""
        return self.edge_ends.astype(float)

    def cut(self, lengths: list[int]) -> Steps:
        """Each walker's first steps."""
        kept = np.concatenate([np.arange(whole) < part for whole, part in zip(self.lengths, lengths, strict=True)])
        arrays = {name: getattr(self, name)[kept] for name in ("at", "came", "tried", "moved", "edge_ends")}
        return replace(self, lengths=lengths, **arrays)

    def listings(self, known: KnownGraph) -> tuple[IntArray, NDArray[np.float64]]:
        """The entries that the steps saw, and how often each was to be expected as a step's choice."""
        vertices, times = np.unique(self.at, return_counts=True)
        degrees = known.degree[vertices]
        return known.entries(vertices), np.repeat(times / degrees, degrees)


class Walker:
    def __init__(self, known: KnownGraph, seed: int, walk: Walk, origin: int, log: VisitLog) -> None:
        """It goes on from the end of `walk`."""
        self.number, self.fork, self.origin = walk.walker, walk.fork, origin
        self._known, self._seed, self._log = known, seed, log
        self.path, self.tried = array("q", [walk.start]), array("q", walk.tried)
        """Both run ahead of `taken`, as far as the walker has scouted."""
        stayed = set(walk.stayed)
        for step, target in enumerate(walk.tried):
            log.add(self.path[-1], self.number, step, known.degree.item(self.path[-1]))
            self.path.append(self.path[-1] if step in stayed else target)
        self.taken = self._saved = len(walk.tried)
        self._scouted: deque[int] = deque()  # the steps past `taken` that need a list which is not read yet
        self.rewind()

    def rewind(self) -> None:
        """Forget what was scouted."""
        del self.path[self.taken + 1 :], self.tried[self.taken :]
        self._scouted.clear()
        self._uniforms = _uniforms(np.random.PCG64([self._seed, self.number]).advance(self.taken))
        self._arc = NOWHERE  # chosen, and waiting for its target's list

    def walk(self, requested: Container[Need], limit: int) -> Need:
        """Take steps until a list outside `requested` is needed, and name it; or take `limit` and return NOWHERE."""
        path, tried, degree = self.path, self.tried, self._known.degree.item
        for step in range(self.taken, self.taken + limit):
            target = tried[step] if step < len(tried) else self._choose()
            if target not in requested:
                return target
            if step == len(tried):
                self._try(target)
            self._log.add(path[step], self.number, step, degree(path[step]))
            self.taken += 1
        return NOWHERE

    def scout(self, lead: int, limit: int) -> tuple[int, Need] | None:
        """The next list that is not at hand, and how many unread ones come before it; None past `lead` of those."""
        known, scouted = self._known, self._scouted
        while scouted and scouted[0] < self.taken:
            scouted.popleft()
        while len(scouted) < lead and len(self.tried) < self.taken + lead * limit:
            target = self._choose()
            if not known.at_hand.item(target):
                return len(scouted), target
            if not known.read.item(target):
                scouted.append(len(self.tried))
            self._try(target)
        return None

    def new_steps(self) -> Walk | None:
        """Those taken since the last call."""
        if self._saved == self.taken:
            return None
        steps, self._saved = range(self._saved, self.taken), self.taken
        stayed = [step for step in steps if self.path[step] == self.path[step + 1]]
        tried = self.tried[steps.start : steps.stop].tolist()
        return Walk.model_construct(walker=self.number, start=self.path[0], fork=self.fork, tried=tried, stayed=stayed)

    def _choose(self) -> int:
        """The target of the step after the last that is scouted."""
        known, path = self._known, self.path
        if self._arc == NOWHERE:
            first, count = known.first.item(path[-1]), known.degree.item(path[-1])
            if not self.tried or count == 1:
                self._arc = first + int(next(self._uniforms) * count)
            else:
                self._arc = first + int(next(self._uniforms) * (count - 1))
                if known.targets.item(self._arc) == (self.tried[-1] if path[-1] == path[-2] else path[-2]):
                    self._arc = first + count - 1
        target: int = known.targets.item(self._arc)
        return target

    def _try(self, target: int) -> None:
        self.tried.append(target)
        self.path.append(self.path[-1] if self._known.refused.item(self._arc) else target)
        self._arc = NOWHERE

    @classmethod
    def steps_of(cls, walkers: list[Walker]) -> Steps:
        paths, known = cls._paths(walkers), walkers[0]._known
        one_way = ~paths["moved"] & (known.degree[paths["tried"]] > 0) & (not known.access.mutual_only)
        return Steps(**paths, edge_ends=paths["moved"] + 2 * one_way)

    @staticmethod
    def _paths(walkers: list[Walker]) -> dict[str, Any]:
        """The fields of `Steps` that follow from where the walkers were and what they tried."""
        walkers = [walker for walker in walkers if walker.taken] or walkers[:1]
        at = np.concatenate([np.array(walker.path)[: walker.taken] for walker in walkers])
        then = np.concatenate([np.array(walker.path)[1 : walker.taken + 1] for walker in walkers])
        tried = np.concatenate([np.array(walker.tried)[: walker.taken] for walker in walkers])
        lengths = [walker.taken for walker in walkers]
        moved = then != at
        came = np.roll(np.where(moved, at, tried), 1)
        came[np.cumsum([0, *lengths])[: len(lengths) * bool(len(at))]] = NOWHERE
        place = {walker.number: place for place, walker in enumerate(walkers)}
        forks = [walker.fork and (place[walker.fork[0]], walker.fork[1]) for walker in walkers]
        origins = [walker.origin for walker in walkers]
        return {
            "lengths": lengths,
            "forks": forks,
            "origins": origins,
            "at": at,
            "came": came,
            "tried": tried,
            "moved": moved,
        }


def _uniforms(bits: np.random.BitGenerator) -> Iterator[float]:
    # One raw number a step, so that a walker that is loaded finds its place in the stream by its length alone.
    while True:
        yield from ((bits.random_raw(512) >> np.uint64(11)) * 2.0**-53).tolist()
