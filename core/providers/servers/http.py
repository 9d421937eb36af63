"""What the HTTP providers share: the effort, the output limit and the caching that suit each model."""

import re
from abc import abstractmethod
from collections import defaultdict
from typing import Any, ClassVar, NamedTuple

from allheard.core.effort import Effort, nearest_effort
from allheard.core.providers import price_list
from allheard.core.providers.base import Provider, Request, Stream
from allheard.core.providers.http_route import (
    address_of,
    host_of,
    is_loopback,
    with_defaults,
)
from allheard.core.providers.pricing import billing_of, price_of
from allheard.core.providers.servers.endpoint import Endpoint
from allheard.core.providers.servers.lessons import Lessons
from allheard.core.providers.servers.replies import ReplyReader
from allheard.core.providers.servers.truncation import TruncationWatch, unsaid_overflow
from allheard.core.providers.traits import PLAIN_OUTPUT, traits_of, usual_output
from allheard.core.recovery.fallback import is_cloud_model
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.settings.schema import ProviderSettings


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
        self.endpoint = Endpoint(name, self.settings, self.CHAT, self.headers)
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
        return self.endpoint.missing()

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
            await self.endpoint.stream_reply(path, body, reader(stream))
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
        await self.endpoint.close()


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
