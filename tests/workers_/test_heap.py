"""A worker's threads share one heap."""

import subprocess
import sys

# Eight threads stay alive, as a pool's do, and each in turn fills and frees an array of 24 MiB.
TAKING_TURNS = """
from concurrent.futures import ThreadPoolExecutor
import numpy as np, psutil
from workers.runner.process import share_one_heap

share_one_heap()
def scratch():
    return np.ones(3 * 2**20).sum()

scratch()
before, threads = psutil.Process().memory_info().rss, [ThreadPoolExecutor(1) for _ in range(8)]
for thread in threads:
    thread.submit(scratch).result()
print((psutil.Process().memory_info().rss - before) / 2**20)
"""


def test_scratch_memory_is_held_once_however_many_threads_have_used_it():
    held = subprocess.run([sys.executable, "-c", TAKING_TURNS], capture_output=True, text=True, check=True).stdout
    assert float(held) < 2 * 24
