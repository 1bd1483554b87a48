"""The estimate computed again from a trace alone, by the driver that made it."""

import os
from dataclasses import replace
from importlib.metadata import version

import numpy as np

from graphgauge.crawl.limiter import LocalLimiter
from graphgauge.errors import InputError
from graphgauge.evidence.checkpoint import Evidence, RunState, Saved
from graphgauge.evidence.replies import Reply, question_from_json
from graphgauge.evidence.trace import Trace, TracedList, TracedReply, read_trace
from graphgauge.evidence.traced_values import TracedValues
from graphgauge.graphs.graph import Graph
from graphgauge.oracles.base import Access, Listing, Meter, Oracle
from graphgauge.oracles.local import LocalOracle
from graphgauge.run import ANY_INTERVAL, Run, empty_graph
from graphgauge.schema.findings import Findings, Quantities
from graphgauge.schema.plan import Plan
from graphgauge.schema.report import methods_paragraph, quantities
from graphgauge.schema.result import Result
from graphgauge.walks.visits import KeptVisits


def recompute(trace: Trace | str | os.PathLike[str]) -> Result:
    """The result that a trace's replies and walks give, offline. Only the account of the run is copied.

    Raises `InputError`, with that result on it, if this version made the trace and recorded other figures.
    """
    if not isinstance(trace, Trace):
        trace = read_trace(trace)
    try:
        fresh = _replayed(trace).result(trace.result.stop_reason)
    except (LookupError, ValueError, ArithmeticError, AssertionError) as error:
        raise InputError(f"The trace's lists and walks do not fit together ({error!r}). Export it again.") from None
    recorded = trace.result
    found = {name: getattr(fresh, name) for name in [*Findings.model_fields, "seen"]}
    result = recorded.model_copy(update=found, deep=True)
    pace = next((each.hours / each.requests for each in recorded.forecast if each.hours), None)
    for each in result.forecast:
        each.hours = pace and pace * each.requests
    checked = [*Quantities.model_fields, "verdict", "attributes"]
    differs = any(getattr(result, name) != getattr(recorded, name) for name in checked)
    then = "; ".join(f"{label.lower()} {text}" for label, text in quantities(recorded)) or "no estimate"
    if (maker := recorded.record.version) != version("graphgauge"):
        result.record.version = version("graphgauge")
        result.reasons.append(
            f"The trace was made by graphgauge {maker}, which gave {then}. These figures are those of version "
            f"{result.record.version}, from the same evidence."
        )
    result.methods_paragraph = methods_paragraph(result)
    if differs and maker == result.record.version:
        mismatch = InputError(f"The trace does not give the figures that it records ({then}). It has been altered.")
        mismatch.result = result
        raise mismatch
    return result


def _replayed(trace: Trace) -> Run:
    record = trace.result.record
    settings = record.model_dump(include={"start", "method", "precision", "confidence", "max_requests"})
    plan = Plan.model_validate(settings | {"seed": trace.result.seed})
    starts = [start for start in plan.starts if start]
    evidence = Evidence(order=np.array([entry.vertex for entry in trace.lists], np.int64), walks=trace.walks)
    known = None
    if trace.local and trace.lists:
        oracle: Oracle = _as_local(trace.lists)
    else:
        oracle, known = _Recorded(trace.access), empty_graph(plan, trace.access, *starts, integer_ids=True)
        known.numbers(np.arange(_size([*trace.lists, *trace.parts])))
        evidence.parts = [(part.after, question_from_json(list(part.question))) for part in trace.parts]
        needs = [*evidence.order.tolist(), *(part for _, part in evidence.parts)]
        for need, entry in zip(needs, [*trace.lists, *trace.parts], strict=True):
            listing = Listing(**{name: getattr(entry, name) for name in TracedReply.model_fields})
            evidence.replies.append(Reply(known.question(need), listing))
    run = Run(plan, oracle, LocalLimiter(0), source=record.source)
    state = RunState(started_at=record.started_at, starts=starts, method=trace.method_state)
    visits = KeptVisits(rows=np.array(trace.visits, np.int64).reshape(-1, 4))
    run.load(Saved(state=state, evidence=evidence, visits=visits), known)
    if run.known and run.method:
        run.known.values = TracedValues(traced=trace.attributes)
        precision = record.precision or (record.share_precision and ANY_INTERVAL)
        run.method.goal = replace(run.method.goal, precision=precision, share_precision=record.share_precision)
    return run


def _size(replies: list[TracedReply]) -> int:
    size = max((max(entry.neighbors, default=0) for entry in replies), default=0) + 1
    if size > 2**28:
        raise ValueError("a vertex's number is too large")
    return size


class _Recorded(Oracle):
    def __init__(self, access: Access) -> None:
        self.access = access

    async def neighbors(self, vertex: str, meter: Meter) -> Listing:
        raise KeyError(vertex)


def _as_local(lists: list[TracedList]) -> LocalOracle:
    """The lists that were read, under their own numbers; all others are empty."""
    lists = sorted(lists, key=lambda entry: entry.vertex)
    targets = np.array([target for entry in lists for target in entry.neighbors], np.int32)
    offsets = np.zeros(targets.max(initial=lists[-1].vertex) + 2, np.int64)
    offsets[[entry.vertex + 1 for entry in lists]] = [len(entry.neighbors) for entry in lists]
    return LocalOracle(Graph(offsets.cumsum(), targets))
