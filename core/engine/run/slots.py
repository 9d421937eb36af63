"""A limit on calls at once, which falls when the machine is short of room and rises again."""

import asyncio
from collections import deque


class Slots:
    def __init__(self, ceiling: int) -> None:
        self.ceiling = self.limit = ceiling
        self._in_use = 0
        self._queue: deque[asyncio.Future[None]] = deque()

    async def __aenter__(self) -> None:
        if self._in_use < self.limit and not self._queue:
            self._in_use += 1
            return
        self._queue.append(turn := asyncio.get_running_loop().create_future())
        self._serve()
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                await self.__aexit__()
            raise

    async def __aexit__(self, *_: object) -> None:
        self._in_use -= 1
        self._serve()

    def halve(self) -> None:
        self.limit = max(1, min(self.limit, self._in_use) // 2)

    def grow(self) -> None:
        self.limit = min(self.ceiling, self.limit + 1)

    def resize(self, ceiling: int) -> None:
        if ceiling != self.ceiling:
            self.ceiling = self.limit = ceiling
            self._serve()

    def _serve(self) -> None:
        while self._queue and self._in_use < self.limit:
            if not (turn := self._queue.popleft()).done():
                self._in_use += 1
                turn.set_result(None)
