"""Sockets, HTTP servers on them, and the signals that end them."""

import asyncio
import errno
import os
import signal
import socket
from collections.abc import AsyncIterator, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from graphgauge.errors import GaugeError

GRACE_SECONDS = 2
"""How long a request in progress may take to finish once the server is stopping."""


def bind(host: str, port: int, *, loopback_only: bool = False) -> socket.socket:
    """Done before anything else starts, so that a busy port is the first and only thing reported."""
    if not 0 <= port <= 65535:
        raise GaugeError(f"There is no port {port}. Choose a --port from 1 to 65535.")
    try:
        found = socket.getaddrinfo(host.strip("[]") or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
    except OSError, UnicodeError:
        raise GaugeError(f"Cannot find the host {host!r}. Give --host an address of this machine.") from None
    family, _, _, _, address = min(found, key=lambda entry: entry[0])  # IPv4 where a name has both
    if loopback_only and not ip_address(address[0]).is_loopback:
        raise GaugeError(
            f"Anyone who can reach {host} could run jobs here. Set GRAPHGAUGE_TOKEN to a long random secret "
            "to listen beyond loopback, or leave --host out."
        )
    try:
        listener = socket.create_server(address[:2], family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise GaugeError(f"Port {port} is in use. Stop what uses it, or choose another --port.") from None
        cause = os.strerror(error.errno) if error.errno else error
        raise GaugeError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port.") from None
    # Connections inherit this. Without it each reply's body waits some 40 ms for its headers' acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    """The `host:port` at which this machine reaches the socket."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are left to `run_until_signalled`, which has more than this server to stop."""
        yield


@asynccontextmanager
async def serving(app: ASGIApp, listener: socket.socket) -> AsyncIterator[None]:
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="warning",
        access_log=False,  # a URL is the caller's text, and may hold a credential
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    server = _Server(config)
    task = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await task
        await asyncio.gather(*server.server_state.tasks, return_exceptions=True)  # cancelled, but still cleaning up


def run_until_signalled(main: Coroutine[None, None, None]) -> None:
    """Ctrl-C, SIGTERM or a closed terminal cancels `main`, once, so that its clean-up is never cut short."""

    async def run() -> None:
        loop, task = asyncio.get_running_loop(), asyncio.create_task(main)

        def stop() -> None:
            if not task.cancelling():
                task.cancel()

        numbers = [signal.SIGINT, signal.SIGTERM]
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
            numbers.append(signal.SIGHUP)
        for number in numbers:
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop))
        with suppress(asyncio.CancelledError):
            await task

    asyncio.run(run())
