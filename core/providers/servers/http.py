"""What the HTTP providers share: keys, connections, error replies and the output limit."""

import asyncio
import errno
import os
import re
from abc import abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from io import BytesIO
from typing import Any, ClassVar

import aiohttp
import msgspec
from msgspec.structs import replace
from yarl import URL

from allheard.core.limits import MB
from allheard.core.providers.base import Provider, Request, Stream
from allheard.core.providers.http_route import (
    host_of,
    is_loopback,
    proxy_for,
    trusted_authorities,
    with_defaults,
)
from allheard.core.providers.servers.replies import ReplyReader, classified
from allheard.core.providers.servers.truncation import TruncationWatch
from allheard.core.recovery.error_text.body import LONGEST_BODY, parse_json
from allheard.core.recovery.fallback import is_cloud_model
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.settings.schema import ProviderSettings

_AFTER_THE_END = 1.0  # seconds that the token counts, and the body's own end, may lag a finished answer
_OUTPUT_CAP = (
    r"max_(?:completion_|output_)?tokens\W.{0,80}?"
    r"(?:at most|less than or equal to|\[1,|\d > |can only afford)\W{0,3}(\d{3,7})"
)


class HttpProvider(Provider):
    """A server that streams answers. A subclass gives its protocol's request and reader."""

    CHAT: ClassVar[str]
    """The path of a call, below `base_url`."""
    READER: ClassVar[type[ReplyReader]]

    def __init__(self, name: str, settings: ProviderSettings) -> None:
        self.name = name
        self.settings = with_defaults(settings)
        self._session: aiohttp.ClientSession | None = None
        self._urls: dict[str, URL] = {}
        self._output_caps: dict[str, int] = {}
        self._truncation = TruncationWatch()

    @abstractmethod
    def body(self, request: Request) -> dict[str, Any]: ...

    def headers(self, key: str) -> dict[str, str]:
        header = self.settings.api_key_header
        return {header or "Authorization": key if header else f"Bearer {key}"} if key else {}

    def usual_output(self) -> int | None:
        return self.settings.max_output

    def output_limit(self, request: Request) -> int | None:
        if (limit := self.usual_output()) is None:
            return None
        # A window, or a minute's allowance, has to hold the output limit as well as the prompt.
        limit = {"shorter": limit * 2, "condensed": -(-limit // 2)}.get(request.remedy, limit)
        return min(limit, self._output_caps.get(request.model, limit))

    def missing(self) -> Fault | None:
        variable, key = self.settings.api_key_env, self._key()
        if variable and not key:
            return Fault("auth", f"{variable} is not set.")
        if not (key.isascii() and key.isprintable()):
            return Fault("auth", f"The key holds a line break or another odd character (key from {variable})")
        try:
            self._url(self.CHAT)
        except ValueError:
            return Fault("config", f"The base_url of {self.name} must be an http:// or https:// address.")
        return None

    def place(self, model: str) -> str:
        host = host_of(self.settings.base_url or "")
        if is_cloud_model(model):
            return "ollama.com"
        if not is_loopback(host):
            return host
        return "a gateway on this machine" if self.settings.price_list else "this machine"

    async def answer(self, request: Request, stream: Stream) -> None:
        try:
            await self.stream_reply(self.body(request), stream)
        except FaultError as error:
            raise FaultError(self._learn_output_cap(request, error.fault)) from None
        if fault := self._truncation.fault(request, stream.usage):
            stream.pieces.clear()  # It answers some other prompt.
            raise FaultError(fault)

    async def stream_reply(self, body: dict[str, Any], stream: Stream) -> None:
        reader = self.READER(stream)
        async with self._reply(self.CHAT, body) as response:
            content = response.content
            while reader.finish is None and (block := await content.readany()):
                reader.feed(block)
            while not content.at_eof() and (block := await _late_block(content, _AFTER_THE_END)):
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

    async def check(self, model: str) -> Fault | None:
        try:
            await self.models()
        except FaultError as error:
            fault = error.fault
            # A server that has no list, or a key that may not read it, can still answer.
            listing_only = fault.kind == "bad_output" or re.search("^HTTP 40[345]|scopes", fault.detail)
            return None if listing_only else fault
        return None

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
            root = base.path.rstrip("/").removesuffix(self.CHAT)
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
        headers = {"Content-Type": "application/json", "User-Agent": "allheard", **self.headers(self._key())}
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
        while len(body) < LONGEST_BODY and (block := await _late_block(response.content, 5)):
            body += block
        fault = classified(body[:LONGEST_BODY], response.status, response.headers)
        if fault.kind == "auth" and (variable := self.settings.api_key_env):
            return replace(fault, detail=f"{fault.detail[:1500]} (key from {variable})")
        return fault

    def _learn_output_cap(self, request: Request, fault: Fault) -> Fault:
        """A model that names a lower output limit than ours gets that one from the next attempt on."""
        stated = re.search(_OUTPUT_CAP, fault.detail)
        if stated is None or not 1000 <= int(stated[1]) < (self.output_limit(request) or 0):
            return fault
        self._output_caps[request.model] = int(stated[1])
        return Fault("bad_output", f"The output limit is now {stated[1]} tokens. {fault.detail}")


def chat_messages(request: Request) -> list[dict[str, str]]:
    system = [{"role": "system", "content": request.system}] if request.system else []
    return [*system, {"role": "user", "content": request.prompt}]


def without_none(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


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
