"""The options that several commands share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from allheard.core.errors import InputError
from allheard.core.options import OPTIONS, Option, offered
from allheard.core.text import one_line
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

    @property
    def named_config(self) -> str | None:
        return str(home.config) if (home := self.home).config_named else None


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

_COMPLETERS = {
    "panel": completing.panels,
    "models": completing.models,
    "type": completing.types,
    "follows": completing.discussions,
}


def _as_flag(option: Option) -> Callable[[Any], Any]:
    """Its value arrives under the name of its field in `Options`."""
    words = option.flags.split()
    if option.kind is bool:
        return click.option(*words, option.name, is_flag=True, default=option.default, help=option.help)
    metavar = words.pop()
    kind = option.kind if option.kind in (int, float) else str
    may_be_bare: dict[str, Any] = {"is_flag": False, "flag_value": ""} if metavar.startswith("[") else {}
    return click.option(
        *words,
        option.name,
        type=click.Path(readable=False) if metavar == "PATH" else kind,
        multiple=option.kind is tuple,
        default=option.default,
        metavar=metavar,
        help=option.help,
        shell_complete=_COMPLETERS.get(option.name),
        **may_be_bare,
    )


def _id_of(ctx: click.Context, _: click.Parameter, name: str) -> str:
    """`last` is the discussion at the top of `allheard list`."""
    if ctx.resilient_parsing or name != "last":
        return name
    from allheard.tui.cli.running import with_engine

    if not (latest := with_engine(lambda engine: engine.history.summaries(limit=1))):
        raise InputError('There is no discussion yet. Start one with `allheard ask "QUESTION"`.')
    return latest[0].id


def of_a_discussion(mode: str) -> Callable[[Any], Any]:
    return together(*map(_as_flag, offered(mode=mode)), dry_run, headless)


limits: Callable[[Any], Any] = together(_as_flag(OPTIONS["budget"]), _as_flag(OPTIONS["deadline"]))
dry_run: Callable[[Any], Any] = click.option(
    "--dry-run", is_flag=True, help="Show what would be sent to whom, and its cost. Calls and stores nothing."
)
headless: Callable[[Any], Any] = together(plain, common)
discussion_id: Callable[[Any], Any] = click.argument(
    "name", metavar="ID", callback=_id_of, shell_complete=completing.discussions
)
exact_discussion_id: Callable[[Any], Any] = click.argument(
    "name", metavar="ID", shell_complete=completing.discussions
)
turn_id: Callable[[Any], Any] = click.argument("turn", shell_complete=completing.turns)
ruling: Callable[[Any], Any] = together(
    click.argument("finding", shell_complete=completing.findings),
    click.option("--reason", default="", metavar="TEXT", help="Why, for the report and for later reviews."),
    click.option("--undo", is_flag=True, help="Take back what you said of it."),
    headless,
)


def discussion_of(name: str, what: str = "turn") -> str:
    discussion, _, rest = name.partition(".")
    if not rest:
        form = "DISCUSSION.ROUND.EXPERT" if what == "turn" else "DISCUSSION.F1"
        raise InputError(f"{one_line(name, 80)!r} is not a {what}. Write {form}, as in `allheard inbox`.")
    return discussion
