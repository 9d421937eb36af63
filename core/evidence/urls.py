"""Which URLs may be fetched, and which addresses are public."""

import re
from urllib.parse import parse_qsl, urlsplit

from allheard.core.errors import InputError

Address = tuple[str, int]

_SAVE_IT = "Save the page to a file, and name that with -f."
_LONGEST = 8000
_SECRET_FIELD = re.compile(
    r"(?:^|[_-])(?:key|sig|auth|jwt)$|(?:apikey|token|secret|signature)$", re.IGNORECASE
)
_SECRET_LENGTH = 16  # `?key=ABC-123` names a ticket
_LOCAL_ENDINGS = (".localhost", ".local", ".internal", ".lan", ".home.arpa", ".corp", ".intranet")


def check_url(url: str) -> str:
    """The URL as it is stored and fetched. The errors never repeat it, since it may hold a secret."""
    url = url.strip().partition("#")[0]
    if len(url) > _LONGEST or not url.isprintable():
        raise InputError("The URL is too long, or holds a control character. Copy it again.")
    try:
        parts = urlsplit(url)
        host, _ = (parts.hostname or "").encode("idna"), parts.port
    except ValueError:
        raise InputError("The URL's host or port is malformed. Check how it is spelled.") from None
    if parts.scheme not in ("http", "https"):
        raise InputError("A URL must start with https:// or http://. For a file, use -f.")
    if "@" in parts.netloc:
        raise InputError(f"The URL holds a user name or password, which would be stored. {_SAVE_IT}")
    if not host or re.search(r"[ \\]", parts.netloc):
        raise InputError("The URL has no proper host. Write it as in https://example.com/page.")
    for name, value in parse_qsl(parts.query):
        if name.lower() in ("password", "passwd") or (
            _SECRET_FIELD.search(name) and len(value) >= _SECRET_LENGTH
        ):
            raise InputError(f"The URL holds a secret in {name[:40]!r}, which would be stored. {_SAVE_IT}")
    return url


def domain_of(url: str) -> str:
    """Who limits the rate: the host, with its port unless that is the usual one."""
    host, port = address_of(url)
    return host if port in (80, 443) else f"{f'[{host}]' if ':' in host else host}:{port}"


def address_of(url: str) -> Address:
    parts = urlsplit(url)
    return (parts.hostname or "").rstrip("."), parts.port or (443 if parts.scheme == "https" else 80)


def is_ip(host: str) -> bool:
    return ":" in host or host.replace(".", "").isdigit()


def is_local_name(host: str) -> bool:
    """A name that no stranger can own."""
    return "." not in host or host.endswith(_LOCAL_ENDINGS)


def is_public(address: Address) -> bool:
    from ipaddress import IPv6Address, ip_address, ip_network

    try:
        ip = ip_address(address[0])
    except ValueError:  # such as 127.1
        return False
    if isinstance(ip, IPv6Address):
        # These carry an IPv4 address, which is where the connection ends up.
        translated = ip_address(ip.packed[-4:]) if ip in ip_network("64:ff9b::/96") else None
        if inner := ip.ipv4_mapped or ip.sixtofour or translated:
            return is_public((str(inner), address[1]))
        if ip not in ip_network("2000::/3"):
            return False
    return ip.is_global and not ip.is_multicast
