"""Who is asking a local server, judged by the Host and Origin headers that no web page can forge."""

import re
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address

Address = IPv4Address | IPv6Address

_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::[0-9]{1,5})?")


@lru_cache(maxsize=256)
def address_of(text: str) -> Address | None:
    """The address that a literal spells, with an IPv4-mapped one unwrapped. None for a name."""
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def host_name(host: str) -> str:
    """A Host header without its port and brackets, or "" if it is malformed."""
    match = _AUTHORITY.fullmatch(host.lower())
    return match[1] or match[2] if match else ""


def is_local_host(host: str) -> bool:
    """Whether a Host header names this machine in a way that no other site's DNS can."""
    name = host_name(host)
    address = address_of(name)
    return address.is_loopback if address else name == "localhost" or name.endswith(".localhost")


def is_local_origin(origin: str) -> bool:
    """Whether a page came from this machine, on any port. `null`, a sandboxed frame's origin, did not."""
    scheme, _, host = origin.partition("://")
    return scheme in ("http", "https") and is_local_host(host)


def is_own_page(host: str, origin: str | None) -> bool:
    """Whether a request to a local name comes from the server's own page, or from no page at all."""
    return is_local_host(host) and origin in (None, f"http://{host}")
