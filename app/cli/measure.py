"""The commands that look at a source: estimate, check, inspect and recompute."""

import json
import signal
import threading
import warnings
from pathlib import Path
from typing import Annotated, Any
lazy import asyncio

import typer
lazy from platformdirs import user_cache_path

from app.cli import options as o
from app.cli import study
from app.cli.jobs import see_through
from graphgauge.errors import GaugeError, InputError
lazy from app.cli.display import note, progress_bar, show_fields, show_result
lazy from graphgauge import library, recomputing
lazy from graphgauge.client import Client
lazy from graphgauge.evidence.trace import read_trace
lazy from graphgauge.files import read_graph
lazy from graphgauge.model import validated
lazy from graphgauge.oracles.base import Environment
lazy from graphgauge.oracles.check import check_source
lazy from graphgauge.schema.job import JobSpec
lazy from graphgauge.schema.plan import Plan


def estimate(
    source: o.SourceText,
    start: o.Starts = None,
    method: Annotated[
        str | None,
        typer.Option(
            metavar="M",
            help="auto or auto-mixing-time; of the paper, which may read most of a network, regular-vertices, edges, "
            "edges-after-burn-in, vertices, self-stopping-edges, mixing-time or "
            "edges-and-mixing-time; or the method as JSON.  [default: auto]",
        ),
    ] = None,
    param: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A parameter of the method. Repeatable.")
    ] = None,
    precision: o.Precision = None,
    confidence: Annotated[float | None, typer.Option(help="The intervals' level.  [default: 0.95]")] = None,
    max_requests: o.Budget = None,
    seed: Annotated[int | None, typer.Option(help="Drawn and reported when missing.")] = None,
    attributes: study.Attributes = None,
    ranges: study.Ranges = None,
    share_precision: o.SharePrecision = None,
    sample: study.SampleSize = None,
    settings: o.Settings = None,
    url: o.Url = None,
    neighbors: o.Neighbors = None,
    token: o.Token = None,
    direction: o.Direction = None,
    file_format: o.Format = None,
    columns: o.Columns = None,
    encoding: o.Encoding = None,
    server: o.OptionalServer = None,
    name: o.Name = None,
    detach: Annotated[bool, typer.Option("--detach", help="With --server: submit, print the id and leave.")] = False,
    cache: Annotated[
        bool, typer.Option(help="Keep a remote source's replies for 7 days, so that an unfinished run goes on.")
    ] = True,
    reuse: Annotated[
        bool, typer.Option("--reuse", help="Take the last run's replies as they are, even if it had finished.")
    ] = False,
    cache_dir: Annotated[
        Path | None, typer.Option(envvar="GRAPHGAUGE_CACHE_DIR", help="Where.  [default: the user's cache folder]")
    ] = None,
    trace: Annotated[Path | None, typer.Option(dir_okay=False, help="Export the trace to this file.")] = None,
    strict: o.Strict = False,
    as_json: o.AsJson = False,
) -> None:
    """Estimate the size of a network. Ctrl-C prints the result so far."""
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    job = o.job_fields(source, settings, url=url, neighbors=neighbors, token=token, direction=direction)
    job |= o.given(start=start[0] if start and len(start) == 1 else start or None, name=name)
    job |= o.given(confidence=confidence, max_requests=max_requests, seed=seed)
    job |= o.precision_field(precision) | o.method_field(method, param, job.get("method", "auto"))
    if detach and (trace or not server):
        raise InputError("--detach needs --server, and leaves the trace to `graphgauge export`.")
    reading = o.given(format=file_format, columns=columns, encoding=encoding)
    table = next(
        (text for text in attributes or [] if isinstance(job["source"], Path) and study.names_a_file(text)), None
    )
    job |= study.attribute_fields([text for text in attributes or [] if text != table], ranges, job.get("attributes"))
    job |= o.given(share_precision=share_precision, sample=sample)
    if isinstance(job["source"], Path):
        reading |= o.given(direction=direction, table=table)
    elif reading:
        raise InputError(f"--{min(reading)} is for a graph file, and this source is not one. Leave it out.")
    if not server:
        folder = (cache_dir or user_cache_path("graphgauge")) if cache else None
        _run_here(job, reading | {"cache": folder, "reuse": reuse, "trace": trace}, as_json=as_json, strict=strict)
        return
    if reuse:
        raise InputError("--reuse is for a run without --server. A job on a server goes on with `graphgauge resume`.")
    with Client(server) as client:
        if isinstance(job["source"], Path):
            job["source"] = client.upload(job["source"], **reading)
        submitted = client.submit(**job)
        if detach:
            print(o.json_of(submitted) if as_json else submitted.id)
        else:
            see_through(client, submitted.id, as_json=as_json, strict=strict, trace=trace, owned=True)


def _run_here(job: dict[str, Any], options: dict[str, Any], *, as_json: bool, strict: bool) -> None:
    if unknown := job.keys() - {"source", *Plan.model_fields}:
        raise InputError(f"{min(unknown)}: a job run without --server has no such field; remove it.")
    stop = threading.Event()

    def interrupt(*_: object) -> None:
        stop.set()
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second Ctrl-C does not wait for the replies in flight

    signal.signal(signal.SIGINT, interrupt)
    try:
        with progress_bar() as move:
            result = library.estimate(**job, **options, progress=move, stop=stop)
    except GaugeError as error:
        if error.result:
            show_result(error.result, as_json=as_json)
        raise
    show_result(result, as_json=as_json, strict=strict, interrupted=stop.is_set())


def check(
    source: o.SourceText,
    start: o.Start = None,
    settings: o.Settings = None,
    url: o.Url = None,
    neighbors: o.Neighbors = None,
    token: o.Token = None,
    direction: o.Direction = None,
    server: o.OptionalServer = None,
    as_json: o.AsJson = False,
) -> None:
    """Try a source with a few requests. Shows what was parsed, and what looks wrong."""
    job = o.job_fields(source, settings, url=url, neighbors=neighbors, token=token, direction=direction)
    if isinstance(job["source"], Path):
        raise InputError(f"{source!r} is no preset, URL or JSON source. For a graph file, use `graphgauge inspect`.")
    start = start or job.get("start")
    request = {"source": job["source"], "start": start[0] if isinstance(start, list) else start}
    if server:
        with Client(server) as client:
            report = client.check(**request)
    else:
        spec = validated(JobSpec, request)
        found = asyncio.run(check_source(spec.source, spec.starts[0], Environment(trust_source_host=True)))
        report = found.model_dump(mode="json")
    _show_report(report, as_json)
    if not report["ok"]:
        raise typer.Exit(o.Exit.FAILED)


def inspect(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A graph file, compressed or not.")],
    direction: o.Direction = None,
    file_format: o.Format = None,
    columns: o.Columns = None,
    encoding: o.Encoding = None,
    as_json: o.AsJson = False,
) -> None:
    """Count a graph file exactly, and say what was dropped."""
    reading = o.given(format=file_format, direction=direction, columns=columns, encoding=encoding)
    _show_report(read_graph(file, **reading).summary.model_dump(mode="json"), as_json)


def recompute(
    trace: Annotated[Path, typer.Argument(metavar="TRACE", help="An exported trace.")], as_json: o.AsJson = False
) -> None:
    """Repeat an estimate offline from its trace. Fails if it differs from the recorded one."""
    recorded = read_trace(trace)
    try:
        result = recomputing.recompute(recorded)
    except InputError as mismatch:
        if mismatch.result is None:
            raise
        show_result(mismatch.result, as_json=as_json)
        raise GaugeError(str(mismatch)) from None
    show_result(result, as_json=as_json)
    maker = recorded.result.record.version
    if maker == result.record.version:
        note("This equals the result recorded in the trace.")
    else:
        note(f"Another version, graphgauge {maker}, made this trace. Use it to get the recorded digits.")


def _show_report(report: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(report, indent=2))
    else:
        show_fields(report)
