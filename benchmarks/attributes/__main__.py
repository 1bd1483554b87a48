"""python -m benchmarks.attributes cost|coverage|forecast|overhead [NETWORK[:ACCESS] ...] --runs 200

Each run's figures are added to `--out` as it ends, and the table is of that whole file.
"""

import argparse
import json
from collections import defaultdict
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.attributes import tables, trials
from benchmarks.attributes.networks import ACCESS, NAMES, load
from benchmarks.attributes.overhead import overhead


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["coverage", "cost", "forecast", "overhead"])
    parser.add_argument("networks", nargs="*", default=NAMES, help=f"An access is one of {', '.join(ACCESS)}.")
    parser.add_argument("--graphs", type=Path, default=Path("../shared/graphs"))
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=1_000)
    parser.add_argument("--precision", type=float, nargs="+", default=[0.1], help="Several only for `forecast`.")
    parser.add_argument("--out", type=Path)
    asked = parser.parse_args()
    seeds = range(asked.first_seed, asked.first_seed + asked.runs)
    networks = {case: load(asked.graphs, *case.split(":")) for case in asked.networks if seeds}
    if asked.what == "overhead":
        for case, network in networks.items():
            overhead(network, case, seeds)
        return
    trial = {
        "cost": trials.cost,
        "coverage": trials.Coverage(asked.precision[0]),
        "forecast": partial(trials.forecast, precisions=asked.precision),
    }[asked.what]
    out = asked.out or Path(f"attributes-{asked.what}.jsonl")
    with out.open("a", buffering=1) as file:
        for seed, (case, network) in product(seeds, networks.items()):
            figures = [
                (name, *((found.estimate, found.low, found.high) if found else [None] * 3), float(truth))
                for name, found, truth in trial(network, seed)
            ]
            print(json.dumps([case, seed, figures]), file=file)
    outcomes = defaultdict(lambda: defaultdict(list))
    latest = {(case, seed): each for case, seed, each in map(json.loads, out.read_text().splitlines())}
    for (case, _), figures in latest.items():
        for name, *row in figures:
            outcomes[case][name].append(row)
    for case, figures in outcomes.items():
        print(case)
        show = tables.print_cost if asked.what == "cost" else tables.print_coverage
        show({name: np.array(rows, float) for name, rows in figures.items()})


if __name__ == "__main__":
    main()
