"""What to do next: find m, follow the law from each start, look for hidden parts, or read everything."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from graphgauge.errors import InputError
from graphgauge.evidence.replies import Need
from graphgauge.evidence.walks import Walk
from graphgauge.methods.auto import Auto
from graphgauge.methods.base import Goal, Method
from graphgauge.methods.mixing.conclusion import concluded, contradicted, objections, slowest, too_many_one_way
from graphgauge.methods.mixing.crossing import band
from graphgauge.methods.mixing.flow import Flow
from graphgauge.methods.mixing.overlap import Windows
from graphgauge.methods.mixing.search import Search
from graphgauge.methods.mixing.spectrum import MOST_ROUNDS, Spectrum
from graphgauge.methods.mixing.state import VERSION, Followed, Pass, Size, State
from graphgauge.methods.specs import AutoMixingTimeSpec
from graphgauge.schema.findings import Findings, Interval, Outlook, StopReason
from graphgauge.walks.known_graph import IntArray, KnownGraph
from graphgauge.walks.visits import KeptVisits

FIRST_EFFORT = 3.0
"""Of the lists that `auto` read."""
TAPER = 30
"""Step t has up to effort / (t + TAPER) parcels, so a window holds about as many however late the crossing is."""
NEAR, LEAST_SHARE = 8, 0.3
"""It has them all once the distance is within NEAR × δ. Before that, what a parcel gets wrong has time to fade."""
LEAST_GROWTH, MOST_GROWTH = 1.5, 2.2
"""Of the effort of all passes from a start, with each further one."""
SLACK = 0.8
"""Of the precision for which the first pass was sized. It then falls with the square root of the effort."""
OVERRUN = 1.4
"""A pass that goes so far past its estimate without an upper end is too noisy to go on with."""
HIDDEN_SHARE = 0.1
"""Times δ. A hidden part with this share of the edges adds about a seventh to the distance at the crossing."""
LONGEST_FLOW = 3_000
"""Steps. Past it, reading every list and solving is less work."""

_NO_LISTS: IntArray = np.zeros(0, np.int64)
_STAGES = {
    "flow": "following the walk's law",
    "decide": "following the walk's law",
    "search": "looking for hidden parts",
    "count": "reading every list",
    "solve": "computing the exact time",
}


class AutoMixingTime(Method):
    def __init__(self, spec: AutoMixingTimeSpec, known: KnownGraph, goal: Goal) -> None:
        if lone := [start for start in known.starts if not known.degree[start]]:
            name = known.name(lone[0])
            raise InputError(f"The start {name!r} has no neighbors, so no walk can leave it.", field="start")
        super().__init__(known, goal)
        self._delta = spec.delta
        aim = min(goal.precision or 1, spec.usual_precision)
        # An error in m moves the distance at the crossing by (1 + δ) / δ times as much.
        precision = round(1.2 * aim * spec.delta / (1 + spec.delta), 6)
        everything = goal.precision is None and goal.max_requests is None
        self._state = State(first_aim=aim, size_precision=precision, stage="count" if everything else "size")
        self._auto = Auto(known, replace(goal, precision=precision))
        self._work: Iterator[IntArray] | None = None
        self._batch = _NO_LISTS

    @property
    def busy(self) -> bool:
        return self._state.stage != "size" or self._auto.busy or bool(self._auto.stopped)

    def advance(self) -> Sequence[Need] | IntArray:
        state, known = self._state, self.known
        if state.stage == "size" and not self._auto.stopped:
            wanted = self._auto.advance()
            self._count_steps()
            return wanted
        if state.stage in ("flow", "solve") and self._work is None:
            self._work = self._solving() if state.stage == "solve" else self._flowing()
            for batch in islice(self._work, state.pieces):
                self._batch = batch
        if known.read[self._batch].all():
            self._batch = self._next_lists()
        unread = self._batch[~known.read[self._batch]]
        # A batch that overruns the budget is lost, and long lists cost more.
        room = self.goal.room(known) * (1 if known.cost == known.reads else known.reads / (4 * known.cost))
        return unread[: int(max(1, min(len(unread), room)))]

    def ahead(self, *, pressing: bool) -> Iterable[Need]:
        return self._auto.ahead(pressing=pressing) if self._state.stage == "size" else ()

    def up_next(self) -> Iterable[Need]:
        return self._auto.up_next() if self._state.stage == "size" else self._batch.tolist()

    def rewind(self) -> None:
        self._auto.rewind()

    def new_walks(self) -> list[Walk]:
        return self._auto.new_walks()

    def _next_lists(self) -> IntArray:
        state, known = self._state, self.known
        state.pending = []
        if state.stage == "size":
            state.size, state.stage = self._size(self._auto.stopped or "precision"), "decide"
        elif known.exhausted and state.stage != "solve":
            state.size = self._size("exhausted")
            state.stage, state.live, state.pieces, self._work = "solve", None, 0, None
        elif self._work:
            if (batch := next(self._work, None)) is not None:
                state.pieces += 1
                return batch
            state.pieces, self._work = 0, None
        elif state.stage == "count":
            state.pending = state.sweep.next_batch(known)
        elif state.stage == "search":
            self._search()
        else:
            self._decide()
        return np.array(state.pending, np.int64)

    def _search(self) -> None:
        state, known = self._state, self.known
        assert state.search and state.size
        if contradicted(state, state.size, known):
            state.stage = "count"
        elif batch := state.search.next_batch(known):
            state.pending = batch
        elif not state.search.found:
            state.stage, state.searched = "decide", known.reads

    def _decide(self) -> None:
        state, known, target = self._state, self.known, self.goal.precision or 0
        assert state.size and state.size.vertices and state.size.edges
        # One-way edges are the only reason for which `auto` gives up by itself.
        if state.size.edges.high is None or too_many_one_way(known, margin=3):
            self.stopped = "one_way"
            return
        if contradicted(state, state.size, known):
            state.stage = "count"
            return
        wide = [start for start, done in state.followed.items() if self._time(done).precision > target]
        if (start := len(state.followed)) < len(known.starts):
            self._begin(start, state.followed[0].effort if start else FIRST_EFFORT * known.reads)
        elif not state.searched or (not wide and state.searched < known.reads):
            least_edges = HIDDEN_SHARE * self._delta * state.size.edges.figure
            state.search = Search.begun(known, state.searched, state.size.vertices, least_edges)
            state.stage = "search"
        elif wide:
            self._refine(wide[0], state.size.edges, target)
        else:
            self.stopped = "one_way" if too_many_one_way(known) else "precision"

    def _refine(self, start: int, edges: Interval, target: float) -> None:
        """Spend on whichever widens the interval more: the error in m, or that in the overlap."""
        state, known, confidence, last = self._state, self.known, self.goal.confidence, self._state.followed[start]
        noiseless = last.overlaps.model_copy(update={"errors": [0.0] * len(last.overlaps.errors)})
        from_edges = band(noiseless, edges, confidence).spread(self._delta)
        from_overlap = band(last.overlaps, Interval.exactly(edges.figure), confidence).spread(self._delta)
        reached = self._time(last).precision
        growth = min(max((reached / target) ** 2 if target else math.inf, LEAST_GROWTH), MOST_GROWTH)
        if from_edges > max(1.2 * from_overlap, 0.7 * target):
            assert edges.high is not None
            state.stage, state.size_precision = "size", min(state.size_precision, edges.precision) / growth**0.5
            self._auto.aim_at(replace(self.goal, precision=state.size_precision))
        elif self._unread() <= min(last.parcels, self.goal.room(known) * known.reads / known.cost):
            state.stage = "count"
        else:
            self._begin(start, (growth - 1) * last.effort)

    def _begin(self, start: int, effort: float) -> None:
        self._state.stage, self._state.live = "flow", Pass(start=start, effort=effort, reads=self.known.reads)

    def _unread(self) -> float:
        size = self._state.size
        assert size and size.vertices
        return max(size.vertices.figure - self.known.members, self.known.frontier_size)

    def _flowing(self) -> Iterator[IntArray]:
        state, live = self._state, self._state.live
        assert live and state.size and state.size.edges
        earlier = state.followed.get(live.start, Followed())
        random = np.random.default_rng([self.goal.seed, live.start, earlier.passes])
        flow = Flow(self.known, self.known.starts[live.start], live.reads, random)
        windows = Windows(flow)
        found, distance = windows.found, math.inf
        while flow.steps < LONGEST_FLOW:
            share = min(1, max(LEAST_SHARE, NEAR * self._delta / max(distance, self._delta)))
            yield from flow.step(share * live.effort / (flow.steps + TAPER))
            if windows.note():
                found = windows.found.pooled(earlier.overlaps, live.effort * live.reads)
                distances = band(found, state.size.edges, self.goal.confidence)
                distance, (_, middle, high) = distances.middle[-1], distances.crossings(self._delta)
                if math.isfinite(high) or found.steps[-1] > OVERRUN * middle:
                    break
        found.slack = SLACK * state.first_aim
        if earlier.passes:
            found.slack = earlier.overlaps.slack * math.sqrt(earlier.effort / (earlier.effort + live.effort))
        state.followed[live.start] = Followed(
            passes=earlier.passes + 1,
            effort=earlier.effort + live.effort,
            parcels=earlier.parcels + flow.parcels,
            overlaps=found,
        )
        state.stage, state.live = "decide" if flow.steps < LONGEST_FLOW else "count", None
        self._count_steps()

    def _solving(self) -> Iterator[IntArray]:
        state, starts = self._state, self.known.starts
        if len(state.solved) == len(starts):
            self.stopped = "exhausted"
            return
        spectrum = Spectrum(self.known, starts[len(state.solved)], self._delta)
        while not spectrum.settled and spectrum.rounds < MOST_ROUNDS:
            spectrum.advance()
            yield _NO_LISTS
        state.solved.append(spectrum.found())

    def _time(self, done: Followed) -> Interval:
        assert self._state.size and self._state.size.edges
        return band(done.overlaps, self._state.size.edges, self.goal.confidence).time(self._delta)

    def _size(self, reason: StopReason) -> Size:
        return Size.model_validate(self._auto.conclude(reason), from_attributes=True)

    def _count_steps(self) -> None:
        self.steps = self._auto.steps + sum(done.parcels for done in self._state.followed.values())
        self.intersections = self._auto.intersections

    def outlook(self) -> Outlook:
        state, size = self._state, self._state.size
        if state.stage == "size":
            own = self._auto.outlook()
            outlook = Outlook(stage=f"estimating the edges: {own.stage}", vertices=own.vertices, edges=own.edges)
        else:
            outlook = Outlook(stage=_STAGES[state.stage], vertices=size and size.vertices, edges=size and size.edges)
        if size and size.edges and size.edges.high and len(state.followed) == len(self.known.starts):
            times = [self._time(done) for done in state.followed.values()]
            outlook.mixing_time = slowest(times)
            if too_many_one_way(self.known):
                outlook.mixing_time = Interval(low=1, high=None)
            elif objections(self.known, state, size):
                outlook.mixing_time = outlook.mixing_time.withdrawn(outlook.mixing_time.low)
            elif outlook.mixing_time.high:
                outlook.precision = max(time.precision for time in times)
        return outlook

    def conclude(self, reason: StopReason) -> Findings:
        state = self._state
        size = state.size if state.size and state.stage != "size" else self._size(reason)
        return concluded(self.known, state, size, self._delta, self.goal)

    def save(self) -> tuple[dict[str, Any], KeptVisits]:
        auto, visits = self._auto.save()
        return {"auto": auto, "mixing": self._state.model_dump(mode="json")}, visits

    def load(self, state: dict[str, Any], visits: IntArray, walks: Sequence[Walk] = ()) -> None:
        if state["mixing"].get("version") == VERSION:
            self._state = State.model_validate(state["mixing"])
        self._auto = Auto(self.known, replace(self.goal, precision=self._state.size_precision))
        self._auto.load(state["auto"], visits, walks)
        self._batch = np.array(self._state.pending, np.int64)
        self._count_steps()
