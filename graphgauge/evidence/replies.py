"""What can be asked of a source, and its replies as plain data: the same in Redis, the disk cache and a trace."""

from dataclasses import fields
from typing import Any, NamedTuple

from graphgauge.evidence.lookups import ProfilesKind
from graphgauge.oracles.base import Listing


class PageOf[Vertex: (str, int)](NamedTuple):
    vertex: Vertex
    side: int
    number: int


class CountsOf[Vertex: (str, int)](NamedTuple):
    """Its reply has the vertices as `neighbors`, and their stated lengths as `hints`."""

    vertices: tuple[Vertex, ...]


class ProfilesOf[Vertex: (str, int)](NamedTuple):
    """Its reply has the vertices as `neighbors`, and their attributes as `values`."""

    vertices: tuple[Vertex, ...]
    kind: ProfilesKind = "profiles"
    """Keeps it from being equal to the question for the same vertices' counts, or to an earlier one for profiles."""


Question = str | PageOf[str] | CountsOf[str] | ProfilesOf[str]
"""With vertices under the source's own ids. A vertex alone asks for its whole list."""
Part = PageOf[int] | CountsOf[int] | ProfilesOf[int]
Need = int | Part
"""A question with vertices under their numbers in the known graph."""


class Reply(NamedTuple):
    question: Question
    listing: Listing | None
    """None withdraws the earlier reply to this question."""


_DEFAULTS = {each.name: each.default for each in fields(Listing)}


def question_from_json(data: Any) -> Any:
    """JSON has the question as it is, with lists in place of tuples."""
    if not isinstance(data, list):
        return data
    if len(data) == 3:
        return PageOf(*data)
    return CountsOf(tuple(data[0])) if len(data) == 1 else ProfilesOf(tuple(data[0]), data[1])


def reply_as_json(reply: Reply) -> dict[str, Any]:
    """Fields that have their default are left out, so a field added later needs no new format."""
    question, listing = reply
    if listing is None:
        return {"question": question, "withdrawn": True}
    given = {name: value for name, default in _DEFAULTS.items() if _differs(value := getattr(listing, name), default)}
    return {"question": question, **given}


def reply_from_json(data: dict[str, Any]) -> Reply:
    listing = None if data.get("withdrawn") else Listing(**{name: data[name] for name in data.keys() & _DEFAULTS})
    return Reply(question_from_json(data["question"]), listing)


def _differs(value: Any, default: Any) -> bool:
    return len(value) > 0 if default == () else value is not None and (default is None or value != default)
