"""What Algorithms 1 and 2 share: rounds of R experiments that vote, and spreading those experiments over workers."""

import json
import math
import statistics
from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
from pydantic import BaseModel

from graphgauge.methods.paper.base import PIECE, PaperMethod, State
from graphgauge.schema.findings import Round
from graphgauge.walks.lazy import LONGEST_WALK, Design, LazyWalks, Tallies, pack_vertices, unpack_vertices

MOST_WALKERS = 2 * 10**7
"""In one experiment; each takes memory for its visits until the experiment ends."""
LONGEST_PART = 2**28
"""Steps. A part cannot be interrupted, so longer experiments stay with the job's owner."""


class Rounds(BaseModel):
    """For q = `first_q`, `first_q` + 1, …: run R experiments, and stop once more than half succeed."""

    algorithm: ClassVar[Literal[1, 2]]

    epsilon: float
    first_q: int = 0
    closed: list[Round] = []
    outcomes: list[float | None] = []
    """The statistic of each experiment of the open round; empty between rounds."""

    @abstractmethod
    def design(self, q: int) -> Design: ...

    @abstractmethod
    def statistic(self, design: Design, tallies: Tallies) -> float: ...

    @abstractmethod
    def threshold(self, q: int) -> float: ...

    @abstractmethod
    def succeeds(self, statistic: float, threshold: float) -> bool: ...

    @property
    def q(self) -> int:
        """Of the open round, or the next."""
        return self.first_q + len(self.closed)

    @property
    def answer(self) -> Round | None:
        """The round that stopped the algorithm."""
        last = self.closed[-1] if self.closed else None
        return last if last and 2 * last.successes > last.experiments else None

    @property
    def feasible(self) -> bool:
        design = self.design(self.q)
        return design.end <= LONGEST_WALK and design.walkers <= MOST_WALKERS

    def begin_round(self) -> None:
        self.outcomes = [None] * math.ceil(8 * math.log(4 / self.epsilon) + 16 * math.log(len(self.closed) + 1))

    def open(self) -> list[Design]:
        design = self.design(self.q)
        return [_numbered(design, index) for index, outcome in enumerate(self.outcomes) if outcome is None]

    def record(self, design: Design, tallies: Tallies) -> None:
        self.outcomes[_number(design)] = self.statistic(design, tallies)
        if None not in self.outcomes:
            self.closed.append(self._current())
            self.outcomes = []

    def shown(self) -> list[Round]:
        return [*self.closed, self._current()] if self.outcomes else list(self.closed)

    def stage(self) -> str:
        return f"Algorithm {self.algorithm}, round {self.q if self.outcomes or not self.closed else self.q - 1}"

    def _current(self) -> Round:
        design, threshold = self.design(self.q), self.threshold(self.q)
        finished = [outcome for outcome in self.outcomes if outcome is not None]
        return Round(
            algorithm=self.algorithm,
            q=self.q,
            guess=2**self.q,
            walk_length=design.end,
            walkers=design.walkers,
            experiments=len(self.outcomes),
            finished=len(finished),
            successes=sum(self.succeeds(outcome, threshold) for outcome in finished),
            statistic=statistics.median(finished) if finished else None,
            threshold=threshold,
        )


def _numbered(design: Design, index: int) -> Design:
    return replace(design, name=f"{design.name}#{index}")


def _number(design: Design) -> int:
    return int(design.name.partition("#")[2])


class SelfStopping[Kept: State](PaperMethod[Kept]):
    """Implements `Divisible`. A part spells out its experiments, so whoever runs it needs none of the job's state."""

    _helper: LazyWalks | None = None

    @abstractmethod
    def _voting(self) -> Rounds | None:
        """The algorithm that has a round open."""

    def open_parts(self) -> list[str]:
        rounds = self._voting()
        if not rounds or not self.known.open_book or (design := rounds.design(rounds.q)).steps > LONGEST_PART:
            return []
        size, total = max(1, PIECE // design.steps), len(rounds.outcomes)
        numbers = [design.name, design.walkers, int(design.paired), design.begin, design.end]
        return [
            "_".join(map(str, [*numbers, first, min(first + size, total)]))
            for first in range(0, total, size)
            if None in rounds.outcomes[first : first + size]
        ]

    def work(self, part: str) -> bytes:
        walks = self._helper = self._helper or LazyWalks(self.known, self.goal.seed)
        walks.visited[:] = False
        tallies = []
        for design in _designs(part):
            walks.begin(design)
            walks.run()
            tallies.append(walks.tallies.raw.tolist())
        return json.dumps({"format": 1, "tallies": tallies, "visited": pack_vertices(walks.visited)}).encode()

    def accept(self, part: str, outcome: bytes) -> None:
        if part not in self.open_parts():
            return
        done, rounds = json.loads(outcome), self._voting()
        assert rounds is not None
        self.walks.visited |= unpack_vertices(done["visited"], self.known.size)
        missing = [outcome is None for outcome in rounds.outcomes]
        for design, raw in zip(_designs(part), done["tallies"], strict=True):
            if design == self.live:
                self.walks.drop()
            if missing[_number(design)]:
                self._finish(design, Tallies(np.array(raw, np.int64)))
        self._count()


def _designs(part: str) -> list[Design]:
    name, *numbers = part.split("_")
    walkers, paired, begin, end, first, last = map(int, numbers)
    design = Design(name=name, walkers=walkers, paired=bool(paired), begin=begin, end=end)
    return [_numbered(design, index) for index in range(first, last)]
