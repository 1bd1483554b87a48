"""From the evidence to estimates and intervals.

The fringe's known size, over the steps that fell in it, gives the rate at which steps sample the graph; that rate
scales up the steps that fell outside. Each control is the logarithm of a ratio of two estimates of one thing, so
it should be 0, and what it is instead predicts part of the error. That part is taken off.
"""

from dataclasses import dataclass

import numpy as np

from graphgauge.methods.auto.blocks import Floats
from graphgauge.methods.auto.evidence import Evidence, Sums

TARGETS = 3
"""Vertices, edges and mean degree."""


@dataclass(frozen=True, slots=True)
class Fit:
    logs: Floats
    """Of the vertices, the edges and the mean degree."""
    errors: Floats
    """Their standard errors."""
    freedom: Floats
    """The degrees of freedom behind each error."""
    unseen_share: float
    """Of the vertices, those that no list has named."""


def fit(evidence: Evidence) -> Fit:
    total = evidence.sums.sum(axis=1)
    nudges = 1e-6 * np.maximum(abs(total), 1)
    values = _statistics(Sums(*np.column_stack([total, total[:, None] + np.diag(nudges)])))
    value, slopes = values[:, 0], (values[:, 1:] - values[:, :1]) / nudges
    residuals = slopes @ evidence.sums
    residuals -= residuals.sum(axis=1)[:, None] * evidence.sums[0] / total[0]
    own = residuals @ evidence.closeness @ residuals.T + slopes @ evidence.unreadable @ slopes.T
    mutual = slopes @ evidence.mutual @ slopes.T
    covariance = own + (mutual + mutual.T) / 2
    controls = covariance[TARGETS:, TARGETS:]
    ridge = np.diag(0.05 * own.diagonal()[TARGETS:] + 1e-9)
    weights = np.column_stack([np.eye(TARGETS), -np.linalg.solve(controls + ridge, covariance[TARGETS:, :TARGETS]).T])
    variance = np.maximum((weights @ covariance @ weights.T).diagonal(), (weights @ own @ weights.T).diagonal())
    logs, sums = weights @ value, Sums(*total)
    return Fit(
        logs, 1.25 * np.sqrt(variance), np.full(TARGETS, 15.0), float(1 - sums.listed / sums.steps / np.exp(logs[0]))
    )


def _statistics(sums: Sums) -> Floats:
    """The logarithms of the targets, then the controls."""
    listed_degree = (sums.fresh_degrees + 1) / (sums.fresh + 1)
    in_fringe = np.maximum(sums.in_fringe - sums.luck, 0.5)
    in_unseen = np.maximum(sums.in_unseen + sums.luck, 0)
    fringe_weight = (sums.size_met + 1 / listed_degree) / (sums.in_fringe + 1)
    unseen_weight = (sums.unseen_met + fringe_weight) / (sums.in_unseen + 1)
    rate = fringe_weight * in_fringe / np.maximum(sums.fringe_size, 1)
    vertices = np.maximum(sums.listed + unseen_weight * in_unseen / rate, sums.steps) / sums.steps
    edges = (sums.volume + (in_fringe + in_unseen) / rate) * (sums.moves + 1) / (sums.steps + 1) / sums.steps / 2
    link_rate = (sums.links_met + fringe_weight / 2) / np.maximum(sums.fringe_links, 1)
    rows = [
        vertices,
        edges,
        2 * edges / vertices,
        rate / link_rate,
        (in_fringe + 0.5) / (sums.in_fringe + 0.5),
        (sums.volume + in_fringe / rate) / np.maximum(sums.entries * listed_degree, 1),
    ]
    if sums.fringe_hints[0] > 0:
        rows.append(rate * sums.fringe_hints / (in_fringe * (sums.hints_met + 1) / (sums.in_fringe + 1)))
        rows.append(np.exp(sums.hinted_luck / (sums.size_met + sums.unseen_met + 1)))
    return np.log(rows)
