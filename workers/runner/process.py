"""A worker as a process."""

import asyncio
import ctypes
import os
import platform
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, suppress

from workers.runner.logs import configure_logging
from workers.runner.worker import Worker
from workers.settings import Settings
from workers.store.shared_state import Store

SWITCH_INTERVAL = 0.0002
"""Seconds. The event loop waits this long for the interpreter after each system call while a thread computes."""
NICENESS = 5
"""Busy workers would otherwise keep the API and Redis on the same machine waiting for a core. Much lower, and a
busy machine would starve a worker out of its leases."""
M_ARENA_MAX = -8
"""From glibc's malloc.h."""


def run_worker(settings: Settings) -> None:
    """Work until SIGTERM or SIGINT, then hand the jobs over."""
    configure_logging(settings.log_level)
    sys.setswitchinterval(SWITCH_INTERVAL)
    if sys.platform != "win32":
        os.nice(NICENESS)
    share_one_heap()
    asyncio.run(_work(settings))


def share_one_heap() -> None:
    """glibc gives each thread a heap of its own, which keeps up to 64 MB of what the thread frees.

    A job's slices run on whichever thread is idle, so its scratch arrays would be held once for each thread, on top
    of its bound of memory. Threads take turns with the interpreter anyway, and lose nothing by sharing.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


async def _work(settings: Settings) -> None:
    loop = asyncio.get_running_loop()
    # A thread for each job, so that a commit never queues behind other jobs' loads.
    loop.set_default_executor(ThreadPoolExecutor(settings.concurrency + 8))
    async with aclosing(Store(settings)) as store:
        worker = Worker(store)
        for number in (signal.SIGTERM, signal.SIGINT):
            with suppress(NotImplementedError):  # Windows: the leases run out instead
                loop.add_signal_handler(number, worker.stop)
        await worker.run()
