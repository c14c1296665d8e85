"""The guard that keeps a stranger's URL from reaching a private address."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

# `is_global` passes these, on some or all versions of Python.
_NOT_PUBLIC = [
    *map(ip_network, ["192.0.0.0/24", "224.0.0.0/4"]),  # Protocol assignments; multicast
    *map(ip_network, ["2001::/23", "2002::/16"]),  # Teredo and 6to4, which tunnel to any IPv4 host
]
_IPV6_UNICAST = ip_network("2000::/3")
_CARRYING_IPV4 = [*map(ip_network, ["::ffff:0:0/96", "64:ff9b::/96"])]  # Mapped; NAT64


class PrivateAddressError(Exception):
    """A host's name leads to an address that is not public."""


class PublicTransport(httpx.HTTPTransport):
    """Checks every address of a host, and connects to one that it checked. It uses no proxy."""

    def __init__(self) -> None:
        # Connections are pooled by address, so another host could reuse one's TLS session.
        super().__init__(limits=httpx.Limits(max_keepalive_connections=0))

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        if request.url.scheme not in ("http", "https") or not request.url.host:
            raise httpx.UnsupportedProtocol("Only http and https are fetched.")
        host = request.url.raw_host.decode()
        found = socket.getaddrinfo(host, request.url.port, type=socket.SOCK_STREAM)
        addresses = [ip_address(address[0]) for *_, address in found]
        if not all(map(is_public, addresses)):
            raise PrivateAddressError
        # Asked a second time, the name's owner could answer with another address.
        checked = httpx.Request(
            request.method,
            request.url.copy_with(host=str(addresses[0])),
            headers=request.headers,
            extensions={**request.extensions, "sni_hostname": host},
        )
        return super().handle_request(checked)


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if any(address in network for network in _CARRYING_IPV4):
        address = IPv4Address(address.packed[-4:])
    is_unicast = address.version == 4 or address in _IPV6_UNICAST
    return is_unicast and address.is_global and not any(address in each for each in _NOT_PUBLIC)
