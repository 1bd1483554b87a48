"""Which profiles to look up: those of the vertices whose lists were read, in full batches where that can wait."""

from itertools import islice

from graphgauge.evidence.lookups import ProfilesKind
from graphgauge.evidence.replies import PageOf, ProfilesOf
from graphgauge.walks.known_graph import KnownGraph
from graphgauge.walks.paged_graph import PagedGraph

AT_ONCE = 256


class Profiles:
    """What is due follows from the replies that are read, so a run that is loaded needs no state for it."""

    def __init__(self, known: KnownGraph) -> None:
        self._known = known
        self._waiting: dict[int, None] = {}
        self._reads = self._parts = 0

    def due(self, room: float, *, all_of_them: bool) -> list[ProfilesOf[int]]:
        known, size = self._known, self._known.values.per_lookup
        if not size:
            return []
        parts = [*islice(reversed(known.parts), len(known.parts) - self._parts)][::-1]
        paged = [part.vertex for part in parts if isinstance(part, PageOf) and len(known.replies[part].neighbors)]
        whole = known.order[self._reads :]
        self._waiting |= dict.fromkeys(
            paged if isinstance(known, PagedGraph) else whole[known.degree[whole] > 0].tolist()
        )
        self._reads, self._parts = known.reads, len(known.parts)
        self._waiting = {vertex: None for vertex in self._waiting if not known.values.has_profile(vertex)}
        kind: ProfilesKind = "profiles"
        if not (waiting := list(self._waiting)) and all_of_them:
            kind, waiting = known.values.lookups.due_again(size)
        firsts = range(0, len(waiting) - (0 if all_of_them else size - 1), size)[: int(max(1, min(room, AT_ONCE)))]
        return [ProfilesOf(tuple(waiting[first : first + size]), kind) for first in firsts]
