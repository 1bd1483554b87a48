"""From the evidence to estimates and intervals.

**Estimates.** Let r be the steps, d the degree at a step, and D the sum of all degrees. A vertex is met r d/D times
on average, so each adds the same *rate* r/D to a sum of 1/d over the steps. The fringe's size is known, which gives

    rate     = (sum of 1/d over steps in the fringe) / (size of the fringe)
    vertices = listed vertices + (sum of 1/d over unseen steps) / rate
    edges    = (degrees of the visited + steps outside the visited / rate) / 2, less the share of steps refused

Both sums are steadied by looking ahead. Each is (a number of steps) x (their mean 1/d), and the number is replaced
by what the lists led one to expect: a step counts by the share of its list that lies in the fringe, or is unseen.

With hints h, every entry is a sample and not only the one tried:

    rate       = (steps at visited vertices + sum of h/d over steps in the fringe) / (their degrees + the fringe's h)
    unseen sum = (sum of 1/d over unseen steps) x (the lists' mean 1/h among the unseen) / (1/h of the unseen tried)

**Controls.** Each is the logarithm of a ratio of two estimates of one thing, so it should be 0. With y the logarithm
of an estimate and c the controls, the final estimate is y - b c, where b is the regression of y's errors on c's.

**Variance.** All of these are smooth functions of sums over blocks, so an error is, to first order, the slopes times
the sums' errors (the delta method). The sums' covariance has three parts: from how much the blocks differ, with
neighboring blocks' products added in as by Newey and West; from pairs of blocks; and from counts that are estimated.
"""

from dataclasses import dataclass, replace

import numpy as np
lazy from scipy.special import ndtri, stdtrit

from graphgauge.methods.auto.blocks import Floats
from graphgauge.methods.auto.survey import Evidence, Sums

TARGETS = 3
"""Vertices, edges and mean degree."""
RAISED_BY_MISSED = (True, True, False)
LARGEST = 300
"""Of a logarithm. Next to no evidence can give more, which the checks then reject, but which would overflow."""
RIDGE = 0.03
"""Pulls the weights of controls that nearly repeat one another toward 0."""
HINTED_RIDGE = 1.0
"""With hints the controls compare a good estimate with far noisier ones. Their true weights are small, and those that
sixty blocks give are mostly chance, so they are about halved."""
FEWEST_EVENTS = 20
"""A control that rests on fewer has a variance that cannot be told from the run, and is left out."""
SKEW = 3.5
"""How fast the upper end of an interval recedes as the unseen part rests on fewer separate excursions.

Such a sum is skewed: most runs miss the largest pockets, and those runs also look the steadiest. The skew of a sum
goes with its relative error; the factor is the one fitted constant in the interval."""


@dataclass(frozen=True, slots=True)
class Fit:
    """Each array has the logarithms of the vertices, the edges and the mean degree."""

    low: Floats
    middle: Floats
    high: Floats
    unseen_share: float
    """Of the vertices, those that no list has named."""
    meetings: float
    """Steps in the fringe, as the lists led one to expect them."""
    probe_share: float
    """The share of the larger variance, of vertices or edges, that probing every entry would remove."""


def fit(evidence: Evidence, confidence: float, excess: float = 0) -> Fit:
    """`excess` is the share by which too narrow a margin may have lowered the counts."""
    sums, closeness = Sums(*evidence.sums.sum(axis=1)), evidence.closeness
    middle, reach, probe_share = _regressed(evidence, confidence)
    # Hints steady what the lists that were read say. They tell nothing of the parts that no walk came near, so they
    # must not shrink the allowance for those.
    unhinted_reach = reach
    if sums.fringe_hints > 0:
        unhinted = evidence.sums.copy()
        Sums(*unhinted).fringe_hints[:] = 0
        unhinted_reach = _regressed(replace(evidence, sums=unhinted), confidence)[1]
    swings = Sums(*_surplus(evidence)).in_unseen
    skew = SKEW * np.minimum(np.sqrt(abs(swings @ closeness @ swings) + 1) / (sums.in_unseen + 1), 0.5)
    # Where vertices hang in large pockets, the variance that a run shows lacks the pockets that it missed. Were the
    # truth higher by x, made of pockets like the largest found, of share p, the variance would be higher by p x.
    # So the far end solves x^2 = z^2 (variance + p x), as the score interval for a Poisson count does.
    largest = np.maximum(evidence.pocket / np.exp(middle[[0, 1, 0]]), evidence.pocket_steps)
    pockets = largest * ndtri((1 + confidence) / 2) ** 2 / 2
    missed = pockets + np.hypot(pockets, reach + skew * np.maximum(reach, unhinted_reach)) + excess
    # Vertices that were missed raise the counts, and lower the mean degree.
    below, above = np.where(RAISED_BY_MISSED, [reach, missed], [missed, reach])

    unseen_share, meetings = 1 - sums.listed / sums.steps / np.exp(middle[0]), sums.in_fringe - sums.unseen_ahead
    if not evidence.fringe_is_counted:
        unseen_share *= sums.unseen_met / (sums.unseen_met + sums.size_met + 1e-9)
        meetings = sums.in_fringe * (sums.moves / sums.steps) ** 2  # the other steps stayed, or met a one-way entry
    return Fit(
        low=middle - below,
        middle=middle,
        high=middle + above,
        unseen_share=float(unseen_share),
        meetings=float(meetings),
        probe_share=probe_share,
    )


def _regressed(evidence: Evidence, confidence: float) -> tuple[Floats, Floats, float]:
    """The targets after the controls, the half-widths of their symmetric intervals, and `Fit.probe_share`."""
    total = evidence.sums.sum(axis=1)
    sums, closeness = Sums(*total), evidence.closeness
    nudges = 1e-6 * np.maximum(abs(total), 1)
    statistics = _statistics if evidence.fringe_is_counted else _statistics_from_links
    values = statistics(Sums(*np.column_stack([total, total[:, None] + np.diag(nudges)])))
    slopes = (values[:, 1:] - values[:, :1]) / nudges
    residuals = slopes @ _surplus(evidence)
    of_blocks = residuals @ closeness @ residuals.T
    of_pairs = slopes @ evidence.pair_covariance @ slopes.T
    of_pairs = _positive_part((of_pairs + of_pairs.T) / 2, of_blocks)
    of_counts = slopes @ evidence.count_covariance @ slopes.T

    # Any weights are valid, so they are fitted without the neighboring blocks' terms, which are mostly noise.
    sampled = residuals @ residuals.T + of_pairs
    ridge = (HINTED_RIDGE if sums.fringe_hints > 0 else RIDGE) * sampled.diagonal() + RIDGE * of_counts.diagonal()
    steady = sampled + of_counts + np.diag(ridge + 1e-9)
    weights = np.column_stack(
        [np.eye(TARGETS), -np.linalg.solve(steady[TARGETS:, TARGETS:], steady[TARGETS:, :TARGETS]).T]
    )
    middle = (weights @ values[:, 0]).clip(-LARGEST, LARGEST)
    variances = abs(weights @ (of_blocks + of_pairs + of_counts) @ weights.T).diagonal()

    # Weights fitted to these very blocks flatter them, by about (controls) / (independent blocks). And a variance
    # that a few blocks carry is itself unsure: Student's degrees of freedom are Satterthwaite's.
    independent = len(closeness) ** 2 / (closeness**2).sum()
    error = np.sqrt(variances) * (1 + (len(values) - TARGETS) / independent)
    squares = (weights @ residuals @ closeness) ** 2 + 1e-30
    reach = error * stdtrit(squares.sum(axis=1) ** 2 / (squares**2).sum(axis=1), (1 + confidence) / 2)
    worst = variances[:2].argmax()
    of_probes = (weights[worst] @ slopes) ** 2 @ evidence.probe_variances
    return middle, reach, float(of_probes / (variances[worst] + 1e-12))


def _surplus(evidence: Evidence) -> Floats:
    """What each block has of each sum, beyond its steps' share of the total."""
    steps = evidence.sums[0]
    surplus: Floats = evidence.sums - np.outer(evidence.sums.sum(axis=1), steps / steps.sum())
    return surplus


def _positive_part(matrix: Floats, beside: Floats) -> Floats:
    """Sampling noise can make an estimated covariance negative in some direction; that is never credited."""
    scale = np.sqrt(abs(matrix.diagonal()) + abs(beside.diagonal())) + 1e-9
    values, vectors = np.linalg.eigh(matrix / np.outer(scale, scale))
    positive: Floats = (vectors * np.maximum(values, 0)) @ vectors.T * np.outer(scale, scale)
    return positive


def _statistics(sums: Sums) -> Floats:
    """The logarithms of the targets, then of the controls. The first column decides which controls are used.

    Each mean starts from one made-up step, which keeps it defined before the first real one.
    """
    listed_degree = (sums.fresh_degrees + 1) / (sums.fresh + 1)
    in_visited = sums.steps - sums.in_fringe - sums.in_unseen
    in_fringe = np.maximum(sums.in_fringe - sums.unseen_ahead, 0) + 0.5 / listed_degree
    in_unseen = np.maximum(sums.in_unseen + sums.unseen_ahead, 0)
    fringe_weight = (sums.size_met + 1 / listed_degree) / (sums.in_fringe + 1)
    rate = size_rate = fringe_weight * in_fringe / np.maximum(sums.fringe_size, 1)
    unseen = plain_unseen = (sums.unseen_met + fringe_weight) / (sums.in_unseen + 1) * in_unseen
    if hinted := sums.fringe_hints[0] > 0:
        hints_met = in_fringe * (np.maximum(sums.hints_met, 0) + 1) / (sums.in_fringe + 1)
        rate = (np.maximum(in_visited, 0) + hints_met) / (sums.volume + sums.fringe_hints)
        tried, expected = np.maximum([sums.hinted_met, sums.hinted_met + sums.hinted_ahead], 0)
        unseen = (sums.unseen_met + fringe_weight) / (tried + fringe_weight) * expected
    vertices = np.maximum(sums.listed + unseen / rate, sums.steps) / sums.steps
    edges = (sums.volume + (in_fringe + in_unseen) / rate) * (sums.moves + 1) / (sums.steps + 1) / sums.steps / 2
    rows = [vertices, edges, 2 * edges / vertices]

    # The listed vertices' degrees in all: from the rate, and from the steps that sampled them.
    rows.append((sums.volume + in_fringe / rate) / np.maximum(sums.entries * listed_degree, 1))
    if in_fringe[0] >= FEWEST_EVENTS and sums.links_met[0] > 0:
        # The rate from the fringe's size and from its links; steps in the fringe, expected and taken.
        link_rate = np.maximum(sums.links_met, 1e-9) / np.maximum(sums.fringe_links, 1)
        rows += [size_rate / link_rate, in_fringe / np.maximum(sums.in_fringe, 1)]
        # Steps at visited vertices, taken and expected.
        expected = sums.volume * (rate if hinted else link_rate)
        if expected[0] >= FEWEST_EVENTS:
            rows.append(np.maximum(in_visited, 1) / expected)
    if hinted:
        rows += [size_rate / rate, (unseen + fringe_weight) / (plain_unseen + fringe_weight)]
    if sums.position[0]:  # lists are often in an order that goes with the degree
        rows.append(np.exp(sums.position / sums.steps))
    return np.log(rows)


def _statistics_from_links(sums: Sums) -> Floats:
    """Where the fringe's size is unknown, the rate is (its edges to the visited, as steps met them) / (all such)."""
    unvisited, weight = sums.in_fringe + sums.in_unseen, sums.size_met + sums.unseen_met
    rate = (np.maximum(sums.links_met, 0) + (weight + 1) / (unvisited + 1) / 2) / np.maximum(sums.fringe_links, 1)
    vertices = np.maximum(sums.listed + weight / rate, sums.steps) / sums.steps
    edges = (sums.volume + unvisited / rate) * (sums.moves + 1) / (sums.steps + 1) / sums.steps / 2
    rows = [vertices, edges, 2 * edges / vertices]
    if (expected := sums.volume * rate)[0] >= FEWEST_EVENTS:
        rows.append(np.maximum(sums.steps - unvisited, 1) / expected)
    return np.log(rows)
