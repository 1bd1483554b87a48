"""What was left out with the hubs whose lists were too long to read."""

import numpy as np

from graphgauge.evidence.replies import PageOf
from graphgauge.schema.findings import BehindCut
from graphgauge.walks.known_graph import KnownGraph


def stated_lengths(known: KnownGraph) -> dict[int, float]:
    """Of the hubs that were met; 0 where the source states none, or no more than it served."""
    stated: dict[int, float] = {}
    for need in known.read_needs() if known.skipped.too_long else ():
        if (listing := known.replies.get(need)) and listing.unreadable == "too_long":
            hub = need.vertex if isinstance(need, PageOf) else need
            assert isinstance(hub, int)
            claim = float(
                np.nanmax([listing.total or 0, known.counts.get(hub, 0), known.hint[hub], stated.get(hub, 0)])
            )
            stated[hub] = claim * (claim > (listing.cut_after or 0))
    return stated


def links_to(known: KnownGraph, vertices: list[int]) -> int:
    """In the members' lists."""
    members = known.order[known.member[known.order]]
    return int(np.isin(known.targets[known.arcs(members)], vertices).sum())


def behind_cut(known: KnownGraph) -> BehindCut | None:
    """From the stated lengths of the hubs that were met; None if none was met, or if one's length is not stated.

    Each entry of a hub's list is an edge that is left out. It leads to a vertex that is lost with the hub, or to one
    that is counted all the same, as are those whose own lists were read.
    """
    if not (stated := stated_lengths(known)) or not all(stated.values()):
        return None
    from_members = links_to(known, list(stated))
    edges = max(round(sum(stated.values())), from_members)
    return BehindCut(edges=edges, most_vertices=len(stated) + edges - from_members)
