"""What a method is: a resumable state machine with no I/O and no clock.

The driver calls `Method.advance` again and again. Each call names the replies that the method needs next; by the
following call *all* of them are read, and no others. A method therefore sees the same known graph at every call
whatever the latency, slicing or crashes, which is what makes a seed reproduce its estimate. So that no request has to
wait for that, a method also tells what it will need `ahead`, and the driver fetches that meanwhile.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from graphgauge.evidence.replies import Need
from graphgauge.evidence.walks import Walk
from graphgauge.schema.findings import Findings, Outlook, StopReason
from graphgauge.walks.known_graph import IntArray, KnownGraph
from graphgauge.walks.visits import KeptVisits

CHECKS_SHARE, CHECKS_AT_LEAST = 0.03, 12


@dataclass(frozen=True, slots=True, kw_only=True)
class Goal:
    """A resumed job loads its saved state under a new goal."""

    seed: int
    precision: float | None = 0.1
    confidence: float = 0.95
    max_requests: int | None = None
    share_precision: float | None = None
    shares_alone: bool = False
    """Whether the run may stop on `share_precision` without a size."""
    sample: int | None = None
    walkers: int = 2
    """How many requests should be in flight at once. It follows from the job's settings, never from its latency."""

    @property
    def reserve(self) -> float:
        """How many requests go to ruling out a ban depends on timing. So many are set aside for them, and the checks
        keep to that, so that the place where a budget ends a run does not."""
        return math.inf if self.max_requests is None else int(CHECKS_SHARE * self.max_requests) + CHECKS_AT_LEAST

    def room(self, known: KnownGraph, *, with_checks: bool = False) -> float:
        """The requests that further replies may cost. The driver reads no batch that costs more.

        The reserve is taken off once a reply has needed checks, or `with_checks` for a batch that has the first.
        """
        if self.max_requests is None:
            return math.inf
        return self.max_requests - known.cost - (known.needs_checks or with_checks) * self.reserve


class Method(ABC):
    def __init__(self, known: KnownGraph, goal: Goal) -> None:
        """The starts' lists are read, and none is unreadable."""
        self.known = known
        self.goal = goal
        self.steps = 0
        self.intersections = 0
        self.stopped: StopReason | None = None
        """Set by the method when its own rule ends the run."""

    @abstractmethod
    def advance(self) -> Sequence[Need] | IntArray:
        """Do a short piece of work (about 50 ms at most, where it can be split) and name the lists needed next.

        The answer may be empty, and holds distinct unread vertices. If the budget ends inside a batch, none of
        it reaches the known graph, so keep batches small near the end of the budget. A run may be saved, loaded or
        concluded with the batch still unread: the next call must then name it again.
        """

    def ahead(self, *, pressing: bool) -> Iterable[Need]:
        """What later calls of `advance` will name, as far as the replies at hand show it, the soonest first.

        It changes no outcome. It keeps to what is unlikely to be wasted, but goes a little further when `pressing`:
        the driver then needs some request to show that the source works.
        """
        return ()

    def up_next(self) -> Iterable[Need]:
        """The same, whatever the budget says. Near its end even the first may go unused, but a control surely would."""
        return ()

    def rewind(self) -> None:  # noqa: B027 - only a method that looks ahead has something to forget
        """Replies that were at hand, and not read, have been withdrawn."""

    def new_walks(self) -> list[Walk]:
        """The steps since the last call, where the method keeps them all."""
        return []

    @property
    def busy(self) -> bool:
        """Whether the next `advance` takes over a few milliseconds, so that a crawl runs it off the event loop."""
        return False

    @abstractmethod
    def outlook(self) -> Outlook:
        """The stopping rule as it last stood. Cheap, and changes nothing."""

    @abstractmethod
    def conclude(self, reason: StopReason) -> Findings:
        """What the walks so far show, from the saved state, the visits and the known graph alone. Changes nothing."""

    @abstractmethod
    def save(self) -> tuple[dict[str, Any], KeptVisits]:
        """A small JSON state, and the visit lists that changed since the last call."""

    @abstractmethod
    def load(self, state: dict[str, Any], visits: IntArray, walks: Sequence[Walk] = ()) -> None:
        """Continue from a saved state, all the current epoch's visit rows in any order, and one walk a walker.

        The goal may have changed, so `stopped` is decided afresh.
        """


@runtime_checkable
class Divisible(Protocol):
    """A method whose independent experiments other workers can run, when `KnownGraph.open_book` is true."""

    def open_parts(self) -> list[str]:
        """The parts that can be worked on now and have no outcome yet. When empty, call `advance`."""

    def work(self, part: str) -> bytes:
        """One part's outcome: a pure function of the job and the graph, so a fresh method can compute it."""

    def accept(self, part: str, outcome: bytes) -> None:
        """Take an outcome as if `advance` had computed it. A repeated or outdated one is ignored."""
