"""Shares from the labels that a user gave to a result's sample."""

import math
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from graphgauge.comparing import normal_quantile
from graphgauge.errors import InputError
from graphgauge.evidence.values import Column, Value, number_in, plain_values
from graphgauge.files.text import quote
from graphgauge.files.unpacking import is_frame
from graphgauge.files.vertices import read_table, typed
from graphgauge.methods.auto.attributes.intervals import (
    Reach,
    count_of,
    heavy_draw,
    mean_reach,
    share_reach,
    student_reach,
)
from graphgauge.methods.auto.blocks import Floats
from graphgauge.schema.attributes import Attribute, as_text
from graphgauge.schema.findings import Group, SampledVertex
from graphgauge.schema.result import Result
from graphgauge.schema.sample import OWN_COLUMNS, Tally, as_cell, sample_of

FEWEST_LABELS = 10
MOST_BYTES = 2**26


def tally(result: Result, labels: Any, *, column: str | None = None) -> Tally:
    """The population's share of each label, and the mean of labels that are numbers.

    `labels` maps the sample's ids to labels, or lists them in the sample's order, or is a table (a file or a data
    frame) with a column `id`. `column` names the table's labels, where that is not plain.
    """
    sample = sample_of(result)
    given = {place: label for place, label in _by_place(sample, labels, column).items() if label is not None}
    if len(given) < min(FEWEST_LABELS, len(sample)):
        raise InputError(f"Only {len(given)} vertices have a label. Label at least {FEWEST_LABELS}.", field="labels")
    given = dict(sorted(given.items()))
    values = Column()
    values.note(np.arange(len(given)), list(given.values()), len(given))
    grouped = values.grouped(Attribute(path="label"), len(given), 0)
    design = _Design(result, [sample[place] for place in given])
    notes = []
    if len(given) < len(sample):
        notes.append(
            f"{len(sample) - len(given):,} of the {len(sample):,} vertices have no label and are left out. That is "
            "fair only if they were skipped at random, as the last rows are; give those you could not judge a label."
        )
    mean = None
    if grouped.numbers is not None:
        estimate, residuals, reach = design.mean(grouped.numbers)
        mean = (mean_reach(reach, residuals, design.confidence) if reach else Reach(0, 0)).around(estimate)
    return Tally(
        groups={label: design.group(1.0 * (grouped.group == place)) for place, label in enumerate(grouped.labels)},
        mean=mean,
        unmet=design.group(np.zeros(len(given))),
        labelled=len(given),
        effective_size=round(1 / float(design.mass @ design.mass), 1),
        confidence=design.confidence,
        notes=notes,
    )


class _Design:
    """Vertices that one stretch of a walk met err together. Those drawn from a known list err each alone."""

    def __init__(self, result: Result, sample: list[SampledVertex]) -> None:
        assert result.vertices and result.vertices.high
        self._size, self.confidence = result.vertices, result.record.confidence
        weights = np.array([each.weight for each in sample])
        self.mass: Floats = weights / weights.sum()
        self._walked = np.array([each.stretch is not None for each in sample])
        units = [-1 - place if each.stretch is None else each.stretch for place, each in enumerate(sample)]
        self._unit = np.unique(units, return_inverse=True)[1]
        # A vertex that was sure to be drawn adds no error.
        chance = np.minimum(1, 1 / (self.mass * self._size.figure).round(4).clip(1e-4))
        self._doubt = np.where(self._walked, 1, np.sqrt(1 - chance))
        self._size_error = math.log(result.vertices.high / result.vertices.low) / 2 / normal_quantile(self.confidence)

    def mean(self, values: Floats) -> tuple[float, Floats, float]:
        """With each vertex's share of its error, and the half-width of a plain interval."""
        mass = self.mass * np.isfinite(values) / (self.mass @ np.isfinite(values))  # a word among numbers has none
        mean = float(mass @ np.nan_to_num(values))
        residuals = mass * np.nan_to_num(values - mean) * self._doubt
        # The size sets how much the listed vertices weigh against the unseen.
        of_size = self._size_error * residuals[~self._walked].sum() / max(self.mass[self._walked].sum(), 0.05)
        parts = np.append(np.bincount(self._unit, residuals), of_size)
        return mean, residuals, student_reach(parts, parts, self.confidence)

    def group(self, inside: Floats) -> Group:
        share, _, reach = self.mean(inside)
        draw = heavy_draw(self.mass * self._doubt)
        found = share_reach(reach, share, draw, self.confidence).around(share, 0, 1)
        return Group(share=found, vertices=count_of(found, self._size, 0))


def _by_place(sample: list[SampledVertex], labels: Any, column: str | None) -> dict[int, Value]:
    if isinstance(labels, str | os.PathLike) or is_frame(labels):
        return _from_table(sample, *read_table(labels, max_bytes=MOST_BYTES), column)
    if isinstance(labels, Mapping) or hasattr(labels, "items"):
        pairs = list(labels.items())
        return _matched(sample, [str(key) for key, _ in pairs], _as_in_a_table([label for _, label in pairs]), [])
    if not hasattr(labels, "__len__") or len(labels) != len(sample):
        raise InputError(
            f"Give the labels by id, or one for each of the sample's {len(sample):,} vertices.", field="labels"
        )
    return dict(enumerate(_as_in_a_table(list(labels))))


def _as_in_a_table(labels: list[Any]) -> list[Value]:
    """However labels are given, spaces around them do not count, a blank is no label, and TRUE is true."""
    return typed(["" if label is None else as_text(label).strip() for label in plain_values(labels)])


def _from_table(
    sample: list[SampledVertex], header: list[str], columns: list[list[str]], column: str | None
) -> dict[int, Value]:
    table = {name.lower(): cells for name, cells in zip(header, columns, strict=True) if name}
    if "id" not in table:
        raise InputError("The labels need a header, with a column `id` for the sample's ids.", field="labels")
    ours = {*OWN_COLUMNS, *(as_cell(name).lower() for name in sample[0].attributes)} - {"label"}
    added = [name for name, cells in table.items() if name not in ours and any(cells)]
    chosen = column.lower() if column else "label" if "label" in added or not added else added[0]
    if chosen not in table or (len(added) > 1 and not column and chosen != "label"):
        told = f"Name the column of labels, one of {', '.join(map(quote, added or [*table]))}."
        raise InputError(told if column or added else "The table has no column of labels. Add one.", field="column")
    return _matched(sample, table["id"], typed(table[chosen]), table.get("row", []))


def _matched(sample: list[SampledVertex], ids: list[str], labels: list[Value], rows: list[str]) -> dict[int, Value]:
    places = {form(each.id).strip(): place for form in (as_cell, str) for place, each in enumerate(sample)}
    found: dict[int, Value] = {}
    for line, (name, label) in enumerate(zip(ids, labels, strict=True)):
        if label is None:
            continue
        place = places.get(name.strip())
        if place is None and (place := _by_row(sample, name, rows[line] if rows else "")) is None:
            raise InputError(
                f"{quote(name)} is not in this result's sample. Check that the labels are for this job; if a "
                "spreadsheet has rounded the ids, keep the column `row`.",
                field="labels",
            )
        if found.setdefault(place, label) != label:
            raise InputError(f"{quote(name)} has two different labels. Keep one.", field="labels")
    return found


def _by_row(sample: list[SampledVertex], name: str, row: str) -> int | None:
    """Spreadsheets round an id of many digits, and drop its leading zeros."""
    if not (row.isdecimal() and len(row) < 9 and 1 <= int(row) <= len(sample)):
        return None
    own, shown = sample[int(row) - 1].id, name.replace(",", ".")
    is_number = shown.isdecimal() or number_in(shown) is not None
    return (
        int(row) - 1 if own.isdecimal() and is_number and math.isclose(float(own), float(shown), rel_tol=1e-2) else None
    )
