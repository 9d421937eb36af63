"""Noticing that a discussion needs the user or has ended, whichever process runs it."""

from typing import NamedTuple

from allheard.core.result.summary import Summary
from allheard.core.surface import Engine, verdict_line

_LATEST = 50


class Alert(NamedTuple):
    discussion: str
    sentence: str


class Attention:
    def __init__(self, engine: Engine) -> None:
        self._history = engine.history
        self._known: dict[str, Summary] | None = None
        self._since = engine.now()
        self.running: list[Summary] = []

    async def look(self) -> list[Alert]:
        """The alerts say what has happened since the last look. What was so before the first is no news."""
        limit = len(self.running) + _LATEST
        while len(found := await self._history.summaries(limit=limit)) == limit:
            if found[-1].state != "running":
                break
            limit *= 4
        current = {each.id: each for each in found}
        if gone := [each.id for each in self.running if each.id not in current]:
            current |= {each.id: each for each in await self._history.summaries_of(gone)}
        known, self._known = self._known, current
        self.running = [each for each in found if each.state == "running"]
        if known is None:
            return []
        return [
            Alert(name, sentence)
            for name, now in current.items()
            if (name in known or now.started >= self._since) and (sentence := _news(known.get(name), now))
        ]


def _news(before: Summary | None, now: Summary) -> str | None:
    if now.origin == "import":
        return None
    stopped = now.state != "running" and (before is None or before.state == "running")
    if now.needs_you and not (before and before.needs_you):
        return f"{now.id} needs you."
    if stopped and now.state == "interrupted" and now.stopped_by != "quit":
        return f"{now.id} was interrupted, and can be resumed."
    # An agenda ends thousands, and only those that need a person are worth a bell.
    if stopped and now.state == "finished" and now.origin != "agenda":
        return f"{now.id} has ended. {verdict_line(now.verdict)}"
    return None
