"""What column names say about which columns hold the ends of an edge."""

import re

_ROLES = (
    ({"source", "src", "from", "origin"}, {"target", "tgt", "dst", "dest", "destination", "to"}),
    ({"sender"}, {"receiver", "recipient"}),
    ({"follower"}, {"followee", "followed", "following"}),
    ({"citing"}, {"cited"}),
    ({"parent"}, {"child"}),
    ({"head"}, {"tail"}),
    ({"subject"}, {"object"}),
    ({"ego"}, {"alter"}),
    ({"start"}, {"end"}),
    ({"left"}, {"right"}),
)
_VERTEX_WORD = re.compile(
    "node|vertex|user|userid|account|id|name|person|friend|follower|followee|author|coauthor|actor|character|member|"
    "contact|neighbou?r|gene|protein|page|item|city|airport|country|word|entity|source|target|src|dst|from|to|u|v"
)
_ATTRIBUTE_WORD = re.compile(
    "weights?|value|count|score|rating|cost|distance|length|time|timestamp|date|datetime|year|type|kind|sign|"
    "relation|relationship|edge|index|row|unnamed"
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def _words(name: str) -> set[str]:
    """The words of "FromNodeId" or "from_node_id"."""
    return {word.lower() for word in _WORD.findall(name)}


def _is_attribute(name: str) -> bool:
    return any(map(_ATTRIBUTE_WORD.fullmatch, _words(name)))


def named_ends(names: list[str]) -> tuple[int, int] | None:
    """The two columns named as a pair, such as "source" and "target"."""
    words = [_words(name) for name in names]
    # A short name first: "source" is the vertex and "source_country" only describes it.
    order = sorted(range(len(names)), key=lambda column: len(words[column] - {"id", "node"}))
    for roles in _ROLES:
        source, target = (
            next((c for c in order if words[c] & role and not _is_attribute(names[c])), None) for role in roles
        )
        if source is not None and target is not None and source != target:
            return source, target
    return None


def is_vertex_name(name: str) -> bool:
    """Whether `name` is only words like "node" or "friend", perhaps with a 1, 2, A or B."""
    words = _words(name) - {"a", "b", "first", "second"}
    return bool(words) and all(map(_VERTEX_WORD.fullmatch, words)) and re.sub(r"\D", "", name) in ("", "0", "1", "2")


def end_columns(names: list[str]) -> tuple[int, int] | None:
    """The columns of a header that hold the ends of an edge; None if there are not two."""
    if ends := named_ends(names):
        return ends
    columns = [c for c, name in enumerate(names) if name and not _is_attribute(name)]
    columns = [c for c in columns if names[c].lower() != "label"]
    if len(columns) > 2:  # then "id" numbers the edges
        columns = [c for c in columns if names[c].lower() != "id"]
    likely = [c for c in columns if is_vertex_name(names[c])]
    if len(likely) >= 2:
        columns = likely
    return (columns[0], columns[1]) if len(columns) >= 2 else None
