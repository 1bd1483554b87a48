"""Time and peak memory of loading an edge list, as a ratio to `networkx.read_edgelist`.

    python -m benchmarks.loading [--edges 10000000]

Each load runs in a fresh process. Time is CPU time, and leaves out the import of either library.
Our side also hashes the file and finds its components, which networkx is not asked to do.
"""

import argparse
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np

SPELLINGS = {"integers": "{}\t{}\n", "names": "user_{:x}.example\tuser_{:x}.example\n"}


class Load(NamedTuple):
    seconds: float
    megabytes: float
    vertices: int


def write_edges(path: Path, edges: int, spelling: str) -> None:
    """A skewed graph of mean degree about 20, in no particular order."""
    random = np.random.default_rng(0)
    ids = random.permutation(edges // 10)
    with path.open("w") as file:
        for start in range(0, edges, 10**5):
            ends = ids[(len(ids) * random.random((2, min(10**5, edges - start))) ** 2).astype(int)]
            file.writelines(map(spelling.format, *ends.tolist(), strict=True))


def load(library: str, path: Path, kind: str) -> Load:
    if library == "networkx":
        import networkx

        began = time.process_time()
        graph = networkx.read_edgelist(path, nodetype=int if kind == "integers" else None)
        vertices = len(graph)
    else:
        import scipy.sparse.csgraph  # noqa: F401

        from graphgauge.files import read_graph

        began = time.process_time()
        vertices = read_graph(path).summary.vertices
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Load(time.process_time() - began, peak / 1e6, vertices)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--edges", type=int, default=3_000_000)
    edges = parser.parse_args().edges
    print(f"| {edges:,} edges | graphgauge | networkx | Times as fast | Share of its memory |\n|---|---|---|---|---|")
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with fresh, tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges.txt")
        for kind, spelling in SPELLINGS.items():
            fresh.submit(write_edges, path, edges, spelling).result()
            ours, theirs = (fresh.submit(load, library, path, kind).result() for library in ("graphgauge", "networkx"))
            if ours.vertices != theirs.vertices:
                raise SystemExit(f"The two libraries read different graphs: {ours} and {theirs}.")
            costs = " | ".join(f"{one.seconds:.1f} s, {one.megabytes:,.0f} MB" for one in (ours, theirs))
            speed, memory = theirs.seconds / ours.seconds, ours.megabytes / theirs.megabytes
            print(f"| {kind} | {costs} | {speed:.1f} | {memory:.2f} |", flush=True)


if __name__ == "__main__":
    main()
