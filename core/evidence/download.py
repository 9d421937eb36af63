"""One download of bounded size that never strays from a public URL into a private address."""

import socket
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import aiohttp
from aiohttp.abc import AbstractResolver
from yarl import URL

from allheard.core.evidence import urls
from allheard.core.limits import EVIDENCE_BYTES, MB
from allheard.core.providers.http_route import proxy_for, trusted_authorities
from allheard.core.recovery import waits
from allheard.core.recovery.faults import Fault, FaultError

_REDIRECTS = 10
_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; allheard)",
    "Accept": "text/html, application/pdf, text/*;q=0.9, */*;q=0.5",
}
_LONGEST_HEADER = 64 * 1024  # real sites send policies far past aiohttp's 8 KB


class Download(NamedTuple):
    data: bytes
    content_type: str
    charset: str | None


class Downloader:
    """It fetches a URL, and checks the address of every connection on the way."""

    def __init__(
        self,
        public_only: bool,
        is_public: Callable[[urls.Address], bool],
        resolver: AbstractResolver | None,
    ) -> None:
        self._public_only = public_only
        self._is_public = is_public
        self._resolver = resolver or aiohttp.ThreadedResolver()

    def plainly_private(self, url: str) -> bool:
        """The URL itself must show it. A name that anyone could own is public, whatever DNS says."""
        address = urls.address_of(url)
        return not self._is_public(address) if urls.is_ip(address[0]) else urls.is_local_name(address[0])

    async def seems_private(self, url: str) -> bool:
        """It tells whether the URL, or what its name means on this machine, is private."""
        host, port = urls.address_of(url)
        if self.plainly_private(url):
            return True
        try:
            found = [] if urls.is_ip(host) else await self._resolver.resolve(host, port, socket.AF_UNSPEC)
        except OSError:  # the site is gone, or only a proxy can resolve it
            return False
        return not all(self._is_public((entry["host"], entry["port"])) for entry in found)

    async def get(self, url: str, *, allow_private: bool = True) -> Download:
        """Private addresses are reached only while every URL so far was plainly private."""
        private = allow_private and not self._public_only
        cookies = aiohttp.CookieJar()
        try:
            for _ in range(_REDIRECTS + 1):
                private = private and self.plainly_private(url)
                result = await self._hop(URL(url), private, cookies)
                if isinstance(result, Download):
                    return result
                url = result
        except (aiohttp.ClientConnectorCertificateError, ValueError) as error:
            raise _inaccessible(_words(error)) from None
        except (aiohttp.ClientError, OSError) as error:
            raise FaultError(Fault("network", _words(error))) from None
        raise _inaccessible(f"The page redirects more than {_REDIRECTS} times.")

    async def _hop(self, url: URL, private: bool, cookies: aiohttp.CookieJar) -> Download | str:
        """The page, or where it redirects to. No connection is reused, so each one is checked."""
        proxy = None if private else proxy_for(str(url))
        if proxy and await self.seems_private(str(url)):  # the proxy connects, so this is all we can check
            raise _private_address(url)

        def open_socket(info: tuple[Any, ...]) -> socket.socket:
            family, kind, protocol, _, address = info
            if not (private or proxy or self._is_public(address[:2])):
                raise _private_address(url)
            return socket.socket(family, kind, protocol)

        authorities = trusted_authorities() if url.scheme == "https" else True
        connector = aiohttp.TCPConnector(resolver=self._resolver, socket_factory=open_socket, ssl=authorities)
        async with aiohttp.ClientSession(
            connector=connector,
            cookie_jar=cookies,
            headers=_HEADERS,
            timeout=aiohttp.ClientTimeout(),
            max_field_size=_LONGEST_HEADER,
        ) as session:
            session._retry_connection = False  # it would repeat a dropped GET, and has no option for that
            async with session.get(url, allow_redirects=False, proxy=proxy) as response:
                if response.status in (301, 302, 303, 307, 308) and "Location" in response.headers:
                    return _redirect(url, response.headers["Location"])
                if response.status >= 300:
                    raise FaultError(_fault_of(response))
                return Download(await _body(response), response.content_type, response.charset)


def _redirect(url: URL, location: str) -> str:
    target = url.join(URL(location))
    if target.scheme not in ("http", "https") or not target.host:
        raise _inaccessible("The page redirects to something that is not a web address.")
    return str(target.with_user(None))


def _fault_of(response: aiohttp.ClientResponse) -> Fault:
    status = response.status
    detail = f"HTTP {status} {response.reason or ''}".strip()
    now = time.time()
    hint = waits.from_headers({name.lower(): value for name, value in response.headers.items()}, now)
    wait = hint and (hint.wait if hint.reset_at is None else hint.reset_at - now)
    if status == 429:
        return Fault("rate_limit", detail, code="E103", wait=wait)
    if status == 408:
        return Fault("timeout", detail, code="E101")
    return Fault("server_error", detail, wait=wait) if status >= 500 else Fault("inaccessible", detail)


async def _body(response: aiohttp.ClientResponse) -> bytes:
    """aiohttp decompresses only as fast as we read, so this bounds the decompressed size too."""
    data = bytearray()
    if (response.content_length or 0) <= EVIDENCE_BYTES:
        while len(data) <= EVIDENCE_BYTES:
            if not (chunk := await response.content.readany()):
                return bytes(data)
            data += chunk
    raise too_large()


def too_large() -> FaultError:
    return _inaccessible(f"The page is over the limit of {EVIDENCE_BYTES // MB} MB.")


def _private_address(url: URL) -> FaultError:
    return _inaccessible(
        f"{url.host} leads to a private address, so it was not fetched. "
        "If you trust it, save the page to a file and name that with -f."
    )


def _inaccessible(detail: str) -> FaultError:
    return FaultError(Fault("inaccessible", detail))


def _words(error: Exception) -> str:
    if isinstance(error, aiohttp.ClientResponseError):  # its text has the URL, which may be a proxy's
        return error.message
    return str(error) or type(error).__name__
