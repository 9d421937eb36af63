"""This is `allheard mcp`."""

import os
from pathlib import Path

import click

from allheard.tui.cli import exits, options


@click.command()
@click.option(
    "--folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The only folder whose files the agent may show to a panel. Default: the working directory.",
)
@options.config
def mcp(folder: Path | None) -> None:
    """Let a coding agent consult your panels, over MCP.

    The agent starts this command and talks to it on standard input and output. Watch its discussions, and
    answer their failed questions, in the dashboard.
    """
    from allheard.tui.cli.running import run

    run(_serve(folder))


async def _serve(folder: Path | None) -> None:
    import asyncio

    from allheard.core.surface import AgentAccess
    from allheard.tui.cli.running import opened
    from allheard.tui.mcp.messages import limit_messages
    from allheard.tui.mcp.server import Server

    limit_messages()
    try:
        async with opened() as engine:
            await asyncio.shield(Server(engine, AgentAccess(engine, folder)).run_stdio_async())
    except asyncio.CancelledError:
        # The store is closed. The SDK's thread would wait for standard input for ever.
        os._exit(exits.INTERRUPTED)
    except ExceptionGroup as group:  # The SDK reads in a task group.
        raise group.exceptions[0] from None
