"""What a run's state shows, wherever it stopped."""

import math

from graphgauge.methods.base import Goal
from graphgauge.methods.mixing.crossing import band
from graphgauge.methods.mixing.search import bridges_ruled_out
from graphgauge.methods.mixing.spectrum import Decay, Spectrum
from graphgauge.methods.mixing.state import Size, State
from graphgauge.methods.one_way import NEGLIGIBLE
from graphgauge.methods.specs import AutoMixingTimeSpec
from graphgauge.schema.findings import DistanceAt, Findings, Interval, MixingFrom, Verdict
from graphgauge.walks.known_graph import KnownGraph

ROUNDS_FOR_A_BOUND = 128

NO_EDGES = "The mixing time has no upper bound as long as the number of edges has none."
HIDDEN_PART = (
    "The lists show a part of the network that the walks had not allowed for, and that hangs by few edges. "
    "Only reading every list can bound the mixing time from above."
)
UNMIXED = "The run stopped before the walk from the start was shown to have mixed."
UNSEARCHED = "The run stopped before it had looked for parts of the network that hang by few edges."
TOO_SLOW = "Every list was read, but the walk mixes too slowly for its time to be computed."
STAYS_PUT = "The time is that of a walk which stays put when it tries an unreadable or one-way neighbor."


def contradicted(state: State, size: Size, known: KnownGraph) -> bool:
    """Whether the network has shown itself larger than `auto` found."""
    if state.search and state.search.found and not known.exhausted:
        return True
    seen = known.seen()
    both = ((size.vertices, seen.vertices), (size.edges, seen.edges))
    return any(found and found.high is not None and count > found.high for found, count in both)


def too_many_one_way(known: KnownGraph, margin: float = 0) -> bool:
    """The walk cannot cross such edges, so it may be far slower than one on the whole network.

    `margin` is in standard errors of their count.
    """
    count = known.skipped.one_way_edges
    return count - margin * math.sqrt(count) > NEGLIGIBLE * known.inner_edges


def slowest(times: list[Interval]) -> Interval:
    low, highs = max(time.low for time in times), [time.high for time in times if time.high is not None]
    estimate = max(time.figure for time in times) if any(time.estimate or time.guess for time in times) else None
    return Interval(estimate=estimate, low=low, high=max(highs) if len(highs) == len(times) else None)


def concluded(known: KnownGraph, state: State, size: Size, delta: float, goal: Goal) -> Findings:
    doubts = objections(known, state, size)
    if too_many_one_way(known):
        doubts, decays = [_one_way(known)], [Decay(mixing_time=Interval(low=1, high=None))] * len(known.starts)
    else:
        decays = [_decay(known, state, size, place, delta, goal.confidence) for place in range(len(known.starts))]
        decays = list(map(_from_below, decays)) if doubts else decays
    time = slowest([decay.mixing_time for decay in decays])
    precision = max(decay.mixing_time.precision for decay in decays)
    solved = len(state.solved) == len(decays)

    verdict: Verdict = "exact" if solved and size.verdict == "exact" else "converged"
    reasons = [STAYS_PUT] if known.refusals else []
    if time.high is None:
        verdict, reasons = "lower_bound", [*(doubts or [TOO_SLOW if solved else UNMIXED]), *reasons]
    elif precision > (goal.precision or AutoMixingTimeSpec.usual_precision):
        verdict, reasons = "imprecise", [f"The run stopped at ±{precision:.0%}.", *reasons]
    if any(decay.mixing_time.high for decay in decays) and not known.exhausted and size.edges:
        reasons.append(_no_hidden_part(state.searched, size.edges, goal.confidence))
    vertices, edges, mean_degree, seen = size.vertices, size.edges, size.mean_degree, known.seen()
    if vertices and edges and contradicted(state, size, known):
        vertices, edges, mean_degree = vertices.withdrawn(seen.vertices), edges.withdrawn(seen.edges), None
    return Findings(
        vertices=vertices,
        edges=edges,
        mean_degree=mean_degree,
        mixing_time=time,
        mixing_times=[
            MixingFrom(start=known.name(start), **dict(decay))
            for start, decay in zip(known.starts, decays, strict=True)
        ],
        verdict=verdict,
        reasons=reasons,
    )


def _no_hidden_part(lists: int, edges: Interval, confidence: float) -> str:
    share = bridges_ruled_out(lists, confidence)
    bridges = float(f"{min(2 * share, 1) * edges.figure:.2g}")
    return (
        "The interval assumes that no large share of the network lies in a part, or in many small ones, of which each "
        f"hangs by fewer than about {bridges:,.0f} edges ({200 * share:.2g}% of all). {lists:,} lists cannot rule that "
        "out, and it would make the time far longer."
    )


def _one_way(known: KnownGraph) -> str:
    return (
        f"{known.skipped.one_way_edges:,} of the {known.inner_edges:,} edges between the vertices read are one-way, "
        f"listed from one end only. The walk cannot cross them, so with over {NEGLIGIBLE:.0%} no mixing time is given. "
        "The source may cap long lists or hide edges at one end. For a directed network give both the out-list and "
        "the in-list."
    )


def objections(known: KnownGraph, state: State, size: Size) -> list[str]:
    """Why no upper end can be believed."""
    if size.verdict == "lower_bound":
        return [*size.reasons, NO_EDGES]
    if contradicted(state, size, known):
        return [HIDDEN_PART]
    if known.exhausted:
        return []
    if state.stage == "search" and state.search:
        comb = f"On a network this small, that takes at least {state.search.comb_until:,} lists in all."
        return [UNSEARCHED, comb] if state.search.comb_until > known.reads else [UNSEARCHED]
    return [] if state.searched else [UNMIXED]


def _decay(known: KnownGraph, state: State, size: Size, place: int, delta: float, confidence: float) -> Decay:
    if place < len(state.solved):
        return state.solved[place]
    if (done := state.followed.get(place)) and size.edges and size.edges.high and not contradicted(state, size, known):
        found = band(done.overlaps, size.edges, confidence)
        return Decay(mixing_time=found.time(delta), curve=found.curve())
    spectrum = Spectrum(known, known.starts[place], delta)
    while not spectrum.settled and spectrum.rounds < ROUNDS_FOR_A_BOUND:
        spectrum.advance()
    return spectrum.found()


def _from_below(decay: Decay) -> Decay:
    return Decay(
        mixing_time=Interval(low=decay.mixing_time.low, high=None),
        curve=[DistanceAt(steps=at.steps, distance=Interval(low=at.distance.low, high=None)) for at in decay.curve],
    )
