"""How much of a generous rate limit `auto` uses, and what the walkers for that cost. Each command prints a table."""

from argparse import Namespace
from collections.abc import Iterator

import numpy as np

from benchmarks.auto.measuring import COVERS_EDGES, COVERS_VERTICES, REQUESTS, measure
from benchmarks.auto.networks import PAGE, Network, load
from benchmarks.tables import parser_for, print_table
from graphgauge import estimate_async
from tests.support.simulated_time import simulate
from tests.support.slow_pages import SlowPages

NETWORKS = ("deezer-hu", "email-enron", "slashdot", "github")


def limit(options: Namespace) -> Iterator[list[object]]:
    """Jobs of 3,000 requests at 300 ms a reply and 50 a second, on a simulated clock."""
    yield ["Network", "Entries a page", "Pages of the longest list", "Share of the limit", "Time with stalls"]
    for name in options.networks or NETWORKS:
        network = load(options.graphs, name)
        longest = int(np.diff(network.graph.offsets).max())
        for page in (longest, PAGE):
            steady, stalling = (
                np.mean([_seconds_a_request(network, page, stalls, seed) for seed in options.seeds])
                for stalls in (0, 0.02)
            )
            used = 1 / steady / SlowPages.limit.per_second
            yield [
                name,
                "all" if page == longest else page,
                -(-longest // page),
                f"{used:.0%}",
                f"{stalling / steady:.2f}",
            ]


def _seconds_a_request(network: Network, page: int, stalls: float, seed: int) -> float:
    source = SlowPages(network.graph.neighbors, page, stalls, seed)
    result, seconds = simulate(
        estimate_async(source, network.start(seed), precision=None, max_requests=3_000, seed=seed)
    )
    return seconds / result.requests


def walkers(options: Namespace) -> Iterator[list[object]]:
    """Self-stopped runs with the walkers of each rate: their requests over the first's, and intervals that held."""
    yield ["Network", *(f"{rate} a second" for rate in options.rates)]
    for name in options.networks or NETWORKS:
        network = load(options.graphs, name, options.form)
        runs = [
            np.array([measure(network, seed, 0.1, [50_000], rate)[0] for seed in options.seeds])
            for rate in options.rates
        ]
        ratios = [each[:, REQUESTS].mean() / runs[0][:, REQUESTS].mean() for each in runs]
        held = [each[:, [COVERS_VERTICES, COVERS_EDGES]].mean() for each in runs]
        yield [name, *map("{:.2f}; {:.0%}".format, ratios, held, strict=True)]


if __name__ == "__main__":
    commands = {"limit": limit, "walkers": walkers}
    parser = parser_for("rate", __doc__, commands, runs=10, first_seed=1_000_000)
    parser.add_argument("--rates", nargs="+", type=int, default=[2, 5, 10, 50], help="for `walkers`")
    parser.add_argument("--form", choices=["plain", "paged"], default="plain", help="for `walkers`")
    print_table(parser, commands)
