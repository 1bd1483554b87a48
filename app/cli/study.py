"""The commands that answer further questions from results."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from app.cli import options as o
from graphgauge.errors import InputError
lazy from graphgauge import comparing, tallying
lazy from graphgauge.client import Client
lazy from graphgauge.model import validated
lazy from graphgauge.schema.result import Result

_A_RESULT = "A job's id, or a file with a result, a job or a trace as JSON."

Attributes = Annotated[
    list[str] | None,
    typer.Option(
        "--attributes",
        metavar="A",
        help="What to report about the vertices: fields such as bot,type; NAME=JMESPATH; JSON; `none`; or, for a graph "
        "file, a table of its vertices. Repeatable.",
    ),
]
Ranges = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=CUTS", help='Cut a number or a date: posts=1,100 or seen="30 days ago". Repeatable.'),
]
SampleSize = Annotated[int | None, typer.Option("--sample", metavar="N", help="Return so many vertices, with weights.")]


def _result_of(given: str, server: str) -> Result:
    if Path(given).exists() or not given.isalnum():
        try:
            written = json.loads(Path(given).read_bytes())
            return validated(Result, written.get("result", written))
        except OSError as error:
            raise InputError(f"Cannot read {given}: {error.strerror}.") from None
        except ValueError, AttributeError, RecursionError, InputError:
            raise InputError(f"{given} holds no result. Save one with `graphgauge estimate --json`.") from None
    with Client(server) as client:
        if (result := client.get(given).result) is None:
            raise InputError(f"Job {given} has no result yet. Wait for it, or cancel it to get the result so far.")
        return result


def compare(
    a: Annotated[str, typer.Argument(metavar="A", help=f"The earlier. {_A_RESULT}")],
    b: Annotated[str, typer.Argument(metavar="B", help="The later, likewise.")],
    same_population: Annotated[
        bool, typer.Option("--same-population", help="Compare although the sources are written differently.")
    ] = False,
    server: o.Server = o.LOCAL_SERVER,
    as_json: o.AsJson = False,
) -> None:
    """Tell whether a network has grown: the ratio of B to A, with its interval."""
    found = comparing.compare(_result_of(a, server), _result_of(b, server), same_population=same_population)
    print(o.json_of(found) if as_json else found)


def sample(
    job: Annotated[str, typer.Argument(metavar="JOB", help=_A_RESULT)],
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", dir_okay=False, help="Where to write it.")] = None,
    server: o.Server = o.LOCAL_SERVER,
) -> None:
    """Give a result's sample as CSV, with an empty column `label` to fill in."""
    text = _result_of(job, server).sample_csv()
    if file is None:
        print(text, end="")
    elif file.exists():
        raise InputError(f"{file} exists, and may hold your labels. Name a new file.")
    else:
        file.write_text(text, encoding="utf-8", newline="")


def tally(
    job: Annotated[str, typer.Argument(metavar="JOB", help=_A_RESULT)],
    labels: Annotated[Path, typer.Argument(metavar="LABELS", help="A table with the sample's ids and your labels.")],
    column: Annotated[str | None, typer.Option(help="The column of labels, where that is not plain.")] = None,
    server: o.Server = o.LOCAL_SERVER,
    as_json: o.AsJson = False,
) -> None:
    """Turn your own labels for a sample into shares of the whole network."""
    found = tallying.tally(_result_of(job, server), labels, column=column)
    print(o.json_of(found) if as_json else found)


def names_a_file(text: str) -> bool:
    return bool(re.search(r"(?i)\.(csv|tsv|txt|xlsx?|ods|parquet|gz|zip)$", text)) or Path(text[:255]).is_file()


def attribute_fields(asked: list[str] | None, ranges: list[str] | None, written: Any) -> dict[str, Any]:
    """A job's `attributes` from the options; `written` are those of a job given as JSON."""
    if not asked and not ranges:
        return {}
    if asked == ["none"]:
        return {"attributes": {}}
    fields: dict[str, Any] = {name: name for name in written} if isinstance(written, list) else dict(written or {})
    if not asked and written is None:
        fields["*"] = "*"  # ranges alone cut some of the usual attributes, and drop none
    for text in asked or []:
        if text.lstrip().startswith("{"):
            fields |= o.parse_object(text, "--attributes")
        elif named := re.fullmatch(r"([\w -]+)=([^=].*)", text):
            fields[named[1]] = named[2]
        else:
            names = [name.strip() for name in text.split(",")] if re.fullmatch(r"[\w., -]+", text) else [text]
            fields |= {name: name for name in names}
    for text in ranges or []:
        name, equals, cuts = text.partition("=")
        if not equals:
            raise InputError('--ranges takes NAME=CUT,CUT, such as posts=1,100 or last_post="30 days ago".')
        own = fields.get(name, name)
        fields[name] = (own if isinstance(own, dict) else {"path": own}) | {"ranges": cuts.split(",")}
    return {"attributes": fields}
