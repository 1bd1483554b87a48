"""Runs a test again in a network namespace that has only loopback and resolves only the names it is given."""

import functools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from tests.support.missing import missing

_INSIDE = "TEST_IS_ISOLATED"
_UNSHARE = ["unshare", "--map-root-user", "--net", "--mount"]
_SET_UP = """
ip link set lo up
mount --bind "$0/hosts" /etc/hosts
mount --bind "$0/nsswitch.conf" /etc/nsswitch.conf
if [ -d /var/run/nscd ]; then mount -t tmpfs none /var/run/nscd; fi
exec "$@"
"""


def isolated(*names):
    """`names` resolve to 127.0.0.1. The test's fixtures are set up outside too, so keep them light."""

    def decorate(test):
        @functools.wraps(test)
        def run(*arguments, **fixtures):
            if _INSIDE in os.environ:
                assert [name for name, link in psutil.net_if_stats().items() if link.isup] == ["lo"]
                test(*arguments, **fixtures)
            else:
                _rerun(os.environ["PYTEST_CURRENT_TEST"].removesuffix(" (call)"), names)

        return run

    return decorate


def _rerun(test_id, names):
    if not (shutil.which("unshare") and shutil.which("ip")) or subprocess.run([*_UNSHARE, "true"]).returncode:
        missing("a network namespace")
    environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "hosts").write_text(f"127.0.0.1 localhost {' '.join(names)}\n")
        Path(folder, "nsswitch.conf").write_text("hosts: files\n")
        inner = [sys.executable, "-m", "pytest", "-qs", "-m", "", f"--basetemp={folder}/tmp", test_id]
        done = subprocess.run(
            [*_UNSHARE, "sh", "-ec", _SET_UP, folder, *inner],
            cwd=Path(__file__).parents[2],
            env=environment | {_INSIDE: "1"},
            capture_output=True,
            text=True,
        )
    print(done.stdout)
    outcome = done.stdout.rstrip().rpartition("\n")[2]
    if "1 skipped" in outcome:
        pytest.skip(done.stdout)
    if done.returncode or "1 passed" not in outcome:
        pytest.fail(done.stdout + done.stderr, pytrace=False)
