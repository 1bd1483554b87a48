"""Which look-ups of profiles went unanswered, and whether a source stopped giving a field for a while.

Only vertices with a readable list are looked up, so each should have a profile. A ban or an outage of the look-up alone
passes the check of the lists, and may come in any form: a refusal, a part of a batch, or a reply without the fields.
But a whole community may lack a value too. A lapse shows in vertices that have it in one reply and not in another.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from graphgauge.walks.ids import with_room

ProfilesKind = Literal["profiles", "control", "again"]
"""A first look-up; one of vertices that had values, to see whether look-ups work; a second of those that had none."""

MOST_UNANSWERED = 0.25
UNLIKELY = 1e-9
WITHOUT_ANY, WITHOUT_ONE = 15, 60
"""The fewest replies in a row without any of the values, or without one, that are taken for a lapse. Neighbors often
lack the same value, so short runs are common."""
TELLING_LIST, LONG_LAPSE = 5, 0.05
"""The entries from which a list without a field may show a lapse, and the share of such lists that a lapse spans."""


def lapses(blank: Sequence[bool], shortest: float) -> list[int]:
    """The places in runs of blanks that are too long for chance, by the share of blanks outside them."""
    runs = [[*places] for is_blank, places in groupby(range(len(blank)), blank.__getitem__) if is_blank]
    found, blanks, others = list[int](), sum(blank), len(blank)
    for run in sorted(runs, key=len, reverse=True):
        blanks, others = blanks - len(run), others - len(run)
        if len(run) < shortest or not others or len(run) * math.log((blanks + 1) / (others + 2)) > math.log(UNLIKELY):
            break
        found += run
    return found


@dataclass
class Lookups:
    """Doubted profiles are asked for a second time, once a control has shown that look-ups work."""

    _absent: list[int] = field(default_factory=list)
    _given: dict[int, frozenset[str]] = field(default_factory=dict)
    """In the order of reading, each with the attributes for which it had a value."""
    _names: set[str] = field(default_factory=set)
    _asked_twice: set[int] = field(default_factory=set)
    _recovered: set[int] = field(default_factory=set)
    _still_blank: set[int] = field(default_factory=set)
    _controlled_at: int = -1
    """The `count` at the last control."""
    _works: bool = False

    def note(
        self, kind: ProfilesKind, asked: Sequence[int], given: Sequence[int], values: Mapping[str, Sequence[object]]
    ) -> None:
        self._names.update(values)
        had = {
            vertex: frozenset(name for name, each in values.items() if each[place] is not None)
            for place, vertex in enumerate(given)
        }
        if kind == "profiles":
            self._absent += sorted({*asked} - {*given})
            self._given |= had
            return
        self._asked_twice.update(asked)
        if kind == "control":
            self._controlled_at = self.count
            self._works = all(each in had and had[each] >= self._given[each] for each in asked)
            return
        for vertex, names in had.items():
            (self._recovered if names - self._given.get(vertex, frozenset()) else self._still_blank).add(vertex)

    @property
    def count(self) -> int:
        return len(self._absent) + len(self._given)

    @property
    def failed(self) -> bool:
        return len(self.unanswered()) > MOST_UNANSWERED * self.count

    def unanswered(self) -> list[int]:
        """A blank that is blank again is believed, unless some second look-up has shown that there are lapses."""
        believed = set() if self._recovered else self._still_blank
        blank = [vertex for vertex in self._in_lapses()[0] if vertex not in believed]
        return [vertex for vertex in (*self._absent, *blank) if vertex not in self._recovered]

    def due_again(self, per_lookup: int) -> tuple[ProfilesKind, list[int]]:
        """After a control that failed, nothing is due until more profiles have been read."""
        blank, lapsing = self._in_lapses()
        doubted = [vertex for vertex in (*self._absent, *blank) if vertex not in self._asked_twice]
        if self._controlled_at == self.count or not doubted:
            return "again", doubted if self._works else []
        telling = (
            each for each, had in self._given.items() if had and had >= lapsing and each not in self._asked_twice
        )
        return "control", [*islice(telling, per_lookup)]

    def _in_lapses(self) -> tuple[list[int], set[str]]:
        """The vertices in runs of blanks, and the attributes that have such runs of their own."""
        vertices, had = list(self._given), self._given.values()
        by_name = {name: lapses([name not in each for each in had], WITHOUT_ONE) for name in self._names}
        places = set(lapses([not each for each in had], WITHOUT_ANY) if by_name else ()).union(*by_name.values())
        return [vertices[place] for place in sorted(places)], {name for name, some in by_name.items() if some}


@dataclass
class ListedFields:
    _blank: dict[str, list[NDArray[Any] | None]] = field(default_factory=lambda: defaultdict(list))
    """For each attribute and each list of some length: its entries, if none had a value."""
    _valued: dict[str, NDArray[np.bool_]] = field(default_factory=lambda: defaultdict(lambda: np.zeros(0, np.bool_)))
    """For each attribute and vertex, whether any list gave a value."""

    def note(self, vertices: NDArray[Any], values: Mapping[str, Sequence[object]]) -> None:
        for name, each in values.items():
            if len(each) >= TELLING_LIST:
                self._blank[name].append(vertices if each[0] is None and each.count(None) == len(each) else None)

    def note_valued(self, name: str, vertices: NDArray[Any], size: int) -> None:
        self._valued[name] = with_room(self._valued[name], size)
        self._valued[name][vertices] = True

    def lapsed(self) -> list[str]:
        return [name for name in self._blank if self._has_lapsed(name)]

    def _has_lapsed(self, name: str) -> bool:
        lists = self._blank[name]
        places = lapses([each is not None for each in lists], max(WITHOUT_ONE, LONG_LAPSE * len(lists)))
        return any(self._valued[name][lists[place]].any() for place in places)
