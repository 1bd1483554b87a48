"""The commands that start servers."""

from pathlib import Path
from typing import Annotated

import typer

lazy from app.demo import serve_demo
lazy from app.serve import serve as run_service
lazy from app.settings import read_settings
lazy from workers.runner.process import run_worker

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")]


def serve(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    data_dir: Annotated[
        Path | None, typer.Option(file_okay=False, help="Where jobs are kept.  [default: the user's data folder]")
    ] = None,
    workers: Annotated[int | None, typer.Option(min=0, help="Worker processes; 0 for the API alone.")] = None,
    demo: Annotated[bool, typer.Option("--demo", help="Also serve a made-up social network to try.")] = False,
) -> None:
    """Start the API, the dashboard and workers. Starts a private Redis too, unless GRAPHGAUGE_REDIS_URL is set."""
    run_service(host=host, port=port, data_dir=data_dir, workers=workers, demo=demo)


def worker() -> None:
    """Run jobs from the Redis at GRAPHGAUGE_REDIS_URL."""
    run_worker(read_settings())


def demo_network(host: Host = "127.0.0.1", port: Port = 8001) -> None:
    """Serve the demo's social network alone."""
    serve_demo(host, port)
