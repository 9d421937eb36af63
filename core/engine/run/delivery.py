"""The way of a command, through the store, to whichever process drives its discussion."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence

from allheard.core.discussion.commands import Command
from allheard.core.engine.run.driver import Driver
from allheard.core.engine.run.runtime import Runtime
from allheard.core.errors import AllheardError, InputError, StoreError
from allheard.core.store.processes import mailbox
from allheard.core.store.processes.ownership import Ownership
from allheard.core.store.reading import require

POLL_SECONDS = 0.1
RECEIPT_SECONDS = 30


class Delivery:
    def __init__(
        self,
        runtime: Runtime,
        ownership: Ownership,
        drivers: Mapping[str, Driver],
        take_over: Callable[[str], Awaitable[None]],
    ) -> None:
        self._runtime, self._ownership, self._store = runtime, ownership, ownership.store
        self._drivers, self._take_over = drivers, take_over

    async def send(self, commands: Sequence[tuple[str, Command]], asked_at: float) -> list[str | None]:
        store, loop = self._store, asyncio.get_running_loop()
        if not commands:
            return []
        await require(store, dict(commands))
        numbers = await mailbox.post(store, commands, asked_at)
        waiting = {number: name for number, (name, _) in zip(numbers, commands, strict=True)}
        refusals: dict[int, str | None] = {}
        give_up = loop.time() + RECEIPT_SECONDS
        while waiting:
            seen = store.version
            await self._see_to(list(dict.fromkeys(waiting.values())), loop.time() > give_up)
            await store.wait_for_change(seen, POLL_SECONDS / 2)
            refusals |= await mailbox.receipts(store, waiting)
            waiting = {number: name for number, name in waiting.items() if number not in refusals}
        return [refusals[number] for number in numbers]

    def hand_over(self, waiting: list[mailbox.Posted]) -> None:
        for posted in waiting:
            if driver := self._drivers.get(posted.discussion):
                try:
                    driver.obey(posted.number, posted.command, posted.at)
                except Exception as error:  # Left unanswered, it would break each later driver as well.
                    failure = f"The command failed: {type(error).__name__}: {error}"
                    driver.journal.acknowledge(posted.number, self._runtime.pool.redactor.error(failure))

    async def _see_to(self, names: list[str], overdue: bool) -> None:
        if any(name in self._drivers for name in names):
            self.hand_over(await mailbox.waiting(self._store, names[0] if len(names) == 1 else None))
        elsewhere = [name for name in names if name not in self._drivers]
        outcomes = await asyncio.gather(
            *(self._find_driver(name, overdue) for name in elsewhere), return_exceptions=True
        )
        for outcome in outcomes:
            # Of one that was deleted meanwhile, the receipt tells.
            if isinstance(outcome, BaseException) and not isinstance(outcome, InputError):
                raise outcome
        if self._store.writer.holding:
            raise StoreError("The store cannot be written now. The command takes effect once it can.")

    async def _find_driver(self, name: str, overdue: bool) -> None:
        if (owner := await self._ownership.live_owner(name)) is None:
            await self._take_over(name)
        elif owner != self._ownership.token and overdue:
            raise AllheardError(
                f"The process that runs {name} does not respond. The command is stored, and takes effect "
                "when that process goes on. If it is suspended, bring it back or end it."
            )
