"""Whether the walks move on fast enough for a share, which is less than the size asks of them.

A size needs walks that meet, and a share does not. What spoils a share is a walk that stays in one pocket, since a
pocket is often of one group. That shows without any meeting of distant blocks. Take the steps at vertices that no
distant block listed. Their *lingering* is the share which blocks nearby, the next ones aside, did list: the walk was
still, or again, in the same place. It stays high on roads and on the web however long the walks are.

A large community has no such sign, since a walk in it keeps finding new vertices. But if it is of one group, the walks
seldom cross that group's border, and each stay on one side is worth a single draw.
"""

import math
from typing import NamedTuple

lazy from scipy.special import stdtrit

from graphgauge.methods.auto.assessment import TOO_FEW, UNMIXED, Assessment
from graphgauge.methods.auto.mixing import WIDEST
from graphgauge.methods.auto.survey import Survey

FEWEST_STEPS = 200
MOST_LINGERING = 0.3
FEWEST_CHANGES = 4
"""Of an attribute's value along the walks. With fewer, they may never have left a community that has one value."""
MADE_UP_CROSSINGS = 4


class Crossings(NamedTuple):
    """Of a group's border."""

    times: int
    moves: int
    share: float
    """Of the steps that were inside."""

    @property
    def likeness(self) -> float:
        """Of neighbors: 0 if by chance alone, 1 if no move crosses. A group seldom met counts as close-knit."""
        by_chance = 2 * self.moves * self.share * (1 - self.share)
        return max(0.0, 1 - self.times / (by_chance + MADE_UP_CROSSINGS))

    def reach(self, confidence: float) -> float:
        """In a chain of two states that crosses so often, the share p has variance (2pq)^2 / times - pq / moves.

        Stretches of a walk cannot show this variance if a stay outlasts many of them.
        """
        spread, times = self.share * (1 - self.share), max(self.times, 1)
        variance = max(4 * spread**2 / times - spread / max(self.moves, 1), 0)
        return math.sqrt(variance) * float(stdtrit(times, (1 + confidence) / 2))


def lingering(survey: Survey) -> float:
    used = survey.blocks.depth > 0
    return 1 - float(survey.unseen_steps(1) @ used) / max(float(survey.unseen_steps(WIDEST) @ used), 1)


def may_have_shares(assessment: Assessment, steps: int) -> bool:
    """Of a lower bound. Enclosed walks, one-way lists and starts that disagree speak against a share too."""
    return bool(assessment.basis) and assessment.objection in (TOO_FEW, UNMIXED) and steps >= FEWEST_STEPS
