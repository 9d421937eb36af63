"""One act on many failed questions, across discussions."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from textual.app import App

from allheard.core.discussion.commands import Command, Retry, Skip
from allheard.core.discussion.inbox import FailedQuestion
from allheard.core.engine.api import Engine
from allheard.core.errors import AllheardError
from allheard.core.text import count


async def retry_together(
    app: App[Any], engine: Engine, questions: Sequence[FailedQuestion], using: str | None = None
) -> None:
    """Behind one probe. Of the turns only each seat's latest is asked."""
    commands = [(each.discussion, Retry(each.id, using)) for each in questions if each.current]
    if commands:
        await _send(app, engine, commands, "Asking {} again.")
    else:
        app.notify(
            "Nothing here is worth asking again: each waits for a person, or was overtaken by a later round."
        )


async def skip_together(
    app: App[Any], engine: Engine, questions: Sequence[FailedQuestion], reason: str
) -> None:
    await _send(app, engine, [(each.discussion, Skip(each.id, reason)) for each in questions], "Skipped {}.")


async def _send(app: App[Any], engine: Engine, commands: Sequence[tuple[str, Command]], done: str) -> None:
    try:
        refusals = Counter(filter(None, await engine.send_all(commands)))
    except AllheardError as error:
        app.notify(str(error), severity="error")
        return
    taken = len(commands) - refusals.total()
    sentences = [done.format(count(taken, "question"))] if taken else []
    if refusals:
        sentences.append(f"Refused for {refusals.total():,}: {refusals.most_common(1)[0][0]}")
    app.notify(" ".join(sentences), severity="warning" if refusals else "information")
