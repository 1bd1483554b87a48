"""The attributes' values by vertex number, and their division into groups."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphgauge.evidence.lookups import ListedFields, Lookups, ProfilesKind
from graphgauge.schema.attributes import (
    LONGEST_TEXT,
    MISSING,
    MOST_GROUPS,
    OTHER,
    Attribute,
    as_text,
    place_of,
    seconds_of,
)
from graphgauge.walks.ids import with_room

Value = str | float | None

MOST_TEXTS = 10_000
"""Distinct texts that are told apart. Later ones go straight to `OTHER`."""
MOST_NUMBERS_AS_GROUPS = 12
FEWEST_TO_NAME = 5
"""Among too many values, one that fewer vertices have may be a person's name, and is not shown."""
LARGEST = 1e100
UNKNOWN = -1
BATCH = 8_192
"""Entries whose values are taken in at once, which is much quicker than list by list."""

_UNKNOWN, _NUMBER, _DATE, _MISSING, _OTHER = range(5)
_LIKE_A_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_LIKE_A_NUMBER = re.compile(r"[-+]?((0|[1-9]\d{0,14})(\.\d+)?|\.\d+)([eE][-+]?\d\d?)?")
_LIKE_A_MEASURE = re.compile(r"(?i)[-+]?[.,]?\d[\d.,]*(e[-+]?\d+)?|\d{4}-\d\d-\d\d.*|true|false")
_NO_VALUE = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", "-", "."})
_FLAGS = {True: "true", False: "false", None: None}


def plain_values(values: list[Any]) -> list[Value]:
    """As they are stored: numbers, short texts and None."""
    kinds = set(map(type, values))
    if kinds <= {bool, type(None)}:
        return list(map(_FLAGS.__getitem__, values))
    if kinds == {int} and min(values) > -LARGEST and max(values) < LARGEST:
        return values
    if kinds == {str} and all(values) and max(map(len, values)) <= LONGEST_TEXT and "".join(values).isascii():
        return values
    return list(map(_plain, values))


def _plain(value: Any) -> Value:
    value = value.tolist() if hasattr(value, "tolist") else value
    if type(value).__name__ in ("NAType", "NaTType"):  # how pandas writes a missing value
        return None
    value = float(value) if isinstance(value, Decimal) else value
    if type(value) in (int, float):
        return value if abs(value) < LARGEST else None
    if isinstance(value, list | tuple | set):
        value = ", ".join(sorted(map(as_text, value)))
    elif isinstance(value, dict):
        value = json.dumps(value, default=str)
    elif isinstance(value, date):
        value = value.isoformat()
    return None if value is None else as_text(value)[:LONGEST_TEXT].encode(errors="replace").decode() or None


def number_in(text: str) -> float | None:
    return float(text) if _LIKE_A_NUMBER.fullmatch(text) else None


def missing_words(texts: Iterable[str], *, among_measures: bool = False) -> set[str]:
    """Words such as "n/a" mean a missing value among numbers, dates or flags, and themselves among other text."""
    counts = Counter(texts)
    void = {text for text in counts if text.strip().lower() in _NO_VALUE}
    if not void or among_measures:
        return void
    measures = sum(count for text, count in counts.items() if _LIKE_A_MEASURE.fullmatch(text))
    return void if 2 * measures > sum(counts[text] for text in counts.keys() - void) else set()


def is_a_word(text: str) -> bool:
    """Such as "unknown". Text with a digit, such as "1.2k" or "3+", may be a number that a mean must not leave out."""
    return not any(map(str.isdigit, text))


@dataclass(frozen=True, slots=True)
class Grouped:
    """An attribute as the estimators and a trace have it. The arrays are indexed by vertex."""

    labels: list[str]
    group: NDArray[np.int8]
    """A place in `labels`; their length for a number that is in no group; or `UNKNOWN`."""
    numbers: NDArray[np.float64] | None
    """Where the attribute has a mean: NaN for a vertex without a number."""
    ordered: bool
    """Whether the groups are ranges, to be shown in this order."""
    looked_up: bool
    """Whether only vertices that a walk visited have their values."""
    unanswered: Sequence[int] = ()
    """Vertices that count as missing only because their profiles did not come."""


class Column:
    """A vertex keeps the first value that it is given."""

    def __init__(self, *, numbers_in_text: bool = False) -> None:
        self.codes: NDArray[np.int16] = np.zeros(0, np.int16)
        self.numbers: NDArray[np.float64] = np.zeros(0)
        """Also dates, in seconds since 1970."""
        self.texts = ["", "", "", MISSING, OTHER]
        """By code."""
        self._code_of: dict[Value, int] = {None: _MISSING, MISSING: _MISSING, OTHER: _OTHER}
        self._numbers_in_text = numbers_in_text

    def note(self, vertices: NDArray[Any], values: Sequence[Value], size: int) -> None:
        """`size` is above every vertex number."""
        self.codes = with_room(self.codes, size)
        new = np.flatnonzero(self.codes[vertices] == _UNKNOWN)
        vertices, values = vertices[new], [values[place] for place in new.tolist()]
        codes: list[Any] = list(map(self._code_of.get, values))
        if None not in codes:
            self.codes[vertices] = codes
            return
        self.numbers = with_room(self.numbers, len(self.codes))
        if set(map(type, values)) <= {int, float}:
            self.codes[vertices], self.numbers[vertices] = _NUMBER, values
        else:
            self.codes[vertices], self.numbers[vertices] = zip(*map(self._coded, values), strict=True)

    def reopen(self, vertices: NDArray[Any]) -> None:
        """Those of them that had no value may be given one."""
        self.codes[vertices[self.codes[vertices] == _MISSING]] = _UNKNOWN

    def close(self, size: int) -> None:
        """No more values will come, so a vertex without one is missing it."""
        self.codes = np.where(known := with_room(self.codes, size)[:size], known, _MISSING).astype(np.int16)
        self.numbers = self.numbers[:size]

    @property
    def is_empty(self) -> bool:
        return not np.count_nonzero(self.codes[self.codes != _MISSING])

    def knows(self, vertex: int) -> bool:
        return vertex < len(self.codes) and self.codes.item(vertex) != _UNKNOWN

    def value(self, vertex: int) -> Value:
        code = self.codes.item(vertex) if self.knows(vertex) else _MISSING
        if code not in (_NUMBER, _DATE):
            return None if code == _MISSING else self.texts[code]
        number: float = self.numbers.item(vertex)
        if code == _DATE:
            return datetime.fromtimestamp(number, UTC).isoformat()
        return int(number) if number.is_integer() and abs(number) < 2**53 else number

    def grouped(self, attribute: Attribute, size: int, now: float) -> Grouped:
        codes, all_numbers = self._settled(size)
        held = np.bincount(codes, minlength=len(self.texts))
        counts = {text: int(count) for text, count in zip(self.texts, held, strict=True) if text and count}
        words = counts.keys() - {MISSING}
        mostly_numbers = held[_NUMBER] > sum(counts[word] for word in words)
        only_numbers = bool(mostly_numbers and not (held[_DATE] or held[_OTHER]) and all(map(is_a_word, words)))
        measured = np.flatnonzero((codes == _NUMBER) | (codes == _DATE))
        no_time = any(not isinstance(cut, str) and (cut < 1000 or 9999 < cut < 1e8) for cut in attribute.ranges)
        if not len(measured) or (held[_DATE] and no_time):  # the cuts do not fit, and would leave ranges wrongly empty
            attribute = attribute.model_copy(update={"ranges": []})
        names, places = _cut(all_numbers[measured], bool(held[_DATE]), only_numbers, attribute, now)
        for name, count in zip(names, np.bincount(places, minlength=len(names)).tolist(), strict=False):
            counts[name] = counts.get(name, 0) + count
        ordered = bool(attribute.ranges or held[_DATE] or only_numbers)
        labels = _labels(counts, [*(names if attribute.ranges else ()), *attribute.values], names if ordered else [])
        place_of_label = {label: place for place, label in enumerate(labels)}
        rest = place_of_label.get(OTHER, len(labels))
        by_code = np.array([UNKNOWN, *(place_of_label.get(text, rest) for text in self.texts[1:])], np.int8)
        group = by_code[codes]
        group[measured] = np.array([*(place_of_label.get(name, rest) for name in names), rest])[places]
        numbers = None
        if only_numbers and not any(isinstance(cut, str) for cut in attribute.ranges):
            numbers = np.full(size, np.nan)
            numbers[measured] = all_numbers[measured]
        return Grouped(labels, group, numbers, ordered, bool(attribute.lookup))

    def _settled(self, size: int) -> tuple[NDArray[np.int16], NDArray[np.float64]]:
        """The codes and numbers, with texts such as "n/a" and "12" read in the light of the other values."""
        codes, numbers = with_room(self.codes, size)[:size], self.numbers
        texts = dict(enumerate(self.texts[_OTHER + 1 :], _OTHER + 1))
        as_numbers = sum(number_in(text) is not None for text in texts.values())
        written_out = as_numbers > max(MOST_NUMBERS_AS_GROUPS, 0.9 * len(texts)) and len(self.texts) < MOST_TEXTS
        has_numbers = written_out or bool((codes == _NUMBER).any())
        void = missing_words(texts.values(), among_measures=has_numbers or bool((codes == _DATE).any()))
        if void:
            is_void = np.isin(codes, [code for code, text in texts.items() if text in void])
            codes = np.where(is_void, _MISSING, codes).astype(np.int16)
        if has_numbers and texts:
            by_code = np.array([number_in(text.strip()) for text in self.texts], float)[codes]
            written = np.isfinite(by_code)
            numbers = np.where(written, by_code, with_room(numbers, size)[:size])
            codes = np.where(written, _NUMBER, codes).astype(np.int16)
        return codes, numbers

    def _coded(self, value: Value) -> tuple[int, float]:
        if (code := self._code_of.get(value)) is not None:
            return code, 0
        if not isinstance(value, str):
            return _NUMBER, value or 0
        if _LIKE_A_DATE.match(value):
            with suppress(ValueError):
                if -6e10 < (seconds := seconds_of(value)) < 2e11:  # year 1 stands for "never" in some APIs
                    return _DATE, seconds
                return _MISSING, 0
        if self._numbers_in_text and (number := number_in(value)) is not None:
            return _NUMBER, number
        if len(self.texts) >= MOST_TEXTS:
            return _OTHER, 0
        self._code_of[value] = len(self.texts)
        self.texts.append(value)
        return self._code_of[value], 0


def range_names(attribute: Attribute, now: float) -> list[str]:
    return _cut(np.zeros(0), False, False, attribute, now)[0]


def _cut(
    numbers: NDArray[np.float64], dates: bool, has_mean: bool, attribute: Attribute, now: float
) -> tuple[list[str], NDArray[np.intp]]:
    """The groups of numbers or dates, and each one's place among them."""
    if attribute.ranges:
        cuts = dict(sorted((place_of(cut, now), as_text(cut)) for cut in attribute.ranges))
        ends, in_time = list(cuts.values()), isinstance(attribute.ranges[0], str)
        first, between, last = ("before {}", "{} to before {}", "since {}") if in_time else _NUMBER_RANGES
        names = [first.format(ends[0]), *(between.format(*pair) for pair in pairwise(ends)), last.format(ends[-1])]
        places = np.array(list(cuts), float)
        if dates or in_time:
            places, numbers = places if in_time else _as_seconds(places), numbers if dates else _as_seconds(numbers)
        return names, places.searchsorted(numbers, "right")
    if dates:
        moments = numbers.clip(-6e10, 6e10).astype("datetime64[s]")
        numbers = moments.astype("datetime64[Y]").astype(int) + 1970.0
    distinct = np.unique(numbers)
    if has_mean and len(distinct) > MOST_NUMBERS_AS_GROUPS and not attribute.values:
        return [], np.zeros(len(numbers), np.intp)
    return list(map(as_text, distinct.tolist())), distinct.searchsorted(numbers)


def _as_seconds(numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    """Numbers that stand for times: a year, or seconds since 1970, or thousandths of those and finer."""
    while (too_large := abs(numbers) > 2e11).any():
        numbers = np.where(too_large, numbers / 1000, numbers)
    years = (numbers.clip(1000, 9999) - 1970).astype(int).astype("datetime64[Y]").astype("datetime64[s]").astype(float)
    return np.where((numbers >= 1000) & (numbers <= 9999), years, numbers)


_NUMBER_RANGES = ("under {}", "{} to under {}", "{} or more")


def _labels(counts: Mapping[str, int], declared: list[str], order: list[str]) -> list[str]:
    """The groups to report: those declared, then the commonest, up to the cap."""
    met = sorted(counts.keys() - {MISSING, OTHER}, key=lambda label: (-counts[label], label))
    if len(met) > MOST_GROUPS:
        met = [label for label in met if counts[label] >= FEWEST_TO_NAME]
    if met and {*met} <= {"true", "false"}:
        met = ["true", "false"]
    kept = list(dict.fromkeys(label for label in [*declared, *met] if label not in (MISSING, OTHER)))[:MOST_GROUPS]
    rank = {label: place for place, label in enumerate(order)}
    kept.sort(key=lambda label: rank.get(label, math.inf))
    return kept + [OTHER] * bool(counts.keys() - {*kept, MISSING}) + [MISSING] * (MISSING in counts)


@dataclass
class Values:
    """All that a run knows of its attributes."""

    asked: Mapping[str, Attribute] = field(default_factory=dict)
    columns: dict[str, Column] = field(default_factory=dict)
    now: float = 0
    """When the run began, from which "30 days ago" counts."""
    per_lookup: int = 0
    """The profiles that one request gives; 0 if no attribute needs any."""
    by_default: bool = False
    """Whether these are the source's usual attributes, which nobody asked for."""
    incomplete: bool = False
    """Whether a list came without its values, as in a job that an earlier release began."""
    lookups: Lookups = field(default_factory=Lookups)
    listed: ListedFields = field(default_factory=ListedFields)
    _waiting: list[tuple[NDArray[Any], Mapping[str, Sequence[Value]]]] = field(default_factory=list)
    _size: int = 0
    _entries: int = 0

    def note(self, vertices: NDArray[Any], values: Mapping[str, Sequence[Value]], size: int) -> None:
        """Of a list's entries."""
        if not len(vertices):
            return
        if not values:
            self.incomplete |= not all(attribute.lookup for attribute in self.asked.values())
            return
        self.listed.note(vertices, values)
        self._waiting.append((vertices, values))
        self._size, self._entries = size, self._entries + len(vertices)
        if self._entries >= BATCH:
            self._take_waiting()

    def _take_waiting(self) -> None:
        waiting, self._waiting, self._entries = self._waiting, [], 0
        vertices = np.concatenate([named for named, _ in waiting])
        firsts = np.sort(np.unique(vertices, return_index=True)[1])
        for name in waiting[0][1]:
            values = np.array([*chain.from_iterable(each[name] for _, each in waiting)], object)
            self.listed.note_valued(name, vertices[np.not_equal(values, np.array(None))], self._size)
            self.column(name).note(vertices[firsts], values[firsts].tolist(), self._size)

    def note_profiles(
        self,
        kind: ProfilesKind,
        asked: Sequence[int],
        given: NDArray[Any],
        values: Mapping[str, Sequence[Value]],
        size: int,
    ) -> None:
        """`values` are those of the vertices that the reply has `given`."""
        self.lookups.note(kind, asked, given.tolist(), values)
        for name in (name for name, attribute in self.asked.items() if attribute.lookup):
            if kind == "again":
                self.column(name).reopen(given)
            self.column(name).note(given, values.get(name) or [None] * len(given), size)
            self.column(name).note(np.array(asked), [None] * len(asked), size)

    def has_profile(self, vertex: int) -> bool:
        return next(self.column(name) for name, attribute in self.asked.items() if attribute.lookup).knows(vertex)

    def reported(self) -> list[str]:
        """A usual attribute is left out where this server does not have it."""
        names = [name for name in self.asked if not (self.by_default and self.column(name).is_empty)]
        failed, lapsed = self.lookups.failed, self.lapsed()
        names = [name for name in names if not (failed if self.asked[name].lookup else name in lapsed)]
        return [] if self.incomplete else names

    def lapsed(self) -> list[str]:
        """The attributes that entries stopped carrying for a while."""
        if self._waiting:
            self._take_waiting()
        return self.listed.lapsed()

    def column(self, name: str) -> Column:
        if self._waiting:
            self._take_waiting()
        if name not in self.columns:
            self.columns[name] = Column(numbers_in_text=bool(self.asked[name].ranges))
        return self.columns[name]

    def grouped(self, name: str, size: int) -> Grouped:
        grouped = self.column(name).grouped(self.asked[name], size, self.now)
        return replace(grouped, unanswered=self.lookups.unanswered()) if grouped.looked_up else grouped
