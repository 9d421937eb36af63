"""One server's address, key and connections, and what it means when they fail."""

import asyncio
import errno
import os
import re
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from io import BytesIO
from typing import Any

import aiohttp
import msgspec
from msgspec.structs import replace
from yarl import URL

from allheard.core.limits import MB
from allheard.core.providers.http_route import (
    header_fault,
    own_headers,
    proxy_for,
    trusted_authorities,
)
from allheard.core.providers.servers.replies import ReplyReader, classified
from allheard.core.recovery.error_text.body import LONGEST_BODY, parse_json
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.settings.schema import ProviderSettings

_AFTER_THE_END = 1.0  # seconds that the token counts, and the body's own end, may lag a finished answer
_LARGE_BLOCK = 32 * 1024


class Endpoint:
    """It makes a provider's requests. `chat` is the path of a call, which people paste into the address."""

    def __init__(
        self, name: str, settings: ProviderSettings, chat: str, headers_for: Callable[[str], dict[str, str]]
    ) -> None:
        self.name, self.settings, self._chat, self._headers_for = name, settings, chat, headers_for
        self._session: aiohttp.ClientSession | None = None
        self._urls: dict[str, URL] = {}

    def missing(self) -> Fault | None:
        variable, key = self.settings.api_key_env, self._key()
        if variable and not key:
            return Fault("auth", f"{variable} is not set.")
        if not (key.isascii() and key.isprintable()):
            return Fault("auth", f"The key holds a line break or another odd character (key from {variable})")
        try:
            self._url(self._chat)
        except ValueError:
            return Fault("config", f"The base_url of {self.name} must be an http:// or https:// address.")
        return header_fault(self.settings)

    async def stream_reply(self, path: str, body: dict[str, Any], reader: ReplyReader) -> None:
        async with self._reply(path, body) as response:
            content = response.content
            while reader.finish is None and not reader.done and (block := await content.readany()):
                reader.feed(block)
                # Reading does not pause while a compressed reply unpacks, and time-outs need their turn.
                if len(block) > _LARGE_BLOCK:
                    await asyncio.sleep(0)
            give_up = time.monotonic() + _AFTER_THE_END
            while not content.at_eof() and (left := give_up - time.monotonic()) > 0:
                if not (block := await _late_block(content, left)):
                    break
                if not reader.done:
                    reader.feed(block)
        reader.end()

    async def fetch_json(self, path: str, body: dict[str, Any] | None = None) -> object:
        async with self._reply(path, body) as response:
            return parse_json(await _read_up_to(response, 16 * MB))

    async def listed(self, path: str, field: str) -> list[dict[str, Any]]:
        listing = await self.fetch_json(path)
        rows = listing.get(field) or [] if isinstance(listing, dict) else listing
        if not isinstance(rows, list):
            raise FaultError(Fault("bad_output", f"What {self.name} sent is not a list of models."))
        return [row for row in rows if isinstance(row, dict)]

    async def close(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    def _key(self) -> str:
        return os.environ.get(self.settings.api_key_env or "", "").strip()

    def _url(self, path: str) -> URL:
        if path not in self._urls:
            base = URL(self.settings.base_url or "")
            if base.scheme not in ("http", "https") or not base.host:
                raise ValueError(base.scheme)
            # People paste the whole endpoint, or add the /v1 that other protocols want.
            root = base.path.rstrip("/").removesuffix(self._chat)
            root = re.sub("/(?:v1|api)$", "", root) if path.startswith("/api/") else root
            root = root.removesuffix("/v1") if path.startswith("/v1/") else root
            path_only, _, query = path.partition("?")
            self._urls[path] = base.with_path(root + path_only).with_query(base.query).update_query(query)
        return self._urls[path]

    def _connect(self, url: URL) -> aiohttp.ClientSession:
        # The key goes with each request, since a session's own headers are shown to the proxy too.
        proxy = proxy_for(str(url))
        authorities = trusted_authorities() if url.scheme == "https" else True
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=authorities),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=None),
            proxy=proxy,
        )
        return self._session

    @asynccontextmanager
    async def _reply(self, path: str, body: dict[str, Any] | None) -> AsyncIterator[aiohttp.ClientResponse]:
        if fault := self.missing():
            raise FaultError(fault)
        url = self._url(path)
        headers = {
            "Content-Type": "application/json",
            "User-Agent": "allheard",
            **self._headers_for(self._key()),
        }
        headers |= own_headers(self.settings)
        try:
            data: bytes | BytesIO | None = None if body is None else msgspec.json.encode(body)
            if isinstance(data, bytes) and len(data) > MB:
                data = BytesIO(data)  # With a second reference to the bytes, aiohttp would copy them.
            async with (self._session or self._connect(url)).request(
                "GET" if body is None else "POST",
                url,
                data=data,
                headers=headers,
                allow_redirects=False,
            ) as response:
                # llama.cpp hangs up after a stream without saying so, which would fail the next call.
                protocol = response.connection.protocol if response.connection else None
                if protocol is not None and response.headers.get("Server") == "llama.cpp":
                    protocol.force_close()
                if response.status >= 300:
                    raise FaultError(await self._rejection(response))
                yield response
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError) as error:
            raise FaultError(_transport_fault(error)) from None

    async def _rejection(self, response: aiohttp.ClientResponse) -> Fault:
        if response.status < 400:
            target = response.headers.get("Location", "elsewhere")[:200]
            advice = "Redirects are not followed: correct base_url"
            return Fault("config", f"HTTP {response.status}: it redirects to {target}. {advice}.")
        body = b""
        give_up = time.monotonic() + 5
        while len(body) < LONGEST_BODY and (
            block := await _late_block(response.content, give_up - time.monotonic())
        ):
            body += block
        fault = classified(body[:LONGEST_BODY], response.status, response.headers)
        if fault.kind == "auth" and (variable := self.settings.api_key_env):
            return replace(fault, detail=f"{fault.detail[:1500]} (key from {variable})")
        return fault


async def _late_block(content: aiohttp.StreamReader, patience: float) -> bytes:
    """More of a reply whose outcome is already known, so that a stall or a break loses nothing."""
    try:
        async with asyncio.timeout(patience):
            return await content.readany()
    except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError):
        return b""


async def _read_up_to(response: aiohttp.ClientResponse, limit: int) -> bytes:
    body = bytearray()
    while len(body) < limit and (block := await response.content.readany()):
        body += block
    return bytes(body)


def _transport_fault(error: Exception) -> Fault:
    if isinstance(error, aiohttp.ClientHttpProxyError):
        said = f"The proxy answered {error.status} {error.message}. Check the proxy variables."
        return Fault("config" if error.status in (403, 407) else "network", said)
    if isinstance(error, aiohttp.ClientPayloadError):
        return Fault("network", "The connection broke before the answer was finished.")
    if isinstance(error, aiohttp.ClientResponseError | aiohttp.http.HttpProcessingError):
        return Fault("network", f"The reply is not valid HTTP: {error.message}")
    if isinstance(error, ValueError) and not isinstance(error, aiohttp.ClientConnectionError):
        return Fault("config", f"The call cannot be made: {error}.")
    if isinstance(error, aiohttp.ClientConnectorError) and not isinstance(error, aiohttp.ClientSSLError):
        number = error.os_error.errno or 0
        reason = os.strerror(number) if number > 0 else error.os_error.strerror or error.os_error
        said = f"Cannot connect to {error.host}:{error.port}: {reason}"
        return Fault("resource_exhausted" if number == errno.EMFILE else "network", said)
    return Fault("network", str(error) or type(error).__name__)
