"""This is `allheard completion`."""

import click

from allheard.tui.cli import options
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import say, say_json


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
@options.common
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the script that completes ids and names in your shell.

    \b
    bash  in ~/.bashrc:  eval "$(allheard completion bash)"
    zsh   in ~/.zshrc:   eval "$(allheard completion zsh)"
    fish  once:          allheard completion fish > ~/.config/fish/completions/allheard.fish
    """
    from click.shell_completion import BashComplete, FishComplete, ZshComplete

    kind = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}[shell]
    script = kind(ctx.find_root().command, {}, "allheard", "_ALLHEARD_COMPLETE").source()
    if invocation().as_json:
        say_json({"shell": shell, "script": script})
    else:
        say(script)
