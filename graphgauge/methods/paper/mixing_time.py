"""Algorithm 2 and Remark 3: double a guess t at the mixing time until walks meet as seldom as mixed ones would.

By (8.1), two walks have on average (1 + d_x²) t² / 2m weighted intersections with both steps in [t, 2t), where d_x is
their ℓ² distance from the stationary law at about that time. The threshold is (1 + δ/2) t² / 2m.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from graphgauge.errors import InputError
from graphgauge.evidence.replies import Need
from graphgauge.evidence.walks import Walk
from graphgauge.methods.base import Goal, Method
from graphgauge.methods.paper.base import State
from graphgauge.methods.paper.rounds import MOST_WALKERS, Rounds, SelfStopping
from graphgauge.methods.paper.self_stopping_edges import TOO_LONG, low_degree
from graphgauge.methods.specs import MixingTimeSpec
from graphgauge.schema.findings import Findings, Interval, Outlook, PaperReport, StopReason
from graphgauge.walks.known_graph import IntArray, KnownGraph
from graphgauge.walks.lazy import Design, Tallies
from graphgauge.walks.visits import KeptVisits
lazy from graphgauge.methods.auto import Auto

CONSTANT = 4.0
"""The paper's C, from ``python -m benchmarks.paper.calibrate``."""
EDGES_ERROR = 1 / 8
"""An estimate of m may be off by this share of δ: half of the margin that the threshold leaves."""
TOO_MANY = f"An experiment of Algorithm 2 would need over {MOST_WALKERS:,} walks. Raise delta."


class MixingRounds(Rounds):
    algorithm = 2

    delta: float
    edges: float
    min_degree: int = 1
    constant: float = CONSTANT

    def design(self, q: int) -> Design:
        scale = math.ceil(math.sqrt(self.edges / self.min_degree) * 2 ** (-q / 4))
        walkers = max(2, math.ceil(self.constant * scale / self.delta**2))
        return Design(name=f"mixing-{q}", walkers=walkers, paired=False, begin=2**q, end=2 * 2**q)

    def statistic(self, design: Design, tallies: Tallies) -> float:
        # Refused arcs add to the stationary weight but not to m; dividing by the accepted share takes them out.
        share = tallies.accepted.item() / tallies.tried.item() if tallies.accepted.item() else 1
        return float(tallies.weighted.item() / math.comb(design.walkers, 2) / share)

    def threshold(self, q: int) -> float:
        return (1 + self.delta / 2) * self._mixed(q)

    def succeeds(self, statistic: float, threshold: float) -> bool:
        return statistic <= threshold

    def wrong_edges(self, known: KnownGraph) -> str | None:
        """What shows that m is off by more than the algorithm can bear. With too large an m it would never stop."""
        seen, slack = known.seen().edges, self.delta / 4
        if seen > (1 + slack) * self.edges or (known.exhausted and (1 + slack) * seen < self.edges):
            return f"The network has {'' if known.exhausted else 'at least '}{seen:,} edges, not {self.edges:,.0f}."
        # No walk meets less than a mixed one. The first rounds' few meetings make their median unreliable.
        if (last := self.answer) and last.q > 1 and (last.statistic or 0) < (1 - 2 * slack) * self._mixed(last.q):
            return f"The walks met too seldom for a network of only {self.edges:,.0f} edges."
        return None

    def proceed(self, known: KnownGraph) -> bool:
        if not self.answer and self.feasible and not self.wrong_edges(known):
            self.begin_round()
        return bool(self.outcomes)

    def bracket(self) -> Interval:
        """The paper's. Its low end is for t_x(δ/4), which a failed round shows to be at least 2^q."""
        if answer := self.answer:
            return Interval(estimate=answer.guess, low=max(1, answer.guess // 2), high=2 * answer.guess)
        return at_least(self.closed[-1].guess if self.closed else 1)

    def interval(self) -> Interval:
        """For t_x(δ) at both ends.

        The distance only falls, so a round that finds it above δ on average over [t, 2t) shows that t_x(δ) > t. It
        must do so by the margin that the paper's own threshold leaves, 1 + δ/4.
        """
        distances = [(each.statistic or 0) / self._mixed(each.q) - 1 for each in self.closed]
        clearly_above = (1 + self.delta) * (1 + self.delta / 4) - 1
        low = max((2**q + 1 for q, distance in enumerate(distances) if distance > clearly_above), default=1)
        if not (answer := self.answer):
            return at_least(low)
        high = 2 * answer.guess
        return Interval(estimate=min(max(round(_crossing(distances, self.delta)), low), high), low=low, high=high)

    def unfinished(self) -> str:
        if self.feasible:
            return "The run stopped before Algorithm 2 did."
        return TOO_LONG if self.closed else TOO_MANY

    def _mixed(self, q: int) -> float:
        return math.pow(4, q) / (2 * self.edges)


def _crossing(distances: list[float], delta: float) -> float:
    """Where the rounds' distances pass δ, on logarithmic scales. Round q stands for the step 1.4 × 2^q − ½."""
    q = next(q for q, distance in enumerate(distances) if distance <= delta)
    if q == 0:
        return 1
    before, after = distances[q - 1], max(distances[q], delta / 8)
    return 1.4 * math.pow(2, q - 1 + math.log(before / delta) / math.log(before / after)) - 0.5


def at_least(steps: int) -> Interval:
    return Interval(estimate=steps, low=steps, high=None)


def mixing_values(rounds: MixingRounds | None) -> dict[str, int | float | None]:
    bracket = rounds.bracket() if rounds else at_least(1)
    return {"mixing_time": bracket.estimate, "mixing_time_low": bracket.low, "mixing_time_high": bracket.high}


def findings(edges: Interval | None, time: Interval, reasons: list[str], paper: PaperReport) -> Findings:
    """Any reason makes it a lower bound, and a lower bound has no high end."""
    if not reasons:
        return Findings(edges=edges, mixing_time=time, verdict="converged", paper=paper)
    edges = edges and edges.withdrawn(edges.low)
    return Findings(edges=edges, mixing_time=time, verdict="lower_bound", reasons=reasons, paper=paper)


def guarantee(delta: float, epsilon: float) -> str:
    return (
        f"Algorithm 2 stops with t_x({delta:g})/2 ≤ 2^q ≤ 2 t_x({delta / 4:g}), except with probability {epsilon:.4g} "
        "(Proposition 11), where t_x(δ) is the first step at which the lazy walk from the start is within squared ℓ² "
        f"distance δ of its stationary law. That bracket is in paper.values; mixing_time is for t_x({delta:g}) alone."
    )


class MixingState(State):
    rounds: MixingRounds | None = None
    estimated: Interval | None = None
    """The edges, if `auto` has found them."""


class MixingTime(SelfStopping[MixingState]):
    def __init__(self, spec: MixingTimeSpec, known: KnownGraph, goal: Goal) -> None:
        super().__init__(known, goal, MixingState())
        self.spec, self._epsilon = spec, 1 - goal.confidence
        self._auto: Method | None = None
        """The first stage, while it lasts."""
        if spec.edges is None:
            # The proof of Proposition 11 spends under three quarters of ε.
            self._auto = Auto(
                known, replace(goal, precision=EDGES_ERROR * spec.delta, confidence=1 - self._epsilon / 4)
            )
        elif not self._begin(spec.edges).feasible:
            raise InputError(TOO_MANY, field="method.delta")

    @property
    def busy(self) -> bool:
        return (self._auto.busy or bool(self._auto.stopped)) if self._auto else super().busy

    def advance(self) -> Sequence[Need] | IntArray:
        if not (auto := self._auto):
            return super().advance()
        if not auto.stopped:
            wanted = auto.advance()
            self._count()
            return wanted
        found = auto.conclude(auto.stopped)
        if found.edges and found.verdict in ("exact", "converged"):
            self.state.estimated = found.edges.at_least(self.known.seen().edges)
            self.state.steps, self.state.intersections = auto.steps, auto.intersections
            self.walks.epoch = auto.save()[1].epoch + 1
            self._begin(self.state.estimated.figure)
            self._auto = None
        else:
            self.stopped = auto.stopped
        return []

    def ahead(self, *, pressing: bool) -> Iterable[Need]:
        return self._auto.ahead(pressing=pressing) if self._auto else ()

    def up_next(self) -> Iterable[Need]:
        return self._auto.up_next() if self._auto else ()

    def rewind(self) -> None:
        if self._auto:
            self._auto.rewind()

    def new_walks(self) -> list[Walk]:
        return self._auto.new_walks() if self._auto else []

    def outlook(self) -> Outlook:
        if self._auto:
            outlook = self._auto.outlook()
            return Outlook(stage=f"estimating the edges: {outlook.stage}", edges=outlook.edges)
        rounds = self.state.rounds
        assert rounds is not None
        edges = self.state.estimated
        return Outlook(stage=rounds.stage(), edges=edges, mixing_time=rounds.interval(), rounds=rounds.shown())

    def conclude(self, reason: StopReason) -> Findings:
        rounds, edges, time = self.state.rounds, self.state.estimated, at_least(1)
        if self._auto:
            found = self._auto.conclude(reason)
            edges = found.edges
            reasons = ["Algorithm 2 did not begin, because the edges are not known closely enough.", *found.reasons]
        else:
            assert rounds is not None
            if fault := low_degree(self.known, self.spec.min_degree):
                reasons = [fault]
            elif fault := rounds.wrong_edges(self.known):
                reasons = [f"{fault} {'Give edges' if edges else 'Correct edges, or leave it out'}."]
                edges = edges and at_least(self.known.seen().edges)
            else:
                time, reasons = rounds.interval(), [] if rounds.answer else [rounds.unfinished()]
        given = "given" if self.spec.edges else "estimated with the method auto"
        degrees = f", and every degree at least {self.spec.min_degree:,}" if self.spec.min_degree > 1 else ""
        paper = self._report(
            guarantee(self.spec.delta, self._epsilon),
            f"The number of edges, {given}, is assumed to be right to {EDGES_ERROR * self.spec.delta:.2%}{degrees}.",
            mixing_values(rounds) | {"edges": rounds.edges if rounds else None},
            rounds.shown() if rounds else [],
        )
        return findings(edges, time, reasons, paper)

    def save(self) -> tuple[dict[str, Any], KeptVisits]:
        if not self._auto:
            return super().save()
        state, visits = self._auto.save()
        return {"auto": state}, visits

    def load(self, state: dict[str, Any], visits: IntArray, walks: Sequence[Walk] = ()) -> None:
        if "auto" in state:
            assert self._auto is not None
            self._auto.load(state["auto"], visits, walks)
            self._count()
        else:
            self._auto = None
            super().load(state, visits)

    def _begin(self, edges: float) -> MixingRounds:
        spec = self.spec
        rounds = MixingRounds(epsilon=self._epsilon, delta=spec.delta, edges=edges, min_degree=spec.min_degree)
        self.state.rounds = rounds
        return rounds

    def _count(self) -> None:
        if self._auto:
            self.steps, self.intersections = self._auto.steps, self._auto.intersections
        else:
            super()._count()

    def _open(self) -> list[Design]:
        return self.state.rounds.open() if self.state.rounds else []

    def _record(self, design: Design, tallies: Tallies) -> None:
        assert self.state.rounds is not None
        self.state.rounds.record(design, tallies)

    def _proceed(self) -> bool:
        assert self.state.rounds is not None
        return not low_degree(self.known, self.spec.min_degree) and self.state.rounds.proceed(self.known)

    def _voting(self) -> Rounds | None:
        rounds = self.state.rounds
        return rounds if rounds and rounds.outcomes else None
