"""Where a provider's calls go, and by which way: address, proxy and certificate authorities."""

import ipaddress
import os
import re
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from msgspec.structs import replace

from allheard.core.recovery.faults import Fault
from allheard.core.settings.presets import presets
from allheard.core.settings.schema import ProviderSettings

if TYPE_CHECKING:
    from ssl import SSLContext

_OLLAMA_PORT = 11434
_CA_FILES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")


def with_defaults(settings: ProviderSettings) -> ProviderSettings:
    """An entry without an address goes to its kind's own vendor. Only then does it get that vendor's key."""
    if settings.base_url or settings.kind not in ("openai", "anthropic", "ollama"):
        return settings
    if settings.kind == "ollama":
        return replace(settings, base_url=_ollama_url())
    vendor = presets()[settings.kind]
    names = ("base_url", "api_key_env", "output_limit_field", "price_list", "headers")
    return replace(settings, **{name: getattr(settings, name) or getattr(vendor, name) for name in names})


def _ollama_url() -> str:
    """OLLAMA_HOST may be a host, `host:port`, `:port` or a URL, and often names where the server listens."""
    scheme, _, rest = os.environ.get("OLLAMA_HOST", "").strip("\"' ").rpartition("://")
    address, slash, path = rest.partition("/")
    if address.count(":") > 1 and not address.startswith("["):
        address = f"[{address}]"
    host, _, port = address.rpartition(":") if ":" in address.split("]")[-1] else (address, "", "")
    if host in ("", "0.0.0.0", "[::]"):
        host = "127.0.0.1"
    port = port or ("" if scheme else str(_OLLAMA_PORT))
    return f"{scheme or 'http'}://{host}{port and ':'}{port}{slash}{path}"


def own_headers(settings: ProviderSettings) -> dict[str, str]:
    """The headers that the settings add, with the values of the variables that they name."""
    return {header: os.environ.get(named, "").strip() for header, named in settings.headers.items()}


def header_fault(settings: ProviderSettings) -> Fault | None:
    for header, value in own_headers(settings).items():
        if not (value and value.isascii() and value.isprintable()):
            problem = "holds a line break or another odd character" if value else "is not set"
            return Fault("config", f"{settings.headers[header]} {problem}, and the header {header} needs it.")
    return None


def host_of(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def address_of(url: str) -> str:
    """The URL without its user and query, which may be secret."""
    return re.sub(r"(?<=://)[^/]*@|\?.*", "", url)


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback or address.is_unspecified if address else host.split(".")[-1] == "localhost"


@lru_cache(maxsize=64)
def is_local(host: str) -> bool:
    """It tells whether the host is on this machine or its own network."""
    address = _address(host)
    return address.is_private if address else "." not in host or host.endswith((".local", ".localhost"))


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def proxy_for(url: str) -> str | None:
    """The usual variables name the proxy. What is meant for this machine never leaves it."""
    from urllib.request import getproxies, proxy_bypass

    parts = urlsplit(url)
    if is_loopback(parts.hostname or ""):
        return None
    proxies = getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(parts.netloc.rpartition("@")[2]):
        return None
    if "://" not in proxy:
        return f"http://{proxy}"
    if not proxy.startswith(("http://", "https://")):
        raise ValueError(f"only HTTP proxies can be used, and the proxy variables name {proxy.split(':')[0]}")
    return proxy


def trusted_authorities() -> "SSLContext | bool":
    """The system's certificate authorities, with those that the usual variables add."""
    import ssl

    files = {name: path for name in _CA_FILES if (path := os.environ.get(name))}
    usual = ssl.get_default_verify_paths()
    if usual.cafile or usual.capath:
        if not files:
            return True
        context = ssl.create_default_context()
    else:  # The Python from python.org has no authorities of its own on macOS.
        import truststore

        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for name, path in files.items():
        try:
            context.load_verify_locations(*((None, path) if os.path.isdir(path) else (path, None)))
        except OSError:
            raise ValueError(f"{name} names {path}, which is not a readable file of certificates") from None
    return context
