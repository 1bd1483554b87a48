"""The installed command, as a process."""

import json
import os
import subprocess
import sys
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("graphgauge"))


def start(*arguments, env=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.Popen([COMMAND, *map(str, arguments)], env=os.environ | (env or {}), **options)


def run(*arguments, expect=0, **options):
    with start(*arguments, **options) as process:
        out, err = process.communicate(timeout=120)
    assert "Traceback" not in err
    assert process.returncode == expect, err
    return out, err


def run_json(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options)[0])
