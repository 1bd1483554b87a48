"""From overlaps and the number of edges to the distance D = 2m × overlap − 1, and to the step where it passes δ."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from graphgauge.methods.mixing.kernel import COPIES, Floats
from graphgauge.methods.mixing.overlap import Overlaps
from graphgauge.schema.findings import DistanceAt, Interval

WINDOW_LAG = 0.03
"""Where the distance falls faster than usual, its mean over a window passes δ late: by up to this share."""
UPWARD = 1.2
"""The overlap's interval reaches this much further up. Rare meetings and small traps add much to it, and a run that
misses them finds both the overlap and its error too small."""
REFUSED_ERROR = 0.2
"""Relative. The refused share is that of the walk's law, which is not yet the stationary one."""


@dataclass(frozen=True, slots=True)
class Band:
    """The distance at each measured step, between the ends of its interval."""

    steps: Floats
    low: Floats
    middle: Floats
    high: Floats
    slack: float

    def time(self, delta: float) -> Interval:
        """The first steps at which the band's lower edge, its middle and its upper edge are within δ."""
        low, middle, high = self.crossings(delta)
        floor = math.ceil(min(low, self.steps[-1]) * (1 - WINDOW_LAG)) or 1
        if math.isinf(high):
            return Interval(low=floor, high=None, guess=None if math.isinf(middle) else math.ceil(middle))
        return Interval(estimate=math.ceil(middle), low=floor, high=math.ceil(max(high, middle * (1 + self.slack))))

    def crossings(self, delta: float) -> tuple[float, float, float]:
        low, middle, high = (_crossing(self.steps, edge, delta) for edge in (self.low, self.middle, self.high))
        return min(low, _earliest_chord(self.steps, self.low, delta)), middle, high

    def spread(self, delta: float) -> float:
        """How far below the estimate the low end is, as a share of it. A pass may end before the high end."""
        low, middle, _ = self.crossings(delta)
        return math.log(min(middle, self.steps[-1]) / max(min(low, self.steps[-1]), 1))

    def curve(self) -> list[DistanceAt]:
        return [
            DistanceAt(steps=steps, distance=Interval(estimate=shown(middle), low=shown(low), high=shown(high)))
            for steps, low, middle, high in zip(self.steps, self.low, self.middle, self.high, strict=True)
        ]


def band(overlaps: Overlaps, edges: Interval, confidence: float) -> Band:
    """The two errors are taken as independent, and add in squares on logarithms."""
    assert edges.high is not None
    # A refused arc is no edge, but the walk that stays put there counts it in the stationary law.
    refused = min(overlaps.refused, 0.99)
    ratio = 2 * edges.figure / (1 - refused) * np.array(overlaps.values)
    own = np.hypot(stdtrit(COPIES - 1, (1 + confidence) / 2) * np.array(overlaps.errors), REFUSED_ERROR * refused)
    down = np.hypot(own, math.log(edges.figure / edges.low))
    up = np.hypot(UPWARD * own, math.log(edges.high / edges.figure))
    return Band(np.array(overlaps.steps), ratio * np.exp(-down) - 1, ratio - 1, ratio * np.exp(up) - 1, overlaps.slack)


def shown(distance: float) -> float:
    return float(f"{max(distance, 0):.4g}")


def _crossing(steps: Floats, distances: Floats, delta: float) -> float:
    if not (within := distances <= delta).any():
        return math.inf
    if (after := int(within.argmax())) == 0:
        return float(steps[0])
    above, below = distances[after - 1], max(distances[after], delta / 100)
    return float(
        steps[after - 1] + (steps[after] - steps[after - 1]) * math.log(above / delta) / math.log(above / below)
    )


def _earliest_chord(steps: Floats, distances: Floats, delta: float) -> float:
    """The first step at which a straight line between two of the points passes δ.

    The true distance is convex, so it passes no later than that. A curve that lies flat and then drops is one whose
    copies all happened to stay on one side of a slow leak, and agreed with one another while they did.
    """
    before, after = np.nonzero(np.triu((distances[:, None] > delta) & (distances <= delta)))
    shares = (distances[before] - delta) / (distances[before] - distances[after])
    return float(np.min(steps[before] + shares * (steps[after] - steps[before]), initial=math.inf))
