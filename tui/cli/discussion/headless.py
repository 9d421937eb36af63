"""Seeing a discussion through without a dashboard."""

import asyncio
import sys

from allheard.core.surface import Discussion, Engine
from allheard.tui.cli.discussion.progress import tell_events, tell_waits
from allheard.tui.cli.discussion.result import tell_interruption
from allheard.tui.cli.output import is_terminal, tell
from allheard.tui.cli.running import tell_notices

_NOTICE_SECONDS = 0.5


async def watch(engine: Engine, name: str, known_events: int = 0) -> Discussion:
    """Tell its progress after the first `known_events`, and return it once it has stopped."""
    narration = asyncio.create_task(_narrate(engine, name, known_events))
    notices = asyncio.create_task(_pass_on_notices(engine))
    try:
        discussion = await engine.wait(name)
        await narration
        return discussion
    except asyncio.CancelledError:
        narration.cancel()
        if is_terminal(sys.stderr):
            tell("")  # The terminal has echoed ^C.
        await engine.interrupt(name)
        tell_interruption(await engine.load(name))
        raise
    finally:
        narration.cancel()
        notices.cancel()
        await asyncio.gather(narration, notices, return_exceptions=True)


async def _narrate(engine: Engine, name: str, known_events: int) -> None:
    waits_told: set[str] = set()
    async for update in engine.follow(name, text=False):
        tell_events(update.discussion, update.events[known_events:])
        tell_waits(update.discussion, waits_told, engine.now())
        known_events = 0
        if update.discussion.state != "running":
            return


async def _pass_on_notices(engine: Engine) -> None:
    """Some, such as a full disk, explain why nothing else happens."""
    while True:
        await asyncio.sleep(_NOTICE_SECONDS)
        tell_notices(engine)
