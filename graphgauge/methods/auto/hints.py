"""Which of the degrees that a source claims are worth using."""

import numpy as np

from graphgauge.methods.auto.blocks import Floats
from graphgauge.walks.atlas import Atlas, IntArray

AGREEMENT = 0.8
"""The share of hints that must lie within a factor of two of the degrees read, after scaling."""


def usable_hints(atlas: Atlas, visited: IntArray) -> Floats | None:
    """Hints on the scale of degrees, 0 where there is none; or None if they say little about the lists read."""
    claimed, degrees = atlas.hint[visited].astype(float), atlas.degree[visited]
    given = np.isfinite(claimed) & (claimed > 0)
    if 2 * np.count_nonzero(given) < len(visited):
        return None
    ratios = claimed[given] / degrees[given]
    scale = float(np.median(ratios))
    if np.mean(abs(np.log2(ratios / scale)) <= 1) < AGREEMENT:
        return None
    # One absurd count on a vertex that no walk meets must not outweigh the whole fringe.
    hints: Floats = np.nan_to_num(atlas.hint[: atlas.size].astype(float) / scale).clip(0, degrees.max())
    return hints
