"""The address rule: which hosts a page may reach. Pure; `render.network.proxy` applies it to every connection."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from blocks import urls

Address = IPv4Address | IPv6Address

_NAT64 = ip_network("64:ff9b::/96")
_PUBLIC_IPV6 = ip_network("2000::/3")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")  # public by the tables of older Pythons
_FAKE_ANSWERS = ip_network("198.18.0.0/15")  # desktop proxies answer every DNS query from here
_FAKE_IPV6_ANSWERS = ip_network("fc00::/7")


def canonical(host: str) -> str:
    """A host as `blocks.urls` spells it, so that 0x7f.1 and 127.0.0.1 are one."""
    return urls.host(f"http://[{host}]" if ":" in host else f"http://{host}") or host


def literal(host: str) -> Address | None:
    """The address that a host spells out, or None if it is a name."""
    try:
        return ip_address(canonical(host))
    except ValueError:
        return None


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one wraps, if any."""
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

    def allowed(self, host: str, addresses: Sequence[Address], through_proxy: bool = False) -> list[Address]:
        """Those of a name's addresses that may be connected to. With none, the name is refused.

        The user's proxy picks an address itself, so then one private address refuses the name. The exception is the
        private IPv6 address that a desktop proxy gives together with its fake IPv4 one.
        """
        allowed = [address for address in addresses if self.allows(host, address)]
        others = [address for address in addresses if address not in allowed]
        is_faked = any(address in _FAKE_ANSWERS for address in allowed)
        if through_proxy and not all(is_faked and address in _FAKE_IPV6_ANSWERS for address in others):
            return []
        return allowed
