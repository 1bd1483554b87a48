"""`estimate` and its async twin: a whole run in this process, with no Redis."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypedDict, Unpack

from pydantic import JsonValue

from graphgauge.archive import DiskArchive
from graphgauge.errors import InputError
from graphgauge.files.summary import Format
from graphgauge.gate import LocalGate
from graphgauge.graph import Direction, Graph
from graphgauge.job import JobSpec, Plan
from graphgauge.model import validated
from graphgauge.oracles.base import Environment, FreeOracle, Oracle, Source
from graphgauge.oracles.function import FunctionOracle
from graphgauge.oracles.local import LocalOracle
from graphgauge.report import methods_paragraph
from graphgauge.result import Progress, Result
from graphgauge.run import Run
from graphgauge.trace import write_trace

TICK = 0.2
"""Seconds between two progress calls."""


class Options(TypedDict, total=False):
    progress: Callable[[Progress], object] | None
    """Called a few times a second, and once at the end."""
    direction: Direction
    """How to read a directed file, networkx graph or matrix."""
    format: Format | None
    """A file's format, where its name and content leave that open."""
    cache: str | os.PathLike[str] | None
    """A folder that keeps a remote source's replies, so that another run pays for none twice."""
    trace: str | os.PathLike[str] | None
    """Where to write the trace that `recompute` reads."""
    stop: threading.Event | None
    """Set it, from any thread, to end the run with the result so far."""


def estimate(
    source: object,
    start: object = None,
    method: str | Mapping[str, object] = "auto",
    precision: float | None = 0.1,
    confidence: float = 0.95,
    max_requests: int | None = None,
    seed: int | None = None,
    **options: Unpack[Options],
) -> Result:
    """Estimate the size of the network around `start`.

    `source` is a path, a networkx graph, a scipy sparse matrix, a source as a job writes it, or a function
    (plain or async) from a vertex to its neighbors. `max_requests` defaults to 50,000 for a remote source or a
    function. `Options` lists the other keywords.
    """
    stop = options["stop"] = options.get("stop") or threading.Event()
    work = estimate_async(source, start, method, precision, confidence, max_requests, seed, **options)
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:  # a notebook's loop is busy with this call, so use another
            try:
                return thread.submit(asyncio.run, work).result()
            except KeyboardInterrupt:
                stop.set()
                raise
    return asyncio.run(work)


async def estimate_async(
    source: object,
    start: object = None,
    method: str | Mapping[str, object] = "auto",
    precision: float | None = 0.1,
    confidence: float = 0.95,
    max_requests: int | None = None,
    seed: int | None = None,
    **options: Unpack[Options],
) -> Result:
    """The async twin of `estimate`."""
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"estimate() got an unexpected keyword argument {min(unknown)!r}")
    fields = {
        "method": method,
        "precision": precision,
        "confidence": confidence,
        "max_requests": max_requests,
    }
    plan = validated(Plan, fields | {"start": None if start is None else str(start), "seed": seed})
    if isinstance(source, Mapping):
        source = validated(JobSpec, {"source": dict(source)}).source
    if (path := options.get("trace")) and not os.access(Path(path).absolute().parent, os.W_OK):
        raise InputError(f"Cannot write the trace to {path}: its folder is missing or read-only.", field="trace")
    oracle, written = await _open(source, start, options)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(oracle.aclose)
        gate = LocalGate(plan.max_requests or oracle.default_budget, oracle.limit)
        archive = None
        if (folder := options.get("cache")) and isinstance(source, Source) and not isinstance(oracle, FreeOracle):
            archive = DiskArchive(Path(folder), source, plan.start, gate)
            stack.callback(archive.close)
            plan = plan.model_copy(update={"seed": archive.seed(plan.seed)})
        run = Run(plan.settled(oracle.default_budget), oracle, gate, source=written, archive=archive)
        stack.push_async_callback(run.abandon)
        await _drive(run, options)
        result = await asyncio.to_thread(run.result, run.stopped or "cancelled")
        if archive and gate.reused:
            result.record.reused_requests, result.record.oldest_list_at = gate.reused, archive.oldest
            result.methods_paragraph = methods_paragraph(result)
        if path:
            await asyncio.to_thread(write_trace, Path(path), run, result)
        return result


async def _drive(run: Run, options: Options) -> None:
    report, stop = options.get("progress"), options.get("stop")
    while not run.stopped:
        if stop and stop.is_set():
            await run.drain()
            return
        left = (run.waiting.until - datetime.now(UTC)).total_seconds() if run.waiting else 0
        await (asyncio.sleep(min(left, TICK)) if left > 0 else run.advance(TICK))
        if report:
            report(run.progress())


def _is_networkx(source: object) -> bool:
    # Whoever holds such a graph has imported networkx; nobody else should wait for it to load.
    return "networkx" in sys.modules and isinstance(source, sys.modules["networkx"].Graph)


async def _open(source: Any, start: object, options: Options) -> tuple[Oracle, dict[str, JsonValue]]:
    """The oracle, and the input as the result records it."""
    direction = options.get("direction", "either")
    if isinstance(source, Source):
        return await source.open(Environment(trust_source_host=True)), source.model_dump(mode="json")
    if isinstance(source, Oracle):
        return source, {"kind": "oracle", "name": type(source).__name__}
    if isinstance(source, str) and source.lower().startswith(("http://", "https://")):
        raise InputError(
            'Text is taken for a path. Give an API as {"kind": "http", "url": ..., "neighbors": ...}, '
            "and download a graph file first.",
            field="source",
        )
    if isinstance(source, str | os.PathLike):
        from graphgauge.files import read_graph

        path = Path(source)
        file = await asyncio.to_thread(read_graph, path, format=options.get("format"), direction=direction)
        facts = {"name": path.name, "format": file.summary.format, "sha256": file.summary.sha256}
        return LocalOracle(file.graph), {"kind": "file", "direction": direction, **facts}
    if isinstance(source, Graph):
        return LocalOracle(source), {"kind": "memory"}
    if _is_networkx(source):
        return LocalOracle(Graph.from_networkx(source, direction=direction)), {"kind": "networkx"}
    if hasattr(source, "tocoo"):
        return LocalOracle(Graph.from_sparse(source, direction=direction)), {"kind": "matrix"}
    if callable(source):
        return FunctionOracle(source, start), {"kind": "function"}
    raise InputError(
        f"Cannot walk a {type(source).__name__}. Give a path, a networkx graph, a scipy sparse matrix, "
        "a source as in a job, or a function from a vertex to its neighbors.",
        field="source",
    )
