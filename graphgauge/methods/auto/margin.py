"""How much the blocks just beyond the margin still know of a step's surroundings.

A walk that lingers in a pocket lists the pocket's small vertices, and its next block then finds them in the fringe
instead of among the unseen. Let S(m) be the sum of 1/d over the steps that some block more than m away listed or
visited. The vertices are estimated as about (a count) x (sum of 1/d over all steps) / S(m), so if a share of S(m) is
owed to nearness, the estimate is too low by that share.

Without nearness, each pair of steps that narrowing the margin brings in adds as much to S as a distant pair does.
What a distant pair adds is measured by leaving one distant block out. The excess is the rest:

    excess(m) = (S(m) - S(WIDEST) - pairs between the two margins x what a distant pair adds) / S(m)
"""

from typing import NamedTuple

import numpy as np

from graphgauge.methods.auto.blocks import Far
from graphgauge.methods.auto.mixing import MARGINS, WIDEST
from graphgauge.methods.auto.survey import Survey

TOLERATED_EXCESS = 0.03
"""A wider margin has a larger variance, so an excess below this is left in, and added to the interval instead."""


class Margin(NamedTuple):
    blocks: int
    excess: float
    """What remains at this margin, less its standard error: the share by which the counts may be too low."""


class _Meetings(NamedTuple):
    weight: float
    squares: float
    pairs: float
    gain: float
    """What one distant pair adds to the weight."""


def widened(survey: Survey, least: int) -> Margin:
    """The narrowest margin from `least` on whose excess can be tolerated, or else the widest."""
    distant = _meetings(survey, WIDEST)
    for margin in (each for each in MARGINS if each >= least):
        near = _meetings(survey, margin)
        pairs = near.pairs - distant.pairs
        surplus = near.weight - distant.weight - pairs * (near.gain + distant.gain) / 2
        excess = max(surplus - np.sqrt(max(near.squares - distant.squares, 0)), 0) / max(near.weight, 1e-9)
        if excess <= TOLERATED_EXCESS:
            break
    return Margin(margin, float(excess))


def _meetings(survey: Survey, margin: int) -> _Meetings:
    blocks = survey.blocks
    counts = blocks.depth > 0
    weights = counts[blocks.of_step] / survey.degree
    pairs = np.outer(blocks.steps * counts, blocks.steps)
    distant = blocks.distance > WIDEST
    tables = Far(blocks, margin).unseen(blocks.of_step, survey.listed_by[survey.steps.at], weights, weights**2)
    weight, squares = tables[0], tables[1][:, -1].sum()
    return _Meetings(
        weight=weights.sum() - weight[:, -1].sum(),
        squares=weights @ weights - squares,
        pairs=float(pairs[blocks.distance > margin].sum()),
        gain=(weight[:, :-1] - weight[:, -1:])[distant].sum() / max(float(pairs[distant].sum()), 1),
    )
