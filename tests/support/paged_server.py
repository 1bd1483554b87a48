"""A quick HTTP server on loopback, and a paged social-network API on top of it.

    with PagedServer(graph, latency=0.05, rate=200) as server:
        graphgauge.estimate(server.source(), start="0")
        server.requests, server.refused, server.log

`PagedProcess` is the same API in its own process, for timings; so is ``python -m tests.support.paged_server FILE``.
A service must be allowed to call it: GRAPHGAUGE_ALLOW_HOSTS=127.0.0.1.
"""

import argparse
import asyncio
import json
import signal
import subprocess
import sys
import threading
import time
import urllib.request
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import parse_qsl, unquote


@dataclass
class Request:
    method: str
    target: str
    head: str
    body: bytes = b""
    time: float = field(default_factory=time.monotonic)

    @cached_property
    def path(self):
        return self.target.partition("?")[0]

    @cached_property
    def query(self):
        return dict(parse_qsl(self.target.partition("?")[2], keep_blank_values=True))

    @cached_property
    def headers(self):
        """By lower-case name."""
        lines = (line.partition(":") for line in self.head.split("\r\n") if line)
        return {name.lower(): value.strip() for name, _, value in lines}


@dataclass
class Reply:
    body: object = b""
    """Bytes are sent as they are, anything else as JSON."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0.0

    def encode(self):
        body = self.body if isinstance(self.body, bytes) else json.dumps(self.body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(body)} | self.headers
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        return f"HTTP/1.1 {self.status} Reply\r\n{lines}\r\n".encode() + body


class _Connection(asyncio.Protocol):
    def __init__(self, server):
        self.server, self.buffer = server, b""

    def connection_made(self, transport):
        self.transport = transport
        self.server._transports.add(transport)

    def connection_lost(self, error):
        self.server._transports.discard(self.transport)

    def data_received(self, data):
        self.buffer += data
        head, found, rest = self.buffer.partition(b"\r\n\r\n")
        if not found:
            return
        line, _, headers = head.decode("latin-1").partition("\r\n")
        method, target, _ = line.split(" ")
        request = Request(method, target, headers)
        length = 0 if method == "GET" else int(request.headers.get("content-length", 0))
        if len(rest) < length:
            return
        request.body, self.buffer = rest[:length], rest[length:]
        reply = self.server.answer(request)
        if callable(reply):
            reply(self.transport)
        elif reply.delay:
            asyncio.get_running_loop().call_later(reply.delay, self.send, reply)
        else:
            self.send(reply)

    def send(self, reply):
        if not self.transport.is_closing():
            self.transport.write(reply.encode())


class LoopbackServer:
    """Runs in a thread. `handler(request)` returns a `Reply`, or a function that is handed the raw transport."""

    def __init__(self, handler, *, host="127.0.0.1", port=0, ssl=None):
        self.handler, self.host, self.port, self._ssl = handler, host, port, ssl
        self.log = []
        """Every request, refused ones included."""
        self._transports = set()

    @property
    def url(self):
        return f"{'https' if self._ssl else 'http'}://{self.host}:{self.port}"

    @property
    def requests(self):
        return len(self.log)

    def answer(self, request):
        self.log.append(request)
        return self.handler(request)

    def __enter__(self):
        loop = self._loop = asyncio.new_event_loop()
        listen = loop.create_server(lambda: _Connection(self), self.host, self.port, backlog=1024, ssl=self._ssl)
        self._server = loop.run_until_complete(listen)
        self.port = self._server.sockets[0].getsockname()[1]
        self._thread = threading.Thread(target=loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._server.close()
        for transport in list(self._transports):
            transport.abort()
        self._loop.run_until_complete(asyncio.sleep(0))
        self._loop.close()


def example_source(url, *, limit=100, **changes):
    """The source for a paged server at this address, with no pacing to speak of."""
    return {
        "kind": "http",
        "url": f"{url}/users/{{vertex}}/friends?limit={limit}",
        "neighbors": "friends[].id",
        "paging": {"kind": "cursor", "param": "cursor", "next": "next_cursor"},
        "requests_per_second": 100_000,
    } | changes


class PagedServer(LoopbackServer):
    """GET /users/{vertex}/friends?limit=&cursor= gives {"friends": [{"id": …}], "next_cursor": …}.

    `graph` is a `Graph`, a networkx graph or a dict of lists. An unknown vertex gets 404 and a `private` one 403;
    with a `token`, any other bearer token gets 401. `rate` is enforced per second with room for `burst` requests
    at once, by 429 and Retry-After. `intercept(request)` may return a `Reply` to send instead of the list.
    All these are attributes that a test may change while the server runs.
    """

    def __init__(self, graph, *, latency=0.0, rate=None, burst=None, private=(), token=None, intercept=None, **options):
        super().__init__(self._serve, **options)
        self.latency, self.rate, self.token, self.intercept = latency, rate, token, intercept
        self.burst = burst or max(2.0, (rate or 0) / 10)
        self.private = set(map(str, private))
        self.refused = 0
        self._spare, self._counted_at = self.burst, time.monotonic()
        self._graph, self._lists = None, {}
        if hasattr(graph, "offsets"):
            self._graph = graph
        else:
            self._lists = {str(vertex): [str(other) for other in graph[vertex]] for vertex in graph}

    def source(self, **changes):
        return example_source(self.url, **changes)

    def answer(self, request):
        if request.target != "/stats":
            return super().answer(request)
        times = (self.log[0].time, self.log[-1].time) if self.log else (0, 0)
        return Reply({"requests": self.requests, "refused": self.refused, "seconds": times[1] - times[0]})

    def _serve(self, request):
        if self.rate:
            self._spare = min(self.burst, self._spare + (request.time - self._counted_at) * self.rate)
            self._counted_at = request.time
            if self._spare < 1:
                self.refused += 1
                return Reply({"error": "slow down"}, 429, {"Retry-After": 1})
            self._spare -= 1
        if self.intercept and (reply := self.intercept(request)):
            return reply
        reply = self._page(request)
        reply.delay = self.latency
        return reply

    def _page(self, request):
        if self.token and request.headers.get("authorization") != f"Bearer {self.token}":
            return Reply({"error": "bad token"}, 401)
        vertex = unquote(request.path.removeprefix("/users/").removesuffix("/friends"))
        friends = self._list(vertex)
        if friends is None:
            return Reply({"error": "no such user"}, 404)
        if vertex in self.private:
            return Reply({"error": "private"}, 403)
        first = int(request.query.get("cursor", 0))
        end = first + int(request.query.get("limit", 100))
        entries = [{"id": friend} for friend in friends[first:end]]
        return Reply({"friends": entries, "next_cursor": str(end) if end < len(friends) else None})

    def _list(self, vertex):
        if self._graph is not None and vertex not in self._lists:
            try:
                numbers = self._graph.neighbors(self._graph.number(vertex))
            except KeyError:
                return None
            self._lists[vertex] = [self._graph.name(number) for number in numbers.tolist()]
        return self._lists.get(vertex)


class PagedProcess:
    """A `PagedServer` over a graph file, in its own process."""

    def __init__(self, path, *, latency=0.0, rate=None, burst=None, host="127.0.0.1"):
        options = {"latency": latency, "rate": rate, "burst": burst, "host": host}
        flags = [f"--{name}={value}" for name, value in options.items() if value]
        self._command = [sys.executable, "-m", "tests.support.paged_server", str(Path(path).resolve()), *flags]

    def __enter__(self):
        self.process = subprocess.Popen(self._command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[2])
        self.url = self.process.stdout.readline().strip()
        assert self.url, "the server did not start"
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate()

    def source(self, **changes):
        return example_source(self.url, **changes)

    def stats(self):
        """`requests`, `refused`, and the `seconds` from the first request to the last. Not counted itself."""
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{self.url}/stats") as reply:
            return json.load(reply)

    @property
    def requests(self):
        return self.stats()["requests"]


def main():
    from graphgauge.files import read_graph

    parser = argparse.ArgumentParser(description="Serve a graph file as a paged API. Prints its address.")
    parser.add_argument("file", type=Path)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--latency", type=float, default=0.0, help="seconds")
    parser.add_argument("--rate", type=float, help="requests a second")
    parser.add_argument("--burst", type=float)
    options = vars(parser.parse_args())
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with PagedServer(read_graph(options.pop("file")).graph, **options) as server:
        print(server.url, flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
