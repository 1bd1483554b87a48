"""JMESPath, read so that an entry without a match shows instead of vanishing."""

import math
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions
from jmespath.visitor import TreeInterpreter

Node = dict[str, Any]
_IDENTITY: Node = {"type": "identity", "children": []}
_MOST_NODES = 200
_MOST_GROWTH = 32


def parse(path: str) -> Node:
    try:
        tree: Node = dict(jmespath.compile(path).parsed)
    except (JMESPathError, RecursionError) as error:
        position = getattr(error, "lex_position", None)
        raise ValueError(
            f"this is not JMESPath{'' if position is None else f' (see character {position + 1})'}. Write it like "
            "friends[].id, or [].id for a bare array, with double quotes around a key that holds a hyphen"
        ) from None
    nodes = list(islice(_nodes(tree), _MOST_NODES + 1))
    if len(nodes) > _MOST_NODES or math.prod(map(_growth, nodes)) > _MOST_GROWTH:
        raise ValueError("this path is too involved; simplify it")
    for node in nodes:
        if node["type"] == "function_expression" and node["value"] not in Functions.FUNCTION_TABLE:
            raise ValueError(f"JMESPath has no function {node['value']}; check its spelling")
    return tree


def _nodes(node: Node) -> Iterator[Node]:
    yield node
    for child in node["children"]:
        if isinstance(child, dict):
            yield from _nodes(child)


def _growth(node: Node) -> float:
    """How many times larger this step can make a reply. A short chain of such steps would fill any memory."""
    kind, children = node["type"], node["children"]
    if kind.startswith("multi_select"):
        return max(2, len(children))
    if kind == "literal" and isinstance(node["value"], list | dict):
        return len(str(node["value"])) / 2
    if kind == "function_expression" and node["value"] == "join" and children:
        return len(str(children[0]["value"])) + 1 if children[0]["type"] == "literal" else math.inf
    return 1


def finder(path: str) -> Callable[[Any], Any]:
    """A function that gives the path's value, or None if it does not apply to the document."""
    return _finder(parse(path))


def _finder(node: Node) -> Callable[[Any], Any]:
    if node["type"] == "field":
        name = node["value"]
        return lambda value: value.get(name) if type(value) is dict else None
    if node["type"] == "flatten":
        inner = _finder(node["children"][0])
        return lambda value: _flat(inner(value))
    visit: Callable[[Any, Any], Any] = TreeInterpreter().visit

    def find(value: Any) -> Any:
        try:
            return visit(node, value)
        except ValueError, TypeError, ArithmeticError, RecursionError:  # JMESPath lets some of Python's own through
            return None

    return find


def _flat(value: Any) -> list[Any] | None:
    if type(value) is not list:
        return None
    if list not in map(type, value):
        return value
    return [each for entry in value for each in (entry if type(entry) is list else [entry])]


def holds(value: Any) -> bool:
    """JMESPath's idea of true, in which zero is."""
    return bool(value) or (value == 0 and value is not False)


class Column:
    """A path such as ``friends[].id``, split into where the entries are and what to take from each."""

    def __init__(self, path: str) -> None:
        entries, condition, item = _split(parse(path))
        self.entries = _finder(entries)
        self._keep = _finder(condition) if condition else None
        self._item = _finder(item)
        self._key: str | None = item["value"] if item["type"] == "field" else None

    def kept(self, entries: list[Any]) -> list[Any]:
        keep = self._keep
        return [entry for entry in entries if holds(keep(entry))] if keep else entries

    def values(self, entries: list[Any]) -> list[Any]:
        """One for each entry; None where the path matches nothing."""
        if (key := self._key) is not None:
            return [entry.get(key) if type(entry) is dict else None for entry in entries]
        return list(map(self._item, entries))


def _split(node: Node) -> tuple[Node, Node | None, Node]:
    kind, children = node["type"], node["children"]
    if kind in ("projection", "filter_projection"):
        return children[0], children[2] if kind == "filter_projection" else None, children[1]
    if kind in ("subexpression", "pipe"):
        entries, condition, item = _split(children[-1])
        return node | {"children": [*children[:-1], entries]}, condition, item
    return node, None, _IDENTITY
