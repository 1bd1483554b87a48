"""The commands that manage jobs on a service."""

import json
import re
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from app.cli import options as o
from graphgauge.errors import InputError, ServiceError
from graphgauge.schema.choices import UNFINISHED, Status
lazy from app.cli.display import evidence_line, job_line, note, progress_bar, show_result
lazy from graphgauge.client import Client

NewHeaders = Annotated[
    list[str] | None,
    typer.Option(
        "--header", metavar="NAME=KEY", help="A new key for this header; KEY may be env:VARIABLE. Repeatable."
    ),
]
NewUrl = Annotated[
    str | None, typer.Option("--url", help="The source's URL with a new key in it, or env:VARIABLE to read it.")
]


def _new_credentials(token: str | None, headers: list[str] | None, url: str | None) -> dict[str, Any]:
    pairs = [re.fullmatch(r"\s*([\w.-]+)\s*[=:]\s*(.+)", header) for header in headers or []]
    if not all(pairs):
        raise InputError("--header takes NAME=KEY.")
    keys = {pair[1]: o.read_secret(pair[2]) for pair in pairs if pair}
    return o.given(token=token, headers=keys or None, url=url and o.read_secret(url))


def _rule(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError as error:
        raise InputError(f'--rule takes JSON such as {{"status": 400, "means": "missing"}}: {error}.') from None


def see_through(
    client: Client, job_id: str, *, as_json: bool, strict: bool = False, trace: Path | None = None, owned: bool
) -> None:
    """Follow a job to its end and print its result. Ctrl-C cancels it if this command started it."""
    interrupted = False
    try:
        note(f"Job {job_id}")
        with progress_bar() as move:
            job = client.wait(job_id, move)
    except KeyboardInterrupt:
        if not owned:
            note("The job goes on.")
            raise typer.Exit(o.Exit.INTERRUPTED) from None
        interrupted = True
        if client.get(job_id).status in UNFINISHED:
            client.cancel(job_id)
        job = client.wait(job_id)
        note(f"Cancelled with its work kept; `graphgauge resume {job_id}` goes on.")
    if job.error:
        raise ServiceError(f"Job {job_id} failed: {job.error.detail}")
    if job.result is None:
        raise ServiceError(f"Job {job_id} was {job.status} before it had a result.")
    note(evidence_line(job))
    if trace:
        client.export(job_id, trace)
    show_result(job.result, as_json=as_json, strict=strict, interrupted=interrupted)


def jobs(
    status: Annotated[
        Status | None,
        typer.Option(help="Only jobs with this status."),
    ] = None,
    search: Annotated[
        str | None, typer.Option(metavar="WORDS", help="Only jobs with these words in their name, source or start.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most jobs to show.")] = 50,
    server: o.Server = o.LOCAL_SERVER,
    as_json: o.AsJson = False,
) -> None:
    """List a service's jobs, newest first."""
    with Client(server) as client:
        found = list(islice(client.jobs(status, search), limit))
    if as_json:
        print(json.dumps([job.model_dump(mode="json") for job in found], indent=2))
        return
    for job in found:
        print(job_line(job))


def follow(
    job_id: o.JobId, server: o.Server = o.LOCAL_SERVER, strict: o.Strict = False, as_json: o.AsJson = False
) -> None:
    """Watch a job and print its result. Ctrl-C leaves it running."""
    with Client(server) as client:
        see_through(client, job_id, as_json=as_json, strict=strict, owned=False)


def cancel(job_id: o.JobId, server: o.Server = o.LOCAL_SERVER, as_json: o.AsJson = False) -> None:
    """Stop a job, keep its work and print its result so far."""
    with Client(server) as client:
        client.cancel(job_id)
        see_through(client, job_id, as_json=as_json, owned=False)


def resume(
    job_id: o.JobId,
    precision: o.Precision = None,
    share_precision: o.SharePrecision = None,
    max_requests: Annotated[
        int | None,
        typer.Option(help="The job's total budget.  [default: the old one, or what a finer precision needs]"),
    ] = None,
    token: o.Token = None,
    headers: NewHeaders = None,
    url: NewUrl = None,
    rules: Annotated[
        list[str] | None, typer.Option("--rule", metavar="JSON", help="A rule to add to the source's. Repeatable.")
    ] = None,
    server: o.Server = o.LOCAL_SERVER,
    strict: o.Strict = False,
    as_json: o.AsJson = False,
) -> None:
    """Go on with a stopped job, reusing everything it fetched; or give a waiting job a new credential."""
    changes = o.precision_field(precision) | o.given(max_requests=max_requests, rules=rules and list(map(_rule, rules)))
    changes |= o.given(share_precision=share_precision)
    with Client(server) as client:
        before = client.get(job_id)
        budget = client.resume(job_id, **changes, **_new_credentials(token, headers, url)).progress.max_requests
        if max_requests is None and budget != before.progress.max_requests:
            note(f"The budget is now {budget:,} requests in all, to fit the precision. --max-requests sets another.")
        see_through(client, job_id, as_json=as_json, strict=strict, owned=before.status not in UNFINISHED)


def repeat(
    job_id: o.JobId,
    name: o.Name = None,
    token: o.Token = None,
    headers: NewHeaders = None,
    url: NewUrl = None,
    detach: Annotated[bool, typer.Option("--detach", help="Submit, print the new id and leave.")] = False,
    server: o.Server = o.LOCAL_SERVER,
    strict: o.Strict = False,
    as_json: o.AsJson = False,
) -> None:
    """Measure a job's network again, as a new job with a new seed."""
    with Client(server) as client:
        job = client.repeat(job_id, **o.given(name=name), **_new_credentials(token, headers, url))
        if detach:
            print(o.json_of(job) if as_json else job.id)
        else:
            see_through(client, job.id, as_json=as_json, strict=strict, owned=True)


def update(
    job_id: o.JobId,
    name: o.Name = None,
    keep: Annotated[
        bool | None, typer.Option("--keep/--no-keep", show_default=False, help="Keep its evidence from expiring.")
    ] = None,
    server: o.Server = o.LOCAL_SERVER,
    as_json: o.AsJson = False,
) -> None:
    """Name a job, or keep its evidence."""
    if not (changes := o.given(name=name, keep=keep)):
        raise InputError("Give --name, --keep or --no-keep.")
    with Client(server) as client:
        job = client.update(job_id, **changes)
    print(o.json_of(job) if as_json else f"{job_line(job)}\n{evidence_line(job)}")


def export(
    job_id: o.JobId,
    file: Annotated[Path, typer.Argument(metavar="FILE", dir_okay=False, help="Where to write the trace.")],
    server: o.Server = o.LOCAL_SERVER,
) -> None:
    """Save a job's trace, with ids replaced by numbers."""
    with Client(server) as client:
        client.export(job_id, file)


def delete(job_id: o.JobId, server: o.Server = o.LOCAL_SERVER) -> None:
    """Remove a job, its result and everything it fetched."""
    with Client(server) as client:
        client.delete(job_id)
