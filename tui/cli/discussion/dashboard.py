"""Opening the dashboard from the command line, and what is printed once it has closed."""

from typing import Any

from allheard.core.surface import Brief, Engine, Preflight, read_material
from allheard.tui.cli import exits
from allheard.tui.cli.discussion.result import command_line, conclude, tell_interruption
from allheard.tui.cli.output import tell
from allheard.tui.cli.running import with_engine


def open_home() -> int:
    async def browse(engine: Engine) -> None:
        _tell_interrupted(await _open(engine))

    with_engine(browse, attended=True)
    return exits.DONE


async def see_in_dashboard(engine: Engine, name: str, preflight: Preflight | None = None) -> int:
    """It returns the exit code of the verdict, or 130 if the user left before there was one."""
    return await _conclude(engine, name, await _open(engine, discussion=name, preflight=preflight))


async def see_after_first_start(engine: Engine, brief: Brief) -> int:
    """The dashboard sets up a panel, and the user starts the discussion there, or does not."""
    opened = engine.now()
    interrupted = await _open(engine, brief=brief)
    for each in await engine.history.summaries(limit=100):
        if each.started >= opened and each.mode == brief.mode:
            # Only a vote on the very text that was given may decide the exit code.
            given = (await read_material(brief, engine.settings, engine.redactor)).text
            if (await engine.load(each.id)).question.strip() == given.strip():
                return await _conclude(engine, each.id, interrupted)
    _tell_interrupted(interrupted)
    tell("`allheard list` shows what was discussed, if anything.")
    return exits.INTERRUPTED


async def _open(engine: Engine, **opening: Any) -> list[str]:
    """The dashboard runs until the user quits. It returns the discussions that this interrupted."""
    from allheard.tui.dashboard.launch import run_dashboard

    await run_dashboard(engine, **opening)
    running = engine.driving
    for name in running:
        await engine.interrupt(name)
    return running


async def _conclude(engine: Engine, name: str, interrupted: list[str]) -> int:
    _tell_interrupted([other for other in interrupted if other != name])
    if not await engine.history.summaries_of([name]):
        tell(f"{name} was deleted.")
        return exits.INTERRUPTED
    discussion = await engine.load(name)
    if discussion.stopped_by in (None, "quit"):
        tell_interruption(discussion)
        return exits.INTERRUPTED
    return conclude(discussion, in_brief=True)


def _tell_interrupted(names: list[str]) -> None:
    for name in names:
        tell(f"{name} was interrupted. Go on with: {command_line('resume', name)}")
