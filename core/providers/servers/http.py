"""What the HTTP providers share: keys, connections, error replies and the output limit."""

import asyncio
import errno
import os
import re
import time
from abc import abstractmethod
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from io import BytesIO
from typing import Any, ClassVar, NamedTuple

import aiohttp
import msgspec
from msgspec.structs import replace
from yarl import URL

from allheard.core.effort import Effort, nearest_effort
from allheard.core.limits import MB
from allheard.core.providers import price_list
from allheard.core.providers.base import Provider, Request, Stream
from allheard.core.providers.http_route import (
    address_of,
    header_fault,
    host_of,
    is_loopback,
    own_headers,
    proxy_for,
    trusted_authorities,
    with_defaults,
)
from allheard.core.providers.pricing import billing_of, price_of
from allheard.core.providers.servers.lessons import Lessons
from allheard.core.providers.servers.replies import ReplyReader, classified, stated_cost
from allheard.core.providers.servers.truncation import TruncationWatch, unsaid_overflow
from allheard.core.providers.traits import PLAIN_OUTPUT, traits_of, usual_output
from allheard.core.recovery.error_text.body import LONGEST_BODY, parse_json
from allheard.core.recovery.fallback import is_cloud_model
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.settings.schema import ProviderSettings

_AFTER_THE_END = 1.0  # seconds that the token counts, and the body's own end, may lag a finished answer
_LARGE_BLOCK = 32 * 1024


class HttpCall(NamedTuple):
    path: str
    body: dict[str, Any]
    reader: type[ReplyReader]


class HttpProvider(Provider):
    """A server that streams answers. A subclass gives its protocol's request and reader."""

    shared_first = True
    CHAT: ClassVar[str]
    """The path of a call, below `base_url`."""

    def __init__(self, name: str, settings: ProviderSettings) -> None:
        self.name = name
        self.settings = with_defaults(settings)
        self.address = address_of(self.settings.base_url or "")
        self.is_metered = billing_of(self.settings) == "metered"
        self.lessons: dict[str, Lessons] = defaultdict(Lessons)
        self._session: aiohttp.ClientSession | None = None
        self._urls: dict[str, URL] = {}
        self._truncation = TruncationWatch()

    @abstractmethod
    def call(self, request: Request) -> HttpCall: ...

    def headers(self, key: str) -> dict[str, str]:
        header = self.settings.api_key_header
        return {header or "Authorization": key if header else f"Bearer {key}"} if key else {}

    def usual_output(self, request: Request) -> int | None:
        return self.settings.max_output or usual_output(request.model, request.effort)

    def output_limit(self, request: Request) -> int | None:
        if (usual := self.usual_output(request)) is None:
            return None
        most = traits_of(request.model).most_output
        most = self.lessons[request.model].output_cap or (most and max(most, self.settings.max_output or 0))
        return request.output_limit(usual, most)

    def effort(self, request: Request) -> Effort | None:
        """The level that this model is sent. One that we do not know gets the user's own word."""
        traits = traits_of(request.model)
        if "effort" in self.lessons[request.model].quirks:
            return None
        return nearest_effort(request.effort, traits.efforts) if traits.maker else request.effort

    def temperature(self, request: Request) -> float | None:
        """Claude and GPT models reject one while they reason."""
        traits = traits_of(request.model)
        reasoning = traits.maker in ("anthropic", "openai") and self.effort(request) not in (None, "none")
        rejected = reasoning or "temperature" in self.lessons[request.model].quirks
        return request.temperature if traits.takes_temperature and not rejected else None

    def cache_marks(self, model: str) -> str | None:
        marks = self.settings.cache_marks or traits_of(model).cache_marks
        return None if marks == "off" or "cache" in self.lessons[model].quirks else marks

    def reasons(self, model: str) -> bool:
        roomy = (self.settings.max_output or PLAIN_OUTPUT) >= PLAIN_OUTPUT
        return roomy and bool(traits_of(model).efforts)

    def caches(self, model: str) -> bool:
        if self.cache_marks(model):
            return True
        if not self.is_metered or self.settings.cache_marks == "off":
            return False
        price = price_of(self.settings, model)
        return price is None or price.cached is None or price.cached < price.input

    def may_state_costs(self) -> bool:
        known = price_list.states_costs(self.address)
        return billing_of(self.settings) != "free" if known is None else known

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
        return header_fault(self.settings)

    def place(self, model: str) -> str:
        host = host_of(self.settings.base_url or "")
        if is_cloud_model(model):
            return "ollama.com"
        if not is_loopback(host):
            return host
        return "a gateway on this machine" if self.settings.price_list else "this machine"

    async def answer(self, request: Request, stream: Stream) -> None:
        path, body, reader = self.call(request)
        body = _merged(body, self.settings.extra_body)
        try:
            await self._stream_reply(path, body, reader(stream))
        except FaultError as error:
            fault = self.lessons[request.model].learn(body, error.fault)
            raise FaultError(self.reassess(request, stream, fault) or fault) from None
        if fault_unsaid := self.reassess(request, stream, None):
            raise FaultError(fault_unsaid)
        stated = stream.usage is not None and bool(stream.usage.cost)
        if stated or (billing_of(self.settings) != "free" and price_list.states_costs(self.address) is None):
            price_list.note_stated_cost(self.address, stated)

    def reassess(self, request: Request, stream: Stream, fault: Fault | None) -> Fault | None:
        """The overflow that the server did not name as one, if there was any."""
        if fault is None and (cut := self._truncation.fault(request, stream.usage)):
            stream.pieces.clear()  # It answers some other prompt.
            return cut
        return (
            None if self.is_metered else unsaid_overflow(request, stream, fault, self.output_limit(request))
        )

    async def _stream_reply(self, path: str, body: dict[str, Any], reader: ReplyReader) -> None:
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
            if (usage := reader.stream.usage) and usage.cost is None:
                with suppress(KeyError, ValueError):
                    cost = stated_cost({"cost": float(response.headers["x-litellm-response-cost"])})
                    reader.stream.usage = replace(usage, cost=cost or None)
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


def chat_messages(request: Request, blocks: list[dict[str, Any]] | None = None) -> list[dict[str, Any]]:
    system = [{"role": "system", "content": request.system}] if request.system else []
    return [*system, {"role": "user", "content": blocks or request.prompt}]


def without_none(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _merged(body: dict[str, Any], extra: dict[str, Any]) -> dict[str, Any]:
    """The user's fields go over ours. Where both are tables, they are merged in turn."""
    for name, value in extra.items():
        both_tables = isinstance(value, dict) and isinstance(body.get(name), dict)
        body = body | {name: _merged(body[name], value) if both_tables else value}
    return body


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
