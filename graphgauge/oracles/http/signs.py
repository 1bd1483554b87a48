"""Signs in a reply that its list goes on, whatever the source says about paging."""

import re
from typing import Any

from graphgauge.oracles.http.client import Reply

_FLAG = re.compile(r"has_?more\w*|has_?next(_?page)?|more(_?available)?|(is_?)?truncated", re.I)
_CURSOR = re.compile(
    r"next[_-]?(page|max|start)?[_-]?(url|uri|link|href|token|offset|id|key|marker)?|"
    r"(next|end|after|paging|page)?[_-]?(page)?[_-]?cursor(_?str|_?mark)?|"
    r"continu(e|ation)|(continuation|page|paging|pagination)[_-]?token|scroll_?id|after|marker|bookmark",
    re.I,
)
_TOTAL = re.compile(r"total([_-]?(count|results|items|entries|elements))?|count", re.I)
_LAST_PAGE = re.compile(r"(total|num)[_-]?pages|last[_-]?page|page[_-]?count|pages", re.I)
_LINK = re.compile(r'<([^<>]*)>((?:[^<"]|"[^"]*")*)')
_RELATION = re.compile(r';\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]+))', re.I)


def link(reply: Reply, relation: str) -> str | None:
    for target, parameters in _LINK.findall(reply.links):
        if (found := _RELATION.search(parameters)) and relation in (found[1] or found[2] or "").lower().split():
            return str(target)
    return None


def outline(document: Any, prefix: str = "", depth: int = 6) -> dict[str, Any]:
    """Every value outside the reply's arrays, by its dotted path."""
    found = {}
    if type(document) is dict and depth:
        for key, value in document.items():
            found[prefix + key] = value
            if type(value) is dict:
                found.update(outline(value, f"{prefix}{key}.", depth - 1))
    return found


def keys_of(document: Any) -> str:
    """The reply's shape, as paths that could be written in a source."""
    paths: list[str] = []
    for path, value in (outline(document) if type(document) is dict else {"": document}).items():
        if type(value) is list:
            inner = outline(value[0], f"{path}[].", 2) if value else {}
            paths += list(inner)[:12] or [f"{path}[]"]
        elif type(value) is not dict or not value:
            paths.append(path)
    return ", ".join(filter(None, paths[:40])) or "none"


def more_flag(fields: dict[str, Any]) -> tuple[str, bool] | None:
    """A field such as has_more, and what it says; None if there is none, or several that disagree."""
    flags = [(path, value) for path, value in fields.items() if type(value) is bool and _FLAG.fullmatch(_name(path))]
    return flags[0] if len({value for _, value in flags}) == 1 else None


def of_another_page(reply: Reply, fields: dict[str, Any], size: int) -> str | None:
    """What in the first page of a list, with `size` entries, says that it is not the last."""
    if link(reply, "next"):
        return 'a Link header with rel="next"'
    for path, value in (fields | {"X-Total-Count": _header_total(reply)}).items():
        name = _name(path).removeprefix("X-")
        if is_cursor(value) and _CURSOR.fullmatch(name):
            return f"the field `{path}`"
        # Counts run a little above lists where entries are filtered, and a hidden list has a count too.
        if (
            type(value) is int
            and size
            and (value > 1.1 * size + 3 if _TOTAL.fullmatch(name) else value > 1 and _LAST_PAGE.fullmatch(name))
        ):
            return f"`{path}` = {value} beside {size} entries"
    return None


def is_cursor(value: Any) -> bool:
    """APIs end a list with null, an empty string, zero or false."""
    return bool(value) and value != "0" and type(value) in (str, int, float, dict, list)


def whole_number(value: Any) -> int | None:
    if type(value) is str and re.fullmatch(r"[0-9]{1,18}", value):
        return int(value)
    return value if type(value) is int and value >= 0 else None


def _header_total(reply: Reply) -> int | None:
    return whole_number(reply.headers.get("x-total-count"))


def _name(path: str) -> str:
    return path.rpartition(".")[2]
