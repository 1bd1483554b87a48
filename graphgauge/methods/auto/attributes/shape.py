"""The rest of a paper's first table: the degrees' intervals, clustering, reciprocity and the mean out-degree."""

import math

import numpy as np
lazy from scipy.sparse import coo_array

from graphgauge.methods.auto.attributes.intervals import Reach, heavy_draw, share_reach, skewed
from graphgauge.methods.auto.attributes.stretches import Stretches
from graphgauge.methods.auto.blocks import Floats
from graphgauge.schema.findings import DegreeBin, Interval
from graphgauge.walks.known_graph import IntArray, KnownGraph
from graphgauge.walks.nonbacktracking import NOWHERE
from graphgauge.walks.page_walker import PageSteps

NEGLIGIBLE_REFUSALS = 0.005
"""Of a vertex's entries, on average. With more, its neighbors in the population cannot be told from its list."""
MOST_EDGES, MOST_PATHS = 2_000_000, 20_000_000
"""What an exact count of triangles may go through; the paths have two edges. It bounds the time and the memory."""
_CHUNK = 1 << 18


def degrees_with_intervals(bins: list[DegreeBin], walks: Stretches | None) -> list[DegreeBin]:
    """`walks` is None for an exact count."""
    if walks is None:
        return [each.model_copy(update={"share_low": each.share, "share_high": each.share}) for each in bins]
    if not _lists_are_neighbors(walks):
        return bins
    known, total = walks.known, walks.weight.sum()
    vertices, vertex = np.unique(walks.steps.at, return_inverse=True)
    lengths, heavy = known.list_lengths(vertices)[vertex], heavy_draw(walks.weight / total)
    # Past the first pages, a neighbor that is on both sides cannot be told from two.
    longest = known.access.page_size if isinstance(walks.steps, PageSteps) and known.access.sides == 2 else None
    found = []
    for each in bins:
        _, residuals = walks.mean(((each.low <= lengths) & (lengths <= each.high)).astype(float), walks.weight)
        draws = each.share * heavy, (1 - each.share) / max(each.low, 1) / total
        share = skewed(walks.reach(walks.by_block(residuals)), *draws, walks.confidence).around(each.share, 0, 1)
        ends = {"share_low": share.low, "share_high": share.high}
        found.append(each if longest and each.high > longest else each.model_copy(update=ends))
    return found


def sampled_clustering(walks: Stretches) -> Interval | None:
    """The mean of each vertex's share of neighbor pairs that are joined, which is 0 below two neighbors.

    A step that does not turn back comes and goes by a pair drawn evenly (after Hardiman and Katzir, 2013). Whether that
    is joined shows in a whole list, and not in one page.
    """
    known, steps = walks.known, walks.steps
    if isinstance(steps, PageSteps) or not _lists_are_neighbors(walks):
        return None
    weight = walks.weight * (steps.came != NOWHERE)
    pairs = np.flatnonzero((weight > 0) & (steps.came != steps.tried) & steps.moved & np.roll(steps.moved, 1))
    one, other = steps.came[pairs], steps.tried[pairs]
    swapped = known.degree[other] < known.degree[one]
    shorter, sought = np.where(swapped, other, one), np.where(swapped, one, other)
    joined = np.zeros(len(weight))
    for part in np.split(np.arange(len(pairs)), np.flatnonzero(np.diff(known.degree[shorter].cumsum() // _CHUNK)) + 1):
        place = part.repeat(known.degree[shorter[part]])
        joined[pairs[place[known.targets[known.arcs(shorter[part])] == sought[place]]]] = 1
    return _share(walks, joined, weight)


def counted_clustering(known: KnownGraph, members: IntArray) -> Interval | None:
    """None if it would take too long."""
    if known.volume > 2 * MOST_EDGES:
        return None
    arcs, number = known.arcs(members), np.full(known.size, -1)
    number[members] = np.arange(len(members))
    ends = np.array([np.repeat(number[members], known.degree[members]), number[known.targets[arcs]]])
    ends = ends[:, (ends[1] >= 0) & ~(known.refused[arcs] & known.access.mutual_only)]
    # Each edge points to its end with the longer list, which keeps the paths of length two few.
    rank = known.degree[members].argsort(kind="stable").argsort()
    ends = np.sort(rank[ends], axis=0)
    upward = coo_array((np.ones(ends.shape[1], np.int32), ends), (len(members),) * 2).tocsr().sign()
    above, below = upward.sum(axis=1), upward.sum(axis=0)
    if above @ (above + below) > MOST_PATHS:
        return None
    by_outer_ends, by_upper_ends = (upward @ upward) * upward, (upward.T @ upward) * upward
    triangles = by_outer_ends.sum(axis=1) + by_outer_ends.sum(axis=0) + by_upper_ends.sum(axis=1)
    degrees = above + below
    return Interval.exactly(float(np.mean(2 * triangles / np.maximum(degrees * (degrees - 1), 1))))


def sampled_reciprocity(walks: Stretches) -> Interval | None:
    """The share of links that are returned. It takes both lists of a directed network."""
    known, steps = walks.known, walks.steps
    if isinstance(steps, PageSteps):  # these steps follow links, each as often as any other
        arrived = walks.used * np.roll(steps.moved, 1) * (steps.came != NOWHERE)
        return _share(walks, steps.twins, 1.0 * arrived) if known.access.sides == 2 else None
    if (flags := _both_ways(known, steps.at)) is None:
        return None
    if known.refusals:
        moves = zip(flags, steps.at.tolist(), steps.tried.tolist(), strict=True)
        mutual = [own[known.neighbors(at) == tried].any() for own, at, tried in moves]
    else:
        mutual = [np.count_nonzero(own) / len(own) for own in flags]
    pairs = _share(walks, np.array(mutual, float), (walks.used & steps.moved).astype(float))
    return Interval(**{end: round(_of_links(getattr(pairs, end)), 6) for end in ("estimate", "low", "high")})


def counted_reciprocity(known: KnownGraph, members: IntArray) -> Interval | None:
    if (flags := _both_ways(known, members)) is None:
        return None
    inside = known.member[known.targets[known.arcs(members)]]
    return Interval.exactly(_of_links(float(np.concatenate(flags)[inside].mean()))) if inside.any() else None


def mean_out_degree(mean_degree: Interval, reciprocity: Interval) -> Interval:
    """A mutual pair is one edge and two links, so the links are 2 edges / (2 - reciprocity)."""
    assert mean_degree.high is not None and reciprocity.high is not None and reciprocity.estimate is not None
    degree, divisor = mean_degree.figure, 2 - reciprocity.estimate
    if mean_degree.low == mean_degree.high and reciprocity.low == reciprocity.high:
        return Interval.exactly(degree / divisor)
    down = math.hypot((degree - mean_degree.low) / divisor, degree / divisor - degree / (2 - reciprocity.low))
    up = math.hypot((mean_degree.high - degree) / divisor, degree / (2 - reciprocity.high) - degree / divisor)
    return Reach(down, up).around(degree / divisor, 0)


def _both_ways(known: KnownGraph, vertices: IntArray) -> list[Floats] | None:
    if known.access.sides == 1:
        return None
    flags = [known.replies[vertex].both_ways for vertex in vertices.tolist()]
    return None if any(own is None for own in flags) else list(map(np.asarray, flags))


def _of_links(share_of_edges: float) -> float:
    return 2 * share_of_edges / (1 + share_of_edges)


def _share(walks: Stretches, values: Floats, weight: Floats) -> Interval:
    share, residuals = walks.mean(values, weight)
    reach = walks.reach(walks.by_block(residuals))
    return share_reach(reach, share, heavy_draw(weight / weight.sum()), walks.confidence).around(share, 0, 1)


def _lists_are_neighbors(walks: Stretches) -> bool:
    return bool(walks.weight @ ~walks.steps.moved <= NEGLIGIBLE_REFUSALS * walks.weight.sum())
