"""Every kind of source that a job may name: ours, and those that other packages register."""

from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Annotated, Any, Union

from pydantic import Discriminator, PlainValidator, SerializeAsAny, Tag, WithJsonSchema

from graphgauge.oracles.base import Source
from graphgauge.oracles.generated import GeneratedSource
from graphgauge.oracles.http.presets import PRESETS
from graphgauge.oracles.http.source import HttpSource
from graphgauge.oracles.local import GraphSource

ENTRY_POINT_GROUP = "graphgauge.oracles"

BUILT_IN: dict[str, Any] = {
    "http": HttpSource,
    **PRESETS,
    "graph": GraphSource,
    "generated": GeneratedSource,
}


def known_kinds() -> list[str]:
    return [*BUILT_IN, *sorted(entry_points(group=ENTRY_POINT_GROUP).names)]


def _kind_of(value: object) -> object:
    return value.get("kind") if isinstance(value, dict) else getattr(value, "kind", None)


def _tag(value: object) -> str:
    kind = _kind_of(value)
    return kind if isinstance(kind, str) and kind in BUILT_IN else "registered"


def _registered(value: object) -> Source:
    if isinstance(value, Source):
        return value
    kind, points = _kind_of(value), entry_points(group=ENTRY_POINT_GROUP)
    if not isinstance(kind, str) or kind not in points.names:
        raise ValueError(f"a source is an object whose `kind` is one of: {', '.join(known_kinds())}")
    source: Source = points[kind].load().model_validate(value)
    return source


_Registered = Annotated[
    Any,
    PlainValidator(_registered),
    WithJsonSchema(
        {
            "title": "RegisteredSource",
            "description": f"A source that an installed package registers under {ENTRY_POINT_GROUP}.",
            "type": "object",
            "required": ["kind"],
            "properties": {"kind": {"type": "string", "not": {"enum": list(BUILT_IN)}}},
        }
    ),
]

if TYPE_CHECKING:
    AnySource = Source
else:
    _tagged = [Annotated[model, Tag(kind)] for kind, model in (BUILT_IN | {"registered": _Registered}).items()]
    AnySource = SerializeAsAny[Annotated[Union[*_tagged], Discriminator(_tag)]]
