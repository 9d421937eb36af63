"""A Python function as a provider."""

from collections.abc import AsyncIterator, Awaitable, Callable

from allheard.core.providers.base import Provider, Request, Stream
from allheard.core.recovery.faults import Fault, FaultError

AnswerFunction = Callable[[Request], Awaitable[str] | AsyncIterator[str]]
"""It returns the answer or yields it in pieces. To fail in a known way, it raises `FaultError`."""


class FunctionProvider(Provider):
    def __init__(self, function: AnswerFunction) -> None:
        self._function = function

    async def answer(self, request: Request, stream: Stream) -> None:
        reply = self._function(request)
        if isinstance(reply, AsyncIterator):
            async for piece in reply:
                stream.write(_text(piece))
        else:
            stream.write(_text(await reply))


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise FaultError(Fault("bad_output", f"The function gave {type(value).__name__}, not text."))
    return value.encode(errors="replace").decode()
