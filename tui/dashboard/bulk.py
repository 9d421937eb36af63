"""These commands go to many failed questions at once. Each raises `Refused` if none of them takes it."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

from textual.screen import Screen

from allheard.core.errors import Refused
from allheard.core.result.stand_ins import stand_ins
from allheard.core.surface import Command, Engine, FailedQuestion, Retry, Skip, Unskip
from allheard.core.text import count

Questions = Sequence[FailedQuestion]


async def retry_together(
    screen: Screen[Any], engine: Engine, questions: Questions, using: str | None = None
) -> None:
    """They go behind one probe. Of the turns only each seat's latest is asked."""
    commands = [(each.discussion, Retry(each.id, using)) for each in questions if each.current]
    if not commands:
        raise Refused(
            "None of these is worth asking again: each waits for a person, or a later round overtook it."
        )
    await _send(screen, engine, commands, "Asking {} again.")


async def offer_stand_ins(screen: Screen[Any], engine: Engine, questions: Questions) -> None:
    from allheard.tui.dashboard.dialogs.stand_ins import stand_in_picker

    if questions:
        title = f"Ask another for {count(len(questions), 'question')}"
        offers = stand_ins(None, settings=engine.settings, failing=questions[0].model)
        picker = await stand_in_picker(
            engine, title, offers, partial(retry_together, screen, engine, questions)
        )
        await picker.over(screen)


async def offer_to_skip(screen: Screen[Any], engine: Engine, questions: Questions) -> None:
    from allheard.tui.dashboard.dialogs import AskLine, Entered

    async def send(reply: Entered) -> None:
        await _send(
            screen,
            engine,
            [(each.discussion, Skip(each.id, reply.text)) for each in questions],
            "Skipped {}.",
        )

    title = f"Skip {count(len(questions), 'question')}"
    message = "Their votes stay missing, and each report names the gap. You can undo this."
    await AskLine(title, message, placeholder="Reason (optional)", submit=send).over(screen)


async def unskip_together(screen: Screen[Any], engine: Engine, questions: Questions) -> None:
    await _send(
        screen, engine, [(each.discussion, Unskip(each.id)) for each in questions], "Opened {} again."
    )


async def _send(
    screen: Screen[Any], engine: Engine, commands: Sequence[tuple[str, Command]], done: str
) -> None:
    refusals = Counter(filter(None, await engine.send_all(commands)))
    reason = refusals.most_common(1)[0][0] if refusals else ""
    if not (taken := len(commands) - refusals.total()):
        raise Refused(reason)
    refused = f" Refused for {refusals.total():,}: {reason}" if refusals else ""
    screen.app.notify(
        done.format(count(taken, "question")) + refused, severity="warning" if refusals else "information"
    )
