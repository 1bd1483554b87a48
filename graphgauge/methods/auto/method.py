"""When to walk, when to look at the evidence, when to read everything, and when to stop."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from graphgauge.evidence.replies import Need, PageOf
from graphgauge.evidence.walks import Walk
from graphgauge.methods.auto.assessment import Assessment, assess, counted
from graphgauge.methods.auto.attributes.answers import Answers
from graphgauge.methods.auto.attributes.profiles import Profiles
from graphgauge.methods.auto.degrees import exact_distribution, sampled_distribution
from graphgauge.methods.auto.forecast import forecast
from graphgauge.methods.auto.prices import Prices, prices_on
from graphgauge.methods.auto.probing import Probing, ProbingState
from graphgauge.methods.auto.starts import compared
from graphgauge.methods.auto.sweep import BATCH, Sweep
from graphgauge.methods.base import CHECKS_AT_LEAST, Goal, Method
from graphgauge.methods.one_way import allowed_for_one_way
from graphgauge.schema.findings import Findings, Outlook, Starts, StopReason, Verdict
from graphgauge.walks.known_graph import IntArray, KnownGraph
from graphgauge.walks.page_faults import PageFaults
from graphgauge.walks.page_walker import SEARCHED, PageSteps
from graphgauge.walks.paged_graph import PagedGraph
from graphgauge.walks.team import Team
from graphgauge.walks.visits import KeptVisits

VERSION = 2
"""Of `State`. A stored state of another version is dropped, and the run goes on from its walks."""

FIRST_LOOK = 100
LEAST_GROWTH, MOST_GROWTH = 1.07, 1.4
"""From one look to the next, in lists read. Geometric spacing keeps the arithmetic linear in the requests."""
WORTH_EXACTNESS = 0.5
"""An exact count is taken if it adds at most this share to the cost. An estimate so near the number of lists
read is also what trapped walks give, and counting shows that."""
FIRM_FORECAST = 0.15
"""The precision from which the cost of walking on is known well enough to weigh against counting."""
STEPS_PER_READ = 6
"""Past this the walks are going round among lists already read, and the sweep takes over for a while."""
USUAL_PRECISION = 0.1
LONGEST_LEAD = 64
"""The lists that a walker may fetch ahead of the slowest: enough to ride out a stall, or a long list."""
LEAD_PAST_REFUSALS = 8


class State(BaseModel):
    version: int = VERSION
    pending: list[Need] = []
    sweep: Sweep = Sweep()
    sweep_until: int = 0
    """In lists read, like `next_look` and `earliest_stop`."""
    next_look: int = FIRST_LOOK
    earliest_stop: int = 4 * FIRST_LOOK
    """A forecast. What is fetched ahead past the stop is wasted."""
    aim: tuple[float | None, ...] | None = None
    """The goal for which the three above were set."""
    believed: int = 0
    """The upper end for the vertices at the first look that passed every check."""
    outlook: Outlook = Outlook()
    cost_at_look: int = 0
    trusting: bool = True
    """See `PagedGraph`."""
    probing: ProbingState = ProbingState()


class Auto(Method):
    def __init__(self, known: KnownGraph, goal: Goal) -> None:
        super().__init__(known, goal)
        self._aim = _aim(goal)
        self._state = State(aim=self._aim)
        self._team = Team(known, goal.seed, goal.walkers, [])
        self._requested = self._read()
        """Read, or named in `pending`."""
        self._assessed: tuple[int, int, Assessment, Starts | None] | None = None
        self._swept_ahead: list[int] | None = None
        self._priced = 0, Prices()
        self._probing = Probing(known, self._state.probing)
        self._profiles = Profiles(known)

    @property
    def busy(self) -> bool:
        return self._look_is_due or self._probing.is_due_before(self.goal.room(self.known))

    @property
    def _look_is_due(self) -> bool:
        return len(self._requested) >= self._state.next_look

    def advance(self) -> list[Need]:
        state, known = self._state, self.known
        state.pending = [need for need in state.pending if not known.is_read(need)]
        if not state.pending:
            if profiles := self._profiles.due(self.goal.room(known), all_of_them=self.busy or known.exhausted):
                return [*profiles]
            if self.busy:
                self._probing.begin(self._team)
            if probes := self._probing.next_batch(self._team, self.goal.room(known)):
                return [*probes]
            state.pending, self._swept_ahead = self._next_lists(), None
            self._requested.update(state.pending)
        if known.open_book:
            return state.pending
        # A batch that overruns the budget is lost, so batches shrink near its end.
        return state.pending[: int(min(len(state.pending), max(1, self._affordable(ahead=False))))]

    def ahead(self, *, pressing: bool) -> Iterable[Need]:
        yield from self._probing.ahead(self.goal.room(self.known))
        yield from self._lists_ahead(pressing)

    def up_next(self) -> Iterable[Need]:
        yield from self._state.pending
        if not self.stopped:
            yield from self._sweep_ahead() if self._sweeping() else self._team.scout(LEAD_PAST_REFUSALS)

    def _sweep_ahead(self) -> list[int]:
        if self._swept_ahead is None and not isinstance(self.known, PagedGraph):
            sweep = replace(self._state.sweep)
            upcoming = (vertex for _ in range(4) for vertex in sweep.next_batch(self.known))
            self._swept_ahead = [vertex for vertex in dict.fromkeys(upcoming) if vertex not in self._requested]
        return self._swept_ahead or []

    def _lists_ahead(self, pressing: bool) -> Sequence[Need]:
        state, reads = self._state, len(self._requested)
        if self.stopped or (spare := self._affordable(ahead=True) - len(state.pending)) <= 0:
            return ()
        if self._sweeping():
            until, swept = state.sweep_until if reads < state.sweep_until else math.inf, self._sweep_ahead()
            return swept[: int(min(spare, until - reads, len(swept)))]
        until_stop = math.inf if self.goal.precision is None else max(state.earliest_stop, state.next_look) - reads
        # Few walkers fill their limit as it is. Many may waste a little, so as not to all wait for one at a look.
        unwasted = until_stop + (reads // 20 if self.goal.walkers > 2 else 0)
        lead = min(LONGEST_LEAD, max(unwasted / self._team.size, LEAD_PAST_REFUSALS * pressing, 0))
        # A walker may have no list in this turn, so the budget must have room for one turn more than the lead.
        return self._team.scout(int(min(1 + lead, spare / self._team.size - 1)))

    def rewind(self) -> None:
        self._team.rewind()

    def _affordable(self, *, ahead: bool) -> float:
        """In lists. What is fetched ahead must leave enough for a long list or a first refusal before it."""
        known, room = self.known, self.goal.room(self.known) - self._probing.queued
        if room == math.inf:
            return room
        if self._priced[0] != known.cost:
            self._priced = known.cost, prices_on(known)
        prices = self._priced[1]
        return prices.lists_within(room - ahead * (prices.highest + CHECKS_AT_LEAST * (not known.needs_checks)))

    def _read(self) -> set[Need]:
        if isinstance(self.known, PagedGraph):
            return {part for part in self.known.parts if isinstance(part, PageOf)}
        return set(self.known.order.tolist())

    def _sweeping(self) -> bool:
        everything = self.goal.precision is None and self.goal.max_requests is None
        return everything or len(self._requested) < self._state.sweep_until

    def _next_lists(self) -> list[Need]:
        state, known, reads = self._state, self.known, len(self._requested)
        if self.steps > STEPS_PER_READ * (reads + BATCH):
            state.sweep_until = max(state.sweep_until, reads + reads // 4 + BATCH)
        if known.read[known.starts].all() and not known.degree[known.starts].all():  # a lone vertex has no step to take
            state.sweep_until = reads + 1
        # An open book takes many turns at once, so look for the end only where a crawl would be at the same step.
        if (self._sweeping() or self._look_is_due) and known.exhausted:
            self.stopped = "exhausted"
            state.outlook = self._outlook(self._assess()[0], "counted", 0)
            return []
        if self._look_is_due:
            if pages := self._check_lengths():
                return pages
            self._look()
            return []
        if not self._sweeping():
            return self._walk()
        return [*(state.sweep.next_pages(known) if isinstance(known, PagedGraph) else state.sweep.next_batch(known))]

    def _check_lengths(self) -> list[Need]:
        """Begin the walks again if stated lengths have proved wrong; else name the pages that could still show that."""
        state, known = self._state, self.known
        if not (isinstance(known, PagedGraph) and isinstance(steps := self._team.taken(), PageSteps)):
            return []
        faults = PageFaults(known, steps)
        if known.trusting and (faults.lengths_are_capped() or known.lengths_are_belied()):
            known.distrust()
            self._team, self._assessed = Team(known, self.goal.seed, self.goal.walkers, []), None
            state.trusting, state.believed, self.steps = False, 0, 0
            return []
        return [*faults.pages_due()]

    def _walk(self) -> list[Need]:
        """One turn for each walker; on an open book, several turns that would have followed anyway."""
        requested, needed = self._requested, list[Need]()
        for _ in range(1 + min(len(requested) // 100, 500) * self.known.open_book):
            turn = self._team.turn(requested)
            self.steps = self._team.steps
            requested.update(turn)
            needed += turn
            if len(requested) >= self._state.next_look or self.steps > STEPS_PER_READ * (len(requested) + BATCH):
                break
        self.intersections = self._team.intersections
        return needed

    def _look(self) -> None:
        """Stop, or choose between walking and counting until the next look. All costs here are in replies."""
        state, known, goal = self._state, self.known, self.goal
        assessment, reads = self._assess()[0], known.replies_read
        if assessment.hopeless:
            self.stopped, state.outlook = "one_way", self._outlook(assessment, "stopped", 0)
            return
        if assessment.basis:
            self._probing.adapt(assessment.basis.fit.probe_share)
        size, edges = assessment.quantities.vertices, assessment.quantities.edges
        assert size and edges
        state.believed = state.believed or int(size.high or 0)
        room = goal.room(known) * reads / known.cost
        counting = known.replies_to_count(size.high or size.figure, edges.high or edges.figure)
        walking, worth = None, reads * WORTH_EXACTNESS
        if assessment.precision is not None:
            # An allowance that no step makes smaller must not keep the walks going for ever.
            precision = min(assessment.precision, 2 * assessment.reducible)
            # The error falls faster than the square root, because the reference grows with the sample.
            walking = room if goal.precision is None else reads * ((precision / goal.precision) ** 1.4 - 1)
            if goal.shares_alone or (goal.share_precision and walking <= 0):
                walking = self._walking_for_shares(assessment)
            # Walks that mostly retrace their steps give the least reliable intervals, so a count is worth more.
            worth = max(worth, self.steps - reads, (walking or 0) if precision < FIRM_FORECAST else 0)
        elif goal.shares_alone:
            walking = self._walking_for_shares(assessment)

        if counting <= min(room, worth):
            state.sweep_until = reads + int(counting) + BATCH
        elif walking is not None and walking <= 0 and goal.precision is not None:
            self.stopped, state.outlook = "precision", self._outlook(assessment, "converged", 0)
            return
        if self._sweeping():
            stage, left, growth = "reading every list", counting, MOST_GROWTH
        elif goal.precision is None:
            stage, left, growth = "spending the budget", room, MOST_GROWTH
        elif walking is None:
            stage, left, growth = "walking, no upper bound yet", None, MOST_GROWTH
        else:
            # Going only part of the way keeps a forecast that is too high from wasting requests.
            stage, left, growth = "walking", walking, (1 + walking / reads) ** 0.7
        state.next_look = int(reads * min(max(growth, LEAST_GROWTH), MOST_GROWTH))
        state.earliest_stop = int(reads + (reads if left is None else left / 2))
        state.outlook = self._outlook(assessment, stage, None if left is None else left * known.cost / reads)

    def _walking_for_shares(self, assessment: Assessment) -> float | None:
        growth = self._answers(assessment).growth()
        return None if growth is None else self.known.replies_read * (growth - 1)

    def _outlook(self, assessment: Assessment, stage: str, left: float | None) -> Outlook:
        self._state.cost_at_look = self.known.cost
        return Outlook(
            **dict(assessment.quantities),
            stage=stage,
            precision=assessment.precision,
            requests_left=None if left is None else round(left),
        )

    def _assess(self) -> tuple[Assessment, Starts | None]:
        known, confidence, believed = self.known, self.goal.confidence, self._state.believed
        if self._assessed is None or self._assessed[:2] != (self.steps, known.reads + known.cost):
            if known.exhausted:
                assessment = counted(known)
            else:
                steps = self._team.taken(lengths=self._state.probing.covered)
                assessment = assess(known, steps, confidence, believed, known.seen())
            starts = None
            if len(known.starts) > 1:
                assessment, starts = compared(known, self._team, assessment, confidence, believed)
            self._assessed = (self.steps, known.reads + known.cost, assessment, starts)
        return self._assessed[2:]

    def _answers(self, assessment: Assessment) -> Answers:
        return Answers(self.known, self._team.taken(lengths=self._state.probing.covered), assessment, self.goal)

    def outlook(self) -> Outlook:
        outlook = self._state.outlook
        if not outlook.requests_left:
            return outlook
        left = max(0, outlook.requests_left - (self.known.cost - self._state.cost_at_look))
        return outlook.model_copy(update={"requests_left": left})

    def conclude(self, reason: StopReason) -> Findings:
        known, (assessment, starts) = self.known, self._assess()
        found, precision = dict(assessment.quantities), assessment.precision
        found["forecast"] = forecast(known, assessment)
        answers = self._answers(assessment)
        if precision is None:
            reasons = [assessment.objection or ""]
            found |= answers.without_a_size(reasons)
            return Findings(**found, verdict="lower_bound", reasons=reasons, starts=starts)
        reasons = [allowed_for_one_way(known)] if known.skipped.one_way_edges else []
        verdict: Verdict = "exact" if known.exhausted and not reasons else "converged"
        if precision > (self.goal.precision or USUAL_PRECISION):
            verdict = "imprecise"
            early = "" if reason in ("precision", "exhausted") or self.goal.precision is None else " early,"
            reasons.insert(0, f"The run stopped{early} at ±{precision:.1%}.")
        if answers.shortfall() > 1:
            verdict = "imprecise"
        degrees = exact_distribution(known) if known.exhausted else sampled_distribution(known, self._team.taken())
        found |= answers.fields(degrees, reasons)
        return Findings(**found, verdict=verdict, reasons=reasons, starts=starts)

    def new_walks(self) -> list[Walk]:
        return self._team.new_walks()

    def save(self) -> tuple[dict[str, Any], KeptVisits]:
        return self._state.model_dump(mode="json"), self._team.new_visits()

    def load(self, state: dict[str, Any], visits: IntArray, walks: Sequence[Walk] = ()) -> None:
        self._state = State.model_validate(
            state if state.get("version") == VERSION else {"believed": state.get("believed", 0)}
        )
        self._probing = Probing(self.known, self._state.probing)
        self._requested = {*self._read(), *self._state.pending}
        self._state.trusting &= all(walk.rule != SEARCHED for walk in walks)
        if isinstance(self.known, PagedGraph) and not self._state.trusting:
            self.known.distrust()
        self._team = Team(self.known, self.goal.seed, self.goal.walkers, list(walks))
        self.steps, self.intersections = self._team.steps, self._team.intersections
        self.aim_at(self.goal)

    def aim_at(self, goal: Goal) -> None:
        """Go on toward this goal, over whatever else has been read meanwhile."""
        self.goal, self.stopped, self._aim = goal, None, _aim(goal)
        self._requested |= self._read()
        if self._state.aim != self._aim:
            self._state.aim, self._state.sweep_until, self._state.earliest_stop = self._aim, 0, 0
            self._state.next_look = max(FIRST_LOOK, len(self._requested))


def _aim(goal: Goal) -> tuple[float | None, ...]:
    return goal.precision, goal.confidence, goal.max_requests, goal.share_precision
