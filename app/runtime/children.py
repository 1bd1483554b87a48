"""Child processes that are restarted when they die and never outlive their parent."""

import asyncio
import logging
import os
import sys
import time
from collections.abc import AsyncIterator, Coroutine, Mapping
from contextlib import asynccontextmanager, suppress

from app.runtime import tethered

logger = logging.getLogger(__name__)

LONGEST_PAUSE = 10.0


@asynccontextmanager
async def running(*work: Coroutine[None, None, None]) -> AsyncIterator[None]:
    """Run `work` beside the block; at its end, cancel all of it and wait for it to clean up."""
    tasks = [asyncio.create_task(each) for each in work]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        for task in tasks:
            with suppress(asyncio.CancelledError):
                await task


@asynccontextmanager
async def child(
    module: str, *arguments: str, environment: Mapping[str, str] | None = None
) -> AsyncIterator[asyncio.subprocess.Process]:
    """``python -m module``, stopped at the end of the block or when this process dies."""
    process = await asyncio.create_subprocess_exec(
        # -P, or a folder named `app` or `workers` in the user's directory would be imported in place of ours.
        *(sys.executable, "-P", "-m", tethered.__name__, module, *arguments),
        stdin=asyncio.subprocess.PIPE,
        env={**os.environ, **(environment or {})},
        start_new_session=True,  # Ctrl-C reaches the parent alone, which stops things in order
    )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            process.terminate()
            try:
                await asyncio.wait_for(process.wait(), tethered.GRACE_SECONDS)
            except TimeoutError:
                process.kill()
                await process.wait()


async def keep_worker(environment: Mapping[str, str]) -> None:
    """Keep one worker running until cancelled. One that keeps dying young is restarted ever more slowly."""
    pause = 0.1
    while True:
        born = time.monotonic()
        try:
            async with child("workers", environment=environment) as worker:
                logger.warning("A worker stopped with status %d; starting another", await worker.wait())
        except OSError as error:
            logger.error("Cannot start a worker: %s", error)
        pause = 0.1 if time.monotonic() - born > LONGEST_PAUSE else min(2 * pause, LONGEST_PAUSE)
        await asyncio.sleep(pause)
