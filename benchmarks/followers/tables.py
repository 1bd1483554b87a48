"""What `auto` costs on follower networks, and whether its intervals hold there."""

from argparse import Namespace
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from benchmarks.auto.costs import pair
from benchmarks.auto.measuring import (
    COVERS_EDGES,
    COVERS_VERTICES,
    EDGES,
    LOWER_BOUND,
    REQUESTS,
    VERDICT,
    VERDICTS,
    VERTICES,
)
from benchmarks.followers.measuring import measured
from benchmarks.followers.networks import NAMES, load
from benchmarks.followers.serving import FORMS
from benchmarks.followers.yardstick import auto_cost, published_cost

FIRST_RELEASE = {
    "modelled": (148_000, 28_000),
    "slashdot": (45_000, 28_000),
    "email-enron": (165_000, 40_000),
    "gowalla": (129_000, 99_000),
    "github": (100_000, 85_000),
}
"""What release 0.1 needs for vertices and for edges, with any access."""


def costs(options: Namespace) -> Iterator[list[object]]:
    yield ["Access", "Served with", "Network", "`auto`", "Standard error", "Gain on release 0.1"]
    for (access, form), group in groupby(measured(options).items(), lambda item: item[0][:2]):
        rows = {}
        for case, runs in group:
            needed, error = auto_cost(runs)
            rows[case.network] = np.array([needed, error, FIRST_RELEASE.get(case.network, np.nan) / needed])
        needed, errors, gains = np.stack(list(rows.values()), axis=1)
        pooled_error = np.linalg.norm(errors, axis=0) / len(errors)
        rows["Geometric mean"] = np.array([_geometric_mean(needed), pooled_error, _geometric_mean(gains)])
        for name, row in rows.items():
            yield [access, FORMS[form], name, *map(pair, row, [",.0f", ".0%", ".2f"], strict=True)]


def stopping(options: Namespace) -> Iterator[list[object]]:
    yield ["Access", "Served with", "Network", "Requests", "Median over the truth", "Intervals that held", "Verdicts"]
    for (access, form), group in groupby(measured(options).items(), lambda item: item[0][:2]):
        stops = {case.network: np.array([run[-1] for run in runs]) for case, runs in group}
        if len(stops) > 1:
            stops["Pooled"] = np.concatenate(list(stops.values()))
        for name, runs in stops.items():
            yield [access, FORMS[form], name, *_stop_cells(runs)]


def published(options: Namespace) -> Iterator[list[object]]:
    yield ["Network", "Published"]
    found = []
    for name in options.networks or NAMES:
        found.append(published_cost(load(options.graphs, name), options.first_seed))
        yield [name, pair(found[-1], ",.0f")]
    yield ["Geometric mean", pair(_geometric_mean(np.array(found)), ",.0f")]


def _geometric_mean(rows: np.ndarray) -> np.ndarray:
    return np.exp(np.log(rows).mean(axis=0))


def _stop_cells(runs: np.ndarray) -> list[str]:
    verdicts = [(np.count_nonzero(runs[:, VERDICT] == number), name) for number, name in enumerate(VERDICTS)]
    held = runs[runs[:, VERDICT] != LOWER_BOUND][:, [COVERS_VERTICES, COVERS_EDGES]]
    return [
        f"{runs[:, REQUESTS].mean():,.0f}",
        pair(np.median(runs[:, [VERTICES, EDGES]], axis=0), ".3f"),
        pair(held.mean(axis=0), ".1%") if len(held) else "",
        ", ".join(f"{count} {name}" for count, name in verdicts if count),
    ]
