"""Whom the hub answers and whom it calls back. Nothing here touches the network."""

from collections.abc import Sequence
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from aidex_cli.core.errors import BadInput
from aidex_cli.core.origins import Address, address_of, host_name, is_local_host

Network = IPv4Network | IPv6Network

# Link-local ranges are absent on purpose: cloud machines keep their credentials there.
_PRIVATE = [ip_network(each) for each in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7")]

# Containers reach the machine's loopback by these names.
_CONTAINER_HOSTS = ("host.docker.internal", "host.containers.internal")
# No site can register a name under these.
_LAN_SUFFIXES = (".local", ".lan", ".internal", ".home.arpa")

_KEPT_IN_URLS = "/?:@!$&'()*+,;=%[]~"


class Target(NamedTuple):
    host: str
    port: int
    path: str

    @property
    def authority(self) -> str:
        return (f"[{self.host}]" if ":" in self.host else self.host) + f":{self.port}" * (self.port != 80)

    @property
    def url(self) -> str:
        return f"http://{self.authority}{self.path}"


def network_of(text: str) -> Network:
    """A network that the user allows in. The hub's open routes have no password, so it must be private."""
    try:
        network = ip_network(text.strip(), strict=False)
    except ValueError:
        raise BadInput(f"{text!r} is not a network. Write it like 192.168.1.0/24.") from None
    if not any(network[0] in private and network[-1] in private for private in _PRIVATE):
        raise BadInput(f"{text} is not a private network. Give a part of {', '.join(map(str, _PRIVATE))}.")
    return network


def peer_allowed(peer: str, allowed: Sequence[Network]) -> bool:
    address = address_of(peer)
    return address is not None and (address.is_loopback or _inside(address, allowed))


def host_allowed(host: str, allowed: Sequence[Network]) -> bool:
    """Whether a Host header is one that a page cannot send by pointing its own site's name at us."""
    name = host_name(host)
    if is_local_host(host) or address_of(name) or name in _CONTAINER_HOSTS:
        return True
    return bool(allowed and name) and ("." not in name or name.endswith(_LAN_SUFFIXES))


def target_of(url: str) -> Target:
    """A callback's URL in normal form."""
    try:
        parts = urlsplit(url.strip())
        port = 80 if parts.port is None else parts.port
    except ValueError:
        raise BadInput("url is not a valid URL") from None
    if parts.scheme != "http" or "@" in parts.netloc or not parts.hostname or not port:
        raise BadInput("url must be http://HOST:PORT/PATH, without credentials")
    path = (parts.path or "/") + f"?{parts.query}" * bool(parts.query)
    return Target(str(address_of(parts.hostname) or parts.hostname), port, quote(path, _KEPT_IN_URLS))


def callback_allowed(target: Target, peer: str, allowed: Sequence[Network]) -> bool:
    """Callbacks go to the allowed networks, or to loopback if this machine asked. Names are not resolved."""
    address = address_of("127.0.0.1" if target.host == "localhost" else target.host)
    if address is None or address.is_link_local or "%" in target.host:
        return False
    return peer_allowed(peer, ()) if address.is_loopback else _inside(address, allowed)


def _inside(address: Address, networks: Sequence[Network]) -> bool:
    return any(address in network for network in networks)
