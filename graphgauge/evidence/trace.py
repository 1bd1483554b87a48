"""A run's evidence with every id replaced by a number: the document that is published beside a result."""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, NonNegativeInt, ValidationError, model_validator

from graphgauge.errors import InputError
from graphgauge.evidence.checkpoint import Saved
from graphgauge.evidence.format_1 import converted_trace
from graphgauge.evidence.lookups import ProfilesKind
from graphgauge.evidence.replies import Need
from graphgauge.evidence.traced_values import TracedAttribute, traced_attributes
from graphgauge.evidence.walks import Walk, joined
from graphgauge.model import explain
from graphgauge.oracles.base import Access, Listing, Oracle, Unreadable
from graphgauge.results import population
from graphgauge.schema.report import methods_paragraph
from graphgauge.schema.result import Result
from graphgauge.walks.known_graph import KnownGraph, LocalGraph


class TracedReply(BaseModel):
    neighbors: list[NonNegativeInt]
    """Empty if the list was unreadable."""
    pages: NonNegativeInt = 1
    hints: list[float | None] | None = None
    unreadable: Unreadable | None = None
    total: int | None = None
    cut_after: int | None = None
    both_ways: list[bool] | None = None
    wavered: int | None = None
    fetched_at: int | None = None


class TracedList(TracedReply):
    vertex: NonNegativeInt


class TracedPart(TracedReply):
    question: (
        tuple[NonNegativeInt, NonNegativeInt, NonNegativeInt]
        | tuple[list[NonNegativeInt]]
        | tuple[list[NonNegativeInt], ProfilesKind]
    )
    """A page, as vertex, side and number; or the vertices whose counts or profiles were looked up."""
    after: NonNegativeInt
    """The whole lists that were read before it."""


class Trace(BaseModel):
    graphgauge_trace: Literal[2]
    """The format's version."""
    result: Result
    local: bool
    """Whether the numbers are a local graph's own."""
    access: Access = Access()
    method_state: dict[str, Any] | None
    lists: list[TracedList]
    """In the order they were read, the starts' first."""
    parts: list[TracedPart] = []
    attributes: dict[str, TracedAttribute] = {}
    walks: list[Walk]
    visits: list[tuple[NonNegativeInt, NonNegativeInt, NonNegativeInt, NonNegativeInt]]
    """Rows of vertex, walker, step and count."""

    @model_validator(mode="before")
    @classmethod
    def _of_any_format(cls, data: Any) -> Any:
        try:
            return converted_trace(data) if isinstance(data, dict) and data.get("graphgauge_trace") == 1 else data
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"its lists and visits do not fit together ({error!r})") from None


def trace_text(oracle: Oracle, known: KnownGraph | None, saved: Saved, result: Result) -> Iterator[str]:
    """A `Trace` in pieces. `saved` has the method's state, and all of its walks and visits."""
    result = _without_ids(result, oracle, known)
    attributes = traced_attributes(known, result) if known else {}
    head = {
        "graphgauge_trace": 2,
        "result": result.model_dump(mode="json"),
        "local": isinstance(known, LocalGraph),
        "access": asdict(oracle.access),
        "method_state": saved.state.method,
        "attributes": {name: dict(each) for name, each in attributes.items()},
    }
    yield json.dumps(head)[:-1]
    order, parts, visits = known.order.tolist() if known else [], known.parts if known else {}, saved.visits.rows
    yield from _array("lists", (_traced(TracedList, known, vertex, vertex=vertex) for vertex in order))
    yield from _array("parts", (_traced(TracedPart, known, part, question=part, after=parts[part]) for part in parts))
    yield from _array("walks", (walk.model_dump_json() for walk in joined(saved.evidence.walks)))
    rows = (json.dumps(visits[first : first + 10_000].tolist())[1:-1] for first in range(0, len(visits), 10_000))
    yield from _array("visits", rows)
    yield "}\n"


def read_trace(path: str | os.PathLike[str]) -> Trace:
    try:
        return Trace.model_validate_json(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValidationError as error:
        raise InputError(f"{path} is not a whole graphgauge trace. {explain(error)}") from None


def _array(name: str, items: Iterator[str]) -> Iterator[str]:
    yield f',\n"{name}": ['
    for position, item in enumerate(items):
        yield ("," if position else "") + "\n" + item
    yield "]"


def _traced(model: type[TracedReply], known: KnownGraph | None, need: Need, **own: Any) -> str:
    assert known is not None
    listing = known.replies.get(need, Listing())
    fields = {name: getattr(listing, name) for name in TracedReply.model_fields}
    fields["neighbors"] = known.neighbors(need) if isinstance(need, int) else listing.neighbors
    plain = {name: value.tolist() if hasattr(value, "tolist") else value for name, value in fields.items()}
    return model.model_construct(**plain, **own).model_dump_json(exclude_defaults=True, warnings=False)


def _without_ids(result: Result, oracle: Oracle, known: KnownGraph | None) -> Result:
    result = result.model_copy(deep=True)
    numbers = [str(start) for start in known.starts] if known else []
    result.record.start = numbers if len(numbers) > 1 else next(iter(numbers), None)
    result.skipped.broken_vertices, result.sample, result.sample_effective_size = [], None, None
    for own, number in zip(result.starts.each if result.starts else (), numbers, strict=False):
        own.start = number
    for timed, number in zip(result.mixing_times, numbers, strict=False):
        timed.start = number
    if known:
        # A local graph describes its population by looking the start up, so it is given the real one.
        local, names = isinstance(known, LocalGraph), [f"vertex {number} of the trace" for number in numbers]
        first = known.name(known.start) if local else names[0]
        result.population = population(oracle, [first, *names[1:]], result.skipped)
        result.population = result.population.replace(f"from {first}", f"from {names[0]}", 1)
    result.methods_paragraph = methods_paragraph(result)
    return result
