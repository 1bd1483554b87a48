"""What a result lacks where the source failed on a vertex, or refused its list part-way.

Private accounts, and hubs past the job's own limit, are outside the population that the user asked for. These are
inside it. The estimates leave them out, so the upper ends must allow for them.
"""

import math
from dataclasses import dataclass

from graphgauge.schema.findings import Findings
from graphgauge.walks.hubs import links_to, stated_lengths
from graphgauge.walks.known_graph import KnownGraph


@dataclass(frozen=True, slots=True)
class Allowance:
    vertices: float
    edges: float
    cause: str


def for_failures(findings: Findings, known: KnownGraph) -> Allowance | None:
    """Twice what the failed vertices hold, if their share of all ends of edges is their share of the entries read.

    Those that the walks did not meet are taken to be as common as the others are among the lists read.
    """
    if not (failed := known.skipped.broken):
        return None
    links = links_to(known, [each for each in known.order.tolist() if known.replies[each].unreadable == "broken"])
    share = links / max(known.volume, 1) + (0 if known.exhausted else failed / len(known.opened))
    vertices, edges = _figures(findings, known)
    cause = (
        f"The source kept failing on {failed:,} of the vertices met. A large part of the network that is reached "
        "through those alone would go unseen. The estimates also lack those vertices and their links"
    )
    return Allowance(2 * (failed + share * vertices), 2 * (2 * share * edges), cause)


def for_cut_hubs(findings: Findings, known: KnownGraph) -> Allowance | None:
    """Their stated lengths, each over its chance of being met. Infinite where one is not stated, or all else is read.

    A count that has read everything else is no sample, and a whole community may lie behind one of them.
    """
    if not (known.skipped.too_long or known.skipped.broken):
        return None
    served = {each: count for each in known.order.tolist() if (count := known.replies[each].cut_after) is not None}
    if not served:
        return None
    stated, (_, edges) = stated_lengths(known), _figures(findings, known)
    lengths = [stated.get(hub, 0) for hub in served]
    depth = f", after {min(served.values()):,} entries or more" if all(served.values()) else ""
    cause = f"The source refused {len(served):,} of the lists part-way{depth}, so those vertices are left out"
    if known.exhausted or not all(lengths):
        return Allowance(math.inf, math.inf, cause)
    hidden = sum(length / -math.expm1(-len(known.opened) * length / (2 * edges + length)) for length in lengths)
    return Allowance(hidden, hidden, cause)


def _figures(findings: Findings, known: KnownGraph) -> tuple[float, float]:
    seen = known.seen()
    vertices, edges = findings.vertices, findings.edges
    return vertices.figure if vertices else seen.vertices, edges.figure if edges else seen.edges
