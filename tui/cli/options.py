"""The options that several commands share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from allheard.tui.cli import completing

if TYPE_CHECKING:
    from allheard.core.home import Home
    from allheard.core.redact import Redactor

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Invocation:
    """What holds for the whole command line, whether it came before the command's name or after."""

    config: str | None = None
    as_json: bool = False
    plain: bool = False
    redactor: "Redactor | None" = None
    """It knows the keys that the settings name, once those have been read."""

    @property
    def home(self) -> "Home":
        from allheard.core.home import Home

        return Home.locate(self.config)


def invocation() -> Invocation:
    return click.get_current_context().ensure_object(Invocation)


def _remember(ctx: click.Context, option: click.Parameter, value: object) -> None:
    if value not in (None, False):
        setattr(ctx.find_root().ensure_object(Invocation), option.name or "", value)


def _for_the_invocation(*names: str, **fields: Any) -> Callable[[_Function], _Function]:
    return click.option(*names, expose_value=False, callback=_remember, **fields)


def together(*decorators: Callable[[Any], Any]) -> Callable[[_Function], _Function]:
    def decorate(function: _Function) -> _Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


config: Callable[[Any], Any] = _for_the_invocation(
    "--config", type=click.Path(readable=False), metavar="FILE", help="Read the settings from this file."
)
plain: Callable[[Any], Any] = _for_the_invocation(
    "--plain", is_flag=True, help="Print the progress and the result, with no dashboard."
)
common: Callable[[Any], Any] = together(
    _for_the_invocation("--json", "as_json", is_flag=True, help="Print JSON, and never prompt."), config
)
"""`--json` and `--config`. Read them from `invocation()`."""

limits: Callable[[Any], Any] = together(
    click.option("--budget", type=float, metavar="USD", help="Stop before the known cost could pass this."),
    click.option("--deadline", type=float, metavar="SECONDS", help="Stop after running this long."),
)
panel: Callable[[Any], Any] = together(
    click.option(
        "-p", "--panel", metavar="NAME", shell_complete=completing.panels, help="A panel from the settings."
    ),
    click.option(
        "-m",
        "--model",
        "models",
        multiple=True,
        metavar="PROVIDER/MODEL",
        shell_complete=completing.models,
        help="Build a panel instead: give it once for each seat, the lead first.",
    ),
    click.option(
        "-t",
        "--type",
        default="general",
        metavar="NAME",
        shell_complete=completing.types,
        help="general (the default), architecture_review, feature_planning, bug_triage, research, or yours.",
    ),
    click.option(
        "--accept-partial",
        is_flag=True,
        help="Accept a provisional verdict where the rules allow, once recovery is over.",
    ),
)
evidence: Callable[[Any], Any] = together(
    click.option(
        "-f",
        "--file",
        "files",
        multiple=True,
        type=click.Path(readable=False),
        metavar="PATH",
        help="A file, folder or quoted glob as a source. Repeat it for more.",
    ),
    click.option(
        "--url", "urls", multiple=True, metavar="URL", help="A web page as a source. Repeat it for more."
    ),
    click.option(
        "--diff",
        is_flag=False,
        flag_value="",
        default=None,
        metavar="[REV]",
        help="The git changes since REV, or in a range. Without REV: the uncommitted ones.",
    ),
    click.option(
        "--tool",
        "tools",
        multiple=True,
        metavar="SERVER:TOOL=JSON",
        help="The result of an MCP tool as a source. Repeat it for more.",
    ),
    click.option(
        "--follows",
        multiple=True,
        metavar="ID",
        shell_complete=completing.discussions,
        help="Follow up on an earlier discussion: the panel is told its proposal and verdict.",
    ),
)
"""Like `limits` and `panel`, these arrive under the names of the fields of `Brief`."""

discussion_id: Callable[[Any], Any] = click.argument(
    "name", metavar="ID", shell_complete=completing.discussions
)
turn_id: Callable[[Any], Any] = click.argument("turn", shell_complete=completing.turns)
