"""A real `graphgauge serve` as a process.

with Service(tmp_path, workers=1, allow_hosts="127.0.0.1") as service:
    job = service.wait(service.submit({"source": source, "start": "0"})["id"])
    service.url, service.http.get("/jobs"), service.output
"""

import contextlib
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import psutil

from graphgauge.schema.choices import STOPPED
from tests.support.redis_server import wait_for

GRAPHGAUGE = [sys.executable, "-P", "-m", "app.cli"]


def environment(**settings):
    """This process's environment, with exactly these GRAPHGAUGE_ settings."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GRAPHGAUGE_")}
    chosen = {f"GRAPHGAUGE_{name.upper()}": str(value) for name, value in settings.items() if value is not None}
    return inherited | chosen


class Service:
    """`settings` become GRAPHGAUGE_ variables: `token`, `allow_hosts`, `redis_url`, `lease_seconds` and so on.

    `http` is a client that knows the address and the token. `stop` then `start` restarts it on the same port and data.
    """

    def __init__(self, folder, *, workers=1, demo=False, port=0, command=GRAPHGAUGE, env=None, **settings):
        self.folder, self.port, self.token = Path(folder), port, settings.get("token")
        self.folder.mkdir(parents=True, exist_ok=True)
        self.data_dir = self.folder / "data"
        self.env = environment(**settings) | (env or {})
        self._command = [*command, "serve", "--workers", str(workers), *(["--demo"] if demo else [])]
        if "redis_url" not in settings:
            self._command += ["--data-dir", str(self.data_dir)]
        self._log = self.folder / "serve.log"
        self._log.write_text("")
        self._started = set()
        self.process = self.http = None

    @property
    def output(self):
        """All that the service and its workers have printed or logged."""
        return self._log.read_text()

    def start(self):
        earlier = len(self.output)
        with self._log.open("a") as log:
            command = [*self._command, "--port", str(self.port)]
            self.process = subprocess.Popen(
                command, stdout=log, stderr=log, env=self.env, cwd=self.folder, start_new_session=True
            )

        def announced():
            assert self.process.poll() is None, f"serve stopped:\n{self.output}"
            return re.search(r"serving at (http://\S+:(\d+))", self.output[earlier:])

        found = wait_for(announced, 60, "serve to start")
        self.url, self.port = found[1], int(found[2])
        if self.http:
            self.http.close()
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        self.http = httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)
        return self

    def children(self, word=""):
        """Live child processes whose command holds `word`: "workers", or "-server" for Redis."""
        found = []
        for process in psutil.Process(self.process.pid).children():
            self._started.add(process)
            with contextlib.suppress(psutil.Error):
                if process.status() != psutil.STATUS_ZOMBIE and word in " ".join(process.cmdline()):
                    found.append(process)
        return found

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        self.children()
        self.process.send_signal(how)
        return self.process.wait(60)

    def submit(self, job, **headers):
        reply = self.http.post("/jobs", json=job, headers=headers)
        assert reply.status_code == 202, reply.text
        return reply.json()

    def wait(self, job_id, until=lambda job: job["status"] in STOPPED, seconds=120):
        """The job, once `until` holds for it: by default, once it has stopped."""

        def reached():
            reply = self.http.get(f"/jobs/{job_id}")
            assert reply.status_code in (200, 503), reply.text
            return reply.is_success and until(reply.json()) and reply.json()

        return wait_for(reached, seconds, f"job {job_id}")

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        try:
            if self.http:
                self.http.close()
            if self.process.poll() is None:
                self.stop()
        finally:
            self.process.kill()
            self.process.wait()
            for process in self._started:  # psutil checks that the id has not been reused
                with contextlib.suppress(psutil.Error):
                    process.kill()
