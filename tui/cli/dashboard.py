"""Opening the dashboard from the command line, and what is printed once it has closed."""

from allheard.core.engine.api import Engine
from allheard.core.engine.preflight import Preflight
from allheard.tui.cli import exits
from allheard.tui.cli.output import tell
from allheard.tui.cli.result import command_line, conclude
from allheard.tui.cli.running import with_engine


def open_home() -> int:
    from allheard.tui.launch import run_dashboard

    async def browse(engine: Engine) -> int:
        try:
            await run_dashboard(engine)
        finally:
            await _interrupt_all(engine)
        return exits.DONE

    return with_engine(browse, attended=True)


async def see_in_dashboard(engine: Engine, name: str, preflight: Preflight | None = None) -> int:
    """Returns the exit code of the verdict, or 130 if the user left before there was one."""
    from allheard.tui.launch import run_dashboard

    try:
        await run_dashboard(engine, discussion=name, preflight=preflight)
    finally:
        await _interrupt_all(engine, but=name)
        await engine.interrupt(name)
    if not await engine.history.summaries_of([name]):
        tell(f"{name} was deleted.")
        return exits.INTERRUPTED
    discussion = await engine.load(name)
    code = conclude(discussion)
    return exits.INTERRUPTED if discussion.stopped_by in (None, "quit") else code


async def _interrupt_all(engine: Engine, but: str = "") -> None:
    for name in engine.driving:
        if name != but:
            await engine.interrupt(name)
            tell(f"{name} was interrupted. Go on with: {command_line('resume', name)}")
