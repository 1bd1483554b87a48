"""`estimate` and its async twin: a whole run in this process, with no Redis."""

import asyncio
import os
import signal
import threading
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, contextmanager
from types import EllipsisType
from typing import Any, Unpack

from graphgauge.errors import QuotaWarning
from graphgauge.files.unpacking import is_frame
from graphgauge.local_run import LocalRun, RunOptions
from graphgauge.methods.quota import quota_warnings
from graphgauge.model import validated
from graphgauge.opening import ReadingOptions, open_source
from graphgauge.oracles.base import FreeOracle
from graphgauge.oracles.calling import ON_OWN_LOOP
from graphgauge.schema.job import JobSpec
from graphgauge.schema.plan import Plan
from graphgauge.schema.result import Result


class Options(ReadingOptions, RunOptions, total=False):
    attributes: Any
    """Fields of the entries, as a list or as ``{"name": "JMESPath"}``; for a graph, its table or columns of that."""
    share_precision: float | None
    """Go on until every share has this half-width."""
    sample: int | None
    """How many vertices to return."""


def estimate(
    source: object,
    start: object = None,
    method: str | Mapping[str, object] = "auto",
    precision: float | EllipsisType | None = ...,
    confidence: float = 0.95,
    max_requests: int | None = None,
    seed: int | None = None,
    **options: Unpack[Options],
) -> Result:
    """Estimate the size of the network around `start`, which may be a list of vertices.

    `source` is a path, a networkx graph, a scipy sparse matrix, a source as a job writes it, or a function
    (plain or async) from a vertex to its neighbors. `max_requests` defaults to 50,000 for a remote source or a
    function. `Options` and its bases list the other keywords. An error has the result so far as `result`.
    `precision` defaults to 0.1, to 0.25 for `auto-mixing-time`, and to None beside `share_precision`.
    """
    stop = options["stop"] = options.get("stop") or threading.Event()

    async def work() -> Result:
        ON_OWN_LOOP.set(True)
        return await estimate_async(source, start, method, precision, confidence, max_requests, seed, **options)

    with _stopping_at_ctrl_c(stop) as interrupts:
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            busy = False
        else:
            busy = True  # a notebook's loop is busy with this call, so use another thread's
        with ThreadPoolExecutor(1) as thread:
            result = thread.submit(asyncio.run, work()).result() if busy else asyncio.run(work())
    if interrupts:
        interrupt = KeyboardInterrupt()
        interrupt.result = result  # type: ignore[attr-defined]
        raise interrupt
    return result


@contextmanager
def _stopping_at_ctrl_c(stop: threading.Event) -> Iterator[list[int]]:
    """The first Ctrl-C ends the run in good order, and is noted. The second interrupts as usual."""
    interrupts: list[int] = []

    def note(number: int, _: object) -> None:
        interrupts.append(number)
        stop.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    ours = threading.current_thread() is threading.main_thread()
    if ours := ours and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, note)
    try:
        yield interrupts
    finally:
        if ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)


async def estimate_async(
    source: object,
    start: object = None,
    method: str | Mapping[str, object] = "auto",
    precision: float | EllipsisType | None = ...,
    confidence: float = 0.95,
    max_requests: int | None = None,
    seed: int | None = None,
    **options: Unpack[Options],
) -> Result:
    """The async twin of `estimate`."""
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"estimate() got an unexpected keyword argument {min(unknown)!r}")
    fields: dict[str, Any] = {
        "method": method,
        **({} if precision is ... else {"precision": precision}),
        "confidence": confidence,
        "max_requests": max_requests,
    }
    if isinstance(asked := options.get("attributes"), str | os.PathLike) or is_frame(asked):
        options["table"] = options.pop("attributes")
    fields |= {name: options.get(name) for name in ("attributes", "share_precision", "sample")}
    starts = start if isinstance(start, list) else [] if start is None else [start]
    plan = validated(Plan, fields | {"start": None if start is None else list(map(str, starts)), "seed": seed})
    if isinstance(source, Mapping):
        source = validated(JobSpec, {"source": dict(source)}).source
    oracle, written = await open_source(source, starts, options, plan.attributes or {})
    async with aclosing(oracle):
        for warning in [] if isinstance(oracle, FreeOracle) else quota_warnings(plan.method.name):
            warnings.warn(warning, QuotaWarning, stacklevel=1)
        return await LocalRun(plan, oracle, written, options).finish()
