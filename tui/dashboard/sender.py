"""The way from a key to a command: check that it can act, ask for what it needs, and send it."""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from textual.dom import DOMNode
from textual.screen import Screen

from allheard.core.errors import AllheardError, Refused
from allheard.core.result.offers import OfferName
from allheard.core.result.result import Result
from allheard.core.surface import Command, Engine, Task
from allheard.core.text import one_line
from allheard.tui.dashboard.typeahead import COMMANDS


class Sender(NamedTuple):
    """A sender sends commands to one discussion. Its dialogs open over `screen`."""

    screen: Screen[Any]
    engine: Engine
    result: Result

    def require(self, name: OfferName, task: Task | None = None) -> str:
        """The words say what the command would do. A refusal is raised, so no dialog is filled in in vain."""
        offer = self.result.offer(name, task)
        if not offer.allowed:
            raise Refused(offer.words)
        return offer.words

    async def send(self, command: Command, done: str = "") -> None:
        await self.engine.send(self.result.discussion.id, command)
        if done:
            self.screen.app.notify(one_line(done, 600))


def attend_to(node: DOMNode, work: Callable[[], Awaitable[object]]) -> None:
    """The work runs without holding up the screen, and outlives it. A refusal is shown as it is."""
    app = node.app

    async def reported() -> None:
        try:
            await work()
        except AllheardError as error:
            app.notify(one_line(str(error), 600), severity="warning")

    app.run_worker(reported, group=COMMANDS)  # type: ignore[arg-type]
