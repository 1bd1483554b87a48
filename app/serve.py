"""`graphgauge serve`: Redis, the demo network, workers and the API, started in that order and stopped in reverse."""

import asyncio
import json
import logging
import os
import socket
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from platformdirs import user_data_path

from app.demo import Demo, DemoNetwork
from app.runtime.children import keep_worker, running
from app.runtime.listening import address_of, bind, run_until_signalled, serving
from app.settings import ServiceSettings, read_settings
from graphgauge.errors import GaugeError
from workers.runner.logs import configure_logging
lazy from app.api import open_api
lazy from app.runtime.folder import DataFolder, claim_folder
lazy from app.runtime.private_redis import private_redis

logger = logging.getLogger(__name__)

MOST_DEFAULT_WORKERS = 4


def serve(
    host: str = "127.0.0.1",
    port: int = 8000,
    data_dir: Path | None = None,
    workers: int | None = None,
    demo: bool = False,
) -> None:
    """Run until Ctrl-C or SIGTERM. Raises `GaugeError` for what the user can put right."""
    settings = read_settings()
    configure_logging(settings.log_level)
    if workers is None:
        workers = min(os.process_cpu_count() or 1, MOST_DEFAULT_WORKERS)
    with bind(host, port, loopback_only=settings.token is None) as listener:
        run_until_signalled(_serve(settings, listener, data_dir, workers, demo))


async def _serve(
    settings: ServiceSettings, listener: socket.socket, data_dir: Path | None, workers: int, with_demo: bool
) -> None:
    async with AsyncExitStack() as stack:
        folder, redis_url = await _open_store(stack, settings, data_dir)
        allow_hosts, demo_url, demo = settings.allow_hosts, settings.demo_url, None
        if with_demo:
            demo_listener = stack.enter_context(_bind_demo(folder, listener.getsockname()[1]))
            allow_hosts |= {address_of(demo_listener)}
            demo_url = f"http://{address_of(demo_listener)}"
        if demo_url:
            network = DemoNetwork()
            demo = network.describe(demo_url)
            if with_demo:
                await stack.enter_async_context(serving(network.app(), demo_listener))
        settings = settings.model_copy(update={"redis_url": redis_url, "allow_hosts": allow_hosts})

        environment = {
            "GRAPHGAUGE_REDIS_URL": redis_url,
            "GRAPHGAUGE_ALLOW_HOSTS": ",".join(allow_hosts),
            "GRAPHGAUGE_TOKEN": "",
        }
        await stack.enter_async_context(running(*(keep_worker(environment) for _ in range(workers))))
        await asyncio.sleep(0)  # the workers start, and load their libraries while this process loads the API's
        app, context = await stack.enter_async_context(open_api(settings, demo))
        await stack.enter_async_context(serving(app, listener))
        stack.callback(context.stopping.set)
        print(_greeting(f"http://{address_of(listener)}", settings, folder, workers, demo), flush=True)
        try:
            await context.jobs.health()
        except GaugeError as error:
            logger.warning("%s", error)
        await asyncio.Event().wait()


async def _open_store(
    stack: AsyncExitStack, settings: ServiceSettings, data_dir: Path | None
) -> tuple[DataFolder | None, str]:
    if settings.redis_url:
        if data_dir:
            logger.warning("--data-dir is not used: jobs are kept in the Redis at GRAPHGAUGE_REDIS_URL")
        return None, settings.redis_url
    if os.name != "posix":
        raise GaugeError("The private Redis needs Linux or macOS. Set GRAPHGAUGE_REDIS_URL, or use WSL or Docker.")
    folder = stack.enter_context(claim_folder(data_dir or user_data_path("graphgauge")))
    return folder, await stack.enter_async_context(private_redis(folder))


def _bind_demo(folder: DataFolder | None, api_port: int) -> socket.socket:
    """On the same port as last time, since stored jobs hold its URL."""
    remembered = folder.memo().demo_port if folder else None
    with suppress(GaugeError):
        listener = bind("127.0.0.1", remembered or api_port + 1)
        if folder and not remembered:
            folder.remember(demo_port=api_port + 1)
        return listener
    listener = bind("127.0.0.1", 0)
    if remembered:
        logger.warning("Port %d is in use, so demo jobs from earlier runs cannot go on until it is free", remembered)
    elif folder:
        folder.remember(demo_port=listener.getsockname()[1])
    return listener


def _greeting(url: str, settings: ServiceSettings, folder: DataFolder | None, workers: int, demo: Demo | None) -> str:
    lines = [
        f"graphgauge is serving at {url} with {workers} worker{'' if workers == 1 else 's'}. Ctrl-C stops it.",
        f"  Dashboard  {url}/",
        f"  API docs   {url}/docs",
        f"  Jobs       {folder.path if folder else 'the Redis at GRAPHGAUGE_REDIS_URL'}",
    ]
    if folder and not workers:
        lines.append(f"  Workers    start one with GRAPHGAUGE_REDIS_URL={settings.redis_url} graphgauge worker")
    if demo:
        token = ' -H "Authorization: Bearer $GRAPHGAUGE_TOKEN"' if settings.token else ""
        lines += [
            "",
            f"The demo network has {demo.vertices:,} vertices and {demo.edges:,} edges. To estimate that, paste:",
            "",
            f"curl {url}/jobs{token} -H 'Content-Type: application/json' -d '{json.dumps(demo.job)}'",
            "",
            f"Then watch it in the dashboard, or read {url}/jobs/ID with the id from the answer.",
            f"A job for a second network, of {demo.followers.vertices:,} followers, is in {url}/demo.",
        ]
    return "\n".join(lines)
