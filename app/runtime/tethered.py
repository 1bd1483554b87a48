"""Runs a module as a program that stops when its standard input closes, as a pipe from a dead parent does."""

import os
import runpy
import signal
import sys
import threading
import time

GRACE_SECONDS = 15.0
"""Between asking a child to stop and ending it."""


def _follow_parent() -> None:
    while os.read(0, 1024):
        pass
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_follow_parent, daemon=True).start()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
