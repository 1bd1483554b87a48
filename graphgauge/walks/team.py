"""The walkers of one run: how many there are, where each begins, and whose turn it is.

A walker has one request in flight at a time, so a generous rate limit takes many walkers to fill. If each left from
the start, each would pay for the steps that it takes to forget the start. Only the first do. The others branch off:
each walker splits in two, again and again, until there are enough. The steps between two splits are worth
`FORK_SPACING` requests, so the team grows about as fast whether a list takes one request or several.
"""

from dataclasses import replace
from itertools import accumulate

from graphgauge.evidence.replies import Need
from graphgauge.evidence.walks import Walk
from graphgauge.walks.known_graph import KnownGraph
from graphgauge.walks.nonbacktracking import NOWHERE, Fork, Steps, Walker
from graphgauge.walks.page_walker import PageWalker, rule_on
from graphgauge.walks.paged_graph import PagedGraph
from graphgauge.walks.visits import KeptVisits, VisitLog

MOST_WALKERS = 32
FORK_SPACING = 10
MOST_FOR_A_LIST = 3
"""A long list counts for no more requests than this, or all walkers would begin at the first hub, near the start."""
A_STEP_ON_PAGES = 1.45
"""The requests that a step on numbered pages counts for."""
LONG_RUN_WALKERS, LONG_RUN = 4, 2_500
"""After so many steps each, a run has at least so many walkers, even where no rate limit asks for them."""
STRIDE = 64
"""The most steps that a walker takes in one turn."""


class Team:
    def __init__(self, known: KnownGraph, seed: int, size: int, walks: list[Walk]) -> None:
        """`walks` were taken before. A walker past `size` keeps its steps, and takes no more."""
        self._known, self._seed, self._size = known, seed, min(size, MOST_WALKERS)
        self._log = VisitLog(MOST_WALKERS)
        self._roots = max(2, len(known.starts))
        self._walkers: dict[int, Walker] = {}
        """Those that have begun, in their numbers' order. One that forks may scout before its turns begin."""
        for walk in walks:
            if not isinstance(known, PagedGraph) or walk.rule == rule_on(known):
                self._add(walk)
        self._log.take_changes()
        for number in range(self._roots):
            if number not in self._walkers:
                self._add(Walk(walker=number, start=known.starts[number % len(known.starts)]))
        numbers = range(max(self._size, self._roots, LONG_RUN_WALKERS))
        self._unborn = [number for number in numbers if number not in self._walkers]
        self._most = len(numbers)
        self.steps = sum(walker.taken for walker in self._walkers.values())

    @property
    def intersections(self) -> int:
        return self._log.intersections

    @property
    def size(self) -> int:
        """The walkers that may have a turn within the longest lead."""
        return max(self._size, self._roots, min(len(self._walkers), self._most))

    def turn(self, requested: set[Need]) -> list[Need]:
        """Each walker walks until it needs a list outside `requested`. Names those lists."""
        needed: list[Need] = []
        self._branch()
        # Whether a walker has been born depends on the scouting, so only steps that are taken give it a turn.
        for walker in [each for each in self._active() if not each.fork or self._has_taken(each.fork)]:
            self.steps -= walker.taken
            vertex = walker.walk(requested, STRIDE)
            self.steps += walker.taken
            if vertex != NOWHERE and vertex not in needed:
                needed.append(vertex)
        return needed

    def scout(self, lead: int) -> list[Need]:
        """Lists that are not at hand and that the next `lead` turns will need, the soonest first."""
        self._branch()
        found, waits = [], dict[int, int]()
        for walker in self._active():
            # One that branches off steps which are not taken yet has its first turn only after those.
            parent, step = walker.fork or (walker.number, 0)
            wait = waits[walker.number] = waits.get(parent, 0) + max(0, step - self._walkers[parent].taken)
            if place := walker.scout(lead - wait, STRIDE):
                found.append((wait + place[0], place[1]))
        return [vertex for _, vertex in sorted(found, key=lambda place: place[0])]

    def rewind(self) -> None:
        """Forget what was scouted, and the walkers that branched off it."""
        for number, walker in list(self._walkers.items()):
            walker.rewind()
            if walker.fork and not walker.taken:
                self._unborn.append(number)
                del self._walkers[number]
        self._unborn.sort()
        self._branch()

    @property
    def lengths(self) -> dict[int, int]:
        """The steps that each walker has taken, if any."""
        return {number: walker.taken for number, walker in self._walkers.items() if walker.taken}

    def taken(self, origin: int | None = None, lengths: dict[int, int] | None = None) -> Steps:
        """All the steps, or those that go back to one start, or those that there were at earlier `lengths`."""
        walkers = [each for each in self._walkers.values() if origin in (None, each.origin)]
        if not lengths:
            return walkers[0].steps_of(walkers)
        walkers = [each for each in walkers if each.number in lengths]
        return walkers[0].steps_of(walkers).cut([lengths[each.number] for each in walkers])

    def new_walks(self) -> list[Walk]:
        return [walk for walker in self._walkers.values() if (walk := walker.new_steps())]

    def new_visits(self) -> KeptVisits:
        begun_again = isinstance(self._known, PagedGraph) and not self._known.trusting
        return replace(self._log.take_changes(), epoch=int(begun_again))

    def _active(self) -> list[Walker]:
        return [walker for number, walker in self._walkers.items() if number < self._most]

    def _has_taken(self, fork: Fork) -> bool:
        return self._walkers[fork[0]].taken >= fork[1]

    def _fork_of(self, number: int) -> Fork | None:
        """None until the parent has scouted so far.

        Each doubling of the walkers is a generation, and each walker of a generation has one parent before it.
        """
        generation = (number // self._roots).bit_length()
        if not (parent := self._walkers.get(number - self._roots * 2 ** (generation - 1))):
            return None
        if number >= self._size:
            return (parent.number, LONG_RUN) if len(parent.tried) >= LONG_RUN else None
        due = FORK_SPACING * (generation - (parent.number // self._roots).bit_length())
        spent = accumulate(map(self._requests_for, parent.tried))
        return next(((parent.number, steps) for steps, requests in enumerate(spent, 1) if requests >= due), None)

    def _requests_for(self, tried: int) -> float:
        known = self._known
        return A_STEP_ON_PAGES if isinstance(known, PagedGraph) else min(known.pages.item(tried), MOST_FOR_A_LIST)

    def _branch(self) -> None:
        for number in list(self._unborn):
            if fork := self._fork_of(number):
                self._unborn.remove(number)
                self._add(Walk(walker=number, start=self._walkers[fork[0]].path[fork[1]], fork=fork))

    def _add(self, walk: Walk) -> None:
        origin = self._walkers[walk.fork[0]].origin if walk.fork else walk.start
        known, rest = self._known, (self._seed, walk, origin, self._log)
        self._walkers[walk.walker] = PageWalker(known, *rest) if isinstance(known, PagedGraph) else Walker(known, *rest)
        self._walkers = dict(sorted(self._walkers.items()))
