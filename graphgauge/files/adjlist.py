"""Adjacency lists: each line is a vertex, followed by its neighbors."""

from array import array
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from graphgauge.errors import InputError
from graphgauge.files import text
from graphgauge.files.listing import Ids, Listing
from graphgauge.files.rows import COMMENTS, Row, find_separator, is_number, split_rows


def _lists(path: Path) -> Iterator[Row]:
    """Each row; "a: b, c" is taken for "a, b, c"."""
    top = text.sample(text.lines(path, COMMENTS))
    if top and all(":" in line and line.split()[0].endswith(":") for _, line in top):
        separator = find_separator([(number, line.partition(":")[2]) for number, line in top])
        lines = ((number, (line + " ").replace(": ", separator, 1)) for number, line in text.lines(path, COMMENTS))
        return split_rows(lines, separator)
    return split_rows(text.lines(path, COMMENTS), find_separator(top))


def read_adjlist(path: Path) -> Listing:
    ids, keys, lengths = Ids(), array("q"), array("q")
    top = text.sample(text.lines(path, COMMENTS))
    titles = _count_titles([line for _, line in top])
    for at, (number, row) in enumerate(_lists(path)):
        if at >= titles:
            keys.extend([ids.key(field, number) for field in row])
            lengths.append(len(row))
    numbers, names = ids.number(np.asarray(keys))
    counts = np.asarray(lengths)
    firsts = np.cumsum(counts) - counts
    ends = np.stack([np.repeat(numbers[firsts], counts - 1), np.delete(numbers, firsts)], axis=1)
    return Listing(ends.ravel(), names, title_lines=titles)


def _count_titles(lines: list[str]) -> int:
    """Lines of words above lists of numbers. Among names, a title cannot be told from a list."""
    numeric = [not any(map(str.isalpha, line)) for line in lines]
    first = numeric.index(True) if True in numeric else 0
    titled = all(numeric[first:]) and 2 * first < len(lines)
    plain = any(is_number(word) for line in lines[:first] for word in line.split()[1:2])
    return first if titled and not plain else 0


def is_adjlist(path: Path) -> bool:
    """Whether every vertex begins exactly one line, and the lines cannot be weighted edges."""
    lists: dict[str, list[str]] = {}
    widest = 0
    try:
        for _, (vertex, *neighbors) in _lists(path):
            widest = max(widest, len(neighbors))
            if vertex in lists or (len(lists) == 1000 and widest < 2):
                return False
            lists[vertex] = neighbors
    except InputError:
        return False
    if widest < 2 or not all(other in lists for listed in lists.values() for other in listed):
        return False
    if len(set(map(len, lists.values()))) > 2:
        return True
    arcs = {(vertex, other) for vertex, listed in lists.items() for other in listed}
    return all(vertex != other and (other, vertex) in arcs for vertex, other in arcs)
