"""The degree distribution of the population, in bins that double. An entry that cannot be read is no neighbor."""

import numpy as np
lazy from scipy.special import bdtr

from graphgauge.methods.auto.blocks import Floats
from graphgauge.schema.findings import DegreeBin
from graphgauge.walks.known_graph import IntArray, KnownGraph
from graphgauge.walks.nonbacktracking import NOWHERE, Steps

PRIOR_TRIES = 20
"""Each bin's readable share starts from so many tries at the share of all bins."""


def sampled_distribution(known: KnownGraph, steps: Steps) -> list[DegreeBin]:
    """From a walk's steps, which meet a vertex in proportion to the length of its list.

    If a share p of the entries of such lists are neighbors, a list of d entries has Binomial(d, p) of them, and at
    least one if the vertex belongs to the population.
    """
    vertices, visits = np.unique(steps.at, return_counts=True)
    lengths, length = np.unique(known.list_lengths(vertices), return_inverse=True)
    # Whole numbers are added up first, so that the order of the vertices' numbers cannot show in the last digit.
    kinds, kind = np.unique([length, known.slots[vertices]], axis=1, return_inverse=True)
    found = np.bincount(kinds[0], np.bincount(kind, visits) / kinds[1]).astype(float)
    if (is_edge := steps.edge_ends > 0).all():
        return _binned(np.frexp(lengths)[1], found)
    # Only the first try after a move is a fair draw from the entries that the walker did not come in by.
    fair = np.roll(steps.moved, 1) & (steps.came != NOWHERE) & (known.slots[steps.at] > 1)
    bins = np.frexp(known.slots[steps.at][fair])[1]
    edges, tries = np.bincount(bins, is_edge[fair], 64), np.bincount(bins, minlength=64)
    readable = (edges + PRIOR_TRIES * (edges.sum() + 1) / (tries.sum() + 1)) / (tries + PRIOR_TRIES)
    tops = 2 ** np.arange(int(lengths.max()).bit_length() + 1) - 1
    at_most = bdtr(np.minimum(tops, lengths[:, None]), lengths[:, None], readable[np.frexp(lengths)[1], None])
    weights = (found / (1 - at_most[:, 0])) @ np.diff(at_most)
    return _binned(np.arange(1, len(tops)), weights * (weights > 1e-9 * weights.sum()))


def exact_distribution(known: KnownGraph) -> list[DegreeBin]:
    """Of a population that has been read in full."""
    members = known.order[known.member[known.order]]
    degrees = known.degree[members]
    if known.refusals:
        arcs, owners = known.arcs(members), np.repeat(members, degrees)
        refused, targets = known.refused[arcs], known.targets[arcs]
        one_way = refused & known.member[targets] & (not known.access.mutual_only)
        ends = np.concatenate([owners[~refused | one_way], targets[one_way]])
        degrees = np.bincount(ends, minlength=known.size)[members]
    return _binned(np.frexp(degrees)[1], np.ones(len(degrees)))


def _binned(bins: IntArray, weights: Floats) -> list[DegreeBin]:
    """A degree's bin is its number of binary digits."""
    shares = np.bincount(bins, weights) / weights.sum()
    return [DegreeBin(low=2**bits // 2, high=2**bits - 1, share=share) for bits, share in enumerate(shares) if share]
