"""What the commands print. Results go to standard output; progress and notes to standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any

import typer
lazy from rich import progress as bars
lazy from rich.console import Console

from app.cli.options import Exit, json_of
from graphgauge.schema.findings import Interval, Progress
from graphgauge.schema.report import in_words, printable, quantities
from graphgauge.schema.result import Result
lazy from graphgauge.schema.job import Job
lazy from graphgauge.schema.labels import from_start

LONG_WAIT = timedelta(seconds=5)
LINE_SECONDS = 60
"""Between lines of progress in a log."""


def note(text: str) -> None:
    print(*map(printable, text.split("\n")), sep="\n", file=sys.stderr)


def show_result(result: Result, *, as_json: bool, strict: bool = False, interrupted: bool = False) -> None:
    print(json_of(result) if as_json else result)
    if interrupted:
        raise typer.Exit(Exit.INTERRUPTED)
    if strict and result.verdict not in ("exact", "converged"):
        raise typer.Exit(Exit.NOT_CONVERGED)


def show_fields(fields: dict[str, Any], indent: str = "") -> None:
    """A report as aligned lines, leaving out what is empty."""
    shown = {name.replace("_", " "): value for name, value in fields.items() if value not in (None, [], {}, "")}
    width = max(map(len, shown), default=0) + 2
    for name, value in shown.items():
        items = value if isinstance(value, list) else [value]
        if isinstance(items[0], dict):
            print(indent + printable(name))
            for item in items:
                show_fields(item, indent + "  ")
                print()
            continue
        texts = [_plain(item) for item in items]
        joint = ", " if sum(map(len, texts)) < 80 else "\n" + " " * (len(indent) + width)
        print(f"{indent}{printable(name):<{width}}{joint.join(texts)}")


def _plain(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:,}" if isinstance(value, int) else printable(str(value))


def job_line(job: Job) -> str:
    start = from_start(job.spec)
    parts = [
        job.name,
        job.source_label.removesuffix(start) + start,
        result_line(job.result) if job.result else job.error.title if job.error else status_line(job.progress),
        "kept" if job.keep else "evidence expired" if job.evidence_expired else None,
    ]
    about = printable(" · ".join(filter(None, parts)))
    return f"{job.id}  {job.created_at.astimezone():%Y-%m-%d %H:%M}  {job.status:<9}  {about}"


def evidence_line(job: Job) -> str:
    if job.evidence_expired:
        return "Its evidence has expired, so it cannot be resumed or exported."
    if job.evidence_expires_at:
        until = f"{job.evidence_expires_at.astimezone():%Y-%m-%d %H:%M}"
        return f"It can be resumed or exported until {until}; `graphgauge update {job.id} --keep` keeps it for good."
    return (
        "Its evidence is kept until the job is deleted."
        if job.keep
        else "Its evidence expires some days after it stops."
    )


def result_line(result: Result) -> str:
    label, text = next(iter(quantities(result)), ("no", "estimate"))
    text += _assumption(result.mixing_time)
    return f"{result.requests:,} requests · {label.lower()} {text} · {result.verdict.replace('_', ' ')}"


def _assumption(time: Interval | None) -> str:
    return ", if no large part hangs by few edges" if time and time.high not in (None, time.low) else ""


def status_line(progress: Progress) -> str:
    parts = [f"{progress.requests:,} requests"]
    if progress.waiting:
        until = progress.waiting.until.astimezone()
        day = "" if until.date() == datetime.now().date() else f"{until:%Y-%m-%d} "
        parts.append(f"waiting until {day}{until:%H:%M:%S}: {progress.waiting.reason}")
    elif progress.rounds:
        now = progress.rounds[-1]
        parts.append(f"round {now.q}, guess {now.guess:,}: {now.successes} of {now.experiments} succeeded")
    elif progress.mixing_time:
        parts.append(f"mixing time from the start {in_words(progress.mixing_time)}{_assumption(progress.mixing_time)}")
    elif progress.vertices:
        parts.append(f"vertices {in_words(progress.vertices)}")
    elif progress.edges:
        parts.append(f"edges {in_words(progress.edges)}")
    else:
        parts.append(progress.stage)
    return printable(" · ".join(parts))


class ProgressLog:
    """Progress where a bar cannot move: a line when a long wait begins, and otherwise about one a minute."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._written_at = clock, clock()
        self._line, self._wait_reason = "", ""

    def __call__(self, progress: Progress) -> None:
        waiting, line = progress.waiting, status_line(progress)
        wait_reason = waiting.reason if waiting and waiting.until - datetime.now(UTC) > LONG_WAIT else ""
        is_due = self._clock() - self._written_at >= LINE_SECONDS and line != self._line
        if is_due or wait_reason not in ("", self._wait_reason):
            note(line)
            self._written_at, self._line, self._wait_reason = self._clock(), line, wait_reason


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    """Yields the callback that shows progress."""
    if not sys.stderr.isatty():
        yield ProgressLog()
        return
    columns = (bars.BarColumn(20), bars.TimeElapsedColumn(), bars.TextColumn("{task.description}", markup=False))
    with bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("starting", total=None)

        def move(progress: Progress) -> None:
            forecast = None if progress.requests_left is None else progress.requests + progress.requests_left + 1
            total = min(filter(None, (forecast, progress.max_requests)), default=None)
            bar.update(task, description=status_line(progress), completed=progress.requests, total=total)

        yield move
