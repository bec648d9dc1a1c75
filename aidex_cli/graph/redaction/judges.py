"""Whether what looks like an address or a personal number is one."""

import re

Match = re.Match[str]

_PRIVATE_NETWORKS = (
    *("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "127.0.0.0/8", "169.254.0.0/16", "100.64.0.0/10"),
    *("fc00::/7", "fe80::/10", "fec0::/10", "::1/128"),
)
# A number without a country code is tried as a number of each of these.
_REGIONS = ("US", "CN", "GB", "DE", "FR", "JP", "IN", "AU", "BR", "KR", "NL", "TW")


def private_address(match: Match) -> bool:
    from ipaddress import ip_address, ip_network

    before = match.string[max(0, match.start() - 12) : match.start()]
    if re.search(r"(?i)(?:version|release|oracle|sdk|版本|==|>=)[ :]*$", before):
        return False
    text = re.sub(r"^(?:\[|.*@|ip-)|\].*|%.*", "", match[0]).replace("-", ".")
    try:
        address = ip_address(text.partition(":")[0] if "." in text else text)
    except ValueError:
        return False
    return any(address in ip_network(network) for network in _PRIVATE_NETWORKS)


def phone(match: Match) -> bool:
    import phonenumbers

    number = match[0]
    if number.startswith("+"):
        return phonenumbers.is_possible_number_string(number, "ZZ")
    if sum(map(str.isdigit, number)) < 10 or re.search(r"(?:19|20)\d\d[ -]\d\d?\b.*[ -]", number):
        return False
    try:
        return any(phonenumbers.is_valid_number(phonenumbers.parse(number, region)) for region in _REGIONS)
    except phonenumbers.NumberParseException:
        return False


def arbitrary(match: Match) -> bool:
    """Limits and unit factors are round in base ten or two; identifiers are not."""
    if not match[0].isdigit() or len(match[0]) > 40:
        return True
    number = int(match[0])
    return not any(near % 100_000 == 0 or near % (1 << 20) == 0 for near in (number, number + 1))


JUDGES = {judge.__name__: judge for judge in (private_address, phone, arbitrary)}
