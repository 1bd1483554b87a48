"""What the paper's methods share: each is a sequence of experiments, run here in short pieces."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from graphgauge.errors import InputError
from graphgauge.evidence.replies import Need
from graphgauge.evidence.walks import Walk
from graphgauge.methods.base import Goal, Method
from graphgauge.schema.findings import PaperReport, Round
from graphgauge.walks.known_graph import IntArray, KnownGraph
from graphgauge.walks.lazy import Design, LazyWalks, Tallies, pack_vertices, unpack_vertices
from graphgauge.walks.visits import KeptVisits

PIECE = 2**22
"""Steps in one `advance`."""
CRAWL_PIECE = 2**16
"""The same while lists are still being asked for, when it runs on an event loop."""
SHORT = 2**24
"""In an open book an experiment of up to so many steps is never split, so its visits need not be stored."""
SETUP_STEPS = 2**12
"""What beginning and recording an experiment costs, in steps."""


class State(BaseModel):
    """What the finished experiments have shown."""

    format: Literal[1] = 1
    steps: int = 0
    intersections: int = 0


class PaperMethod[Kept: State](Method):
    keeps_last_visits = False

    def __init__(self, known: KnownGraph, goal: Goal, state: Kept) -> None:
        if not known.degree[known.start]:
            raise InputError("The start has no neighbors, so no walk can leave it. Start elsewhere.", field="start")
        super().__init__(known, goal)
        self.state = state
        self.walks = LazyWalks(known, goal.seed)
        self._busy = True  # the first piece loads the compiled code

    @abstractmethod
    def _open(self) -> list[Design]:
        """Experiments that can be run now and have no outcome yet. It depends on the state and the goal alone."""

    @abstractmethod
    def _record(self, design: Design, tallies: Tallies) -> None: ...

    def _proceed(self) -> bool:
        """With nothing open, open more, or answer False to stop.

        Only here is the known graph the same on every oracle and under any slicing, so only here may it steer the run.
        """
        return False

    @property
    def busy(self) -> bool:
        return self._busy

    def advance(self) -> Sequence[Need] | IntArray:
        if len(unread := np.flatnonzero(self._unnamed())):
            return unread
        designs = [self.live] if self.live else self._open()
        if not designs and not self._proceed():
            self.stopped = "finished"
        wanted = self._run(designs, PIECE if self._busy else CRAWL_PIECE)
        self._busy = not wanted
        self._count()
        if self.known.open_book:
            return np.flatnonzero(self._unnamed())
        return wanted[: int(max(1, min(len(wanted), self.goal.room(self.known))))]

    @property
    def live(self) -> Design | None:
        """The experiment that is begun and not finished."""
        return None if self.walks.finished else self.walks.design

    def save(self) -> tuple[dict[str, Any], KeptVisits]:
        walks, visits = self.walks.save()
        unnamed = self._unnamed()
        packed = pack_vertices(unnamed) if unnamed.any() else None
        return {"paper": self.state.model_dump(mode="json"), "walks": walks, "unnamed": packed}, visits

    def load(self, state: dict[str, Any], visits: IntArray, walks: Sequence[Walk] = ()) -> None:
        self.state = self.state.model_validate(state["paper"])
        self.walks.load(state["walks"], visits)
        if state["unnamed"] and self.known.open_book:
            self.walks.visited |= unpack_vertices(state["unnamed"], self.known.size)
        self._count()

    def _run(self, designs: list[Design], steps: int) -> list[int]:
        for design in designs:
            if not self.live:
                self.walks.begin(design)
            whole = self.known.open_book and design.steps <= SHORT
            wanted = self.walks.run(design.steps if whole else steps // 2)
            if self.live:
                return wanted
            self._finish(design, self.walks.tallies)
            if not (self.keeps_last_visits and not self._open()):
                self.walks.drop()
            steps -= design.steps + SETUP_STEPS
            if steps <= 0:
                break
        return []

    def _finish(self, design: Design, tallies: Tallies) -> None:
        self.state.steps += design.steps
        self.state.intersections += tallies.intersections
        self._record(design, tallies)

    def _count(self) -> None:
        self.steps, self.intersections = self.state.steps, self.state.intersections
        if self.live:
            self.steps += self.walks.steps
            self.intersections += self.walks.tallies.intersections

    def _unnamed(self) -> NDArray[np.bool_]:
        """Vertices that walkers have visited in an open book, and that the driver has not yet counted."""
        visited = self.walks.visited
        return visited > self.known.read[: len(visited)]

    def _report(
        self, guarantee: str, assumption: str, values: dict[str, int | float | None], rounds: Sequence[Round] = ()
    ) -> PaperReport:
        if self.known.refusals:
            assumption += (
                " Steps toward unreadable or one-way neighbors stayed put, so times and degrees are those of that "
                "walk, and edge counts are scaled by the share of steps that were accepted."
            )
        return PaperReport(guarantee=guarantee, assumption=assumption, values=values, rounds=list(rounds))
