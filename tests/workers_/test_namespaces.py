"""API, Redis and two workers, each in a network namespace of its own. None has a link to the machine's network."""

import os
import secrets
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.support.processes import ROOT
from tests.workers_.partition import ADDRESSES


def ip(*words):
    subprocess.run(["ip", *words], check=True, capture_output=True)


@pytest.fixture
def prefix(stack):
    """What the namespaces' names start with."""
    prefix = f"gauge-{secrets.token_hex(3)}-"
    hub = prefix + "hub"
    try:
        for name in ADDRESSES:
            ip("netns", "add", prefix + name)
            stack.callback(ip, "netns", "delete", prefix + name)
            ip("-n", prefix + name, "link", "set", "lo", "up")
        ip("-n", hub, "link", "add", "eth0", "type", "bridge")
    except FileNotFoundError, subprocess.CalledProcessError:
        pytest.skip("needs iproute2 and the right to make network namespaces")
    for name, address in ADDRESSES.items():
        if name != "hub":
            ip("-n", hub, "link", "add", name, "type", "veth", "peer", "name", "eth0", "netns", prefix + name)
            ip("-n", hub, "link", "set", "dev", name, "master", "eth0", "up")
        ip("-n", prefix + name, "address", "add", f"{address}/24", "dev", "eth0")
        ip("-n", prefix + name, "link", "set", "eth0", "up")
    return prefix


def test_a_worker_cut_off_and_let_back_in_changes_nothing(prefix, tmp_path):
    command = ["ip", "netns", "exec", prefix + "hub", sys.executable, "-m", "tests.workers_.partition"]
    with subprocess.Popen([*command, tmp_path, prefix], cwd=ROOT, start_new_session=True) as scene:
        try:
            assert scene.wait(240) == 0
        finally:
            with suppress(ProcessLookupError):
                os.killpg(scene.pid, signal.SIGKILL)
