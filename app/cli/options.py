"""Options that several commands share, and their translation into a job's fields."""

import json
import os
import re
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from typing import Annotated, Any

import typer
lazy from pydantic import BaseModel

from graphgauge.errors import InputError
from graphgauge.schema import choices
lazy from graphgauge.oracles.sources import known_kinds


class Exit(IntEnum):
    FAILED = 1
    BAD_INPUT = 2
    NOT_CONVERGED = 3
    INTERRUPTED = 130


def read_secret(text: str) -> str:
    name = text.removeprefix("env:")
    if name != text and not os.environ.get(name):
        raise typer.BadParameter(f"the variable {name} is not set.")
    return text if name == text else os.environ[name]


LOCAL_SERVER = "http://127.0.0.1:8000"

SourceText = Annotated[
    str,
    typer.Argument(
        metavar="SOURCE",
        show_default=False,
        help="A graph file; a preset (bluesky, mastodon, github, mediawiki, openalex, steam, gitea); a URL with "
        "{vertex} in it; generated:FAMILY; or a source or whole job as JSON, inline or in a .json file.",
    ),
]
Starts = Annotated[
    list[str] | None, typer.Option(help="The vertex to start from. Repeat it for several, whose walks must agree.")
]
Start = Annotated[str | None, typer.Option(help="The vertex to start from.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="FIELD=VALUE", help="A field of the source, such as paging.kind=link. Repeatable."),
]
Url = Annotated[str | None, typer.Option(help="A preset's server.")]
Neighbors = Annotated[str | None, typer.Option(help="For a URL: the JMESPath of the neighbors in a reply.")]
# No variable is read unasked: a credential left in the environment would go to whichever host is named next.
Token = Annotated[
    str | None,
    typer.Option(parser=read_secret, metavar="TOKEN", help="The source's credential, or env:NAME to read a variable."),
]
Direction = Annotated[
    choices.Direction | None,
    typer.Option(help="In a directed network, what counts as an edge.  [default: either]"),
]
Format = Annotated[str | None, typer.Option("--format", help="A file's format, where it cannot be recognised.")]
Columns = Annotated[
    list[str] | None,
    typer.Option(metavar="A,B", help="The two columns of a file that hold the edge, by name or by position from 1."),
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="A file's text encoding, such as cp1251, where it is not recognised.")
]
Precision = Annotated[
    str | None,
    typer.Option(
        metavar="P",
        help="Stop at this relative half-width; `none` spends the budget.  [default: 0.1; 0.25 for auto-mixing-time]",
    ),
]
SharePrecision = Annotated[
    float | None, typer.Option(metavar="P", help="Go on until every share has this half-width: 0.03 is three points.")
]
Budget = Annotated[int | None, typer.Option(help="The most requests to send.  [default: 50000 if remote]")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]
Strict = Annotated[bool, typer.Option("--strict", help="Exit with 3 unless the verdict is exact or converged.")]
Server = Annotated[str, typer.Option(envvar="GRAPHGAUGE_SERVER", metavar="URL", help="The service.")]
OptionalServer = Annotated[str | None, typer.Option(metavar="URL", help="Run on this service, not here.")]
Name = Annotated[str | None, typer.Option(help="Your own name for the job on a service.")]
JobId = Annotated[str, typer.Argument(metavar="JOB", help="The job's id.")]


def given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def precision_field(text: str | None) -> dict[str, float | None]:
    if text is None:
        return {}
    if text.lower() in ("none", "null"):
        return {"precision": None}
    try:
        return {"precision": float(text[:-1]) / 100 if text.endswith("%") else float(text)}
    except ValueError:
        raise InputError(f"--precision takes a number such as 0.1 or 10%, or `none`, not {text!r}.") from None


def method_field(text: str | None, parameters: list[str] | None, written: Any) -> dict[str, Any]:
    """`written` is the method of a job given as JSON, which the options amend."""
    method = written if text is None else parse_object(text, "--method") if text.startswith("{") else text
    return {"method": assign(dict(method) if isinstance(method, dict) else {"name": method}, parameters, "--param")}


def job_fields(text: str, settings: list[str] | None, **shortcuts: str | None) -> dict[str, Any]:
    """The job that SOURCE stands for. Its `source` is a `Path` for a graph file."""
    kind, _, family = text.partition(":")
    if text.lstrip().startswith("{"):
        written = parse_object(text, "SOURCE")
    elif text.lower().startswith(("http://", "https://")):
        written = {"kind": "http", "url": text}
    elif kind.lower() in known_kinds():
        written = {"kind": kind.lower()} | ({"id" if kind == "graph" else "family": family} if family else {})
    elif text.lower().endswith(".json") and Path(text).is_file() and not _holds_graph(Path(text)):
        written = parse_object(Path(text).read_bytes(), text)
    else:
        if settings or shortcuts.get("url") or shortcuts.get("neighbors"):
            raise InputError(
                f"{text!r} is taken for a graph file, which has no use for --set, --url or --neighbors. "
                f"The other sources are: {', '.join(known_kinds())}."
            )
        return {"source": Path(text)}
    job = written if isinstance(written.get("source"), dict) else {"source": written}
    return job | {"source": assign(job["source"] | given(**shortcuts), settings, "--set")}


def _holds_graph(path: Path) -> bool:
    """Whether a .json file is node-link JSON, and not a source or a job."""
    if path.stat().st_size > 2**20:  # far more than any job
        return True
    with suppress(InputError):
        written = parse_object(path.read_bytes(), path.name)
        return "nodes" in written and not written.keys() & {"kind", "source"}
    return b'"nodes"' in path.read_bytes() and b'"kind"' not in path.read_bytes()


def assign(fields: dict[str, Any], assignments: list[str] | None, option: str) -> dict[str, Any]:
    """Apply FIELD=VALUE pairs. A dotted field is nested; a value is JSON where it reads as JSON, else text."""
    for assignment in assignments or []:
        path, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"{option} takes FIELD=VALUE, with an equals sign.")
        *parents, name = path.split(".")
        inner = fields
        for parent in parents:
            if not isinstance(inner.get(parent), dict):
                inner[parent] = {}
            inner = inner[parent]
        try:
            inner[name] = json.loads(text)
        except ValueError:
            inner[name] = text
    return fields


def parse_object(text: str | bytes, where: str) -> dict[str, Any]:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where} is not valid JSON: {error}.") from None
    if not isinstance(parsed, dict):
        raise InputError(f"{where} must hold a JSON object: a source, or a whole job.")
    return parsed


def json_of(model: BaseModel) -> str:
    """With characters that could drive a terminal, or reverse a line, written as escapes."""
    controls = "[\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]"
    return re.sub(controls, lambda found: f"\\u{ord(found[0]):04x}", model.model_dump_json(indent=2))
