"""The address rule: which hosts a page may reach. Pure; `render.network.proxy` applies it to every connection."""

import socket
from collections.abc import Container
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

Address = IPv4Address | IPv6Address

DEFAULT_PORTS = {"http": 80, "https": 443}
_NAT64 = ip_network("64:ff9b::/96")
_PUBLIC_IPV6 = ip_network("2000::/3")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")  # public by the tables of older Pythons
_FAKE_ANSWERS = ip_network("198.18.0.0/15")  # desktop proxies answer every DNS query from here


def literal(host: str) -> Address | None:
    """The address that a host spells out, in any form that a browser accepts, such as 0x7f.1."""
    try:
        if ":" in host:
            return ip_address(host)
        return IPv4Address(socket.inet_aton(host)) if host[:1].isdigit() else None
    except (OSError, ValueError):
        return None


def canonical(host: str) -> str:
    return str(literal(host) or host.lower().rstrip("."))


def endpoint(url: str) -> tuple[str, int]:
    """The host and port that a URL connects to. Raises ValueError for a malformed one."""
    parts = urlsplit(url)
    return canonical(parts.hostname or ""), parts.port or DEFAULT_PORTS.get(parts.scheme, 0)


def origin(url: str) -> str:
    parts = urlsplit(url)
    authority = parts.netloc.rpartition("@")[2].lower().removesuffix(f":{DEFAULT_PORTS.get(parts.scheme)}")
    return f"{parts.scheme}://{authority}"


def without_login(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl() if "@" in parts.netloc else url


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if it does."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def is_public(address: Address) -> bool:
    address = _unwrapped(address)
    if isinstance(address, IPv6Address) and address not in _PUBLIC_IPV6:
        return False
    return address.is_global and not address.is_multicast and address not in _PROTOCOL_ASSIGNMENTS


def is_loopback(host: str) -> bool:
    address = literal(host)
    return _unwrapped(address).is_loopback if address else host == "localhost"


def opens_private(host: str) -> bool:
    """Whether listing this host is consent to reach it. Link-local addresses, where clouds keep keys, need more."""
    address = literal(host)
    if address is None:
        return host == "localhost"
    return not is_public(address) and not _unwrapped(address).is_link_local


@dataclass(frozen=True, slots=True)
class Permit:
    """The private hosts that one page may reach."""

    hosts: Container[str] = frozenset()
    everything: bool = False

    def allows(self, host: str, address: Address) -> bool:
        """Whether a connection to `host`, found at `address`, may go ahead."""
        if self.everything or is_public(address) or host in self.hosts:
            return True
        return address in _FAKE_ANSWERS and literal(host) is None
