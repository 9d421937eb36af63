"""Sending a command to a discussion, and seeing what comes of it."""

from allheard.core.errors import Refused
from allheard.core.result.as_json import as_json
from allheard.core.result.result import Result
from allheard.core.surface import Engine, commands
from allheard.tui.cli import exits
from allheard.tui.cli.discussion.dashboard import see_in_dashboard
from allheard.tui.cli.discussion.headless import watch
from allheard.tui.cli.discussion.result import conclude
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import say, say_json, tell
from allheard.tui.cli.running import with_engine


def send(name: str, command: commands.Command, *, attended: bool = False) -> int:
    """It sends a command that leads to a verdict, and returns its exit code."""

    async def sending(engine: Engine) -> int:
        before = await engine.load(name)
        try:
            await engine.send(name, command)
        except Refused as refusal:
            idle_retry = isinstance(command, commands.Retry) and not command.task and not Result(before).inbox
            # The verdict answers those two.
            if not idle_retry and not isinstance(command, commands.Continue):
                raise
            tell(str(refusal), "yellow")
            return conclude(await engine.load(name))
        if attended:
            return await see_in_dashboard(engine, name)
        if name not in engine.driving and (await engine.load(name)).state == "running":
            tell(f"Another process runs {name}. Following it; Ctrl-C leaves it running.")
        discussion = await watch(engine, name, before.seq)
        if isinstance(command, commands.Resume) and discussion.stopped_by == "crash":
            tell("That process has died. Taking over.", "yellow")
            return await sending(engine)
        return conclude(discussion)

    return with_engine(sending, attended=attended)


def record(name: str, command: commands.Command, done: str) -> int:
    """It sends a command that has done its work once it is stored."""

    async def recording(engine: Engine) -> int:
        await engine.send(name, command)
        discussion = await engine.load(name)
        if name in engine.driving:  # Leaving now would interrupt what the command has set off.
            discussion = await watch(engine, name, discussion.seq)
        if invocation().as_json:
            say_json(as_json(discussion))
        else:
            say(f"{done}\n{Result(discussion).headline}")
        return exits.DONE

    return with_engine(recording)
