"""The one outbound client: it makes exactly one call at a time asked, within the guards and caps.

It uses aiohttp directly. That takes a resolver of ours, bounds decompression, and logs no URL.
"""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import quote, unquote_plus, urlencode

import aiohttp
from yarl import URL

from graphgauge.errors import SourceError
from graphgauge.oracles.http.addresses import AddressGuard, Forbidden
from graphgauge.oracles.http.credentials import Credentials
from graphgauge.oracles.http.misfit import Misfit

MAX_REPLY_BYTES = 16 * 2**20
"""After decompression."""
MAX_REPLY_SECONDS = 60.0
CONNECT_SECONDS = 5.0
NOT_JSON = sentinel("NOT_JSON")


class Request(NamedTuple):
    url: str
    """Percent-encoded already."""
    body: bytes | None = None


@dataclass(slots=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes
    document: Any
    """The parsed body, or `NOT_JSON`."""
    response: aiohttp.ClientResponse
    anonymous: bool
    """It comes from another origin, which got none of the source's credentials."""

    @property
    def text(self) -> str:
        return self.body[:16_384].decode(errors="replace")

    def link(self, relation: str) -> str | None:
        """The URL that the Link header gives for this relation."""
        try:
            links = self.response.links.values() if "link" in self.headers else ()
        except ValueError:
            raise Misfit("the Link header holds a malformed address", "paging") from None
        for link in links:
            if any(name.lower() == "rel" and relation in str(value).lower().split() for name, value in link.items()):
                return str(link["url"])
        return None


class Oversized(SourceError):
    """A reply is larger than any that is read."""


class NoReply(Exception):
    """The call failed in a way that may pass. The text holds no URL."""

    def __init__(self, reason: str, *, slow: bool = False) -> None:
        super().__init__(reason)
        self.slow = slow


def encoded(url: str) -> str:
    """An absolute URL with what may not stand in one percent-encoded, and without user, password or fragment."""
    parts = URL(url, encoded=True)
    rest = quote(parts.raw_path_qs, safe="!$%&'()*+,/:;=?@[]~|")
    return f"{URL(url).origin()}{rest}"


def with_params(url: str, params: Mapping[str, Any]) -> str:
    """The URL with these query parameters in the place of any of the same name; None only removes."""
    path, _, query = url.partition("?")
    kept = [pair for pair in query.split("&") if pair and unquote_plus(pair.partition("=")[0]) not in params]
    if added := urlencode({name: value for name, value in params.items() if value is not None}, quote_via=quote):
        kept.append(added)
    return f"{path}?{'&'.join(kept)}" if kept else path


class Transport:
    def __init__(self, home: str, credentials: Credentials, guard: AddressGuard) -> None:
        self.origin = origin = URL(home).origin()
        self.host = origin.host_port_subcomponent or ""
        self._home, self._credentials, self._guard = f"{origin}/", credentials, guard
        self._proxy = os.environ.get("GRAPHGAUGE_PROXY") or None
        self._session: aiohttp.ClientSession | None = None
        self._check(origin)

    async def send(self, request: Request) -> Reply:
        address, credentials = request.url, self._credentials
        if at_home := address.startswith(self._home):
            address, headers = credentials.unseal(address), credentials.headers
            address = with_params(address, credentials.params) if credentials.params else address
        else:
            headers = credentials.public_headers
        url = URL(address, encoded=True)
        if not at_home:
            self._check(url)
            if request.body is not None:
                raise SourceError(
                    f"The source sent a POST on to {url.origin()}, but its body goes to one origin only. "
                    "If that is the right address, put it in the source's URL.",
                    field="source.url",
                )
        if request.body is not None:
            headers = {"content-type": "application/json"} | headers
        host = url.host_port_subcomponent
        try:
            return await self._exchange(url, headers, request.body, anonymous=credentials.has_any and not at_home)
        except Forbidden:
            raise _forbidden(url) from None
        except aiohttp.ClientConnectorDNSError:
            raise NoReply(f"Cannot find the host {host}") from None
        except aiohttp.ClientSSLError:
            raise NoReply(
                f"No secure connection to {host}: its certificate is not trusted, or it is not https"
            ) from None
        except aiohttp.ClientConnectorError:
            raise NoReply(f"Cannot connect to {host}") from None
        except TimeoutError:
            raise NoReply(f"No whole reply came from {host} in time", slow=True) from None
        except (aiohttp.ClientError, OSError, UnicodeError) as error:  # their texts quote the URL
            raise NoReply(f"The reply from {host} broke off or was not HTTP ({type(error).__name__})") from None

    async def aclose(self) -> None:
        if self._session:
            await self._session.close()

    async def _exchange(self, url: URL, headers: dict[str, str], body: bytes | None, *, anonymous: bool) -> Reply:
        if self._proxy and not self._guard.allows(url.raw_host or "", url.port or 0):
            await self._guard.resolve(url.raw_host or "", url.port or 0)  # the proxy resolves again; see the docs
        self._session = self._session or self._new_session()
        method = "GET" if body is None else "POST"
        async with self._session.request(method, url, headers=headers, data=body, allow_redirects=False) as response:
            data = bytearray()
            while chunk := await response.content.readany():
                data += chunk
                if len(data) > MAX_REPLY_BYTES:
                    raise Oversized(
                        f"A reply is larger than {MAX_REPLY_BYTES // 2**20} MiB. Ask for smaller pages.",
                        field="source.url",
                    )
        try:
            document = json.loads(data)  # unlike faster parsers, it keeps integers of any size exact
        except ValueError, RecursionError:
            document = NOT_JSON
        return Reply(response.status, response.headers, bytes(data), document, response, anonymous)

    def _new_session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            # Behind a proxy only the proxy, which the operator chose, is resolved for a connection.
            connector=aiohttp.TCPConnector(resolver=None if self._proxy else self._guard, limit=0, keepalive_timeout=4),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=MAX_REPLY_SECONDS, sock_connect=CONNECT_SECONDS),
            middlewares=[_send_once],
            proxy=self._proxy,
            max_field_size=65_536,
        )

    def _check(self, url: URL) -> None:
        try:
            self._guard.check_literal(url.raw_host or "", url.port or 0)
        except Forbidden:
            raise _forbidden(url) from None


async def _send_once(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """aiohttp repeats a GET whose connection drops; that call would pass neither the budget nor the rate limit."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except aiohttp.ClientOSError, aiohttp.ServerDisconnectedError:
        raise NoReply(f"{request.url.host_port_subcomponent} closed the connection without a reply") from None


def _forbidden(url: URL) -> SourceError:
    return SourceError(
        f"{url.raw_host} is not a public address, and jobs may not call private ones. "
        "Whoever runs graphgauge can allow it in GRAPHGAUGE_ALLOW_HOSTS.",
        field="source.url",
    )
