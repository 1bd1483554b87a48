"""Proposes the neighbors path and the paging of a source from one of its replies."""

import json
import re
from typing import Any
from urllib.parse import parse_qsl

from graphgauge.oracles.http import paging_clues
from graphgauge.oracles.http.misfit import Misfit
from graphgauge.oracles.http.source import HttpSource
from graphgauge.oracles.http.transport import Reply

_LIST_NAME = re.compile(r"friend|follow|neighbo|contact|connection|link|edges|nodes|users|ids|items|results|data", re.I)
_ID_NAMES = [
    re.compile(pattern, re.I)
    for pattern in ("id|did|uid|uuid", r"\w*id", "login|user_?name|handle|screen_?name|acct|slug", "name|title|key")
]
_NUMBER_PARAMS = {"page": re.compile(r"page([_-]?(no|num(ber)?))?|p", re.I), "offset": re.compile("offset|skip|start")}
_PAGE_FIELD = re.compile(r"((current|next|last|total|num)[_-]?)?pages?|page[_-]?count", re.I)
_OFFSET_FIELD = re.compile(r"(next[_-]?)?(offset|skip)", re.I)


def changes(source: HttpSource, reply: Reply, start: str, field_at_fault: str) -> dict[str, Any]:
    """What to change in a source that this reply does not fit; nothing if the reply suggests nothing valid."""
    found: dict[str, Any] = {}
    try:
        if field_at_fault == "source.neighbors":
            found["neighbors"] = _neighbors_path(reply.document, start)
        if source.paging.kind == "none" or field_at_fault.startswith("source.paging"):
            found["paging"] = _paging(reply, source)
        proposed = source.with_description(found)
    except ValueError, Misfit:
        return {}
    return {} if proposed == source else found


def _neighbors_path(document: Any, start: str) -> str | None:
    """Of the arrays whose entries have ids, the one most likely named for neighbors, and then the longest."""
    fields = {"": document} if type(document) is list else paging_clues.outline(document)
    arrays = [(path, value) for path, value in fields.items() if type(value) is list and value]
    arrays.sort(key=lambda array: (not _LIST_NAME.search(paging_clues.last_key(array[0])), -len(array[1])))
    for path, entries in arrays:
        if all(type(entry) in (str, int) for entry in entries):
            return _written(path) if path else "[]"
        if key := _id_key(entries[:100], start):
            return f"{_written(path) if path else ''}[].{_written(key)}"
    return None


def _id_key(entries: list[Any], start: str) -> str | None:
    """The URL takes ids like the start, so a key whose values look like it comes first."""
    outlines = [paging_clues.outline(entry, depth=3) for entry in entries]
    ranked = []
    for path in outlines[0]:
        values = [outline.get(path) for outline in outlines]
        ranks = [rank for rank, name in enumerate(_ID_NAMES) if name.fullmatch(paging_clues.last_key(path))]
        if ranks and all(type(value) in (str, int) for value in values):
            unlike = 2 * sum(_form(str(value)) != _form(start) for value in values) > len(values)
            ranked.append((2 * len(set(values)) <= len(values), unlike, ranks[0], path.count("."), path))
    return min(ranked)[-1] if ranked else None


def _form(vertex: str) -> tuple[bool, ...]:
    return vertex.isdigit(), ":" in vertex, " " in vertex, bool(re.fullmatch("[0-9a-f-]{20,}", vertex))


def _paging(reply: Reply, spec: HttpSource) -> dict[str, Any]:
    fields = paging_clues.outline(reply.document)
    query = dict(parse_qsl(spec.url.partition("?")[2], keep_blank_values=True))
    if reply.link("next"):
        return {"kind": "link"}
    flag = paging_clues.more_flag(fields)
    more = {"more": _written(flag[0])} if flag else {}
    cursors = [path for path in fields if paging_clues.CURSOR.fullmatch(paging_clues.last_key(path))]
    cursors = [path for path in cursors if type(fields[path]) is not dict or path == "continue"]
    # A reply may echo the cursor that it was sent beside the next one.
    cursors.sort(key=lambda path: (not fields[path], "next" not in path.lower()))
    if cursors:
        path = cursors[0]
        name, value = paging_clues.last_key(path), fields[path]
        is_link = re.match(r"https?://|/\w|\?", value) if type(value) is str else None
        if is_link or (not value and re.fullmatch(r"next|.*(url|uri|link|href)", name, re.I)):
            return {"kind": "link", "next": _written(path)} | more
        param = "*" if type(value) is dict else _cursor_param(name, query, json.dumps(spec.body))
        return {"kind": "cursor", "param": param, "next": _written(path)} | more
    return _numbered(reply, fields, query, more)


def _cursor_param(name: str, query: dict[str, str], body: str) -> str:
    for param in [*query, *re.findall(r"\$(\w+)", body)]:
        if paging_clues.CURSOR.fullmatch(param):
            return str(param)
    if name.lower() == "endcursor":
        return "after"
    rest = re.sub(r"^next[_-]?|_str$", "", name, flags=re.I) or "cursor"
    return name if rest.lower() == "token" else rest[0].lower() + rest[1:]


def _numbered(reply: Reply, fields: dict[str, Any], query: dict[str, str], more: dict[str, str]) -> dict[str, Any]:
    numbers = {path: value for path, value in fields.items() if type(value) is int}
    names = {paging_clues.last_key(path): value for path, value in numbers.items()}
    total: dict[str, str] = {}
    if "x-total-count" in reply.headers:
        total = {"total_header": "X-Total-Count"}
    elif paths := [path for path in numbers if paging_clues.TOTAL.fullmatch(paging_clues.last_key(path))]:
        total = {"total": _written(max(paths, key=lambda path: "total" in path.lower()))}
    for kind, pattern in _NUMBER_PARAMS.items():
        for param in filter(pattern.fullmatch, query):
            first = {"first": 0} if kind == "page" and query[param] == "0" else {}
            return {"kind": kind, "param": param} | first | total | more
    if any(map(_OFFSET_FIELD.fullmatch, names)):
        return {"kind": "offset", "param": "skip" if "skip" in names else "offset"} | total | more
    if total or more or any(map(_PAGE_FIELD.fullmatch, names)):
        return {"kind": "page"} | ({"first": 0} if names.get("page") == 0 else {}) | total | more
    return {"kind": "none"}


def _written(path: str) -> str:
    """A dotted path as JMESPath."""
    steps = re.findall(r"@odata\.\w+|[^.]+", path)
    return ".".join(step if re.fullmatch(r"[A-Za-z_]\w*", step, re.A) else json.dumps(step) for step in steps)
