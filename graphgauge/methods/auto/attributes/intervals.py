"""Intervals from residuals: each part of the evidence's share of an estimate's error."""

import math
from typing import NamedTuple

import numpy as np
lazy from scipy.special import ndtri, stdtrit

from graphgauge.methods.auto.blocks import Floats
from graphgauge.schema.findings import Interval

DIGITS = 6
LEAST_CORRELATION = 0.3
"""A pocket that the walks missed lowers both the size and its own group's share, and leaves no sign of that."""


class Reach(NamedTuple):
    """How far an interval goes each way from its estimate."""

    down: float
    up: float

    def around(self, estimate: float, least: float = -math.inf, most: float = math.inf) -> Interval:
        low, middle, high = (
            float(f"{min(max(each, least), most):.{DIGITS}g}")
            for each in (estimate - self.down, estimate, estimate + self.up)
        )
        return Interval(estimate=middle, low=low, high=high)


def student_reach(residuals: Floats, smoothed: Floats, confidence: float) -> float:
    """`smoothed` has, for each part, the residuals of all parts times how far their errors go with its own.

    An error that a few parts carry is itself unsure, so it gets few degrees of freedom (Satterthwaite).
    """
    squares = (smoothed / (abs(smoothed).max() or 1)) ** 2 + 1e-30
    freedom = squares.sum() ** 2 / (squares**2).sum()
    return math.sqrt(abs(residuals @ smoothed)) * float(stdtrit(max(freedom, 2), (1 + confidence) / 2))


def skewed(reach: float, downward: float, upward: float, confidence: float) -> Reach:
    """Allows for draws that were missed: `upward` is how much one such draw would have raised the estimate.

    Were the truth higher by x, made of such draws, the variance would be higher by that times x. So each end solves
    x^2 = reach^2 + z^2 draw x, as Wilson's interval does. It keeps a group that was never met from being 0 to 0.
    """
    down, up = (max(draw, 0) * float(ndtri((1 + confidence) / 2)) ** 2 / 2 for draw in (downward, upward))
    return Reach(down + math.hypot(down, reach), up + math.hypot(up, reach))


def share_reach(reach: float, share: float, draw: float, confidence: float) -> Reach:
    """`share` is that among the draws, and `draw` the weight of one."""
    return skewed(reach, draw * (2 * share - 1), draw * (1 - 2 * share), confidence)


def mean_reach(reach: float, residuals: Floats, confidence: float) -> Reach:
    draw = heavy_draw(residuals)
    return skewed(reach, -draw, draw, confidence)


def heavy_draw(weights: Floats) -> float:
    """The size of the draws that carry the variance, with the sign of their skew."""
    largest = float(abs(weights).max(initial=0))
    return largest and largest * float(np.sum((weights / largest) ** 3) / np.sum((weights / largest) ** 2))


def count_of(share: Interval, vertices: Interval, correlation: float) -> Interval:
    """The product of the two. Their errors' correlation is taken to be at least `LEAST_CORRELATION`."""
    assert share.estimate is not None and share.high is not None
    if not (vertices.estimate and vertices.high):
        guess = round(share.estimate * vertices.figure)
        return Interval(guess=guess, low=math.floor(share.low * vertices.low), high=None)

    def joined(of_size: float, of_share: float) -> float:
        return math.sqrt(of_size**2 + of_share**2 + 2 * max(correlation, LEAST_CORRELATION) * of_size * of_share)

    count = share.estimate * vertices.estimate
    down = joined(share.estimate * (vertices.estimate - vertices.low), vertices.estimate * (share.estimate - share.low))
    up = joined(share.estimate * (vertices.high - vertices.estimate), vertices.high * (share.high - share.estimate))
    low, high = max(count - down, share.low * vertices.low), min(count + up, vertices.high)
    return Interval(estimate=round(count), low=math.floor(low), high=math.ceil(high))
