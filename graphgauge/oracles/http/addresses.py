"""Which addresses a job may make this service connect to."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.resolver import ThreadedResolver

# Not public, though some releases of `ipaddress` say so: protocol assignments, 6to4 relays, Azure's host agent.
_ALSO_PRIVATE = tuple(map(ip_network, ["192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32"]))
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")


class Forbidden(Exception):
    """The host is neither public nor allowed."""


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast and not any(address in net for net in _ALSO_PRIVATE)
    inside = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address.sixtofour
    if inside:
        return is_public(inside)
    return address in _GLOBAL_UNICAST and address.is_global and not address.teredo


class AddressGuard(AbstractResolver):
    """The client's only resolver, so a connection goes to an address that was checked, and to no other."""

    def __init__(self, allowed: frozenset[str], resolver: AbstractResolver | None = None) -> None:
        """`allowed` holds names and addresses, each with or without a port."""
        self._allowed = {host.strip().lower().replace("[", "").replace("]", "") for host in allowed}
        self._ports = {host.strip().lower() for host in allowed}
        self._resolver = resolver or ThreadedResolver()

    def allows(self, host: str, port: int) -> bool:
        host = host.lower()
        return host in self._allowed or (f"[{host}]:{port}" if ":" in host else f"{host}:{port}") in self._ports

    def check_literal(self, host: str, port: int) -> None:
        """For a host that is written as an address, which the client never resolves."""
        if (":" in host or host.replace(".", "").isdigit()) and not self._admits(host, port):
            raise Forbidden(host)

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await self._resolver.resolve(host, port, family)
        if not self.allows(host, port):
            found = [each for each in found if self._admits(each["host"], port)]
        if not found:
            raise Forbidden(host)
        return found

    async def close(self) -> None:
        await self._resolver.close()

    def _admits(self, address: str, port: int) -> bool:
        try:
            return self.allows(address, port) or is_public(ip_address(address))
        except ValueError:  # such as 127.1 or 2130706433, which a socket would accept
            return False
