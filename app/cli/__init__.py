"""The command line. Commands import lazily what they need to run, so that `--help` loads no heavy library."""

import os
import sys
from typing import Annotated
lazy from importlib import metadata

import typer

from app.cli import jobs, measure, service, study
from app.cli.options import Exit
from graphgauge.errors import GaugeError, InputError
lazy from app.cli.display import note

cli = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, add_completion=False, rich_markup_mode=None)

for _command in (
    measure.estimate,
    measure.check,
    measure.inspect,
    measure.recompute,
    study.compare,
    study.sample,
    study.tally,
    service.serve,
    service.worker,
    service.demo_network,
    jobs.jobs,
    jobs.follow,
    jobs.cancel,
    jobs.resume,
    jobs.repeat,
    jobs.update,
    jobs.export,
    jobs.delete,
):
    cli.command()(_command)
cli.command("list", hidden=True)(jobs.jobs)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"graphgauge {metadata.version('graphgauge')}")
        raise typer.Exit


@cli.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Estimate how large a network is from random walks, without crawling it."""


def main() -> None:
    # Before numpy loads, and for the workers that `serve` starts. Our matrices are too small to gain from more threads,
    # and OpenBLAS's idle ones spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        cli(prog_name="graphgauge")
    except (GaugeError, OSError) as error:
        note(f"Error: {error}")
        sys.exit(Exit.BAD_INPUT if isinstance(error, InputError) else Exit.FAILED)
